/* PAL's route on Windows. The system has no open way to submit work, so an installed AMD adapter only compiles. */
#include <stdio.h>
#include <stdlib.h>

#include "backends/board.h"
#include "backends/choice.h"
#include "base/text.h"
#include "os/display_windows.h"

static struct kiln_gpu gpus[KILN_MAX_GPUS], *listed[KILN_MAX_GPUS];
static size_t gpu_count;

static bool read_device_id(const char *instance, uint16_t *out_id)
{
    static const char prefix[] = "PCI\\VEN_1002&DEV_";
    struct kiln_span start = kiln_span_of(instance);
    start.size = KILN_MIN(start.size, sizeof prefix - 1);
    if (!kiln_span_is(start, prefix))
        return false;
    *out_id = (uint16_t)strtoul(instance + start.size, NULL, 16);
    return true;
}

/* The driver records the size of the adapter's memory. The other figures stay those of the best-known board. */
static void describe(struct kiln_gpu *gpu, const struct kiln_display *display)
{
    uint64_t memory = 0;
    if (display->key_count)
        RegGetValueW(display->keys[0], NULL, L"HardwareInformation.qwMemorySize", RRF_RT_QWORD, NULL, &memory,
                     &(DWORD){sizeof memory});
    if (memory)
        kiln_board_set_memory(gpu, memory);
    if (*display->name)
        snprintf(gpu->board_name, sizeof gpu->board_name, "%s", display->name);
    gpu->pci.bus = (uint8_t)display->bus;
    gpu->pci.device = (uint8_t)display->device;
    gpu->pci.function = (uint8_t)display->function;
}

static void add_adapter(void *reason, const struct kiln_display *display)
{
    uint16_t id;
    if (gpu_count == KILN_MAX_GPUS || !read_device_id(display->id, &id))
        return;
    const struct kiln_target *target = kiln_target_of_pci_id(id);
    if (!target) {
        kiln_refuse(reason, "%s has the PCI id %04x, which Kiln does not know; name its target in KILN_TARGETS",
                    display->name, id);
        return;
    }
    struct kiln_gpu *gpu = listed[gpu_count] = &gpus[gpu_count];
    gpu_count++;
    *gpu = kiln_board_describe((struct kiln_target_id){.target = target});
    gpu->backend = &kiln_backend_pal;
    gpu->pci.id = id;
    describe(gpu, display);
    kiln_refuse(&gpu->cannot_run, "on Windows Kiln only compiles for a GPU; run the binary with AMD's own platform, or "
                                  "with KILN_BACKEND=emu");
}

static bool start(struct kiln_gpu *const **out_gpus, size_t *out_count, struct kiln_reason *reason)
{
    kiln_displays_visit(add_adapter, reason);
    if (!gpu_count && !reason->text[0])
        kiln_refuse(reason, "no AMD display adapter is installed");
    *out_gpus = listed;
    *out_count = gpu_count;
    return gpu_count;
}

static void stop(void)
{
    gpu_count = 0;
}

const struct kiln_backend kiln_backend_pal = {.name = "PAL", .start = start, .stop = stop};
