/*
 * Arithmetic straight from halves to halves, alone or in pairs. It rounds to nearest and keeps denormals. In other
 * modes halves are widened, and take the steps of floats. A step's offset has the bits of the result that it keeps.
 */
#include "emulator/operations/lanes.h"

#define COMPUTE(operation, a, b, c)                                                                                    \
    ((operation) == KILN_OP_ADD_F32   ? (a) + (b)                                                                      \
     : (operation) == KILN_OP_SUB_F32 ? (a) - (b)                                                                      \
     : (operation) == KILN_OP_MUL_F32 ? (a) * (b)                                                                      \
                                      : (a) * (b) + (c))

KILN_INLINE bool is_nan(uint32_t half)
{
    return (half & 0x7fff) > 0x7c00;
}

/* Ignores the high halves of its sources. A NaN is chosen as in float.c. */
KILN_INLINE uint32_t compute(enum kiln_operation operation, uint32_t a, uint32_t b, uint32_t c)
{
    double exact = COMPUTE(operation, (double)kiln_f32_from_f16(a), kiln_f32_from_f16(b), kiln_f32_from_f16(c));
    uint32_t nan = is_nan(a) ? a : is_nan(b) ? b : operation == KILN_OP_FMA_F16 && is_nan(c) ? c : 0xfc00;
    return KILN_IS_NAN(exact) ? (nan & 0xffff) | 0x200 : kiln_f16_from_f32(kiln_rounded_to_odd(exact));
}

/* For `count` lanes from `first`. */
KILN_INLINE void compute_plainly(struct kiln_wave *team, const struct kiln_step *step, enum kiln_operation operation,
                                 bool in_pairs, size_t first, size_t count)
{
    const uint32_t *a = kiln_source_row(team, step, 0), *b = kiln_source_row(team, step, 1),
                   *c = kiln_source_row(team, step, 2);
    uint32_t *out = kiln_result_row(team, step), kept = in_pairs ? 0 : (uint32_t)step->offset;
    KILN_EACH_FROM (first, count, lane) {
        uint32_t high = in_pairs ? compute(operation, a[lane] >> 16, b[lane] >> 16, c[lane] >> 16) : 0;
        out[lane] = kiln_pack(compute(operation, a[lane], b[lane], c[lane]), high) | (out[lane] & kept);
    }
}

#ifdef __F16C__
#ifdef __AVX512F__
#define WIDEN(pairs, part) _mm512_cvtph_ps(_mm512_extracti64x4_epi64((__m512i)(pairs), part))
#define NARROW(floats) _mm512_cvtps_ph(floats, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC)
#define JOIN(first, second) _mm512_inserti64x4(_mm512_castsi256_si512(first), second, 1)
#define BLEND(low, high) _mm512_mask_blend_epi16(0xaaaaaaaa, (__m512i)(low), (__m512i)(high))
#define ARE_NANS(a) _mm512_cmp_ps_mask(a, a, _CMP_UNORD_Q)
#define DIFFER(a, b) _mm512_cmp_ps_mask(a, b, _CMP_NEQ_OQ)
#define ARE_ZEROS(bits, mask) _mm512_testn_epi32_mask((__m512i)(bits), _mm512_set1_epi32(mask))
#define FMA _mm512_fmadd_ps
#define ANY(first, second) !_kortestz_mask16_u8(first, second)
typedef __m512 floats;
typedef __mmask16 flags;
#else
#define WIDEN(pairs, part) _mm256_cvtph_ps(_mm256_extracti128_si256((__m256i)(pairs), part))
#define NARROW(floats) _mm256_cvtps_ph(floats, _MM_FROUND_TO_NEAREST_INT)
#define JOIN(first, second) _mm256_set_m128i(second, first)
#define BLEND(low, high) _mm256_blend_epi16((__m256i)(low), (__m256i)(high), 0xaa)
#define ARE_NANS(a) (flags) _mm256_cmp_ps(a, a, _CMP_UNORD_Q)
#define DIFFER(a, b) (flags) _mm256_cmp_ps(a, b, _CMP_NEQ_OQ)
#define ARE_ZEROS(bits, mask) (flags)(((bits) & (mask)) == 0)
#define FMA _mm256_fmadd_ps
#define ANY(first, second) !_mm256_testz_si256((first) | (second), (first) | (second))
typedef __m256 floats;
typedef __m256i flags;
#endif
typedef uint32_t words __attribute__((vector_size(sizeof(floats)), may_alias, aligned(4)));
enum { WORDS = sizeof(words) / sizeof(uint32_t) };

/*
 * A float holds a product exactly, and is wide enough for a sum to be rounded twice. What it may get wrong is which NaN
 * it gives, or an FMA that becomes a tie by being rounded. Both end in twelve zeros, which is rare.
 */
KILN_INLINE flags suspects(enum kiln_operation operation, floats result)
{
    return operation == KILN_OP_FMA_F16 ? ARE_ZEROS((words)result, 0xfff) : ARE_NANS(result);
}

