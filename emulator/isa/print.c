#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/macros.h"
#include "emulator/bits.h"
#include "emulator/isa/layout.h"

/* Fault reports are written with this, so it allocates nothing. */
struct printer {
    const struct kiln_instruction *instruction;
    struct kiln_instruction_text out;
    unsigned operand_count;
};

KILN_PRINTF(2) static void put(struct printer *printer, const char *format, ...)
{
    size_t used = strlen(printer->out.text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(printer->out.text + used, sizeof printer->out.text - used, format, arguments);
    va_end(arguments);
}

static void put_flag(struct printer *printer, bool is_set, const char *name)
{
    if (is_set)
        put(printer, " %s", name);
}

static void next_operand(struct printer *printer)
{
    put(printer, printer->operand_count++ ? ", " : " ");
}

static void put_range(struct printer *printer, const char *file, unsigned first, unsigned count)
{
    if (count == 1)
        put(printer, "%s%u", file, first);
    else
        put(printer, "%s[%u:%u]", file, first, first + count - 1);
}

static void put_sgprs(struct printer *printer, unsigned first, unsigned count)
{
    static const char *const pairs[KILN_SGPR_COUNT / 2] = {[KILN_FLAT_SCRATCH / 2] = "flat_scratch",
                                                           [KILN_XNACK_MASK / 2] = "xnack_mask",
                                                           [KILN_VCC / 2] = "vcc",
                                                           [KILN_EXEC / 2] = "exec"};
    if (pairs[first / 2])
        put(printer, "%s%s", pairs[first / 2], count > 1 ? "" : first % 2 ? "_hi" : "_lo");
    else if (first == KILN_M0 || first == KILN_NULL)
        put(printer, first == KILN_M0 ? "m0" : "null");
    else if (first >= KILN_TTMP)
        put_range(printer, "ttmp", first - KILN_TTMP, count);
    else
        put_range(printer, "s", first, count);
}

/* NULL unless the bits are those of an inline floating-point constant. */
static const char *float_name(const struct kiln_operand *operand)
{
    static const char *const names[KILN_INLINE_FLOAT_COUNT] = {"0.5",  "-0.5", "1.0",  "-1.0",      "2.0",
                                                               "-2.0", "4.0",  "-4.0", "0.15915494"};
    for (unsigned i = 0; i < KILN_INLINE_FLOAT_COUNT; i++) {
        if (operand->value == kiln_inline_float(operand->type, i))
            return operand->value > UINT32_MAX && i == KILN_INLINE_FLOAT_COUNT - 1 ? "0.15915494309189532" : names[i];
    }
    return NULL;
}

static void put_constant(struct printer *printer, const struct kiln_operand *operand)
{
    int64_t integer = operand->dwords == 2 ? (int64_t)operand->value : (int32_t)operand->value;
    bool is_small = integer >= -16 && integer <= 64, could_be_inline = is_small || float_name(operand);
    const struct kiln_opcode *opcode = printer->instruction->opcode;
    bool is_marked = opcode->encoding != KILN_SOPK && (is_small || !opcode->in_one_lane || operand->type != KILN_F16);
    uint32_t word = (uint32_t)(operand->type == KILN_F64 ? operand->value >> 32 : operand->value);
    if (operand->is_literal && could_be_inline && is_marked)
        put(printer, "lit(0x%x)", word);
    else if (is_small)
        put(printer, "%" PRId64, integer);
    else if (could_be_inline && (is_marked || !operand->is_literal))
        put(printer, "%s", float_name(operand));
    else
        put(printer, "0x%x", kiln_type_bytes(operand->type) == 2 ? (uint16_t)word : word);
}

static void put_value(struct printer *printer, const struct kiln_operand *operand)
{
    static const char *const apertures[] = {"shared_base", "shared_limit", "private_base", "private_limit"};
    static const char *const conditions[] = {"vccz", "execz", "scc"};
    unsigned number = operand->number;
    if (operand->kind == KILN_ABSENT)
        put(printer, "off");
    else if (operand->kind == KILN_SGPR || (operand->kind == KILN_CONSTANT && number == KILN_NULL))
        put_sgprs(printer, number, operand->dwords);
    else if (operand->kind == KILN_VGPR)
        put_range(printer, number < KILN_FIRST_AGPR ? "v" : "a", number % KILN_FIRST_AGPR, operand->dwords);
    else if (operand->kind == KILN_CONSTANT)
        put_constant(printer, operand);
    else
        put(printer, "src_%s",
            number >= KILN_VCCZ ? conditions[number - KILN_VCCZ] : apertures[number - KILN_SHARED_BASE]);
}

static const char *half_suffix(const struct kiln_instruction *instruction, const struct kiln_operand *operand)
{
    bool names_half = instruction->layout->has_true16 && instruction->opcode->encoding == KILN_VALU &&
                      instruction->form != KILN_FORM_PACKED && operand->kind == KILN_VGPR &&
                      kiln_type_bytes(operand->type) == 2;
    return !names_half ? "" : operand->op_sel ? ".h" : ".l";
}

static void put_operand_or_off(struct printer *printer, const struct kiln_operand *operand)
{
    const struct kiln_instruction *instruction = printer->instruction;
    bool negate = operand->negate && (instruction->form != KILN_FORM_PACKED || instruction->opcode->mixed);
    bool spell_negation =
        negate && operand->kind == KILN_CONSTANT && operand->number != KILN_NULL && !operand->absolute;
    const char *bar = operand->absolute ? "|" : "";
    next_operand(printer);
    put(printer, "%s%s", operand->sign_extend ? "sext(" : spell_negation ? "neg(" : negate ? "-" : "", bar);
    put_value(printer, operand);
    put(printer, "%s%s%s", half_suffix(instruction, operand), bar, operand->sign_extend || spell_negation ? ")" : "");
}

static void put_operand(struct printer *printer, const struct kiln_operand *operand)
{
    if (operand->kind != KILN_ABSENT)
        put_operand_or_off(printer, operand);
}

static unsigned part_of(unsigned bits, struct kiln_bit_field field)
{
    return bits >> field.first & ((1U << field.width) - 1);
}

static void put_counters(struct printer *printer, unsigned bits)
{
    static const char *const names[] = {"vmcnt", "expcnt", "lgkmcnt"};
    const struct kiln_layout *layout = printer->instruction->layout;
    unsigned counts[2][3];
    for (unsigned i = 0; i < 2; i++, bits = UINT16_MAX) {
        counts[i][0] = part_of(bits, layout->counters.vector) | part_of(bits, layout->counters.vector_high)
                                                                    << layout->counters.vector.width;
        counts[i][1] = part_of(bits, layout->counters.exports);
        counts[i][2] = part_of(bits, layout->counters.scalar);
    }
    for (unsigned i = 0; i < 3; i++) {
        if (counts[0][i] != counts[1][i] || memcmp(counts[0], counts[1], sizeof counts[0]) == 0)
            put(printer, " %s(%u)", names[i], counts[0][i]);
    }
}

static void put_delays(struct printer *printer, unsigned bits)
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
            put(printer, "%s%s(%s)", printer->operand_count++ ? " | " : " ", names[i], values[i]);
    }
    put_flag(printer, !printer->operand_count, "0");
}

