/* A build's result as a cache entry: what it is keyed by, and when it still holds. */
#pragma once

#include <stdint.h>

#include "compiler/plan.h"
#include "compiler/record.h"

struct kiln_cached_build {
    const struct kiln_recipe *recipe;
    bool enabled;
    struct kiln_digest key;
    uint64_t began; /* on the calendar clock */
};

/* `plan` is the build's first, from which all the rest follows. Call it before that plan runs. */
struct kiln_cached_build kiln_cached_build_begin(enum kiln_build_action action, const struct kiln_recipe *recipe,
                                                 const struct kiln_plan *plan);
/* Fills in the binary, the log and the includes. */
bool kiln_cached_build_recall(const struct kiln_cached_build *cached, struct kiln_build_result *result);
/* `read` has the result's includes, and those embedded headers and headers of clang that were used. */
void kiln_cached_build_keep(const struct kiln_cached_build *cached, const struct kiln_strings *read,
                            const struct kiln_build_result *result);
