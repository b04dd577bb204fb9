/* Vector ALU instructions: read and convert the sources, operate, then convert and place the result. */
#include "emulator/translate/builder.h"

/* The two bits of a denormal mode. */
enum { KEEP_INPUTS = 1, KEEP_OUTPUTS = 2 };

static bool is_packed(enum kiln_type type)
{
    return type == KILN_U16X2 || type == KILN_I16X2 || type == KILN_F16X2;
}

static enum kiln_type half_of(enum kiln_type packed)
{
    return packed == KILN_U16X2 ? KILN_U16 : packed == KILN_I16X2 ? KILN_I16 : KILN_F16;
}

static unsigned dwords_of(enum kiln_type type)
{
    return KILN_DIVIDE_UP(kiln_type_bytes(type), 4);
}

static bool flushes(const struct kiln_builder *builder, enum kiln_type type, unsigned direction)
{
    const struct kiln_opcode *opcode = builder->instruction->opcode;
    unsigned mode = builder->state >> (type == KILN_F32 ? KILN_MODE_DENORMALS_32 : KILN_MODE_DENORMALS_16_64);
    if (!kiln_type_is_float(type) || (direction == KEEP_INPUTS && opcode->raw_sources))
        return false;
    return !(mode & direction) || (opcode->always_flushes && !(opcode->mixed && type == KILN_F16));
}

static struct kiln_value flush(struct kiln_builder *builder, struct kiln_value value, enum kiln_type type)
{
    if (type == KILN_F64)
        return kiln_compute(builder, KILN_OP_FLUSH_F64, 2, (struct kiln_value[3]){value});
    struct kiln_value exponent = kiln_row_constant(builder, type == KILN_F32 ? 0x7f800000 : 0x7c00);
    struct kiln_value sign = kiln_row_constant(builder, type == KILN_F32 ? KILN_SIGN_BIT : 0x8000);
    return KILN_COMPUTE(builder, FLUSH, value, exponent, sign);
}

static struct kiln_value change_sign(struct kiln_builder *builder, struct kiln_value value,
                                     const struct kiln_operand *operand)
{
    enum kiln_operation operation = !operand->negate ? KILN_OP_AND : operand->absolute ? KILN_OP_OR : KILN_OP_XOR;
    struct kiln_value bits = kiln_row_constant(builder, operand->negate ? KILN_SIGN_BIT : ~KILN_SIGN_BIT);
    if (operand->type != KILN_F64)
        return kiln_compute(builder, operation, 1, (struct kiln_value[3]){value, bits});
    struct kiln_value pair = kiln_temporary_rows(builder, 2);
    KILN_EMIT(builder, MOVE, pair, value);
    kiln_emit(builder, operation, kiln_register(pair.number + 1),
              (struct kiln_value[3]){kiln_register(value.number + 1), bits});
    return pair;
}

/* From a source's bits to the 32-bit or 64-bit number that the operation sees. */
static struct kiln_value widen(struct kiln_builder *builder, struct kiln_value value,
                               const struct kiln_operand *operand)
{
    enum kiln_type type = operand->type;
    enum kiln_part part = operand->op_sel ? KILN_WORD_1 : operand->part;
    if (kiln_type_bytes(type) == 2) {
        if (part < KILN_WORD_0)
            value = kiln_extract(builder, value, part, operand->sign_extend);
        if (part == KILN_WORD_1 || type != KILN_F16)
            value = kiln_extract(builder, value, part == KILN_WORD_1 ? part : KILN_WORD_0, type == KILN_I16);
    } else if (operand->part != KILN_DWORD) {
        value = kiln_extract(builder, value, operand->part, operand->sign_extend);
    }
    if (flushes(builder, type, KEEP_INPUTS))
        value = flush(builder, value, type);
    if (type == KILN_F16)
        value = KILN_COMPUTE(builder, WIDEN_F16, value);
    if (kiln_type_is_float(type) && (operand->negate || operand->absolute))
        value = change_sign(builder, value, operand);
    return value;
}

