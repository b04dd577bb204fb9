/*
 * An LLVM module, read from the text that clang prints. Text is the one form that every release writes and reads, with
 * no LLVM in this process. What is changed here goes back through LLVM's parser and verifier.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/strings.h"
#include "compiler/ir.h"

/* A function or a variable. A name is as the text has it, with its @. */
struct kiln_global {
    char *name;
    size_t line, end; /* a function's body lies between them */
    bool is_function, is_defined, is_kernel;
};

struct kiln_call {
    size_t line;
    const struct kiln_global *caller;
    const struct kiln_global *callee; /* NULL for inline assembly, and for a call through a pointer */
};

struct kiln_module {
    struct kiln_strings lines;   /* `failed` stands for the whole module */
    struct kiln_global *globals; /* sorted by name, as they were when it was read */
    size_t global_count;
    struct kiln_call *calls; /* in the order of the text */
    size_t call_count;
    bool is_changed;
};

void kiln_module_read(struct kiln_module *out_module, struct kiln_span text);
void kiln_module_write(const struct kiln_module *module, struct kiln_text *text);
void kiln_module_finish(struct kiln_module *module);

const struct kiln_global *kiln_module_find(const struct kiln_module *module, struct kiln_span name);
/* What follows "NAME = " for a metadata node such as !7. Empty if there is none. */
const char *kiln_module_node(const struct kiln_module *module, struct kiln_span name);
/* From the first argument of a call, or the first parameter of a function, to the end of the line. */
const char *kiln_module_arguments(const struct kiln_module *module, size_t line);
/* Whether its inline assembly may have more than instructions, and so read a file or define a symbol. */
bool kiln_module_has_directives(const struct kiln_module *module);

/* Puts `text` in place of a part of a line, which ends the life of every pointer into that line. */
void kiln_module_replace(struct kiln_module *module, size_t line, struct kiln_span part, const char *text);
/* In every group of attributes that has it. */
void kiln_module_change_attribute(struct kiln_module *module, const char *old, const char *new);
void kiln_module_append(struct kiln_module *module, const char *text);
/* Appends a function's declaration, unless the module had the name or this has appended it before. */
void kiln_module_declare(struct kiln_module *module, const char *result, const char *name, const char *parameters);
