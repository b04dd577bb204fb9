/*
 * Repairs of optimised IR, for faults of LLVM's back end that no option turns off. The optimiser would undo them, and
 * makes most of what they look for, so a build that needs them is cut in two: clang writes text, and then reads it.
 */
#pragma once

#include "amdgpu/generation.h"
#include "compiler/module.h"

/* What decides which repairs are made. */
struct kiln_late_build {
    unsigned release;
    bool unoptimised, smallest; /* -O0 and -Oz */
    const struct kiln_generation *generation;
};

/* From the module that the optimiser is about to get. */
bool kiln_late_repairs_needed(struct kiln_late_build build, const struct kiln_module *module);

/* What the step before the cut takes in place of -emit-obj, and what the step after it takes besides. */
void kiln_late_add_stop(struct kiln_late_build build, struct kiln_strings *arguments);
void kiln_late_add_resumption(struct kiln_late_build build, struct kiln_strings *arguments);

/* From the first step's output, which has a NUL after it, to the second's input. `out_module` starts empty. */
void kiln_late_repair(struct kiln_late_build build, struct kiln_span stopped, struct kiln_text *out_module);
