/* Which bits of a wave's registers are unknown, and how its steps pass them on. */
#pragma once

#include "sanitizer/uninitialized/origin.h"
#include "sanitizer/uninitialized/plan.h"

struct kiln_registers {
    bool is_following;                 /* each step of this block, since something unknown may reach it */
    uint64_t suspects[KILN_CELL_SETS]; /* a bit for each cell. The others have nothing unknown. */
    unsigned suspect_sets;             /* the later ones have no bit */
    /* For a row, the lanes that have any unknown bit. For a scalar, those bits. Only there do the next three count. */
    uint64_t unknown[KILN_CELL_COUNT];
    const struct kiln_origin *origins[KILN_CELL_COUNT];
    bool is_whole[KILN_FIRST_SCALAR_CELL]; /* every bit of those lanes is unknown, whatever `bits` has */
    alignas(64) kiln_row bits[KILN_FIRST_SCALAR_CELL];
};

void kiln_registers_start(struct kiln_registers *registers, const struct kiln_wave *wave, unsigned vgpr_count);
void kiln_registers_run(struct kiln_registers *registers, struct kiln_wave *wave, const struct kiln_block *block,
                        const struct kiln_block_plan *plan);

static inline uint32_t kiln_unknown_bits(const struct kiln_registers *registers, unsigned cell, unsigned lane)
{
    if (!kiln_cell_is_row(cell))
        return (uint32_t)registers->unknown[cell];
    if (!(registers->unknown[cell] >> lane & 1))
        return 0;
    return registers->is_whole[cell] ? UINT32_MAX : registers->bits[cell][lane];
}

/* These two are for a load, whose step has already made its result known. */
void kiln_registers_load_void(struct kiln_registers *registers, unsigned row, uint64_t lanes,
                              const struct kiln_origin *origin);
void kiln_registers_load(struct kiln_registers *registers, unsigned cell, unsigned lane, uint32_t unknown,
                         const struct kiln_origin *origin);
