#include "os/library.h"

#include <stdlib.h>
#include <string.h>

#include "os/path.h"

const char *kiln_library_bind(struct kiln_library *library, const struct kiln_symbol *symbols, size_t count,
                              void *table)
{
    for (size_t i = 0; i < count; i++) {
        void *address = kiln_library_symbol(library, symbols[i].name);
        if (!address && symbols[i].required)
            return symbols[i].name;
        memcpy((char *)table + symbols[i].offset, &address, sizeof address);
    }
    return NULL;
}

char *kiln_library_folder_of(const void *address)
{
    char *file = kiln_library_path_of(address);
    char *folder = file ? kiln_path_parent(file) : NULL;
    free(file);
    return folder;
}
