#include "compiler/prebuilt/places.h"

#include <string.h>

#include "compiler/cache/includes.h"
#include "os/path.h"

/* NULL unless the path lies in the folder. */
static const char *name_in(const char *folder, const char *path)
{
    folder = kiln_path_skip_dots(folder);
    if (!*folder || strcmp(folder, ".") == 0)
        return kiln_path_is_absolute(path) ? NULL : path;
    const char *rest = kiln_path_after(path, folder);
    bool is_inside = rest && strspn(rest - 1, KILN_PATH_SEPARATORS) + strspn(rest, KILN_PATH_SEPARATORS) > 0;
    return is_inside ? rest + strspn(rest, KILN_PATH_SEPARATORS) : NULL;
}

struct kiln_header_place kiln_place_of(const char *path, const struct kiln_strings *folders)
{
    struct kiln_header_place place = {0, kiln_span_of(path)};
    for (size_t i = 0; i < folders->count; i++) {
        const char *name = name_in(folders->items[i], path);
        if (name && (!place.number || strlen(name) < place.name.size))
            place = (struct kiln_header_place){i + 1, kiln_span_of(name)};
    }
    return place;
}

char *kiln_place_path(struct kiln_header_place place, const struct kiln_strings *folders)
{
    const char *folder = place.number && place.number <= folders->count ? folders->items[place.number - 1] : "";
    return kiln_format("%s%s%.*s", folder, *folder ? "/" : "", KILN_SPAN(place.name));
}

size_t kiln_place_folders_before(struct kiln_header_place place, const struct kiln_strings *folders)
{
    /* The working folder is searched last. An absolute name leads to nothing in any of them. */
    return place.number ? KILN_MIN(place.number - 1, folders->count) : folders->count;
}
