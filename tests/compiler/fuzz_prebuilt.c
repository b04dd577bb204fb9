#include <stdint.h>
#include <stdlib.h>

#include "compiler/prebuilt/prebuilt.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = kiln_span_copy((struct kiln_span){data, size});
    struct kiln_captured captured = {0};
    kiln_captured_parse(text, &captured, NULL);
    kiln_captured_finish(&captured);

    struct kiln_prebuilt_row row;
    for (const char *rows = text; kiln_prebuilt_next_row(&rows, &row);)
        if (row.file.size + row.digest.size + row.target.size + row.key.size + row.headers.size > row.line.size)
            abort();
    free(text);
    return 0;
}
