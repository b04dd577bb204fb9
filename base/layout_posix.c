#include "base/layout.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "os/library.h"
#include "os/path.h"

char *kiln_layout_prefix(void)
{
    static const char anchor = 0;
    char *folder = kiln_library_folder_of(&anchor);
    if (!folder)
        return NULL;
    /* The library folder may be more than one level deep, as Debian's multiarch ones are. */
    if (kiln_ends_with(folder, "/" KILN_LIBRARY_DIR))
        folder[strlen(folder) - strlen(KILN_LIBRARY_DIR)] = '\0';
    char *prefix = kiln_path_parent(folder);
    free(folder);
    return prefix;
}

static char *under_prefix(const char *folder, const char *name)
{
    char *prefix = kiln_layout_prefix();
    char *path = prefix ? kiln_format("%s/%s/%s", prefix, folder, name) : NULL;
    free(prefix);
    return path;
}

char *kiln_layout_library(const char *name)
{
    return under_prefix(KILN_LIBRARY_DIR, name);
}

char *kiln_layout_helper(const char *name)
{
    return under_prefix(KILN_HELPER_DIR, name);
}
