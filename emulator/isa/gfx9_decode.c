/* The microcode formats of gfx9: "Vega" Instruction Set Architecture, chapter 13. */
#include "base/macros.h"
#include "emulator/bits.h"
#include "emulator/isa/instruction.h"

/* Values of a source field. */
enum {
    ZERO = 128,
    LAST_POSITIVE = 192,
    LAST_NEGATIVE = 208,
    FIRST_FLOAT = 240,
    LAST_FLOAT = FIRST_FLOAT + KILN_INLINE_FLOAT_COUNT - 1,
    SDWA = 249,
    DPP = 250,
    LITERAL = 255,
    FIRST_VGPR = 256,
    NO_SCALAR_ADDRESS = 127,
};

/* Where the short encodings stand among VOP3's opcodes. */
enum { FIRST_VOPC = 0, FIRST_VOP2 = 256, FIRST_VOP1 = 320, FIRST_VOP3 = 448, FIRST_VOP3P = 896 };

struct decoder {
    const struct kiln_target *target;
    uint64_t bits;
    struct kiln_instruction *instruction;
    bool literal_allowed, invalid;
};

static unsigned field(const struct decoder *decoder, unsigned first, unsigned width)
{
    return (unsigned)kiln_field(decoder->bits, first, width);
}

static bool flag(const struct decoder *decoder, unsigned position)
{
    return field(decoder, position, 1);
}

static void require(struct decoder *decoder, bool condition)
{
    decoder->invalid |= !condition;
}

/* Never NULL, so that decoding can carry on and be judged once, at the end. */
static const struct kiln_opcode *identify(struct decoder *decoder, enum kiln_encoding encoding, unsigned number)
{
    static const struct kiln_opcode unknown;
    const struct kiln_opcode *opcode = kiln_gfx9_opcode(decoder->target, encoding, number);
    require(decoder, opcode);
    return decoder->instruction->opcode = opcode ? opcode : &unknown;
}

static struct kiln_operand operand(enum kiln_operand_kind kind, enum kiln_type type, unsigned number)
{
    if (type == KILN_NO)
        return (struct kiln_operand){0};
    uint8_t dwords = (uint8_t)KILN_DIVIDE_UP(kiln_type_bytes(type), 4);
    return (struct kiln_operand){
        .kind = kind, .type = type, .number = (uint8_t)number, .dwords = dwords, .part = KILN_DWORD};
}

static struct kiln_operand sgpr(enum kiln_type type, unsigned number)
{
    return operand(KILN_SGPR, type, number);
}

static struct kiln_operand vgpr(enum kiln_type type, unsigned number)
{
    return operand(KILN_VGPR, type, number);
}

static struct kiln_operand constant(enum kiln_type type, uint64_t value)
{
    struct kiln_operand result = operand(KILN_CONSTANT, type, 0);
    result.value = result.dwords == 1 ? (uint32_t)value : value;
    return result;
}

uint64_t kiln_inline_float(enum kiln_type type, unsigned index)
{
    /* The last is 1 / (2 pi), as the hardware has it. */
    static const double values[] = {0.5, -0.5, 1, -1, 2, -2, 4, -4, 0x1.45f306dc9c882p-3};
    if (kiln_type_bytes(type) == 8)
        return kiln_f64_bits(values[index]);
    float value = (float)values[index];
    return type == KILN_F16 || type == KILN_F16X2 ? kiln_f16_from_f32(value) : kiln_f32_bits(value);
}

static struct kiln_operand literal(struct decoder *decoder, enum kiln_type type)
{
    uint64_t value = field(decoder, 32, 32);
    require(decoder, decoder->literal_allowed);
    decoder->instruction->size = 8;
    if (type == KILN_F64)
        return constant(type, value << 32);
    return constant(type, type == KILN_I64 ? (uint64_t)(int32_t)value : value);
}

