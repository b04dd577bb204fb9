/*
 * Instruction selection finds the distance of two unsigned numbers in max - min, in a choice between two differences,
 * and in the absolute value of one. Where it knows which is greater, it then takes their difference for a signed one.
 */
#include "compiler/workarounds/late/repairs.h"

static bool is_extreme(const struct kiln_instruction *definition)
{
    struct kiln_span arguments;
    return definition && (kiln_instruction_calls(definition, "@llvm.umax.", &arguments) ||
                          kiln_instruction_calls(definition, "@llvm.umin.", &arguments));
}

/* What may be the difference that makes this instruction a distance. One with a constant is written as a sum. */
static struct kiln_instruction *difference_in(const struct kiln_function *function,
                                              struct kiln_instruction *instruction)
{
    struct kiln_span arguments;
    if (kiln_instruction_calls(instruction, "@llvm.abs.", &arguments))
        return kiln_function_definition(function, kiln_take_argument(&arguments).value);
    if (kiln_instruction_is(instruction, "sub") && is_extreme(kiln_function_source(function, instruction, 0)))
        return is_extreme(kiln_function_source(function, instruction, 1)) ? instruction : NULL;
    if (!kiln_instruction_is(instruction, "select"))
        return NULL;
    struct kiln_instruction *one = kiln_function_source(function, instruction, 1),
                            *other = kiln_function_source(function, instruction, 2);
    return !kiln_instruction_is(one, "add sub") || !kiln_instruction_is(other, "add sub") ? NULL
           : kiln_instruction_is(one, "sub")                                              ? one
                                                                                          : other;
}

static void mark_distances(const struct kiln_function *function)
{
    for (size_t i = 0; i < function->count; i++) {
        struct kiln_instruction *difference = difference_in(function, &function->instructions[i]);
        if (kiln_instruction_is(difference, "sub"))
            difference->marked = true;
    }
}

static bool hide_minuend(struct kiln_rewriter *rewriter, const struct kiln_instruction *instruction)
{
    if (!instruction->marked)
        return false;
    struct kiln_operand minuend = kiln_instruction_operand(instruction, 0);
    if (minuend.type.bits < 16 || minuend.type.bits > 64)
        return false;
    kiln_write_with_hidden(rewriter, instruction, &minuend, 1);
    return true;
}

const struct kiln_late_repair kiln_repair_distance = {20, 23, NULL, mark_distances, hide_minuend};
