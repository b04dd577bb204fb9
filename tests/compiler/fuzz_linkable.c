#include <stdint.h>
#include <stdlib.h>

#include "compiler/linkable.h"
#include "compiler/record.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The input is sealed first, or none would get past the checksum. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct kiln_text text = {0};
    kiln_text_append(&text, data, size);
    kiln_record_seal(&text);
    struct kiln_span binary = kiln_text_span(&text);

    enum kiln_binary_type type;
    struct kiln_target_id target;
    struct kiln_reason reason;
    if (kiln_linkable_identify(binary, &type, &target, &reason)) {
        struct kiln_linkable library;
        struct kiln_unit whole;
        if (!kiln_linkable_gather(&binary, 1, target, &library, &reason))
            abort();
        kiln_linkable_summarise(&library, &whole, &reason);
        free(library.units);
    }
    kiln_text_finish(&text);
    return 0;
}
