/* Vector memory instructions. Their steps look at EXEC for themselves. */
#include "emulator/translate/builder.h"

/* One access: an instruction with two offsets makes two, and a buffer access makes one for each word. */
struct piece {
    struct kiln_value result, sources[3];
    enum kiln_type type;
    int32_t offset;
};

static enum kiln_operation addressing_of(const struct kiln_opcode *opcode)
{
    static const enum kiln_operation by_encoding[] = {[KILN_DS] = KILN_OP_ACCESS_LDS,
                                                      [KILN_FLAT] = KILN_OP_ACCESS_FLAT,
                                                      [KILN_SCRATCH] = KILN_OP_ACCESS_SCRATCH,
                                                      [KILN_GLOBAL] = KILN_OP_ACCESS_GLOBAL,
                                                      [KILN_MUBUF] = KILN_OP_ACCESS_BUFFER};
    return opcode->encoding == KILN_MIMG || opcode->channel_mask ? opcode->operation : by_encoding[opcode->encoding];
}

static void emit_piece(struct kiln_builder *builder, const struct piece *piece)
{
    const struct kiln_opcode *opcode = builder->instruction->opcode;
    struct kiln_step *step = kiln_emit(builder, addressing_of(opcode), piece->result, piece->sources);
    step->transfer = opcode->operation;
    step->type = piece->type;
    step->offset = piece->offset;
    step->instruction = kiln_keep_instruction(builder);
}

/* A copy, if the first piece of a load could overwrite the address that the next one needs. */
static struct kiln_value lasting_address(struct kiln_builder *builder, struct kiln_value value)
{
    const struct kiln_operand *address = &builder->instruction->sources[0], *result = &builder->instruction->result;
    if (!address->kind || address->number >= result->number + result->dwords - 1 ||
        result->number >= address->number + address->dwords)
        return value;
    struct kiln_value copy = kiln_temporary_rows(builder, address->dwords);
    for (unsigned i = 0; i < address->dwords; i++)
        KILN_EMIT(builder, MOVE, kiln_register(copy.number + i), kiln_register(address->number + i));
    return copy;
}

static void emit_pair(struct kiln_builder *builder, struct piece piece)
{
    const struct kiln_instruction *instruction = builder->instruction;
    int32_t size = (int32_t)kiln_type_bytes(piece.type), unit = size * instruction->opcode->pair_stride;
    piece.sources[0] = lasting_address(builder, piece.sources[0]);
    piece.offset = (instruction->offset & 0xff) * unit;
    emit_piece(builder, &piece);

    piece.offset = (instruction->offset >> 8) * unit;
    piece.result.number += (unsigned)size / 4;
    piece.sources[1] = piece.sources[2];
    emit_piece(builder, &piece);
}

/* A buffer's range is checked word by word, and scratch keeps a lane's words apart. */
static void emit_words(struct kiln_builder *builder, struct piece piece)
{
    unsigned count = kiln_type_bytes(piece.type) / 4;
    piece.sources[0] = lasting_address(builder, piece.sources[0]);
    piece.type = KILN_U32;
    for (; count; count--, piece.offset += 4, piece.result.number++, piece.sources[1].number++)
        emit_piece(builder, &piece);
}

static void emit_half_load(struct kiln_builder *builder, struct piece piece)
{
    struct kiln_value target = piece.result;
    piece.result = kiln_temporary_rows(builder, 1);
    emit_piece(builder, &piece);
    enum kiln_part part = builder->instruction->opcode->high_half ? KILN_WORD_1 : KILN_WORD_0;
    kiln_commit(builder, target.number, 1, kiln_insert(builder, piece.result, part, target), KILN_EXEC);
}

static struct kiln_value address_in_m0(struct kiln_builder *builder)
{
    const struct kiln_operand m0 = {.kind = KILN_SGPR, .number = KILN_M0, .dwords = 1};
    return KILN_COMPUTE(builder, AND, kiln_row_operand(builder, &m0), kiln_row_constant(builder, 0x3ffff));
}

