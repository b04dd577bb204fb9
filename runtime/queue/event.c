#include "runtime/queue/event.h"

#include <stdlib.h>

#include "os/clock.h"
#include "runtime/error.h"
#include "runtime/queue/damage.h"

struct callback {
    struct kiln_link link;
    cl_int status;
    kiln_event_notify notify;
    void *user_data;
};

static struct kiln_event *create(struct kiln_context *context, cl_command_type type, bool is_public)
{
    struct kiln_event *event = malloc(sizeof *event);
    if (!event)
        return NULL;
    *event = (struct kiln_event){.context = context, .type = type, .is_public = is_public};
    kiln_object_init(&event->object, KILN_TAG_EVENT);
    kiln_list_init(&event->dependents);
    kiln_list_init(&event->callbacks);
    return event;
}

struct kiln_event *kiln_event_create(struct kiln_queue *queue, cl_command_type type, bool is_public)
{
    struct kiln_event *event = create(queue->context, type, is_public);
    if (!event)
        return NULL;
    if (is_public)
        kiln_object_retain(&queue->object);
    event->queue = queue;
    event->is_profiled = is_public && queue->settings.flags & CL_QUEUE_PROFILING_ENABLE;
    kiln_event_mark(event, CL_QUEUED);
    return event;
}

struct kiln_event *kiln_user_event_create(struct kiln_context *context)
{
    struct kiln_event *event = create(context, CL_COMMAND_USER, true);
    if (!event)
        return NULL;
    kiln_object_retain(&context->object);
    kiln_event_mark(event, CL_SUBMITTED);
    return event;
}

void kiln_event_release(struct kiln_event *event)
{
    if (!event || !kiln_object_release(&event->object))
        return;
    kiln_object_finish(&event->object, NULL);
    /* Only a user event that was never set still has callbacks. */
    for (struct kiln_link *link = event->callbacks.next, *next; link != &event->callbacks; link = next) {
        next = link->next;
        free(KILN_CONTAINER_OF(link, struct callback, link));
    }
    if (event->is_origin)
        event->fault->has_event = false;
    kiln_fault_release(event->fault);
    if (!event->queue)
        kiln_context_release(event->context);
    else if (event->is_public)
        kiln_queue_release(event->queue);
    free(event->past);
    free(event);
}

void kiln_event_mark(struct kiln_event *event, cl_int status)
{
    event->status = status;
    /* The GPU's own time may already stand there. */
    if (event->is_profiled && status >= CL_COMPLETE && event->reached_at[status] == 0)
        event->reached_at[status] = kiln_clock_now();
}

static void disclose_end(const struct kiln_event *event)
{
    if (event->past && kiln_event_has_ended(event))
        kiln_precedence_disclose(event->past);
}

static void call(struct kiln_event *event, struct callback *callback, cl_int reached)
{
    callback->notify(kiln_event_handle(event), reached < 0 ? reached : callback->status, callback->user_data);
    free(callback);
}

/* Takes the callbacks that are due, those for earlier states first. */
static void take_due_callbacks(struct kiln_event *event, struct kiln_link *due)
{
    for (cl_int status = CL_SUBMITTED; status >= KILN_MAX(event->status, CL_COMPLETE); status--)
        for (struct kiln_link *link = event->callbacks.next, *next; link != &event->callbacks; link = next) {
            next = link->next;
            if (KILN_CONTAINER_OF(link, struct callback, link)->status == status) {
                kiln_list_remove(link);
                kiln_list_append(due, link);
            }
        }
}

void kiln_event_advance(struct kiln_event *event, cl_int status)
{
    kiln_event_mark(event, status);
    if (kiln_event_has_ended(event))
        kiln_dependents_release(event);

    struct kiln_link due;
    kiln_list_init(&due);
    take_due_callbacks(event, &due);
    if (!kiln_list_is_empty(&due)) {
        disclose_end(event);
        kiln_scheduler_unlock();
        for (struct kiln_link *link = due.next, *next; link != &due; link = next) {
            next = link->next;
            call(event, KILN_CONTAINER_OF(link, struct callback, link), status);
        }
        kiln_scheduler_lock();
    }

    event->is_settled = kiln_event_has_ended(event);
    if (event->is_settled && event->is_awaited)
        kiln_scheduler_announce_progress();
}

bool kiln_user_event_set(struct kiln_event *event, cl_int status)
{
    kiln_object_retain(&event->object); /* a callback may release it */
    kiln_scheduler_lock();
    bool is_first = !kiln_event_has_ended(event);
    if (is_first) {
        kiln_precedence_begin(event, false);
        kiln_event_advance(event, status);
    }
    kiln_scheduler_unlock();
    kiln_event_release(event);
    return is_first;
}

cl_int kiln_event_add_callback(struct kiln_event *event, cl_int status, kiln_event_notify notify, void *user_data)
{
    struct callback *callback = malloc(sizeof *callback);
    if (!callback)
        return kiln_fail_memory();
    *callback = (struct callback){.status = status, .notify = notify, .user_data = user_data};

    kiln_scheduler_lock();
    cl_int reached = event->status;
    disclose_end(event);
    if (reached > status)
        kiln_list_append(&event->callbacks, &callback->link);
    kiln_scheduler_unlock();

    if (reached <= status)
        call(event, callback, reached);
    return CL_SUCCESS;
}

static cl_int disclose_status(struct kiln_event *event)
{
    if (!event->queue)
        return event->status;
    if (!kiln_event_has_ended(event) && kiln_queue_is_inherited(event->queue))
        return CL_OUT_OF_RESOURCES;
    kiln_damage_disclose(event);
    disclose_end(event);
    return event->status;
}

cl_int kiln_event_status(struct kiln_event *event)
{
    kiln_scheduler_lock();
    cl_int status = disclose_status(event);
    kiln_scheduler_unlock();
    return status;
}

bool kiln_event_is_complete(struct kiln_event *event)
{
    kiln_scheduler_lock();
    bool is_complete = event->status == CL_COMPLETE;
    disclose_end(event);
    kiln_scheduler_unlock();
    return is_complete;
}

cl_int kiln_event_wait(struct kiln_event *event)
{
    bool can_end = !event->queue || !kiln_queue_is_inherited(event->queue);
    kiln_scheduler_lock();
    bool is_in_callback = can_end && event->queue && kiln_task_is_mine(&event->queue->task);
    while (can_end && !is_in_callback && !event->is_settled)
        kiln_await_step(event);
    cl_int status = disclose_status(event);
    if (status == CL_COMPLETE && event->queue)
        status = kiln_damage_tell_owed(event->queue);
    kiln_scheduler_unlock();
    return status > CL_COMPLETE ? kiln_queue_refuse_wait() : status;
}
