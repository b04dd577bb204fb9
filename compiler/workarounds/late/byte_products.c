/*
 * The back end gathers a sum of products of bytes into a dot product. It follows the sum into any operation that has
 * such a product as an operand, and so takes a * b + (c * d ^ e) for a * b + c * d + e. That inner product is hidden.
 */
#include "compiler/workarounds/late/repairs.h"

static bool masks_a_byte(const struct kiln_instruction *instruction)
{
    if (!kiln_instruction_is(instruction, "and"))
        return false;
    struct kiln_span word;
    for (struct kiln_span mask = kiln_instruction_operand(instruction, 1).value; kiln_ir_take_word(&mask, &word);)
        if (kiln_ir_is(word, "255"))
            return true;
    return false;
}

static bool may_have_bytes(const struct kiln_instruction *instruction, struct kiln_late_build build)
{
    return !build.unoptimised &&
           (masks_a_byte(instruction) || (kiln_instruction_is(instruction, "load zext sext mul") &&
                                          kiln_instruction_operand(instruction, 0).type.bits == 8));
}

static bool may_be_byte(const struct kiln_instruction *definition)
{
    return masks_a_byte(definition) ||
           kiln_instruction_is(definition, "lshr ashr trunc extractelement shufflevector") ||
           (kiln_instruction_is(definition, "zext sext") && kiln_instruction_operand(definition, 0).type.bits <= 16);
}

static bool is_byte_product(const struct kiln_function *function, const struct kiln_instruction *definition)
{
    struct kiln_span arguments;
    /* A build that is cut inside the back end has these for narrow products. */
    if (definition && kiln_instruction_calls(definition, "@llvm.amdgcn.mul.", &arguments)) {
        struct kiln_span left = kiln_take_argument(&arguments).value, right = kiln_take_argument(&arguments).value;
        return may_be_byte(kiln_function_definition(function, left)) &&
               may_be_byte(kiln_function_definition(function, right));
    }
    return kiln_instruction_is(definition, "mul") && (kiln_instruction_operand(definition, 0).type.bits == 8 ||
                                                      (may_be_byte(kiln_function_source(function, definition, 0)) &&
                                                       may_be_byte(kiln_function_source(function, definition, 1))));
}

static void mark_false_terms(const struct kiln_function *function)
{
    for (size_t i = 0; i < function->count; i++) {
        const struct kiln_instruction *sum = &function->instructions[i];
        for (unsigned side = 0; side < 2 && kiln_instruction_is(sum, "add"); side++) {
            struct kiln_instruction *term = kiln_function_source(function, sum, side);
            if (kiln_instruction_is(term, "mul sub and or xor shl lshr ashr") &&
                is_byte_product(function, kiln_function_source(function, sum, !side)))
                term->marked = true;
        }
    }
}

static bool hide_products(struct kiln_rewriter *rewriter, const struct kiln_instruction *instruction)
{
    struct kiln_operand hidden[2];
    size_t count = 0;
    for (unsigned side = 0; side < 2 && instruction->marked; side++) {
        hidden[count] = kiln_instruction_operand(instruction, side);
        count += hidden[count].type.bits <= 64 &&
                 is_byte_product(rewriter->function, kiln_function_source(rewriter->function, instruction, side));
    }
    if (count)
        kiln_write_with_hidden(rewriter, instruction, hidden, count);
    return count;
}

const struct kiln_late_repair kiln_repair_byte_products = {18, NEWEST, may_have_bytes, mark_false_terms, hide_products};
