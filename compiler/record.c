#include "compiler/record.h"

#include <stdio.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "os/file.h"

struct kiln_digest kiln_digest_of(struct kiln_span bytes)
{
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, XXH3_128bits(bytes.data, bytes.size));
    struct kiln_digest digest;
    memcpy(digest.bytes, canonical.digest, sizeof(digest.bytes));
    return digest;
}

struct kiln_digest_text kiln_digest_text(struct kiln_digest digest)
{
    struct kiln_digest_text hex;
    for (size_t i = 0; i < sizeof(digest.bytes); i++)
        snprintf(hex.text + 2 * i, 3, "%02x", digest.bytes[i]);
    return hex;
}

void kiln_record_put_stamp(struct kiln_text *record, const char *path)
{
    struct kiln_file_info info = {0};
    if (path)
        kiln_file_inspect(path, &info);
    kiln_record_put_string(record, path ? path : "");
    kiln_record_put_number(record, info.size);
    kiln_record_put_number(record, info.changed);
}

void kiln_record_seal(struct kiln_text *record)
{
    struct kiln_digest digest = kiln_digest_of(kiln_text_span(record));
    kiln_text_append(record, &digest, sizeof(digest));
}

bool kiln_record_open(struct kiln_span record, struct kiln_record_reader *out_reader)
{
    if (record.size < sizeof(struct kiln_digest))
        return false;
    record.size -= sizeof(struct kiln_digest);
    *out_reader = (struct kiln_record_reader){.rest = record};
    struct kiln_digest digest = kiln_digest_of(record);
    return memcmp(&digest, (const char *)record.data + record.size, sizeof(digest)) == 0;
}
