#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "amdgpu/target.h"

enum { WILD_REGISTER_BYTES = 64 };

/* The first bytes choose these too. */
const struct kiln_target *wild_target(const uint8_t *bytes);
unsigned wild_wave_size(const uint8_t *bytes);

/*
 * Runs any bytes as user SGPRs followed by code, for a bounded time, beside memory whose neighbours are watched.
 * False if anything outside that memory changed.
 */
bool run_wild_code(const uint8_t *bytes, size_t size);
