/* "Kernel Descriptor" and "Initial Kernel Execution State" in LLVM's "User Guide for AMDGPU Backend". */
#pragma once

#include <stdint.h>

/* An amd_kernel_code_t has the entry, RSRC1, RSRC2 and the properties in the same places. */
struct kiln_kernel_descriptor {
    uint32_t lds_bytes, scratch_bytes, kernarg_bytes, reserved_0;
    uint64_t entry_offset; /* from the descriptor; it wraps round where the code comes first */
    uint32_t reserved_1[5], rsrc3, rsrc1, rsrc2;
    uint16_t properties, preload, reserved_2[2];
};
_Static_assert(sizeof(struct kiln_kernel_descriptor) == 64, "the hardware's layout");

/* The fields of COMPUTE_PGM_RSRC1 to RSRC3, of `properties` and of `preload`, each as its first bit and its width. */
#define KILN_RSRC1_VGPR_BLOCKS 0, 6
#define KILN_RSRC1_FLOAT_MODE 12, 8
#define KILN_RSRC1_DX10_CLAMP 21, 1
#define KILN_RSRC1_IEEE_MODE 23, 1
#define KILN_RSRC1_FP16_OVFL 26, 1
#define KILN_RSRC1_WGP_MODE 29, 1
#define KILN_RSRC2_HAS_SCRATCH 0, 1
#define KILN_RSRC2_USER_SGPRS 1, 5
#define KILN_RSRC2_HAS_GROUP_ID(axis) 7 + (axis), 1
#define KILN_RSRC2_HAS_GROUP_INFO 10, 1
#define KILN_RSRC2_LAST_LOCAL_ID 11, 2
#define KILN_RSRC2_LDS_GRANULES 15, 9
#define KILN_RSRC3_FIRST_AGPR_BLOCK 0, 6 /* less one, where both kinds of register share a file */
#define KILN_PROPERTY_WAVE32 10, 1
#define KILN_PRELOAD_WORDS 0, 7
#define KILN_PRELOAD_FIRST_WORD 7, 9

enum { KILN_MAX_USER_SGPRS = 16 };

/* These two are for a `width` below 32. */
static inline uint32_t kiln_bits(uint32_t word, unsigned first, unsigned width)
{
    return word >> first & ((1U << width) - 1);
}

static inline uint32_t kiln_with_bits(uint32_t word, unsigned first, unsigned width, uint32_t value)
{
    return word ^ (kiln_bits(word, first, width) ^ value) << first;
}

static inline uint32_t kiln_kernel_wave_size(const struct kiln_kernel_descriptor *descriptor)
{
    return kiln_bits(descriptor->properties, KILN_PROPERTY_WAVE32) ? 32 : 64;
}

/* What a kernel may ask for, in the order of the bits in `properties`, which is also their order in the registers. */
struct kiln_user_inputs {
    uint32_t scratch_resource[4];
    uint64_t packet, queue, arguments, dispatch_id, flat_scratch;
    uint32_t scratch_bytes; /* for each work-item */
};

/* Packs those that the kernel asks for, and returns how many registers they take. */
uint32_t kiln_user_sgprs_fill(const struct kiln_kernel_descriptor *descriptor, const struct kiln_user_inputs *inputs,
                              uint32_t out_sgprs[KILN_MAX_USER_SGPRS]);
