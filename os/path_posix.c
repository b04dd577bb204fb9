#include "os/path.h"

#include <stdlib.h>

bool kiln_path_is_absolute(const char *path)
{
    return path[0] == '/';
}

char *kiln_path_resolve(const char *path)
{
    return realpath(path, NULL);
}
