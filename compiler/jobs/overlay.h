/* The file for clang's -ivfsoverlay, which shows it a job's inputs under the plan's names. */
#pragma once

#include "base/text.h"

void kiln_overlay_begin(struct kiln_text *overlay);
/* The same, for real paths that are relative to the overlay file. */
void kiln_overlay_begin_beside(struct kiln_text *overlay);
/* `path` must be absolute, or relative and without "..". */
void kiln_overlay_add(struct kiln_text *overlay, const char *path, const char *real_path);
void kiln_overlay_end(struct kiln_text *overlay);
