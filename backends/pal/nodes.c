/* Turns the render nodes of AMD's PCI devices into GPUs. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "amdgpu/object/occupancy.h"
#include "backends/pal/pal.h"

enum {
    AMD_VENDOR_ID = 0x1002,
    MAX_NODES = 256,    /* libdrm's own limit */
    OLDEST_DRIVER = 27, /* 3.27, of Linux 4.19, takes a submission's buffer list in the submission itself */
};

/* What the kernel says about a GPU. */
struct facts {
    struct drm_amdgpu_info_device chip;
    struct drm_amdgpu_memory_info memory;
    struct drm_amdgpu_info_hw_ip compute;
    uint32_t driver_minor;
    bool corrects_sram_errors;
};

/* libdrm_amdgpu would complain on standard error about another driver's node. */
static bool driven_by_amdgpu(int node, const char *path, struct kiln_reason *reason)
{
    drmVersionPtr version = kiln_drm.drmGetVersion(node);
    bool is_amdgpu = version && strcmp(version->name, "amdgpu") == 0;
    if (!is_amdgpu)
        kiln_refuse(reason, "%s belongs to the %s driver, not to amdgpu", path, version ? version->name : "wrong");
    kiln_drm.drmFreeVersion(version);
    return is_amdgpu;
}

static amdgpu_device_handle open_node(const char *path, uint32_t *out_driver_minor, struct kiln_reason *reason)
{
    int node = open(path, O_RDWR | O_CLOEXEC);
    if (node < 0) {
        kiln_driver_explain_node(path, errno, reason);
        return NULL;
    }
    amdgpu_device_handle device = NULL;
    if (driven_by_amdgpu(node, path, reason)) {
        uint32_t major;
        int answer = kiln_drm.amdgpu_device_initialize(node, &major, out_driver_minor, &device);
        if (answer)
            kiln_refuse(reason, "cannot start the GPU of %s: %s", path, strerror(-answer));
    }
    close(node); /* libdrm keeps a duplicate */
    return device;
}

static const struct kiln_target *identify(amdgpu_device_handle device, const char *path, struct facts *facts,
                                          struct kiln_reason *reason)
{
    if (kiln_drm.amdgpu_query_info(device, AMDGPU_INFO_DEV_INFO, sizeof facts->chip, &facts->chip) ||
        kiln_drm.amdgpu_query_info(device, AMDGPU_INFO_MEMORY, sizeof facts->memory, &facts->memory) ||
        kiln_drm.amdgpu_query_hw_ip_info(device, AMDGPU_HW_IP_COMPUTE, 0, &facts->compute)) {
        kiln_refuse(reason, "the kernel does not describe the GPU of %s", path);
        return NULL;
    }
    /* The word after `available_rings` is ip_discovery_version, which older headers call padding. */
    struct kiln_chip chip = {.family = facts->chip.family, .revision = facts->chip.external_rev};
    size_t version_offset = offsetof(struct drm_amdgpu_info_hw_ip, available_rings) + sizeof(uint32_t);
    memcpy(&chip.graphics_ip, (char *)&facts->compute + version_offset, sizeof chip.graphics_ip);

    const struct kiln_target *target = kiln_target_of_chip(chip);
    if (!target)
        kiln_refuse(reason,
                    "unknown GPU at %s (PCI id 0x%04x, family %u, revision 0x%02x): `kiln targets` lists those "
                    "that this release knows",
                    path, facts->chip.device_id, chip.family, chip.revision);
    return target;
}

/* KFD, and so ROCr, goes by the same bit. A GPU without error correction refuses the query. */
static bool corrects_sram_errors(amdgpu_device_handle device)
{
    struct {
        uint32_t reporting, active;
    } blocks = {0};
    kiln_drm.amdgpu_query_info(device, AMDGPU_INFO_RAS_ENABLED_FEATURES, sizeof blocks, &blocks);
    return blocks.active & AMDGPU_INFO_RAS_ENABLED_GFX;
}

static void describe(struct kiln_gpu *gpu, const struct kiln_target *target, const struct facts *facts,
                     const drmPciBusInfo *bus)
{
    /* Code must know of correction, which changes 16-bit loads. Buffers are resident, so no access is retried. */
    enum kiln_mode sramecc = facts->corrects_sram_errors ? KILN_MODE_ON : KILN_MODE_OFF;
    gpu->id = (struct kiln_target_id){
        .target = target,
        .sramecc = target->flags & KILN_TARGET_SRAMECC ? sramecc : KILN_MODE_ANY,
        .xnack = target->flags & KILN_TARGET_XNACK ? KILN_MODE_OFF : KILN_MODE_ANY,
    };
    gpu->compute_units = facts->chip.cu_active_number / kiln_units_per_group(target->generation);
    gpu->clock_mhz = (uint32_t)(facts->chip.max_engine_clock / 1000);
    gpu->memory_bus_bits = facts->chip.vram_bit_width;
    gpu->l2_bytes = target->board.l2_kib * 1024;

    gpu->shares_host_memory = facts->chip.ids_flags & AMDGPU_IDS_FLAGS_FUSION;
    /* The firmware may set aside little of the memory for an APU, or most of it. */
    bool on_host = gpu->shares_host_memory && facts->memory.gtt.total_heap_size > facts->memory.vram.total_heap_size;
    kiln_driver_gpu(gpu)->lacks_own_memory = on_host;
    const struct drm_amdgpu_heap_info *heap = on_host ? &facts->memory.gtt : &facts->memory.vram;
    kiln_driver_set_memory(gpu, heap->total_heap_size, heap->max_allocation);

    gpu->pci.id = (uint16_t)facts->chip.device_id;
    gpu->pci.domain = bus->domain;
    gpu->pci.bus = bus->bus;
    gpu->pci.device = bus->dev;
    gpu->pci.function = bus->func;
}

