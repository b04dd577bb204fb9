/* The input is read both as a file of suppressions and as a process's record of findings. */
#include "sanitizer/suppressions.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct kiln_suppressions list;
    struct kiln_reason reason;
    kiln_suppressions_parse((struct kiln_span){data, size}, &list, &reason);

    struct kiln_ledger ledger = {0};
    kiln_ledger_add(
        &ledger,
        &(struct kiln_entry){.kernel = "k", .note_count = 1, .notes = {{.place = {"a/b.cl", 1, 1}, .message = ""}}});
    kiln_ledger_merge(&ledger, (struct kiln_span){data, size});
    for (size_t i = 0; i < ledger.count; i++) {
        struct kiln_entry entry = kiln_ledger_entry(&ledger, i);
        kiln_suppressions_cover(&list, &entry);
    }
    kiln_ledger_finish(&ledger);
    kiln_suppressions_finish(&list);
    return 0;
}
