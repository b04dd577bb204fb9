/* Vector ALU instructions: where their sources come from, and where their results go. */
#include "emulator/isa/layout.h"
#include "emulator/translate/numbers.h"

static enum kiln_type half_of(enum kiln_type packed)
{
    return packed == KILN_U16X2 ? KILN_U16 : packed == KILN_I16X2 ? KILN_I16 : KILN_F16;
}

/* For a step that takes both halves of a packed source at once. */
static struct kiln_value arrange_halves(struct kiln_builder *builder, struct kiln_value value,
                                        const struct kiln_operand *operand)
{
    uint32_t signs = kiln_pack(operand->negate ? 0x8000 : 0, operand->negate_hi ? 0x8000 : 0);
    if (operand->op_sel || !operand->op_sel_hi) {
        struct kiln_value sixteen = kiln_row_constant(builder, 16);
        struct kiln_value low = operand->op_sel ? KILN_COMPUTE(builder, SHIFT_RIGHT_U32, value, sixteen) : value;
        struct kiln_value high = operand->op_sel_hi ? value : KILN_COMPUTE(builder, SHIFT_LEFT_32, value, sixteen);
        value = kiln_insert(builder, low, KILN_WORD_0, high);
    }
    if (signs && (operand->type == KILN_F16X2 || operand->type == KILN_BF16X2))
        value = KILN_COMPUTE(builder, XOR, value, kiln_row_constant(builder, signs));
    return value;
}

/* The whole of what the destination register is to hold. */
static struct kiln_value place(struct kiln_builder *builder, const struct kiln_instruction *instruction,
                               struct kiln_value value)
{
    const struct kiln_opcode *opcode = instruction->opcode;
    const struct kiln_operand *result = &instruction->result;
    struct kiln_value old = kiln_register(result->number), zero = kiln_row_constant(builder, 0);
    bool is_short = kiln_type_bytes(result->type) == 2;
    if (is_short && instruction->keeps_half)
        return kiln_insert(builder, value, result->op_sel || opcode->high_half ? KILN_WORD_1 : KILN_WORD_0, old);
    if (result->part == KILN_DWORD)
        return is_short && result->type != KILN_F16 ? kiln_insert(builder, value, KILN_WORD_0, zero) : value;
    if (instruction->unused_bits != KILN_UNUSED_SEXT)
        return kiln_insert(builder, value, result->part, instruction->unused_bits == KILN_UNUSED_PAD ? zero : old);
    value = kiln_extract(builder, value, result->part < KILN_WORD_0 ? KILN_BYTE_0 : KILN_WORD_0, true);
    return KILN_COMPUTE(builder, SHIFT_LEFT_32, value, kiln_row_constant(builder, kiln_part_position(result->part)));
}

/* One of a packed source's two elements, as an operand of its own. */
static struct kiln_operand element_of(struct kiln_operand operand, bool high)
{
    operand.op_sel = high ? operand.op_sel_hi : operand.op_sel;
    operand.negate = high ? operand.negate_hi : operand.negate;
    if (operand.type != KILN_F32X2) {
        operand.type = half_of(operand.type);
        return operand;
    }
    operand.type = KILN_F32;
    operand.dwords = 1;
    operand.value >>= operand.op_sel ? 32 : 0;
    if (operand.op_sel && (operand.kind == KILN_SGPR || operand.kind == KILN_VGPR))
        operand.number++;
    operand.op_sel = false;
    return operand;
}

static struct kiln_value compute_element(struct kiln_builder *builder, const struct kiln_instruction *instruction,
                                         bool high)
{
    struct kiln_value sources[3];
    if (instruction->opcode->operation == KILN_OP_MOVE) { /* each source gives one element */
        struct kiln_operand operand = element_of(instruction->sources[high], false);
        return KILN_COMPUTE(builder, MOVE, kiln_row_operand(builder, &operand));
    }
    for (unsigned i = 0; i < 3; i++) {
        struct kiln_operand operand = element_of(instruction->sources[i], high);
        sources[i] = kiln_row_operand(builder, &operand);
        if (operand.kind)
            sources[i] = kiln_widen_source(builder, sources[i], &operand);
    }
    enum kiln_type type = element_of(instruction->result, high).type;
    return kiln_narrow_result(builder, instruction, type, kiln_operate(builder, instruction, type, sources));
}

