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

static bool hide_ones(struct kiln_rewriter *rewriter, const struct kiln_instruction *instruction)
{
    if (!kiln_instruction_is(instruction, "or"))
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
