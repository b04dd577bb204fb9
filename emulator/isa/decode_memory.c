/* The formats of memory instructions. */
#include "emulator/isa/decoder.h"

enum { NO_ADDRESS_AT_ALL = 127 };

static unsigned field(const struct kiln_decoder *decoder, struct kiln_bit_field place)
{
    return kiln_decode_field(decoder, place);
}

static int32_t signed_field(const struct kiln_decoder *decoder, struct kiln_bit_field place)
{
    return place.width ? (int32_t)kiln_signed_field(field(decoder, place), 0, place.width) : 0;
}

static void decode_policy(struct kiln_decoder *decoder, const struct kiln_policy_fields *fields)
{
    struct kiln_instruction *instruction = decoder->instruction;
    instruction->glc = field(decoder, fields->glc);
    instruction->slc = field(decoder, fields->slc);
    instruction->dlc = field(decoder, fields->dlc);
    instruction->scope = (uint8_t)field(decoder, fields->scope);
    instruction->hint = (uint8_t)field(decoder, fields->hint);
}

void kiln_decode_scalar_memory(struct kiln_decoder *decoder)
{
    struct kiln_instruction *instruction = decoder->instruction;
    const struct kiln_layout *layout = decoder->layout;
    const struct kiln_opcode *opcode = kiln_identify(decoder, KILN_SMEM, field(decoder, layout->smem.opcode));
    instruction->result = kiln_decode_sgpr(decoder, opcode->result, kiln_decode_bits(decoder, 6, 7));
    enum kiln_type base = opcode->operation == KILN_OP_SCALAR_BUFFER_LOAD ? KILN_B128
                          : opcode->operation == KILN_OP_SCALAR_LOAD      ? KILN_U64
                                                                          : opcode->sources[0];
    if (base == KILN_NO)
        return;
    instruction->resource = kiln_decode_sgpr(decoder, base, 2 * kiln_decode_bits(decoder, 0, 6));
    if (opcode->sources[0]) { /* a prefetch, whose length stands where a result would */
        instruction->offset = signed_field(decoder, layout->smem.offset);
        instruction->auxiliary = kiln_decode_sgpr(decoder, KILN_U32, kiln_decode_bits(decoder, 57, 7));
        instruction->dmask = (uint8_t)kiln_decode_bits(decoder, 6, 7);
        return;
    }
    decode_policy(decoder, &layout->smem.policy);

    /* GCN has flags for the two offsets. RDNA always has both, and `null` for no register. */
    unsigned code = kiln_decode_bits(decoder, 57, 7);
    int32_t offset = signed_field(decoder, layout->smem.offset);
    bool has_register = layout->null ? code != layout->null : field(decoder, layout->smem.has_register);
    instruction->has_offset = layout->null ? offset || !has_register : field(decoder, layout->smem.has_offset);
    instruction->offset = instruction->has_offset ? offset : 0;
    if (has_register || !instruction->has_offset)
        instruction->auxiliary =
            kiln_decode_sgpr(decoder, KILN_U32, has_register ? code : kiln_decode_bits(decoder, 32, 7));
}

/* The first register of the file that data is in. */
static unsigned data_file(const struct kiln_decoder *decoder, struct kiln_bit_field agprs)
{
    return field(decoder, agprs) ? KILN_FIRST_AGPR : 0;
}

void kiln_decode_data_share(struct kiln_decoder *decoder)
{
    struct kiln_instruction *instruction = decoder->instruction;
    const struct kiln_layout *layout = decoder->layout;
    const struct kiln_opcode *opcode = kiln_identify(decoder, KILN_DS, field(decoder, layout->ds.opcode));
    unsigned file = data_file(decoder, layout->ds.agprs);
    kiln_require(decoder, !field(decoder, layout->ds.gds));
    instruction->offset = (int32_t)kiln_decode_bits(decoder, 0, 16);
    for (unsigned i = 0; i < 3; i++)
        instruction->sources[i] =
            kiln_vgpr(opcode->sources[i], (i ? file : 0) + kiln_decode_bits(decoder, 32 + 8 * i, 8));
    instruction->result = kiln_vgpr(opcode->result, file + kiln_decode_bits(decoder, 56, 8));
    if (opcode->pair_stride)
        instruction->result.dwords *= 2;
}

