#pragma once

#include "compiler/compiler.h"

/* kiln_build, while fewer than `jobs` compilers run; 0 leaves that to KILN_JOBS. */
void kiln_build_within(const struct kiln_build_request *request, unsigned jobs, struct kiln_build_result *out_result);
