/* A queue as the application sees it: commands go in, and are waited for. drive.c runs them. */
#include "runtime/queue/queue.h"

#include <stdlib.h>

#include "os/clock.h"
#include "runtime/error.h"
#include "runtime/queue/damage.h"

#define STALL_TIME (50 * KILN_NS_PER_MS)

cl_int kiln_queue_create(struct kiln_context *context, struct kiln_device *device,
                         const struct kiln_queue_settings *settings, struct kiln_queue **out_queue)
{
    unsigned generation = kiln_process_generation();
    struct kiln_queue *queue = malloc(sizeof *queue);
    if (!queue)
        return kiln_fail_memory();
    if (!kiln_scheduler_add_user()) {
        free(queue);
        return kiln_fail_in(context, CL_OUT_OF_HOST_MEMORY, "cannot start a thread to run commands");
    }

    *queue = (struct kiln_queue){
        .context = context,
        .device = device,
        .settings = *settings,
        .generation = generation,
        .stream = {.context = context, .device = device},
        .stalled_at = UINT64_MAX,
    };
    kiln_object_init(&queue->object, KILN_TAG_QUEUE);
    kiln_object_retain(&context->object);
    kiln_queue_init_task(queue);
    kiln_list_init(&queue->commands);
    kiln_list_init(&queue->ready);
    kiln_list_init(&queue->on_gpu);
    if (atomic_exchange(&context->has_had_queue, true) || settings->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        context->has_parallel_commands = true;
    *out_queue = queue;
    return CL_SUCCESS;
}

void kiln_queue_release(struct kiln_queue *queue)
{
    if (kiln_object_release(&queue->object))
        kiln_queue_destroy(queue);
}

void kiln_queue_destroy(struct kiln_queue *queue)
{
    kiln_object_finish(&queue->object, NULL);
    if (!kiln_queue_is_inherited(queue)) {
        kiln_stream_finish(&queue->stream);
        kiln_scheduler_remove_user();
    }
    kiln_faults_finish(&queue->faults);
    kiln_context_release(queue->context);
    free(queue);
}

static bool is_in_order(const struct kiln_queue *queue)
{
    return !(queue->settings.flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

static struct kiln_command *command_at(struct kiln_link *link)
{
    return KILN_CONTAINER_OF(link, struct kiln_command, in_queue);
}

/* How many of the newest commands must end for all to have ended. */
static size_t count_loose_ends(struct kiln_queue *queue)
{
    size_t count = 0;
    for (struct kiln_link *link = queue->commands.previous; link != &queue->commands; link = link->previous) {
        count++;
        if (command_at(link)->follows_all)
            break;
    }
    return count;
}

static bool link_command(const struct kiln_order *order, struct kiln_command *command)
{
    struct kiln_queue *queue = order->queue;
    bool is_fence = order->type == CL_COMMAND_MARKER || order->type == CL_COMMAND_BARRIER;
    command->is_blocking = order->is_blocking;
    command->follows_all = is_in_order(queue) || (is_fence && order->wait_count == 0);
    size_t loose_ends = command->follows_all ? count_loose_ends(queue) : 0;
    struct kiln_command *barrier = command->follows_all ? NULL : queue->barrier;
    if (!kiln_command_hold(command, order->wait_count + loose_ends + (barrier != NULL)) ||
        !kiln_precedence_begin(command->event, command->follows_all))
        return false;

    for (cl_uint i = 0; i < order->wait_count; i++)
        kiln_command_depend(command, kiln_event_from_handle(order->wait_list[i]), true);
    for (struct kiln_link *link = queue->commands.previous; loose_ends-- > 0; link = link->previous)
        kiln_command_depend(command, command_at(link)->event, false);
    if (barrier)
        kiln_command_depend(command, barrier->event, false);
    if (order->type == CL_COMMAND_BARRIER)
        queue->barrier = command;

    if (kiln_queue_backlog(queue) == 0)
        kiln_object_retain(&queue->object);
    command->event->sequence = ++queue->enqueued_count;
    kiln_list_append(&queue->commands, &command->in_queue);
    kiln_command_let_go(command);
    return true;
}

/* Commands that are pending in an idle queue wait for something else, and no amount of patience would end them. */
static bool is_full(struct kiln_queue *queue)
{
    if (!queue->task.claimant && !kiln_queue_has_work(queue))
        queue->blocked_count = kiln_queue_backlog(queue);
    return kiln_queue_backlog(queue) - queue->blocked_count >= KILN_QUEUE_BACKLOG;
}

/*
 * Keeps a fast application from piling up commands without bound. A busy queue that stands still may be waiting for
 * this very thread, in a kernel or a callback, so that is waited for only once.
 */
static void wait_for_room(struct kiln_queue *queue)
{
    while (is_full(queue) && queue->stalled_at != queue->ended_count && !kiln_task_is_mine(&queue->task)) {
        uint64_t ended_before = queue->ended_count, deadline = kiln_clock_now() + STALL_TIME;
        kiln_scheduler_hurry();
        /* The progress of other queues wakes this thread too, and must not put the deadline off. */
        while (is_full(queue) && kiln_clock_now() < deadline)
            kiln_scheduler_await_progress_until(deadline);
        queue->stalled_at = ended_before;
    }
}

cl_int kiln_queue_refuse_wait(void)
{
    /* Not to the context's callback, which may be the very one that waits. */
    return kiln_fail(CL_INVALID_OPERATION, "a callback cannot wait for the queue that called it");
}

static cl_int refuse_inherited(const struct kiln_queue *queue)
{
    return kiln_fail_in(queue->context, CL_OUT_OF_RESOURCES,
                        "the queue was made before fork() and stays with the parent; make a new one");
}

/* The fault's own reason has gone to the context's callback. */
static cl_int remind(cl_int code)
{
    return code ? kiln_fail(code, "an earlier command has failed; ask its event's status, or replace what it wrote")
                : CL_SUCCESS;
}

static cl_int wait_for_command(struct kiln_queue *queue, struct kiln_event *event)
{
    kiln_scheduler_lock();
    while (!event->is_settled)
        kiln_await_step(event);
    kiln_damage_disclose(event);
    kiln_precedence_disclose(event->past);
    cl_int status = event->status, earlier = status ? CL_SUCCESS : kiln_damage_tell_owed(queue);
    kiln_scheduler_unlock();

    if (status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
        return kiln_fail_in(queue->context, status, "an event in the wait list has failed");
    return event->is_origin ? status : remind(status ? status : earlier);
}

static cl_int check_not_inherited(const struct kiln_order *order)
{
    if (kiln_queue_is_inherited(order->queue))
        return refuse_inherited(order->queue);
    for (cl_uint i = 0; i < order->wait_count; i++) {
        struct kiln_queue *other = kiln_event_from_handle(order->wait_list[i])->queue;
        if (other && kiln_queue_is_inherited(other))
            return refuse_inherited(other);
    }
    return CL_SUCCESS;
}

/* On success the caller has a reference to the command's event, and the queue has the command. */
static cl_int add_command(const struct kiln_order *order, struct kiln_command *command, struct kiln_event **out_event)
{
    cl_int error = check_not_inherited(order);
    if (error)
        return error;
    *out_event = command->event = kiln_event_create(order->queue, order->type, order->out_event != NULL);
    if (!command->event)
        return kiln_fail_memory();

    kiln_scheduler_lock();
    if (order->is_blocking && kiln_task_is_mine(&order->queue->task)) {
        kiln_scheduler_unlock();
        return kiln_queue_refuse_wait();
    }
    wait_for_room(order->queue);
    bool is_linked = link_command(order, command);
    if (is_linked)
        kiln_object_retain(&command->event->object);
    kiln_scheduler_unlock();
    return is_linked ? CL_SUCCESS : kiln_fail_memory();
}

cl_int kiln_enqueue(const struct kiln_order *order, struct kiln_command *command)
{
    if (!command)
        return kiln_fail_memory();
    struct kiln_event *event = NULL;
    cl_int error = add_command(order, command, &event);
    if (error) {
        kiln_command_discard(command);
        return error;
    }
    if (order->is_blocking)
        error = wait_for_command(order->queue, event);
    if (!error && order->out_event)
        *order->out_event = kiln_event_handle(event);
    else
        kiln_event_release(event);
    return error;
}

void kiln_queue_flush(struct kiln_queue *queue)
{
    kiln_scheduler_lock();
    if (!queue->task.claimant)
        kiln_scheduler_hurry();
    kiln_scheduler_unlock();
}

cl_int kiln_queue_finish(struct kiln_queue *queue)
{
    if (kiln_queue_is_inherited(queue))
        return refuse_inherited(queue);

    kiln_scheduler_lock();
    if (kiln_task_is_mine(&queue->task)) {
        kiln_scheduler_unlock();
        return kiln_queue_refuse_wait();
    }
    uint64_t last = queue->enqueued_count;
    while (!kiln_list_is_empty(&queue->commands) && command_at(queue->commands.next)->event->sequence <= last) {
        /* The newest, to wake only once; but not one that another thread has added since. */
        struct kiln_event *event = command_at(queue->commands.previous)->event;
        if (event->sequence > last)
            event = command_at(queue->commands.next)->event;
        kiln_object_retain(&event->object);
        kiln_await_step(event);
        kiln_event_release(event);
    }
    kiln_precedence_disclose(&queue->pasts.ended);
    cl_int error = kiln_damage_tell_all(queue);
    kiln_scheduler_unlock();
    return remind(error);
}
