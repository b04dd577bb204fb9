#include "emulator/translate/numbers.h"

#include "emulator/isa/layout.h"

/* The two bits of a denormal mode. */
enum { KEEP_INPUTS = 1, KEEP_OUTPUTS = 2 };
enum { F16_MAX = 65504, POWER_PAST_HALVES = 64 };

static unsigned dwords_of(enum kiln_type type)
{
    return KILN_DIVIDE_UP(kiln_type_bytes(type), 4);
}

/* From gfx11 it takes the dot products of floats too, and ignores the mode. */
static bool uses_matrix_unit(const struct kiln_instruction *instruction)
{
    enum kiln_operation operation = instruction->opcode->operation;
    return kiln_unit_is_rdna(instruction->layout->matrix_unit) &&
           (operation == KILN_OP_DOT2_F16 || operation == KILN_OP_DOT2_BF16 || operation == KILN_OP_DOT_SMALL);
}

static bool flushes(const struct kiln_builder *builder, enum kiln_type type, unsigned direction)
{
    const struct kiln_opcode *opcode = builder->instruction->opcode;
    unsigned mode = builder->state >> (type == KILN_F32 ? KILN_MODE_DENORMALS_32 : KILN_MODE_DENORMALS_16_64);
    if (!kiln_type_is_float(type) || type == KILN_BF16 || (direction == KEEP_INPUTS && opcode->raw_sources) ||
        uses_matrix_unit(builder->instruction))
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
                                     const struct kiln_operand *operand, uint32_t sign)
{
    enum kiln_operation operation = !operand->negate ? KILN_OP_AND : operand->absolute ? KILN_OP_OR : KILN_OP_XOR;
    struct kiln_value bits = kiln_row_constant(builder, operand->negate ? sign : ~sign);
    if (operand->type != KILN_F64)
        return kiln_compute(builder, operation, 1, (struct kiln_value[3]){value, bits});
    struct kiln_value pair = kiln_temporary_rows(builder, 2);
    KILN_EMIT(builder, MOVE, pair, value);
    kiln_emit(builder, operation, kiln_register(pair.number + 1),
              (struct kiln_value[3]){kiln_register(value.number + 1), bits});
    return pair;
}

struct kiln_value kiln_widen_source(struct kiln_builder *builder, struct kiln_value value,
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
    bool stays_half = type == KILN_F16 && builder->instruction->opcode->operation == KILN_OP_SELECT;
    if (type == KILN_F16 && !stays_half)
        value = KILN_COMPUTE(builder, WIDEN_F16, value);
    if (type == KILN_BF16)
        value = KILN_COMPUTE(builder, SHIFT_LEFT_32, value, kiln_row_constant(builder, 16));
    if (kiln_type_is_float(type) && (operand->negate || operand->absolute))
        value = change_sign(builder, value, operand, stays_half ? 0x8000 : KILN_SIGN_BIT);
    return value;
}

