#include <float.h>

#include "emulator/operations/lane_loops.h"

#define F16_MIN 0x1p-14F
#define BELOW_ONE_F16 (1 - 0x1p-11F)
#define BELOW_ONE_F32 (1 - FLT_EPSILON / 2)
#define BELOW_ONE_F64 (1 - DBL_EPSILON / 2)
#define IEEE_MODE (team->mode & KILN_MODE_IEEE)

#define REAL float
#define BITS uint32_t
#define PICK(for_float, for_double) for_float
#include "emulator/operations/real.inc"

#define REAL double
#define BITS uint64_t
#define PICK(for_float, for_double) for_double
#include "emulator/operations/real.inc"

KILN_INLINE float flushed(float value, float smallest_normal)
{
    return fabsf(value) < smallest_normal ? copysignf(0, value) : value;
}

KILN_INLINE float legacy_product(float a, float b)
{
    return a == 0 || b == 0 ? 0 : a * b;
}

KILN_INLINE float median(float a, float b, float c, bool ieee)
{
    float lesser = minimum_float(a, b, ieee), greater = maximum_float(a, b, ieee);
    float middle = maximum_float(lesser, minimum_float(greater, c, ieee), ieee);
    return (isunordered(a, b) | KILN_IS_NAN(c)) ? minimum_float(lesser, c, ieee) : middle;
}

struct cube_point {
    float face, s, t, major;
};

static struct cube_point cube_point(float x, float y, float z)
{
    float to_x = flushed(x, FLT_MIN), to_y = flushed(y, FLT_MIN), to_z = flushed(z, FLT_MIN);
    if (fabsf(to_z) >= fabsf(to_x) && fabsf(to_z) >= fabsf(to_y))
        return to_z < 0 ? (struct cube_point){5, -x, -y, z} : (struct cube_point){4, x, -y, z};
    if (fabsf(to_y) >= fabsf(to_x))
        return to_y < 0 ? (struct cube_point){3, x, -z, y} : (struct cube_point){2, x, z, y};
    return to_x < 0 ? (struct cube_point){1, z, -y, x} : (struct cube_point){0, -z, -y, x};
}

KILN_INLINE double power_of_two(int32_t power)
{
    return kiln_f64((uint64_t)(uint32_t)(power + 1023) << 52);
}

KILN_INLINE float scale_float(float value, int32_t power)
{
    return (float)(value * power_of_two(KILN_MAX(KILN_MIN(power, 300), -300)));
}

KILN_INLINE double scale_double(double value, int32_t power)
{
    return power > -1023 && power < 1024 ? value * power_of_two(power) : scalbn(value, power);
}

KILN_INLINE bool has_exponent(double value)
{
    return (value != 0) & (fabs(value) < INFINITY);
}

/* These two are frexp. Zeros, infinities and NaNs are their own mantissas, with exponent 0. */
KILN_INLINE int32_t exponent(double value)
{
    bool is_denormal = fabs(value) < DBL_MIN;
    int32_t power = biased_exponent_double(is_denormal ? value * 0x1p64 : value) - (is_denormal ? 1022 + 64 : 1022);
    return has_exponent(value) ? power : 0;
}

KILN_INLINE double mantissa(double value)
{
    uint64_t bits = kiln_f64_bits(fabs(value) < DBL_MIN ? value * 0x1p64 : value);
    double scaled = kiln_f64((bits & ~kiln_f64_bits(INFINITY)) | kiln_f64_bits(0.5));
    return has_exponent(value) ? scaled : value;
}

/* Folded into a quarter turn first, so that multiples of a half turn give exactly zero. */
static double sine_of_turns(double turns)
{
    double part = turns - rint(turns);
    if (fabs(part) > 0.25)
        part = copysign(0.5, part) - part;
    return turns == 0 ? turns : sin(0x1.921fb54442d18p+2 * part);
}

