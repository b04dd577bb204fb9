/* VOP3P as the matrix instructions use it: MFMA and SMFMAC on CDNA, WMMA and SWMMAC on RDNA. */
#include <string.h>

#include "emulator/isa/decoder.h"

/* gfx950 puts this opcode before an instruction, to give it scales. */
enum { LOAD_SCALES = KILN_FIRST_VOP3P + 44, MFMA_PREFIX = 0x1a7 };

static unsigned field(const struct kiln_decoder *decoder, unsigned first, unsigned width)
{
    return kiln_decode_bits(decoder, first, width);
}

static bool multiplies_matrices(const struct kiln_decoder *decoder, unsigned number)
{
    const struct kiln_opcode *opcode = kiln_isa_find(decoder->isa, KILN_VALU, number).opcode;
    return opcode && opcode->operation == KILN_OP_MULTIPLY_MATRICES;
}

static struct kiln_operand vgprs(struct kiln_decoder *decoder, unsigned code, bool are_agprs, unsigned bits)
{
    kiln_require(decoder, code >= KILN_SOURCE_VGPR);
    struct kiln_operand operand = kiln_vgpr(KILN_U32, code % KILN_SOURCE_VGPR + (are_agprs ? KILN_FIRST_AGPR : 0));
    operand.dwords = (uint8_t)(bits / 32);
    return operand;
}

/* `choice` is CBSZ for A, and BLGP for B. */
static void decode_factor(struct kiln_decoder *decoder, unsigned index, unsigned choice, bool is_in_agprs)
{
    static const uint8_t chosen_bits[] = {8, 8, 6, 6, 4};
    const struct kiln_matrix_shape *shape = &decoder->instruction->opcode->matrix;
    struct kiln_matrix_factor *factor = &decoder->instruction->matrix.factors[index];
    *factor = (struct kiln_matrix_factor){.format = shape->formats[index], .bits = shape->bits};
    if (!shape->bits) {
        kiln_require(decoder, choice < KILN_COUNT(chosen_bits));
        choice %= KILN_COUNT(chosen_bits);
        factor->format = (enum kiln_real_format)(KILN_REAL_FP8 + choice);
        factor->bits = chosen_bits[choice];
    }
    unsigned depth = shape->is_sparse && index == 0 ? shape->depth / 2U : shape->depth;
    unsigned lanes = decoder->layout->matrix_unit == KILN_UNIT_RDNA3 ? shape->size : decoder->wave_size;
    factor->items = (uint8_t)KILN_MAX(depth * shape->size * shape->blocks / lanes, 32U / factor->bits);
    decoder->instruction->sources[index] =
        vgprs(decoder, field(decoder, 32 + 9 * index, 9), is_in_agprs, (unsigned)factor->items * factor->bits);
}

static void decode_sums(struct kiln_decoder *decoder, bool are_agprs)
{
    struct kiln_instruction *instruction = decoder->instruction;
    const struct kiln_opcode *opcode = instruction->opcode;
    unsigned items = (unsigned)opcode->matrix.size * opcode->matrix.size * opcode->matrix.blocks / decoder->wave_size;
    unsigned bits = items * kiln_matrix_sum_stride(instruction), code = field(decoder, 50, 9);
    struct kiln_operand *third = &instruction->sources[2];
    instruction->result = vgprs(decoder, KILN_SOURCE_VGPR + field(decoder, 0, 8), are_agprs, bits);
    if (opcode->matrix.is_sparse) {
        *third = vgprs(decoder, code, false, 32);
    } else if (code >= KILN_SOURCE_VGPR) {
        *third = vgprs(decoder, code, are_agprs, bits);
    } else {
        *third = kiln_decode_source(decoder, opcode->result, code);
        kiln_require(decoder, third->kind == KILN_CONSTANT && third->number != KILN_NULL);
    }
}

/* A register holds as many sets of indices as fit, with two bits for each of the lane's elements of A. */
static unsigned index_set_count(const struct kiln_instruction *instruction)
{
    return 16U / instruction->matrix.factors[0].items;
}

