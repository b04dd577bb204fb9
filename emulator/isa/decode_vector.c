/* The formats of the vector ALU. */
#include "emulator/isa/decoder.h"

/* Values of the first source's field that announce one more word. */
enum { DPP8 = 233, DPP8_FETCHING_INACTIVE, SDWA = 249, DPP16 };
enum { RESULT = 3, VOP2_COUNT = 64 };

static unsigned field(const struct kiln_decoder *decoder, unsigned first, unsigned width)
{
    return kiln_decode_bits(decoder, first, width);
}

static bool flag(const struct kiln_decoder *decoder, unsigned position)
{
    return field(decoder, position, 1);
}

static enum kiln_dpp_pattern dpp_pattern(unsigned control)
{
    static const enum kiln_dpp_pattern rows[] = {KILN_DPP_ROW_SHIFT_LEFT, KILN_DPP_ROW_SHIFT_RIGHT,
                                                 KILN_DPP_ROW_ROTATE_RIGHT};
    static const enum kiln_dpp_pattern waves[] = {KILN_DPP_WAVE_SHIFT_LEFT, KILN_DPP_WAVE_ROTATE_LEFT,
                                                  KILN_DPP_WAVE_SHIFT_RIGHT, KILN_DPP_WAVE_ROTATE_RIGHT};
    static const enum kiln_dpp_pattern others[] = {KILN_DPP_ROW_MIRROR, KILN_DPP_ROW_HALF_MIRROR, KILN_DPP_BROADCAST_15,
                                                   KILN_DPP_BROADCAST_31};
    if (control < 0x100)
        return KILN_DPP_QUAD_PERMUTE;
    if (control < 0x130)
        return control % 16 ? rows[control / 16 % 4] : KILN_DPP_RESERVED;
    if (control < 0x140)
        return control % 4 ? KILN_DPP_RESERVED : waves[control / 4 % 4];
    if (control < 0x144)
        return others[control % 4];
    return control / 16 == 0x15 ? KILN_DPP_ROW_SHARE : control / 16 == 0x16 ? KILN_DPP_ROW_XOR : KILN_DPP_RESERVED;
}

static void decode_sdwa(struct kiln_decoder *decoder)
{
    struct kiln_instruction *instruction = decoder->instruction;
    const struct kiln_opcode *opcode = instruction->opcode;
    const unsigned registers[] = {field(decoder, 32, 8), field(decoder, 9, 8)};
    bool has_scalars = decoder->layout->has_scalar_sdwa;
    instruction->form = KILN_FORM_SDWA;
    instruction->keeps_half = false;
    for (unsigned i = 0; i < 2 && opcode->sources[i]; i++) {
        unsigned at = 48 + 8 * i, file = has_scalars && flag(decoder, at + 7) ? 0 : KILN_SOURCE_VGPR;
        struct kiln_operand *slot = &instruction->sources[i];
        *slot = kiln_decode_source(decoder, opcode->sources[i], file + registers[i]);
        slot->part = (enum kiln_part)field(decoder, at, 3);
        slot->sign_extend = flag(decoder, at + 3);
        slot->negate = flag(decoder, at + 4);
        slot->absolute = flag(decoder, at + 5);
        kiln_require(decoder, slot->part <= KILN_DWORD);
    }
    if (opcode->operation == KILN_OP_CONVERT) {
        kiln_require(decoder, !field(decoder, 45, 3));
        return;
    }
    if (opcode->result == KILN_NO) {
        if (has_scalars && flag(decoder, 47))
            instruction->mask_result = kiln_decode_sgpr(decoder, KILN_MASK, field(decoder, 40, 7));
        instruction->clamp = !has_scalars && flag(decoder, 45);
        return;
    }
    instruction->result.part = (enum kiln_part)field(decoder, 40, 3);
    instruction->unused_bits = (enum kiln_unused_bits)field(decoder, 43, 2);
    instruction->clamp = flag(decoder, 45);
    instruction->output_scale = has_scalars ? (uint8_t)field(decoder, 46, 2) : 0;
    kiln_require(decoder, instruction->result.part <= KILN_DWORD && instruction->unused_bits <= KILN_UNUSED_PRESERVE);
}

