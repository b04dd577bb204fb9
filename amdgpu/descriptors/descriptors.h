/* For callers that know gfx9 only. */
#pragma once

#include <stdint.h>

void kiln_gfx9_describe_scratch(uint64_t address, uint32_t out_words[4]);
