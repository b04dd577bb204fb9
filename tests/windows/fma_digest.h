/* Compiled for both systems, so that Kiln's fma() for Windows can be compared with the C library's on Linux. */
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t fold_into(uint64_t digest, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (digest ^ bits ^ digest >> 29) * 0x9e3779b97f4a7c15;
}

/* Sums that cancel, and products that are exact ties until a far smaller addend decides them. */
static inline uint64_t fma_digest(void)
{
    uint64_t digest = 1;
    for (int i = 0; i < 20000; i++) {
        double a = (double)(digest >> 11) * 0x1p-52, b = 1.5 + (i % 3) * a, tiny = i & 4 ? 0x1p-140 : -0x1p-140;
        float x = (float)a, y = (float)b;
        digest = fold_into(digest, fma(a, b, i & 1 ? -(a * b) : tiny));
        digest = fold_into(digest, fmaf(x, y, i & 1 ? -(x * y) : (float)tiny));
    }
    return digest;
}
