#include "os/environment.h"

#include <stdlib.h>

const char *kiln_environment_get(const char *name)
{
    return secure_getenv(name);
}

bool kiln_environment_set(const char *name, const char *value)
{
    return (value ? setenv(name, value, 1) : unsetenv(name)) == 0;
}