static void decode_mfma(struct kiln_decoder *decoder)
{
    struct kiln_instruction *instruction = decoder->instruction;
    const struct kiln_matrix_shape *shape = &instruction->opcode->matrix;
    struct kiln_matrix_fields *fields = &instruction->matrix;
    fields->cbsz = (uint8_t)field(decoder, 8, 3);
    fields->abid = shape->bits ? (uint8_t)field(decoder, 11, 4) : 0;
    fields->blgp = shape->is_sparse ? 0 : (uint8_t)field(decoder, 61, 3);
    decode_factor(decoder, 0, fields->cbsz, field(decoder, 59, 1));
    decode_factor(decoder, 1, fields->blgp, field(decoder, 60, 1));
    decode_sums(decoder, decoder->layout->matrix_unit == KILN_UNIT_CDNA1 || field(decoder, 15, 1));

    if (shape->is_sparse) {
        fields->index_set = (uint8_t)(fields->cbsz % 4 ? 0 : fields->abid % index_set_count(instruction));
    } else if (shape->bits == 64) {
        for (unsigned i = 0; i < 3 && decoder->layout->matrix_unit == KILN_UNIT_CDNA3; i++)
            instruction->sources[i].negate = instruction->sources[i].negate_hi = fields->blgp >> i & 1;
        instruction->sources[2].negate_hi = false;
    } else if (shape->bits) {
        fields->moves_lanes = true;
        kiln_require(decoder,
                     1U << fields->cbsz <= shape->blocks && (!fields->cbsz || !(fields->abid >> fields->cbsz)));
    }
}

static void decode_wmma(struct kiln_decoder *decoder)
{
    struct kiln_instruction *instruction = decoder->instruction;
    const struct kiln_opcode *opcode = instruction->opcode;
    decode_factor(decoder, 0, 0, false);
    decode_factor(decoder, 1, 0, false);
    decode_sums(decoder, false);
    for (unsigned i = 0; i < 3; i++) {
        instruction->sources[i].negate = field(decoder, 61 + i, 1);
        instruction->sources[i].negate_hi = field(decoder, 8 + i, 1);
    }
    instruction->clamp = opcode->result == KILN_I32 && field(decoder, 15, 1);
    if (opcode->matrix.is_sparse)
        instruction->matrix.index_set = (uint8_t)(field(decoder, 11, 2) % index_set_count(instruction));
    if (kiln_matrix_sum_stride(instruction) > 8 * kiln_type_bytes(opcode->result)) {
        /* One bit of OP_SEL chooses the halves of C and D. The others, and OP_SEL_HI, have no known meaning. */
        instruction->sources[2].op_sel = field(decoder, 13, 1);
        kiln_require(decoder, !field(decoder, 11, 2) && field(decoder, 14, 1) && field(decoder, 59, 2) == 3);
    }
}

static struct kiln_operand scale(struct kiln_decoder *decoder, unsigned index)
{
    struct kiln_operand operand = vgprs(decoder, field(decoder, 32 + 9 * index, 9), false, 32);
    operand.op_sel = field(decoder, 11 + index, 1);
    operand.op_sel_hi = field(decoder, 59 + index, 1);
    return operand;
}

bool kiln_decode_matrix(struct kiln_decoder *decoder, unsigned number)
{
    struct kiln_instruction *instruction = decoder->instruction;
    bool is_scaled = number == LOAD_SCALES && field(decoder, 64 + 23, 9) == MFMA_PREFIX;
    number = is_scaled ? KILN_FIRST_VOP3P + field(decoder, 64 + 16, 7) : number;
    if (!multiplies_matrices(decoder, number))
        return false;
    const struct kiln_opcode *opcode = kiln_identify(decoder, KILN_VALU, number);
    instruction->form = KILN_FORM_PACKED;
    if (is_scaled) {
        kiln_require(decoder, !opcode->matrix.bits);
        instruction->resource = scale(decoder, 0);
        instruction->auxiliary = scale(decoder, 1);
        instruction->size = 16;
        memcpy(decoder->words, decoder->words + 2, 2 * sizeof *decoder->words);
    }
    if (kiln_unit_is_rdna(decoder->layout->matrix_unit))
        decode_wmma(decoder);
    else
        decode_mfma(decoder);
    return true;
}
