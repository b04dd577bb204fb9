/*
 * Where a lane is put into a vector and is then only read directly, the register coalescer forgets that the other lanes
 * are live, and lets another value overwrite them. A vector that is made anew from all its lanes is spared.
 */
#include "compiler/workarounds/late/repairs.h"

/* The optimiser turns small private arrays into vectors. */
static bool may_insert(const struct kiln_instruction *instruction, struct kiln_late_build build)
{
    (void)build;
    return kiln_instruction_is(instruction, "insertelement shufflevector") ||
           (kiln_instruction_is(instruction, "alloca") && kiln_span_begins(instruction->operands, "["));
}

static void count_uses(const struct kiln_function *function)
{
    for (size_t i = 0; i < function->count; i++) {
        for (struct kiln_span rest = function->instructions[i].operands, word; kiln_ir_take_word(&rest, &word);) {
            struct kiln_instruction *definition = kiln_function_definition(function, word);
            if (definition)
                definition->uses++;
        }
    }
}

static bool is_made_anew(const struct kiln_function *function, const struct kiln_instruction *insertion,
                         struct kiln_span vector)
{
    const struct kiln_instruction *definition = kiln_function_definition(function, vector);
    if (!definition)
        return !kiln_span_begins(vector, "%");
    return kiln_instruction_is(definition, "insertelement") && definition->block == insertion->block &&
           definition->uses == 1 && !kiln_span_begins(kiln_instruction_operand(definition, 2).value, "%");
}

static bool make_anew(struct kiln_rewriter *rewriter, const struct kiln_instruction *instruction)
{
    if (!kiln_instruction_is(instruction, "insertelement"))
        return false;
    struct kiln_operand vector = kiln_instruction_operand(instruction, 0);
    struct kiln_span type = vector.type.text, element = vector.type.element;
    bool is_in_one_block = !rewriter->function->instructions[rewriter->function->count - 1].block;
    if (is_in_one_block || vector.type.bits < 32 ||
        kiln_span_begins(kiln_instruction_operand(instruction, 2).value, "%") ||
        is_made_anew(rewriter->function, instruction, vector.value))
        return false;

    struct kiln_text *out = rewriter->out;
    for (unsigned lane = 0; lane < vector.type.lanes; lane++) {
        unsigned n = ++rewriter->serial;
        kiln_text_printf(out, "%%kiln.%u.lane = extractelement %.*s %.*s, i32 %u\n", n, KILN_SPAN(type),
                         KILN_SPAN(vector.value), lane);
        kiln_text_printf(out, "%%kiln.%u = insertelement %.*s ", n, KILN_SPAN(type));
        if (lane)
            kiln_text_printf(out, "%%kiln.%u", n - 1);
        else
            kiln_text_add(out, "poison");
        kiln_text_printf(out, ", %.*s %%kiln.%u.lane, i32 %u\n", KILN_SPAN(element), n, lane);
    }
    kiln_write_with_values(rewriter, instruction, &vector, 1, rewriter->serial);
    return true;
}

const struct kiln_late_repair kiln_repair_lane_insertion = {18, 23, may_insert, count_uses, make_anew};
