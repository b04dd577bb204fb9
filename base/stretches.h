/* A set of bytes, as stretches in rising order. Zero is the empty one. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct kiln_stretches {
    struct kiln_stretch {
        size_t start, end;
    } *items;
    size_t count, capacity;
};

enum { KILN_MOST_STRETCHES = 4096 };

/* It leaves out what would break the order, exceed the limit or find no memory, so the set may be too small. */
void kiln_stretches_add(struct kiln_stretches *set, size_t start, size_t end);
/* Gives the first byte that is in both. */
bool kiln_stretches_meet(const struct kiln_stretches *a, const struct kiln_stretches *b, size_t *out_offset);
void kiln_stretches_finish(struct kiln_stretches *set);
