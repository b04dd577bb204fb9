/*
 * Divides a repaired module into parts, each a module of its own with some of the kernels and all that they reach. A
 * part's text changes only if that does, and the division depends on nothing but the module.
 */
#pragma once

#include <stdint.h>

#include "compiler/module.h"
#include "compiler/parts/graph.h"

enum { KILN_MOST_PARTS = 128 };

struct kiln_part {
    size_t *items; /* its kernels, and then the rest as it is reached */
    size_t item_count;
    uint64_t weight;
};

/* Zero is that of a program which stays whole. */
struct kiln_division {
    struct kiln_graph graph;
    struct kiln_part *parts;
    size_t count;
    unsigned *sharers; /* for each item, the parts that have it */
    bool failed;       /* for want of memory */
};

/* Whether it has several kernels, and calls nothing through a pointer. Ask before the repairs. */
bool kiln_module_is_divisible(const struct kiln_module *module);
/* Borrows the text. */
void kiln_divide(const struct kiln_text *module, struct kiln_division *out_division);
void kiln_division_finish(struct kiln_division *division);

/* part.c */
void kiln_part_write(const struct kiln_division *division, const struct kiln_part *part, struct kiln_text *text);
