#include "compiler/cache/includes.h"

#include <stdlib.h>
#include <string.h>

#include "os/path.h"

#define MAX_CANDIDATES 100000

/* Moves past one character of a file's name, or one escape. */
static const char *take_character(const char *at, struct kiln_text *name)
{
    size_t backslashes = strspn(at, "\\");
    char next = at[backslashes];
    if (backslashes && (next == ' ' || next == '#')) {
        kiln_text_append(name, at, next == ' ' ? backslashes / 2 : backslashes - 1);
        kiln_text_append(name, &next, 1);
        return at + backslashes + 1;
    }
    size_t size = backslashes ? backslashes : 1;
    kiln_text_append(name, at, size);
    return at + (kiln_starts_with(at, "$$") ? 2 : size);
}

void kiln_includes_parse(const char *rule, struct kiln_strings *files)
{
    const char *at = rule + strcspn(rule, " \n");
    while (*(at += strspn(at, " \r\n"))) {
        if (kiln_starts_with(at, "\\\n") || kiln_starts_with(at, "\\\r")) {
            at++;
            continue;
        }
        struct kiln_text name = {0};
        while (*at && !strchr(" \r\n", *at))
            at = take_character(at, &name);
        kiln_strings_adopt(files, kiln_text_take(&name));
    }
}

static bool is_separator(char character)
{
    return character && strchr(KILN_PATH_SEPARATORS, character);
}

const char *kiln_path_skip_dots(const char *path)
{
    while (path[0] == '.' && is_separator(path[1]))
        path += 1 + strspn(path + 1, KILN_PATH_SEPARATORS);
    return path;
}

/* What comes before a name that is found in `folder`: nothing for the working folder, and otherwise a final slash. */
static void add_prefix(struct kiln_strings *prefixes, const char *folder, size_t size)
{
    const char *start = kiln_path_skip_dots(folder);
    size -= KILN_MIN(size, (size_t)(start - folder));
    if (size == 0 || (size == 1 && *start == '.')) {
        kiln_strings_add(prefixes, "");
        return;
    }
    while (size && is_separator(start[size - 1]))
        size--;
    kiln_strings_printf(prefixes, "%.*s/", (int)size, start);
}

/* The rule gives only where each file was found, so every way in which #include could have named it counts. */
static void add_spellings(const char *file, const struct kiln_strings *prefixes, struct kiln_strings *names)
{
    for (size_t i = 0; i < prefixes->count; i++) {
        const char *prefix = prefixes->items[i];
        size_t size = strlen(prefix);
        if (!size && !kiln_path_is_absolute(file))
            kiln_strings_add(names, file);
        else if (size && kiln_path_after(file, prefix))
            kiln_strings_add(names, file + size + strspn(file + size, KILN_PATH_SEPARATORS));
    }
}

bool kiln_includes_candidates(const struct kiln_strings *files, const struct kiln_strings *folders,
                              struct kiln_strings *out_candidates)
{
    struct kiln_strings prefixes = {0}, names = {0};
    for (size_t i = 0; i < folders->count; i++)
        add_prefix(&prefixes, folders->items[i], strlen(folders->items[i]));
    for (size_t i = 0; i < files->count; i++)
        add_prefix(&prefixes, files->items[i], (size_t)(kiln_path_name(files->items[i]) - files->items[i]));
    kiln_strings_make_set(&prefixes);

    bool few = prefixes.count * files->count <= MAX_CANDIDATES;
    for (size_t i = 0; few && i < files->count; i++)
        add_spellings(files->items[i], &prefixes, &names);
    kiln_strings_make_set(&names);
    few &= prefixes.count * names.count <= MAX_CANDIDATES;

    *out_candidates = (struct kiln_strings){0};
    kiln_strings_extend(out_candidates, files);
    for (size_t i = 0; few && i < prefixes.count * names.count; i++)
        kiln_strings_printf(out_candidates, "%s%s", prefixes.items[i / names.count], names.items[i % names.count]);
    kiln_strings_make_set(out_candidates);

    bool whole = few && !prefixes.failed && !names.failed && !out_candidates->failed;
    kiln_strings_finish(&prefixes);
    kiln_strings_finish(&names);
    return whole;
}
