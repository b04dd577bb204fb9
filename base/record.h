/* What Kiln's own formats are made of: little-endian numbers and counted byte strings. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/text.h"

void kiln_record_put_number(struct kiln_text *record, uint64_t number);
void kiln_record_put_bytes(struct kiln_text *record, struct kiln_span bytes);
void kiln_record_put_string(struct kiln_text *record, const char *string);

/* Reading past the end sets `failed` and gives zeros and empty strings, so a reader checks once. */
struct kiln_record_reader {
    struct kiln_span rest;
    bool failed;
};

uint64_t kiln_record_get_number(struct kiln_record_reader *reader);
struct kiln_span kiln_record_get_bytes(struct kiln_record_reader *reader);
const char *kiln_record_get_string(struct kiln_record_reader *reader);
