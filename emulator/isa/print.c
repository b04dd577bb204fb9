#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/macros.h"
#include "emulator/bits.h"
#include "emulator/isa/instruction.h"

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
    else if (first >= KILN_M0)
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
            return operand->dwords == 2 && i == KILN_INLINE_FLOAT_COUNT - 1 ? "0.15915494309189532" : names[i];
    }
    return NULL;
}

static void put_constant(struct printer *printer, const struct kiln_operand *operand)
{
    int64_t integer = operand->dwords == 2 ? (int64_t)operand->value : (int32_t)operand->value;
    if (integer >= -16 && integer <= 64)
        put(printer, "%" PRId64, integer);
    else if (float_name(operand))
        put(printer, "%s", float_name(operand));
    else if (kiln_type_bytes(operand->type) == 2)
        put(printer, "0x%x", (uint16_t)operand->value);
    else
        put(printer, "0x%x", (uint32_t)(operand->type == KILN_F64 ? operand->value >> 32 : operand->value));
}

static void put_value(struct printer *printer, const struct kiln_operand *operand)
{
    static const char *const apertures[] = {"shared_base", "shared_limit", "private_base", "private_limit"};
    static const char *const conditions[] = {"vccz", "execz", "scc"};
    unsigned number = operand->number;
    if (operand->kind == KILN_ABSENT)
        put(printer, "off");
    else if (operand->kind == KILN_SGPR)
        put_sgprs(printer, number, operand->dwords);
    else if (operand->kind == KILN_VGPR)
        put_range(printer, "v", number, operand->dwords);
    else if (operand->kind == KILN_CONSTANT)
        put_constant(printer, operand);
    else
        put(printer, "src_%s",
            number >= KILN_VCCZ ? conditions[number - KILN_VCCZ] : apertures[number - KILN_SHARED_BASE]);
}

static void put_operand_or_off(struct printer *printer, const struct kiln_operand *operand)
{
    const struct kiln_instruction *instruction = printer->instruction;
    bool negate = operand->negate && (instruction->form != KILN_FORM_PACKED || instruction->opcode->mixed);
    bool spell_negation = negate && operand->kind == KILN_CONSTANT && !operand->absolute;
    const char *bar = operand->absolute ? "|" : "";
    next_operand(printer);
    put(printer, "%s%s", operand->sign_extend ? "sext(" : spell_negation ? "neg(" : negate ? "-" : "", bar);
    put_value(printer, operand);
    put(printer, "%s%s", bar, operand->sign_extend || spell_negation ? ")" : "");
}

static void put_operand(struct printer *printer, const struct kiln_operand *operand)
{
    if (operand->kind != KILN_ABSENT)
        put_operand_or_off(printer, operand);
}

static void put_counters(struct printer *printer, unsigned bits)
{
    unsigned vector = (bits & 15) | (bits >> 14) << 4, exports = bits >> 4 & 7, scalar = bits >> 8 & 15;
    bool none = vector == 63 && exports == 7 && scalar == 15;
    if (none || vector != 63)
        put(printer, " vmcnt(%u)", vector);
    if (none || exports != 7)
        put(printer, " expcnt(%u)", exports);
    if (none || scalar != 15)
        put(printer, " lgkmcnt(%u)", scalar);
}

static void put_hardware_register(struct printer *printer, unsigned bits)
{
    static const char *const names[64] = {[1] = "MODE", "STATUS",    "TRAPSTS", "HW_ID",
                                          "GPR_ALLOC",  "LDS_ALLOC", "IB_STS",  [15] = "SH_MEM_BASES",
                                          "TBA_LO",     "TBA_HI",    "TMA_LO",  "TMA_HI"};
    unsigned id = bits & 63, first = bits >> 6 & 31, width = (bits >> 11) + 1;
    next_operand(printer);
    if (names[id])
        put(printer, "hwreg(HW_REG_%s", names[id]);
    else
        put(printer, "hwreg(%u", id);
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
    } else if (opcode->immediate == KILN_IMMEDIATE_MESSAGE) {
        put(printer, " sendmsg(%s)", bits ? "MSG_INTERRUPT" : "0, 0, 0");
    } else if (opcode->immediate == KILN_IMMEDIATE_INDEX_MODE) {
        put_index_mode(printer, bits);
    } else if (opcode->immediate != KILN_IMMEDIATE_HARDWARE_REGISTER) {
        bool decimal = opcode->immediate == KILN_IMMEDIATE_TARGET || (opcode->encoding == KILN_SOPP && bits <= 64);
        next_operand(printer);
        put(printer, decimal ? "%u" : "0x%x", bits);
    }
}

static void put_scalar_memory(struct printer *printer)
{
    const struct kiln_instruction *instruction = printer->instruction;
    int32_t offset = instruction->offset;
    put_operand(printer, &instruction->result);
    put_operand(printer, &instruction->resource);
    put_operand(printer, &instruction->auxiliary);
    if (instruction->has_offset)
        put(printer, "%s%s0x%x", instruction->auxiliary.kind ? " offset:" : ", ", offset < 0 ? "-" : "",
            (unsigned)(offset < 0 ? -offset : offset));
    put_flag(printer, instruction->glc, "glc");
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
    if (instruction->form != KILN_FORM_PACKED) {
        put_bit_list(printer, "op_sel", op_sel | (unsigned)instruction->result.op_sel << count, count + 1, false);
        return;
    }
    put_bit_list(printer, "op_sel", op_sel, count, false);
    put_bit_list(printer, "op_sel_hi", op_sel_hi, count, !instruction->opcode->mixed);
    put_bit_list(printer, "neg_lo", instruction->opcode->mixed ? 0 : negate, count, false);
    put_bit_list(printer, "neg_hi", negate_hi, count, false);
}