static struct kiln_operand source(struct decoder *decoder, enum kiln_type type, unsigned code)
{
    if (type == KILN_NO || code < KILN_SGPR_COUNT)
        return sgpr(type, code);
    if (code >= FIRST_VGPR) {
        require(decoder, type != KILN_MASK);
        return vgpr(type, code - FIRST_VGPR);
    }
    if (code <= LAST_POSITIVE)
        return constant(type, code - ZERO);
    if (code <= LAST_NEGATIVE)
        return constant(type, (uint64_t)LAST_POSITIVE - code);
    if (code >= FIRST_FLOAT && code <= LAST_FLOAT)
        return constant(type, kiln_inline_float(type, code - FIRST_FLOAT));
    if (code == LITERAL)
        return literal(decoder, type);
    require(decoder,
            (code >= KILN_SHARED_BASE && code <= KILN_PRIVATE_LIMIT) || (code >= KILN_VCCZ && code <= KILN_SCC));
    return operand(KILN_SPECIAL, type, code);
}

/* The 16-bit field follows the instruction's other source, if it has one. */
static void decode_immediate(struct decoder *decoder, unsigned bits)
{
    struct kiln_instruction *instruction = decoder->instruction;
    struct kiln_operand *slot = &instruction->sources[instruction->sources[0].kind != KILN_ABSENT];
    instruction->offset = (int32_t)bits;
    require(decoder, instruction->opcode->immediate != KILN_IMMEDIATE_INDEX_MODE || bits < 16);
    require(decoder, instruction->opcode->immediate != KILN_IMMEDIATE_MESSAGE || bits < 2);
    if (instruction->opcode->immediate == KILN_IMMEDIATE_TARGET)
        *slot = constant(KILN_U64, instruction->pc + 4 + 4 * (uint64_t)(int16_t)bits);
    else if (instruction->opcode->immediate == KILN_IMMEDIATE_SIGNED)
        *slot = constant(KILN_I32, (uint64_t)(int16_t)bits);
    else if (instruction->opcode->immediate != KILN_IMMEDIATE_NONE)
        *slot = constant(KILN_U32, bits);
}

static void decode_scalar(struct decoder *decoder, enum kiln_encoding encoding, unsigned number)
{
    struct kiln_instruction *instruction = decoder->instruction;
    const struct kiln_opcode *opcode = identify(decoder, encoding, number);
    decoder->literal_allowed = true;
    instruction->size = 4;
    instruction->result = sgpr(opcode->result, field(decoder, 16, 7));
    if (encoding == KILN_SOPK || encoding == KILN_SOPP) {
        instruction->sources[0] =
            opcode->literal ? literal(decoder, KILN_U32) : sgpr(opcode->sources[0], field(decoder, 16, 7));
        decode_immediate(decoder, field(decoder, 0, 16));
        return;
    }
    for (unsigned i = 0; i < 2; i++)
        instruction->sources[i] = source(decoder, opcode->sources[i], field(decoder, 8 * i, 8));
    if (opcode->immediate)
        decode_immediate(decoder, field(decoder, 8, 8));
}

static void decode_scalar_memory(struct decoder *decoder)
{
    struct kiln_instruction *instruction = decoder->instruction;
    const struct kiln_opcode *opcode = identify(decoder, KILN_SMEM, field(decoder, 18, 8));
    instruction->result = sgpr(opcode->result, field(decoder, 6, 7));
    bool from_buffer = opcode->operation == KILN_OP_SCALAR_BUFFER_LOAD;
    if (!from_buffer && opcode->operation != KILN_OP_SCALAR_LOAD)
        return;
    instruction->resource = sgpr(from_buffer ? KILN_B128 : KILN_U64, 2 * field(decoder, 0, 6));
    instruction->glc = flag(decoder, 16);
    instruction->has_offset = flag(decoder, 17);
    if (instruction->has_offset)
        instruction->offset = (int32_t)kiln_signed_field(decoder->bits, 32, 21);
    if (flag(decoder, 14))
        instruction->auxiliary = sgpr(KILN_U32, field(decoder, 57, 7));
    else if (!instruction->has_offset)
        instruction->auxiliary = sgpr(KILN_U32, field(decoder, 32, 7));
}

