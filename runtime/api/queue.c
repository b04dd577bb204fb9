#include <string.h>

#include "runtime/api/checks.h"
#include "runtime/api/query.h"
#include "runtime/error.h"

static cl_int check_flags(const struct kiln_context *context, cl_command_queue_properties flags)
{
    cl_command_queue_properties on_device = CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT;
    bool is_whole = flags & CL_QUEUE_ON_DEVICE && flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    if (flags & ~(KILN_QUEUE_PROPERTIES | on_device) || (flags & on_device && !is_whole))
        return kiln_fail_in(context, CL_INVALID_VALUE, "0x%llx is no valid set of queue properties",
                            (unsigned long long)flags);
    if (flags & on_device)
        return kiln_fail_in(context, CL_INVALID_QUEUE_PROPERTIES, "there are no queues on the device");
    return CL_SUCCESS;
}

static cl_int read_properties(const struct kiln_context *context, const cl_queue_properties *properties,
                              struct kiln_queue_settings *settings)
{
    size_t words = 0, flag_lists = 0;
    for (; properties[words] != 0; words += 2) {
        if (properties[words] == CL_QUEUE_SIZE)
            continue;
        if (properties[words] != CL_QUEUE_PROPERTIES || ++flag_lists > 1)
            return kiln_fail_in(context, CL_INVALID_VALUE, "the queue property 0x%llx is unknown or stands twice",
                                (unsigned long long)properties[words]);
        settings->flags = properties[words + 1];
    }
    cl_int error = check_flags(context, settings->flags);
    if (error)
        return error;
    if (words > 2 * flag_lists)
        return kiln_fail_in(context, CL_INVALID_VALUE, "CL_QUEUE_SIZE is only for a queue on the device");
    settings->property_words = words + 1;
    memcpy(settings->properties, properties, settings->property_words * sizeof *properties);
    return CL_SUCCESS;
}

static cl_int create_queue(cl_context handle, cl_device_id device_handle, cl_command_queue_properties flags,
                           const cl_queue_properties *properties, struct kiln_queue **out_queue)
{
    struct kiln_context *context = kiln_context_from_handle(handle);
    if (!context)
        return kiln_fail_handle(CL_INVALID_CONTEXT, handle);
    struct kiln_device *device = kiln_device_from_handle(device_handle);
    if (!kiln_context_has_device(context, device))
        return kiln_fail_in(context, CL_INVALID_DEVICE, "%p is no device of the context", (void *)device_handle);

    struct kiln_queue_settings settings = {.flags = flags};
    cl_int error = properties ? read_properties(context, properties, &settings) : check_flags(context, flags);
    if (error)
        return error;
    if (!kiln_device_can_run(device))
        return kiln_fail_in(context, CL_INVALID_DEVICE, "the device cannot have a queue: %s",
                            device->facts.cannot_run.text);
    return kiln_queue_create(context, device, &settings, out_queue);
}

cl_command_queue CL_API_CALL clCreateCommandQueue(cl_context context, cl_device_id device,
                                                  cl_command_queue_properties flags, cl_int *errcode_ret)
{
    struct kiln_queue *queue = NULL;
    cl_int error = create_queue(context, device, flags, NULL, &queue);
    return kiln_created(queue, error, errcode_ret);
}

cl_command_queue CL_API_CALL clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                                const cl_queue_properties *properties,
                                                                cl_int *errcode_ret)
{
    struct kiln_queue *queue = NULL;
    cl_int error = create_queue(context, device, 0, properties, &queue);
    return kiln_created(queue, error, errcode_ret);
}

cl_int CL_API_CALL clGetCommandQueueInfo(cl_command_queue handle, cl_command_queue_info name, size_t capacity,
                                         void *value, size_t *out_size)
{
    struct kiln_queue *queue = kiln_queue_from_handle(handle);
    if (!queue)
        return kiln_fail_handle(CL_INVALID_COMMAND_QUEUE, handle);
    const struct kiln_queue_settings *settings = &queue->settings;
    struct kiln_query query = {capacity, value, out_size};
    switch (name) {
    case CL_QUEUE_CONTEXT:
        return KILN_REPLY(query, cl_context, kiln_context_handle(queue->context));
    case CL_QUEUE_DEVICE:
        return KILN_REPLY(query, cl_device_id, kiln_device_handle(queue->device));
    case CL_QUEUE_REFERENCE_COUNT:
        return KILN_REPLY(query, cl_uint, kiln_object_references(&queue->object));
    case CL_QUEUE_PROPERTIES:
        return KILN_REPLY(query, cl_command_queue_properties, settings->flags);
    case CL_QUEUE_PROPERTIES_ARRAY:
        return kiln_reply(query, settings->properties, settings->property_words * sizeof *settings->properties);
    case CL_QUEUE_DEVICE_DEFAULT:
        return KILN_REPLY(query, cl_command_queue, NULL);
    case CL_QUEUE_SIZE:
        return kiln_fail_in(queue->context, CL_INVALID_COMMAND_QUEUE, "only a queue on the device has a size");
    default:
        return kiln_reply_unknown(name);
    }
}

cl_int CL_API_CALL clFlush(cl_command_queue handle)
{
    struct kiln_queue *queue = kiln_queue_from_handle(handle);
    if (!queue)
        return kiln_fail_handle(CL_INVALID_COMMAND_QUEUE, handle);
    kiln_queue_flush(queue);
    return CL_SUCCESS;
}

cl_int CL_API_CALL clFinish(cl_command_queue handle)
{
    struct kiln_queue *queue = kiln_queue_from_handle(handle);
    return queue ? kiln_queue_finish(queue) : kiln_fail_handle(CL_INVALID_COMMAND_QUEUE, handle);
}

static cl_int enqueue_fence(cl_command_queue queue, cl_command_type type, cl_uint wait_count, const cl_event *wait_list,
                            cl_event *event)
{
    struct kiln_order order;
    cl_int error = kiln_check_order(queue, type, wait_count, wait_list, event, &order);
    return error ? error : kiln_enqueue(&order, kiln_command_create_empty());
}

cl_int CL_API_CALL clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list,
                                               cl_event *event)
{
    return enqueue_fence(queue, CL_COMMAND_MARKER, wait_count, wait_list, event);
}

cl_int CL_API_CALL clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list,
                                                cl_event *event)
{
    return enqueue_fence(queue, CL_COMMAND_BARRIER, wait_count, wait_list, event);
}

cl_int CL_API_CALL clEnqueueMarker(cl_command_queue queue, cl_event *event)
{
    if (kiln_queue_from_handle(queue) && !event)
        return kiln_fail(CL_INVALID_VALUE, "a marker needs somewhere to put its event");
    return enqueue_fence(queue, CL_COMMAND_MARKER, 0, NULL, event);
}

cl_int CL_API_CALL clEnqueueBarrier(cl_command_queue queue)
{
    return enqueue_fence(queue, CL_COMMAND_BARRIER, 0, NULL, NULL);
}

cl_int CL_API_CALL clEnqueueWaitForEvents(cl_command_queue handle, cl_uint count, const cl_event *events)
{
    struct kiln_queue *queue = kiln_queue_from_handle(handle);
    if (!queue)
        return kiln_fail_handle(CL_INVALID_COMMAND_QUEUE, handle);
    if (count == 0 || !events)
        return kiln_fail_in(queue->context, CL_INVALID_VALUE, "there are no events to wait for");
    cl_int error = kiln_check_events(queue->context, count, events, CL_INVALID_EVENT);
    return error ? error : enqueue_fence(handle, CL_COMMAND_BARRIER, count, events, NULL);
}