/* For a dot product, which takes both halves of a packed source at once. */
static struct kiln_value arrange_halves(struct kiln_builder *builder, struct kiln_value value,
                                        const struct kiln_operand *operand)
{
    uint32_t selectors = kiln_pack(operand->op_sel ? 0x0302 : 0x0100, operand->op_sel_hi ? 0x0302 : 0x0100);
    uint32_t signs = kiln_pack(operand->negate ? 0x8000 : 0, operand->negate_hi ? 0x8000 : 0);
    if (operand->op_sel || !operand->op_sel_hi)
        value = KILN_COMPUTE(builder, PERMUTE_BYTES, value, value, kiln_row_constant(builder, selectors));
    if (signs && operand->type == KILN_F16X2)
        value = KILN_COMPUTE(builder, XOR, value, kiln_row_constant(builder, signs));
    return value;
}

static bool obeys_rounding_mode(enum kiln_operation operation)
{
    switch (operation) {
    case KILN_OP_ADD_F32:
    case KILN_OP_ADD_F64:
    case KILN_OP_SUB_F32:
    case KILN_OP_MUL_F32:
    case KILN_OP_MUL_F64:
    case KILN_OP_MUL_LEGACY:
    case KILN_OP_MAD_F16:
    case KILN_OP_MAD_F32:
    case KILN_OP_MAD_LEGACY:
    case KILN_OP_FMA_F16:
    case KILN_OP_FMA_F32:
    case KILN_OP_FMA_F64:
    case KILN_OP_LDEXP_F32:
    case KILN_OP_LDEXP_F64:
    case KILN_OP_F32_FROM_I32:
    case KILN_OP_F32_FROM_U32:
    case KILN_OP_F32_FROM_F64:
    case KILN_OP_NARROW_F16:
        return true;
    default:
        return false;
    }
}

/* The host rounds to nearest, except during one step. */
static struct kiln_value compute_rounded(struct kiln_builder *builder, enum kiln_operation operation,
                                         enum kiln_type type, const struct kiln_value sources[3])
{
    unsigned mode = builder->state >> (type == KILN_F32 ? KILN_MODE_ROUND_32 : KILN_MODE_ROUND_16_64) & 3;
    if (!mode || !obeys_rounding_mode(operation))
        return kiln_compute(builder, operation, dwords_of(type), sources);
    KILN_EMIT(builder, S_SET_HOST_ROUNDING, kiln_register(0), kiln_scalar_constant(builder, mode));
    struct kiln_value result = kiln_compute(builder, operation, dwords_of(type), sources);
    KILN_EMIT(builder, S_SET_HOST_ROUNDING, kiln_register(0), kiln_scalar_constant(builder, 0));
    return result;
}

static enum kiln_operation saturating(enum kiln_operation operation, bool is_signed)
{
    switch (operation) {
    case KILN_OP_ADD:
    case KILN_OP_ADD_CARRY_OUT:
        return is_signed ? KILN_OP_ADD_SATURATING_I32 : KILN_OP_ADD_SATURATING_U32;
    case KILN_OP_SUB:
    case KILN_OP_SUB_BORROW_OUT:
        return is_signed ? KILN_OP_SUB_SATURATING_I32 : KILN_OP_SUB_SATURATING_U32;
    case KILN_OP_MAD_U24:
        return KILN_OP_MAD_SATURATING_U24;
    case KILN_OP_MAD_I24:
        return KILN_OP_MAD_SATURATING_I24;
    case KILN_OP_DOT2_U16:
        return KILN_OP_DOT2_SATURATING_U16;
    case KILN_OP_DOT2_I16:
        return KILN_OP_DOT2_SATURATING_I16;
    default:
        return KILN_OP_NOTHING;
    }
}

/* Dot products of small elements and sums of differences overflow only in adding their third source. */
static bool adds_third_source(enum kiln_operation operation)
{
    return (operation >= KILN_OP_SAD_U8 && operation <= KILN_OP_MASKED_SAD_U8) ||
           (operation >= KILN_OP_DOT4_U8 && operation <= KILN_OP_DOT8_I4);
}

/* The operation proper, on sources that have been widened. */
static struct kiln_value operate(struct kiln_builder *builder, const struct kiln_instruction *instruction,
                                 enum kiln_type type, struct kiln_value sources[3])
{
    const struct kiln_opcode *opcode = instruction->opcode;
    enum kiln_operation operation = opcode->operation;
    bool is_signed = type == KILN_I16 || type == KILN_I32;
    if (opcode->reversed) {
        struct kiln_value first = sources[0];
        sources[0] = sources[1];
        sources[1] = first;
    }
    if (operation == KILN_OP_MOVE)
        return sources[0];
    if (instruction->clamp && adds_third_source(operation)) {
        struct kiln_value without_third[] = {sources[0], sources[1], kiln_row_constant(builder, 0)};
        struct kiln_value sum = kiln_compute(builder, operation, 1, without_third);
        return kiln_compute(builder, saturating(KILN_OP_ADD, is_signed), 1, (struct kiln_value[3]){sum, sources[2]});
    }

