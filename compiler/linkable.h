/* Compiled objects and libraries. Both are a list of units, each a source file's bitcode and how it was compiled. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "compiler/options/options.h"

struct kiln_unit {
    struct kiln_code_settings code;
    bool has_kernels;
    struct kiln_span bitcode;
};

struct kiln_linkable {
    enum kiln_binary_type type;
    struct kiln_target_id target;
    struct kiln_unit *units;
    size_t unit_count;
};

void kiln_linkable_write(const struct kiln_linkable *linkable, struct kiln_text *binary);

/*
 * Puts the units of all `inputs` into one library for `target`, which gains any mode that they settle. It borrows
 * their bitcode. Whatever the result, the caller frees `out_library->units`.
 */
bool kiln_linkable_gather(const struct kiln_span *inputs, size_t input_count, struct kiln_target_id target,
                          struct kiln_linkable *out_library, struct kiln_reason *reason);

/* The one unit that stands for them all, without bitcode. False if they cannot be parts of one program. */
bool kiln_linkable_summarise(const struct kiln_linkable *linkable, struct kiln_unit *out_whole,
                             struct kiln_reason *reason);
