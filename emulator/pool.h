/* Threads that join in whichever dispatches have asked for help. */
#pragma once

#include "emulator/job.h"

/* Zero, with `space` and `thread_limit` set, is the initial state. */
struct kiln_pool {
    struct kiln_space *space;
    unsigned thread_limit;

    struct kiln_mutex lock;
    struct kiln_condition job_opened, helper_left;
    struct kiln_emu_job *open_jobs;
    struct kiln_worker *idle_workers;
    struct kiln_thread *threads;
    unsigned thread_count;
    bool is_closing;
};

/* Runs the job to its end, on this thread and on any that help. False, with the job's fault filled, if it failed. */
bool kiln_pool_run(struct kiln_pool *pool, struct kiln_emu_job *job);
void kiln_pool_ask_for_help(struct kiln_emu_job *job);
/* In the child of a fork, where the threads and their jobs are gone. */
void kiln_pool_forget_threads(struct kiln_pool *pool);
void kiln_pool_finish(struct kiln_pool *pool);
