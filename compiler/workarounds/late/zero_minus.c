/* Instruction selection takes 0 - x for the negation of x, which has the wrong sign where x is 0. */
#include "compiler/workarounds/late/repairs.h"

static bool has_positive_zero(struct kiln_span text)
{
    for (struct kiln_span word; kiln_ir_take_word(&text, &word);) {
        if (kiln_ir_is_among(word, "0.000000e+00 0xH0000 zeroinitializer"))
            return true;
    }
    return false;
}

static bool may_hold_zero(const struct kiln_function *function, struct kiln_span value)
{
    const struct kiln_instruction *definition = kiln_function_definition(function, value);
    return definition ? definition->marked : has_positive_zero(value);
}

static bool subtracts(const struct kiln_instruction *instruction, struct kiln_late_build build)
{
    (void)build;
    return kiln_instruction_is(instruction, "fsub fneg") && !instruction->ignores_zero_signs;
}

static void mark_vectors_with_zeros(const struct kiln_function *function)
{
    for (size_t i = 0; i < function->count; i++) {
        struct kiln_instruction *instruction = &function->instructions[i];
        instruction->marked = kiln_instruction_is(instruction, "insertelement shufflevector") &&
                              (may_hold_zero(function, kiln_instruction_operand(instruction, 0).value) ||
                               may_hold_zero(function, kiln_instruction_operand(instruction, 1).value));
    }
}

/* The back end makes such a difference of -x + 0 too. */
static bool hide_zero(struct kiln_rewriter *rewriter, const struct kiln_instruction *instruction)
{
    if (!kiln_instruction_is(instruction, "fsub fadd") || instruction->ignores_zero_signs)
        return false;
    struct kiln_operand zero = kiln_instruction_operand(instruction, kiln_instruction_is(instruction, "fadd"));
    if (!zero.type.is_float || !may_hold_zero(rewriter->function, zero.value))
        return false;
    kiln_write_with_hidden(rewriter, instruction, &zero, 1);
    return true;
}

const struct kiln_late_repair kiln_repair_zero_minus = {17, NEWEST, subtracts, mark_vectors_with_zeros, hide_zero};
