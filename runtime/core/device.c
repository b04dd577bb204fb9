#include "runtime/core/device.h"

#include <stdio.h>

void kiln_device_init(struct kiln_device *device, struct kiln_gpu *gpu)
{
    kiln_object_init(&device->object, KILN_TAG_DEVICE);
    device->gpu = gpu;
    device->facts = *gpu;
    device->backend_name = gpu->backend->name;
    device->listed = true;
}

void kiln_device_init_offline(struct kiln_device *device, struct kiln_target_id id, const char *backend_name,
                              bool listed)
{
    const struct kiln_target *target = id.target;
    uint64_t memory_bytes = (uint64_t)target->board.memory_mib << 20;

    kiln_object_init(&device->object, KILN_TAG_DEVICE);
    device->gpu = NULL;
    device->backend_name = backend_name;
    device->listed = listed;
    device->facts = (struct kiln_gpu){
        .id = id,
        .compute_units = target->board.compute_units,
        .clock_mhz = target->board.clock_mhz,
        .memory_bus_bits = target->board.memory_bus_bits,
        .l2_bytes = target->board.l2_kib << 10,
        .memory_bytes = memory_bytes,
        /* The share that AMD's runtime allows, in whole MiB. */
        .largest_alloc = (uint64_t)target->board.memory_mib * 85 / 100 << 20,
        .shares_host_memory = target->flags & KILN_TARGET_APU,
        .pci.id = target->board.pci_id,
    };
    snprintf(device->facts.board_name, sizeof device->facts.board_name, "%s", target->board.name);
    kiln_refuse(&device->facts.cannot_run,
                "%s is an offline device, which only compiles; kernels run on a GPU, or with KILN_BACKEND=emu",
                target->name);
}

struct kiln_target_id kiln_device_build_target(const struct kiln_device *device)
{
    /* A binary from a real GPU should fit every other of its kind. An offline device has modes only by request. */
    return device->gpu ? (struct kiln_target_id){.target = kiln_device_target(device)} : device->facts.id;
}

bool kiln_device_has_images(const struct kiln_device *device)
{
    const struct kiln_target *target = kiln_device_target(device);
    /* Kiln writes gfx9's descriptors itself. To run with another generation's, it needs the backend's. */
    bool describable = target->major == 9 || !kiln_device_can_run(device) || device->facts.backend->describe_image;
    return (target->flags & KILN_TARGET_IMAGES) && describable;
}
