#pragma once

#include "compiler/workarounds/late/function.h"
#include "compiler/workarounds/late/late.h"
#include "compiler/workarounds/workarounds.h"

struct kiln_rewriter {
    struct kiln_late_build build;
    const struct kiln_function *function;
    struct kiln_text *out;
    size_t pass;
    unsigned serial; /* new values are named %kiln.N, and this is the last N */
};

struct kiln_late_repair {
    unsigned first_release, last_release;
    /* Optional: whether an instruction that is not yet optimised may lead to the fault. When NULL, any may. */
    bool (*may_lead_to_fault)(const struct kiln_instruction *instruction, struct kiln_late_build build);
    /* Optional: sets the marks and notes of a function's instructions. */
    void (*study)(const struct kiln_function *function);
    /* Writes what replaces the instruction, or writes nothing and returns false. */
    bool (*rewrite)(struct kiln_rewriter *rewriter, const struct kiln_instruction *instruction);
};

extern const struct kiln_late_repair kiln_repair_division, kiln_repair_carry, kiln_repair_zero_minus,
    kiln_repair_half_zeros, kiln_repair_wide_product, kiln_repair_or_with_ones, kiln_repair_packed_constants,
    kiln_repair_variable_index, kiln_repair_lane_insertion, kiln_repair_distance, kiln_repair_saturation,
    kiln_repair_release, kiln_repair_byte_products, kiln_repair_byte_phis, kiln_repair_bf16_pairs,
    kiln_repair_barrier_state, kiln_repair_hoisting;

/* Writes the instruction with the values of serial `first` and up in place of the operands, in the line's order. */
void kiln_write_with_values(struct kiln_rewriter *rewriter, const struct kiln_instruction *instruction,
                            const struct kiln_operand *operands, size_t count, unsigned first);

/*
 * Writes the instruction with operands of which the back end knows no bit: each has passed through an exclusive or with
 * a zero from an empty piece of assembly. They are numbers of at most 64 bits or vectors of such.
 */
void kiln_write_with_hidden(struct kiln_rewriter *rewriter, const struct kiln_instruction *instruction,
                            const struct kiln_operand *operands, size_t count);