static void put_sdwa(struct printer *printer)
{
    static const char *const parts[] = {"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"};
    static const char *const unused[] = {"PAD", "SEXT", "PRESERVE"};
    const struct kiln_instruction *instruction = printer->instruction;
    if (instruction->result.kind)
        put(printer, " dst_sel:%s dst_unused:UNUSED_%s", parts[instruction->result.part],
            unused[instruction->unused_bits]);
    for (unsigned i = 0; i < 2 && instruction->sources[i].kind; i++)
        put(printer, " src%u_sel:%s", i, parts[instruction->sources[i].part]);
}

static void put_dpp(struct printer *printer)
{
    static const char *const names[] = {"quad_perm",  "row_shl",         "row_shr",      "row_ror",
                                        "wave_shl:1", "wave_rol:1",      "wave_shr:1",   "wave_ror:1",
                                        "row_mirror", "row_half_mirror", "row_bcast:15", "row_bcast:31"};
    const struct kiln_instruction *instruction = printer->instruction;
    unsigned control = instruction->dpp_control;
    enum kiln_dpp_pattern pattern = kiln_dpp_pattern(control);
    put(printer, " %s", names[pattern]);
    if (pattern == KILN_DPP_QUAD_PERMUTE)
        put(printer, ":[%u,%u,%u,%u]", control & 3, control >> 2 & 3, control >> 4 & 3, control >> 6);
    else if (pattern <= KILN_DPP_ROW_ROTATE_RIGHT)
        put(printer, ":%u", control & 15);
    put(printer, " row_mask:0x%x bank_mask:0x%x", instruction->row_mask, instruction->bank_mask);
    put_flag(printer, instruction->bound_control, "bound_ctrl:1");
}

static void put_vector(struct printer *printer)
{
    static const char *const suffixes[] = {"_e32", "_e64", "", "_sdwa", "_dpp"};
    static const char *const scales[] = {"", " mul:2", " mul:4", " div:2"};
    const struct kiln_instruction *instruction = printer->instruction;
    if (instruction->has_two_forms)
        put(printer, "%s", suffixes[instruction->form]);
    put_operand(printer, &instruction->result);
    put_operand(printer, &instruction->mask_result);
    for (unsigned i = 0; i < 3; i++) {
        if (i && i == instruction->opcode->literal)
            put(printer, ", 0x%" PRIx64, instruction->sources[i].value);
        else
            put_operand(printer, &instruction->sources[i]);
    }
    put_half_selections(printer);
    put_flag(printer, instruction->clamp, "clamp");
    put(printer, "%s", scales[instruction->output_scale]);
    if (instruction->form == KILN_FORM_SDWA)
        put_sdwa(printer);
    if (instruction->form == KILN_FORM_DPP)
        put_dpp(printer);
}

static void put_swizzle(struct printer *printer, unsigned bits)
{
    unsigned keep = bits & 31, set = bits >> 5 & 31, flip = bits >> 10 & 31, group = 32 - keep;
    if (bits >> 8 == 0x80) {
        put(printer, "swizzle(QUAD_PERM,%u,%u,%u,%u)", bits & 3, bits >> 2 & 3, bits >> 4 & 3, bits >> 6 & 3);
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

static void put_offset(struct printer *printer, const char *name, int32_t offset)
{
    if (offset)
        put(printer, " %s:%" PRId32, name, offset);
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

static void put_vector_memory(struct printer *printer)
{
    const struct kiln_instruction *instruction = printer->instruction;
    enum kiln_encoding encoding = instruction->opcode->encoding;
    struct kiln_operand data = instruction->sources[1];
    data.dwords = (uint8_t)(data.dwords + instruction->sources[2].dwords);
    bool has_descriptor = encoding == KILN_MUBUF || encoding == KILN_MIMG;

    put_operand(printer, has_descriptor && data.kind ? &data : &instruction->result);
    put_operand_or_off(printer, &instruction->sources[0]);
    if (!has_descriptor)
        put_operand(printer, &data);
    if (encoding != KILN_FLAT)
        put_operand_or_off(printer, &instruction->resource);
    put_operand(printer, &instruction->auxiliary);
    if (encoding == KILN_MIMG && instruction->dmask)
        put(printer, " dmask:0x%x", instruction->dmask);
    put_flag(printer, instruction->unorm, "unorm");
    put_flag(printer, instruction->idxen, "idxen");
    put_flag(printer, instruction->offen, "offen");
    put_offset(printer, "offset", instruction->offset);
    put_flag(printer, instruction->glc, "glc");
    put_flag(printer, instruction->slc, "slc");
    put_flag(printer, instruction->a16, "a16");
    put_flag(printer, instruction->da, "da");
    put_flag(printer, encoding == KILN_MIMG && instruction->d16, "d16");
}

struct kiln_instruction_text kiln_instruction_text(const struct kiln_instruction *instruction)
{
    struct printer printer = {.instruction = instruction};
    enum kiln_encoding encoding = instruction->opcode->encoding;
    put(&printer, "%s", instruction->opcode->name);
    if (encoding < KILN_SMEM)
        put_scalar(&printer);
    else if (encoding == KILN_SMEM)
        put_scalar_memory(&printer);
    else if (encoding == KILN_VALU)
        put_vector(&printer);
    else if (encoding == KILN_DS)
        put_data_share(&printer);
    else if (instruction->opcode->operation != KILN_OP_FENCE)
        put_vector_memory(&printer);
    return printer.out;
}
