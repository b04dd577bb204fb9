#include "base/strings.h"

#include <stdlib.h>
#include <string.h>

static bool make_room(struct kiln_strings *strings)
{
    if (strings->count + 1 < strings->capacity)
        return true;
    size_t capacity = strings->capacity ? 2 * strings->capacity : 16;
    char **items = realloc(strings->items, capacity * sizeof *items);
    if (!items)
        return false;
    strings->items = items;
    strings->capacity = capacity;
    return true;
}

void kiln_strings_adopt(struct kiln_strings *strings, char *string)
{
    if (!string || !make_room(strings)) {
        free(string);
        strings->failed = true;
        return;
    }
    strings->items[strings->count++] = string;
    strings->items[strings->count] = NULL;
}

void kiln_strings_add(struct kiln_strings *strings, const char *string)
{
    kiln_strings_adopt(strings, strdup(string));
}

void kiln_strings_add_span(struct kiln_strings *strings, struct kiln_span span)
{
    kiln_strings_adopt(strings, kiln_span_copy(span));
}

void kiln_strings_printf(struct kiln_strings *strings, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    kiln_strings_adopt(strings, kiln_vformat(format, arguments));
    va_end(arguments);
}

void kiln_strings_extend(struct kiln_strings *strings, const struct kiln_strings *more)
{
    strings->failed |= more->failed;
    for (size_t i = 0; i < more->count; i++)
        kiln_strings_add(strings, more->items[i]);
}

bool kiln_strings_contain(const struct kiln_strings *strings, const char *string)
{
    for (size_t i = 0; i < strings->count; i++)
        if (strcmp(strings->items[i], string) == 0)
            return true;
    return false;
}

static int by_bytes(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

void kiln_strings_make_set(struct kiln_strings *strings)
{
    if (!strings->count)
        return;
    qsort(strings->items, strings->count, sizeof(*strings->items), by_bytes);
    size_t kept = 1;
    for (size_t i = 1; i < strings->count; i++) {
        if (strcmp(strings->items[i], strings->items[kept - 1]) == 0)
            free(strings->items[i]);
        else
            strings->items[kept++] = strings->items[i];
    }
    strings->items[strings->count = kept] = NULL;
}

bool kiln_set_contains(const struct kiln_strings *set, const char *string)
{
    return set->count && bsearch(&string, set->items, set->count, sizeof(*set->items), by_bytes);
}

void kiln_strings_finish(struct kiln_strings *strings)
{
    for (size_t i = 0; i < strings->count; i++)
        free(strings->items[i]);
    free(strings->items);
    *strings = (struct kiln_strings){0};
}
