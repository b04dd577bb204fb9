/* What Kiln's stored formats are made of: little-endian numbers, counted byte strings, and a digest at the end. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/text.h"

/* XXH3-128, high byte first. It tells of accidents, not of forgery. */
struct kiln_digest {
    unsigned char bytes[16];
};

struct kiln_digest kiln_digest_of(struct kiln_span bytes);

void kiln_record_put_number(struct kiln_text *record, uint64_t number);
void kiln_record_put_bytes(struct kiln_text *record, struct kiln_span bytes);
void kiln_record_put_string(struct kiln_text *record, const char *string);
/* A path, which may be NULL, with its file's size and time: for programs and libraries, which are too large to read. */
void kiln_record_put_stamp(struct kiln_text *record, const char *path);
void kiln_record_seal(struct kiln_text *record);

/* Reading past the end sets `failed` and gives zeros and empty strings, so a reader checks once. */
struct kiln_record_reader {
    struct kiln_span rest;
    bool failed;
};

/* False unless `record` ends with the digest of all before it. What is read from it is borrowed from `record`. */
bool kiln_record_open(struct kiln_span record, struct kiln_record_reader *out_reader);
uint64_t kiln_record_get_number(struct kiln_record_reader *reader);
struct kiln_span kiln_record_get_bytes(struct kiln_record_reader *reader);
const char *kiln_record_get_string(struct kiln_record_reader *reader);
