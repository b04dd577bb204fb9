/* A small build plan of the tests' own, so that they exercise the running of jobs and nothing else. */
#pragma once

#include "compiler/jobs/job.h"

enum { OUTPUT_OBJECT, OUTPUT_BINARY, OUTPUT_INCLUDES };

/* Loop tests run each case both ways. */
enum { SPAWNED, IN_WORKER };
int ways_to_run(void);

struct plan {
    struct kiln_job job;
    struct kiln_job_step steps[2];
    struct kiln_job_input inputs[2];
};

extern const char small_kernel[];
/* Keeps the preprocessor busy for hours, in constant memory. */
extern const char endless_source[];

/* Compiles `source`, under the name "dir/source.cl", for gfx906 and links it. */
void plan_init(struct plan *plan, int way, const char *source);
void plan_add_option(struct plan *plan, const char *option);
void plan_finish(struct plan *plan);

/* Runs and finishes the plan, which must end as expected. The result lasts until the next call. */
const struct kiln_job_result *plan_expect(struct plan *plan, enum kiln_job_end end);
const struct kiln_job_result *expect_small_build(int way);
