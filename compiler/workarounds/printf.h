/*
 * Kiln's own lowering of printf, for all releases. LLVM's garbles strings of 4n bytes and backslashes, drops the
 * arguments of %F and %A, and takes only literals that are written in the call. The records are those that AMD's
 * runtime reads: see amdgpu/printf.c.
 */
#pragma once

#include "compiler/module.h"

/* Both are false, with an error in `log`, if a call cannot be printed. Checking passes over formats that are chosen. */
bool kiln_printf_lower(struct kiln_module *module, unsigned object_version, struct kiln_text *log);
bool kiln_printf_check(struct kiln_module *module, struct kiln_text *log);
/* Whether this is a call of printf whose format is not written in it. */
bool kiln_printf_has_chosen_format(const struct kiln_module *module, const struct kiln_call *call);

/* literals.c */

enum kiln_literals_kind {
    KILN_LITERALS_EXACT,  /* the pointer is one of them */
    KILN_LITERALS_STORED, /* it came from an array or a struct, which may hold any stored literal or something else */
    KILN_LITERALS_OTHER,  /* it may be no literal */
};

struct kiln_literals {
    enum kiln_literals_kind kind;
    struct kiln_strings names; /* a set of variables */
};

/* What an operand of a line of `function` may point to. The caller finishes the names. */
struct kiln_literals kiln_literals_of(const struct kiln_module *module, const struct kiln_global *function,
                                      struct kiln_span operand);
/* Adds every literal that is named anywhere but in its own definition and in calls of printf. */
void kiln_add_stored_literals(const struct kiln_module *module, struct kiln_strings *names);
/* Appends the characters of a constant string, without its NUL. False if the name is of something else. */
bool kiln_literal_text(const struct kiln_module *module, struct kiln_span name, struct kiln_text *text);
