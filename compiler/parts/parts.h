/* Builds a divided program: each part from the cache or on a core of its own, and then one code object of them all. */
#pragma once

#include "compiler/parts/division.h"
#include "compiler/run.h"

/*
 * Fills in the result's status and binary, and adds to its log. After KILN_JOB_FAILED the log is as it was: errors are
 * for a build of the whole program to tell, so that they name no part.
 */
enum kiln_job_end kiln_parts_build(struct kiln_build *build, const struct kiln_division *division);
