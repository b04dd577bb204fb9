#include <stdatomic.h>
#include <stdlib.h>

#include "compiler/compiler.h"
#include "compiler/steps.h"
#include "os/thread.h"

struct shared_batch {
    const struct kiln_build_batch *batch;
    atomic_size_t next;
    struct kiln_mutex reporting; /* held around on_result */
};

static void build_until_none_is_left(void *argument)
{
    struct shared_batch *shared = argument;
    const struct kiln_build_batch *batch = shared->batch;
    for (size_t index; (index = atomic_fetch_add(&shared->next, 1)) < batch->count;) {
        kiln_build(&batch->requests[index], batch->jobs, &batch->results[index]);
        if (batch->on_result) {
            kiln_mutex_lock(&shared->reporting);
            batch->on_result(batch->context, index);
            kiln_mutex_unlock(&shared->reporting);
        }
    }
}

void kiln_build_all(const struct kiln_build_batch *batch)
{
    struct shared_batch shared = {.batch = batch};
    size_t at_once = KILN_MIN(batch->count, kiln_job_allowance(batch->jobs));

    /* The calling thread builds too, so a thread that cannot be had only costs time. */
    struct kiln_thread *threads = at_once > 1 ? calloc(at_once - 1, sizeof(*threads)) : NULL;
    size_t started = 0;
    while (threads && started < at_once - 1 && kiln_thread_start(&threads[started], build_until_none_is_left, &shared))
        started++;
    build_until_none_is_left(&shared);
    for (size_t i = 0; i < started; i++)
        kiln_thread_join(&threads[i]);
    free(threads);
}
