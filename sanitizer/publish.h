/* Where a process's findings go: past the suppressions, to standard error the first time, and to `kiln run`. */
#pragma once

#include "sanitizer/ledger.h"

/* All are thread-safe. `why_no_lines` may be NULL, and is said once. */
void kiln_publish(const struct kiln_entry *entry, const char *why_no_lines);
void kiln_publish_flush(void);
/* Says once what could not be checked. It is no finding. */
void kiln_publish_notice(const char *text);
