#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A field of /proc/PROCESS/smaps_rollup, in KiB. */
static inline long memory_of(const char *process, const char *field)
{
    char line[256];
    snprintf(line, sizeof line, "/proc/%s/smaps_rollup", process);
    FILE *file = fopen(line, "re");
    if (!file)
        return 0;
    long size = 0;
    while (fgets(line, sizeof line, file))
        if (strncmp(line, field, strlen(field)) == 0)
            size = strtol(line + strlen(field), NULL, 10);
    fclose(file);
    return size;
}
