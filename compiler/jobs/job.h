/*
 * Runs a build plan outside this process: in the resident worker, or by spawning clang and lld. Both give the same
 * bytes. Everything here is thread-safe, survives fork, and starts nothing before the first job.
 *
 * A job's files are known by names of the plan's choosing. Where they really are never shows in a log, a dependency
 * file or a binary.
 *  - Clang sees each input as a file at its name, which is absolute or relative to the working folder and hides any
 *    real file there. So "src/a.cl" is logged by that name and includes what lies beside it, and "<headers>/x/y.h" is
 *    found by `-I <headers>`. lld sees an input only where an argument is exactly its name.
 *  - An argument that is exactly the name of an output stands for that file, in the step that writes it and in later
 *    steps that read it: `-o <object>`, `-dependency-file <includes>`. Choose names that no other argument has.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/strings.h"
#include "base/text.h"

#define KILN_JOB_MAX_STEPS 8
#define KILN_JOB_MAX_OUTPUTS 8

enum kiln_job_tool { KILN_TOOL_CLANG, KILN_TOOL_LLD, KILN_TOOL_COUNT };

struct kiln_job_step {
    enum kiln_job_tool tool;
    /* Without the program's name. Clang's begin with "-cc1"; lld's are those of ld.lld. */
    struct kiln_strings arguments;
};

struct kiln_job_input {
    const char *name;
    struct kiln_span content;
};

/* Zero means no limit. */
struct kiln_job_limits {
    uint64_t seconds; /* from the job's start, which may follow a wait for its turn */
    uint64_t spent;   /* the nanoseconds of those that earlier jobs of the same build took */
    uint64_t memory;  /* bytes, for each step */
    uint64_t log_size;
    unsigned running_jobs; /* the job waits until fewer than this many of the process's jobs are running */
};

/*
 * A job with previews begins with a step for each stage, which writes that stage's module to the first output, as text.
 * They and the step after them all start from the same source, and the application's verdicts say which of them run.
 */
enum kiln_job_stage { KILN_STAGE_FRONT_END, KILN_STAGE_OPTIMISER, KILN_STAGE_COUNT };

enum kiln_job_verdict {
    KILN_VERDICT_STOP, /* the job counts as having succeeded */
    KILN_VERDICT_SHOW_NEXT,
    KILN_VERDICT_GO_ON, /* past the other previews */
};

typedef enum kiln_job_verdict kiln_job_review(void *context, enum kiln_job_stage stage, struct kiln_span module);

enum kiln_job_preview {
    KILN_PREVIEW_NONE,
    KILN_PREVIEW_APART,
    KILN_PREVIEW_FUSABLE, /* the worker may leave the previews out, and pause the next step to show its modules */
};

/* Everything in it is borrowed until the job returns. */
struct kiln_job {
    const struct kiln_job_input *inputs;
    size_t input_count;
    const struct kiln_job_step *steps; /* run in order, until one fails */
    size_t step_count;
    const char *const *outputs; /* the names of all files that steps write, intermediate ones included */
    size_t output_count;
    const char *folder; /* the working folder; NULL for the one that this process has now */
    /* Absolute paths. One may be NULL if no step needs it, or if the worker is to run the job. */
    const char *programs[KILN_TOOL_COUNT];
    /* If the worker proves unable to start, the programs are spawned after all. */
    bool use_worker;
    struct kiln_job_limits limits;
    enum kiln_job_preview preview;
    kiln_job_review *review; /* called on the job's own thread */
    void *context;
};

static inline size_t kiln_step_after(const struct kiln_job *job, size_t preview, enum kiln_job_verdict verdict)
{
    if (verdict == KILN_VERDICT_GO_ON)
        return KILN_STAGE_COUNT;
    return verdict == KILN_VERDICT_STOP ? job->step_count : preview + 1;
}

enum kiln_job_end {
    KILN_JOB_SUCCEEDED,
    KILN_JOB_FAILED,      /* a step reported errors */
    KILN_JOB_CRASHED,     /* or was killed */
    KILN_JOB_OVER_LIMIT,  /* of time, memory or log size */
    KILN_JOB_NOT_STARTED, /* a program is missing, or the system is out of processes or descriptors */
    KILN_JOB_OUT_OF_MEMORY,
};

struct kiln_job_result {
    enum kiln_job_end end;
    uint64_t took; /* nanoseconds, without the wait for its turn */
    /* What the steps printed. Unless the job succeeded or merely failed, a last line explains how it ended. */
    struct kiln_text log;
    /* In the order of the job's `outputs`, and only if it succeeded. An unwritten one is empty, as is a preview. */
    struct kiln_text outputs[KILN_JOB_MAX_OUTPUTS];
};

void kiln_job_run(const struct kiln_job *job, struct kiln_job_result *out_result);
void kiln_job_result_finish(struct kiln_job_result *result);

/* The LLVM that the worker is linked to. */
struct kiln_worker_info {
    unsigned llvm_major;
    const char *resource_folder; /* for -resource-dir; it holds include/opencl-c-base.h */
    const char *program_folder;  /* where the same LLVM's clang and ld.lld are, if they are installed */
    const char *path;            /* of kiln-worker */
};

/* NULL if no worker is installed, or its LLVM is gone. Starts no process, and takes no notice of KILN_WORKER. */
const struct kiln_worker_info *kiln_worker_find(void);
