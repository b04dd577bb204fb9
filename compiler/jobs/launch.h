/* What each operating system supplies to job.c. */
#pragma once

#include "base/reason.h"
#include "compiler/jobs/job.h"

/* Outputs lie in memory, twice over once the application has read them, so each may take only a share of the limit. */
#define KILN_OUTPUT_LIMIT(memory) ((memory) / 4)

enum kiln_launch_end {
    KILN_LAUNCH_EXITED, /* `code` is the exit code of the last step that ran */
    KILN_LAUNCH_KILLED, /* `code` is the signal, or 0 if that is not known */
    KILN_LAUNCH_TIMED_OUT,
    KILN_LAUNCH_LOG_FULL,
    KILN_LAUNCH_OUTPUT_FULL,
    KILN_LAUNCH_NOT_STARTED, /* `reason` says why */
};

struct kiln_launch_outcome {
    enum kiln_launch_end end;
    int code;
    size_t step; /* the last one that began */
    struct kiln_reason reason;
};

/* The most jobs that this process has the means to run at once; at least 1. */
unsigned kiln_launch_capacity(void);

/* Runs the job within its limits of time, memory and log size. Fills the log and, on success, the outputs. */
void kiln_job_launch(const struct kiln_job *job, struct kiln_job_result *result,
                     struct kiln_launch_outcome *out_outcome);
