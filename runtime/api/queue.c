#include <string.h>

#include "runtime/api/checks.h"
#include "runtime/api/query.h"
#include "runtime/error.h"
#include "runtime/queue/device_queue.h"

static cl_int check_flags(const struct kiln_context *context, cl_command_queue_properties flags)
{
    cl_command_queue_properties on_device = CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT;
    bool is_whole = flags & CL_QUEUE_ON_DEVICE && flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    if (flags & ~(KILN_QUEUE_PROPERTIES | on_device) || (flags & on_device && !is_whole))
        return kiln_fail_in(context, CL_INVALID_VALUE, "0x%llx is no valid set of queue properties",
                            (unsigned long long)flags);
    return CL_SUCCESS;
}

static cl_int read_properties(const struct kiln_context *context, const cl_queue_properties *properties,
                              struct kiln_queue_settings *settings)
{
    const cl_queue_properties *flags = NULL, *size = NULL, *at = properties;
    for (; *at != 0; at += 2) {
        const cl_queue_properties **value = *at == CL_QUEUE_PROPERTIES ? &flags : *at == CL_QUEUE_SIZE ? &size : NULL;
        if (!value || *value)
            return kiln_fail_in(context, CL_INVALID_VALUE, "the queue property 0x%llx is unknown or stands twice",
                                (unsigned long long)*at);
        *value = at + 1;
    }
    settings->flags = flags ? *flags : 0;
    if (size && !(settings->flags & CL_QUEUE_ON_DEVICE))
        return kiln_fail_in(context, CL_INVALID_VALUE, "CL_QUEUE_SIZE is only for a queue on the device");
    if (size && *size > KILN_MAX_DEVICE_QUEUE_BYTES)
        return kiln_fail_in(context, CL_INVALID_VALUE, "CL_QUEUE_SIZE is %llu, and the limit is %d bytes",
                            (unsigned long long)*size, KILN_MAX_DEVICE_QUEUE_BYTES);
    if (settings->flags & CL_QUEUE_ON_DEVICE)
        settings->bytes = size && *size ? (cl_uint)*size : KILN_DEVICE_QUEUE_BYTES;
    settings->property_words = (size_t)(at - properties) + 1;
    memcpy(settings->properties, properties, settings->property_words * sizeof *properties);
    return CL_SUCCESS;
}

static cl_int create_queue(cl_context handle, cl_device_id device_handle, cl_command_queue_properties flags,
                           const cl_queue_properties *properties, cl_command_queue *out_handle)
{
    struct kiln_context *context = kiln_context_from_handle(handle);
    if (!context)
        return kiln_fail_handle(CL_INVALID_CONTEXT, handle);
    struct kiln_device *device = kiln_device_from_handle(device_handle);
    if (!kiln_context_has_device(context, device))
        return kiln_fail_in(context, CL_INVALID_DEVICE, "%p is no device of the context", (void *)device_handle);

    struct kiln_queue_settings settings = {.flags = flags};
    if (flags & CL_QUEUE_ON_DEVICE)
        return kiln_fail_in(context, CL_INVALID_VALUE,
                            "a queue on the device needs clCreateCommandQueueWithProperties");
    cl_int error = properties ? read_properties(context, properties, &settings) : CL_SUCCESS;
    if (error || (error = check_flags(context, settings.flags)))
        return error;
    if (!kiln_device_can_run(device))
        return kiln_fail_in(context, CL_INVALID_DEVICE, "the device cannot have a queue: %s",
                            device->facts.cannot_run.text);

    struct kiln_queue *on_host = NULL;
    struct kiln_device_queue *on_device = NULL;
    error = settings.flags & CL_QUEUE_ON_DEVICE ? kiln_device_queue_create(context, device, &settings, &on_device)
                                                : kiln_queue_create(context, device, &settings, &on_host);
    *out_handle = on_device ? kiln_device_queue_handle(on_device) : kiln_queue_handle(on_host);
    return error;
}

cl_command_queue CL_API_CALL clCreateCommandQueue(cl_context context, cl_device_id device,
                                                  cl_command_queue_properties flags, cl_int *errcode_ret)
{
    cl_command_queue queue = NULL;
    cl_int error = create_queue(context, device, flags, NULL, &queue);
    return kiln_created(queue, error, errcode_ret);
}

cl_command_queue CL_API_CALL clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                                const cl_queue_properties *properties,
                                                                cl_int *errcode_ret)
{
    cl_command_queue queue = NULL;
    cl_int error = create_queue(context, device, 0, properties, &queue);
    return kiln_created(queue, error, errcode_ret);
}

cl_int CL_API_CALL clSetDefaultDeviceCommandQueue(cl_context handle, cl_device_id device, cl_command_queue queue_handle)
{
    const struct kiln_context *context = kiln_context_from_handle(handle);
    if (!context)
        return kiln_fail_handle(CL_INVALID_CONTEXT, handle);
    if (!kiln_context_has_device(context, kiln_device_from_handle(device)))
        return kiln_fail_in(context, CL_INVALID_DEVICE, "%p is no device of the context", (void *)device);
    struct kiln_device_queue *queue = kiln_device_queue_from_handle(queue_handle);
    if (!queue || queue->context != context || kiln_device_handle(queue->device) != device)
        return kiln_fail_in(context, CL_INVALID_COMMAND_QUEUE, "%p is no queue on that device in that context",
                            (void *)queue_handle);
    kiln_device_queue_make_default(queue);
    return CL_SUCCESS;
}

static cl_int reply(const struct kiln_object *object, const struct kiln_context *context,
                    const struct kiln_device *device, const struct kiln_queue_settings *settings,
                    cl_command_queue_info name, struct kiln_query query)
{
    switch (name) {
    case CL_QUEUE_CONTEXT:
        return KILN_REPLY(query, cl_context, kiln_context_handle(context));
    case CL_QUEUE_DEVICE:
        return KILN_REPLY(query, cl_device_id, kiln_device_handle(device));
    case CL_QUEUE_REFERENCE_COUNT:
        return KILN_REPLY(query, cl_uint, kiln_object_references(object));
    case CL_QUEUE_PROPERTIES:
        return KILN_REPLY(query, cl_command_queue_properties, settings->flags);
    case CL_QUEUE_PROPERTIES_ARRAY:
        return kiln_reply(query, settings->properties, settings->property_words * sizeof *settings->properties);
    case CL_QUEUE_DEVICE_DEFAULT:
        return KILN_REPLY(query, cl_command_queue, kiln_default_queue_of(context, device).handle);
    case CL_QUEUE_SIZE:
        if (settings->flags & CL_QUEUE_ON_DEVICE)
            return KILN_REPLY(query, cl_uint, settings->bytes);
        return kiln_fail_in(context, CL_INVALID_COMMAND_QUEUE, "only a queue on the device has a size");
    default:
        return kiln_reply_unknown(name);
    }
}

cl_int CL_API_CALL clGetCommandQueueInfo(cl_command_queue handle, cl_command_queue_info name, size_t capacity,
                                         void *value, size_t *out_size)
{
    const struct kiln_queue *on_host = kiln_queue_from_handle(handle);
    const struct kiln_device_queue *on_device = kiln_device_queue_from_handle(handle);
    struct kiln_query query = {capacity, value, out_size};
    if (on_host)
        return reply(&on_host->object, on_host->context, on_host->device, &on_host->settings, name, query);
    if (on_device)
        return reply(&on_device->object, on_device->context, on_device->device, &on_device->settings, name, query);
    return kiln_fail_handle(CL_INVALID_COMMAND_QUEUE, handle);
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