static void put_dependencies(struct printer *printer, unsigned bits)
{
    static const struct {
        const char *name;
        struct kiln_bit_field field;
    } counters[] = {{"hold_cnt", {7, 1}}, {"sa_sdst", {0, 1}}, {"va_vdst", {12, 4}}, {"va_sdst", {9, 3}},
                    {"va_ssrc", {8, 1}},  {"va_vcc", {1, 1}},  {"vm_vsrc", {2, 3}}};
    bool counts_holds = printer->instruction->layout->counts_holds;
    unsigned used = counts_holds ? 0xff9f : 0xff1f;
    if (bits & ~used)
        put(printer, " 0x%x", bits);
    for (size_t i = !counts_holds; i < KILN_COUNT(counters) && !(bits & ~used); i++) {
        if (bits == used || part_of(~bits, counters[i].field))
            put(printer, " depctr_%s(%u)", counters[i].name, part_of(bits, counters[i].field));
    }
}

static void put_message(struct printer *printer, unsigned bits)
{
    next_operand(printer);
    put(printer, "sendmsg(%s)",
        bits == KILN_MESSAGE_INTERRUPT    ? "MSG_INTERRUPT"
        : bits == KILN_MESSAGE_FREE_VGPRS ? "MSG_DEALLOC_VGPRS"
        : bits == KILN_MESSAGE_DOORBELL   ? "MSG_RTN_GET_DOORBELL"
        : bits == KILN_MESSAGE_REAL_TIME  ? "MSG_RTN_GET_REALTIME"
                                          : "0, 0, 0");
}

