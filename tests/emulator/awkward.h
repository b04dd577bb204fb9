#pragma once

#include "emulator/bits.h"
#include "tests/support/support.h"

/* A random floating-point number. Favours the ends of the exponent's range, and short fractions, which make ties. */
static inline uint64_t awkward_bits(uint64_t *seed, unsigned fraction_bits, unsigned exponent_bits)
{
    uint64_t choice = test_random(seed), top = (UINT64_C(1) << exponent_bits) - 1;
    uint64_t fraction = kiln_field(test_random(seed), 0, fraction_bits), exponent = choice >> 32 & top;
    if (choice & 1)
        fraction &= UINT64_MAX << (choice >> 8) % (fraction_bits + 1);
    if (choice & 2)
        exponent =
            (uint64_t[]){0, 1, top / 2, top / 2 + (choice >> 16) % 16, top - 2, top - 1, top, 0}[choice >> 2 & 7];
    return (choice >> 63 << exponent_bits | exponent) << fraction_bits | fraction;
}
