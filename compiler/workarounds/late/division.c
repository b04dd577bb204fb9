/*
 * Where the back end knows the high bits of both operands, it divides in floats or in 32 bits. It takes high ones for
 * zeros in an unsigned division, loses the sign of -128 / -1 and its like, and rounds up quotients of 23 and 24 bits.
 * Instruction selection has a copy of the faults, so turning off the expansion in the IR is no cure.
 */
#include "compiler/workarounds/late/repairs.h"

static bool may_be_narrowed_wrongly(const struct kiln_instruction *instruction, struct kiln_late_build build)
{
    if (!kiln_instruction_is(instruction, "udiv urem sdiv srem"))
        return false;
    struct kiln_operand divisor = kiln_instruction_operand(instruction, 1);
    if (divisor.type.bits > 64 || (divisor.type.bits <= 16 && kiln_instruction_is(instruction, "udiv urem")))
        return false;
    unsigned long long constant;
    if (build.smallest || !kiln_literal_read(divisor.value, &constant))
        return true;
    bool becomes_a_shift = !(constant & (constant - 1)), becomes_a_product = divisor.type.bits <= 32;
    return !becomes_a_shift && !becomes_a_product;
}

/* The divisor stays in view, so that its reciprocal is still worked out once, or by the compiler. */
static bool hide_dividend(struct kiln_rewriter *rewriter, const struct kiln_instruction *instruction)
{
    if (!may_be_narrowed_wrongly(instruction, rewriter->build))
        return false;
    struct kiln_operand dividend = kiln_instruction_operand(instruction, 0);
    kiln_write_with_hidden(rewriter, instruction, &dividend, 1);
    return true;
}

const struct kiln_late_repair kiln_repair_division = {0, NEWEST, may_be_narrowed_wrongly, NULL, hide_dividend};
