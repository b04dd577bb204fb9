#include "emulator/translate/builder.h"

#include <string.h>

#include "emulator/isa/layout.h"

void kiln_builder_init(struct kiln_builder *builder, struct kiln_code *code, uint32_t state)
{
    builder->code = code;
    builder->state = state;
    builder->count = builder->instruction_count = 0;
    builder->failed = false;
}

static const void *keep(struct kiln_builder *builder, const void *data, size_t size)
{
    void *copy = kiln_code_alloc(builder->code, size);
    builder->failed |= !copy;
    return copy ? memcpy(copy, data, size) : NULL;
}

const struct kiln_instruction *kiln_keep_instruction(struct kiln_builder *builder)
{
    return keep(builder, builder->instruction, (1U + builder->instruction->has_partner) * sizeof *builder->instruction);
}

struct kiln_step *kiln_emit(struct kiln_builder *builder, enum kiln_operation operation, struct kiln_value result,
                            const struct kiln_value sources[3])
{
    kiln_step_finder *const finders[] = {kiln_scalar_step,     builder->code->find_vector_step, kiln_scalar_memory_step,
                                         kiln_cross_lane_step, kiln_small_float_step,           kiln_dot_step,
                                         kiln_matrix_step};
    struct kiln_step *step = &builder->steps[builder->count++];
    *step = (struct kiln_step){.result = (uint16_t)result.number,
                               .condition = builder->instruction->opcode->condition,
                               .span = 1,
                               .operation = operation};
    for (size_t i = 0; i < KILN_COUNT(finders) && !step->run; i++)
        step->run = finders[i](operation);
    for (unsigned i = 0; i < 3; i++) {
        step->constants[i] = sources[i].constant;
        step->sources[i] = (uint16_t)sources[i].number;
    }
    builder->producer = NULL;
    return step;
}

struct kiln_step *kiln_emit_call(struct kiln_builder *builder, kiln_step_function *run)
{
    struct kiln_step *step = &builder->steps[builder->count++];
    *step = (struct kiln_step){.run = run, .span = 1, .instruction = kiln_keep_instruction(builder)};
    builder->producer = NULL;
    return step;
}

struct kiln_value kiln_temporary_rows(struct kiln_builder *builder, unsigned count)
{
    builder->next_row += count;
    return kiln_register(builder->next_row - count);
}

struct kiln_value kiln_temporary_sgprs(struct kiln_builder *builder)
{
    builder->next_sgpr += 2;
    return kiln_register(builder->next_sgpr - 2);
}

struct kiln_value kiln_scalar_constant(struct kiln_builder *builder, uint64_t value)
{
    const uint32_t words[] = {(uint32_t)value, (uint32_t)(value >> 32)};
    return (struct kiln_value){.constant = keep(builder, words, sizeof words)};
}

static struct kiln_value broadcast(struct kiln_builder *builder, struct kiln_value scalar, unsigned dwords)
{
    struct kiln_value rows = kiln_temporary_rows(builder, dwords);
    for (unsigned i = 0; i < dwords; i++) {
        struct kiln_value word = {scalar.constant ? scalar.constant + i : NULL, scalar.number + i};
        struct kiln_step *step = KILN_EMIT(builder, BROADCAST, kiln_register(rows.number + i), word);
        builder->producer = dwords == 1 ? step : NULL;
    }
    return rows;
}

/* Counts of bits get rows of their own, and so do the first others to be met. The rest would crowd the host's cache. */
struct kiln_value kiln_row_constant(struct kiln_builder *builder, uint32_t value)
{
    enum { LARGEST_COUNT = 64 };
    alignas(64) static const uint32_t zeros[KILN_TEAM_LANES];
    if (value == 0)
        return (struct kiln_value){.constant = zeros};
    unsigned slot = value <= LARGEST_COUNT
                        ? value
                        : LARGEST_COUNT + 1 + (value * 0x9e3779b1U >> 16) % (KILN_CONSTANT_ROWS - LARGEST_COUNT - 1);
    const uint32_t **shared = &builder->code->constant_rows[slot];
    if (!*shared) {
        uint32_t row[KILN_TEAM_LANES];
        for (unsigned lane = 0; lane < KILN_TEAM_LANES; lane++)
            row[lane] = value;
        *shared = keep(builder, row, sizeof row);
    }
    if (*shared && **shared == value)
        return (struct kiln_value){.constant = *shared};
    return broadcast(builder, kiln_scalar_constant(builder, value), 1);
}

struct kiln_value kiln_scalar_operand(struct kiln_builder *builder, const struct kiln_operand *operand)
{
    if (operand->kind == KILN_CONSTANT)
        return kiln_scalar_constant(builder, operand->value);
    if (operand->kind != KILN_SPECIAL)
        return kiln_register(operand->number);
    struct kiln_value value = kiln_temporary_sgprs(builder);
    KILN_EMIT(builder, S_READ_SPECIAL, value, kiln_scalar_constant(builder, operand->number));
    return value;
}

