#include "sanitizer/profile/sheet.h"

#include <stdlib.h>

/* The row that has the key, or else the free one where it belongs. */
static struct kiln_sheet_row *find(const struct kiln_sheet *sheet, uint64_t key)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    size_t last = sheet->capacity - 1, place = (size_t)(key * golden_ratio >> 32) & last;
    while (sheet->rows[place].key && sheet->rows[place].key != key)
        place = (place + 1) & last;
    return &sheet->rows[place];
}

static bool grow(struct kiln_sheet *sheet)
{
    struct kiln_sheet larger = *sheet;
    larger.capacity = sheet->capacity ? 2 * sheet->capacity : 64;
    if (!(larger.rows = calloc(larger.capacity, sizeof *larger.rows)))
        return false;
    for (size_t i = 0; i < sheet->capacity; i++) {
        if (sheet->rows[i].key)
            *find(&larger, sheet->rows[i].key) = sheet->rows[i];
    }
    free(sheet->rows);
    *sheet = larger;
    return true;
}

struct kiln_counts *kiln_sheet_at(struct kiln_sheet *sheet, uint64_t key)
{
    if (2 * sheet->count >= sheet->capacity && !grow(sheet)) {
        sheet->failed = true;
        return &sheet->lost;
    }
    struct kiln_sheet_row *row = find(sheet, key);
    sheet->count += !row->key;
    row->key = key;
    return &row->counts;
}

void kiln_sheet_finish(struct kiln_sheet *sheet)
{
    free(sheet->rows);
}
