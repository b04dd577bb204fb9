/* The peer: AMD's code object manager, driven as AMD's OpenCL runtime drives it. */
#pragma once

#include "base/strings.h"

/* Builds OpenCL C 1.2 for gfx906 at -O3. The binary is appended to `out_binary`. */
bool comgr_build(struct kiln_span source, const struct kiln_strings *options, struct kiln_text *out_binary);
