/*
 * The process that owns an application's jobs. Each job gets a forked child, the runner, which leads a process group.
 * kiln-supervisor and kiln-worker are both this code, with different ways to run a step.
 */
#pragma once

#include "compiler/jobs/protocol.h"

struct kiln_step_engine {
    /* Optional, in the supervisor: loads what this job and later ones can inherit. Returns whether it loaded any. */
    bool (*prepare)(const struct kiln_job *job);
    /* Optional, in a runner that has no job yet: does a little to make the job quicker. False once nothing is left. */
    bool (*warm_up)(void);
    /* Optional, in a runner that has reported its job's end, and may be killed at any moment. */
    void (*look_back)(void);
    /*
     * In the runner: runs one step under kiln_limit_memory(). Returns a wait status, or -1 with errno set if the step
     * could not start. It may instead end the process, as the step itself would.
     */
    int (*run)(enum kiln_job_tool tool, const struct kiln_strings *argv, uint64_t memory);
    /* Optional, in the runner: has the next step write its own previews to `fd`, and call kiln_runner_ask(). */
    void (*fuse_preview)(int fd);
};

/* Detaches from the application, and serves the socket on standard input until that closes. Returns an exit code. */
int kiln_supervise(const struct kiln_step_engine *engine);

/* The life of a runner: waits for one parcel on `socket`, runs its job and exits. */
__attribute__((noreturn)) void kiln_runner_main(int socket, const struct kiln_step_engine *engine);

/* In a step whose preview is written. If the verdict is to stop, finish the outputs and end the job. */
enum kiln_job_verdict kiln_runner_ask(enum kiln_job_stage stage);
__attribute__((noreturn)) void kiln_runner_end(int wait_status);

/* Bounds the heap and the outputs of this process and of those it starts. Zero leaves them unbounded. */
void kiln_limit_memory(uint64_t bytes);
