/*
 * The threads of one batch of builds. A thread needs a place to work, and builds and their parts compete for the same
 * places, so that neither multiplies the other's cores.
 */
#pragma once

#include <stdatomic.h>

#include "base/text.h"
#include "os/job_server.h"
#include "os/thread.h"

/* It begins with `working` at 1, for the thread that made it. The owner finishes `tokens`. */
struct kiln_crew {
    unsigned places;
    const struct kiln_job_server *server; /* optional: each place beyond the first needs a token from it */
    struct kiln_mutex lock;               /* for the rest */
    struct kiln_condition place_is_free;
    unsigned working;
    struct kiln_text tokens;
};

/* Tasks that may run in any order, and at once. */
struct kiln_tasks {
    size_t count;
    void (*run)(void *context, size_t index);
    void *context;
    atomic_size_t next;
};

/* The caller has a place and works too, so a thread that cannot be had only costs time. Returns when all are done. */
void kiln_crew_run(struct kiln_crew *crew, struct kiln_tasks *tasks);
/* False if all have begun. */
bool kiln_tasks_run_next(struct kiln_tasks *tasks);

/* Around a wait for another thread of the crew. */
void kiln_crew_leave(struct kiln_crew *crew);
void kiln_crew_return(struct kiln_crew *crew);
