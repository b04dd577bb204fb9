/*
 * Putting a byte into a vector of up to eight, at an index that is not constant, overwrites the next byte too. A small
 * private array becomes such a vector. Here each lane compares its number with the index instead.
 */
#include "compiler/workarounds/late/repairs.h"

static bool select_lane(struct kiln_rewriter *rewriter, const struct kiln_instruction *instruction)
{
    if (!kiln_instruction_is(instruction, "insertelement"))
        return false;
    struct kiln_operand vector = kiln_instruction_operand(instruction, 0);
    struct kiln_operand index = kiln_instruction_operand(instruction, 2);
    unsigned lanes = vector.type.lanes, index_bits = index.type.bits;
    if (vector.type.bits != 8 || lanes > 8 || !kiln_span_begins(index.value, "%"))
        return false;

    unsigned bytes = kiln_write_splat(rewriter, lanes, 8, kiln_instruction_operand(instruction, 1).value);
    unsigned indices = kiln_write_splat(rewriter, lanes, index_bits, index.value);
    struct kiln_text *out = rewriter->out;
    kiln_text_printf(out, "%%kiln.%u.chosen = icmp eq <%u x i%u> %%kiln.%u, ", indices, lanes, index_bits, indices);
    for (unsigned lane = 0; lane < lanes; lane++)
        kiln_text_printf(out, "%si%u %u", lane ? ", " : "<", index_bits, lane);
    kiln_text_printf(out, ">\n%.*s = select <%u x i1> %%kiln.%u.chosen, <%u x i8> %%kiln.%u, <%u x i8> %.*s\n",
                     KILN_SPAN(instruction->result), lanes, indices, lanes, bytes, lanes, KILN_SPAN(vector.value));
    return true;
}

const struct kiln_late_repair kiln_repair_byte_insertion = {0, 15, NULL, NULL, select_lane};
