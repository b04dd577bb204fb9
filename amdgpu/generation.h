/* What the GPUs of one generation have in common. Code asks this, and never compares a GPU's version numbers. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "amdgpu/descriptors/layout.h"

struct kiln_generation {
    const char *name;    /* "rdna3" */
    const char *generic; /* the generic target that covers its GPUs, or NULL */

    uint32_t wave_size; /* the default */
    uint32_t simds_per_unit, simd_width;
    /* For each SIMD at the default wave size: its waves, its vector registers, and their unit of allocation. */
    uint32_t wave_slots, vgprs, vgpr_granule;
    uint32_t lds_bytes, lds_banks;
    uint32_t cache_line_bytes; /* as CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE gives it */
    bool shares_sgprs;         /* a SIMD's waves draw on one file of scalar registers */
    bool has_wgp_mode;         /* a work-group may spread over two compute units */
    /* Single-precision denormals are slow, so kernels flush them to zero unasked, and CL_FP_DENORM is not offered. */
    bool flushes_denormals;

    const struct kiln_descriptor_layout *descriptors;

    bool has_gcr_control; /* PM4's ACQUIRE_MEM names the caches in a seventh word */
    bool pm4_is_tested;   /* with the packets of the PAL backend */
    bool windows_uses_hsail;
};
