/* Which release a clang is. Both ways take `clang->path`, and fill in `major` and `resource_folder` if they succeed. */
#pragma once

#include "base/reason.h"
#include "compiler/toolchain/toolchain.h"

/* From the lib/clang/VERSION that it was installed with. */
bool kiln_clang_release_from_files(struct kiln_clang *clang);

enum kiln_clang_answer { KILN_CLANG_ANSWERED, KILN_CLANG_IS_NONE, KILN_CLANG_WAS_INTERRUPTED };

/* By running it, for one that is a script or lies away from its headers. Each process asks anew. */
enum kiln_clang_answer kiln_clang_release_by_asking(struct kiln_clang *clang, struct kiln_reason *reason);

/* False for NULL. */
bool kiln_is_program(const char *path);
/* The headers are replaced with the compiler, even with one that hides behind a script. */
void kiln_clang_put_headers_stamp(struct kiln_text *record, const char *resource_folder);
/* Adds each lib/clang/VERSION and lib64/clang/VERSION under `root`. */
void kiln_clang_resource_folders(const char *root, struct kiln_strings *folders);
