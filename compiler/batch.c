/* Several builds at once. */
#include <stdatomic.h>
#include <stdlib.h>

#include "compiler/steps.h"
#include "os/job_server.h"
#include "os/thread.h"

/* How long a thread waits for make before it looks whether any build is left. */
enum { MILLISECONDS_FOR_A_TOKEN = 10 };

struct shared_batch {
    const struct kiln_build_batch *batch;
    atomic_size_t next;
    struct kiln_mutex reporting; /* held around on_result */
};

/* False if none is left. */
static bool build_next(struct shared_batch *shared)
{
    const struct kiln_build_batch *batch = shared->batch;
    size_t index = atomic_fetch_add(&shared->next, 1);
    if (index >= batch->count)
        return false;
    kiln_build(&batch->requests[index], batch->jobs, &batch->results[index]);
    if (batch->on_result) {
        kiln_mutex_lock(&shared->reporting);
        batch->on_result(batch->context, index);
        kiln_mutex_unlock(&shared->reporting);
    }
    return true;
}

static void help_to_build(void *argument)
{
    struct shared_batch *shared = argument;
    const struct kiln_job_server *server = shared->batch->server;
    while (atomic_load(&shared->next) < shared->batch->count) {
        int token = server ? kiln_job_server_take(server, MILLISECONDS_FOR_A_TOKEN) : 0;
        if (token < 0)
            continue;
        build_next(shared);
        if (server)
            kiln_job_server_give(server, token);
    }
}

void kiln_build_all(const struct kiln_build_batch *batch)
{
    struct shared_batch shared = {.batch = batch};
    size_t at_once = KILN_MIN(batch->count, kiln_job_allowance(batch->jobs));

    /* The calling thread builds too, so a thread that cannot be had only costs time. */
    struct kiln_thread *threads = at_once > 1 ? calloc(at_once - 1, sizeof(*threads)) : NULL;
    size_t started = 0;
    while (threads && started < at_once - 1 && kiln_thread_start(&threads[started], help_to_build, &shared))
        started++;
    while (build_next(&shared))
        continue;
    for (size_t i = 0; i < started; i++)
        kiln_thread_join(&threads[i]);
    free(threads);
}
