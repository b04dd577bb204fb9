/*
 * The back end makes one instruction of (a + b) + carry, even where the program wants the carry out of the second sum
 * alone. It finds that wish in a comparison of the sum. From release 22 on, the high word of a 64-bit sum or difference
 * that checks for overflow is such an addition too.
 */
#include "compiler/workarounds/late/repairs.h"

static bool may_test_for_carry(const struct kiln_instruction *instruction)
{
    return kiln_instruction_is(instruction, "icmp") && kiln_span_begins(instruction->operands, "u") &&
           kiln_instruction_operand(instruction, 0).type.bits == 32 &&
           kiln_span_begins(kiln_instruction_operand(instruction, 1).value, "%");
}

static bool checks_for_overflow(const struct kiln_instruction *instruction, struct kiln_span *out_arguments)
{
    return kiln_instruction_calls(instruction, "@llvm.uadd.", out_arguments) ||
           kiln_instruction_calls(instruction, "@llvm.usub.", out_arguments);
}

static bool may_want_carry(const struct kiln_instruction *instruction, struct kiln_late_build build)
{
    (void)build;
    struct kiln_span arguments;
    return may_test_for_carry(instruction) || checks_for_overflow(instruction, &arguments);
}

static void mark_compared_values(const struct kiln_function *function)
{
    for (size_t i = 0; i < function->count; i++) {
        for (unsigned side = 0; side < 2 && may_test_for_carry(&function->instructions[i]); side++) {
            struct kiln_span value = kiln_instruction_operand(&function->instructions[i], side).value;
            struct kiln_instruction *definition = kiln_function_definition(function, value);
            if (definition)
                definition->marked = true;
        }
    }
}

static bool is_extended_bit(const struct kiln_function *function, struct kiln_span value)
{
    const struct kiln_instruction *definition = kiln_function_definition(function, value);
    return definition && kiln_instruction_is(definition, "zext") &&
           kiln_instruction_operand(definition, 0).type.bits == 1;
}

static bool hide_carry(struct kiln_rewriter *rewriter, const struct kiln_instruction *instruction)
{
    struct kiln_span arguments;
    bool is_call = checks_for_overflow(instruction, &arguments);
    if (!is_call && !(instruction->marked && kiln_instruction_is(instruction, "add")))
        return false;
    struct kiln_operand hidden[2];
    size_t count = 0;
    for (unsigned i = 0; i < KILN_COUNT(hidden); i++) {
        struct kiln_operand operand =
            is_call ? kiln_take_argument(&arguments) : kiln_instruction_operand(instruction, i);
        if (operand.type.bits == 64 ? rewriter->build.release >= 22
                                    : operand.type.bits == 32 && is_extended_bit(rewriter->function, operand.value))
            hidden[count++] = operand;
    }
    if (count)
        kiln_write_with_hidden(rewriter, instruction, hidden, count);
    return count;
}

const struct kiln_late_repair kiln_repair_carry = {0, NEWEST, may_want_carry, mark_compared_values, hide_carry};
