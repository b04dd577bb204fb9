#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "icd/icd_file.h"

/* A name lies within the file, and is one trimmed line. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct kiln_span name;
    struct kiln_reason reason;
    if (!kiln_icd_file_parse((struct kiln_span){data, size}, &name, &reason))
        return 0;
    const uint8_t *start = name.data;
    if (!name.size || start < data || start + name.size > data + size || kiln_span_trim(name).size != name.size ||
        memchr(start, '\n', name.size) || memchr(start, '\r', name.size) || memchr(start, '\0', name.size))
        abort();
    return 0;
}
