/* The few changes that Kiln makes to the text of an LLVM module, between clang's front end and its optimiser. */
#pragma once

#include <stdbool.h>

#include "base/strings.h"
#include "base/text.h"

/* From this release on, a generic pointer's address space is left out of mangled names. */
#define KILN_FIRST_LLVM_WITH_NEW_MANGLING 21

struct kiln_ir_facts {
    bool has_kernels, calls_printf;
};

struct kiln_ir_mending {
    bool older_mangling; /* whether the device libraries are from before the new mangling */
    /* The set of functions that the module defines although the source has them only as `inline`. */
    struct kiln_strings inline_only;
};

/*
 * Compares a source's module with the one that GNU's rules for `inline` give, and lists what only the second defines.
 * True if the first calls one of these and has no body for it.
 */
bool kiln_ir_lacks_inline_bodies(const char *module, const char *gnu_module, struct kiln_strings *inline_only);

/* Copies `module` so that it links at every level. */
struct kiln_ir_facts kiln_ir_mend(const char *module, const struct kiln_ir_mending *mending, struct kiln_text *mended);
