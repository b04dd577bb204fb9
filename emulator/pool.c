#include "emulator/pool.h"

#include <stdlib.h>

static void close_job(struct kiln_pool *pool, const struct kiln_emu_job *job)
{
    struct kiln_emu_job **link = &pool->open_jobs;
    while (*link && *link != job)
        link = &(*link)->next_open;
    if (*link)
        *link = job->next_open;
}

/* Called with the lock, which it lets go of meanwhile. Afterwards nothing is left for a newcomer. */
static bool work_on(struct kiln_pool *pool, struct kiln_emu_job *job, bool is_owner)
{
    struct kiln_worker *worker = pool->idle_workers;
    if (worker)
        pool->idle_workers = worker->next_idle;
    else
        worker = kiln_worker_create(pool->space);
    if (worker) {
        kiln_mutex_unlock(&pool->lock);
        kiln_worker_run(worker, job, is_owner);
        kiln_mutex_lock(&pool->lock);
        worker->next_idle = pool->idle_workers;
        pool->idle_workers = worker;
    }
    close_job(pool, job);
    return worker;
}

static void help(void *argument)
{
    struct kiln_pool *pool = argument;
    kiln_mutex_lock(&pool->lock);
    while (!pool->is_closing) {
        struct kiln_emu_job *job = pool->open_jobs;
        if (!job) {
            kiln_condition_wait(&pool->job_opened, &pool->lock);
            continue;
        }
        job->helper_count++;
        work_on(pool, job, false);
        if (--job->helper_count == 0)
            kiln_condition_wake_all(&pool->helper_left);
    }
    kiln_mutex_unlock(&pool->lock);
}

/* A thread that cannot be had only makes the job slower. */
static void start_threads(struct kiln_pool *pool, uint64_t wanted)
{
    if (!pool->threads && !(pool->threads = calloc(pool->thread_limit, sizeof *pool->threads)))
        return;
    while (pool->thread_count < KILN_MIN(wanted, pool->thread_limit) &&
           kiln_thread_start(&pool->threads[pool->thread_count], help, pool))
        pool->thread_count++;
}

void kiln_pool_ask_for_help(struct kiln_emu_job *job)
{
    struct kiln_pool *pool = job->pool;
    if (!pool->thread_limit)
        return;
    kiln_mutex_lock(&pool->lock);
    start_threads(pool, job->group_count - job->next_group);
    job->next_open = pool->open_jobs;
    pool->open_jobs = job;
    kiln_mutex_unlock(&pool->lock);
    kiln_condition_wake_all(&pool->job_opened);
}

bool kiln_pool_run(struct kiln_pool *pool, struct kiln_emu_job *job)
{
    job->pool = pool;
    kiln_mutex_lock(&pool->lock);
    bool ran = work_on(pool, job, true);
    while (job->helper_count)
        kiln_condition_wait(&pool->helper_left, &pool->lock);
    kiln_mutex_unlock(&pool->lock);
    return ran ? !job->failed : kiln_fault(job->fault, KILN_EMU_OUT_OF_MEMORY, "ran out of host memory");
}

void kiln_pool_forget_threads(struct kiln_pool *pool)
{
    pool->job_opened = pool->helper_left = (struct kiln_condition){0};
    pool->open_jobs = NULL;
    pool->thread_count = 0;
}

void kiln_pool_finish(struct kiln_pool *pool)
{
    kiln_mutex_lock(&pool->lock);
    pool->is_closing = true;
    kiln_mutex_unlock(&pool->lock);
    kiln_condition_wake_all(&pool->job_opened);
    for (unsigned i = 0; i < pool->thread_count; i++)
        kiln_thread_join(&pool->threads[i]);
    free(pool->threads);
    for (struct kiln_worker *worker; (worker = pool->idle_workers); kiln_worker_destroy(worker))
        pool->idle_workers = worker->next_idle;
}
