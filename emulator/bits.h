/* Bit fields and number formats. Nothing here branches, so loops that use it can be vectorised. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#define KILN_INLINE static inline __attribute__((always_inline))

#define KILN_SIGN_BIT 0x80000000U
/* MinGW's isnan() is x87 assembly, which no loop can be vectorised around. */
#define KILN_IS_NAN __builtin_isnan

KILN_INLINE uint64_t kiln_join(uint32_t low, uint32_t high)
{
    return (uint64_t)high << 32 | low;
}

KILN_INLINE uint32_t kiln_pack(uint32_t low_half, uint32_t high_half)
{
    return high_half << 16 | (low_half & 0xffff);
}

/* For a `width` of 1 to 64. */
KILN_INLINE uint64_t kiln_field(uint64_t bits, unsigned first, unsigned width)
{
    return bits >> first & UINT64_MAX >> (64 - width);
}

KILN_INLINE int64_t kiln_signed_field(uint64_t bits, unsigned first, unsigned width)
{
    return (int64_t)(bits >> first << (64 - width)) >> (64 - width);
}

KILN_INLINE uint32_t kiln_count_ones(uint32_t bits)
{
    bits -= bits >> 1 & 0x55555555;
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
    return ((bits + (bits >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

KILN_INLINE uint32_t kiln_reverse_bits(uint32_t bits)
{
    bits = (bits >> 1 & 0x55555555) | (bits & 0x55555555) << 1;
    bits = (bits >> 2 & 0x33333333) | (bits & 0x33333333) << 2;
    return __builtin_bswap32((bits >> 4 & 0x0f0f0f0f) | (bits & 0x0f0f0f0f) << 4);
}

/* One step of the shift register that stochastic rounding draws on. */
KILN_INLINE uint32_t kiln_next_noise(uint32_t noise)
{
    return noise << 1 ^ (noise & KILN_SIGN_BIT ? 197 : 0);
}

#define KILN_BIT_CAST(name, From, To)                                                                                  \
    KILN_INLINE To name(From from)                                                                                     \
    {                                                                                                                  \
        return (union {                                                                                                \
                   From from;                                                                                          \
                   To to;                                                                                              \
               }){from}                                                                                                \
            .to;                                                                                                       \
    }
KILN_BIT_CAST(kiln_f32_bits, float, uint32_t)
KILN_BIT_CAST(kiln_f64_bits, double, uint64_t)
KILN_BIT_CAST(kiln_f32, uint32_t, float)
KILN_BIT_CAST(kiln_f64, uint64_t, double)

/* Exact, even for a signalling NaN. Ignores the high half of `half`. */
KILN_INLINE float kiln_f32_from_f16(uint32_t half)
{
    int32_t magnitude = (int32_t)(half & 0x7fff);
    uint32_t normal = ((uint32_t)magnitude << 13) + ((magnitude >= 0x7c00 ? 224U : 112U) << 23);
    uint32_t denormal = kiln_f32_bits((float)magnitude * 0x1p-24F);
    return kiln_f32((half & 0x8000) << 16 | (magnitude < 0x400 ? denormal : normal));
}

/* The host does the rounding, and so its mode applies: once by an addition that drops bits, once by overflowing. */
KILN_INLINE uint32_t kiln_f16_from_f32(float value)
{
    uint32_t bits = kiln_f32_bits(value), sign = bits & KILN_SIGN_BIT, exponent = bits >> 23 & 0xff;
    exponent = exponent < 113 ? 113 : exponent > 143 ? 143 : exponent;
    float shifter = kiln_f32(sign | (exponent + 13) << 23);
    float rounded = (value + shifter) - shifter;
    uint32_t normal = (kiln_f32_bits(fabsf(rounded * 0x1p112F)) >> 13) - (224 << 10);
    uint32_t denormal = kiln_f32_bits(fabsf(rounded) + 0.5F) & 0x3ff;
    uint32_t finite = fabsf(rounded) < 0x1p-14F ? denormal : normal;
    return sign >> 16 | (KILN_IS_NAN(value) ? 0x7e00 | (bits >> 13 & 0x3ff) : finite);
}

/* An inexact value gets its last bit set, so that rounding it again, to a half, gives what rounding once would. */
KILN_INLINE float kiln_rounded_to_odd(double value)
{
    const uint64_t dropped = (UINT64_C(1) << 29) - 1, bits = kiln_f64_bits(value);
    return (float)kiln_f64((bits | ((bits & dropped) + dropped)) & ~dropped);
}

/* To nearest, in every mode. */
KILN_INLINE uint32_t kiln_bf16_from_f32(float value)
{
    uint32_t bits = kiln_f32_bits(value);
    return KILN_IS_NAN(value) ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}
