/*
 * The threads that work on queues, and the one lock over all that queues, commands and events share. The lock is never
 * held while a backend or the application is called.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "runtime/list.h"

/* Work for one thread at a time. */
struct kiln_task {
    struct kiln_link link; /* among the posted tasks, or in no list */
    uintptr_t claimant;    /* the id of the thread that has claimed it, or 0 */
    /* A worker calls this for a posted task. It must claim the task before it lets go of the lock. */
    void (*run)(struct kiln_task *task);
};

/* There is at least one worker while the scheduler has a user, and they all end with the last. */
bool kiln_scheduler_add_user(void);
void kiln_scheduler_remove_user(void);

/* Differs between a process and its forked child, which has neither the parent's threads nor its GPU memory. */
unsigned kiln_process_generation(void);

void kiln_scheduler_lock(void);
void kiln_scheduler_unlock(void);

/* The rest need the lock. */

/* A worker will take the task within a moment, unless someone claims it first. Does nothing to a claimed task. */
void kiln_task_post(struct kiln_task *task);
void kiln_task_claim(struct kiln_task *task);
void kiln_task_unclaim(struct kiln_task *task);
/* True in a callback that the task has called, where waiting for the task would never end. */
bool kiln_task_is_mine(const struct kiln_task *task);
/* Has posted tasks taken at once. */
void kiln_scheduler_hurry(void);

/* Sleeps until some thread announces progress, of any kind. */
void kiln_scheduler_await_progress(void);
/* The same, but no longer than until a time of kiln_clock_now(). */
void kiln_scheduler_await_progress_until(uint64_t deadline);
void kiln_scheduler_announce_progress(void);
