#include "os/thread.h"

#include <process.h>
#include <stdlib.h>

#include "os/clock.h"
#include "os/common_windows.h"

_Static_assert(sizeof(SRWLOCK) == sizeof(void *) && sizeof(CONDITION_VARIABLE) == sizeof(void *) &&
                   sizeof(INIT_ONCE) == sizeof(void *),
               "os/thread.h keeps each of these in a pointer");

void kiln_mutex_lock(struct kiln_mutex *mutex)
{
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void kiln_mutex_unlock(struct kiln_mutex *mutex)
{
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

void kiln_condition_wait(struct kiln_condition *condition, struct kiln_mutex *mutex)
{
    SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex, INFINITE, 0);
}

/* A wait may time out a tick early, which then passes for a spurious wake-up. */
bool kiln_condition_wait_until(struct kiln_condition *condition, struct kiln_mutex *mutex, uint64_t deadline)
{
    return SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex,
                                     kiln_milliseconds_until(deadline), 0) ||
           kiln_clock_now() < deadline;
}

void kiln_condition_wake_one(struct kiln_condition *condition)
{
    WakeConditionVariable((CONDITION_VARIABLE *)condition);
}

void kiln_condition_wake_all(struct kiln_condition *condition)
{
    WakeAllConditionVariable((CONDITION_VARIABLE *)condition);
}

void kiln_once(struct kiln_once *once, void (*initialise)(void))
{
    BOOL is_first;
    if (InitOnceBeginInitialize((INIT_ONCE *)once, 0, &is_first, NULL) && is_first) {
        initialise();
        InitOnceComplete((INIT_ONCE *)once, 0, NULL);
    }
}

struct task {
    void (*run)(void *argument);
    void *argument;
};

static unsigned WINAPI run_task(void *boxed)
{
    struct task task = *(struct task *)boxed;
    free(boxed);
    task.run(task.argument);
    return 0;
}

bool kiln_thread_start(struct kiln_thread *thread, void (*run)(void *argument), void *argument)
{
    /* As on Linux. The default would be whatever the host program was linked with. */
    enum { STACK_SIZE = 8 << 20 };
    struct task *task = malloc(sizeof *task);
    if (!task)
        return false;
    *task = (struct task){run, argument};

    /* FreeLibrary must not take a thread's code away. */
    kiln_library_pin_self();
    thread->native = (HANDLE)_beginthreadex(NULL, STACK_SIZE, run_task, task, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    if (!thread->native)
        free(task);
    return thread->native;
}

void kiln_thread_join(struct kiln_thread *thread)
{
    WaitForSingleObject(thread->native, INFINITE);
    CloseHandle(thread->native);
}

void kiln_thread_detach(struct kiln_thread *thread)
{
    CloseHandle(thread->native);
}

uintptr_t kiln_thread_id(void)
{
    return GetCurrentThreadId();
}

void kiln_thread_yield(void)
{
    SwitchToThread();
}

void kiln_thread_sleep(uint64_t nanoseconds)
{
    Sleep(kiln_milliseconds_until(kiln_clock_now() + nanoseconds));
}

unsigned kiln_processor_count(void)
{
    /* The mask is empty for a process that spans several processor groups. */
    DWORD_PTR allowed = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &(DWORD_PTR){0});
    return allowed ? (unsigned)__builtin_popcountll(allowed) : max(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS), 1);
}

void kiln_at_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void))
{
    (void)before, (void)in_parent, (void)in_child;
}
