/*
 * Lowers instructions to steps. Modifiers, operand selections, denormal modes and partial EXEC masks all become extra
 * steps around a plain operation, so an instruction that has none of them costs one.
 */
#pragma once

#include "emulator/translate/code.h"

enum { KILN_MAX_STEPS = 512 };

struct kiln_builder {
    struct kiln_code *code;
    uint32_t state, count;
    bool failed; /* memory ran out */

    /* These last for one instruction. */
    const struct kiln_instruction *instruction;
    unsigned next_row, next_sgpr;
    struct kiln_step *producer; /* the last step, if its result could go straight to a register */

    struct kiln_step steps[KILN_MAX_STEPS];
    /* Of watched code only. They last as long as it does. */
    const struct kiln_instruction *instructions[KILN_MAX_STEPS];
    uint32_t instruction_count;
};

/* A row or an SGPR, with the one after it if it is 64 bits wide; or else a constant in that shape. */
struct kiln_value {
    const uint32_t *constant;
    unsigned number;
};

void kiln_builder_init(struct kiln_builder *builder, struct kiln_code *code, uint32_t state);

/* With its partner, if it has one. */
void kiln_translate(struct kiln_builder *builder, const struct kiln_instruction *instruction);
void kiln_translate_vector(struct kiln_builder *builder, const struct kiln_instruction *instruction);
void kiln_translate_memory(struct kiln_builder *builder, const struct kiln_instruction *instruction);

static inline unsigned kiln_wave_size(const struct kiln_builder *builder)
{
    return builder->state & KILN_STATE_WAVE32 ? 32 : 64;
}

static inline struct kiln_value kiln_register(unsigned number)
{
    return (struct kiln_value){.number = number};
}

/* Adds a step, whose other fields the caller may then set. */
struct kiln_step *kiln_emit(struct kiln_builder *builder, enum kiln_operation operation, struct kiln_value result,
                            const struct kiln_value sources[3]);
#define KILN_EMIT(builder, operation, result, ...)                                                                     \
    kiln_emit(builder, KILN_OP_##operation, result, (struct kiln_value[3]){__VA_ARGS__})

/* For a watcher: adds a step of its own, which has the instruction. The other fields are the caller's to use. */
struct kiln_step *kiln_emit_call(struct kiln_builder *builder, kiln_step_function *run);

/* A lasting copy of the instruction, for a step to point at. */
const struct kiln_instruction *kiln_keep_instruction(struct kiln_builder *builder);

struct kiln_value kiln_temporary_rows(struct kiln_builder *builder, unsigned count);
struct kiln_value kiln_temporary_sgprs(struct kiln_builder *builder);
struct kiln_value kiln_scalar_constant(struct kiln_builder *builder, uint64_t value);
struct kiln_value kiln_row_constant(struct kiln_builder *builder, uint32_t value);
/* An operand's bits, with no modifier applied. */
struct kiln_value kiln_scalar_operand(struct kiln_builder *builder, const struct kiln_operand *operand);
struct kiln_value kiln_row_operand(struct kiln_builder *builder, const struct kiln_operand *operand);

/* A lane-wise operation whose result, of `dwords` rows, is a temporary. */
struct kiln_value kiln_compute(struct kiln_builder *builder, enum kiln_operation operation, unsigned dwords,
                               const struct kiln_value sources[3]);
#define KILN_COMPUTE(builder, operation, ...)                                                                          \
    kiln_compute(builder, KILN_OP_##operation, 1, (struct kiln_value[3]){__VA_ARGS__})

struct kiln_value kiln_extract(struct kiln_builder *builder, struct kiln_value value, enum kiln_part part,
                               bool is_signed);
/* The low bits of `value` as that part of a word, with the rest from `background`. */
struct kiln_value kiln_insert(struct kiln_builder *builder, struct kiln_value value, enum kiln_part part,
                              struct kiln_value background);

/* Writes `value` to VGPRs, in the lanes that the mask in the SGPR `lanes` names. */
void kiln_commit(struct kiln_builder *builder, unsigned vgpr, unsigned dwords, struct kiln_value value, unsigned lanes);

static inline unsigned kiln_part_position(enum kiln_part part)
{
    return part < KILN_WORD_0 ? 8U * part : 16U * (part - KILN_WORD_0);
}

static inline unsigned kiln_part_width(enum kiln_part part)
{
    return part < KILN_WORD_0 ? 8 : 16;
}
