/* Puts any text through all that reads a module. Returns whether reading alone left the text as it was. */
#pragma once

#include <stdbool.h>

#include "base/text.h"

bool exercise_module(struct kiln_span text);
