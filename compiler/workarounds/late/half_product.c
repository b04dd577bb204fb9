/* A product of floats that is rounded to half becomes one mixed instruction, a * b + 0, which turns -0 into 0. */
#include "compiler/workarounds/late/repairs.h"

/* As a type, or in the name of a built-in function such as vstore_half. */
static bool names_half(struct kiln_span text)
{
    for (; text.size; text = (struct kiln_span){(const char *)text.data + 1, text.size - 1}) {
        if (*(const char *)text.data == 'h' && kiln_span_begins(text, "half"))
            return true;
    }
    return false;
}

static bool uses_halves(const struct kiln_instruction *instruction, struct kiln_late_build build)
{
    (void)build;
    return kiln_instruction_is(instruction, "call fptrunc") && names_half(instruction->operands);
}

static bool hide_product(struct kiln_rewriter *rewriter, const struct kiln_instruction *instruction)
{
    if (!kiln_instruction_is(instruction, "fptrunc"))
        return false;
    struct kiln_operand source = kiln_instruction_operand(instruction, 0);
    struct kiln_span rest = source.value;
    kiln_take_part(&rest, ' ', &source.value);
    const struct kiln_instruction *definition = kiln_function_definition(rewriter->function, source.value);
    if (source.type.bits != 32 || !definition ||
        !kiln_instruction_is(definition, "fmul fdiv fneg bitcast extractelement insertelement shufflevector") ||
        definition->ignores_zero_signs)
        return false;
    kiln_write_with_hidden(rewriter, instruction, &source, 1);
    return true;
}

const struct kiln_late_repair kiln_repair_half_product = {17, 22, uses_halves, NULL, hide_product};
