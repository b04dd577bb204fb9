/*
 * StructurizeCFG hoists a value that costs nothing out of an `else`, and then lets it reach the phi on paths that never
 * went there, as in a switch. It leaves a value whose operand is made in the same block. So each value that a phi takes
 * becomes a copy of itself, which instruction selection folds away.
 */
#include "compiler/workarounds/late/repairs.h"

static void note_type_of_each_value(const struct kiln_function *function, const struct kiln_instruction *phi)
{
    struct kiln_span rest = phi->operands, type = kiln_phi_take_type(&rest), value, block;
    while (kiln_phi_take_value(&rest, &value, &block)) {
        struct kiln_instruction *definition = kiln_function_definition(function, value);
        if (definition)
            definition->note = type;
    }
}

static void note_values_of_phis(const struct kiln_function *function)
{
    for (size_t i = 0; i < function->count; i++) {
        if (kiln_instruction_is(&function->instructions[i], "phi"))
            note_type_of_each_value(function, &function->instructions[i]);
    }
}

static bool copy_value(struct kiln_rewriter *rewriter, const struct kiln_instruction *instruction)
{
    struct kiln_span type = instruction->note, result = instruction->result, line = instruction->line;
    if (!type.size || kiln_instruction_is(instruction, "phi alloca"))
        return false;
    unsigned n = ++rewriter->serial;
    kiln_text_printf(rewriter->out, "%%kiln.%u%.*s\n", n, KILN_SPAN(kiln_span_after(line, result.size)));
    kiln_text_printf(rewriter->out, "%.*s = select i1 true, %.*s %%kiln.%u, %.*s poison\n", KILN_SPAN(result),
                     KILN_SPAN(type), n, KILN_SPAN(type));
    return true;
}

const struct kiln_late_repair kiln_repair_hoisting = {21, 22, NULL, note_values_of_phis, copy_value};
