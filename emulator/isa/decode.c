/* Operands, the scalar formats, and the choice of a format. */
#include <string.h>

#include "emulator/isa/decoder.h"

/* Values of a source field. */
enum {
    ZERO = 128,
    LAST_POSITIVE = 192,
    LAST_NEGATIVE = 208,
    FIRST_FLOAT = 240,
    LAST_FLOAT = FIRST_FLOAT + KILN_INLINE_FLOAT_COUNT - 1,
};

const struct kiln_opcode *kiln_identify(struct kiln_decoder *decoder, enum kiln_encoding encoding, unsigned number)
{
    static const struct kiln_opcode unknown;
    struct kiln_mnemonic mnemonic = kiln_isa_find(decoder->isa, encoding, number);
    kiln_require(decoder, mnemonic.opcode);
    decoder->instruction->name = mnemonic.name;
    return decoder->instruction->opcode = mnemonic.opcode ? mnemonic.opcode : &unknown;
}

static struct kiln_operand operand(enum kiln_operand_kind kind, enum kiln_type type, unsigned number)
{
    if (type == KILN_NO)
        return (struct kiln_operand){0};
    uint8_t dwords = (uint8_t)KILN_DIVIDE_UP(kiln_type_bytes(type), 4);
    return (struct kiln_operand){
        .kind = kind, .type = type, .number = (uint16_t)number, .dwords = dwords, .part = KILN_DWORD};
}

struct kiln_operand kiln_vgpr(enum kiln_type type, unsigned number)
{
    return operand(KILN_VGPR, type, number);
}

static struct kiln_operand scalar(const struct kiln_decoder *decoder, enum kiln_operand_kind kind, enum kiln_type type,
                                  unsigned number)
{
    struct kiln_operand result = operand(kind, type, number);
    if (type == KILN_MASK)
        result.dwords = (uint8_t)(decoder->wave_size / 32);
    return result;
}

/* KILN_SGPR_COUNT for a code that names no register. */
static unsigned sgpr_number(const struct kiln_layout *layout, unsigned code)
{
    if (code < layout->sgpr_count || code / 2 == KILN_VCC / 2 || code / 2 == KILN_EXEC / 2)
        return code;
    if (code < KILN_VCC)
        return KILN_FLAT_SCRATCH + code - layout->sgpr_count;
    if (code >= layout->first_ttmp && code < KILN_M0)
        return KILN_TTMP + code - layout->first_ttmp;
    return code == layout->m0 ? KILN_M0 : code == layout->null ? KILN_NULL : KILN_SGPR_COUNT;
}

struct kiln_operand kiln_decode_sgpr(struct kiln_decoder *decoder, enum kiln_type type, unsigned code)
{
    struct kiln_operand result = scalar(decoder, KILN_SGPR, type, sgpr_number(decoder->layout, code));
    kiln_require(decoder, !result.kind || code + result.dwords <= ZERO);
    return result;
}

static struct kiln_operand constant(const struct kiln_decoder *decoder, enum kiln_type type, uint64_t value)
{
    struct kiln_operand result = scalar(decoder, KILN_CONSTANT, type, 0);
    result.value = result.dwords == 1 ? (uint32_t)value : value;
    return result;
}

uint64_t kiln_inline_float(enum kiln_type type, unsigned index)
{
    /* The last is 1 / (2 pi), as the hardware has it. */
    static const double values[] = {0.5, -0.5, 1, -1, 2, -2, 4, -4, 0x1.45f306dc9c882p-3};
    if (kiln_type_bytes(type) == 8 && type != KILN_F32X2)
        return kiln_f64_bits(values[index]);
    float value = (float)values[index];
    if (type == KILN_BF16 || type == KILN_BF16X2)
        return kiln_f32_bits(value) >> 16;
    return type == KILN_F16 || type == KILN_F16X2 ? kiln_f16_from_f32(value) : kiln_f32_bits(value);
}

static struct kiln_operand literal(struct kiln_decoder *decoder, enum kiln_type type)
{
    uint64_t value = decoder->words[decoder->literal_word];
    kiln_require(decoder, decoder->literal_word);
    decoder->instruction->size = (uint8_t)(4 * decoder->literal_word + 4);
    value = type == KILN_F64 ? value << 32 : type == KILN_I64 ? (uint64_t)(int32_t)value : value;
    struct kiln_operand result = constant(decoder, type, value);
    result.is_literal = true;
    return result;
}

