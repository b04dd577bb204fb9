/* Splits an option string as the programs that write one expect. No variable, pattern or command is ever expanded. */
#pragma once

#include <stdbool.h>

#include "base/strings.h"

/* Adds the words of `line`. False if a double quote is never closed; the last word then holds what follows it. */
bool kiln_split_words(const char *line, struct kiln_strings *words);
