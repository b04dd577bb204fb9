/* What a stored record needs besides its fields: stamps of files, and a digest at the end. */
#pragma once

#include "base/record.h"

/* XXH3-128, high byte first. It tells of accidents, not of forgery. */
struct kiln_digest {
    unsigned char bytes[16];
};

struct kiln_digest_text {
    char text[2 * sizeof(struct kiln_digest) + 1];
};

struct kiln_digest kiln_digest_of(struct kiln_span bytes);
struct kiln_digest_text kiln_digest_text(struct kiln_digest digest);

/* A path, which may be NULL, with its file's size and time: for programs and libraries, which are too large to read. */
void kiln_record_put_stamp(struct kiln_text *record, const char *path);
void kiln_record_seal(struct kiln_text *record);

/* False unless `record` ends with the digest of all before it. What is read from it is borrowed from `record`. */
bool kiln_record_open(struct kiln_span record, struct kiln_record_reader *out_reader);