static void translate_packed(struct kiln_builder *builder, const struct kiln_instruction *instruction)
{
    unsigned result = instruction->result.number;
    struct kiln_value low = compute_element(builder, instruction, false);
    struct kiln_value high = compute_element(builder, instruction, true);
    if (instruction->result.type == KILN_F32X2) {
        kiln_commit(builder, result + 1, 1, high, KILN_EXEC);
        kiln_commit(builder, result, 1, low, KILN_EXEC);
    } else {
        kiln_commit(builder, result, 1, kiln_insert(builder, high, KILN_WORD_1, low), KILN_EXEC);
    }
}

/* Leaves the half that the operand names in the low bits, or else both of a pair in their places. */
static struct kiln_value read_halves(struct kiln_builder *builder, const struct kiln_operand *operand)
{
    struct kiln_value value = kiln_row_operand(builder, operand);
    if (kiln_type_is_pair(operand->type))
        return arrange_halves(builder, value, operand);
    if (operand->kind && (operand->op_sel || operand->part == KILN_WORD_1))
        value = kiln_extract(builder, value, KILN_WORD_1, false);
    if (operand->absolute)
        value = KILN_COMPUTE(builder, AND, value, kiln_row_constant(builder, 0x7fff));
    return operand->negate ? KILN_COMPUTE(builder, XOR, value, kiln_row_constant(builder, 0x8000)) : value;
}

static void translate_halves(struct kiln_builder *builder, const struct kiln_instruction *instruction)
{
    const struct kiln_opcode *opcode = instruction->opcode;
    struct kiln_value sources[3];
    for (unsigned i = 0; i < 3; i++)
        sources[i] = read_halves(builder, &instruction->sources[i < 2 && opcode->reversed ? !i : i]);
    enum kiln_operation operation = kiln_half_operation(builder, instruction);
    if (opcode->result == KILN_F16 && instruction->keeps_half && !instruction->result.op_sel &&
        builder->state & KILN_STATE_ALL_LANES) {
        kiln_emit(builder, operation, kiln_register(instruction->result.number), sources)->offset = ~0xffff;
        return;
    }
    struct kiln_value value = place(builder, instruction, kiln_compute(builder, operation, 1, sources));
    kiln_commit(builder, instruction->result.number, 1, value, KILN_EXEC);
}

/* Steps name a mask by its SGPR, so a constant one is given a temporary. */
static struct kiln_value read_mask(struct kiln_builder *builder, const struct kiln_operand *operand)
{
    struct kiln_value value = kiln_scalar_operand(builder, operand);
    if (!value.constant)
        return value;
    struct kiln_value copy = kiln_temporary_sgprs(builder);
    KILN_EMIT(builder, S_MOVE_64, copy, value);
    return copy;
}

/* `out_lanes` is the mask of the lanes that may be written. */
static struct kiln_value move_across_lanes(struct kiln_builder *builder, enum kiln_operation operation,
                                           const struct kiln_value sources[3], unsigned *out_lanes)
{
    unsigned dwords = builder->instruction->sources[0].dwords;
    struct kiln_value moved = kiln_temporary_rows(builder, dwords);
    *out_lanes = kiln_temporary_sgprs(builder).number;
    for (unsigned i = 0; i < dwords; i++) {
        struct kiln_step *step = kiln_emit(builder, operation, kiln_register(moved.number + i), sources);
        step->sources[0] = (uint16_t)(sources[0].number + i);
        step->mask_result = (uint8_t)*out_lanes;
        step->instruction = kiln_keep_instruction(builder);
    }
    return moved;
}

