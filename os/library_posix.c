#include "os/library.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>

#include "os/path.h"

struct kiln_library *kiln_library_open(const char *name, char *error, size_t error_size)
{
    void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        snprintf(error, error_size, "%s", dlerror());
    return library;
}

void kiln_library_close(struct kiln_library *library)
{
    if (library)
        dlclose(library);
}

void *kiln_library_symbol(struct kiln_library *library, const char *name)
{
    return dlsym(library, name);
}

char *kiln_library_path_of(const void *address)
{
    Dl_info info;
    struct link_map *map;
    if (!dladdr1(address, &info, (void **)&map, RTLD_DL_LINKMAP))
        return NULL;
    if (!*map->l_name)
        return kiln_path_resolve("/proc/self/exe");
    if (kiln_path_is_absolute(map->l_name))
        return kiln_path_resolve(map->l_name);

    /* The host may have changed directory since. The dynamic linker kept the folder as it was at loading. */
    char folder[PATH_MAX];
    if (dlinfo(map, RTLD_DI_ORIGIN, folder) != 0)
        return NULL;
    char *joined = kiln_path_join(folder, kiln_path_name(map->l_name));
    char *path = joined ? kiln_path_resolve(joined) : NULL;
    free(joined);
    return path;
}
