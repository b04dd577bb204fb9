#include "os/thread.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "os/clock.h"

static struct timespec to_timespec(uint64_t nanoseconds)
{
    return (struct timespec){(time_t)(nanoseconds / KILN_NS_PER_SECOND), (long)(nanoseconds % KILN_NS_PER_SECOND)};
}

void kiln_mutex_lock(struct kiln_mutex *mutex)
{
    pthread_mutex_lock(&mutex->native);
}

void kiln_mutex_unlock(struct kiln_mutex *mutex)
{
    pthread_mutex_unlock(&mutex->native);
}

void kiln_condition_wait(struct kiln_condition *condition, struct kiln_mutex *mutex)
{
    pthread_cond_wait(&condition->native, &mutex->native);
}

bool kiln_condition_wait_until(struct kiln_condition *condition, struct kiln_mutex *mutex, uint64_t deadline)
{
    struct timespec until = to_timespec(deadline);
    return pthread_cond_clockwait(&condition->native, &mutex->native, CLOCK_MONOTONIC, &until) != ETIMEDOUT;
}

void kiln_condition_wake_one(struct kiln_condition *condition)
{
    pthread_cond_signal(&condition->native);
}

void kiln_condition_wake_all(struct kiln_condition *condition)
{
    pthread_cond_broadcast(&condition->native);
}

void kiln_once(struct kiln_once *once, void (*initialise)(void))
{
    pthread_once(&once->native, initialise);
}

struct thread_start {
    void (*run)(void *argument);
    void *argument;
};

static void *run_thread(void *boxed)
{
    struct thread_start start = *(struct thread_start *)boxed;
    free(boxed);
    start.run(start.argument);
    return NULL;
}

bool kiln_thread_start(struct kiln_thread *thread, void (*run)(void *argument), void *argument)
{
    struct thread_start *start = malloc(sizeof *start);
    if (!start)
        return false;
    *start = (struct thread_start){run, argument};

    /* Faults stay unblocked: a blocked one kills the process without reaching the host's crash handler. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t blocked, previous;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof faults[0]; i++)
        sigdelset(&blocked, faults[i]);

    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    bool started = pthread_create(&thread->native, NULL, run_thread, start) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (!started)
        free(start);
    return started;
}

void kiln_thread_join(struct kiln_thread *thread)
{
    pthread_join(thread->native, NULL);
}

void kiln_thread_detach(struct kiln_thread *thread)
{
    pthread_detach(thread->native);
}

uintptr_t kiln_thread_id(void)
{
    return (uintptr_t)pthread_self();
}

void kiln_thread_yield(void)
{
    sched_yield();
}

void kiln_thread_sleep(uint64_t nanoseconds)
{
    struct timespec left = to_timespec(nanoseconds);
    TEMP_FAILURE_RETRY(nanosleep(&left, &left));
}

unsigned kiln_processor_count(void)
{
    cpu_set_t allowed;
    long count =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (unsigned)count : 1;
}

void kiln_at_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void))
{
    pthread_atfork(before, in_parent, in_child);
}
