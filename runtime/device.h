/* Devices belong to the platform and live as long as the process, so nothing counts references to them. */
#pragma once

#include "backends/backend.h"
#include "runtime/object.h"

/* Limits that are the same on every target. */
enum {
    KILN_DEFAULT_GROUP_SIZE = 256, /* what the compiler assumes of a kernel without reqd_work_group_size */
    KILN_MAX_GROUP_SIZE = 1024,
    KILN_MAX_PARAMETER_BYTES = 4096,
    KILN_BUFFER_ALIGN = 256, /* bytes; CL_DEVICE_MEM_BASE_ADDR_ALIGN */
    KILN_PRINTF_BUFFER_BYTES = 4 << 20,
    KILN_MAX_PACKET_BYTES = 1 << 27, /* of a pipe */
    KILN_DEVICE_QUEUE_BYTES = 256 << 10,
    KILN_MAX_DEVICE_QUEUE_BYTES = 8 << 20,
    KILN_DEVICE_EVENTS = 16384, /* for a launch and its descendants */
    KILN_MAX_SAMPLERS = 16,
    KILN_MAX_READ_IMAGES = 128,
    KILN_MAX_WRITE_IMAGES = 64,
    KILN_MAX_IMAGE_SIDE = 16384,     /* a width or a height */
    KILN_MAX_IMAGE_DEPTH = 8192,     /* also the layers of an array */
    KILN_MAX_IMAGE_BUFFER = 1 << 27, /* pixels, if one allocation holds that many */
    KILN_IMAGE_PITCH_ALIGN = 256,    /* pixels; for a 2D image made from a buffer, as is the next */
    KILN_IMAGE_BASE_ALIGN = 256,
};

#define KILN_QUEUE_PROPERTIES (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)

struct kiln_device {
    struct kiln_object object;
    struct kiln_gpu *gpu; /* NULL for an offline device. Use it only if kiln_device_can_run(): exit frees it. */
    /* A copy of `*gpu`, or for an offline device the target's best-known board. */
    struct kiln_gpu facts;
    const char *backend_name;
    _Atomic uint64_t bytes_in_use; /* by this process's memory objects */
    bool listed;                   /* in plain clGetDeviceIDs */
};

KILN_DEFINE_HANDLE(device, cl_device_id, KILN_TAG_DEVICE)

void kiln_device_init(struct kiln_device *device, struct kiln_gpu *gpu);
void kiln_device_init_offline(struct kiln_device *device, struct kiln_target_id id, const char *backend_name,
                              bool listed);

/* What the device's programs are built for. */
struct kiln_target_id kiln_device_build_target(const struct kiln_device *device);

static inline const struct kiln_target *kiln_device_target(const struct kiln_device *device)
{
    return device->facts.id.target;
}

bool kiln_device_has_images(const struct kiln_device *device);

/* Whether `gpu` may be given work. If not, `facts.cannot_run` says why. */
static inline bool kiln_device_can_run(const struct kiln_device *device)
{
    return device->facts.cannot_run.text[0] == '\0';
}

/* CL_DEVICE_IMAGE_MAX_BUFFER_SIZE: as many of the largest pixels as one allocation holds. */
static inline size_t kiln_image_buffer_limit(uint64_t largest_alloc)
{
    return (size_t)KILN_MIN(largest_alloc / sizeof(cl_float4), KILN_MAX_IMAGE_BUFFER);
}
