#include "os/path.h"

#include <stdlib.h>
#include <string.h>

static bool is_separator(char c)
{
    return c && strchr(KILN_PATH_SEPARATORS, c);
}

static char *concatenate(const char *head, size_t head_size, const char *separator, const char *tail)
{
    size_t separator_size = strlen(separator), tail_size = strlen(tail);
    char *path = malloc(head_size + separator_size + tail_size + 1);
    if (path) {
        memcpy(path, head, head_size);
        memcpy(path + head_size, separator, separator_size + 1);
        memcpy(path + head_size + separator_size, tail, tail_size + 1);
    }
    return path;
}

char *kiln_path_join(const char *folder, const char *name)
{
    size_t size = strlen(folder);
    return concatenate(folder, size, size == 0 || is_separator(folder[size - 1]) ? "" : "/", name);
}

const char *kiln_path_name(const char *path)
{
    const char *name = path + strlen(path);
    while (name > path && !is_separator(name[-1]))
        name--;
    return name;
}

char *kiln_path_parent(const char *path)
{
    size_t size = (size_t)(kiln_path_name(path) - path);
    while (size > 1 && is_separator(path[size - 1]))
        size--;
    return concatenate(path, size, "", size ? "" : ".");
}

const char *kiln_path_after(const char *path, const char *prefix)
{
    for (; *prefix; path++, prefix++)
        if (*path != *prefix && !(is_separator(*path) && is_separator(*prefix)))
            return NULL;
    return path;
}
