/* Floating-point formats of any size up to a float's, one number at a time. */
#pragma once

#include "emulator/operations/steps.h"

/* Exact. `wave` says which kind of FP8 and BF8 the GPU has. */
double kiln_real_decode(const struct kiln_wave *wave, enum kiln_real_format format, uint32_t bits);
/* To nearest. */
uint32_t kiln_real_encode(const struct kiln_wave *wave, enum kiln_real_format format, double value, bool saturates);
unsigned kiln_real_width(const struct kiln_wave *wave, enum kiln_real_format format);
/* That of the smallest normal number. */
int kiln_real_least_exponent(const struct kiln_wave *wave, enum kiln_real_format format);

/* Elements are packed from the lowest bit of the first row, and may straddle two. */
static inline uint64_t kiln_element(const uint32_t *lane_of_rows, unsigned index, unsigned width)
{
    const uint32_t *word = lane_of_rows + (size_t)index * width / 32 * KILN_ROW_STRIDE;
    unsigned first = index * width % 32;
    return kiln_field(kiln_join(word[0], first + width > 32 ? word[KILN_ROW_STRIDE] : 0), first, width);
}
