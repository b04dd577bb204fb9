/* Reads the source again, for what the first reading could not tell. Most builds need none of this. */
#pragma once

#include "compiler/run.h"

bool kiln_read_again(struct kiln_build *build, enum kiln_reading reading, struct kiln_module *out_module);

/* Whether the source declares some media operations itself. The prelude then leaves those out. */
bool kiln_find_own_media_ops(struct kiln_build *build);
/* Whether it enables an extension that came after its language. -Werror then lets that pass. */
bool kiln_find_later_extension(struct kiln_build *build);
/* Replaces the module if its `extern inline` functions lack their bodies. */
void kiln_complete_bodies(struct kiln_build *build, struct kiln_module *module);

/* Fails the build with a repair's complaint, and with the lines that a module has only if it was built with -g. */
void kiln_complain(struct kiln_build *build, struct kiln_text *without_lines);
/*
 * The back end's errors have no lines in a repaired module, and a first reading may stop at the first of them. False if
 * it has none, so that it was the linker that failed.
 */
bool kiln_diagnose(struct kiln_build *build);