static void put_hardware_register(struct printer *printer, unsigned bits)
{
    unsigned id = bits & 63, first = bits >> 6 & 31, width = (bits >> 11) + 1;
    next_operand(printer);
    put(printer, "hwreg(HW_REG_%s", printer->instruction->layout->registers[id].name);
    if (first != 0 || width != 32)
        put(printer, ", %u, %u", first, width);
    put(printer, ")");
}

static void put_index_mode(struct printer *printer, unsigned bits)
{
    static const char *const names[] = {"SRC0", "SRC1", "SRC2", "DST"};
    next_operand(printer);
    put(printer, "gpr_idx(");
    for (unsigned i = 0; i < KILN_COUNT(names); i++) {
        if (bits >> i & 1)
            put(printer, "%s%s", names[i], (bits & 15) >> (i + 1) ? "," : "");
    }
    put(printer, ")");
}

static void put_scalar(struct printer *printer)
{
    const struct kiln_instruction *instruction = printer->instruction;
    const struct kiln_opcode *opcode = instruction->opcode;
    unsigned bits = (unsigned)instruction->offset;
    put_operand(printer, &instruction->result);
    if (opcode->immediate == KILN_IMMEDIATE_HARDWARE_REGISTER)
        put_hardware_register(printer, bits);
    if (opcode->sources[0] && !opcode->accumulates)
        put_operand(printer, &instruction->sources[0]);

    if (opcode->immediate == KILN_IMMEDIATE_NONE) {
        put_operand(printer, &instruction->sources[1]);
        if (bits)
            put(printer, " %u", bits);
    } else if (opcode->immediate == KILN_IMMEDIATE_COUNTERS) {
        put_counters(printer, bits);
    } else if (opcode->immediate == KILN_IMMEDIATE_MESSAGE || opcode->immediate == KILN_IMMEDIATE_QUESTION) {
        put_message(printer, bits);
    } else if (opcode->immediate == KILN_IMMEDIATE_DELAYS) {
        put_delays(printer, bits);
    } else if (opcode->immediate == KILN_IMMEDIATE_DEPENDENCIES) {
        put_dependencies(printer, bits);
    } else if (opcode->immediate == KILN_IMMEDIATE_BARRIER) {
        put(printer, opcode->encoding == KILN_SOP1 ? " -1" : " 0xffff");
    } else if (opcode->immediate == KILN_IMMEDIATE_INDEX_MODE) {
        put_index_mode(printer, bits);
    } else if (opcode->immediate != KILN_IMMEDIATE_HARDWARE_REGISTER) {
        bool decimal = opcode->immediate == KILN_IMMEDIATE_TARGET ||
                       (opcode->encoding == KILN_SOPP && opcode->immediate != KILN_IMMEDIATE_BITS && bits <= 64);
        next_operand(printer);
        put(printer, decimal ? "%u" : "0x%x", bits);
    }
}

