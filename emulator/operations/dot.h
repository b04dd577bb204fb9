/* Sums of products of small floats, with the bits that a GPU's matrix unit keeps and drops. */
#pragma once

#include "emulator/isa/layout.h"
#include "emulator/operations/small_floats.h"

struct kiln_adder {
    const struct kiln_wave *wave;
    enum kiln_matrix_unit unit;
    enum kiln_type sum; /* F32, F16 or BF16 */
    enum kiln_real_format formats[2];
    unsigned bits;          /* of a factor */
    int least_exponents[2]; /* of the normal numbers of those formats */
};

struct kiln_adder kiln_adder_for(const struct kiln_wave *wave, const struct kiln_instruction *instruction,
                                 enum kiln_real_format first, enum kiln_real_format second);

/* `index` is 0 for a first factor, and 1 for a second. */
double kiln_adder_factor(const struct kiln_adder *adder, unsigned index, uint32_t bits);

/* `sum` and the result are floats even for a narrower type, which then holds them exactly. */
float kiln_add_products(const struct kiln_adder *adder, const double *a, const double *b, unsigned count, float sum);
