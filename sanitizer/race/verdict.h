/* Turns two accesses that conflict into a finding. */
#pragma once

#include "sanitizer/race/history.h"
#include "sanitizer/race/spare_words.h"

/* What verdicts need to know of a launch. The detector's state for the launch begins with it. */
struct kiln_race_case {
    struct kiln_spare_words spare_words;
    bool may_hide_atomics; /* a store with neither a clue nor a scope may still be atomic */
};

struct kiln_party {
    struct kiln_stamp stamp;
    enum kiln_access_kind kind;
};

struct kiln_conflict {
    struct kiln_party earlier, later;
    const struct kiln_emu_mapping *mapping; /* NULL for LDS */
    uint64_t address;                       /* on the host, or within LDS */
    uint32_t size;
};

/* `wave` makes the later access. False if it is no race after all, as the bytes are loaded and never used. */
bool kiln_report_conflict(const struct kiln_wave *wave, const struct kiln_conflict *conflict);
