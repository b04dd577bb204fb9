/* Which release a clang is. Both ways take `clang->path`, and fill in `major` and `resource_folder` if they succeed. */
#pragma once

#include "base/reason.h"
#include "compiler/toolchain.h"

/* From the lib/clang/VERSION that it was installed with. */
bool kiln_clang_release_from_files(struct kiln_clang *clang);
/* By running it, for one that is a script or lies away from its headers. */
bool kiln_clang_release_by_asking(struct kiln_clang *clang, struct kiln_reason *reason);

/* Adds each lib/clang/VERSION and lib64/clang/VERSION under `root`. */
void kiln_clang_resource_folders(const char *root, struct kiln_strings *folders);
