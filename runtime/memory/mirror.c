#include "runtime/memory/mirror.h"

#include <string.h>

#include "base/macros.h"

enum { BLOCK_BYTES = 4096 };

static void carry_changes(char *to, const char *from, char *agreed, size_t offset, size_t size)
{
    for (size_t start = offset, end; start < offset + size; start = end) {
        end = KILN_MIN(start + BLOCK_BYTES, offset + size);
        if (memcmp(from + start, agreed + start, end - start) == 0)
            continue;
        for (size_t i = start; i < end; i++)
            if (from[i] != agreed[i])
                to[i] = agreed[i] = from[i];
    }
}

void kiln_mirror_take(const struct kiln_mirror *mirror, size_t offset, size_t size)
{
    carry_changes(mirror->copy, mirror->original, mirror->agreed, offset, size);
}

void kiln_mirror_give_back(const struct kiln_mirror *mirror, size_t offset, size_t size)
{
    carry_changes(mirror->original, mirror->copy, mirror->agreed, offset, size);
}
