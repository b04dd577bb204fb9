#include "runtime/queue/device_queue.h"

#include <stdlib.h>

#include "runtime/error.h"

/* Of all contexts. A queue leaves the list with its last reference, under the same lock. */
static struct kiln_link defaults = {&defaults, &defaults};

static struct kiln_device_queue *find_default(const struct kiln_context *context, const struct kiln_device *device)
{
    KILN_LIST_FOR_EACH (link, &defaults) {
        struct kiln_device_queue *queue = KILN_CONTAINER_OF(link, struct kiln_device_queue, among_defaults);
        if (queue->context == context && queue->device == device)
            return queue;
    }
    return NULL;
}

cl_int kiln_device_queue_create(struct kiln_context *context, struct kiln_device *device,
                                const struct kiln_queue_settings *settings, struct kiln_device_queue **out_queue)
{
    struct kiln_device_queue *queue = malloc(sizeof *queue);
    if (!queue)
        return kiln_fail_memory();
    *queue = (struct kiln_device_queue){.context = context, .device = device, .settings = *settings};
    kiln_object_init(&queue->object, KILN_TAG_DEVICE_QUEUE);
    kiln_object_retain(&context->object);
    kiln_list_init(&queue->among_defaults);
    *out_queue = queue;
    if (!(settings->flags & CL_QUEUE_ON_DEVICE_DEFAULT))
        return CL_SUCCESS;

    kiln_scheduler_lock();
    struct kiln_device_queue *present = find_default(context, device);
    if (present)
        kiln_object_retain(&present->object);
    else
        kiln_list_append(&defaults, &queue->among_defaults);
    kiln_scheduler_unlock();
    if (present) {
        kiln_device_queue_release(queue);
        *out_queue = present;
    }
    return CL_SUCCESS;
}

void kiln_device_queue_release(struct kiln_device_queue *queue)
{
    kiln_scheduler_lock();
    bool is_last = kiln_object_release(&queue->object);
    if (is_last)
        kiln_list_remove(&queue->among_defaults);
    kiln_scheduler_unlock();
    if (!is_last)
        return;
    kiln_object_finish(&queue->object, NULL);
    kiln_context_release(queue->context);
    free(queue);
}

void kiln_device_queue_make_default(struct kiln_device_queue *queue)
{
    kiln_scheduler_lock();
    struct kiln_device_queue *present = find_default(queue->context, queue->device);
    if (present)
        kiln_list_remove(&present->among_defaults);
    kiln_list_append(&defaults, &queue->among_defaults);
    kiln_scheduler_unlock();
}

struct kiln_default_queue kiln_default_queue_of(const struct kiln_context *context, const struct kiln_device *device)
{
    struct kiln_default_queue found = {0};
    kiln_scheduler_lock();
    const struct kiln_device_queue *queue = find_default(context, device);
    if (queue)
        found = (struct kiln_default_queue){kiln_device_queue_handle(queue), queue->settings.bytes};
    kiln_scheduler_unlock();
    return found;
}