/* Gives the mask of the lanes that may be written. */
static unsigned read_sources(struct kiln_builder *builder, const struct kiln_instruction *instruction,
                             struct kiln_value out_sources[3])
{
    unsigned lanes = KILN_EXEC;
    for (unsigned i = 0; i < 3; i++) {
        const struct kiln_operand *operand = &instruction->sources[i];
        struct kiln_value value =
            operand->type == KILN_MASK ? read_mask(builder, operand) : kiln_row_operand(builder, operand);
        if (i == 0 && instruction->has_dpp)
            value = move_across_lanes(builder, KILN_OP_DPP, (struct kiln_value[3]){value}, &lanes);
        if (kiln_type_is_pair(operand->type))
            value = arrange_halves(builder, value, operand);
        else if (operand->kind)
            value = kiln_widen_source(builder, value, operand);
        out_sources[i] = value;
    }
    return lanes;
}

static void translate_lanewise(struct kiln_builder *builder, const struct kiln_instruction *instruction)
{
    const struct kiln_operand *result = &instruction->result;
    struct kiln_value sources[3];
    unsigned lanes = read_sources(builder, instruction, sources);
    struct kiln_value value = kiln_operate(builder, instruction, result->type, sources);
    if (result->kind) {
        value = place(builder, instruction, kiln_narrow_result(builder, instruction, result->type, value));
        kiln_commit(builder, result->number, result->dwords, value, lanes);
    }
    if (instruction->opcode->writes_exec && instruction->mask_result.number != KILN_EXEC)
        KILN_EMIT(builder, S_MOVE_64, kiln_register(KILN_EXEC), kiln_register(instruction->mask_result.number));
}

static struct kiln_value read_lane_zero(struct kiln_builder *builder, struct kiln_value sgpr, struct kiln_value row)
{
    KILN_EMIT(builder, READ_LANE, sgpr, row, kiln_scalar_constant(builder, 0));
    return sgpr;
}

/* Floating point on scalars borrows the vector unit's steps, which ignore EXEC. */
static void translate_in_one_lane(struct kiln_builder *builder, struct kiln_instruction *instruction)
{
    enum kiln_type type = instruction->result.type;
    struct kiln_value sources[3];
    instruction->sources[0].op_sel |= instruction->opcode->high_half;
    read_sources(builder, instruction, sources);
    if (type != KILN_NO) {
        struct kiln_value value =
            kiln_narrow_result(builder, instruction, type, kiln_operate(builder, instruction, type, sources));
        read_lane_zero(builder, kiln_register(instruction->result.number), value);
        return;
    }
    for (unsigned i = 0; i < 2; i++)
        sources[i] = read_lane_zero(builder, kiln_temporary_sgprs(builder), sources[i]);
    kiln_emit(builder, instruction->opcode->operation, kiln_register(0), sources);
}

static void translate_swap(struct kiln_builder *builder, struct kiln_instruction *instruction)
{
    const struct kiln_operand pair[] = {instruction->result, instruction->sources[0]};
    struct kiln_value values[2];
    for (unsigned i = 0; i < 2; i++)
        values[i] = KILN_COMPUTE(builder, MOVE, kiln_widen_source(builder, kiln_register(pair[i].number), &pair[i]));
    builder->producer = NULL;
    for (unsigned i = 0; i < 2; i++) {
        instruction->result = pair[i];
        kiln_commit(builder, pair[i].number, 1, place(builder, instruction, values[!i]), KILN_EXEC);
    }
}

static void translate_permutation(struct kiln_builder *builder, const struct kiln_instruction *instruction)
{
    struct kiln_value sources[3];
    unsigned lanes;
    for (unsigned i = 0; i < 3; i++)
        sources[i] = kiln_row_operand(builder, &instruction->sources[i]);
    struct kiln_value moved = move_across_lanes(builder, instruction->opcode->operation, sources, &lanes);
    kiln_commit(builder, instruction->result.number, 1, moved, lanes);
}