/* V_TRIG_PREOP_F64: a 53-bit segment of 2/pi, from where it starts to matter for an argument of that size. */
static double two_over_pi(double argument, uint32_t segment)
{
    /* The 1201 bits after the point that the hardware has. */
    static const uint64_t digits[] = {0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
                                      0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
                                      0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
                                      0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
                                      0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000, 0};
    int32_t size = biased_exponent_double(argument);
    unsigned skipped = 53 * (segment & 31) + (unsigned)KILN_MAX(size - 1077, 0);
    unsigned word = skipped / 64, bit = skipped % 64;
    if (word + 1 >= KILN_COUNT(digits))
        return 0;
    uint64_t bits = (digits[word] << bit | digits[word + 1] >> 1 >> (63 - bit)) >> 11;
    int power = (size >= 1968 ? 128 : 0) - 53 - (int)skipped;
    /* What a denormal cannot hold is cut off, not rounded. */
    int excess = KILN_MIN(KILN_MAX(-1074 - power, 0), 63);
    return scalbn((double)(bits >> excess), power + excess);
}

KILN_INLINE float f32_from_bf16(uint32_t bits)
{
    return kiln_f32(bits << 16);
}

KILN_INLINE float dot_pairs(float (*widen)(uint32_t), uint32_t a, uint32_t b, float c)
{
    double low = (double)widen(a) * widen(b), high = (double)widen(a >> 16) * widen(b >> 16);
    float sum = (float)(low + high + c);
    return KILN_IS_NAN(sum) ? nan_from_float(c, 0, 0) : sum;
}

/* These two saturate, with NaN as 0. */
KILN_INLINE int32_t i32_from_f64(double value)
{
    value = KILN_IS_NAN(value) ? 0 : value;
    value = KILN_MAX(value, INT32_MIN);
    return (int32_t)KILN_MIN(value, INT32_MAX);
}

KILN_INLINE uint32_t u32_from_f64(double value)
{
    value = value > 0 ? value : 0;
    return (uint32_t)KILN_MIN(value, UINT32_MAX);
}

KILN_INLINE uint32_t normalised(float value, float low, double scale)
{
    return (uint32_t)(int32_t)rint(kiln_bounded(value, low, 1) * scale);
}

KILN_INLINE uint32_t pack_truncated(float a, float b, float low, float high)
{
    return kiln_pack((uint32_t)(int32_t)kiln_bounded(a, low, high), (uint32_t)(int32_t)kiln_bounded(b, low, high));
}

KILN_INLINE uint32_t truncated_half(float value)
{
    uint32_t nearest = kiln_f16_from_f32(value);
    return nearest - (fabsf(kiln_f32_from_f16(nearest)) > fabsf(value));
}

KILN_INLINE uint32_t insert_byte(float value, uint32_t position, uint32_t word)
{
    return (word & ~(0xffU << position)) | (uint32_t)(int32_t)rintf(kiln_bounded(value, 0, UINT8_MAX)) << position;
}

#define IS_REAL_NO 0
#define IS_REAL_I32 0
#define IS_REAL_F32 1
#define IS_REAL_F64 1

#define LOOP_ARITHMETIC(D, A, B, C, expression)                                                                        \
    KILN_EACH_HALF_OF_TEAM (team, start) {                                                                             \
        C_TYPE_##D results[32];                                                                                        \
        uint32_t are_nans[32], real_count = IS_REAL_##A + IS_REAL_##B + IS_REAL_##C;                                   \
        KILN_EACH_FROM (0, 32, i) {                                                                                    \
            const size_t lane = start + i;                                                                             \
            READ_SOURCES(A, B, C);                                                                                     \
            results[i] = expression;                                                                                   \
            are_nans[i] = KILN_IS_NAN(results[i]) ? UINT32_MAX : 0;                                                    \
        }                                                                                                              \
        if (__builtin_expect(kiln_nonzero_32(are_nans) != 0, 0))                                                       \
            KILN_SUFFIXED(replace_nans, C_TYPE_##D)(team, step, real_count, start, results);                           \
        KILN_EACH_FROM (0, 32, i) {                                                                                    \
            const size_t lane = start + i;                                                                             \
            WRITE_##D(results[i]);                                                                                     \
        }                                                                                                              \
    }

#define OPERATION STEP_FUNCTION
#include "emulator/operations/float.def"
#undef OPERATION

kiln_step_function *kiln_float_step(enum kiln_operation operation)
{
    switch (operation) {
#define OPERATION KILN_STEP_CASE
#include "emulator/operations/float.def"
#undef OPERATION
    default:
        return NULL;
    }
}
