#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/text.h"

/*
 * A growing list that owns its strings. Zero is the empty one; any other has a NULL after its last item, as argv has.
 * Running out of memory sets `failed`, so a writer checks once, at the end.
 */
struct kiln_strings {
    char **items;
    size_t count, capacity;
    bool failed;
};

/* Takes ownership of `string`. NULL counts as running out of memory. */
void kiln_strings_adopt(struct kiln_strings *strings, char *string);
void kiln_strings_add(struct kiln_strings *strings, const char *string);
void kiln_strings_add_span(struct kiln_strings *strings, struct kiln_span span);
void kiln_strings_printf(struct kiln_strings *strings, const char *format, ...) KILN_PRINTF(2);
void kiln_strings_extend(struct kiln_strings *strings, const struct kiln_strings *more);
bool kiln_strings_contain(const struct kiln_strings *strings, const char *string);
/* Sorts the list and drops its repeats, so that kiln_set_contains can search a long one quickly. */
void kiln_strings_make_set(struct kiln_strings *strings);
bool kiln_set_contains(const struct kiln_strings *set, const char *string);
void kiln_strings_finish(struct kiln_strings *strings);
