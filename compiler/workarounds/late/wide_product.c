/*
 * A 64-bit product starts from the unsigned product of the low words. Where both are known to be signed numbers of 24
 * bits, the back end makes it with the signed instruction.
 */
#include <stdint.h>

#include "compiler/workarounds/late/repairs.h"

static bool is_signed_word(const struct kiln_function *function, struct kiln_span value)
{
    const struct kiln_instruction *definition = kiln_function_definition(function, value);
    unsigned long long literal;
    if (definition)
        return kiln_instruction_is(definition, "sext");
    return kiln_literal_read(value, &literal) && literal + INT32_MAX <= UINT32_MAX;
}

static bool hide_low_word(struct kiln_rewriter *rewriter, const struct kiln_instruction *instruction)
{
    if (!kiln_instruction_is(instruction, "mul"))
        return false;
    struct kiln_operand factor = kiln_instruction_operand(instruction, 0);
    bool signed_is_right = is_signed_word(rewriter->function, factor.value) &&
                           is_signed_word(rewriter->function, kiln_instruction_operand(instruction, 1).value);
    if (factor.type.bits <= 32 || factor.type.bits > 64 || signed_is_right)
        return false;
    factor.keeps_high_word = true;
    kiln_write_with_hidden(rewriter, instruction, &factor, 1);
    return true;
}

const struct kiln_late_repair kiln_repair_wide_product = {0, 18, NULL, NULL, hide_low_word};
