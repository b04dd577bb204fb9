/* The findings that a user does not want to hear of: lines of "KIND KERNEL", "KIND FILE:LINE" or "KIND KERNEL:LINE". */
#pragma once

#include "sanitizer/ledger.h"

/* Zero is the empty list. */
struct kiln_suppressions {
    char *text; /* which the items point into, if it came from a file */
    struct kiln_suppression *items;
    size_t count;
};

/* After a failure the list is empty, and the reason names the line. The second borrows `text`. */
bool kiln_suppressions_read(const char *path, struct kiln_suppressions *out_list, struct kiln_reason *reason);
bool kiln_suppressions_parse(struct kiln_span text, struct kiln_suppressions *out_list, struct kiln_reason *reason);
void kiln_suppressions_finish(struct kiln_suppressions *list);

/* Any of an entry's places counts: the other side of a race, and the calls that led to either. */
bool kiln_suppressions_cover(const struct kiln_suppressions *list, const struct kiln_entry *entry);
