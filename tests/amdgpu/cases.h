#pragma once

#include "base/text.h"
#include "tests/support/support.h"

void add_target_cases(Suite *suite);
void add_code_object_cases(Suite *suite);
void add_bundle_cases(Suite *suite);
void add_occupancy_cases(Suite *suite);
void add_driver_cases(Suite *suite);

struct clang_output {
    struct kiln_span binary;
    const char *log;
};

/* Builds with Debian's clang-19 and no device libraries. `flags` are separated by spaces. */
struct clang_output plain_clang(const char *source, const char *flags);
/* What llvm-objcopy makes of it with that option. */
struct kiln_span objcopy(struct kiln_span binary, const char *option);
/* Reads many damaged copies, some of which must be read and some refused. */
void exercise_damage(struct kiln_span whole);
