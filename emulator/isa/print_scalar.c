/* Scalar instructions, with the many meanings of their 16-bit field. */
#include <string.h>

#include "emulator/isa/printer.h"

static void put_counters(struct kiln_printer *printer, unsigned bits)
{
    static const char *const names[] = {"vmcnt", "expcnt", "lgkmcnt"};
    const struct kiln_layout *layout = printer->instruction->layout;
    unsigned counts[2][3];
    for (unsigned i = 0; i < 2; i++, bits = UINT16_MAX) {
        counts[i][0] = kiln_vector_count(layout, bits);
        counts[i][1] = kiln_part_of(bits, layout->counters.exports);
        counts[i][2] = kiln_part_of(bits, layout->counters.scalar);
    }
    for (unsigned i = 0; i < 3; i++) {
        if (counts[0][i] != counts[1][i] || memcmp(counts[0], counts[1], sizeof counts[0]) == 0)
            kiln_put(printer, " %s(%u)", names[i], counts[0][i]);
    }
}

static void put_delays(struct kiln_printer *printer, unsigned bits)
{
    static const char *const causes[16] = {"",
                                           "VALU_DEP_1",
                                           "VALU_DEP_2",
                                           "VALU_DEP_3",
                                           "VALU_DEP_4",
                                           "TRANS32_DEP_1",
                                           "TRANS32_DEP_2",
                                           "TRANS32_DEP_3",
                                           "FMA_ACCUM_CYCLE_1",
                                           "SALU_CYCLE_1",
                                           "SALU_CYCLE_2",
                                           "SALU_CYCLE_3"};
    static const char *const skips[8] = {"", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"};
    static const char *const names[] = {"instid0", "instskip", "instid1"};
    const char *values[] = {causes[bits & 15], skips[bits >> 4 & 7], causes[bits >> 7 & 15]};
    for (unsigned i = 0; i < 3; i++) {
        if (values[i] && *values[i])
            kiln_put(printer, "%s%s(%s)", printer->operand_count++ ? " | " : " ", names[i], values[i]);
    }
    kiln_put_flag(printer, !printer->operand_count, "0");
}

static void put_dependencies(struct kiln_printer *printer, unsigned bits)
{
    static const struct {
        const char *name;
        struct kiln_bit_field field;
    } counters[] = {{"hold_cnt", {7, 1}}, {"sa_sdst", {0, 1}}, {"va_vdst", {12, 4}}, {"va_sdst", {9, 3}},
                    {"va_ssrc", {8, 1}},  {"va_vcc", {1, 1}},  {"vm_vsrc", {2, 3}}};
    bool counts_holds = printer->instruction->layout->counts_holds;
    unsigned used = counts_holds ? 0xff9f : 0xff1f;
    if (bits & ~used)
        kiln_put(printer, " 0x%x", bits);
    for (size_t i = !counts_holds; i < KILN_COUNT(counters) && !(bits & ~used); i++) {
        if (bits == used || kiln_part_of(~bits, counters[i].field))
            kiln_put(printer, " depctr_%s(%u)", counters[i].name, kiln_part_of(bits, counters[i].field));
    }
}

static void put_message(struct kiln_printer *printer, unsigned bits)
{
    kiln_next_operand(printer);
    kiln_put(printer, "sendmsg(%s)",
             bits == KILN_MESSAGE_INTERRUPT    ? "MSG_INTERRUPT"
             : bits == KILN_MESSAGE_FREE_VGPRS ? "MSG_DEALLOC_VGPRS"
             : bits == KILN_MESSAGE_DOORBELL   ? "MSG_RTN_GET_DOORBELL"
             : bits == KILN_MESSAGE_REAL_TIME  ? "MSG_RTN_GET_REALTIME"
                                               : "0, 0, 0");
}

static void put_hardware_register(struct kiln_printer *printer, unsigned bits)
{
    unsigned id = bits & 63, first = bits >> 6 & 31, width = (bits >> 11) + 1;
    kiln_next_operand(printer);
    kiln_put(printer, "hwreg(%s", printer->instruction->layout->registers[id].name);
    if (first != 0 || width != 32)
        kiln_put(printer, ", %u, %u", first, width);
    kiln_put(printer, ")");
}

static void put_index_mode(struct kiln_printer *printer, unsigned bits)
{
    static const char *const names[] = {"SRC0", "SRC1", "SRC2", "DST"};
    kiln_next_operand(printer);
    kiln_put(printer, "gpr_idx(");
    for (unsigned i = 0; i < KILN_COUNT(names); i++) {
        if (bits >> i & 1)
            kiln_put(printer, "%s%s", names[i], (bits & 15) >> (i + 1) ? "," : "");
    }
    kiln_put(printer, ")");
}

void kiln_put_scalar(struct kiln_printer *printer)
{
    const struct kiln_instruction *instruction = printer->instruction;
    const struct kiln_opcode *opcode = instruction->opcode;
    unsigned bits = (unsigned)instruction->offset;
    kiln_put_operand(printer, &instruction->result);
    if (opcode->immediate == KILN_IMMEDIATE_HARDWARE_REGISTER)
        put_hardware_register(printer, bits);
    if (opcode->sources[0] && !opcode->accumulates)
        kiln_put_operand(printer, &instruction->sources[0]);

    if (opcode->immediate == KILN_IMMEDIATE_NONE) {
        kiln_put_operand(printer, &instruction->sources[1]);
        if (bits)
            kiln_put(printer, " %u", bits);
    } else if (opcode->immediate == KILN_IMMEDIATE_COUNTERS) {
        put_counters(printer, bits);
    } else if (opcode->immediate == KILN_IMMEDIATE_MESSAGE || opcode->immediate == KILN_IMMEDIATE_QUESTION) {
        put_message(printer, bits);
    } else if (opcode->immediate == KILN_IMMEDIATE_DELAYS) {
        put_delays(printer, bits);
    } else if (opcode->immediate == KILN_IMMEDIATE_DEPENDENCIES) {
        put_dependencies(printer, bits);
    } else if (opcode->immediate == KILN_IMMEDIATE_BARRIER) {
        kiln_next_operand(printer);
        kiln_put(printer, opcode->encoding == KILN_SOP1 ? "-1" : "0xffff");
    } else if (opcode->immediate == KILN_IMMEDIATE_INDEX_MODE) {
        put_index_mode(printer, bits);
    } else if (opcode->immediate != KILN_IMMEDIATE_HARDWARE_REGISTER) {
        bool decimal = opcode->immediate == KILN_IMMEDIATE_TARGET ||
                       (opcode->encoding == KILN_SOPP && opcode->immediate != KILN_IMMEDIATE_BITS && bits <= 64);
        kiln_next_operand(printer);
        kiln_put(printer, decimal ? "%u" : "0x%x", bits);
    }
}