static bool is_dpp(const struct kiln_decoder *decoder, unsigned code)
{
    return code == DPP16 || (decoder->layout->has_dpp8 && (code == DPP8 || code == DPP8_FETCHING_INACTIVE));
}

static bool may_be_extended(const struct kiln_opcode *opcode, unsigned most_bytes)
{
    return !opcode->one_form && !opcode->scalar_result && kiln_type_bytes(opcode->result) <= most_bytes &&
           kiln_type_bytes(opcode->sources[0]) <= most_bytes;
}

/* The word of DPP starts at bit `at`. Gives the code of the first source. */
static unsigned decode_dpp(struct kiln_decoder *decoder, unsigned code, unsigned at)
{
    struct kiln_instruction *instruction = decoder->instruction;
    struct kiln_dpp *dpp = &instruction->dpp;
    decoder->literal_word = 0;
    instruction->size = (uint8_t)(at / 8 + 4);
    instruction->has_dpp = true;
    if (code == DPP16) {
        *dpp = (struct kiln_dpp){.control = field(decoder, at + 8, 9),
                                 .fetches_inactive = decoder->layout->has_dpp8 && flag(decoder, at + 18),
                                 .bound_control = flag(decoder, at + 19),
                                 .bank_mask = (uint8_t)field(decoder, at + 24, 4),
                                 .row_mask = (uint8_t)field(decoder, at + 28, 4)};
        dpp->pattern = dpp_pattern(dpp->control);
        kiln_require(decoder, decoder->layout->dpp_patterns >> dpp->pattern & 1);
    } else {
        *dpp = (struct kiln_dpp){.pattern = KILN_DPP_OCTET_PERMUTE,
                                 .control = field(decoder, at + 8, 24),
                                 .fetches_inactive = code == DPP8_FETCHING_INACTIVE,
                                 .bound_control = true,
                                 .bank_mask = 15,
                                 .row_mask = 15};
    }
    bool may_be_wide = dpp->pattern == KILN_DPP_ROW_SHARE && decoder->layout->aligns_vgprs;
    kiln_require(decoder, may_be_extended(instruction->opcode, may_be_wide ? 8 : 4));
    return KILN_SOURCE_VGPR + field(decoder, at, 8);
}

static struct kiln_operand *slot_at(struct kiln_instruction *instruction, unsigned index)
{
    return index == RESULT ? &instruction->result : &instruction->sources[index];
}

static bool is_half(const struct kiln_decoder *decoder, unsigned index)
{
    return kiln_type_bytes(slot_at(decoder->instruction, index)->type) == 2 ||
           (decoder->layout->has_true16 && decoder->instruction->opcode->true16_operands >> index & 1);
}

static void select_half(struct kiln_operand *slot, bool is_high)
{
    slot->op_sel = is_high;
    if (kiln_type_bytes(slot->type) != 2 && slot->kind == KILN_VGPR)
        slot->type = KILN_U16;
}

static void decode_result(struct kiln_decoder *decoder, unsigned code)
{
    struct kiln_instruction *instruction = decoder->instruction;
    const struct kiln_opcode *opcode = instruction->opcode;
    instruction->result =
        opcode->scalar_result ? kiln_decode_sgpr(decoder, opcode->result, code) : kiln_vgpr(opcode->result, code);
    instruction->keeps_half = !opcode->scalar_result && !decoder->layout->lacks_op_sel &&
                              (opcode->selects_halves || opcode->mixed || decoder->layout->keeps_halves);
}

