/* Compares two results element by element, as far as the type of a kernel's argument tells what they hold. */
#pragma once

#include <stdbool.h>

#include "lines/shape.h"

struct kiln_comparison {
    const char *type_name; /* as in "float4*" */
    const void *actual, *expected;
    size_t size;
    double tolerance;        /* for floats, as a part of their size */
    struct kiln_shape shape; /* optional: for a struct or a typedef, which the name does not explain */
};

struct kiln_difference {
    size_t offset;
    char element[64]; /* "element 7", "element 7.s2", "byte 4 of element 7" or "the word at byte 28" */
    char actual[32], expected[32];
};

/* Gives the first difference. */
bool kiln_elements_differ(const struct kiln_comparison *comparison, struct kiln_difference *out_difference);
