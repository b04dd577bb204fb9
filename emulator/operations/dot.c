/*
 * These units do not round as IEEE 754 does. They cut each term off at a grid below the largest, and add what is left.
 * AMD's manuals are silent on it: the rules are those that AMD's rocjitsu project inferred from a gfx942, a gfx1100 and
 * a gfx1201. Doubles hold every product and every sum on a grid exactly.
 */
#include "emulator/operations/dot.h"

#include <float.h>

enum { NO_EXPONENT = -400, LEAST_F32_EXPONENT = FLT_MIN_EXP - 1, LEAST_F16_EXPONENT = -14, PRODUCT_BITS = 24 };
#define INVALID_NAN 0xffc00000U

struct products {
    const double *a, *b;
    unsigned count, stride;
};

static double power_of_two(int power)
{
    return kiln_f64((uint64_t)(power + 1023) << 52);
}

static int exponent_of(double value, int least)
{
    return KILN_MAX((int)kiln_field(kiln_f64_bits(value), 52, 11) - 1023, least);
}

/* These two give a multiple of two to the power `grid`. */
static double rounded_down(double value, int grid)
{
    return floor(value * power_of_two(-grid)) * power_of_two(grid);
}

static double truncated(double value, int grid)
{
    return trunc(value * power_of_two(-grid)) * power_of_two(grid);
}

static double flushed(double value, int least_exponent)
{
    return fabs(value) < power_of_two(least_exponent) ? copysign(0, value) : value;
}

static double product(struct products terms, unsigned index)
{
    return terms.a[index * terms.stride] * terms.b[index * terms.stride];
}

static double exact_sum(struct products terms)
{
    double sum = 0;
    for (unsigned i = 0; i < terms.count; i++)
        sum += product(terms, i);
    return sum;
}

/* Products are aligned by the sum of their factors' exponents, without being normalised. */
static int top_exponent(const struct kiln_adder *adder, struct products terms)
{
    int top = NO_EXPONENT;
    for (unsigned i = 0; i < terms.count; i++) {
        int exponent = exponent_of(terms.a[i * terms.stride], adder->least_exponents[0]) +
                       exponent_of(terms.b[i * terms.stride], adder->least_exponents[1]);
        top = product(terms, i) != 0 ? KILN_MAX(top, exponent) : top;
    }
    return top;
}

static double aligned_sum(const struct kiln_adder *adder, struct products terms, double (*cut)(double, int))
{
    int grid = top_exponent(adder, terms) - PRODUCT_BITS;
    double sum = 0;
    for (unsigned i = 0; i < terms.count; i++)
        sum += cut(product(terms, i), grid);
    return sum;
}

/* Nothing is recorded of these GPUs, so this is the exact sum, rounded once. */
static float add_plainly(const struct kiln_adder *adder, struct products terms, float sum)
{
    bool flushes = adder->unit == KILN_UNIT_CDNA2;
    double total = exact_sum(terms) + (flushes ? flushed(sum, LEAST_F32_EXPONENT) : sum);
    return KILN_IS_NAN(total) ? kiln_f32(INVALID_NAN) : (float)(flushes ? flushed(total, LEAST_F32_EXPONENT) : total);
}

static float add_as_cdna3(const struct kiln_adder *adder, struct products terms, float sum)
{
    double overflow = __builtin_isfinite(sum) ? 0 : sum;
    for (unsigned i = 0; i < terms.count; i++)
        overflow += fabs(product(terms, i)) < 0x1p128 ? 0 : product(terms, i) * INFINITY;
    if (overflow != 0)
        return KILN_IS_NAN(overflow) ? kiln_f32(INVALID_NAN) : (float)overflow;

    /* Bytes go through two adders: one for the even products, and one for the odd. */
    unsigned ways = adder->bits == 8 ? 2 : 1;
    int top = top_exponent(adder, terms), sum_exponent = exponent_of(sum, LEAST_F32_EXPONENT);
    double total = 0;
    for (unsigned i = 0; i < ways; i++) {
        struct products part = {terms.a + i, terms.b + i, terms.count / ways, ways};
        total += rounded_down(aligned_sum(adder, part, truncated), top - PRODUCT_BITS);
    }
    top = KILN_MAX(top, sum_exponent);
    total = rounded_down(total, top - 32) + (ways == 2 && sum_exponent < top - 25 ? 0 : rounded_down(sum, top - 24));
    return (float)(rounded_down(total, exponent_of(total, LEAST_F32_EXPONENT) - 31) + 0);
}

/* RDNA's answer when a term is infinite or a NaN. A NaN among the factors has a payload of its own. */
static float unbounded_sum(const struct kiln_adder *adder, struct products terms, float sum)
{
    uint32_t factor_nan = adder->sum == KILN_F32 ? 0xffc00a3d : adder->sum == KILN_F16 ? 0xffc7a000 : 0xfffd0000;
    uint32_t invalid_nan = adder->bits == 8 ? factor_nan : INVALID_NAN;
    for (unsigned i = 0; i < terms.count; i++) {
        if (isunordered(terms.a[i], terms.b[i]))
            return kiln_f32(factor_nan);
    }
    double products = exact_sum(terms);
    if (KILN_IS_NAN(sum) && !KILN_IS_NAN(products))
        return kiln_f32(kiln_f32_bits(sum) | 1U << 22);
    return KILN_IS_NAN(products + sum) ? kiln_f32(invalid_nan) : (float)(products + sum);
}