/* Each lane counts itself, and all get what the first one found. M0 is then no bound, as it otherwise is on gfx8. */
static void emit_lane_count(struct kiln_builder *builder, struct piece piece)
{
    struct kiln_value target = piece.result, first = kiln_temporary_sgprs(builder);
    struct kiln_value m0 = kiln_register(KILN_M0), saved = kiln_temporary_sgprs(builder);
    piece.sources[0] = address_in_m0(builder);
    piece.sources[1] = KILN_COMPUTE(builder, MOVE, kiln_row_constant(builder, 1)); /* watchers want data in a row */
    piece.result = kiln_temporary_rows(builder, 1);
    KILN_EMIT(builder, S_MOVE_32, saved, m0);
    KILN_EMIT(builder, S_MOVE_32, m0, kiln_scalar_constant(builder, UINT32_MAX));
    emit_piece(builder, &piece);
    KILN_EMIT(builder, S_MOVE_32, m0, saved);
    KILN_EMIT(builder, READ_FIRST_LANE, first, piece.result);
    kiln_commit(builder, target.number, 1, KILN_COMPUTE(builder, BROADCAST, first), KILN_EXEC);
}

/* Each lane's data goes to its own place after M0: a word, or four of them. */
static void emit_load_to_lds(struct kiln_builder *builder, struct piece piece)
{
    bool is_wide = kiln_type_bytes(piece.type) > 4;
    if (is_wide)
        emit_words(builder, piece);
    else
        emit_piece(builder, &piece);

    struct kiln_value all = kiln_row_constant(builder, UINT32_MAX);
    struct kiln_value lane = KILN_COMPUTE(builder, COUNT_LOWER_LANES_LOW, all, kiln_row_constant(builder, 0));
    lane = KILN_COMPUTE(builder, COUNT_LOWER_LANES_HIGH, all, lane);
    struct kiln_value address =
        KILN_COMPUTE(builder, SHIFT_ADD, lane, kiln_row_constant(builder, is_wide ? 4 : 2), address_in_m0(builder));
    struct kiln_step *step = KILN_EMIT(builder, ACCESS_LDS, kiln_register(0), address, piece.result);
    step->transfer = KILN_OP_STORE;
    step->type = is_wide ? piece.type : KILN_U32;
    step->offset = piece.offset;
    step->instruction = kiln_keep_instruction(builder);
}

/* If the result is narrower than what a lane loads, only the first 32 lanes do so. */
static void emit_transposing_load(struct kiln_builder *builder, struct piece piece)
{
    const struct kiln_operand *result = &builder->instruction->result;
    unsigned dwords = kiln_type_bytes(piece.type) / 4;
    struct kiln_value exec = kiln_register(KILN_EXEC), saved = kiln_temporary_sgprs(builder);
    KILN_EMIT(builder, S_MOVE_64, saved, exec);
    if (result->dwords < dwords)
        KILN_EMIT(builder, S_MOVE_32, kiln_register(KILN_EXEC + 1), kiln_scalar_constant(builder, 0));
    piece.result = kiln_temporary_rows(builder, dwords);
    emit_piece(builder, &piece);
    KILN_EMIT(builder, S_MOVE_64, exec, saved);

    struct kiln_value columns = kiln_temporary_rows(builder, dwords);
    KILN_EMIT(builder, TRANSPOSE, columns, piece.result)->instruction = kiln_keep_instruction(builder);
    kiln_commit(builder, result->number, result->dwords, columns, KILN_EXEC);
}

/* These are DS instructions, but they leave LDS alone. */
static void emit_permutation(struct kiln_builder *builder, const struct piece *piece)
{
    struct kiln_value moved = kiln_temporary_rows(builder, 1);
    kiln_emit(builder, builder->instruction->opcode->operation, moved, piece->sources)->offset = piece->offset;
    kiln_commit(builder, piece->result.number, 1, moved, KILN_EXEC);
}

static enum kiln_part half_number(unsigned index)
{
    return index % 2 ? KILN_WORD_1 : KILN_WORD_0;
}

/* An image's step wants its coordinates in consecutive rows. */
static struct kiln_value gather_coordinates(struct kiln_builder *builder, const struct kiln_instruction *instruction)
{
    struct kiln_value coordinates = kiln_temporary_rows(builder, KILN_COUNT(instruction->listed));
    for (unsigned i = 0; i < instruction->listed_count; i++)
        KILN_EMIT(builder, MOVE, kiln_register(coordinates.number + i), kiln_register(instruction->listed[i]));
    return coordinates;
}

