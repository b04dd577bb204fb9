#pragma once

#include <stdbool.h>

#include "base/macros.h"

/* Why something failed, as one line that a person can act on. It needs no memory, so it cannot fail itself. */
struct kiln_reason {
    char text[512];
};

/* Returns false, for `return kiln_refuse(reason, ...)`. `reason` may be NULL, and its old text may be an argument. */
bool kiln_refuse(struct kiln_reason *reason, const char *format, ...) KILN_PRINTF(2);
