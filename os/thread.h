/* Zero is the initial state of a mutex, a condition and a once flag, and none of them needs destroying. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef _WIN32
typedef void *kiln_native_mutex, *kiln_native_condition, *kiln_native_once, *kiln_native_thread;
#else
#include <pthread.h>
typedef pthread_mutex_t kiln_native_mutex;
typedef pthread_cond_t kiln_native_condition;
typedef pthread_once_t kiln_native_once;
typedef pthread_t kiln_native_thread;
#endif

struct kiln_mutex {
    kiln_native_mutex native;
};
void kiln_mutex_lock(struct kiln_mutex *mutex);
void kiln_mutex_unlock(struct kiln_mutex *mutex);

struct kiln_condition {
    kiln_native_condition native;
};
void kiln_condition_wait(struct kiln_condition *condition, struct kiln_mutex *mutex);
/* `deadline` is a time of kiln_clock_now(). Returns false once it has passed. */
bool kiln_condition_wait_until(struct kiln_condition *condition, struct kiln_mutex *mutex, uint64_t deadline);
void kiln_condition_wake_one(struct kiln_condition *condition);
void kiln_condition_wake_all(struct kiln_condition *condition);

struct kiln_once {
    kiln_native_once native;
};
void kiln_once(struct kiln_once *once, void (*initialise)(void));

struct kiln_thread {
    kiln_native_thread native;
};
/* The thread has the host's asynchronous signals blocked, so the host's handlers never run on it. */
bool kiln_thread_start(struct kiln_thread *thread, void (*run)(void *argument), void *argument);
void kiln_thread_join(struct kiln_thread *thread);
void kiln_thread_detach(struct kiln_thread *thread);
/* Never 0, and differs between running threads. */
uintptr_t kiln_thread_id(void);
void kiln_thread_yield(void);
void kiln_thread_sleep(uint64_t nanoseconds);

/* The processors that this process may use; at least 1. */
unsigned kiln_processor_count(void);

/* As pthread_atfork; the handlers go when the library is unloaded. Does nothing where there is no fork. */
void kiln_at_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void));