static void put_hint(struct printer *printer)
{
    static const char *const loads[8] = {"", "NT", "HT", "LU", "NT_RT", "RT_NT", "NT_HT"};
    static const char *const stores[8] = {"", "NT", "HT", "WB", "NT_RT", "RT_NT", "NT_HT", "NT_WB"};
    static const char *const atomics[8] = {"",           "RETURN",     "NT",         "NT_RETURN",
                                           "CASCADE_RT", "CASCADE_RT", "CASCADE_NT", "CASCADE_NT"};
    enum { LAST_USE = 3, CASCADE = 4 };
    const struct kiln_instruction *instruction = printer->instruction;
    const struct kiln_opcode *opcode = instruction->opcode;
    unsigned hint = instruction->hint;
    const char *name = hint == LAST_USE && instruction->scope == KILN_SCOPE_SYSTEM
                           ? "BYPASS"
                           : (opcode->sources[1] ? stores : loads)[hint];
    if (opcode->result && opcode->sources[1] && hint >= CASCADE && instruction->scope < KILN_SCOPE_DEVICE)
        put(printer, " th:TH_ATOMIC_0x%x", hint);
    else if (opcode->result && opcode->sources[1])
        put(printer, " th:TH_ATOMIC_%s", atomics[hint]);
    else if (name)
        put(printer, " th:TH_%s_%s", opcode->sources[1] ? "STORE" : "LOAD", name);
    else
        put(printer, " th:0x%x", hint);
}

static void put_policy(struct printer *printer)
{
    static const char *const scopes[] = {"CU", "SE", "DEV", "SYS"};
    const struct kiln_instruction *instruction = printer->instruction;
    const char *const *names = instruction->layout->policy_names;
    put_flag(printer, instruction->glc, instruction->opcode->encoding == KILN_SMEM ? "glc" : names[0]);
    put_flag(printer, instruction->slc, names[1]);
    put_flag(printer, instruction->dlc, names[2]);
    if (instruction->hint)
        put_hint(printer);
    if (instruction->scope)
        put(printer, " scope:SCOPE_%s", scopes[instruction->scope]);
}

static void put_scalar_memory(struct printer *printer)
{
    const struct kiln_instruction *instruction = printer->instruction;
    int32_t offset = instruction->offset;
    put_operand(printer, &instruction->result);
    put_operand(printer, &instruction->resource);
    if (instruction->opcode->sources[0]) {
        put(printer, ", %s0x%x", offset < 0 ? "-" : "", (unsigned)(offset < 0 ? -offset : offset));
        put_operand(printer, &instruction->auxiliary);
        put(printer, instruction->dmask > 64 ? ", 0x%x" : ", %u", instruction->dmask);
        return;
    }
    put_operand(printer, &instruction->auxiliary);
    if (instruction->has_offset && !offset && instruction->layout->spells_no_offset_null)
        put(printer, ", null");
    else if (instruction->has_offset || (instruction->resource.kind && instruction->layout->spells_every_offset))
        put(printer, "%s%s0x%x", instruction->auxiliary.kind ? " offset:" : ", ", offset < 0 ? "-" : "",
            (unsigned)(offset < 0 ? -offset : offset));
    put_policy(printer);
}

static void put_bit_list(struct printer *printer, const char *name, unsigned bits, unsigned count, bool usual)
{
    if (bits == (usual ? (1U << count) - 1 : 0))
        return;
    for (unsigned i = 0; i < count; i++)
        put(printer, "%s%s%s%u", i ? "" : " ", i ? "" : name, i ? "," : ":[", bits >> i & 1);
    put(printer, "]");
}

