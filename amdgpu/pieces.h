/*
 * gfx12 numbers a launch's groups along Y and Z in 16 bits. A larger grid runs as several pieces, each an ordinary
 * launch with its own offset and size, so that global ids, local ids and local sizes come out right unaided. The
 * built-ins that speak of the whole grid are corrected by compiler/workarounds/pieces.ll, from a struct kiln_piece.
 */
#pragma once

#include "amdgpu/arguments.h"

/* An empty section. It says that the object's kernels make those corrections, or need none. */
#define KILN_PIECES_SECTION ".kiln.runs_in_pieces.1"

/* What to add along Y and Z. */
struct kiln_piece {
    uint32_t group_id[2], num_groups[2], global_size[2];
    uint32_t global_offset[2]; /* to subtract */
};

/* Whether the GPU cannot take the grid in one launch. */
bool kiln_needs_pieces(const struct kiln_generation *generation, const uint32_t grid[3], const uint16_t group[3]);
/* If not, the reason says what to do. */
bool kiln_kernel_takes_pieces(const struct kiln_kernel_info *kernel, struct kiln_reason *reason);
uint64_t kiln_piece_count(const struct kiln_range *whole);
struct kiln_range kiln_piece_cut(const struct kiln_range *whole, uint64_t index, struct kiln_piece *out_piece);
/*
 * The value of the hidden argument that leads a kernel to its struct kiln_piece. That argument is HIP's for cooperative
 * launches, and AMD's runtimes put a plain address or null there, so Kiln's has a mark in its top 16 bits.
 */
uint64_t kiln_piece_pointer(uint64_t address);
