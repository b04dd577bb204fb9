/* The part of running a job that is the same on every system: waiting for a turn, and saying how it ended. */
#include "compiler/jobs/job.h"

#include <inttypes.h>
#include <string.h>

#include "compiler/jobs/launch.h"
#include "os/clock.h"
#include "os/memory.h"
#include "os/thread.h"

static struct {
    struct kiln_mutex lock;
    struct kiln_condition freed;
    unsigned running;
} turns;

static void forget_parents_turns(void)
{
    memset(&turns, 0, sizeof turns);
}

static void watch_for_forks(void)
{
    kiln_at_fork(NULL, NULL, forget_parents_turns);
}

static void take_turn(unsigned allowed)
{
    static struct kiln_once once;
    kiln_once(&once, watch_for_forks);

    unsigned capacity = kiln_launch_capacity(), most_running = allowed ? KILN_MIN(allowed, capacity) : capacity;
    kiln_mutex_lock(&turns.lock);
    while (turns.running >= most_running)
        kiln_condition_wait(&turns.freed, &turns.lock);
    turns.running++;
    kiln_mutex_unlock(&turns.lock);
}

static void end_turn(void)
{
    kiln_mutex_lock(&turns.lock);
    turns.running--;
    kiln_condition_wake_all(&turns.freed);
    kiln_mutex_unlock(&turns.lock);
}

/* A refused allocation ends like any other failure. Only the last words of LLVM, lld or a system library tell. */
static bool ran_out_of_memory(const struct kiln_launch_outcome *outcome, const char *log)
{
    if (outcome->end == KILN_LAUNCH_EXITED)
        return kiln_ends_with(log, ": Cannot allocate memory\n") ||
               kiln_ends_with(log, ": cannot map zero-fill pages\n") ||
               kiln_ends_with(log, ": failed to map segment from shared object\n");
    return outcome->end == KILN_LAUNCH_KILLED &&
           (strstr(log, "LLVM ERROR: out of memory") || strstr(log, "std::bad_alloc"));
}

static enum kiln_job_end explain(const struct kiln_job *job, const struct kiln_launch_outcome *outcome,
                                 struct kiln_text *log)
{
    if (outcome->end == KILN_LAUNCH_EXITED && outcome->code == 0)
        return KILN_JOB_SUCCEEDED;
    if (log->size && log->data[log->size - 1] != '\n')
        kiln_text_add(log, "\n");

    const char *tool = job->steps[outcome->step].tool == KILN_TOOL_LLD ? "linker" : "compiler";
    if (job->limits.memory && ran_out_of_memory(outcome, kiln_text_string(log))) {
        if (outcome->end == KILN_LAUNCH_KILLED)
            kiln_text_finish(log); /* a stack dump */
        kiln_text_printf(log, "error: the %s ran out of memory; its limit is %" PRIu64 " MiB (KILN_BUILD_MEMORY)\n",
                         tool, job->limits.memory >> 20);
        return KILN_JOB_OVER_LIMIT;
    }
    switch (outcome->end) {
    case KILN_LAUNCH_EXITED:
        if (!log->size)
            kiln_text_printf(log, "error: the %s failed with exit code %d and gave no reason\n", tool, outcome->code);
        return KILN_JOB_FAILED;
    case KILN_LAUNCH_KILLED:
        kiln_text_printf(log, "error: the %s crashed or was killed", tool);
        if (outcome->code)
            kiln_text_printf(log, " (signal %d)", outcome->code);
        kiln_text_add(log, "\n");
        return KILN_JOB_CRASHED;
    case KILN_LAUNCH_TIMED_OUT:
        kiln_text_printf(log, "error: the build timed out at its time limit of %" PRIu64 " s (KILN_BUILD_TIMEOUT)\n",
                         job->limits.seconds);
        return KILN_JOB_OVER_LIMIT;
    case KILN_LAUNCH_LOG_FULL:
        kiln_text_printf(log, "error: the build was stopped because its log passed the limit of %" PRIu64 " KiB\n",
                         job->limits.log_size >> 10);
        return KILN_JOB_OVER_LIMIT;
    case KILN_LAUNCH_OUTPUT_FULL:
        kiln_text_finish(log);
        kiln_text_printf(log,
                         "error: the %s's output is too large; its limit is %" PRIu64
                         " MiB (a quarter of KILN_BUILD_MEMORY), or `ulimit -f` if that is lower\n",
                         tool, KILN_OUTPUT_LIMIT(job->limits.memory) >> 20);
        return KILN_JOB_OVER_LIMIT;
    case KILN_LAUNCH_NOT_STARTED:
        break;
    }
    kiln_text_printf(log, "error: cannot start the %s: %s\n", tool, outcome->reason.text);
    return KILN_JOB_NOT_STARTED;
}

void kiln_job_run(const struct kiln_job *job, struct kiln_job_result *out_result)
{
    *out_result = (struct kiln_job_result){0};
    /* A limit that the machine cannot honour would protect nothing. */
    struct kiln_job bounded = *job;
    bounded.limits.memory = KILN_MIN(job->limits.memory, kiln_memory_total() / 4 * 3);
    struct kiln_job hurried = bounded;
    if (job->limits.seconds)
        hurried.limits.seconds -= KILN_MIN(job->limits.spent / KILN_NS_PER_SECOND, job->limits.seconds - 1);

    struct kiln_launch_outcome outcome;
    take_turn(job->limits.running_jobs);
    uint64_t start = kiln_clock_now();
    kiln_job_launch(&hurried, out_result, &outcome);
    out_result->took = kiln_clock_now() - start;
    end_turn();

    out_result->end = explain(&bounded, &outcome, &out_result->log);
    bool complete = !out_result->log.failed;
    for (size_t i = 0; i < job->output_count; i++)
        complete = complete && !out_result->outputs[i].failed;
    if (!complete)
        out_result->end = KILN_JOB_OUT_OF_MEMORY;
}

void kiln_job_result_finish(struct kiln_job_result *result)
{
    kiln_text_finish(&result->log);
    for (size_t i = 0; i < KILN_JOB_MAX_OUTPUTS; i++)
        kiln_text_finish(&result->outputs[i]);
}
