/* A build's result as a cache entry: what it is keyed by, and when it still holds. */
#pragma once

#include <stdint.h>

#include "compiler/module.h"
#include "compiler/record.h"
#include "compiler/steps.h"

struct kiln_cached_build {
    const struct kiln_build *build;
    bool enabled;
    struct kiln_digest key;
    uint64_t began; /* on the calendar clock */
};

/* `steps` are the build's first, from which all the rest follow. Call it before they run. */
struct kiln_cached_build kiln_cached_build_begin(const struct kiln_build *build, const struct kiln_steps *steps);
/* Fills in the result's binary, log and includes. */
bool kiln_cached_build_recall(const struct kiln_cached_build *cached);
/* Keeps the result, unless the build read or looked for something that an entry cannot account for. */
void kiln_cached_build_keep(const struct kiln_cached_build *cached);

/* NULL, or how building this module may depend on files that clang does not report. */
const char *kiln_cache_obstacle(const struct kiln_module *module);
