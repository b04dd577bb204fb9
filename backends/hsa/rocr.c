#include "backends/hsa/rocr.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "backends/driver/gpu.h"
#include "backends/hsa/kfd.h"
#include "base/log.h"
#include "base/roots.h"
#include "os/library.h"

/* Under Windows' subsystem for Linux, ROCr reaches the GPU through this instead. */
#define WSL_GPU_PATH "/dev/dxg"

/* HSA_AMD_SYSTEM_INFO_EXT_VERSION_MAJOR, which older headers lack. */
enum { INFO_EXTENSION_VERSION = 0x207 };

struct kiln_rocr kiln_rocr;

static const struct kiln_symbol symbols[] = {
#define ROW(name) {#name, offsetof(struct kiln_rocr, name), true},
    KILN_ROCR_FUNCTIONS(ROW)
#undef ROW
};

/* The library is never closed: it leaves pthread_atfork handlers behind, and others in the process may share it. */
static bool load_from(const char *path, struct kiln_reason *failures)
{
    char error[sizeof failures->text];
    struct kiln_library *library = kiln_library_open(path, error, sizeof error);
    if (!library)
        return kiln_refuse(failures, "%s; %s", failures->text, error);

    const char *missing = kiln_library_bind(library, symbols, KILN_COUNT(symbols), &kiln_rocr);
    if (missing) {
        kiln_library_close(library);
        return kiln_refuse(failures, "%s; %s lacks %s", failures->text, path, missing);
    }
    kiln_log(KILN_LOG_BACKEND, "HSA: loaded %s", path);
    return true;
}

static bool load(struct kiln_reason *reason)
{
    struct kiln_strings paths = {0};
    kiln_rocr_candidates(&paths);
    struct kiln_reason failures = {"cannot load ROCr: install libhsa-runtime64-1 or set ROCM_PATH"};
    bool loaded = false;
    for (size_t i = 0; i < paths.count && !loaded; i++)
        loaded = load_from(paths.items[i], &failures);
    kiln_strings_finish(&paths);
    return loaded || kiln_refuse(reason, "%s", failures.text);
}

/*
 * hsa_init has one answer for every failure, so the usual causes are looked for first. That also spares a machine with
 * no GPU the loading of ROCr, which takes longer than all the rest of Kiln's start.
 */
static bool find_driver(struct kiln_reason *reason)
{
    int kfd = open(KILN_KFD_PATH, O_RDWR | O_CLOEXEC), error = errno;
    if (kfd >= 0)
        close(kfd);
    return kfd >= 0 || access(WSL_GPU_PATH, F_OK) == 0 || kiln_driver_explain_node(KILN_KFD_PATH, error, reason);
}

bool kiln_rocr_start(struct kiln_reason *reason)
{
    if (!find_driver(reason) || !load(reason))
        return false;
    hsa_status_t answer = kiln_rocr.hsa_init();
    if (answer)
        return kiln_refuse(
            reason,
            "hsa_init failed with status 0x%x: this ROCr may not suit the kernel or the GPU; see what `rocminfo` says",
            answer);

    uint16_t version;
    kiln_rocr.is_old =
        kiln_rocr.hsa_system_get_info((hsa_system_info_t)INFO_EXTENSION_VERSION, &version) != HSA_STATUS_SUCCESS;
    kiln_rocr.hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &kiln_rocr.hertz);
    if (kiln_rocr.hertz)
        return true;
    kiln_rocr_stop();
    return kiln_refuse(reason, "ROCr has no clock");
}

void kiln_rocr_stop(void)
{
    kiln_rocr.hsa_shut_down();
}

enum kiln_status kiln_rocr_check(hsa_status_t answer, const char *action, struct kiln_reason *reason)
{
    if (answer == HSA_STATUS_SUCCESS)
        return KILN_OK;
    const char *words = NULL;
    if (kiln_rocr.hsa_status_string(answer, &words) == HSA_STATUS_SUCCESS && words)
        kiln_refuse(reason, "cannot %s: %.*s", action, (int)strcspn(words, "."), words);
    else
        kiln_refuse(reason, "cannot %s: HSA status 0x%x", action, answer);
    return answer == HSA_STATUS_ERROR_OUT_OF_RESOURCES ? KILN_OUT_OF_DEVICE_MEMORY : KILN_REFUSED;
}