/* For a step that may not write straight to a register, since it reads other lanes or rows than its own. */
static struct kiln_value compute_apart(struct kiln_builder *builder, enum kiln_operation operation, unsigned vgpr)
{
    struct kiln_value moved = kiln_temporary_rows(builder, 1);
    kiln_emit(builder, operation, moved, (struct kiln_value[3]){kiln_register(vgpr)});
    return moved;
}

/* It ignores EXEC. Its step adds to a copy of C, since D may overlap any source. */
static void translate_matrix(struct kiln_builder *builder, const struct kiln_instruction *instruction)
{
    const struct kiln_operand *result = &instruction->result;
    struct kiln_operand start = instruction->opcode->matrix.is_sparse ? *result : instruction->sources[2];
    unsigned width = 8 * kiln_type_bytes(instruction->opcode->result);
    start.value = width == 16 ? kiln_pack((uint32_t)start.value, (uint32_t)start.value) : start.value;
    struct kiln_value from = kiln_row_operand(builder, &start), sums = kiln_temporary_rows(builder, result->dwords);
    for (unsigned i = 0; i < result->dwords; i++)
        KILN_EMIT(builder, MOVE, kiln_register(sums.number + i),
                  {.constant = from.constant, .number = from.number + i % start.dwords});
    KILN_EMIT(builder, MULTIPLY_MATRICES, sums, {0})->instruction = kiln_keep_instruction(builder);

    uint32_t half = instruction->sources[2].op_sel ? 0xffff0000 : 0xffff;
    struct kiln_value written =
        kiln_row_constant(builder, kiln_matrix_sum_stride(instruction) > width ? half : UINT32_MAX);
    for (unsigned i = 0; i < result->dwords; i++) {
        struct kiln_value row = kiln_register(result->number + i);
        KILN_EMIT(builder, BIT_SELECT, row, written, kiln_register(sums.number + i), row);
    }
}

/* Adds S_SET_GPR_IDX's index to the operands that it names. One that goes past the last VGPR becomes v0. */
static void apply_index(struct kiln_instruction *instruction, unsigned m0)
{
    for (unsigned i = 0; i < 4; i++) {
        struct kiln_operand *operand = i < 3 ? &instruction->sources[i] : &instruction->result;
        unsigned number = operand->number + (m0 & 0xff);
        unsigned end = operand->number < KILN_FIRST_AGPR ? KILN_FIRST_AGPR : KILN_VGPR_COUNT;
        if (operand->kind == KILN_VGPR && m0 >> (12 + i) & 1)
            operand->number = (uint16_t)(number + operand->dwords <= end ? number : 0);
    }
}

/* With every source listed, under the number that it has now. */
static struct kiln_instruction made_explicit(const struct kiln_builder *builder, struct kiln_instruction instruction)
{
    apply_index(&instruction, builder->state >> KILN_STATE_M0_SHIFT);
    if (instruction.opcode->accumulates) {
        instruction.sources[2] = instruction.result;
        instruction.sources[2].part = KILN_DWORD;
        instruction.sources[2].op_sel_hi = true;
    }
    if (instruction.sources[2].type == KILN_F32) /* of a dot product, where NEG_HI means ABS */
        instruction.sources[2].absolute |= instruction.sources[2].negate_hi;
    for (unsigned i = 0; i < 2; i++) {
        struct kiln_operand *source = &instruction.sources[i];
        /* RDNA takes an inline constant for both BF16s of a pair, though clang expects 0 in the upper. */
        if (source->type == KILN_BF16X2 && source->kind == KILN_CONSTANT && !source->is_literal &&
            instruction.result.type == KILN_F32 && kiln_unit_is_rdna(instruction.layout->matrix_unit))
            source->op_sel = source->op_sel_hi = false;
    }
    return instruction;
}