static void put_half_selections(struct printer *printer)
{
    const struct kiln_instruction *instruction = printer->instruction;
    unsigned count = 0, op_sel = 0, op_sel_hi = 0, negate = 0, negate_hi = 0;
    for (; count < 3 && instruction->sources[count].kind; count++) {
        const struct kiln_operand *source = &instruction->sources[count];
        op_sel |= (unsigned)source->op_sel << count;
        op_sel_hi |= (unsigned)source->op_sel_hi << count;
        negate |= (unsigned)source->negate << count;
        negate_hi |= (unsigned)source->negate_hi << count;
    }
    enum kiln_operation operation = instruction->opcode->operation;
    count += instruction->opcode->accumulates;
    if (operation == KILN_OP_PERMUTE_ROW || operation == KILN_OP_PERMUTE_OTHER_ROW)
        put_bit_list(printer, "op_sel", op_sel & 3, 2, false);
    else if (instruction->form == KILN_FORM_E64 && operation != KILN_OP_SELECT)
        put_bit_list(printer, "op_sel", op_sel | (unsigned)instruction->result.op_sel << count,
                     count + !instruction->opcode->writes_exec, false);
    if (instruction->form != KILN_FORM_PACKED || instruction->opcode->reads_agpr || instruction->opcode->writes_agpr)
        return;
    put_bit_list(printer, "op_sel", op_sel, count, false);
    put_bit_list(printer, "op_sel_hi", op_sel_hi, count, !instruction->opcode->mixed);
    put_bit_list(printer, "neg_lo", instruction->opcode->mixed ? 0 : negate, count, false);
    put_bit_list(printer, "neg_hi", negate_hi, count, false);
}

static void put_conversion_parts(struct printer *printer)
{
    const struct kiln_instruction *instruction = printer->instruction;
    const struct kiln_operand *byte =
        instruction->result.type == KILN_U8 ? &instruction->result : &instruction->sources[0];
    unsigned bits = (unsigned)instruction->offset;
    unsigned count =
        1U + !!instruction->sources[1].kind + (instruction->sources[2].kind || instruction->result.type == KILN_U8);
    if (instruction->layout->has_true16 && byte->type == KILN_U8) {
        if (byte->part % KILN_DWORD)
            put(printer, " byte_sel:%u", byte->part);
    } else {
        put_bit_list(printer, "op_sel", (unsigned)kiln_field(bits, 0, count) | bits >> 3 << count, count + 1, false);
    }
}

static void put_sdwa(struct printer *printer)
{
    static const char *const parts[] = {"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"};
    static const char *const unused[] = {"PAD", "SEXT", "PRESERVE"};
    const struct kiln_instruction *instruction = printer->instruction;
    if (instruction->result.kind && instruction->opcode->operation != KILN_OP_CONVERT)
        put(printer, " dst_sel:%s dst_unused:UNUSED_%s", parts[instruction->result.part],
            unused[instruction->unused_bits]);
    for (unsigned i = 0; i < 2 && instruction->sources[i].kind; i++)
        put(printer, " src%u_sel:%s", i, parts[instruction->sources[i].part]);
}