/* A wrong packet can reset a desktop's GPU, so none goes to a chip on which PAL itself does not run. */
static bool can_run(const struct kiln_target *target, const struct facts *facts, struct kiln_reason *why_not)
{
    if (!(target->flags & KILN_TARGET_PAL))
        return kiln_refuse(why_not,
                           "the PAL backend runs kernels only on the GPUs that AMD's PAL has, and %s is not one: the "
                           "HSA backend runs them, given a ROCr that knows this GPU",
                           target->name);
    if (facts->driver_minor < OLDEST_DRIVER)
        return kiln_refuse(why_not, "the amdgpu driver is version 3.%u, and running kernels needs 3.%d (Linux 4.19)",
                           facts->driver_minor, OLDEST_DRIVER);
    if (!facts->compute.available_rings || !facts->chip.gpu_counter_freq)
        return kiln_refuse(why_not, "the amdgpu driver offers no working compute ring");
    return true;
}

static void prepare_to_run(struct kiln_pal_gpu *gpu, const struct facts *facts)
{
    gpu->driver.engine = &kiln_pal_copy_engine;
    gpu->shader_engines = KILN_MAX(facts->chip.num_shader_engines, 1);
    gpu->clock_hertz = facts->chip.gpu_counter_freq * UINT64_C(1000);
    gpu->address_end = facts->chip.virtual_address_max;
    gpu->address_alignment = KILN_MAX(facts->chip.virtual_address_alignment, (uint64_t)getpagesize());
    gpu->fragment_bytes = KILN_MAX(facts->chip.pte_fragment_size, gpu->address_alignment);
    gpu->earlier_fault = kiln_pal_last_fault(gpu);

    int answer = kiln_drm.amdgpu_cs_ctx_create(gpu->device, &gpu->context);
    if (answer)
        kiln_refuse(&gpu->driver.base.cannot_run, "cannot create a context: %s", strerror(-answer));
}

/* Or says why it passes the device over. */
static void add_gpu(struct kiln_gpu_list *list, const drmDevice *found, struct kiln_reason *reason)
{
    const char *path = found->nodes[DRM_NODE_RENDER];
    struct facts facts = {0};
    amdgpu_device_handle device = open_node(path, &facts.driver_minor, reason);
    if (!device)
        return;
    const struct kiln_target *target = identify(device, path, &facts, reason);
    struct kiln_gpu *base = target ? kiln_gpu_list_add(list, sizeof(struct kiln_pal_gpu), reason) : NULL;
    if (!base) {
        kiln_drm.amdgpu_device_deinitialize(device);
        return;
    }

    base->backend = &kiln_backend_pal;
    facts.corrects_sram_errors = corrects_sram_errors(device);
    describe(base, target, &facts, found->businfo.pci);
    const char *name = kiln_drm.amdgpu_get_marketing_name(device);
    snprintf(base->board_name, sizeof base->board_name, "%s", name ? name : "AMD Radeon Graphics");

    kiln_pal_gpu(base)->device = device;
    if (can_run(target, &facts, &base->cannot_run))
        prepare_to_run(kiln_pal_gpu(base), &facts);
}

static bool is_amd_render_node(const drmDevice *device)
{
    return device->bustype == DRM_BUS_PCI && device->deviceinfo.pci->vendor_id == AMD_VENDOR_ID &&
           device->available_nodes & 1 << DRM_NODE_RENDER;
}

static uint64_t bus_order(const drmDevice *device)
{
    const drmPciBusInfo *bus = device->businfo.pci;
    return is_amd_render_node(device)
               ? (uint64_t)bus->domain << 16 | (uint64_t)(bus->bus << 8 | bus->dev << 3 | bus->func)
               : 0;
}

static int compare_devices(const void *a, const void *b)
{
    uint64_t left = bus_order(*(const drmDevicePtr *)a), right = bus_order(*(const drmDevicePtr *)b);
    return (left > right) - (left < right);
}

bool kiln_pal_open_gpus(struct kiln_gpu_list *out_list, struct kiln_reason *reason)
{
    drmDevicePtr devices[MAX_NODES];
    int count = kiln_drm.drmGetDevices2(0, devices, MAX_NODES);
    count = KILN_MAX(count, 0);

    /* They come in the order of a directory listing, and GPU_DEVICE_ORDINAL needs one that lasts. */
    qsort(devices, (size_t)count, sizeof *devices, compare_devices);
    for (int i = 0; i < count; i++)
        if (is_amd_render_node(devices[i]))
            add_gpu(out_list, devices[i], reason);
    kiln_drm.drmFreeDevices(devices, count);
    if (!out_list->count && !reason->text[0])
        kiln_refuse(reason,
                    "no AMD GPU has a render node in /dev/dri: load the amdgpu kernel driver, or pass the device "
                    "to the container");
    return out_list->count > 0;
}

void kiln_pal_close_gpu(struct kiln_pal_gpu *gpu)
{
    kiln_pal_free(&gpu->driver.base, gpu->driver.staging);
    kiln_pal_free(&gpu->driver.base, gpu->copy_commands);
    if (gpu->context)
        kiln_drm.amdgpu_cs_ctx_free(gpu->context);
    kiln_drm.amdgpu_device_deinitialize(gpu->device);
}