/* With A16 they come two to a register: halves for sampling, and otherwise integers. */
static struct kiln_value widen_coordinates(struct kiln_builder *builder, struct kiln_value packed)
{
    bool are_halves = builder->instruction->opcode->operation == KILN_OP_IMAGE_SAMPLE;
    struct kiln_value coordinates = kiln_temporary_rows(builder, 3);
    for (unsigned axis = 0; axis < 3; axis++) {
        struct kiln_value half =
            kiln_extract(builder, kiln_register(packed.number + axis / 2), half_number(axis), false);
        kiln_emit(builder, are_halves ? KILN_OP_WIDEN_F16 : KILN_OP_MOVE, kiln_register(coordinates.number + axis),
                  (struct kiln_value[3]){half});
    }
    return coordinates;
}

/* Steps take and give 16-bit channels two to a row. */
static void emit_spread_halves(struct kiln_builder *builder, struct piece piece)
{
    const struct kiln_operand *data = &builder->instruction->sources[1], *result = &builder->instruction->result;
    struct kiln_value packed = piece.result = piece.sources[1] = kiln_temporary_rows(builder, 2);
    for (unsigned i = 0; i < data->dwords; i++) {
        struct kiln_value row = kiln_register(packed.number + i / 2);
        KILN_EMIT(builder, MOVE, row, kiln_insert(builder, kiln_register(data->number + i), half_number(i), row));
    }
    emit_piece(builder, &piece);
    for (unsigned i = 0; i < result->dwords; i++) {
        struct kiln_value half = kiln_extract(builder, kiln_register(packed.number + i / 2), half_number(i), false);
        kiln_commit(builder, result->number + i, 1, half, KILN_EXEC);
    }
}

static struct piece whole_access(struct kiln_builder *builder, const struct kiln_instruction *instruction)
{
    const struct kiln_opcode *opcode = instruction->opcode;
    const struct kiln_operand *data = &instruction->sources[1], *second = &instruction->sources[2];
    struct piece piece = {
        .result =
            instruction->result.kind ? kiln_register(instruction->result.number) : kiln_temporary_rows(builder, 4),
        .sources = {kiln_row_operand(builder, &instruction->sources[0]),
                    kiln_register((opcode->reversed ? second : data)->number),
                    kiln_register((opcode->reversed ? data : second)->number)},
        .type = opcode->sources[1] ? opcode->sources[1] : opcode->result,
        .offset = instruction->offset,
    };
    if (opcode->operation == KILN_OP_STORE && opcode->high_half)
        piece.sources[1] = kiln_extract(builder, piece.sources[1], KILN_WORD_1, false);
    if (instruction->listed_count > 1)
        piece.sources[0] = gather_coordinates(builder, instruction);
    if (instruction->a16)
        piece.sources[0] = widen_coordinates(builder, piece.sources[0]);
    return piece;
}

void kiln_translate_memory(struct kiln_builder *builder, const struct kiln_instruction *instruction)
{
    const struct kiln_opcode *opcode = instruction->opcode;
    enum kiln_operation operation = opcode->operation;
    struct piece piece = whole_access(builder, instruction);
    bool is_load = operation == KILN_OP_LOAD, is_plain = is_load || operation == KILN_OP_STORE;

    /* An atomic load must not pass the stores before it, as it could on the host. */
    if (is_load && (instruction->glc || instruction->dlc || instruction->scope))
        KILN_EMIT(builder, FENCE, kiln_register(0), {0});

    if (operation == KILN_OP_SWIZZLE || operation == KILN_OP_PUSH_TO_LANE || operation == KILN_OP_PULL_FROM_LANE ||
        operation == KILN_OP_PULL_FROM_ANY_LANE)
        emit_permutation(builder, &piece);
    else if (instruction->to_lds)
        emit_load_to_lds(builder, piece);
    else if (opcode->counts_lanes)
        emit_lane_count(builder, piece);
    else if (opcode->transposed_bits)
        emit_transposing_load(builder, piece);
    else if (opcode->pair_stride)
        emit_pair(builder, piece);
    else if (is_load && (opcode->low_half || opcode->high_half))
        emit_half_load(builder, piece);
    else if (instruction->spreads_halves)
        emit_spread_halves(builder, piece);
    else if (is_plain && (opcode->encoding == KILN_MUBUF || opcode->encoding == KILN_SCRATCH) &&
             kiln_type_bytes(piece.type) > 4)
        emit_words(builder, piece);
    else
        emit_piece(builder, &piece);
}