static void put_dpp(struct printer *printer)
{
    static const struct {
        const char *name;
        unsigned count, width; /* of the numbers that follow */
    } patterns[] = {
        [KILN_DPP_QUAD_PERMUTE] = {"quad_perm", 4, 2},
        [KILN_DPP_OCTET_PERMUTE] = {"dpp8", 8, 3},
        [KILN_DPP_ROW_SHIFT_LEFT] = {"row_shl", 1, 4},
        [KILN_DPP_ROW_SHIFT_RIGHT] = {"row_shr", 1, 4},
        [KILN_DPP_ROW_ROTATE_RIGHT] = {"row_ror", 1, 4},
        [KILN_DPP_ROW_MIRROR] = {"row_mirror", 0, 0},
        [KILN_DPP_ROW_HALF_MIRROR] = {"row_half_mirror", 0, 0},
        [KILN_DPP_ROW_SHARE] = {"row_share", 1, 4},
        [KILN_DPP_ROW_XOR] = {"row_xmask", 1, 4},
        [KILN_DPP_WAVE_SHIFT_LEFT] = {"wave_shl:1", 0, 0},
        [KILN_DPP_WAVE_ROTATE_LEFT] = {"wave_rol:1", 0, 0},
        [KILN_DPP_WAVE_SHIFT_RIGHT] = {"wave_shr:1", 0, 0},
        [KILN_DPP_WAVE_ROTATE_RIGHT] = {"wave_ror:1", 0, 0},
        [KILN_DPP_BROADCAST_15] = {"row_bcast:15", 0, 0},
        [KILN_DPP_BROADCAST_31] = {"row_bcast:31", 0, 0},
    };
    const struct kiln_dpp *dpp = &printer->instruction->dpp;
    unsigned count = patterns[dpp->pattern].count, width = patterns[dpp->pattern].width;
    bool is_broadcast = dpp->pattern == KILN_DPP_ROW_SHARE && !printer->instruction->layout->has_dpp8;
    put(printer, " %s", is_broadcast ? "row_newbcast" : patterns[dpp->pattern].name);
    for (unsigned i = 0; i < count; i++)
        put(printer, "%s%u%s",
            i           ? ","
            : count > 1 ? ":["
                        : ":",
            (unsigned)kiln_field(dpp->control, i * width, width), i && i == count - 1 ? "]" : "");
    if (dpp->pattern != KILN_DPP_OCTET_PERMUTE) {
        put(printer, " row_mask:0x%x bank_mask:0x%x", dpp->row_mask, dpp->bank_mask);
        put_flag(printer, dpp->bound_control, "bound_ctrl:1");
    }
    put_flag(printer, dpp->fetches_inactive, "fi:1");
}

static const char *suffix_of(const struct kiln_instruction *instruction)
{
    if (instruction->has_dpp && instruction->form == KILN_FORM_E32)
        return instruction->result.kind ? "_dpp" : "";
    if (instruction->has_dpp)
        return "_e64_dpp";
    if (instruction->form == KILN_FORM_SDWA)
        return instruction->result.kind || instruction->layout->has_scalar_sdwa ? "_sdwa" : "";
    return !instruction->has_two_forms ? "" : instruction->form == KILN_FORM_E32 ? "_e32" : "_e64";
}

static void put_vector(struct printer *printer)
{
    static const char *const scales[] = {"", " mul:2", " mul:4", " div:2"};
    const struct kiln_instruction *instruction = printer->instruction;
    put(printer, "%s", suffix_of(instruction));
    put_operand(printer, &instruction->result);
    if (!(instruction->opcode->writes_exec && instruction->layout->cmpx_writes_exec_only))
        put_operand(printer, &instruction->mask_result);
    for (unsigned i = 0; i < 3; i++) {
        if (i && i == instruction->opcode->literal)
            put(printer, ", 0x%" PRIx64, instruction->sources[i].value);
        else if (instruction->sources[i].type != KILN_MASK || instruction->form != KILN_FORM_DUAL)
            put_operand(printer, &instruction->sources[i]);
    }
    if (instruction->opcode->operation == KILN_OP_TRUTH_TABLE && instruction->offset)
        put(printer, instruction->offset > 10 ? " bitop3:0x%x" : " bitop3:%u", (unsigned)instruction->offset);
    if (instruction->opcode->operation == KILN_OP_CONVERT)
        put_conversion_parts(printer);
    else
        put_half_selections(printer);
    put_flag(printer, instruction->clamp, "clamp");
    put(printer, "%s", scales[instruction->output_scale]);
    if (instruction->form == KILN_FORM_SDWA)
        put_sdwa(printer);
    if (instruction->has_dpp)
        put_dpp(printer);
}

static void put_offset(struct printer *printer, const char *name, int32_t offset)
{
    if (offset)
        put(printer, " %s:%" PRId32, name, offset);
}

