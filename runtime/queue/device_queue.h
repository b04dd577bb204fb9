/*
 * A queue on the device, as the application holds it. It has no memory, and only says how much a launch may enqueue:
 * the commands lie in the nursery of the queue that runs the launch.
 */
#pragma once

#include "runtime/queue/queue.h"

struct kiln_device_queue {
    struct kiln_object object;
    struct kiln_context *context;
    struct kiln_device *device;
    struct kiln_queue_settings settings;
    struct kiln_link among_defaults; /* under the scheduler's lock; in no list unless it is a default */
};

KILN_DEFINE_HANDLE(device_queue, cl_command_queue, KILN_TAG_DEVICE_QUEUE)

/* With CL_QUEUE_ON_DEVICE_DEFAULT, this retains and gives the default queue if there is one already. */
cl_int kiln_device_queue_create(struct kiln_context *context, struct kiln_device *device,
                                const struct kiln_queue_settings *settings, struct kiln_device_queue **out_queue);
void kiln_device_queue_release(struct kiln_device_queue *queue);
void kiln_device_queue_make_default(struct kiln_device_queue *queue);

struct kiln_default_queue {
    cl_command_queue handle;
    cl_uint bytes;
};

/* Zeros if there is none. */
struct kiln_default_queue kiln_default_queue_of(const struct kiln_context *context, const struct kiln_device *device);