    enum kiln_operation saturated = instruction->clamp ? saturating(operation, is_signed) : KILN_OP_NOTHING;
    if (saturated && !opcode->writes_mask)
        return kiln_compute(builder, saturated, 1, sources);
    struct kiln_value result = compute_rounded(builder, operation, opcode->mixed ? KILN_F32 : type, sources);
    if (builder->producer) {
        builder->producer->mask_source = opcode->reads_vcc ? KILN_VCC : (uint8_t)sources[2].number;
        builder->producer->mask_result = instruction->mask_result.number;
    }
    return saturated ? kiln_compute(builder, saturated, 1, sources) : result;
}

static struct kiln_value scale_output(struct kiln_builder *builder, struct kiln_value value, enum kiln_type type,
                                      unsigned scale)
{
    struct kiln_value power = kiln_row_constant(builder, scale == 3 ? UINT32_MAX : scale);
    return kiln_compute(builder, type == KILN_F64 ? KILN_OP_LDEXP_F64 : KILN_OP_LDEXP_F32, dwords_of(type),
                        (struct kiln_value[3]){value, power});
}

/* From the operation's result to the bits of `type`. Those above a 16-bit integer are left unspecified. */
static struct kiln_value narrow(struct kiln_builder *builder, const struct kiln_instruction *instruction,
                                enum kiln_type type, struct kiln_value value)
{
    if (instruction->clamp && type == KILN_U16)
        return KILN_COMPUTE(builder, MIN_U32, value, kiln_row_constant(builder, UINT16_MAX));
    if (instruction->clamp && type == KILN_I16) {
        struct kiln_value low = kiln_row_constant(builder, (uint32_t)INT16_MIN);
        return KILN_COMPUTE(builder, MEDIAN_I32, value, low, kiln_row_constant(builder, INT16_MAX));
    }
    if (!kiln_type_is_float(type))
        return value;

    bool is_flushed = flushes(builder, type, KEEP_OUTPUTS);
    if (instruction->output_scale && is_flushed && !(builder->state & KILN_MODE_IEEE))
        value = scale_output(builder, value, type, instruction->output_scale);
    if (instruction->clamp)
        value = kiln_compute(builder, type == KILN_F64 ? KILN_OP_CLAMP_F64 : KILN_OP_CLAMP_F32, dwords_of(type),
                             (struct kiln_value[3]){value});
    if (type == KILN_F16)
        value = compute_rounded(builder, KILN_OP_NARROW_F16, type, (struct kiln_value[3]){value});
    return is_flushed ? flush(builder, value, type) : value;
}

/* The whole of what the destination register is to hold. */
static struct kiln_value place(struct kiln_builder *builder, const struct kiln_instruction *instruction,
                               struct kiln_value value)
{
    const struct kiln_opcode *opcode = instruction->opcode;
    const struct kiln_operand *result = &instruction->result;
    struct kiln_value old = kiln_register(result->number), zero = kiln_row_constant(builder, 0);
    bool is_short = kiln_type_bytes(result->type) == 2;
    if (is_short && (opcode->selects_halves || opcode->mixed))
        return kiln_insert(builder, value, result->op_sel || opcode->high_half ? KILN_WORD_1 : KILN_WORD_0, old);
    if (result->part == KILN_DWORD)
        return is_short && result->type != KILN_F16 ? kiln_insert(builder, value, KILN_WORD_0, zero) : value;
    if (instruction->unused_bits != KILN_UNUSED_SEXT)
        return kiln_insert(builder, value, result->part, instruction->unused_bits == KILN_UNUSED_PAD ? zero : old);
    value = kiln_extract(builder, value, result->part < KILN_WORD_0 ? KILN_BYTE_0 : KILN_WORD_0, true);
    return KILN_COMPUTE(builder, SHIFT_LEFT_32, value, kiln_row_constant(builder, kiln_part_position(result->part)));
}

