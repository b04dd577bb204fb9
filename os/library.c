#include "os/library.h"

#include <string.h>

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