static void decode_sdwa(struct decoder *decoder)
{
    struct kiln_instruction *instruction = decoder->instruction;
    const struct kiln_opcode *opcode = instruction->opcode;
    const unsigned registers[] = {field(decoder, 32, 8), field(decoder, 9, 8)};
    instruction->form = KILN_FORM_SDWA;
    for (unsigned i = 0; i < 2 && opcode->sources[i]; i++) {
        unsigned at = 48 + 8 * i;
        struct kiln_operand *slot = &instruction->sources[i];
        *slot = source(decoder, opcode->sources[i], registers[i] + (flag(decoder, at + 7) ? 0 : FIRST_VGPR));
        slot->part = (enum kiln_part)field(decoder, at, 3);
        slot->sign_extend = flag(decoder, at + 3);
        slot->negate = flag(decoder, at + 4);
        slot->absolute = flag(decoder, at + 5);
        require(decoder, slot->part <= KILN_DWORD);
    }
    if (opcode->result == KILN_NO) {
        if (flag(decoder, 47))
            instruction->mask_result = sgpr(KILN_MASK, field(decoder, 40, 7));
        return;
    }
    instruction->result.part = (enum kiln_part)field(decoder, 40, 3);
    instruction->unused_bits = (enum kiln_unused_bits)field(decoder, 43, 2);
    instruction->clamp = flag(decoder, 45);
    instruction->output_scale = (uint8_t)field(decoder, 46, 2);
    require(decoder, instruction->result.part <= KILN_DWORD && instruction->unused_bits <= KILN_UNUSED_PRESERVE);
}

static void decode_dpp(struct decoder *decoder)
{
    struct kiln_instruction *instruction = decoder->instruction;
    instruction->form = KILN_FORM_DPP;
    instruction->sources[0] = vgpr(instruction->opcode->sources[0], field(decoder, 32, 8));
    instruction->dpp_control = (uint16_t)field(decoder, 40, 9);
    instruction->bound_control = flag(decoder, 51);
    for (unsigned i = 0; i < 2; i++) {
        instruction->sources[i].negate = flag(decoder, 52 + 2 * i);
        instruction->sources[i].absolute = flag(decoder, 53 + 2 * i);
    }
    instruction->bank_mask = (uint8_t)field(decoder, 56, 4);
    instruction->row_mask = (uint8_t)field(decoder, 60, 4);
    require(decoder, kiln_dpp_pattern(instruction->dpp_control) != KILN_DPP_RESERVED);
}

/* VOP1, VOP2 and VOPC. */
static void decode_short_vector(struct decoder *decoder, unsigned number)
{
    struct kiln_instruction *instruction = decoder->instruction;
    const struct kiln_opcode *opcode = identify(decoder, KILN_VALU, number);
    require(decoder, number < FIRST_VOP3);
    instruction->has_two_forms = !opcode->one_form;
    instruction->result = operand(opcode->scalar_result ? KILN_SGPR : KILN_VGPR, opcode->result, field(decoder, 17, 8));
    if (opcode->writes_mask)
        instruction->mask_result = sgpr(KILN_MASK, KILN_VCC);
    instruction->sources[opcode->literal == 1 ? 2 : 1] = vgpr(opcode->sources[1], field(decoder, 9, 8));
    if (opcode->sources[2] == KILN_MASK)
        instruction->sources[2] = sgpr(KILN_MASK, KILN_VCC);

    unsigned first = field(decoder, 0, 9);
    if (first == SDWA || first == DPP) {
        require(decoder,
                !opcode->one_form && kiln_type_bytes(opcode->result) <= 4 && kiln_type_bytes(opcode->sources[0]) <= 4);
        (first == SDWA ? decode_sdwa : decode_dpp)(decoder);
        return;
    }
    decoder->literal_allowed = true;
    instruction->size = 4;
    instruction->sources[0] = source(decoder, opcode->sources[0], first);
    if (opcode->literal)
        instruction->sources[opcode->literal] = literal(decoder, opcode->result);
}