/* Outside DS, a second datum follows the first, and an atomic operation returns a value only if asked to. */
static void decode_data(struct kiln_decoder *decoder, unsigned file, unsigned data, unsigned result)
{
    struct kiln_instruction *instruction = decoder->instruction;
    const struct kiln_opcode *opcode = instruction->opcode;
    instruction->sources[1] = kiln_vgpr(opcode->sources[1], file + data);
    data += instruction->sources[1].dwords;
    instruction->sources[2] = kiln_vgpr(opcode->sources[2], file + data);
    kiln_require(decoder, !opcode->sources[2] || data < KILN_FIRST_AGPR);
    if (instruction->to_lds)
        kiln_require(decoder, opcode->operation == KILN_OP_LOAD && opcode->result != KILN_U64 && !opcode->low_half &&
                                  !opcode->high_half);
    else if (!opcode->sources[1] || instruction->glc || instruction->hint & KILN_HINT_RETURN)
        instruction->result = kiln_vgpr(opcode->result, file + result);
    if (opcode->transposed_bits && decoder->wave_size == 64)
        instruction->result.dwords /= 2;
}

static void decode_flat_address(struct kiln_decoder *decoder, enum kiln_encoding encoding)
{
    struct kiln_instruction *instruction = decoder->instruction;
    const struct kiln_layout *layout = decoder->layout;
    unsigned base = field(decoder, layout->flat.base);
    bool has_base = encoding != KILN_FLAT && base != layout->flat.no_base;
    enum kiln_type address = has_base ? KILN_U32 : KILN_U64;
    if (encoding == KILN_SCRATCH) {
        bool has_address = layout->flat.has_address.width ? field(decoder, layout->flat.has_address) : !has_base;
        address = has_address ? KILN_U32 : KILN_NO;
        has_base &= base != NO_ADDRESS_AT_ALL;
    } else {
        kiln_require(decoder, !field(decoder, layout->flat.has_address));
    }
    instruction->sources[0] = kiln_vgpr(address, field(decoder, layout->flat.address));
    if (has_base)
        instruction->resource = kiln_decode_sgpr(decoder, encoding == KILN_SCRATCH ? KILN_U32 : KILN_U64, base);
}

void kiln_decode_flat(struct kiln_decoder *decoder)
{
    static const enum kiln_encoding segments[] = {KILN_FLAT, KILN_SCRATCH, KILN_GLOBAL, KILN_FLAT};
    struct kiln_instruction *instruction = decoder->instruction;
    const struct kiln_layout *layout = decoder->layout;
    unsigned segment = field(decoder, layout->flat.segment);
    const struct kiln_opcode *opcode = kiln_identify(decoder, segments[segment], field(decoder, layout->flat.opcode));
    kiln_require(decoder, segment != 3 && !field(decoder, layout->flat.unimplemented[0]) &&
                              !field(decoder, layout->flat.unimplemented[1]));
    instruction->size = layout->memory_bytes;
    decode_policy(decoder, &layout->flat.policy);
    if (opcode->operation == KILN_OP_FENCE)
        return;
    instruction->offset = signed_field(decoder, layout->flat.offset);
    kiln_require(decoder, segment || instruction->offset >= 0 || layout->flat.is_always_signed);
    instruction->to_lds = opcode->to_lds || field(decoder, layout->flat.lds);
    kiln_require(decoder, !instruction->to_lds || segments[segment] == KILN_GLOBAL);
    decode_flat_address(decoder, segments[segment]);
    decode_data(decoder, data_file(decoder, layout->flat.agprs), field(decoder, layout->flat.data),
                field(decoder, layout->flat.result));
}

static struct kiln_operand descriptor(struct kiln_decoder *decoder, enum kiln_type type, struct kiln_bit_field place)
{
    kiln_require(decoder, place.width);
    return kiln_decode_sgpr(decoder, type, decoder->layout->descriptor_unit * field(decoder, place));
}

/* The data of an image or a typed buffer has a register, or half of one, for each channel. */
static void size_channels(struct kiln_decoder *decoder)
{
    struct kiln_instruction *instruction = decoder->instruction;
    struct kiln_operand *data = instruction->opcode->result ? &instruction->result : &instruction->sources[1];
    unsigned channels = KILN_MAX(kiln_count_ones(instruction->dmask), 1);
    instruction->spreads_halves = instruction->d16 && decoder->layout->spreads_halves;
    data->dwords = (uint8_t)(instruction->d16 && !instruction->spreads_halves ? KILN_DIVIDE_UP(channels, 2) : channels);
}