static void put_mfma_fields(struct printer *printer)
{
    const struct kiln_instruction *it = printer->instruction;
    if (it->resource.kind) {
        put_bit_list(printer, "op_sel", it->resource.op_sel + 2U * it->auxiliary.op_sel, 3, false);
        put(printer, " op_sel_hi:[%u,%u,0]", it->resource.op_sel_hi, it->auxiliary.op_sel_hi);
    }
    put_offset(printer, "cbsz", it->matrix.cbsz);
    put_offset(printer, "abid", it->matrix.abid);
    if (it->opcode->result == KILN_F64 && it->layout->matrix_unit == KILN_UNIT_CDNA3)
        put_bit_list(printer, "neg", it->matrix.blgp, 3, false);
    else
        put_offset(printer, "blgp", it->matrix.blgp);
}

static void put_matrix(struct printer *printer)
{
    const struct kiln_instruction *it = printer->instruction;
    unsigned negate = 0, negate_hi = 0;
    put(printer, it->resource.kind ? "v_mfma_scale%s" : "%s", it->name + (it->resource.kind ? strlen("v_mfma") : 0));
    put_operand(printer, &it->result);
    for (unsigned i = 0; i < 3; i++) {
        put_operand(printer, &it->sources[i]);
        negate |= (unsigned)it->sources[i].negate << i;
        negate_hi |= (unsigned)it->sources[i].negate_hi << i;
    }
    put_operand(printer, &it->resource);
    put_operand(printer, &it->auxiliary);
    if (!kiln_unit_is_rdna(it->layout->matrix_unit)) {
        put_mfma_fields(printer);
        return;
    }
    put_offset(printer, "index_key", it->matrix.index_set);
    put_bit_list(printer, "op_sel", 4U * it->sources[2].op_sel, 3, false);
    put_bit_list(printer, "neg_lo", negate, 3, false);
    put_bit_list(printer, "neg_hi", negate_hi, 3, false);
    put_flag(printer, it->clamp, "clamp");
}

static void put_swizzle(struct printer *printer, unsigned bits)
{
    unsigned keep = bits & 31, set = bits >> 5 & 31, flip = bits >> 10 & 31, group = 32 - keep;
    bool is_after_gfx8 = !printer->instruction->layout->lacks_op_sel;
    if (bits >> 8 == 0x80) {
        put(printer, "swizzle(QUAD_PERM,%u,%u,%u,%u)", bits & 3, bits >> 2 & 3, bits >> 4 & 3, bits >> 6 & 3);
    } else if (bits >= 0xe000 && is_after_gfx8) {
        put(printer, "swizzle(FFT,%u)", keep);
    } else if (bits >= 0xc000 && is_after_gfx8) {
        put(printer, "swizzle(ROTATE,%u,%u)", flip & 1, set);
    } else if (bits >> 15) {
        put(printer, "%u", bits);
    } else if (keep == 31 && !set && kiln_count_ones(flip) == 1) {
        put(printer, "swizzle(SWAP,%u)", flip);
    } else if (keep == 31 && !set && flip && kiln_count_ones(flip + 1) == 1) {
        put(printer, "swizzle(REVERSE,%u)", flip + 1);
    } else if (group > 1 && kiln_count_ones(group) == 1 && set < group && !flip) {
        put(printer, "swizzle(BROADCAST,%u,%u)", group, set);
    } else {
        unsigned from_zeros = set ^ flip, from_ones = (keep | set) ^ flip;
        put(printer, "swizzle(BITMASK_PERM,\"");
        for (unsigned i = 5; i--;)
            put(printer, "%c", "0pi1"[(from_zeros >> i & 1) * 2 + (from_ones >> i & 1)]);
        put(printer, "\")");
    }
}

