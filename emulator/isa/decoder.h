/* What the decoders of the scalar, vector and memory formats share. */
#pragma once

#include "base/macros.h"
#include "emulator/bits.h"
#include "emulator/isa/layout.h"

/* Values of a source field. */
enum { KILN_SOURCE_LITERAL = 255, KILN_SOURCE_VGPR = 256 };

struct kiln_decoder {
    const struct kiln_isa *isa;
    const struct kiln_layout *layout;
    unsigned wave_size;
    uint32_t words[KILN_MAX_INSTRUCTION_WORDS + 1];
    struct kiln_instruction *instruction;
    unsigned literal_word; /* where a literal would be, or 0 if there can be none */
    bool invalid;
};

static inline unsigned kiln_decode_bits(const struct kiln_decoder *decoder, unsigned first, unsigned width)
{
    const uint32_t *words = &decoder->words[first / 32];
    return width ? (unsigned)kiln_field(kiln_join(words[0], words[1]), first % 32, width) : 0;
}

static inline unsigned kiln_decode_field(const struct kiln_decoder *decoder, struct kiln_bit_field field)
{
    return kiln_decode_bits(decoder, field.first, field.width);
}

/* Decoding carries on whatever happens, and is judged once, at the end. */
static inline void kiln_require(struct kiln_decoder *decoder, bool condition)
{
    decoder->invalid |= !condition;
}

/* Never NULL. */
const struct kiln_opcode *kiln_identify(struct kiln_decoder *decoder, enum kiln_encoding encoding, unsigned number);

/* Each gives an absent operand for the type NO. */
struct kiln_operand kiln_vgpr(enum kiln_type type, unsigned number);
struct kiln_operand kiln_decode_sgpr(struct kiln_decoder *decoder, enum kiln_type type, unsigned code);
struct kiln_operand kiln_decode_source(struct kiln_decoder *decoder, enum kiln_type type, unsigned code);

void kiln_decode_short_vector(struct kiln_decoder *decoder, unsigned number);
void kiln_decode_long_vector(struct kiln_decoder *decoder, unsigned number);
/* False, having done nothing, if the opcode is not a matrix instruction's. */
bool kiln_decode_matrix(struct kiln_decoder *decoder, unsigned number);
void kiln_decode_dual(struct kiln_decoder *decoder);
void kiln_decode_scalar_memory(struct kiln_decoder *decoder);
void kiln_decode_data_share(struct kiln_decoder *decoder);
void kiln_decode_flat(struct kiln_decoder *decoder);
void kiln_decode_buffer(struct kiln_decoder *decoder);
void kiln_decode_image(struct kiln_decoder *decoder, const struct kiln_image_fields *fields);
