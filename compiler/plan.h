/* The steps of clang and lld that make up a build. The flags are those that clang's driver passes, and Kiln's own. */
#pragma once

#include "compiler/jobs/job.h"
#include "compiler/linkable.h"
#include "compiler/recipe.h"

/* The outputs of every plan. One that a plan has no use for stays empty. */
enum kiln_plan_output {
    KILN_OUTPUT_RESULT,
    KILN_OUTPUT_ASSEMBLY,
    KILN_OUTPUT_INCLUDES, /* in make's syntax */
    KILN_OUTPUT_OBJECT,
    KILN_OUTPUT_LOWERED,
    KILN_OUTPUT_COUNT
};

/* Zero is the empty plan. It borrows the contents of its inputs. */
struct kiln_plan {
    struct kiln_job_step steps[KILN_JOB_MAX_STEPS];
    size_t step_count;
    struct kiln_job_input *inputs;
    struct kiln_strings input_names;
    struct kiln_strings libraries; /* the device libraries that the steps read */
    bool failed;
};

/* Source to code object, as the driver does it. */
void kiln_plan_build(struct kiln_plan *plan, const struct kiln_recipe *recipe, bool with_assembly);
void kiln_plan_preprocess(struct kiln_plan *plan, const struct kiln_recipe *recipe);
/* Source to the text of a module that is not optimised yet, and such a text to bitcode. */
void kiln_plan_translate(struct kiln_plan *plan, const struct kiln_recipe *recipe, bool gnu_inline);
void kiln_plan_encode(struct kiln_plan *plan, const struct kiln_recipe *recipe, struct kiln_span module);
/* Units to code object. */
void kiln_plan_link(struct kiln_plan *plan, const struct kiln_recipe *recipe, const struct kiln_linkable *linkable,
                    bool with_assembly);

bool kiln_plan_is_whole(const struct kiln_plan *plan);
/* `spent` is the nanoseconds that the build's earlier plans took. */
void kiln_plan_run(const struct kiln_plan *plan, const struct kiln_recipe *recipe, unsigned jobs, uint64_t spent,
                   struct kiln_job_result *out_result);
void kiln_plan_finish(struct kiln_plan *plan);

/* What KILN_JOBS allows, unless `asked` is not 0. */
unsigned kiln_job_allowance(unsigned asked);