/* What is the same in every format, once the operands are known. */
static void finish(struct kiln_decoder *decoder)
{
    struct kiln_instruction *it = decoder->instruction;
    const struct kiln_opcode *opcode = it->opcode;
    if (opcode->writes_exec && decoder->layout->cmpx_writes_exec_only)
        it->mask_result = kiln_decode_sgpr(decoder, KILN_MASK, KILN_EXEC);
    for (unsigned i = 0; i < 3 && it->form != KILN_FORM_PACKED; i++) {
        struct kiln_operand *slot = &it->sources[i];
        kiln_require(decoder, slot->dwords <= 2 || slot->kind == KILN_VGPR);
        if (kiln_type_is_pair(slot->type))
            slot->op_sel_hi = true;
        bool ignores_signs =
            !kiln_type_is_pair(slot->type) && !(opcode->true16_operands >> i & 1 && decoder->layout->has_true16);
        kiln_require(decoder, ignores_signs || !(slot->negate || slot->absolute));
        if (!kiln_type_is_float(slot->type))
            slot->negate = slot->absolute = false;
    }
    it->sources[0].number += opcode->reads_agpr ? KILN_FIRST_AGPR : 0;
    it->result.number += opcode->writes_agpr ? KILN_FIRST_AGPR : 0;

    bool first_is_vgpr = it->sources[0].kind == KILN_VGPR;
    bool others_are_scalar = it->sources[1].kind != KILN_VGPR && it->sources[2].kind != KILN_VGPR;
    bool is_plain = !it->has_dpp && it->form != KILN_FORM_SDWA;
    switch (opcode->operation) {
    case KILN_OP_SWAP:
    case KILN_OP_SWAP_HALVES:
    case KILN_OP_READ_LANE:
    case KILN_OP_READ_RELATIVE:
    case KILN_OP_MOVE_RELATIVE:
        kiln_require(decoder, is_plain && first_is_vgpr && others_are_scalar);
        break;
    case KILN_OP_PERMUTE_ROW:
    case KILN_OP_PERMUTE_OTHER_ROW:
        kiln_require(decoder, is_plain && first_is_vgpr && others_are_scalar == (opcode->sources[2] != KILN_NO));
        break;
    case KILN_OP_EXCHANGE_ROWS: /* FI and BOUND_CTRL, in OP_SEL's place, are not implemented */
        kiln_require(decoder, is_plain && first_is_vgpr && (it->form == KILN_FORM_E32 || !field(decoder, 11, 2)));
        break;
    case KILN_OP_WRITE_LANE:
        kiln_require(decoder, !first_is_vgpr && others_are_scalar);
        break;
    case KILN_OP_WRITE_RELATIVE:
        kiln_require(decoder, is_plain);
        break;
    default:
        kiln_require(decoder, opcode->in_one_lane ? !first_is_vgpr : first_is_vgpr || !opcode->reads_agpr);
    }
}

/* The operands of VOP1, VOP2 and VOPC, and of each part of VOPD. */
static void decode_short_operands(struct kiln_decoder *decoder, unsigned result, unsigned first, unsigned second)
{
    struct kiln_instruction *instruction = decoder->instruction;
    const struct kiln_opcode *opcode = instruction->opcode;
    decode_result(decoder, result);
    if (opcode->writes_mask)
        instruction->mask_result = kiln_decode_sgpr(decoder, KILN_MASK, KILN_VCC);
    instruction->sources[0] = kiln_decode_source(decoder, opcode->sources[0], first);
    instruction->sources[opcode->literal == 1 ? 2 : 1] = kiln_vgpr(opcode->sources[1], second);
    if (opcode->sources[2] == KILN_MASK)
        instruction->sources[2] = kiln_decode_sgpr(decoder, KILN_MASK, KILN_VCC);
    if (opcode->literal)
        instruction->sources[opcode->literal] = kiln_decode_source(decoder, opcode->result, KILN_SOURCE_LITERAL);

    for (unsigned i = 0; i <= RESULT && decoder->layout->has_true16; i++) {
        struct kiln_operand *slot = slot_at(instruction, i);
        if (slot->kind == KILN_VGPR && is_half(decoder, i)) {
            select_half(slot, slot->number >= 128);
            slot->number %= 128;
        }
    }
}

