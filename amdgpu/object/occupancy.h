/* How many waves of a kernel a SIMD holds at once, counted as LLVM's resource-usage remark counts them. */
#pragma once

#include "amdgpu/object/code_object.h"

struct kiln_occupancy {
    uint32_t waves, most_waves;
    /* What keeps it below `most_waves`: "vgprs", "sgprs", "lds" or "work-group size". Otherwise "none". */
    const char *limit;
};

struct kiln_occupancy kiln_occupancy_of(const struct kiln_target *target, const struct kiln_kernel_info *kernel);

/* The compute units that a work-group may spread over. OpenCL counts them as one, as AMD's runtime does. */
static inline uint32_t kiln_units_per_group(const struct kiln_generation *generation)
{
    return generation->has_wgp_mode ? 2 : 1;
}