/* Both parts of VOPD read their sources before either writes. */
static void translate_pair(struct kiln_builder *builder, const struct kiln_instruction *pair)
{
    struct kiln_instruction first = made_explicit(builder, pair[0]), second = made_explicit(builder, pair[1]);
    for (unsigned i = 0; i < 3; i++) {
        struct kiln_operand *source = &second.sources[i];
        if (source->kind == KILN_VGPR && source->number == first.result.number)
            source->number = (uint16_t)compute_apart(builder, KILN_OP_MOVE, source->number).number;
    }
    translate_lanewise(builder, &first);
    builder->instruction = &pair[1];
    builder->producer = NULL;
    translate_lanewise(builder, &second);
}

static void translate_single(struct kiln_builder *builder, struct kiln_instruction *instruction)
{
    const struct kiln_operand *sources = instruction->sources;
    struct kiln_value result = kiln_register(instruction->result.number);
    switch (instruction->opcode->operation) {
    case KILN_OP_READ_FIRST_LANE:
        KILN_EMIT(builder, READ_FIRST_LANE, result, kiln_row_operand(builder, &sources[0]));
        break;
    case KILN_OP_READ_LANE:
        KILN_EMIT(builder, READ_LANE, result, kiln_register(sources[0].number),
                  kiln_scalar_operand(builder, &sources[1]));
        break;
    case KILN_OP_WRITE_LANE:
        KILN_EMIT(builder, WRITE_LANE, result, kiln_scalar_operand(builder, &sources[0]),
                  kiln_scalar_operand(builder, &sources[1]));
        break;
    case KILN_OP_MULTIPLY_MATRICES:
        translate_matrix(builder, instruction);
        break;
    case KILN_OP_SWAP:
        translate_swap(builder, instruction);
        break;
    case KILN_OP_READ_RELATIVE:
        kiln_commit(builder, result.number, 1, compute_apart(builder, KILN_OP_READ_RELATIVE, sources[0].number),
                    KILN_EXEC);
        break;
    case KILN_OP_WRITE_RELATIVE:
        KILN_EMIT(builder, WRITE_RELATIVE, result, kiln_row_operand(builder, &sources[0]));
        break;
    case KILN_OP_MOVE_RELATIVE:
        KILN_EMIT(builder, WRITE_RELATIVE, result, compute_apart(builder, KILN_OP_READ_RELATIVE, sources[0].number));
        break;
    case KILN_OP_PERMUTE_ROW:
    case KILN_OP_PERMUTE_OTHER_ROW:
        translate_permutation(builder, instruction);
        break;
    case KILN_OP_EXCHANGE_ROWS:
        KILN_EMIT(builder, EXCHANGE_ROWS, result, kiln_register(sources[0].number))->offset =
            instruction->opcode->crosses_halves ? 32 : 16;
        break;
    case KILN_OP_SWAP_HALVES:
        if (kiln_wave_size(builder) == 64)
            kiln_commit(builder, result.number, 1, compute_apart(builder, KILN_OP_SWAP_HALVES, sources[0].number),
                        KILN_EXEC);
        break;
    default:
        if (instruction->opcode->in_one_lane)
            translate_in_one_lane(builder, instruction);
        else if (kiln_half_operation(builder, instruction))
            translate_halves(builder, instruction);
        else if (kiln_type_is_pair(instruction->result.type) || instruction->result.type == KILN_F32X2)
            translate_packed(builder, instruction);
        else
            translate_lanewise(builder, instruction);
    }
}

void kiln_translate_vector(struct kiln_builder *builder, const struct kiln_instruction *instruction)
{
    struct kiln_instruction explicit = made_explicit(builder, *instruction);
    if (instruction->has_partner)
        translate_pair(builder, instruction);
    else
        translate_single(builder, &explicit);
}
