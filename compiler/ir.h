/* The few changes that Kiln makes to the text of an LLVM module, between clang's front end and its optimiser. */
#pragma once

#include <stdbool.h>

#include "base/text.h"

/* From this release on, a generic pointer's address space is left out of mangled names. */
#define KILN_FIRST_LLVM_WITH_NEW_MANGLING 21

struct kiln_ir_facts {
    bool has_kernels, calls_printf;
};

/* Copies `module` so that it links at every level, and with `older_mangling` to device libraries from before then. */
struct kiln_ir_facts kiln_ir_mend(const char *module, bool older_mangling, struct kiln_text *mended);
