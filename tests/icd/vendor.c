#include "tests/icd/vendor.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/answer.h"
#include "base/macros.h"
#include "tools/trace/signatures.h"

KILN_EXPORT struct vendor_state vendor_state;

static char name[128];
static union kiln_dispatch functions, classic_table;

static bool is(const char *word)
{
    return strstr(name, word);
}

static void record(ffi_cif *cif, void *result, void **arguments, void *context)
{
    enum kiln_slot slot = ((const struct kiln_call_form *)context)->slot;
    const struct kiln_signature *signature = &kiln_signatures[slot];
    vendor_state.calls++;
    vendor_state.slot = (int)slot;
    for (unsigned i = 0; i < cif->nargs; i++)
        vendor_state.arguments[i] = kiln_value_read(signature->parameters[i].kind, arguments[i]);

    cl_int *error = signature->failure == KILN_FAILURE_ERRCODE ? *(cl_int **)arguments[cif->nargs - 1] : NULL;
    if (error)
        *error = VENDOR_STATUS(slot);
    if (signature->result == KILN_VALUE_INT32)
        *(ffi_sarg *)result = VENDOR_STATUS(slot);
    else if (signature->result == KILN_VALUE_POINTER)
        *(uintptr_t *)result = VENDOR_POINTER(slot);
}

static union kiln_dispatch recorders;

static cl_int CL_API_CALL get_platform_info(cl_platform_id platform, cl_platform_info query, size_t capacity,
                                            void *out_value, size_t *out_size)
{
    if (vendor_state.records_everything)
        return recorders.clGetPlatformInfo(platform, query, capacity, out_value, out_size);
    if (!platform)
        return CL_INVALID_PLATFORM;
    if (query == CL_PLATFORM_UNLOADABLE_KHR)
        return kiln_answer(&(cl_bool){CL_TRUE}, sizeof(cl_bool), capacity, out_value, out_size);
    if (query == CL_PLATFORM_ICD_SUFFIX_KHR && is("nosuffix"))
        return CL_INVALID_VALUE;

    const char *text = query == CL_PLATFORM_VERSION ? "OpenCL 3.0 test" : name;
    if (query == CL_PLATFORM_EXTENSIONS)
        text = is("lax") ? "" : is("unloadable") ? "cl_khr_icd cl_khr_icd_unloadable" : "cl_khr_icd";
    return kiln_answer(text, strlen(text) + 1, capacity, out_value, out_size);
}

static cl_int CL_API_CALL get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                                         cl_device_id *out_devices, cl_uint *out_count)
{
    if (vendor_state.records_everything)
        return recorders.clGetDeviceIDs(platform, type, capacity, out_devices, out_count);
    vendor_state.device_queries++;
    bool found = !is("empty") && type & (is("gpu") ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU);
    if (found && capacity)
        *out_devices = (cl_device_id)&vendor_state.objects[2];
    if (out_count)
        *out_count = found;
    return found ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

/* What a `tangled` vendor meant to put in its table. */
KILN_EXPORT cl_int CL_API_CALL clFinish(cl_command_queue queue)
{
    return recorders.clFinish(queue);
}

static const void *make_short_table(void)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), size = KILN_SLOT_clGetDeviceIDsFromD3D11KHR * sizeof(kiln_function);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + page, page, PROT_NONE) != 0)
        abort();
    return memcpy(pages + page - size, &functions, size);
}

static const void *make_table(void)
{
    static struct kiln_call_form forms[KILN_SLOT_COUNT];
    for (enum kiln_slot slot = 0; slot < KILN_SLOT_COUNT; slot++)
        if (!kiln_call_form_init(&forms[slot], slot) ||
            !(recorders.slots[slot] = kiln_call_form_bind(&forms[slot], record)))
            abort();
    functions = recorders;
    functions.clGetPlatformInfo = get_platform_info;
    functions.clGetDeviceIDs = get_device_ids;
    if (is("gap") || is("tangled"))
        functions.clFinish = is("gap") ? NULL : dlsym(RTLD_DEFAULT, "clFinish");

    if (is("stray"))
        functions.slots[KILN_SLOT_clFinish] = (kiln_function)1;

    if (is("short"))
        return make_short_table();
    if (is("icd2")) {
        classic_table.slots[KILN_SLOT_clGetPlatformIDs] = (kiln_function)CL_ICD2_TAG_KHR;
        classic_table.slots[KILN_SLOT_clUnloadCompiler] = is("onetag") ? NULL : (kiln_function)CL_ICD2_TAG_KHR;
        return &classic_table;
    }
    for (enum kiln_slot slot = KILN_SLOT_clGetDeviceIDsFromD3D11KHR; is("ragged") && slot < KILN_SLOT_COUNT; slot++)
        functions.slots[slot] = (kiln_function)(uintptr_t)name;
    return &functions;
}

