/* The walk over the disk that fills a survey. */
#pragma once

#include "compiler/toolchain.h"

/* False when memory runs out. Whatever the result, finish `out_survey`. */
bool kiln_survey_make(struct kiln_survey *out_survey);
void kiln_survey_finish(struct kiln_survey *survey);

/* One of LLVM's programs, such as "ld.lld", preferably of the same release as `clang`. NULL if there is none. */
char *kiln_find_llvm_program(const struct kiln_survey *survey, const struct kiln_clang *clang, const char *name);
