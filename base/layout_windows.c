/* Windows keeps programs and libraries in one folder, which people copy about and rename. */
#include "base/layout.h"

#include <stdlib.h>

#include "base/text.h"
#include "os/library.h"
#include "os/path.h"

static const char anchor = 0;

char *kiln_layout_prefix(void)
{
    char *folder = kiln_library_folder_of(&anchor);
    if (!folder || !kiln_span_is(kiln_span_of(kiln_path_name(folder)), "bin"))
        return folder;
    char *prefix = kiln_path_parent(folder);
    free(folder);
    return prefix;
}

char *kiln_layout_library(const char *name)
{
    char *folder = kiln_library_folder_of(&anchor);
    char *path = folder ? kiln_format("%s\\%s", folder, name) : NULL;
    free(folder);
    return path;
}

char *kiln_layout_helper(const char *name)
{
    return kiln_layout_library(name);
}
