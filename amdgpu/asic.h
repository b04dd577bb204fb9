/* The amdgpu kernel driver names a chip by its family and its external revision, not by its target. */
#pragma once

#include "amdgpu/target.h"

struct kiln_asic {
    uint32_t family, revision;
    uint32_t graphics_ip; /* major << 16 | minor << 8 | revision, or 0 where the kernel does not tell */
};

/* NULL for a chip that is older or newer than any in the target table. */
const struct kiln_target *kiln_asic_target(struct kiln_asic asic);
