#include "runtime/device.h"

#include "backends/board.h"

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
    kiln_object_init(&device->object, KILN_TAG_DEVICE);
    device->gpu = NULL;
    device->backend_name = backend_name;
    device->listed = listed;
    device->facts = kiln_board_describe(id);
    kiln_refuse(&device->facts.cannot_run,
                "%s is an offline device, which only compiles; kernels run on a GPU, or with KILN_BACKEND=emu",
                id.target->name);
}

struct kiln_target_id kiln_device_build_target(const struct kiln_device *device)
{
    /* A binary from a real GPU should fit every other of its kind. An offline device has modes only by request. */
    return device->gpu ? (struct kiln_target_id){.target = kiln_device_target(device)} : device->facts.id;
}

bool kiln_device_has_images(const struct kiln_device *device)
{
    return kiln_device_target(device)->flags & KILN_TARGET_IMAGES;
}