static void put_data_share(struct printer *printer)
{
    const struct kiln_instruction *instruction = printer->instruction;
    put_operand(printer, &instruction->result);
    for (unsigned i = 0; i < 3; i++)
        put_operand(printer, &instruction->sources[i]);
    if (instruction->opcode->pair_stride) {
        put_offset(printer, "offset0", instruction->offset & 255);
        put_offset(printer, "offset1", instruction->offset >> 8);
    } else if (instruction->opcode->operation == KILN_OP_SWIZZLE && instruction->offset) {
        put(printer, " offset:");
        put_swizzle(printer, (unsigned)instruction->offset);
    } else {
        put_offset(printer, "offset", instruction->offset);
    }
}

static void put_address(struct printer *printer)
{
    const struct kiln_instruction *instruction = printer->instruction;
    if (instruction->listed_count < 2) {
        put_operand_or_off(printer, &instruction->sources[0]);
        return;
    }
    for (unsigned i = 0; i < instruction->listed_count; i++)
        put(printer, ", %sv%u", i ? "" : "[", instruction->listed[i]);
    put(printer, "]");
}

static void put_vector_memory(struct printer *printer)
{
    static const char *const dimensions[] = {"1D", "2D", "3D", [KILN_1D_ARRAY] = "1D_ARRAY", "2D_ARRAY"};
    const struct kiln_instruction *instruction = printer->instruction;
    enum kiln_encoding encoding = instruction->opcode->encoding;
    struct kiln_operand data = instruction->sources[1];
    data.dwords = (uint8_t)(data.dwords + instruction->sources[2].dwords);
    bool has_descriptor = encoding == KILN_MUBUF || encoding == KILN_MIMG;

    put_operand(printer, has_descriptor && data.kind ? &data : &instruction->result);
    put_address(printer);
    if (!has_descriptor)
        put_operand(printer, &data);
    if (encoding != KILN_FLAT)
        put_operand_or_off(printer, &instruction->resource);
    put_operand(printer, &instruction->auxiliary);
    if (encoding == KILN_MIMG && instruction->dmask)
        put(printer, " dmask:0x%x", instruction->dmask);
    if (encoding == KILN_MIMG && instruction->layout->image.dimension.width)
        put(printer, " dim:SQ_RSRC_IMG_%s", dimensions[instruction->dimension]);
    put_flag(printer, instruction->unorm, "unorm");
    put_flag(printer, instruction->idxen, "idxen");
    put_flag(printer, instruction->offen, "offen");
    put_offset(printer, "offset", instruction->offset);
    put_policy(printer);
    put_flag(printer, instruction->to_lds && !instruction->opcode->to_lds, "lds");
    put_flag(printer, instruction->a16, "a16");
    put_flag(printer, instruction->da && instruction->layout->image.da.width, "da");
    put_flag(printer, encoding == KILN_MIMG && instruction->d16, "d16");
}

static void put_instruction(struct printer *printer, const struct kiln_instruction *instruction)
{
    enum kiln_encoding encoding = instruction->opcode->encoding;
    printer->instruction = instruction;
    printer->operand_count = 0;
    if (instruction->opcode->operation == KILN_OP_MULTIPLY_MATRICES) {
        put_matrix(printer);
        return;
    }
    put(printer, "%s", instruction->name);
    if (encoding == KILN_VALU || instruction->opcode->in_one_lane)
        put_vector(printer);
    else if (encoding == KILN_SMEM)
        put_scalar_memory(printer);
    else if (kiln_encoding_is_scalar(encoding))
        put_scalar(printer);
    else if (encoding == KILN_DS)
        put_data_share(printer);
    else if (instruction->opcode->operation != KILN_OP_FENCE)
        put_vector_memory(printer);
    else if (instruction->layout->fences_have_scopes)
        put_policy(printer);
}

struct kiln_instruction_text kiln_instruction_text(const struct kiln_instruction *instruction)
{
    struct printer printer = {0};
    put_instruction(&printer, instruction);
    if (instruction->has_partner) {
        put(&printer, " :: ");
        put_instruction(&printer, instruction + 1);
    }
    return printer.out;
}
