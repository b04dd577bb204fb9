#include "runtime/scheduler.h"

#include "os/clock.h"
#include "os/thread.h"

/*
 * While tasks keep coming, one idle worker naps and looks for them by itself. Posting then costs no system call, and
 * a thread that goes on to wait for its command runs it without any switch of threads.
 */
#define NAP_TIME (KILN_NS_PER_MS / 4)

static struct kiln_mutex lock;
static unsigned generation; /* written only in a new child, which has one thread */

static struct pool {
    struct kiln_condition task_posted, progress;
    struct kiln_link posted;
    unsigned user_count, worker_count, idle_count;
    bool has_napper, posted_lately;
} pool = {.posted = {&pool.posted, &pool.posted}};

void kiln_scheduler_lock(void)
{
    kiln_mutex_lock(&lock);
}

void kiln_scheduler_unlock(void)
{
    kiln_mutex_unlock(&lock);
}

static void rest(void)
{
    if (pool.has_napper || !pool.posted_lately) {
        kiln_condition_wait(&pool.task_posted, &lock);
        return;
    }
    pool.posted_lately = false;
    pool.has_napper = true;
    kiln_condition_wait_until(&pool.task_posted, &lock, kiln_clock_now() + NAP_TIME);
    pool.has_napper = false;
}

static void work(void *unused)
{
    (void)unused;
    kiln_scheduler_lock();
    while (pool.user_count > 0) {
        if (kiln_list_is_empty(&pool.posted)) {
            rest();
            continue;
        }
        struct kiln_task *task = KILN_CONTAINER_OF(pool.posted.next, struct kiln_task, link);
        kiln_list_remove(&task->link);
        pool.idle_count--;
        kiln_scheduler_hurry();
        task->run(task);
        pool.idle_count++;
    }
    pool.idle_count--;
    pool.worker_count--;
    kiln_scheduler_unlock();
}

static bool add_worker(void)
{
    struct kiln_thread thread;
    if (!kiln_thread_start(&thread, work, NULL))
        return false;
    kiln_thread_detach(&thread);
    pool.worker_count++;
    pool.idle_count++;
    return true;
}

void kiln_scheduler_hurry(void)
{
    if (kiln_list_is_empty(&pool.posted))
        return;
    if (pool.idle_count > 0)
        kiln_condition_wake_one(&pool.task_posted);
    else
        add_worker(); /* failing that, a busy one comes round */
}

void kiln_task_post(struct kiln_task *task)
{
    if (task->claimant || !kiln_list_is_empty(&task->link))
        return;
    kiln_list_append(&pool.posted, &task->link);
    pool.posted_lately = true;
    if (!pool.has_napper)
        kiln_scheduler_hurry();
}

void kiln_task_claim(struct kiln_task *task)
{
    kiln_list_remove(&task->link);
    task->claimant = kiln_thread_id();
}

void kiln_task_unclaim(struct kiln_task *task)
{
    task->claimant = 0;
}

bool kiln_task_is_mine(const struct kiln_task *task)
{
    return task->claimant == kiln_thread_id();
}

void kiln_scheduler_await_progress(void)
{
    kiln_condition_wait(&pool.progress, &lock);
}

void kiln_scheduler_await_progress_until(uint64_t deadline)
{
    kiln_condition_wait_until(&pool.progress, &lock, deadline);
}

void kiln_scheduler_announce_progress(void)
{
    kiln_condition_wake_all(&pool.progress);
}

static void forget_parent(void)
{
    pool = (struct pool){0};
    kiln_list_init(&pool.posted);
    generation++;
    kiln_scheduler_unlock();
}

static void watch_forks(void)
{
    kiln_at_fork(kiln_scheduler_lock, kiln_scheduler_unlock, forget_parent);
}

unsigned kiln_process_generation(void)
{
    static struct kiln_once once;
    kiln_once(&once, watch_forks);
    return generation;
}

bool kiln_scheduler_add_user(void)
{
    kiln_scheduler_lock();
    bool has_worker = pool.worker_count > 0 || add_worker();
    pool.user_count += has_worker;
    kiln_scheduler_unlock();
    return has_worker;
}

void kiln_scheduler_remove_user(void)
{
    kiln_scheduler_lock();
    if (--pool.user_count == 0)
        kiln_condition_wake_all(&pool.task_posted);
    kiln_scheduler_unlock();
}
