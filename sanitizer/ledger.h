/* Findings with their places, each once and with a count. A process keeps one ledger, and `kiln run` merges them. */
#pragma once

#include "lines/lines.h"
#include "sanitizer/kinds.h"

struct kiln_note {
    struct kiln_place place; /* its file is empty if there is no line */
    bool has_offset;         /* in place of a line */
    bool is_call;            /* through which the note before it was reached */
    int64_t offset;          /* from the kernel's first instruction */
    const char *message;
    const char *quote; /* optional: the line of source, for a terminal. A ledger does not keep it. */
};

/* It borrows its strings. */
struct kiln_entry {
    enum kiln_finding_kind kind;
    const char *kernel;
    uint64_t count;
    size_t note_count;
    struct kiln_note notes[2 * KILN_MAX_PLACES]; /* the first is the finding itself */
};

/* Zero is the empty one. Running out of memory sets `failed`. */
struct kiln_ledger {
    struct kiln_ledger_item *items;
    size_t count, capacity;
    bool failed;
};

/* Returns whether the entry is new. Otherwise it only adds to a count. */
bool kiln_ledger_add(struct kiln_ledger *ledger, const struct kiln_entry *entry);
/* Entries are in the order of their kernels, places and kinds. Its strings last as long as the ledger. */
struct kiln_entry kiln_ledger_entry(const struct kiln_ledger *ledger, size_t index);
void kiln_ledger_finish(struct kiln_ledger *ledger);

void kiln_ledger_write(const struct kiln_ledger *ledger, struct kiln_text *record);
/* Adds what kiln_ledger_write() wrote. False if the record is damaged, or of another release. */
bool kiln_ledger_merge(struct kiln_ledger *ledger, struct kiln_span record);

/* "<source>:3:14", "entry+0x4c", or nothing. */
void kiln_note_name_place(const struct kiln_note *note, struct kiln_text *text);