enum kiln_operation kiln_half_operation(const struct kiln_builder *builder, const struct kiln_instruction *instruction)
{
    const struct kiln_opcode *opcode = instruction->opcode;
    bool can = (opcode->result == KILN_F16 || opcode->result == KILN_F16X2) && !opcode->mixed && !instruction->clamp &&
               !instruction->output_scale && !instruction->has_dpp && !opcode->in_one_lane &&
               !(builder->state >> KILN_MODE_ROUND_16_64 & 3) && !flushes(builder, KILN_F16, KEEP_INPUTS) &&
               !flushes(builder, KILN_F16, KEEP_OUTPUTS) && !(builder->state & KILN_STATE_SATURATES_HALVES);
    for (unsigned i = 0; i < 3; i++)
        can &= !instruction->sources[i].kind || instruction->sources[i].part >= KILN_WORD_0;
    switch (can ? opcode->operation : KILN_OP_NOTHING) {
#define CASE(name)                                                                                                     \
    case KILN_OP_##name:                                                                                               \
        return opcode->result == KILN_F16 ? KILN_OP_##name##_OF_HALVES : KILN_OP_##name##_OF_PAIRS;
        KILN_HALF_OPERATIONS(CASE)
#undef CASE
    default:
        return KILN_OP_NOTHING;
    }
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
    case KILN_OP_FMA_LEGACY:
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

static struct kiln_value limit_finite(struct kiln_builder *builder, struct kiln_value value, float limit)
{
    return KILN_COMPUTE(builder, LIMIT_FINITE, value, kiln_row_constant(builder, kiln_f32_bits(limit)));
}

/* For FP16_OVFL, where a half would be infinite before kiln_narrow_result() could see that it had overflowed. */
static void keep_halves_finite(struct kiln_builder *builder, enum kiln_operation operation, enum kiln_type type,
                               struct kiln_value sources[3])
{
    for (unsigned i = 0; i < 2 && operation == KILN_OP_PACK_F16; i++)
        sources[i] = limit_finite(builder, sources[i], F16_MAX);
    if (type == KILN_F16 && operation == KILN_OP_EXP2)
        sources[0] = limit_finite(builder, sources[0], POWER_PAST_HALVES);
    if (type == KILN_F16 && operation == KILN_OP_LDEXP_F32)
        sources[1] = KILN_COMPUTE(builder, MIN_I32, sources[1], kiln_row_constant(builder, POWER_PAST_HALVES));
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
    switch (operation) {
    case KILN_OP_SAD_U8:
    case KILN_OP_SAD_HIGH_U8:
    case KILN_OP_SAD_U16:
    case KILN_OP_SAD_U32:
    case KILN_OP_MASKED_SAD_U8:
    case KILN_OP_DOT4_U8:
    case KILN_OP_DOT4_I8:
    case KILN_OP_DOT4_I8_U8:
    case KILN_OP_DOT8_U4:
    case KILN_OP_DOT8_I4:
    case KILN_OP_DOT8_I4_U4:
        return true;
    default:
        return false;
    }
}

/* A dot product of which `count` sources are signed. If it is one, that comes first. */
static enum kiln_operation with_signed_sources(enum kiln_operation dot_product, unsigned count)
{
    static const enum kiln_operation bytes[] = {KILN_OP_DOT4_U8, KILN_OP_DOT4_I8_U8, KILN_OP_DOT4_I8};
    static const enum kiln_operation nibbles[] = {KILN_OP_DOT8_U4, KILN_OP_DOT8_I4_U4, KILN_OP_DOT8_I4};
    return (dot_product == KILN_OP_DOT4_I8 ? bytes : nibbles)[count];
}

struct kiln_value kiln_operate(struct kiln_builder *builder, const struct kiln_instruction *instruction,
                               enum kiln_type type, struct kiln_value sources[3])
{
    const struct kiln_opcode *opcode = instruction->opcode;
    enum kiln_operation operation = uses_matrix_unit(instruction) ? KILN_OP_DOT_SMALL : opcode->operation;
    bool is_signed = type == KILN_I16 || type == KILN_I32;
    if (opcode->chooses_signs)
        operation =
            with_signed_sources(operation, (unsigned)instruction->sources[0].negate + instruction->sources[1].negate);
    if (opcode->reversed || (opcode->chooses_signs && instruction->sources[1].negate)) {
        struct kiln_value first = sources[0];
        sources[0] = sources[1];
        sources[1] = first;
    }
    if (builder->state & KILN_STATE_SATURATES_HALVES)
        keep_halves_finite(builder, operation, type, sources);
    if (operation == KILN_OP_MOVE)
        return sources[0];
    if (operation == KILN_OP_ALIGN_BITS && sources[2].constant && *sources[2].constant % 32) {
        bool rotates = !sources[0].constant && !sources[1].constant && sources[0].number == sources[1].number;
        struct kiln_value aligned =
            kiln_compute(builder, rotates ? KILN_OP_ROTATE_FIXED : KILN_OP_ALIGN_FIXED, 1, sources);
        builder->producer->offset = (int32_t)(*sources[2].constant % 32);
        return aligned;
    }
    if (opcode->then) {
        struct kiln_value first = kiln_compute(builder, operation, 1, sources);
        return kiln_compute(builder, opcode->then, 1, (struct kiln_value[3]){first, sources[2]});
    }
    if (instruction->clamp && adds_third_source(operation)) {
        struct kiln_value without_third[] = {sources[0], sources[1], kiln_row_constant(builder, 0)};
        struct kiln_value sum = kiln_compute(builder, operation, 1, without_third);
        return kiln_compute(builder, saturating(KILN_OP_ADD, is_signed), 1, (struct kiln_value[3]){sum, sources[2]});
    }

    enum kiln_operation saturated = instruction->clamp ? saturating(operation, is_signed) : KILN_OP_NOTHING;
    if (saturated && !opcode->writes_mask)
        return kiln_compute(builder, saturated, 1, sources);
    /* The carry out chooses the clamped result, even if the instruction throws it away. */
    bool clamps_on_carry = instruction->clamp && (operation == KILN_OP_ADD_CARRY || operation == KILN_OP_SUB_BORROW);
    unsigned flags = instruction->mask_result.number;
    if (clamps_on_carry && flags == KILN_NULL)
        flags = kiln_temporary_sgprs(builder).number;

    struct kiln_value result = compute_rounded(builder, operation, opcode->mixed ? KILN_F32 : type, sources);
    if (builder->producer) {
        builder->producer->mask_source = opcode->reads_vcc ? KILN_VCC : (uint8_t)sources[2].number;
        builder->producer->mask_result = (uint8_t)flags;
        builder->producer->offset = instruction->offset;
        builder->producer->instruction = opcode->conversion.count ? kiln_keep_instruction(builder) : NULL;
    }
    if (clamps_on_carry) {
        result = KILN_COMPUTE(builder, SELECT, result,
                              kiln_row_constant(builder, operation == KILN_OP_ADD_CARRY ? UINT32_MAX : 0));
        builder->producer->mask_source = (uint8_t)flags;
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

struct kiln_value kiln_narrow_result(struct kiln_builder *builder, const struct kiln_instruction *instruction,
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

    bool always_scales = instruction->output_scale && instruction->layout->always_scales_outputs && type != KILN_BF16;
    bool is_flushed = always_scales || flushes(builder, type, KEEP_OUTPUTS);
    if (instruction->output_scale && is_flushed && !(builder->state & KILN_MODE_IEEE))
        value = scale_output(builder, value, type, instruction->output_scale);
    if (instruction->clamp)
        value = kiln_compute(builder, type == KILN_F64 ? KILN_OP_CLAMP_F64 : KILN_OP_CLAMP_F32, dwords_of(type),
                             (struct kiln_value[3]){value});
    if (type == KILN_F16 && builder->state & KILN_STATE_SATURATES_HALVES)
        value = limit_finite(builder, value, F16_MAX);
    if (type == KILN_F16)
        value = compute_rounded(builder, KILN_OP_NARROW_F16, type, (struct kiln_value[3]){value});
    if (type == KILN_BF16)
        value = KILN_COMPUTE(builder, NARROW_BF16, value);
    return is_flushed ? flush(builder, value, type) : value;
}
