#pragma once

#include "compiler/workarounds/late/function.h"

/*
 * If the instruction begins the life of a variable that has no initialiser, appends what fills it with a clue, and
 * returns true. `serial` differs for each call in a module.
 */
bool kiln_write_unset_clue(const struct kiln_function *function, const struct kiln_instruction *instruction,
                           unsigned serial, struct kiln_text *out);
