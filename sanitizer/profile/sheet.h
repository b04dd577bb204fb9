/* Counts by a key, such as an instruction's address. One thread uses a sheet at a time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "sanitizer/profile/record.h"

struct kiln_sheet_row {
    uint64_t key; /* 0 if the row is free */
    struct kiln_counts counts;
};

/* Zero is the empty one. Running out of memory sets `failed`, and counts are then lost. */
struct kiln_sheet {
    struct kiln_sheet_row *rows;
    size_t count, capacity;
    bool failed;
    struct kiln_counts lost;
};

/* For a key other than 0. They stay in place until the next call. */
struct kiln_counts *kiln_sheet_at(struct kiln_sheet *sheet, uint64_t key);
void kiln_sheet_finish(struct kiln_sheet *sheet);