/* VOP3A, VOP3B and VOP3P. */
static void decode_long_vector(struct decoder *decoder)
{
    struct kiln_instruction *instruction = decoder->instruction;
    unsigned number = field(decoder, 16, 10);
    const struct kiln_opcode *opcode = identify(decoder, KILN_VALU, number);
    bool packed = number >= FIRST_VOP3P, has_carry = opcode->writes_mask && opcode->result != KILN_NO;
    require(decoder, !opcode->one_form);
    instruction->form = packed ? KILN_FORM_PACKED : KILN_FORM_E64;
    instruction->has_two_forms = number < FIRST_VOP3;
    instruction->result = operand(opcode->scalar_result ? KILN_SGPR : KILN_VGPR, opcode->result, field(decoder, 0, 8));
    instruction->result.op_sel = opcode->selects_halves && flag(decoder, 14);
    if (opcode->writes_mask)
        instruction->mask_result = sgpr(KILN_MASK, has_carry ? field(decoder, 8, 7) : field(decoder, 0, 8));
    instruction->clamp = flag(decoder, 15);
    instruction->output_scale = packed ? 0 : (uint8_t)field(decoder, 59, 2);

    for (unsigned i = 0; i < (opcode->accumulates ? 2 : 3) && opcode->sources[i]; i++) {
        struct kiln_operand *slot = &instruction->sources[i];
        bool op_sel_hi = packed && flag(decoder, i == 2 ? 14 : 59 + i);
        enum kiln_type type = opcode->mixed && op_sel_hi ? KILN_F16 : opcode->sources[i];
        *slot = source(decoder, type, field(decoder, 32 + 9 * i, 9));
        slot->op_sel_hi = op_sel_hi;
        slot->op_sel = (packed || opcode->selects_halves) && flag(decoder, 11 + i);
        slot->negate = flag(decoder, 61 + i);
        if (packed && !opcode->mixed)
            slot->negate_hi = flag(decoder, 8 + i);
        else if (!has_carry)
            slot->absolute = flag(decoder, 8 + i);
    }
}

static void decode_data_share(struct decoder *decoder)
{
    struct kiln_instruction *instruction = decoder->instruction;
    const struct kiln_opcode *opcode = identify(decoder, KILN_DS, field(decoder, 17, 8));
    require(decoder, !flag(decoder, 16)); /* GDS */
    instruction->offset = (int32_t)field(decoder, 0, 16);
    for (unsigned i = 0; i < 3; i++)
        instruction->sources[i] = vgpr(opcode->sources[i], field(decoder, 32 + 8 * i, 8));
    instruction->result = vgpr(opcode->result, field(decoder, 56, 8));
    if (opcode->pair_stride)
        instruction->result.dwords *= 2;
}

/* Outside DS, a second datum follows the first, and an atomic operation returns a value only with GLC. */
static void decode_data(struct decoder *decoder, unsigned result_register)
{
    struct kiln_instruction *instruction = decoder->instruction;
    const struct kiln_opcode *opcode = instruction->opcode;
    unsigned data = field(decoder, 40, 8);
    instruction->sources[1] = vgpr(opcode->sources[1], data);
    instruction->sources[2] = vgpr(opcode->sources[2], data + instruction->sources[1].dwords);
    require(decoder, !opcode->sources[2] || instruction->sources[2].number > data);
    if (!opcode->sources[1] || instruction->glc)
        instruction->result = vgpr(opcode->result, result_register);
}

