/* The runs of clang and lld that make up a build. */
#pragma once

#include "compiler/arguments.h"
#include "compiler/jobs/job.h"
#include "compiler/workarounds/late/late.h"

/* The outputs of all steps. One that they have no use for stays empty. */
enum kiln_output {
    KILN_OUTPUT_PREVIEW,
    KILN_OUTPUT_RESULT,
    KILN_OUTPUT_ASSEMBLY,
    KILN_OUTPUT_INCLUDES, /* in make's syntax */
    KILN_OUTPUT_OBJECT,
    KILN_OUTPUT_PROGRAM,
    KILN_OUTPUT_BUILTINS,
    KILN_OUTPUT_COUNT
};
extern const char *const kiln_output_names[KILN_OUTPUT_COUNT];

/* Zero is the empty list, and each function below adds to one. It borrows the text and bitcode that it is given. */
struct kiln_steps {
    struct kiln_job_step steps[KILN_JOB_MAX_STEPS];
    size_t step_count;
    struct kiln_job_input *inputs;
    struct kiln_strings input_names;
    struct kiln_strings libraries; /* the device libraries that the steps read */
    struct kiln_text prelude;
    kiln_job_review *review;
    void *context;
    bool needs_driver, failed;
};

/* The source or the link's inputs to a code object, as the driver does it, with previews for `review`. */
void kiln_steps_direct(struct kiln_steps *steps, const struct kiln_build *build);

/* The source to instructions in one run, for its messages: only such a run knows the lines of the back end's. */
void kiln_steps_diagnose(struct kiln_steps *steps, const struct kiln_build *build);

/* Runs only the front end on the source. */
void kiln_steps_read(struct kiln_steps *steps, const struct kiln_build *build, enum kiln_reading reading);
/* The sections of builtins.cl that `defines` choose, as a module's text or as bitcode. */
void kiln_steps_builtins(struct kiln_steps *steps, const struct kiln_build *build, const struct kiln_strings *defines,
                         enum kiln_output output);
/* A module's text, through LLVM's verifier, to bitcode. */
void kiln_steps_encode(struct kiln_steps *steps, const struct kiln_text *module, enum kiln_output output);
/* KILN_OUTPUT_PROGRAM, and KILN_OUTPUT_BUILTINS if a step writes it, to a code object. */
void kiln_steps_generate(struct kiln_steps *steps, const struct kiln_build *build);
/* The same, cut in two for the late repairs: first to the optimised module's text, and then from the repaired one. */
void kiln_steps_optimise(struct kiln_steps *steps, const struct kiln_build *build);
void kiln_steps_resume(struct kiln_steps *steps, const struct kiln_build *build, const struct kiln_text *module);
struct kiln_late_build kiln_late_build_of(const struct kiln_build *build);
/* In place of kiln_steps_generate, and only in the worker: see worker/fingerprint.hpp. */
void kiln_steps_fingerprint(struct kiln_steps *steps, const struct kiln_build *build);
/* The objects of a divided program's parts to a code object. */
void kiln_steps_join(struct kiln_steps *steps, struct kiln_text *const *objects, size_t count);
/* Fails if clang does not take the arguments that Kiln passes on unread. */
void kiln_steps_try_arguments(struct kiln_steps *steps, const struct kiln_build *build);
/* Has clang's driver print its front end's command line: first without the words of -Wf, and then with them. */
void kiln_steps_ask_driver(struct kiln_steps *steps, const struct kiln_build *build);

bool kiln_steps_are_whole(const struct kiln_steps *steps);
void kiln_steps_finish(struct kiln_steps *steps);
