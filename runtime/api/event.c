#include "runtime/api/checks.h"
#include "runtime/api/query.h"
#include "runtime/error.h"

cl_event CL_API_CALL clCreateUserEvent(cl_context handle, cl_int *errcode_ret)
{
    struct kiln_context *context = kiln_context_from_handle(handle);
    if (!context)
        return kiln_created(NULL, kiln_fail_handle(CL_INVALID_CONTEXT, handle), errcode_ret);
    struct kiln_event *event = kiln_user_event_create(context);
    return kiln_created(event, event ? CL_SUCCESS : kiln_fail_memory(), errcode_ret);
}

cl_int CL_API_CALL clSetUserEventStatus(cl_event handle, cl_int status)
{
    struct kiln_event *event = kiln_event_from_handle(handle);
    if (!event)
        return kiln_fail_handle(CL_INVALID_EVENT, handle);
    if (event->queue)
        return kiln_fail_in(event->context, CL_INVALID_EVENT, "the event is a command's, not a user event");
    if (status > CL_COMPLETE)
        return kiln_fail_in(event->context, CL_INVALID_VALUE, "%d is neither CL_COMPLETE nor an error", status);
    if (!kiln_user_event_set(event, status))
        return kiln_fail(CL_INVALID_OPERATION, "the user event's status has already been set");
    return CL_SUCCESS;
}

cl_int CL_API_CALL clSetEventCallback(cl_event handle, cl_int status, kiln_event_notify notify, void *user_data)
{
    struct kiln_event *event = kiln_event_from_handle(handle);
    if (!event)
        return kiln_fail_handle(CL_INVALID_EVENT, handle);
    if (!notify)
        return kiln_fail_in(event->context, CL_INVALID_VALUE, "the callback is NULL");
    if (status < CL_COMPLETE || status > CL_QUEUED) /* the last by cl_amd_event_callback */
        return kiln_fail_in(event->context, CL_INVALID_VALUE, "%d is no status that can have a callback", status);
    return kiln_event_add_callback(event, status, notify, user_data);
}

cl_int CL_API_CALL clWaitForEvents(cl_uint count, const cl_event *events)
{
    if (count == 0 || !events)
        return kiln_fail(CL_INVALID_VALUE, "there are no events to wait for");
    struct kiln_event *first = kiln_event_from_handle(events[0]);
    if (!first)
        return kiln_fail_handle(CL_INVALID_EVENT, events[0]);
    cl_int error = kiln_check_events(first->context, count, events, CL_INVALID_EVENT);
    if (error)
        return error;

    cl_int failure = CL_SUCCESS;
    for (cl_uint i = 0; i < count; i++) {
        cl_int status = kiln_event_wait(kiln_event_from_handle(events[i]));
        failure = failure ? failure : status;
    }
    /* The context has already been told why. */
    if (failure)
        return kiln_fail(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "an event ended with status %d", failure);
    return CL_SUCCESS;
}

cl_int CL_API_CALL clGetEventInfo(cl_event handle, cl_event_info name, size_t capacity, void *value, size_t *out_size)
{
    struct kiln_event *event = kiln_event_from_handle(handle);
    if (!event)
        return kiln_fail_handle(CL_INVALID_EVENT, handle);
    struct kiln_query query = {capacity, value, out_size};
    switch (name) {
    case CL_EVENT_COMMAND_QUEUE:
        return KILN_REPLY(query, cl_command_queue, kiln_queue_handle(event->queue));
    case CL_EVENT_CONTEXT:
        return KILN_REPLY(query, cl_context, kiln_context_handle(event->context));
    case CL_EVENT_COMMAND_TYPE:
        return KILN_REPLY(query, cl_command_type, event->type);
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
        return KILN_REPLY(query, cl_int, kiln_event_status(event));
    case CL_EVENT_REFERENCE_COUNT:
        return KILN_REPLY(query, cl_uint, kiln_object_references(&event->object));
    default:
        return kiln_reply_unknown(name);
    }
}

cl_int CL_API_CALL clGetEventProfilingInfo(cl_event handle, cl_profiling_info name, size_t capacity, void *value,
                                           size_t *out_size)
{
    struct kiln_event *event = kiln_event_from_handle(handle);
    if (!event)
        return kiln_fail_handle(CL_INVALID_EVENT, handle);
    if (!event->is_profiled)
        return kiln_fail(CL_PROFILING_INFO_NOT_AVAILABLE, "the event is not of a queue with CL_QUEUE_PROFILING_ENABLE");
    if (!kiln_event_is_complete(event))
        return kiln_fail(CL_PROFILING_INFO_NOT_AVAILABLE, "the command has not completed");
    struct kiln_query query = {capacity, value, out_size};
    switch (name) {
    case CL_PROFILING_COMMAND_QUEUED:
        return KILN_REPLY(query, cl_ulong, event->reached_at[CL_QUEUED]);
    case CL_PROFILING_COMMAND_SUBMIT:
        return KILN_REPLY(query, cl_ulong, event->reached_at[CL_SUBMITTED]);
    case CL_PROFILING_COMMAND_START:
        return KILN_REPLY(query, cl_ulong, event->reached_at[CL_RUNNING]);
    case CL_PROFILING_COMMAND_END:
        return KILN_REPLY(query, cl_ulong, event->reached_at[CL_COMPLETE] - event->children_time);
    case CL_PROFILING_COMMAND_COMPLETE:
        return KILN_REPLY(query, cl_ulong, event->reached_at[CL_COMPLETE]);
    default:
        return kiln_reply_unknown(name);
    }
}