static struct kiln_value compute_half(struct kiln_builder *builder, const struct kiln_instruction *instruction,
                                      bool high)
{
    struct kiln_value sources[3];
    for (unsigned i = 0; i < 3; i++) {
        struct kiln_operand operand = instruction->sources[i];
        operand.type = half_of(operand.type);
        operand.op_sel = high ? operand.op_sel_hi : operand.op_sel;
        operand.negate = high ? operand.negate_hi : operand.negate;
        sources[i] = kiln_row_operand(builder, &operand);
        if (operand.kind)
            sources[i] = widen(builder, sources[i], &operand);
    }
    enum kiln_type type = half_of(instruction->result.type);
    return narrow(builder, instruction, type, operate(builder, instruction, type, sources));
}

static void translate_packed(struct kiln_builder *builder, const struct kiln_instruction *instruction)
{
    struct kiln_value low = compute_half(builder, instruction, false), high = compute_half(builder, instruction, true);
    kiln_commit(builder, instruction->result.number, 1, kiln_insert(builder, high, KILN_WORD_1, low), KILN_EXEC);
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

static struct kiln_value move_across_lanes(struct kiln_builder *builder, struct kiln_value value, unsigned *out_lanes)
{
    struct kiln_value moved = kiln_temporary_rows(builder, 1);
    struct kiln_step *step = KILN_EMIT(builder, DPP, moved, value);
    *out_lanes = kiln_temporary_sgprs(builder).number;
    step->mask_result = (uint8_t)*out_lanes;
    step->instruction = kiln_keep_instruction(builder);
    return moved;
}

static void translate_lanewise(struct kiln_builder *builder, const struct kiln_instruction *instruction)
{
    const struct kiln_operand *result = &instruction->result;
    struct kiln_value sources[3];
    unsigned lanes = KILN_EXEC;
    for (unsigned i = 0; i < 3; i++) {
        const struct kiln_operand *operand = &instruction->sources[i];
        sources[i] = operand->type == KILN_MASK ? read_mask(builder, operand) : kiln_row_operand(builder, operand);
        if (i == 0 && instruction->form == KILN_FORM_DPP)
            sources[i] = move_across_lanes(builder, sources[i], &lanes);
        if (is_packed(operand->type))
            sources[i] = arrange_halves(builder, sources[i], operand);
        else if (operand->kind)
            sources[i] = widen(builder, sources[i], operand);
    }
    struct kiln_value value = operate(builder, instruction, result->type, sources);
    if (result->kind) {
        value = place(builder, instruction, narrow(builder, instruction, result->type, value));
        kiln_commit(builder, result->number, result->dwords, value, lanes);
    }
    if (instruction->opcode->writes_exec)
        KILN_EMIT(builder, S_MOVE_64, kiln_register(KILN_EXEC), kiln_register(instruction->mask_result.number));
}

static void translate_swap(struct kiln_builder *builder, unsigned first, unsigned second)
{
    struct kiln_value saved = KILN_COMPUTE(builder, MOVE, kiln_register(first));
    kiln_commit(builder, first, 1, kiln_register(second), KILN_EXEC);
    kiln_commit(builder, second, 1, saved, KILN_EXEC);
}

/* Adds S_SET_GPR_IDX's index to the operands that it names. One that goes past the last VGPR becomes v0. */
static void apply_index(struct kiln_instruction *instruction, unsigned m0)
{
    for (unsigned i = 0; i < 4; i++) {
        struct kiln_operand *operand = i < 3 ? &instruction->sources[i] : &instruction->result;
        unsigned number = operand->number + (m0 & 0xff);
        if (operand->kind == KILN_VGPR && m0 >> (12 + i) & 1)
            operand->number = (uint8_t)(number + operand->dwords <= KILN_VGPR_COUNT ? number : 0);
    }
}

void kiln_translate_vector(struct kiln_builder *builder, const struct kiln_instruction *instruction)
{
    struct kiln_instruction explicit = *instruction;
    const struct kiln_operand *sources = explicit.sources;
    apply_index(&explicit, builder->state >> KILN_STATE_M0_SHIFT);
    if (explicit.opcode->accumulates) {
        explicit.sources[2] = explicit.result;
        explicit.sources[2].part = KILN_DWORD;
    }

    struct kiln_value result = kiln_register(explicit.result.number);
    switch (explicit.opcode->operation) {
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
    case KILN_OP_SWAP:
        translate_swap(builder, result.number, sources[0].number);
        break;
    default:
        (is_packed(explicit.result.type) ? translate_packed : translate_lanewise)(builder, &explicit);
    }
}
