/* From a repaired module to instructions: the same way for a whole program and for a part of one. */
#pragma once

#include "compiler/run.h"

/* The owner finishes the text and the list. */
struct kiln_repaired {
    struct kiln_text module;
    struct kiln_strings builtins; /* the sections of builtins.cl that it needs */
    bool needs_late_repairs;
};

/* Fills in the result's status and binary, and adds to its log. */
enum kiln_job_end kiln_generate(struct kiln_build *build, const struct kiln_repaired *program);
/* The same from an optimised module that has had its late repairs. */
enum kiln_job_end kiln_resume(struct kiln_build *build, const struct kiln_text *module);
void kiln_repaired_finish(struct kiln_repaired *program);
