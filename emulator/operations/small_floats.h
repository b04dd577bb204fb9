/* Floating-point formats of any size up to a float's, one number at a time. */
#pragma once

#include "emulator/operations/steps.h"

/* Exact. `wave` says which kind of FP8 and BF8 the GPU has. */
double kiln_real_decode(const struct kiln_wave *wave, enum kiln_real_format format, uint32_t bits);