void kiln_decode_short_vector(struct kiln_decoder *decoder, unsigned number)
{
    struct kiln_instruction *instruction = decoder->instruction;
    const struct kiln_opcode *opcode = kiln_identify(decoder, KILN_VALU, number);
    kiln_require(decoder, number < decoder->layout->first_vop3);
    bool packs = opcode->accumulates && opcode->sources[0] != opcode->result;
    packs |=
        opcode->operation == KILN_OP_DOT4_I8 || opcode->operation == KILN_OP_DOT8_I4 || opcode->result == KILN_F16X2;
    instruction->has_two_forms = !opcode->one_form && !(packs && decoder->layout->keeps_halves);

    unsigned code = field(decoder, 0, 9), first = code;
    bool is_sdwa = code == SDWA && decoder->layout->has_sdwa;
    if (is_sdwa) {
        kiln_require(decoder, may_be_extended(opcode, opcode->operation == KILN_OP_CONVERT ? 8 : 4));
        first = KILN_SOURCE_VGPR;
    } else if (is_dpp(decoder, code)) {
        first = decode_dpp(decoder, code, 32);
    } else {
        decoder->literal_word = 1;
        instruction->size = 4;
    }
    decode_short_operands(decoder, field(decoder, 17, 8), first, field(decoder, 9, 8));
    if (is_sdwa)
        decode_sdwa(decoder);
    for (unsigned i = 0; i < 2 && code == DPP16; i++) {
        instruction->sources[i].negate = flag(decoder, 52 + 2 * i);
        instruction->sources[i].absolute = flag(decoder, 53 + 2 * i);
    }
    finish(decoder);
}

void kiln_decode_dual(struct kiln_decoder *decoder)
{
    struct kiln_instruction *x = decoder->instruction, *y = x + 1;
    unsigned x_result = field(decoder, 56, 8), y_result = field(decoder, 49, 7) << 1 | (~x_result & 1);
    kiln_require(decoder, decoder->wave_size == 32);
    decoder->literal_word = 2;
    x->form = KILN_FORM_DUAL;
    *y = *x;

    kiln_identify(decoder, KILN_VOPD, field(decoder, 22, 4));
    decode_short_operands(decoder, x_result, field(decoder, 0, 9), field(decoder, 9, 8));
    finish(decoder);
    decoder->instruction = y;
    kiln_identify(decoder, KILN_VOPD, field(decoder, 17, 5));
    decode_short_operands(decoder, y_result, field(decoder, 32, 9), field(decoder, 41, 8));
    finish(decoder);
    x->size = KILN_MAX(x->size, y->size);
    x->has_partner = true;
}

/* Where OP_SEL means nothing, GCN ignores it. RDNA has uses for it that are not implemented. */
static void decode_half_selections(struct kiln_decoder *decoder)
{
    struct kiln_instruction *instruction = decoder->instruction;
    for (unsigned i = 0; i <= RESULT; i++) {
        struct kiln_operand *slot = slot_at(instruction, i);
        bool is_high = flag(decoder, 11 + i);
        if (instruction->opcode->selects_halves) {
            slot->op_sel = slot->kind && is_high && !decoder->layout->lacks_op_sel;
        } else if (decoder->layout->keeps_halves && slot->kind) {
            kiln_require(decoder, !is_high || (is_half(decoder, i) &&
                                               (slot->kind == KILN_VGPR || kiln_type_bytes(slot->type) == 2)));
            if (is_half(decoder, i))
                select_half(slot, is_high);
        } else {
            kiln_require(decoder, !is_high || !instruction->opcode->true16_operands);
        }
    }
}