/* A half is rounded once. A BF16 is a rounded float cut short. Zero is always positive. */
static float narrowed(const struct kiln_adder *adder, double total)
{
    float result = (float)total;
    if (adder->sum == KILN_F16)
        result = kiln_f32_from_f16(
            kiln_real_encode(adder->wave, KILN_REAL_F16, total, adder->wave->mode & KILN_MODE_SATURATES_HALVES));
    if (result == 0)
        return 0;
    /* Not by masking the low 16 bits: gcc 12 drops that instruction here. */
    return adder->sum == KILN_BF16 ? (float)truncated(result, exponent_of(result, LEAST_F32_EXPONENT) - 7) : result;
}

static int grid_for(const struct kiln_adder *adder, struct products terms, double sum, int least_exponent)
{
    return KILN_MAX(top_exponent(adder, terms) - PRODUCT_BITS, exponent_of(sum, least_exponent) - 26);
}

/* A product whose sign is not the sum's is added as a ones' complement, so even small integers come out inexact. */
static float add_as_rdna3(const struct kiln_adder *adder, struct products terms, float sum)
{
    double start = flushed(sum, LEAST_F32_EXPONENT);
    if (start == 0 && top_exponent(adder, terms) == NO_EXPONENT)
        return 0;
    int grid = grid_for(adder, terms, start, adder->sum == KILN_F16 ? LEAST_F16_EXPONENT : NO_EXPONENT);
    double total = truncated(start, grid);
    for (unsigned i = 0; i < terms.count; i++) {
        double term = product(terms, i);
        total += truncated(term, grid) +
                 (!__builtin_signbit(term) == !__builtin_signbit(start) ? 0 : copysign(power_of_two(grid), term));
    }
    /* It is flushed if it is still denormal once rounded to 24 bits. */
    return fabs(total) < FLT_MIN * (1 - 0x1p-25) ? 0 : narrowed(adder, total);
}

/* Products are added four bytes at a time, and those sums are then aligned with each other. */
static float add_as_rdna4(const struct kiln_adder *adder, struct products terms, float sum)
{
    int least = adder->sum == KILN_F16 ? LEAST_F16_EXPONENT : LEAST_F32_EXPONENT;
    int grid = grid_for(adder, terms, sum, least);
    double total = grid > least && truncated(sum, grid) == 0 ? 0 : rounded_down(sum, grid);
    for (unsigned i = 0, count = 32 / adder->bits; i < terms.count; i += count)
        total +=
            rounded_down(aligned_sum(adder, (struct products){terms.a + i, terms.b + i, count, 1}, rounded_down), grid);
    return narrowed(adder, total);
}

float kiln_add_products(const struct kiln_adder *adder, const double *a, const double *b, unsigned count, float sum)
{
    static const struct {
        float (*add)(const struct kiln_adder *, struct products, float);
        unsigned bits; /* of the first factors that one step takes */
    } units[] = {[KILN_UNIT_CDNA1] = {add_plainly, 64},
                 [KILN_UNIT_CDNA2] = {add_plainly, 64},
                 [KILN_UNIT_CDNA3] = {add_as_cdna3, 128},
                 [KILN_UNIT_RDNA3] = {add_as_rdna3, 32},
                 [KILN_UNIT_RDNA4] = {add_as_rdna4, 64}};
    for (unsigned i = 0, step = KILN_MIN(units[adder->unit].bits / adder->bits, count); i < count; i += step) {
        struct products terms = {a + i, b + i, step, 1};
        bool is_unbounded = kiln_unit_is_rdna(adder->unit) && !__builtin_isfinite(exact_sum(terms) + sum);
        sum = (is_unbounded ? unbounded_sum : units[adder->unit].add)(adder, terms, sum);
    }
    return sum;
}

struct kiln_adder kiln_adder_for(const struct kiln_wave *wave, const struct kiln_instruction *instruction,
                                 enum kiln_real_format first, enum kiln_real_format second)
{
    return (struct kiln_adder){
        .wave = wave,
        .unit = instruction->layout->matrix_unit,
        .sum = instruction->opcode->result,
        .formats = {first, second},
        .bits = kiln_real_width(wave, first),
        .least_exponents = {kiln_real_least_exponent(wave, first), kiln_real_least_exponent(wave, second)}};
}

double kiln_adder_factor(const struct kiln_adder *adder, unsigned index, uint32_t bits)
{
    double value = kiln_real_decode(adder->wave, adder->formats[index], bits);
    bool flushes =
        adder->unit == KILN_UNIT_CDNA2 || (adder->unit == KILN_UNIT_RDNA3 && adder->formats[index] == KILN_REAL_BF16);
    return flushes ? flushed(value, adder->least_exponents[index]) : value;
}

/* The conversion's two formats are those of the two sources. */
static void dot_product(struct kiln_wave *team, const struct kiln_step *step)
{
    const struct kiln_conversion *how = &step->instruction->opcode->conversion;
    const struct kiln_adder adder = kiln_adder_for(team, step->instruction, how->from, how->to);
    for (unsigned lane = 0; lane < team->team_lanes; lane++) {
        double factors[2][4] = {{0}};
        for (unsigned i = 0; i < 2U * how->count; i++)
            factors[i % 2][i / 2] = kiln_adder_factor(
                &adder, i % 2, (uint32_t)kiln_element(kiln_source_row(team, step, i % 2) + lane, i / 2, adder.bits));
        float sum = kiln_f32(kiln_source_row(team, step, 2)[lane]);
        kiln_result_row(team, step)[lane] =
            kiln_f32_bits(kiln_add_products(&adder, factors[0], factors[1], how->count, sum));
    }
}

kiln_step_function *kiln_dot_step(enum kiln_operation operation)
{
    return operation == KILN_OP_DOT_SMALL ? dot_product : NULL;
}
