/* Fills a kernarg segment. Every value goes where the kernel's metadata says, so one routine serves v4 and v5. */
#pragma once

#include <stdint.h>

#include "amdgpu/object/code_object.h"

/* Unused dimensions have an offset of 0 and sizes of 1. */
struct kiln_range {
    uint32_t dimensions;
    uint64_t offset[3];
    uint32_t grid[3];
    uint16_t group[3];
};

static inline bool kiln_range_is_empty(const struct kiln_range *range)
{
    return range->grid[0] == 0 || range->grid[1] == 0 || range->grid[2] == 0;
}

/* Stores a number or an address, cut to the argument's size. */
void kiln_argument_store(const struct kiln_argument_info *argument, uint64_t value, void *segment);
uint64_t kiln_argument_load(const struct kiln_argument_info *argument, const void *segment);

/* For each work-item. Where the compiler could not follow the calls, it adds what LLVM assumes before v5. */
static inline uint32_t kiln_kernel_scratch_bytes(const struct kiln_kernel_info *kernel)
{
    return kernel->scratch_bytes + (kernel->uses_dynamic_stack ? 16 << 10 : 0);
}

/* Fills the hidden arguments that follow from the range and the local memory, and zeroes the others. */
void kiln_hidden_arguments_store(const struct kiln_kernel_info *kernel, const struct kiln_range *range,
                                 uint32_t dynamic_lds_bytes, void *segment);

/* Changes those that follow from the range to a piece's. `pointer` is from kiln_piece_pointer(). */
void kiln_piece_arguments_store(const struct kiln_kernel_info *kernel, const struct kiln_range *range, uint64_t pointer,
                                void *segment);
/* Reads it back, along the axes that the kernel has an argument for. */
void kiln_global_offset_load(const struct kiln_kernel_info *kernel, const void *segment, uint64_t offset[3]);

/* NULL if the kernel cannot print. */
const struct kiln_argument_info *kiln_printf_argument(const struct kiln_kernel_info *kernel);
