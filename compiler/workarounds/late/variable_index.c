/* Where the back end mishandles a vector's index that is not constant, each lane compares its number with the index. */
#include "compiler/workarounds/late/repairs.h"

static bool inserts(const struct kiln_instruction *instruction)
{
    return kiln_instruction_is(instruction, "insertelement");
}

static struct kiln_operand index_of(const struct kiln_instruction *instruction)
{
    return kiln_instruction_operand(instruction, inserts(instruction) ? 2 : 1);
}

static bool is_mishandled(const struct kiln_instruction *instruction, struct kiln_late_build build)
{
    if (!kiln_instruction_is(instruction, "insertelement extractelement") ||
        !kiln_span_begins(index_of(instruction).value, "%"))
        return false;
    struct kiln_type vector = kiln_instruction_operand(instruction, 0).type;
    bool crashes = build.unoptimised && vector.lanes == 3;
    bool mixes_up_work_items = build.unoptimised && build.release <= 18;
    /* A small private array becomes such a vector too. */
    bool overwrites_next_byte = build.release <= 15 && inserts(instruction) && vector.bits == 8 && vector.lanes <= 8;
    return crashes || mixes_up_work_items || overwrites_next_byte;
}

static bool compare_each_lane(struct kiln_rewriter *rewriter, const struct kiln_instruction *instruction)
{
    if (!is_mishandled(instruction, rewriter->build))
        return false;
    struct kiln_operand vector = kiln_instruction_operand(instruction, 0), index = index_of(instruction);
    struct kiln_span type = vector.type.text, element = vector.type.element;
    struct kiln_span result_type = inserts(instruction) ? type : element;
    struct kiln_text *out = rewriter->out;

    /* %kiln.N is the result if the index is one of the lanes so far. */
    kiln_text_printf(out, "%%kiln.%u = freeze %.*s poison\n", ++rewriter->serial, KILN_SPAN(result_type));
    for (unsigned lane = 0; lane < vector.type.lanes; lane++) {
        unsigned n = ++rewriter->serial;
        kiln_text_printf(out, "%%kiln.%u.chosen = icmp eq %.*s %.*s, %u\n", n, KILN_SPAN(index.type.text),
                         KILN_SPAN(index.value), lane);
        kiln_text_printf(out, "%%kiln.%u.old = extractelement %.*s %.*s, i32 %u\n", n, KILN_SPAN(type),
                         KILN_SPAN(vector.value), lane);
        if (inserts(instruction)) {
            kiln_text_printf(out, "%%kiln.%u.new = select i1 %%kiln.%u.chosen, %.*s %.*s, %.*s %%kiln.%u.old\n", n, n,
                             KILN_SPAN(element), KILN_SPAN(kiln_instruction_operand(instruction, 1).value),
                             KILN_SPAN(element), n);
            kiln_text_printf(out, "%%kiln.%u = insertelement %.*s %%kiln.%u, %.*s %%kiln.%u.new, i32 %u\n", n,
                             KILN_SPAN(type), n - 1, KILN_SPAN(element), n, lane);
        } else {
            kiln_text_printf(out, "%%kiln.%u = select i1 %%kiln.%u.chosen, %.*s %%kiln.%u.old, %.*s %%kiln.%u\n", n, n,
                             KILN_SPAN(element), n, KILN_SPAN(element), n - 1);
        }
    }
    kiln_text_printf(out, "%.*s = bitcast %.*s %%kiln.%u to %.*s\n", KILN_SPAN(instruction->result),
                     KILN_SPAN(result_type), rewriter->serial, KILN_SPAN(result_type));
    return true;
}

const struct kiln_late_repair kiln_repair_variable_index = {0, 21, is_mishandled, NULL, compare_each_lane};