struct kiln_operand kiln_decode_source(struct kiln_decoder *decoder, enum kiln_type type, unsigned code)
{
    if (type == KILN_NO || code < ZERO) {
        struct kiln_operand result = kiln_decode_sgpr(decoder, type, code);
        if (result.number == KILN_NULL)
            result.kind = KILN_CONSTANT;
        return result;
    }
    if (code >= KILN_SOURCE_VGPR) {
        kiln_require(decoder, type != KILN_MASK);
        return kiln_vgpr(type, code - KILN_SOURCE_VGPR);
    }
    if (code <= LAST_POSITIVE)
        return constant(decoder, type, code - ZERO);
    if (code <= LAST_NEGATIVE)
        return constant(decoder, type, (uint64_t)LAST_POSITIVE - code);
    if (code >= FIRST_FLOAT && code <= LAST_FLOAT)
        return constant(decoder, type, kiln_inline_float(type, code - FIRST_FLOAT));
    if (code == KILN_SOURCE_LITERAL)
        return literal(decoder, type);
    kiln_require(decoder,
                 (code >= KILN_SHARED_BASE && code <= KILN_PRIVATE_LIMIT) || (code >= KILN_VCCZ && code <= KILN_SCC));
    return scalar(decoder, KILN_SPECIAL, type, code);
}

static bool is_implemented(const struct kiln_decoder *decoder, unsigned bits)
{
    switch (decoder->instruction->opcode->immediate) {
    case KILN_IMMEDIATE_INDEX_MODE:
        return bits < 16;
    case KILN_IMMEDIATE_HARDWARE_REGISTER:
        return (bits & 63) < KILN_REGISTER_IDS && decoder->layout->registers[bits & 63].name;
    case KILN_IMMEDIATE_MESSAGE:
        return bits <= KILN_MESSAGE_INTERRUPT || (bits == KILN_MESSAGE_FREE_VGPRS && decoder->layout->frees_vgprs);
    case KILN_IMMEDIATE_QUESTION:
        return bits == KILN_MESSAGE_DOORBELL || bits == KILN_MESSAGE_REAL_TIME;
    case KILN_IMMEDIATE_BARRIER: /* -1, as a source or as 16 bits */
        return bits == (decoder->instruction->opcode->encoding == KILN_SOP1 ? LAST_POSITIVE + 1 : UINT16_MAX);
    default:
        return true;
    }
}

/* The field follows the instruction's other source, if it has one. */
static void decode_immediate(struct kiln_decoder *decoder, unsigned bits)
{
    struct kiln_instruction *instruction = decoder->instruction;
    struct kiln_operand *slot = &instruction->sources[instruction->sources[0].kind != KILN_ABSENT];
    instruction->offset = (int32_t)bits;
    kiln_require(decoder, is_implemented(decoder, bits));
    if (instruction->opcode->immediate == KILN_IMMEDIATE_TARGET)
        *slot = constant(decoder, KILN_U64, instruction->pc + 4 + 4 * (uint64_t)(int16_t)bits);
    else if (instruction->opcode->immediate == KILN_IMMEDIATE_SIGNED)
        *slot = constant(decoder, KILN_I32, (uint64_t)(int16_t)bits);
    else if (instruction->opcode->immediate == KILN_IMMEDIATE_HARDWARE_REGISTER)
        *slot =
            constant(decoder, KILN_U32, (bits & ~63U) | decoder->layout->registers[bits % KILN_REGISTER_IDS].meaning);
    else if (instruction->opcode->immediate != KILN_IMMEDIATE_NONE)
        *slot = constant(decoder, KILN_U32, bits);
}

static void decode_scalar(struct kiln_decoder *decoder, enum kiln_encoding encoding, unsigned number)
{
    struct kiln_instruction *instruction = decoder->instruction;
    const struct kiln_opcode *opcode = kiln_identify(decoder, encoding, number);
    unsigned destination = kiln_decode_bits(decoder, 16, 7);
    decoder->literal_word = 1;
    instruction->size = 4;
    instruction->result = kiln_decode_sgpr(decoder, opcode->result, destination);
    if (encoding == KILN_SOPK || encoding == KILN_SOPP) {
        instruction->sources[0] =
            kiln_decode_source(decoder, opcode->sources[0], opcode->literal ? KILN_SOURCE_LITERAL : destination);
        decode_immediate(decoder, kiln_decode_bits(decoder, 0, 16));
        return;
    }
    instruction->sources[0] = kiln_decode_source(decoder, opcode->sources[0], kiln_decode_bits(decoder, 0, 8));
    instruction->sources[opcode->literal == 1 ? 2 : 1] =
        kiln_decode_source(decoder, opcode->sources[1], kiln_decode_bits(decoder, 8, 8));
    if (opcode->literal)
        instruction->sources[opcode->literal] = literal(decoder, opcode->result);
    if (opcode->immediate)
        decode_immediate(decoder, kiln_decode_bits(decoder, encoding == KILN_SOP1 ? 0 : 8, 8));
}

