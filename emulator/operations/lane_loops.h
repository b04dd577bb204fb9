/*
 * Turns a line of integer.def or float.def into a step function: OPERATION(name, kind, (types), expression). The
 * expression is one lane's. It sees the sources `a`, `b` and `c`, and its value is the result. The kinds are:
 *
 *   PLAIN       just that
 *   MASKED      `flag` is the lane's bit of the mask source
 *   CARRYING    as MASKED, and what the expression leaves in `flag` goes to the mask result
 *   FLAGGING    as CARRYING, without a mask source
 *   TEST        the value goes to the mask result, and there is no other
 *   HALVES      as PLAIN, with a 64-bit `a` as `a_low` and `a_high` (integer.c)
 *   FIXED       as PLAIN, with the step's offset as `fixed` (integer.c)
 *   ARITHMETIC  as PLAIN, and a NaN result is replaced by the one that the hardware gives (float.c)
 */
#pragma once

#include "emulator/operations/lanes.h"

#define C_TYPE_NO uint32_t
#define C_TYPE_U32 uint32_t
#define C_TYPE_I32 int32_t
#define C_TYPE_F32 float
#define C_TYPE_U64 uint64_t
#define C_TYPE_I64 int64_t
#define C_TYPE_F64 double

/* A 64-bit value has its halves in two rows. */
#define READ_NO(row) 0
#define READ_U32(row) (row)[lane]
#define READ_I32(row) (int32_t)(row)[lane]
#define READ_F32(row) kiln_f32((row)[lane])
#define READ_U64(row) kiln_join((row)[lane], (row)[KILN_ROW_STRIDE + lane])
#define READ_I64(row) (int64_t)READ_U64(row)
#define READ_F64(row) kiln_f64(READ_U64(row))

#define WRITE_U32(value) out[lane] = (uint32_t)(value)
#define WRITE_I32 WRITE_U32
#define WRITE_F32(value) out[lane] = kiln_f32_bits(value)
#define WRITE_U64(value)                                                                                               \
    uint64_t whole = (uint64_t)(value);                                                                                \
    out[lane] = (uint32_t)whole;                                                                                       \
    out[KILN_ROW_STRIDE + lane] = (uint32_t)(whole >> 32)
#define WRITE_I64 WRITE_U64
#define WRITE_F64(value) WRITE_U64(kiln_f64_bits(value))

#define MAYBE_UNUSED __attribute__((unused))
#define READ_SOURCES(A, B, C)                                                                                          \
    MAYBE_UNUSED const C_TYPE_##A a = READ_##A(row_a);                                                                 \
    MAYBE_UNUSED const C_TYPE_##B b = READ_##B(row_b);                                                                 \
    MAYBE_UNUSED const C_TYPE_##C c = READ_##C(row_c)

#define LOOP_PLAIN(D, A, B, C, expression)                                                                             \
    KILN_EACH_OF_TEAM (team, lane) {                                                                                   \
        READ_SOURCES(A, B, C);                                                                                         \
        WRITE_##D(expression);                                                                                         \
    }

/* Masks are each wave's own. `first` is the one to begin with, and `keeps` says whether what is left of it counts. */
#define LOOP_WITH_FLAGS(first, keeps, ...)                                                                             \
    const unsigned mask_result = step->mask_result, width = team->width;                                               \
    KILN_EACH_WAVE (wave, team) {                                                                                      \
        uint64_t mask = first;                                                                                         \
        KILN_EACH_FLAGGED_LANE(mask, __VA_ARGS__);                                                                     \
        if (keeps)                                                                                                     \
            kiln_set_mask(wave, mask_result, kiln_exec(wave) & mask);                                                  \
        row_a += width, row_b += width, row_c += width, out += width;                                                  \
    }

#define LOOP_MASKED(D, A, B, C, expression)                                                                            \
    LOOP_WITH_FLAGS(kiln_mask(wave, step->mask_source), false, READ_SOURCES(A, B, C); WRITE_##D(expression))

#define LOOP_CARRYING(D, A, B, C, expression)                                                                          \
    LOOP_WITH_FLAGS(kiln_mask(wave, step->mask_source), true, READ_SOURCES(A, B, C); WRITE_##D(expression))

#define LOOP_FLAGGING(D, A, B, C, expression) LOOP_WITH_FLAGS(0, true, READ_SOURCES(A, B, C); WRITE_##D(expression))

#define LOOP_TEST(D, A, B, C, expression)                                                                              \
    MAYBE_UNUSED const uint32_t if_less = !!(step->condition & KILN_LESS),                                             \
                                if_equal = !!(step->condition & KILN_EQUAL),                                           \
                                if_greater = !!(step->condition & KILN_GREATER),                                       \
                                if_unordered = !!(step->condition & KILN_UNORDERED);                                   \
    LOOP_WITH_FLAGS(0, true, READ_SOURCES(A, B, C); flag = (expression))

#define PADDED(D, A, B, C, ...) D, A, B, C
#define FOUR_TYPES(...) PADDED(__VA_ARGS__, NO, NO, NO)
#define EXPANDED(macro, ...) macro(__VA_ARGS__)

#define STEP_FUNCTION(name, kind, types, ...)                                                                          \
    static void run_##name(struct kiln_wave *team, const struct kiln_step *step)                                       \
    {                                                                                                                  \
        MAYBE_UNUSED const uint32_t *row_a = kiln_source_row(team, step, 0), *row_b = kiln_source_row(team, step, 1),  \
                                    *row_c = kiln_source_row(team, step, 2);                                           \
        MAYBE_UNUSED uint32_t *out = kiln_result_row(team, step);                                                      \
        EXPANDED(LOOP_##kind, FOUR_TYPES types, (__VA_ARGS__))                                                         \
    }