KILN_INLINE flags doubts(floats result, floats product, floats addend)
{
    return ARE_ZEROS((words)result, 0xfff) & (DIFFER(result - product, addend) | DIFFER(result - addend, product));
}

typedef int16_t halves __attribute__((vector_size(sizeof(words))));

/* `nans` where `tested` has a NaN, and elsewhere `others`. */
KILN_INLINE words where_nan(words tested, words nans, words others)
{
    words mask = (words)((halves)(tested & 0x7fff7fff) > 0x7c00);
    return (nans & mask) | (others & ~mask);
}

/* As compute() chooses them. Halves overflow easily, so a kernel may have little else. */
KILN_INLINE words with_right_nans(enum kiln_operation operation, words result, words a, words b, words c)
{
    words nans = (words){0} + 0xfc00fc00;
    if (operation == KILN_OP_FMA_F16)
        nans = where_nan(c, c, nans);
    return where_nan(result, where_nan(a, a, where_nan(b, b, nans)) | 0x02000200, result);
}

/* The product is exact, so fusing it changes nothing. */
KILN_INLINE floats compute_floats(enum kiln_operation operation, floats a, floats b, floats c)
{
    if (operation == KILN_OP_FMA_F16)
        return FMA(a, b, c);
    return COMPUTE(operation, a, b, c);
}

__attribute__((noinline)) static void settle_doubts(struct kiln_wave *team, const struct kiln_step *step, bool in_pairs,
                                                    size_t first)
{
    if (in_pairs)
        compute_plainly(team, step, KILN_OP_FMA_F16, true, first, WORDS);
    else
        compute_plainly(team, step, KILN_OP_FMA_F16, false, first, 2 * WORDS);
}

/* Single halves are paired with those of later lanes. */
KILN_INLINE words pairs_at(const uint32_t *row, bool in_pairs)
{
    const words *at = (const words *)row;
    return in_pairs ? *at : (words)BLEND(at[0], at[1] << 16);
}

KILN_INLINE void compute_row(struct kiln_wave *team, const struct kiln_step *step, enum kiln_operation operation,
                             bool in_pairs)
{
    const uint32_t *rows[] = {kiln_source_row(team, step, 0), kiln_source_row(team, step, 1),
                              kiln_source_row(team, step, 2)};
    uint32_t *out = kiln_result_row(team, step), kept = (uint32_t)step->offset;
    for (size_t lane = 0, end = team->team_lanes; lane < end; lane += in_pairs ? WORDS : 2 * WORDS) {
        words a = pairs_at(rows[0] + lane, in_pairs), b = pairs_at(rows[1] + lane, in_pairs),
              c = pairs_at(rows[2] + lane, in_pairs);
        floats first = compute_floats(operation, WIDEN(a, 0), WIDEN(b, 0), WIDEN(c, 0));
        floats second = compute_floats(operation, WIDEN(a, 1), WIDEN(b, 1), WIDEN(c, 1));
        words result = (words)JOIN(NARROW(first), NARROW(second)), *at = (words *)(out + lane);
        if (__builtin_expect(ANY(suspects(operation, first), suspects(operation, second)), 0)) {
            if (operation == KILN_OP_FMA_F16 && ANY(doubts(first, WIDEN(a, 0) * WIDEN(b, 0), WIDEN(c, 0)),
                                                    doubts(second, WIDEN(a, 1) * WIDEN(b, 1), WIDEN(c, 1)))) {
                settle_doubts(team, step, in_pairs, lane);
                continue;
            }
            if (ANY(ARE_NANS(first), ARE_NANS(second)))
                result = with_right_nans(operation, result, a, b, c);
        }
        if (in_pairs) {
            at[0] = result;
        } else {
            at[0] = (at[0] & kept) | (result & 0xffff);
            at[1] = (at[1] & kept) | result >> 16;
        }
    }
}
#else
#define compute_row(team, ...) compute_plainly(team, __VA_ARGS__, 0, (team)->team_lanes)
#endif

#define STEP(name, kind, in_pairs)                                                                                     \
    static void run_##name##_OF_##kind(struct kiln_wave *team, const struct kiln_step *step)                           \
    {                                                                                                                  \
        compute_row(team, step, KILN_OP_##name, in_pairs);                                                             \
    }
#define STEPS(name) STEP(name, HALVES, false) STEP(name, PAIRS, true)
KILN_HALF_OPERATIONS(STEPS)

#define CASES(name)                                                                                                    \
    case KILN_OP_##name##_OF_HALVES:                                                                                   \
        return run_##name##_OF_HALVES;                                                                                 \
    case KILN_OP_##name##_OF_PAIRS:                                                                                    \
        return run_##name##_OF_PAIRS;

kiln_step_function *kiln_half_step(enum kiln_operation operation)
{
    switch (operation) {
        KILN_HALF_OPERATIONS(CASES)
    default:
        return NULL;
    }
}
