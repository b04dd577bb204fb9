/*
 * To set some lanes of a vector, compilers may load it all, change those, and store it all. A word that is only put
 * back cannot race with a load. With another store it can, but then the load that fetched it does so too.
 */
#pragma once

#include "emulator/translate/builder.h"

/* Sets the `condition` of each store that the last instruction has added: a bit for each word that it only puts back.
 */
void kiln_mark_kept_words(struct kiln_builder *builder, const struct kiln_instruction *instruction);