static void decode_flat(struct decoder *decoder)
{
    static const enum kiln_encoding segments[] = {KILN_FLAT, KILN_SCRATCH, KILN_GLOBAL, KILN_FLAT};
    struct kiln_instruction *instruction = decoder->instruction;
    enum kiln_encoding encoding = segments[field(decoder, 14, 2)];
    identify(decoder, encoding, field(decoder, 18, 7));
    require(decoder, field(decoder, 14, 2) != 3 && !flag(decoder, 13)); /* a load straight into LDS */
    instruction->glc = flag(decoder, 16);
    instruction->slc = flag(decoder, 17);
    instruction->offset = (int32_t)kiln_signed_field(decoder->bits, 0, 13);
    require(decoder, encoding != KILN_FLAT || instruction->offset >= 0);

    unsigned vector = field(decoder, 32, 8), scalar = field(decoder, 48, 7);
    enum kiln_type address = encoding == KILN_SCRATCH ? KILN_U32 : KILN_U64;
    if (encoding == KILN_FLAT || scalar == NO_SCALAR_ADDRESS) {
        instruction->sources[0] = vgpr(address, vector);
    } else {
        instruction->resource = sgpr(address, scalar);
        instruction->sources[0] = vgpr(encoding == KILN_GLOBAL ? KILN_U32 : KILN_NO, vector);
    }
    decode_data(decoder, field(decoder, 56, 8));
}

static void decode_buffer(struct decoder *decoder)
{
    static const enum kiln_type addresses[] = {KILN_NO, KILN_U32, KILN_U64};
    struct kiln_instruction *instruction = decoder->instruction;
    const struct kiln_opcode *opcode = identify(decoder, KILN_MUBUF, field(decoder, 18, 7));
    if (opcode->operation == KILN_OP_FENCE)
        return;
    require(decoder, !flag(decoder, 16) && !flag(decoder, 55)); /* LDS and TFE */
    instruction->offset = (int32_t)field(decoder, 0, 12);
    instruction->offen = flag(decoder, 12);
    instruction->idxen = flag(decoder, 13);
    instruction->glc = flag(decoder, 14);
    instruction->slc = flag(decoder, 17);
    instruction->dmask = opcode->channel_mask;
    instruction->d16 = opcode->d16;
    instruction->sources[0] = vgpr(addresses[instruction->offen + instruction->idxen], field(decoder, 32, 8));
    instruction->resource = sgpr(KILN_B128, 4 * field(decoder, 48, 5));
    instruction->auxiliary = source(decoder, KILN_U32, field(decoder, 56, 8));
    require(decoder, instruction->auxiliary.kind != KILN_SPECIAL);
    decode_data(decoder, field(decoder, 40, 8));
}

static void decode_image(struct decoder *decoder)
{
    struct kiln_instruction *instruction = decoder->instruction;
    const struct kiln_opcode *opcode = identify(decoder, KILN_MIMG, field(decoder, 18, 7));
    require(decoder, !field(decoder, 16, 2)); /* TFE and LWE */
    instruction->a16 = flag(decoder, 15);
    instruction->dmask = (uint8_t)field(decoder, 8, 4);
    instruction->unorm = flag(decoder, 12);
    instruction->glc = flag(decoder, 13);
    instruction->da = flag(decoder, 14);
    instruction->slc = flag(decoder, 25);
    instruction->d16 = flag(decoder, 63);
    /* Only the descriptor says how many coordinates follow this one. */
    instruction->sources[0] = vgpr(KILN_U32, field(decoder, 32, 8));
    instruction->resource = sgpr(KILN_B256, 4 * field(decoder, 48, 5));
    if (opcode->operation == KILN_OP_IMAGE_SAMPLE)
        instruction->auxiliary = sgpr(KILN_B128, 4 * field(decoder, 53, 5));

    struct kiln_operand *data = opcode->result ? &instruction->result : &instruction->sources[1];
    unsigned channels = KILN_MAX(kiln_count_ones(instruction->dmask), 1);
    *data = vgpr(KILN_U32, field(decoder, 40, 8));
    data->dwords = (uint8_t)(instruction->d16 ? KILN_DIVIDE_UP(channels, 2) : channels);
}

