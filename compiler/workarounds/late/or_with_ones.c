/*
 * SIFoldOperands turns `x | -1` into x. The optimiser leaves no such instruction, but one word of a vector or of a
 * 64-bit number can be all ones.
 */
#include <stdint.h>

#include "compiler/workarounds/late/repairs.h"

static bool has_several_words(struct kiln_span text)
{
    for (struct kiln_span word; kiln_ir_take_word(&text, &word);) {
        if (kiln_ir_is_among(word, "x i64"))
            return true;
    }
    return false;
}

/* Whether the text names a marked value, or has a literal that may help to fill a word with ones. */
static bool brings_ones(const struct kiln_function *function, struct kiln_span text, bool literals_count)
{
    unsigned long long literal;
    for (struct kiln_span word; kiln_ir_take_word(&text, &word);) {
        const struct kiln_instruction *definition = kiln_function_definition(function, word);
        if (definition ? definition->marked
                       : literals_count && kiln_literal_read(word, &literal) && literal >= INT32_MAX)
            return true;
    }
    return false;
}

static bool is_wide_or(const struct kiln_instruction *instruction, struct kiln_late_build build)
{
    (void)build;
    return kiln_instruction_is(instruction, "or") && has_several_words(instruction->operands);
}

static void mark_values_with_ones(const struct kiln_function *function)
{
    static const char keep_ones[] = "or xor and shl lshr ashr sext zext trunc bitcast freeze select phi call "
                                    "insertelement extractelement shufflevector";
    for (size_t i = 0; i < function->count; i++) {
        struct kiln_instruction *instruction = &function->instructions[i];
        if (!kiln_instruction_is(instruction, keep_ones))
            continue;
        bool is_wide = has_several_words(instruction->operands);
        instruction->marked =
            (is_wide && kiln_instruction_is(instruction, "sext ashr")) ||
            brings_ones(function, instruction->operands, is_wide && !kiln_instruction_is(instruction, "and"));
    }
}

/* The definition of an operand, if it has that opcode and is in the same block. */
static const struct kiln_instruction *made_beside(const struct kiln_function *function,
                                                  const struct kiln_instruction *user, unsigned index,
                                                  const char *opcode)
{
    struct kiln_span operand = kiln_instruction_operand(user, index).value, name;
    kiln_ir_take_word(&operand, &name);
    const struct kiln_instruction *made = kiln_function_definition(function, name);
    return made && made->block == user->block && kiln_instruction_is(made, opcode) ? made : NULL;
}

/*
 * (ulong)high << 32 | low, as in a rotation by halves. Where the selector sees all of that, it makes a pair of
 * registers and no OR. The extension of anything but a call might first be moved to a load in another block.
 */
static bool joins_words(const struct kiln_function *function, const struct kiln_instruction *instruction, unsigned side)
{
    const struct kiln_instruction *high = made_beside(function, instruction, side, "shl");
    const struct kiln_instruction *low = made_beside(function, instruction, !side, "zext");
    return high && low && made_beside(function, low, 0, "call") &&
           kiln_ir_is(kiln_instruction_operand(high, 0).type.text, "i64") &&
           kiln_ir_is(kiln_instruction_operand(high, 1).value, "32") &&
           kiln_ir_is(kiln_instruction_operand(low, 0).type.text, "i32");
}

static bool hide_ones(struct kiln_rewriter *rewriter, const struct kiln_instruction *instruction)
{
    if (!kiln_instruction_is(instruction, "or"))
        return false;
    if (!rewriter->build.unoptimised &&
        (joins_words(rewriter->function, instruction, 0) || joins_words(rewriter->function, instruction, 1)))
        return false;
    struct kiln_operand hidden[2];
    size_t count = 0;
    for (unsigned i = 0; i < KILN_COUNT(hidden); i++) {
        struct kiln_operand operand = kiln_instruction_operand(instruction, i);
        if (operand.type.bits >= 8 && operand.type.bits <= 64 &&
            brings_ones(rewriter->function, operand.value, has_several_words(operand.type.text)))
            hidden[count++] = operand;
    }
    if (count)
        kiln_write_with_hidden(rewriter, instruction, hidden, count);
    return count;
}

const struct kiln_late_repair kiln_repair_or_with_ones = {0, 22, is_wide_or, mark_values_with_ones, hide_ones};
