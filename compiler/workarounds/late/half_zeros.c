/* Two ways in which the back end turns a half's -0 into 0. */
#include "compiler/workarounds/late/repairs.h"

enum { FIRST_TO_MIX_PRODUCTS = 17 };

static bool contains(struct kiln_span text, const char *part)
{
    for (; text.size; text = kiln_span_after(text, 1)) {
        if (*(const char *)text.data == *part && kiln_span_begins(text, part))
            return true;
    }
    return false;
}

/* As a type, or in the name of a built-in function such as vstore_half. */
static bool uses_halves(const struct kiln_instruction *instruction, struct kiln_late_build build)
{
    (void)build;
    return contains(instruction->operands, "half");
}

/* The back end's own expansions of functions such as exp2 end in a product too. */
static bool may_be_product(const struct kiln_instruction *definition)
{
    struct kiln_span arguments;
    if (kiln_instruction_calls(definition, "@llvm.", &arguments))
        return !kiln_instruction_calls(definition, "@llvm.fma.", &arguments) &&
               !kiln_instruction_calls(definition, "@llvm.fmuladd.", &arguments);
    return kiln_instruction_is(definition, "fmul fdiv fneg bitcast extractelement insertelement shufflevector");
}

/* A product of floats that is rounded to half becomes one mixed instruction, a * b + 0. */
static bool hide_product(struct kiln_rewriter *rewriter, const struct kiln_instruction *instruction)
{
    struct kiln_operand source = kiln_instruction_operand(instruction, 0);
    struct kiln_span rest = source.value;
    kiln_ir_take_part(&rest, ' ', &source.value);
    const struct kiln_instruction *definition = kiln_function_definition(rewriter->function, source.value);
    if (source.type.bits != 32 || !definition || !may_be_product(definition) || definition->ignores_zero_signs)
        return false;
    kiln_write_with_hidden(rewriter, instruction, &source, 1);
    return true;
}

/* A pair whose high half is the constant -0 is made by clearing that half. Neighbouring stores become pairs too. */
static bool hide_constants(struct kiln_rewriter *rewriter, const struct kiln_instruction *instruction)
{
    struct kiln_operand hidden[2];
    size_t count = 0;
    for (unsigned i = 0; i < (kiln_instruction_is(instruction, "store") ? 1 : 2); i++) {
        struct kiln_operand operand = kiln_instruction_operand(instruction, i);
        if (operand.type.bits == 16 && contains(operand.value, "0xH8000"))
            hidden[count++] = operand;
    }
    if (count)
        kiln_write_with_hidden(rewriter, instruction, hidden, count);
    return count;
}

static bool keep_signs(struct kiln_rewriter *rewriter, const struct kiln_instruction *instruction)
{
    if (kiln_instruction_is(instruction, "fptrunc"))
        return rewriter->build.release >= FIRST_TO_MIX_PRODUCTS && hide_product(rewriter, instruction);
    return kiln_instruction_is(instruction, "store insertelement shufflevector") &&
           hide_constants(rewriter, instruction);
}

const struct kiln_late_repair kiln_repair_half_zeros = {0, 22, uses_halves, NULL, keep_signs};
