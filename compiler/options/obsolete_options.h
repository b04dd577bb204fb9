#pragma once

#include <stdbool.h>

/* Whether `word` is an option that AMD's runtime still takes, though it meant something only to earlier compilers. */
bool kiln_option_is_obsolete(const char *word);
