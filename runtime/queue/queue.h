/*
 * A queue runs its ready commands on one thread at a time: a worker, or an application's thread that would otherwise
 * sleep until one of them ends. In-order and out-of-order queues differ only in the dependencies that they add.
 */
#pragma once

#include "runtime/queue/command.h"
#include "runtime/queue/stream.h"
#include "runtime/scheduler.h"

/* The most that a valid list can hold: CL_QUEUE_PROPERTIES and CL_QUEUE_SIZE with their values, and the final 0. */
enum { KILN_QUEUE_PROPERTY_WORDS = 5 };

struct kiln_queue_settings {
    cl_command_queue_properties flags;
    cl_uint bytes; /* of a queue on the device */
    cl_queue_properties properties[KILN_QUEUE_PROPERTY_WORDS];
    size_t property_words; /* 0 if the application gave no list */
};

struct kiln_queue {
    struct kiln_object object; /* a queue that has commands holds one reference itself */
    struct kiln_context *context;
    struct kiln_device *device;
    struct kiln_queue_settings settings;
    unsigned generation;
    struct kiln_stream stream; /* belongs to whoever has claimed `task` */

    /* Under the scheduler's lock. */
    struct kiln_task task;
    struct kiln_link commands, ready, on_gpu;
    struct kiln_command *barrier; /* the newest that has not ended */
    uint64_t enqueued_count, ended_count;
    uint64_t blocked_count; /* of the pending commands, those that were there when the queue was last idle */
    uint64_t stalled_at;    /* `ended_count` when a thread last began to wait for room */
    struct kiln_queue_pasts pasts;
    struct kiln_faults faults; /* those that its commands have met */
    bool has_lost_track;       /* of them, for lack of memory, so that every wait must fail */
};

KILN_DEFINE_HANDLE(queue, cl_command_queue, KILN_TAG_QUEUE)

/* What every clEnqueue call says, once it has been checked. */
struct kiln_order {
    struct kiln_queue *queue;
    cl_command_type type;
    cl_uint wait_count;
    const cl_event *wait_list;
    cl_event *out_event; /* may be NULL */
    bool is_blocking;
};

cl_int kiln_queue_create(struct kiln_context *context, struct kiln_device *device,
                         const struct kiln_queue_settings *settings, struct kiln_queue **out_queue);
void kiln_queue_release(struct kiln_queue *queue);
/* For whoever has dropped the last reference by hand. */
void kiln_queue_destroy(struct kiln_queue *queue);

/* Takes the command, even if it fails. NULL counts as running out of memory. */
cl_int kiln_enqueue(const struct kiln_order *order, struct kiln_command *command);
void kiln_queue_flush(struct kiln_queue *queue);
cl_int kiln_queue_finish(struct kiln_queue *queue);
/* Reports a wait by the thread that is running the queue, and gives its code. */
cl_int kiln_queue_refuse_wait(void);

/* Whether the queue was made before a fork, in the parent. It then runs nothing. */
static inline bool kiln_queue_is_inherited(const struct kiln_queue *queue)
{
    return queue->generation != kiln_process_generation();
}

/* The rest need the scheduler's lock, and are in drive.c. */

void kiln_queue_init_task(struct kiln_queue *queue);
void kiln_queue_make_ready(struct kiln_queue *queue, struct kiln_command *command);
/* Works or sleeps for a while on behalf of an event that is not settled, and that the caller retains. */
void kiln_await_step(struct kiln_event *event);

static inline bool kiln_queue_has_work(const struct kiln_queue *queue)
{
    return !kiln_list_is_empty(&queue->ready) || !kiln_list_is_empty(&queue->on_gpu);
}

/* Past this many commands beside the blocked ones, clEnqueue waits until half of them have ended. */
enum { KILN_QUEUE_BACKLOG = 2048 };

static inline uint64_t kiln_queue_backlog(const struct kiln_queue *queue)
{
    return queue->enqueued_count - queue->ended_count;
}