void kiln_decode_buffer(struct kiln_decoder *decoder)
{
    static const enum kiln_type addresses[] = {KILN_NO, KILN_U32, KILN_U64};
    struct kiln_instruction *instruction = decoder->instruction;
    const struct kiln_layout *layout = decoder->layout;
    const struct kiln_opcode *opcode = kiln_identify(decoder, KILN_MUBUF, field(decoder, layout->buffer.opcode));
    instruction->size = layout->memory_bytes;
    decode_policy(decoder, &layout->buffer.policy);
    if (opcode->operation == KILN_OP_FENCE)
        return;
    kiln_require(decoder, !field(decoder, layout->buffer.tfe));
    instruction->to_lds = field(decoder, layout->buffer.lds);
    instruction->offset = (int32_t)field(decoder, layout->buffer.offset);
    instruction->offen = field(decoder, layout->buffer.offen);
    instruction->idxen = field(decoder, layout->buffer.idxen);
    instruction->dmask = opcode->channel_mask;
    instruction->d16 = opcode->d16;
    instruction->sources[0] =
        kiln_vgpr(addresses[instruction->offen + instruction->idxen], field(decoder, layout->buffer.address));
    instruction->resource = descriptor(decoder, KILN_B128, layout->buffer.resource);
    instruction->auxiliary = kiln_decode_source(decoder, KILN_U32, field(decoder, layout->buffer.scalar_offset));
    kiln_require(decoder, instruction->auxiliary.kind != KILN_SPECIAL);
    unsigned data = field(decoder, layout->buffer.data);
    decode_data(decoder, data_file(decoder, layout->buffer.agprs), data, data);
    if (opcode->channel_mask)
        size_channels(decoder);
}

/* RDNA's instructions say how many coordinates they have, and may list a register for each. */
static void decode_coordinates(struct kiln_decoder *decoder, const struct kiln_image_fields *fields)
{
    static const uint8_t counts[8] = {
        [KILN_1D] = 1, [KILN_2D] = 2, [KILN_3D] = 3, [KILN_1D_ARRAY] = 2, [KILN_2D_ARRAY] = 3};
    struct kiln_instruction *instruction = decoder->instruction;
    const struct kiln_opcode *opcode = instruction->opcode;
    instruction->dimension = (enum kiln_dimension)field(decoder, fields->dimension);
    instruction->da = instruction->dimension == KILN_1D_ARRAY || instruction->dimension == KILN_2D_ARRAY;
    kiln_require(decoder, counts[instruction->dimension]);

    unsigned count =
        (opcode->operation == KILN_OP_IMAGE_SIZE ? 0U : counts[instruction->dimension]) + opcode->has_level;
    unsigned more_words = field(decoder, fields->list_words);
    count = instruction->a16 ? KILN_DIVIDE_UP(count, 2) : count;
    instruction->size = (uint8_t)(instruction->size + 4 * more_words);
    if (!more_words && fields->list_words.width) {
        instruction->sources[0].dwords = (uint8_t)count;
        return;
    }
    kiln_require(decoder, !more_words || (more_words == 1 && count > 1));
    instruction->listed_count = (uint8_t)count;
    for (unsigned i = 0; i < count; i++)
        instruction->listed[i] =
            (uint8_t)(more_words && !i ? instruction->sources[0].number
                                       : kiln_decode_bits(decoder, 64 + 8 * (i - !!more_words), 8));
}

void kiln_decode_image(struct kiln_decoder *decoder, const struct kiln_image_fields *fields)
{
    struct kiln_instruction *instruction = decoder->instruction;
    const struct kiln_opcode *opcode = kiln_identify(decoder, KILN_MIMG, field(decoder, fields->opcode));
    for (size_t i = 0; i < KILN_COUNT(fields->unimplemented); i++)
        kiln_require(decoder, !field(decoder, fields->unimplemented[i]));
    instruction->size = decoder->layout->memory_bytes;
    decode_policy(decoder, &fields->policy);
    instruction->a16 = field(decoder, fields->a16);
    instruction->d16 = field(decoder, fields->d16);
    instruction->dmask = (uint8_t)field(decoder, fields->dmask);
    instruction->unorm = field(decoder, fields->unorm);
    instruction->da = field(decoder, fields->da);
    /* On GCN only the descriptor says how many coordinates follow this one. */
    instruction->sources[0] = kiln_vgpr(KILN_U32, field(decoder, fields->address));
    if (fields->dimension.width)
        decode_coordinates(decoder, fields);
    instruction->resource = descriptor(decoder, KILN_B256, fields->resource);
    if (opcode->operation == KILN_OP_IMAGE_SAMPLE)
        instruction->auxiliary = descriptor(decoder, KILN_B128, fields->sampler);

    struct kiln_operand *data = opcode->result ? &instruction->result : &instruction->sources[1];
    *data = kiln_vgpr(KILN_U32, data_file(decoder, fields->agprs) + field(decoder, fields->data));
    size_channels(decoder);
}
