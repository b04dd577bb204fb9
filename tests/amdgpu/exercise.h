#pragma once

#include "base/text.h"

/* Puts any bytes through everything that reads binaries. Aborts if a refusal has no reason. Returns whether it read. */
bool exercise_binary(struct kiln_span file);