struct kiln_value kiln_row_operand(struct kiln_builder *builder, const struct kiln_operand *operand)
{
    if (operand->kind == KILN_VGPR)
        return kiln_register(operand->number);
    if (operand->kind == KILN_ABSENT || (operand->kind == KILN_CONSTANT && operand->dwords == 1))
        return kiln_row_constant(builder, (uint32_t)operand->value);
    return broadcast(builder, kiln_scalar_operand(builder, operand), operand->dwords);
}

struct kiln_value kiln_compute(struct kiln_builder *builder, enum kiln_operation operation, unsigned dwords,
                               const struct kiln_value sources[3])
{
    struct kiln_value result = kiln_temporary_rows(builder, dwords);
    builder->producer = kiln_emit(builder, operation, result, sources);
    return result;
}

struct kiln_value kiln_extract(struct kiln_builder *builder, struct kiln_value value, enum kiln_part part,
                               bool is_signed)
{
    struct kiln_value position = kiln_row_constant(builder, kiln_part_position(part));
    struct kiln_value width = kiln_row_constant(builder, kiln_part_width(part));
    return kiln_compute(builder, is_signed ? KILN_OP_FIELD_I32 : KILN_OP_FIELD_U32, 1,
                        (struct kiln_value[]){value, position, width});
}

struct kiln_value kiln_insert(struct kiln_builder *builder, struct kiln_value value, enum kiln_part part,
                              struct kiln_value background)
{
    unsigned position = kiln_part_position(part);
    if (position)
        value = KILN_COMPUTE(builder, SHIFT_LEFT_32, value, kiln_row_constant(builder, position));
    struct kiln_value mask = kiln_row_constant(builder, ((1U << kiln_part_width(part)) - 1) << position);
    return KILN_COMPUTE(builder, BIT_SELECT, mask, value, background);
}

void kiln_commit(struct kiln_builder *builder, unsigned vgpr, unsigned dwords, struct kiln_value value, unsigned lanes)
{
    bool all_lanes = lanes == KILN_EXEC && builder->state & KILN_STATE_ALL_LANES;
    if (all_lanes && builder->producer && !value.constant && builder->producer->result == value.number) {
        builder->producer->result = (uint16_t)vgpr;
        builder->producer = NULL;
        return;
    }
    for (unsigned i = 0; i < dwords; i++, value.number++) {
        struct kiln_value row = kiln_register(vgpr + i);
        if (all_lanes)
            KILN_EMIT(builder, MOVE, row, value);
        else
            KILN_EMIT(builder, SELECT, row, row, value)->mask_source = (uint8_t)lanes;
    }
}

static void translate_scalar(struct kiln_builder *builder, const struct kiln_instruction *instruction)
{
    const struct kiln_opcode *opcode = instruction->opcode;
    struct kiln_value sources[3] = {kiln_scalar_operand(builder, &instruction->sources[0]),
                                    kiln_scalar_operand(builder, &instruction->sources[1])};
    struct kiln_value result = kiln_register(instruction->result.number);
    struct kiln_step *step = kiln_emit(builder, opcode->operation, result, sources);
    step->type = opcode->result;
    step->offset = instruction->offset;
    if (instruction->resource.kind || opcode->operation == KILN_OP_S_BARRIER ||
        opcode->operation == KILN_OP_S_AWAIT_BARRIER || opcode->operation == KILN_OP_S_TRAP)
        step->instruction = kiln_keep_instruction(builder);

    if (opcode->result == KILN_I8 || opcode->result == KILN_I16)
        kiln_emit(builder, opcode->result == KILN_I8 ? KILN_OP_S_EXTEND_I8 : KILN_OP_S_EXTEND_I16, result,
                  (struct kiln_value[3]){result});
}

/* One thread runs a whole work-group. */
static bool is_fence_within_group(const struct kiln_instruction *instruction)
{
    return instruction->opcode->operation == KILN_OP_FENCE && instruction->layout->flat.policy.scope.width &&
           instruction->scope < KILN_SCOPE_DEVICE;
}

void kiln_translate(struct kiln_builder *builder, const struct kiln_instruction *instruction)
{
    const struct kiln_opcode *opcode = instruction->opcode;
    builder->instruction = instruction;
    builder->next_row = KILN_VGPR_COUNT;
    builder->next_sgpr = KILN_SGPR_COUNT;
    builder->producer = NULL;
    if (opcode->operation == KILN_OP_NOTHING || is_fence_within_group(instruction))
        return;
    struct kiln_step *first = &builder->steps[builder->count];
    if (opcode->encoding == KILN_VALU || opcode->in_one_lane)
        kiln_translate_vector(builder, instruction);
    else if (kiln_encoding_is_scalar(opcode->encoding) || opcode->operation == KILN_OP_FENCE)
        translate_scalar(builder, instruction);
    else
        kiln_translate_memory(builder, instruction);
    first->starts_instruction = true;
}
