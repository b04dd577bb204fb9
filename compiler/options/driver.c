#include "compiler/options/driver.h"

#include <stdlib.h>
#include <string.h>

#define FRONT_END "\" \"-cc1\""

/* The driver quotes every word, and puts a backslash before each quote, backslash and dollar in it. */
static bool read_command(const char **cursor, struct kiln_strings *words)
{
    const char *at = strstr(*cursor, FRONT_END);
    if (!at)
        return false;
    for (at += strlen(FRONT_END); kiln_starts_with(at, " \""); at += *at == '"') {
        struct kiln_text word = {0};
        for (at += 2; *at && *at != '"'; at++) {
            at += *at == '\\' && at[1];
            kiln_text_append(&word, at, 1);
        }
        kiln_strings_adopt(words, kiln_text_take(&word));
    }
    *cursor = at;
    return !words->failed;
}

/* The words of the option at `index`: itself and its value, if that stands apart. */
static size_t extent(const struct kiln_strings *words, size_t index)
{
    const char *option = words->items[index], *next = words->items[index + 1];
    return next && (*next != '-' || strcmp(option, "-mllvm") == 0 || strcmp(option, "-target-feature") == 0) ? 2 : 1;
}

static bool has_option(const struct kiln_strings *list, char *const *option, size_t size)
{
    for (size_t i = 0; i + size <= list->count; i++)
        if (strcmp(list->items[i], option[0]) == 0 && strcmp(list->items[i + size - 1], option[size - 1]) == 0)
            return true;
    return false;
}

static void subtract(const struct kiln_strings *from, const struct kiln_strings *others, struct kiln_strings *rest)
{
    for (size_t i = 0, size; i < from->count; i += size) {
        size = extent(from, i);
        for (size_t j = 0; j < size && !has_option(others, &from->items[i], size); j++)
            kiln_strings_add(rest, from->items[i + j]);
    }
    rest->failed |= from->failed || others->failed;
}

bool kiln_driver_compare(struct kiln_options *options, const char *printed)
{
    struct kiln_strings without = {0}, with = {0};
    bool has_both = read_command(&printed, &without) && read_command(&printed, &with);
    if (has_both) {
        subtract(&with, &without, &options->driver_adds);
        subtract(&without, &with, &options->driver_drops);
    }
    kiln_strings_finish(&without);
    kiln_strings_finish(&with);
    return has_both;
}

void kiln_driver_apply(const struct kiln_options *options, struct kiln_strings *arguments)
{
    if (!options->for_driver.count)
        return;
    struct kiln_strings kept = {0};
    subtract(arguments, &options->driver_drops, &kept);
    kiln_strings_extend(&kept, &options->driver_adds);
    kiln_strings_finish(arguments);
    *arguments = kept;
}
