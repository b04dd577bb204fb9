/* The little that Kiln reads and changes of LLVM's formats without LLVM. */
#pragma once

#include <stdbool.h>

#include "base/text.h"

/* The major version of the LLVM that wrote this bitcode, or 0 if it is not bitcode. */
unsigned kiln_bitcode_producer(struct kiln_span bitcode);

struct kiln_ir_facts {
    bool has_kernels, calls_printf;
};

/* Copies the text of a module that clang has not optimised yet, changed so that it links at every level. */
struct kiln_ir_facts kiln_ir_make_linkable(const char *module, struct kiln_text *linkable);