static void decode_scalar_family(struct kiln_decoder *decoder)
{
    unsigned selector = kiln_decode_bits(decoder, 23, 7);
    if (selector == 0x7f)
        decode_scalar(decoder, KILN_SOPP, kiln_decode_bits(decoder, 16, 7));
    else if (selector == 0x7e)
        decode_scalar(decoder, KILN_SOPC, kiln_decode_bits(decoder, 16, 7));
    else if (selector == 0x7d)
        decode_scalar(decoder, KILN_SOP1, kiln_decode_bits(decoder, 8, 8));
    else if (selector >= 0x60)
        decode_scalar(decoder, KILN_SOPK, selector - 0x60);
    else
        decode_scalar(decoder, KILN_SOP2, selector);
}

static void decode_long_format(struct kiln_decoder *decoder)
{
    const struct kiln_layout *layout = decoder->layout;
    unsigned number = kiln_decode_bits(decoder, 16, 10);
    switch (layout->formats[kiln_decode_bits(decoder, 26, 4)]) {
    case KILN_FORMAT_SMEM:
        kiln_decode_scalar_memory(decoder);
        break;
    case KILN_FORMAT_VOP3:
        kiln_decode_long_vector(decoder, number < layout->first_vop3p ? number : KILN_FIRST_VOP3P + number % 128);
        break;
    case KILN_FORMAT_VOP3P:
        kiln_decode_long_vector(decoder, KILN_FIRST_VOP3P + number);
        break;
    case KILN_FORMAT_VOPD:
        kiln_decode_dual(decoder);
        break;
    case KILN_FORMAT_DS:
        kiln_decode_data_share(decoder);
        break;
    case KILN_FORMAT_FLAT:
        kiln_decode_flat(decoder);
        break;
    case KILN_FORMAT_BUFFER:
        kiln_decode_buffer(decoder);
        break;
    case KILN_FORMAT_IMAGE:
        kiln_decode_image(decoder, &layout->image);
        break;
    case KILN_FORMAT_SAMPLE:
        kiln_decode_image(decoder, &layout->sample);
        break;
    case KILN_NO_FORMAT:
        decoder->invalid = true;
    }
}

static void decode_any(struct kiln_decoder *decoder)
{
    unsigned selector = kiln_decode_bits(decoder, 25, 7);
    if (selector == 0x3f)
        kiln_decode_short_vector(decoder, decoder->layout->first_vop1 + kiln_decode_bits(decoder, 9, 8));
    else if (selector == 0x3e)
        kiln_decode_short_vector(decoder, kiln_decode_bits(decoder, 17, 8));
    else if (selector < 0x3e)
        kiln_decode_short_vector(decoder, KILN_FIRST_VOP2 + selector);
    else if (selector < 0x60)
        decode_scalar_family(decoder);
    else
        decode_long_format(decoder);
}

static bool fits(const struct kiln_instruction *it, const struct kiln_operand *slot)
{
    bool must_be_even = it->layout->aligns_vgprs && slot->dwords > 1 && it->opcode->transposed_bits != 6;
    unsigned end = (unsigned)slot->number + slot->dwords;
    if (slot->kind != KILN_VGPR)
        return slot->kind != KILN_SGPR || end <= KILN_SGPR_COUNT;
    return end <= (slot->number < KILN_FIRST_AGPR ? KILN_FIRST_AGPR : KILN_VGPR_COUNT) &&
           !(must_be_even && slot->number % 2);
}

static bool operands_fit(const struct kiln_instruction *it)
{
    const struct kiln_operand *const operands[] = {&it->result,     &it->mask_result, &it->sources[0], &it->sources[1],
                                                   &it->sources[2], &it->resource,    &it->auxiliary};
    bool all_fit = true;
    for (size_t i = 0; i < KILN_COUNT(operands); i++)
        all_fit &= fits(it, operands[i]);
    return all_fit;
}

bool kiln_decode(const struct kiln_isa *isa, unsigned wave_size, const uint32_t words[KILN_MAX_INSTRUCTION_WORDS],
                 uint64_t pc, struct kiln_instruction out[2])
{
    struct kiln_decoder decoder = {.isa = isa, .layout = isa->layout, .wave_size = wave_size, .instruction = out};
    memcpy(decoder.words, words, KILN_MAX_INSTRUCTION_WORDS * sizeof *words);
    *out = (struct kiln_instruction){.layout = isa->layout, .pc = pc, .size = 8};
    decode_any(&decoder);
    return !decoder.invalid && operands_fit(out) && (!out->has_partner || operands_fit(out + 1));
}
