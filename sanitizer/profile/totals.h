/* Each kernel's counts by source line, over all of the process's launches. */
#pragma once

#include "sanitizer/detector.h"
#include "sanitizer/profile/sheet.h"

/* Adds a launch, whose sheet goes by address, and brings the kernel's record up to date. Thread-safe. */
void kiln_totals_add(const struct kiln_launch *launch, const struct kiln_target *target, const struct kiln_sheet *sheet,
                     uint64_t wave_count);
void kiln_totals_free(void);

static inline uint32_t kiln_vector_line_bytes(const struct kiln_generation *generation)
{
    return generation->vector_line_bytes ? generation->vector_line_bytes : generation->cache_line_bytes;
}
