#pragma once

#include <stdbool.h>

/*
 * The variable's value in UTF-8, borrowed. NULL if it is unset, and always in a set-uid process. Elevation on Windows
 * hides nothing here; the loader tests for that itself.
 */
const char *kiln_environment_get(const char *name);

/* For Kiln's own programs only: a library has no business changing its host's environment. NULL unsets. */
bool kiln_environment_set(const char *name, const char *value);
