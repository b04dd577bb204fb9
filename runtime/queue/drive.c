/* Runs a queue's ready commands. Every function is entered and left with the scheduler's lock held. */
#include "runtime/queue/damage.h"
#include "runtime/queue/hazards.h"
#include "runtime/queue/queue.h"

static struct kiln_command *command_at(struct kiln_link *link)
{
    return KILN_CONTAINER_OF(link, struct kiln_command, in_stage);
}

void kiln_queue_make_ready(struct kiln_queue *queue, struct kiln_command *command)
{
    if (kiln_queue_is_inherited(queue))
        return;
    kiln_event_mark(command->event, CL_SUBMITTED);
    kiln_list_append(&queue->ready, &command->in_stage);
    kiln_task_post(&queue->task);
}

static void end(struct kiln_queue *queue, struct kiln_command *command, cl_int error)
{
    if (queue->context->keeps_precedence)
        kiln_hazards_check(command);
    error = kiln_damage_trace(command, error);

    /* First, so that whoever sees the command end also sees its objects released. */
    kiln_scheduler_unlock();
    kiln_command_finish(command);
    kiln_scheduler_lock();

    kiln_event_advance(command->event, error ? error : CL_COMPLETE);

    if (queue->barrier == command)
        queue->barrier = NULL;
    kiln_list_remove(&command->in_queue);
    kiln_command_free(command);
    queue->ended_count++;
    queue->blocked_count = KILN_MIN(queue->blocked_count, kiln_queue_backlog(queue));
    if (kiln_queue_backlog(queue) - queue->blocked_count == KILN_QUEUE_BACKLOG / 2)
        kiln_scheduler_announce_progress();
}

static void run_on_host(struct kiln_queue *queue, struct kiln_command *command)
{
    cl_int error = CL_SUCCESS;
    if (!command->is_doomed) {
        kiln_event_advance(command->event, CL_RUNNING);
        kiln_scheduler_unlock();
        if (command->kind->run)
            error = command->kind->run(command, queue->device);
        kiln_scheduler_lock();
    }
    end(queue, command, error);
}

/* The first whose end somebody can observe; or else the middle one, which leaves the GPU work for the meantime. */
static struct kiln_command *launch_to_wait_for(struct kiln_queue *queue)
{
    struct kiln_link *link = queue->on_gpu.next;
    for (size_t passed = 0; passed < queue->stream.outstanding / 2; passed++, link = link->next)
        if (command_at(link)->event->is_public || kiln_launch_of(command_at(link))->printf_argument)
            break;
    return command_at(link);
}

/* The GPU's clock is only matched to the host's, so it may seem to start a launch before it was submitted. */
static void record_gpu_time(struct kiln_event *event, struct kiln_interval time)
{
    event->reached_at[CL_RUNNING] = KILN_MAX(time.start, event->reached_at[CL_SUBMITTED]);
    event->reached_at[CL_COMPLETE] = KILN_MAX(time.end, event->reached_at[CL_RUNNING]) + event->children_time;
}

static void retire_launches(struct kiln_queue *queue)
{
    struct kiln_command *last = launch_to_wait_for(queue);
    struct kiln_interval time = {0};
    kiln_scheduler_unlock();
    cl_int error = kiln_stream_wait(&queue->stream, kiln_launch_of(last), &time);
    kiln_scheduler_lock();

    last->event->children_time = kiln_launch_of(last)->children_time;
    if (error)
        last = command_at(queue->on_gpu.previous);
    else if (time.end != 0)
        record_gpu_time(last->event, time);
    for (bool is_last = false; !is_last;) {
        struct kiln_command *command = command_at(queue->on_gpu.next);
        is_last = command == last;
        kiln_list_remove(&command->in_stage);
        end(queue, command, error);
    }
}

static void submit_launch(struct kiln_queue *queue, struct kiln_command *command)
{
    cl_int error = CL_SUCCESS;
    bool is_doomed = command->is_doomed;
    if (!is_doomed) {
        kiln_event_advance(command->event, CL_RUNNING);
        if (queue->context->keeps_precedence)
            kiln_hazards_prepare(kiln_launch_of(command));
        kiln_scheduler_unlock();
        error = kiln_stream_submit(&queue->stream, kiln_launch_of(command));
        kiln_scheduler_lock();
    }
    if (!is_doomed && !error) {
        kiln_list_append(&queue->on_gpu, &command->in_stage);
        kiln_dependents_release_launches(command->event);
        return;
    }
    /* It may have been let past launches that are still on the GPU, and must not end before them. */
    while (!kiln_list_is_empty(&queue->on_gpu))
        retire_launches(queue);
    end(queue, command, error);
}

static void step(struct kiln_queue *queue)
{
    struct kiln_command *command = kiln_list_is_empty(&queue->ready) ? NULL : command_at(queue->ready.next);
    struct kiln_launch_command *launch = command ? kiln_launch_of(command) : NULL;
    bool is_busy = queue->stream.outstanding > 0;
    /* Without a `wait` hook the launch has already run, and nothing should delay the news. */
    if (!command || (is_busy && !queue->device->gpu->backend->wait) ||
        (launch && !kiln_stream_has_room(&queue->stream, launch))) {
        retire_launches(queue);
        return;
    }
    kiln_list_remove(&command->in_stage);
    if (launch)
        submit_launch(queue, command);
    else
        run_on_host(queue, command);
}

/* Works until `goal` is settled, or without one for as long as there is work. The queue may be gone afterwards. */
static void drive(struct kiln_queue *queue, const struct kiln_event *goal)
{
    kiln_task_claim(&queue->task);
    while (kiln_queue_has_work(queue) && !(goal && goal->is_settled))
        step(queue);
    kiln_task_unclaim(&queue->task);

    if (kiln_queue_has_work(queue)) {
        kiln_task_post(&queue->task);
    } else if (kiln_queue_backlog(queue) > KILN_QUEUE_BACKLOG / 2) {
        kiln_scheduler_announce_progress(); /* to whoever waits for room: the rest are blocked */
    } else if (kiln_queue_backlog(queue) == 0 && kiln_object_release(&queue->object)) {
        kiln_scheduler_unlock();
        kiln_queue_destroy(queue);
        kiln_scheduler_lock();
    }
}

void kiln_await_step(struct kiln_event *event)
{
    struct kiln_queue *queue = event->queue;
    if (queue && !queue->task.claimant && kiln_queue_has_work(queue)) {
        drive(queue, event);
        return;
    }
    event->is_awaited = true;
    kiln_scheduler_hurry();
    kiln_scheduler_await_progress();
}

static void run_task(struct kiln_task *task)
{
    drive(KILN_CONTAINER_OF(task, struct kiln_queue, task), NULL);
}

void kiln_queue_init_task(struct kiln_queue *queue)
{
    queue->task = (struct kiln_task){.run = run_task};
    kiln_list_init(&queue->task.link);
}