/* A conversion's OP_SEL chooses among bytes as well as halves, and the rest of its destination is kept. */
static void decode_conversion_parts(struct kiln_decoder *decoder)
{
    struct kiln_instruction *instruction = decoder->instruction;
    struct kiln_operand *source = &instruction->sources[0], *result = &instruction->result;
    unsigned bits = field(decoder, 11, 4);
    instruction->offset = (int32_t)bits;
    instruction->keeps_half = true;
    instruction->unused_bits = KILN_UNUSED_PRESERVE;
    source->op_sel = kiln_type_bytes(source->type) == 2 && bits & 1;
    result->op_sel = kiln_type_bytes(result->type) == 2 && bits & 8;
    if (source->type == KILN_U8)
        source->part = (enum kiln_part)(decoder->layout->has_true16 ? (bits << 1 & 2) | (bits >> 1 & 1) : bits & 3);
    if (result->type == KILN_U8)
        result->part = (enum kiln_part)(bits >> 2);
    kiln_require(decoder, !instruction->clamp && !instruction->output_scale);
    kiln_require(decoder, source->type != KILN_U64 || !(source->negate || source->absolute));
}

/* It takes the place of the modifiers. */
static void decode_truth_table(struct kiln_decoder *decoder)
{
    decoder->instruction->offset =
        (int32_t)(field(decoder, 59, 2) << 6 | field(decoder, 8, 3) << 3 | field(decoder, 61, 3));
    decoder->instruction->output_scale = 0;
    kiln_require(decoder, !decoder->instruction->clamp);
}

/* VOP3A, VOP3B and VOP3P. */
void kiln_decode_long_vector(struct kiln_decoder *decoder, unsigned number)
{
    struct kiln_instruction *instruction = decoder->instruction;
    const struct kiln_layout *layout = decoder->layout;
    if (kiln_decode_matrix(decoder, number))
        return;
    const struct kiln_opcode *opcode = kiln_identify(decoder, KILN_VALU, number);
    bool packed = number >= KILN_FIRST_VOP3P, has_carry = opcode->writes_mask && opcode->result != KILN_NO;
    kiln_require(decoder, !opcode->one_form);
    instruction->form = packed ? KILN_FORM_PACKED : KILN_FORM_E64;
    instruction->has_two_forms =
        number < KILN_FIRST_VOP2 + VOP2_COUNT || (number >= layout->first_vop1 && number < layout->first_vop3);
    decode_result(decoder, field(decoder, 0, 8));
    if (opcode->writes_mask)
        instruction->mask_result =
            kiln_decode_sgpr(decoder, KILN_MASK, has_carry ? field(decoder, 8, 7) : field(decoder, 0, 8));
    instruction->clamp = flag(decoder, 15);
    instruction->output_scale = packed ? 0 : (uint8_t)field(decoder, 59, 2);
    decoder->literal_word = layout->has_long_literals ? 2 : 0;

    for (unsigned i = 0; i < (opcode->accumulates ? 2 : 3) && opcode->sources[i]; i++) {
        struct kiln_operand *slot = &instruction->sources[i];
        bool op_sel_hi = packed && flag(decoder, i == 2 ? 14 : 59 + i);
        unsigned code = field(decoder, 32 + 9 * i, 9);
        if (i == 0 && layout->has_long_dpp && is_dpp(decoder, code)) {
            kiln_require(decoder, !kiln_type_is_pair(opcode->result));
            code = decode_dpp(decoder, code, 64);
        }
        *slot = kiln_decode_source(decoder, opcode->mixed && op_sel_hi ? KILN_F16 : opcode->sources[i], code);
        slot->op_sel_hi = op_sel_hi;
        slot->op_sel = packed && flag(decoder, 11 + i);
        slot->negate = flag(decoder, 61 + i);
        if (packed && !opcode->mixed)
            slot->negate_hi = flag(decoder, 8 + i);
        else if (!has_carry)
            slot->absolute = flag(decoder, 8 + i);
    }
    if (opcode->operation == KILN_OP_TRUTH_TABLE)
        decode_truth_table(decoder);
    if (opcode->operation == KILN_OP_CONVERT)
        decode_conversion_parts(decoder);
    else if (!packed && !has_carry)
        decode_half_selections(decoder);
    finish(decoder);
}
