/*
 * These take the place of MinGW's fma() and fmaf(), which round more than once. The emulator calls them on a processor
 * without the instruction, as in many virtual machines.
 *
 * The product is exact in a type twice as wide. If the sum there is not, its last bit is made odd, after which the
 * rounding to the narrow type cannot meet a false tie (Boldo and Melquiond's rounding to odd).
 */
#include <fenv.h>
#include <math.h>
#include <stdint.h>

#define DEFINE_FMA(name, narrow, wide, wide_bits)                                                                      \
    narrow name(narrow a, narrow b, narrow c)                                                                          \
    {                                                                                                                  \
        wide product = (wide)a * b;                                                                                    \
        union {                                                                                                        \
            wide value;                                                                                                \
            wide_bits bits;                                                                                            \
        } sum = {product + c};                                                                                         \
        wide part = sum.value - product, lost = (product - (sum.value - part)) + (c - part);                           \
        if ((lost < 0 || lost > 0) && !(sum.bits & 1) && fegetround() == FE_TONEAREST)                                 \
            sum.bits = (lost < 0) == (sum.value < 0) ? sum.bits + 1 : sum.bits - 1;                                    \
        return (narrow)sum.value;                                                                                      \
    }

DEFINE_FMA(fmaf, float, double, uint64_t)
DEFINE_FMA(fma, double, __float128, unsigned __int128)
