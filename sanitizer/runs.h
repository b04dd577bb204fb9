/* Most accesses give each lane the bytes after those of the lane before. Such a run can be dealt with as one range. */
#pragma once

#include "emulator/watcher.h"

/* Sixteen lanes are often a row of a work-group. */
enum { KILN_QUARTER = KILN_LANES / 4 };

/* Whether a quarter's offsets go from `first` in steps of `stride`. */
KILN_INLINE bool kiln_quarter_has_stride(const uint32_t *offsets, uint32_t first, uint32_t stride)
{
    uint32_t differences = 0;
#pragma GCC unroll 1 /* gcc would unroll it first, and then not vectorise it */
    for (uint32_t i = 0; i < KILN_QUARTER; i++, first += stride)
        differences |= offsets[i] ^ first;
    return !differences;
}

/* Of a whole wave. */
KILN_INLINE bool kiln_is_one_run(const struct kiln_lane_access *access)
{
    uint32_t width = access->lanes == UINT64_MAX ? 64 : 32;
    if (access->highest - access->lowest != (width - 1) * access->size || (width == 32 && access->lanes != UINT32_MAX))
        return false;
    for (uint32_t lane = 0; lane < width; lane += KILN_QUARTER) {
        if (!kiln_quarter_has_stride(access->offsets + lane, access->lowest + lane * access->size, access->size))
            return false;
    }
    return true;
}
