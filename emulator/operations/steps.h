/* The functions that carry operations out. */
#pragma once

#include "amdgpu/descriptors/codec.h"
#include "emulator/wave.h"

/* Each of these gives NULL for an operation that is not its own. */
typedef kiln_step_function *kiln_step_finder(enum kiln_operation operation);

/* An operation's step function is run_NAME(). */
#define KILN_STEP_CASE(name, ...)                                                                                      \
    case KILN_OP_##name:                                                                                               \
        return run_##name;

/* Defines it by a function that serves one wave. */
#define KILN_STEP_BY_WAVES(name, function)                                                                             \
    static void run_##name(struct kiln_wave *team, const struct kiln_step *step)                                       \
    {                                                                                                                  \
        KILN_EACH_WAVE (wave, team)                                                                                    \
            function(wave, step);                                                                                      \
    }

kiln_step_finder kiln_scalar_step, kiln_scalar_memory_step, kiln_cross_lane_step, kiln_small_float_step;
kiln_step_finder kiln_dot_step, kiln_matrix_step;

/* Whatever loops over lanes is built from one source for several kinds of host, and gives the same bits on each. */
kiln_step_finder kiln_vector_step_portable, kiln_vector_step_avx2, kiln_vector_step_avx512;

/* The best that this host can run, with vectors of no more than `bits`. */
kiln_step_finder *kiln_vector_steps_within(unsigned bits);

KILN_INLINE struct kiln_buffer_descriptor kiln_buffer_of(const struct kiln_wave *wave,
                                                         const struct kiln_instruction *instruction)
{
    return kiln_buffer_decode(wave->generation->descriptors, &wave->sgprs[instruction->resource.number]);
}

KILN_INLINE uint32_t kiln_scalar_offset(const struct kiln_wave *wave, const struct kiln_instruction *instruction)
{
    const struct kiln_operand *offset = &instruction->auxiliary;
    return offset->kind == KILN_SGPR ? wave->sgprs[offset->number] : (uint32_t)offset->value;
}

/* `lanes` transfer between their registers and `base + offsets[lane]`, which has been checked. */
void kiln_transfer_atomically(struct kiln_wave *wave, const struct kiln_step *step, char *base, const uint32_t *offsets,
                              uint64_t lanes);