static void *list_through(void *get_platform_ids)
{
    vendor_state.reentrant_status = ((__typeof__(&clGetPlatformIDs))get_platform_ids)(0, NULL, &(cl_uint){0});
    return NULL;
}

static void call_back(void)
{
    void *get_platform_ids = dlsym(RTLD_DEFAULT, "clGetPlatformIDs");
    pthread_t helper;
    if (!is("helper"))
        list_through(get_platform_ids);
    else if (pthread_create(&helper, NULL, list_through, get_platform_ids) != 0 || pthread_join(helper, NULL) != 0)
        abort();
}

__attribute__((constructor)) static void start(void)
{
    Dl_info self;
    dladdr(name, &self);
    const char *file = basename(self.dli_fname);
    snprintf(name, sizeof name, "%.*s", (int)strcspn(file, "."), file);

    if (is("crash")) {
        signal(SIGSEGV, SIG_DFL);
        raise(SIGSEGV);
    }
    if (is("exit")) {
        fputs("no licence server\n", stderr);
        _exit(7);
    }
    if (is("noisy"))
        putchar('\0');
    if (is("interrupted")) {
        alarm(60);
        kill(getppid(), SIGTERM);
    }
    while (is("hang"))
        pause();
    if (is("reentrant"))
        call_back();

    const void *table = make_table();
    for (size_t i = 0; i < KILN_COUNT(vendor_state.objects); i++)
        vendor_state.objects[i].dispatch = table;
}

static cl_int CL_API_CALL list_platforms(cl_uint capacity, cl_platform_id *out_platforms, cl_uint *out_count)
{
    if (is("reentrant"))
        call_back();
    vendor_state.is_being_listed = capacity != 0;
    while (is("slow") && capacity && !vendor_state.may_finish_listing)
        usleep(1000);
    vendor_state.times_listed += capacity != 0;
    cl_uint count = is("none") ? 0 : is("twins") ? 2 : 1;
    for (cl_uint i = 0; i < KILN_MIN(count, capacity); i++)
        out_platforms[i] = (cl_platform_id)&vendor_state.objects[i];
    if (out_count)
        *out_count = count;
    return count ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}

static void *CL_API_CALL find_icd2_function(cl_platform_id platform, const char *wanted)
{
    (void)platform;
    for (enum kiln_slot slot = 0; slot < KILN_SLOT_COUNT; slot++)
        if (strcmp(wanted, kiln_signatures[slot].name) == 0)
            return (void *)functions.slots[slot];
    return NULL;
}

static cl_int CL_API_CALL set_icd2_data(cl_platform_id platform, void *data)
{
    (void)platform;
    for (size_t i = 0; i < KILN_COUNT(vendor_state.objects); i++)
        vendor_state.objects[i].loader_data = data;
    return CL_SUCCESS;
}

KILN_EXPORT void *CL_API_CALL clGetExtensionFunctionAddress(const char *wanted)
{
    if (strcmp(wanted, "clIcdGetPlatformIDsKHR") == 0)
        return (void *)list_platforms;
    if (strcmp(wanted, "clGetPlatformInfo") == 0)
        return is("lax") ? NULL : (void *)get_platform_info;
    if (strcmp(wanted, "clIcdGetFunctionAddressForPlatformKHR") == 0)
        return is("icd2") ? (void *)find_icd2_function : NULL;
    if (strcmp(wanted, "clIcdSetPlatformDispatchDataKHR") == 0)
        return is("icd2") && !is("nosetter") ? (void *)set_icd2_data : NULL;
    /* Any function of its own will do, so long as it shows which vendor was asked. */
    return strncmp(wanted, "clOwn", 5) == 0 ? &vendor_state : NULL;
}
