/* What the GPUs of one generation have in common. Code asks this, and never compares a GPU's version numbers. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "amdgpu/commands.h"
#include "amdgpu/descriptors/layout.h"

/* Where instructions keep their fields: emulator/isa/layout.c has each. */
enum kiln_encodings {
    KILN_ENCODINGS_GFX80,
    KILN_ENCODINGS_GFX81,
    KILN_ENCODINGS_GFX9,
    KILN_ENCODINGS_GFX90A,
    KILN_ENCODINGS_GFX940,
    KILN_ENCODINGS_GFX101,
    KILN_ENCODINGS_GFX103,
    KILN_ENCODINGS_GFX11,
    KILN_ENCODINGS_GFX12,
};

/* What FLAT_SCRATCH holds. A kernel's prologue sets it, unless it is architected: then a wave starts with an address.
 */
enum kiln_flat_scratch { KILN_FLAT_SCRATCH_ADDRESS, KILN_FLAT_SCRATCH_OFFSET, KILN_FLAT_SCRATCH_ARCHITECTED };
enum kiln_agprs { KILN_AGPRS_NONE, KILN_AGPRS_APART, KILN_AGPRS_AFTER_VGPRS };

struct kiln_generation {
    const char *name;    /* "rdna3" */
    const char *generic; /* the generic target that covers its GPUs, or NULL */

    uint32_t wave_size; /* the default */
    uint32_t simds_per_unit, simd_width;
    /* For each SIMD at the default wave size: its waves, its vector registers, and their unit of allocation. */
    uint32_t wave_slots, vgprs, vgpr_granule;
    uint32_t lds_bytes, lds_banks, lds_granule;
    uint32_t cache_line_bytes;  /* as CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE gives it */
    uint32_t vector_line_bytes; /* of the cache nearest to the vector unit, where that is longer; otherwise 0 */
    bool shares_sgprs;          /* a SIMD's waves draw on one file of scalar registers */
    bool has_wgp_mode;          /* a work-group may spread over two compute units */
    /* Single-precision denormals are slow, so kernels flush them to zero unasked, and CL_FP_DENORM is not offered. */
    bool flushes_denormals;

    const char *instructions; /* a GPU that has the same ones, among those that scripts/derive-opcodes asks about */
    enum kiln_encodings encodings;
    enum kiln_flat_scratch flat_scratch;
    enum kiln_agprs agprs;
    bool packs_item_ids;          /* all three are in v0 */
    bool has_group_ids_in_ttmps;  /* with 16 bits for Y and for Z */
    bool preloads_arguments;      /* into SGPRs, if a kernel's descriptor asks */
    bool lacks_ieee_mode;         /* and DX10_CLAMP, which is as if set */
    bool fp8_lacks_negative_zero; /* FP8 and BF8 have their NaN in its place, and a bias greater by one */
    bool m0_bounds_lds;
    bool sums_always_carry;        /* no vector instruction adds 32 bits without writing a carry */
    bool permutes_within_32_lanes; /* DS_PERMUTE and DS_BPERMUTE, even in a wave of 64 */

    const struct kiln_descriptor_layout *descriptors;
    const struct kiln_commands *commands;

    bool windows_uses_hsail;
};
