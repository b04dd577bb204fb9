/* For the files that are built once for each kind of host processor, with KILN_VARIANT naming it. */
#pragma once

#include <string.h>
#ifdef __AVX2__
#include <immintrin.h>
#endif

#include "emulator/operations/steps.h"

#define KILN_PASTE(a, b) a##_##b
#define KILN_SUFFIXED(name, suffix) KILN_PASTE(name, suffix)
#define KILN_OF_VARIANT(name) KILN_SUFFIXED(name, KILN_VARIANT)

#define kiln_integer_step KILN_OF_VARIANT(kiln_integer_step)
#define kiln_float_step KILN_OF_VARIANT(kiln_float_step)
#define kiln_half_step KILN_OF_VARIANT(kiln_half_step)
#define kiln_memory_step KILN_OF_VARIANT(kiln_memory_step)
#define kiln_image_step KILN_OF_VARIANT(kiln_image_step)
kiln_step_finder kiln_integer_step, kiln_float_step, kiln_half_step, kiln_memory_step, kiln_image_step;

/* A result may share its row with a source, but no lane depends on another. */
#ifdef __clang__
#define KILN_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define KILN_INDEPENDENT _Pragma("GCC ivdep")
#endif

#define KILN_EACH_FROM(first, count, lane)                                                                             \
    KILN_INDEPENDENT for (size_t lane = (first), left = (count); left; left--, lane++)

/* A wave's lanes, or a team's. They go 32 at a time, so that the inner loop has a length that the compiler knows. */
#define KILN_EACH_HALF(wave, start)                                                                                    \
    for (size_t start = 0, is_wide = (wave)->width & 64; start < KILN_LANES && (!start || is_wide); start += 32)
#define KILN_EACH_OF(wave, lane)                                                                                       \
    KILN_EACH_HALF (wave, start)                                                                                       \
        KILN_EACH_FROM (start, 32, lane)
#define KILN_EACH_HALF_OF_TEAM(team, start)                                                                            \
    for (size_t start = 0, team_lanes = (team)->team_lanes; start < team_lanes; start += 32)
#define KILN_EACH_OF_TEAM(team, lane)                                                                                  \
    KILN_EACH_HALF_OF_TEAM (team, start)                                                                               \
        KILN_EACH_FROM (start, 32, lane)

/* A table, because not every host can shift each element of a vector by its own amount. */
#define KILN_FOUR_BITS(first) 1U << (first), 2U << (first), 4U << (first), 8U << (first)
static const uint32_t kiln_lane_bits[32] = {KILN_FOUR_BITS(0),  KILN_FOUR_BITS(4),  KILN_FOUR_BITS(8),
                                            KILN_FOUR_BITS(12), KILN_FOUR_BITS(16), KILN_FOUR_BITS(20),
                                            KILN_FOUR_BITS(24), KILN_FOUR_BITS(28)};

/* A bit for each of 16 words that is not zero. Compilers do not find the hosts' instructions for this. */
KILN_INLINE uint32_t kiln_nonzero_16(const uint32_t *words)
{
#if defined __AVX512F__
    return _mm512_test_epi32_mask(_mm512_loadu_si512(words), _mm512_loadu_si512(words));
#elif defined __AVX2__
    uint32_t zeros = 0;
    for (unsigned at = 0; at < 16; at += 8) {
        __m256i are_zeros = _mm256_cmpeq_epi32(_mm256_loadu_si256((const __m256i *)(words + at)), (__m256i){0});
        zeros |= (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(are_zeros)) << at;
    }
    return zeros ^ 0xffff;
#else
    uint32_t bits = 0;
    for (unsigned i = 0; i < 16; i++)
        bits |= words[i] ? kiln_lane_bits[i] : 0;
    return bits;
#endif
}

KILN_INLINE uint32_t kiln_nonzero_32(const uint32_t *words)
{
    return kiln_nonzero_16(words) | kiln_nonzero_16(words + 16) << 16;
}

/* Runs the statements for each `lane` of `wave` with `flag` as its bit of `mask`, and keeps what they leave there. */
#define KILN_EACH_FLAGGED_LANE(mask, ...)                                                                              \
    do {                                                                                                               \
        uint64_t flags = 0;                                                                                            \
        KILN_EACH_HALF (wave, start) {                                                                                 \
            uint32_t before = (uint32_t)((mask) >> start), after[32];                                                  \
            KILN_INDEPENDENT for (size_t bit = 0; bit < 32; bit++)                                                     \
            {                                                                                                          \
                size_t lane = start + bit;                                                                             \
                uint32_t flag = (before & kiln_lane_bits[bit]) != 0;                                                   \
                __VA_ARGS__;                                                                                           \
                after[bit] = flag;                                                                                     \
            }                                                                                                          \
            flags |= (uint64_t)kiln_nonzero_32(after) << start;                                                        \
        }                                                                                                              \
        (mask) = flags;                                                                                                \
    } while (0)

/* Writes the lanes that EXEC names. */
KILN_INLINE void kiln_write_active(struct kiln_wave *wave, unsigned row, const uint32_t *values)
{
    uint64_t lanes = kiln_exec(wave);
    uint32_t *out = wave->rows[row];
    if (lanes == UINT64_MAX)
        memcpy(out, values, sizeof(kiln_row));
    else
        KILN_EACH_FLAGGED_LANE(lanes, out[lane] = (values[lane] & -flag) | (out[lane] & (flag - 1)));
}

/* Saturating, with NaN as 0. */
KILN_INLINE int32_t kiln_i32_from_f32(float value)
{
    float bounded = value > -0x1p31F ? value : -0x1p31F;
    int32_t integer = (int32_t)(bounded < 0x1p31F ? bounded : 0);
    return KILN_IS_NAN(value) ? 0 : bounded < 0x1p31F ? integer : INT32_MAX;
}

/* With NaN as 0. */
KILN_INLINE float kiln_bounded(float value, float low, float high)
{
    value = KILN_IS_NAN(value) ? 0 : value;
    value = value > low ? value : low;
    return value < high ? value : high;
}

/* A comparison holds if its step's condition has the outcome. */
#define KILN_COMPARE(a, b) (((a) < (b) ? if_less : 0) | ((a) == (b) ? if_equal : 0) | ((a) > (b) ? if_greater : 0))