static void decode_scalar_family(struct decoder *decoder)
{
    unsigned selector = field(decoder, 23, 7);
    if (selector == 0x7f)
        decode_scalar(decoder, KILN_SOPP, field(decoder, 16, 7));
    else if (selector == 0x7e)
        decode_scalar(decoder, KILN_SOPC, field(decoder, 16, 7));
    else if (selector == 0x7d)
        decode_scalar(decoder, KILN_SOP1, field(decoder, 8, 8));
    else if (selector >= 0x60)
        decode_scalar(decoder, KILN_SOPK, selector - 0x60);
    else
        decode_scalar(decoder, KILN_SOP2, selector);
}

static void decode_any(struct decoder *decoder)
{
    static void (*const long_formats[16])(struct decoder *) = {
        [0x0] = decode_scalar_memory, [0x4] = decode_long_vector, [0x6] = decode_data_share,
        [0x7] = decode_flat,          [0x8] = decode_buffer,      [0xc] = decode_image,
    };
    unsigned selector = field(decoder, 25, 7);
    if (selector == 0x3f)
        decode_short_vector(decoder, FIRST_VOP1 + field(decoder, 9, 8));
    else if (selector == 0x3e)
        decode_short_vector(decoder, FIRST_VOPC + field(decoder, 17, 8));
    else if (selector < 0x3e)
        decode_short_vector(decoder, FIRST_VOP2 + selector);
    else if (!flag(decoder, 30))
        decode_scalar_family(decoder);
    else if (long_formats[field(decoder, 26, 4)])
        long_formats[field(decoder, 26, 4)](decoder);
    else
        decoder->invalid = true;
}

static bool fits(const struct kiln_operand *slot)
{
    unsigned end = (unsigned)slot->number + slot->dwords;
    return slot->kind == KILN_SGPR ? end <= KILN_SGPR_COUNT : slot->kind != KILN_VGPR || end <= KILN_VGPR_COUNT;
}

bool kiln_gfx9_decode(const struct kiln_target *target, const uint32_t words[2], uint64_t pc,
                      struct kiln_instruction *out_instruction)
{
    struct kiln_instruction *it = out_instruction;
    struct decoder decoder = {.target = target, .bits = kiln_join(words[0], words[1]), .instruction = it};
    *it = (struct kiln_instruction){.pc = pc, .size = 8};
    decode_any(&decoder);
    if (decoder.invalid)
        return false;

    for (unsigned i = 0; i < 3 && it->form != KILN_FORM_PACKED; i++) {
        if (!kiln_type_is_float(it->sources[i].type))
            it->sources[i].negate = it->sources[i].absolute = false;
    }
    enum kiln_operation operation = it->opcode->operation;
    bool first_is_vgpr = it->sources[0].kind == KILN_VGPR, second_is_vgpr = it->sources[1].kind == KILN_VGPR;
    if (operation == KILN_OP_SWAP)
        require(&decoder, first_is_vgpr);
    if (operation == KILN_OP_READ_LANE || operation == KILN_OP_WRITE_LANE)
        require(&decoder, first_is_vgpr == (operation == KILN_OP_READ_LANE) && !second_is_vgpr);
    return !decoder.invalid && fits(&it->result) && fits(&it->mask_result) && fits(&it->sources[0]) &&
           fits(&it->sources[1]) && fits(&it->sources[2]) && fits(&it->resource) && fits(&it->auxiliary);
}

enum kiln_dpp_pattern kiln_dpp_pattern(unsigned control)
{
    if (control < 0x100)
        return KILN_DPP_QUAD_PERMUTE;
    if (control < 0x130)
        return control % 16 ? KILN_DPP_ROW_SHIFT_LEFT + (control - 0x100) / 16 : KILN_DPP_RESERVED;
    if (control < 0x140)
        return control % 4 ? KILN_DPP_RESERVED : KILN_DPP_WAVE_SHIFT_LEFT + (control - 0x130) / 4;
    return control < 0x144 ? KILN_DPP_ROW_MIRROR + (control - 0x140) : KILN_DPP_RESERVED;
}
