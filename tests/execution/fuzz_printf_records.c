/* The input is one amdhsa.printf entry, its NUL, and then records. */
#include <string.h>

#include "amdgpu/printf.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *end = memchr(data, '\0', size);
    if (!end)
        return 0;
    const char *entry = (const char *)data;
    struct kiln_span records = {end + 1, size - (size_t)(end + 1 - data)};
    struct kiln_text text = {0};
    while (kiln_printf_next(&entry, 1, &records, &text))
        kiln_text_finish(&text);
    return 0;
}
