#pragma once

#include "base/entry_points.h"
#include "runtime/context.h"
#include "runtime/fault.h"
#include "runtime/list.h"
#include "runtime/queue/precedence.h"

struct kiln_event {
    struct kiln_object object;
    struct kiln_context *context;
    struct kiln_queue *queue; /* NULL for a user event */
    cl_command_type type;
    /* The application has its handle. Only then does it keep its queue, or a user event its context, alive. */
    bool is_public;
    bool is_profiled;
    uint64_t sequence; /* its place in the queue, from 1 */

    /* Under the scheduler's lock. */
    cl_int status;
    bool is_settled; /* it has ended and its callbacks have returned */
    bool is_awaited, is_on_gpu;
    struct kiln_fault *fault;    /* retained; why it fails, unless that is a user event's doing */
    bool is_origin;              /* of that fault */
    struct kiln_link dependents; /* of struct kiln_dependency */
    struct kiln_link callbacks;
    struct kiln_past *past;             /* owned; whole once it has ended */
    uint64_t reached_at[CL_QUEUED + 1]; /* by status, if profiled */
    uint64_t children_time;             /* from the end of a launch to the completion of what it enqueued */
};

KILN_DEFINE_HANDLE(event, cl_event, KILN_TAG_EVENT)

/* NULL if memory ran out. */
struct kiln_event *kiln_event_create(struct kiln_queue *queue, cl_command_type type, bool is_public);
struct kiln_event *kiln_user_event_create(struct kiln_context *context);
void kiln_event_release(struct kiln_event *event);

/* False if it had been set before. */
bool kiln_user_event_set(struct kiln_event *event, cl_int status);
cl_int kiln_event_add_callback(struct kiln_event *event, cl_int status, kiln_event_notify notify, void *user_data);

/* These two are for the application's eyes: a failure that they return has been reported. */
cl_int kiln_event_status(struct kiln_event *event);
cl_int kiln_event_wait(struct kiln_event *event);
/* This one reports nothing. */
bool kiln_event_is_complete(struct kiln_event *event);

/* The rest need the scheduler's lock. */

static inline bool kiln_event_has_ended(const struct kiln_event *event)
{
    return event->status <= CL_COMPLETE;
}

/* Moves on to `status`. Its callbacks are left for the next kiln_event_advance(). */
void kiln_event_mark(struct kiln_event *event, cl_int status);
/* Moves on, frees the dependents if that is the end, and lets go of the lock while callbacks run. */
void kiln_event_advance(struct kiln_event *event, cl_int status);
