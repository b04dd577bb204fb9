/*
 * Where every sum has a carry, the back end makes room for a literal by taking the instruction's short form, and drops
 * the saturation that only the long form has.
 */
#include "compiler/workarounds/late/repairs.h"

/* The optimiser makes saturating sums of comparisons too. */
static bool may_saturate(const struct kiln_instruction *instruction, struct kiln_late_build build)
{
    return build.generation->sums_always_carry && kiln_instruction_is(instruction, "call icmp");
}

static bool hide_constant(struct kiln_rewriter *rewriter, const struct kiln_instruction *instruction)
{
    struct kiln_span arguments;
    if (!rewriter->build.generation->sums_always_carry ||
        (!kiln_instruction_calls(instruction, "@llvm.uadd.sat.", &arguments) &&
         !kiln_instruction_calls(instruction, "@llvm.usub.sat.", &arguments)))
        return false;
    struct kiln_operand operand = kiln_take_argument(&arguments);
    if (kiln_span_begins(operand.value, "%"))
        operand = kiln_take_argument(&arguments);
    if (kiln_span_begins(operand.value, "%") || operand.type.bits <= 16 || operand.type.bits > 32)
        return false;
    kiln_write_with_hidden(rewriter, instruction, &operand, 1);
    return true;
}

const struct kiln_late_repair kiln_repair_saturation = {0, NEWEST, may_saturate, NULL, hide_constant};
