#include "base/stretches.h"

#include <stdlib.h>

#include "base/macros.h"

void kiln_stretches_add(struct kiln_stretches *set, size_t start, size_t end)
{
    struct kiln_stretch *last = set->count ? &set->items[set->count - 1] : NULL;
    if (last && start <= last->end) {
        last->end = KILN_MAX(last->end, end);
        return;
    }
    if (start == end || set->count == KILN_MOST_STRETCHES)
        return;
    if (set->count == set->capacity) {
        size_t capacity = KILN_MAX(2 * set->capacity, 1);
        struct kiln_stretch *items = realloc(set->items, capacity * sizeof *items);
        if (!items)
            return;
        set->items = items;
        set->capacity = capacity;
    }
    set->items[set->count++] = (struct kiln_stretch){start, end};
}

bool kiln_stretches_meet(const struct kiln_stretches *a, const struct kiln_stretches *b, size_t *out_offset)
{
    for (size_t i = 0, j = 0; i < a->count && j < b->count;) {
        if (a->items[i].end <= b->items[j].start) {
            i++;
        } else if (b->items[j].end <= a->items[i].start) {
            j++;
        } else {
            *out_offset = KILN_MAX(a->items[i].start, b->items[j].start);
            return true;
        }
    }
    return false;
}

void kiln_stretches_finish(struct kiln_stretches *set)
{
    free(set->items);
    *set = (struct kiln_stretches){0};
}
