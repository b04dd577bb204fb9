#include "amdgpu/object/bundle.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

#include "amdgpu/object/code_object.h"

#define MAGIC "__CLANG_OFFLOAD_BUNDLE__"
#define COMPRESSED_MAGIC "CCOB"
#define GPU_TRIPLE "amdgcn-amd-amdhsa-"
/* clang's tools expect a host entry. It is empty, and the same on every machine so that the file is too. */
#define HOST_ID "host-x86_64-unknown-linux-gnu-"
#define GPU_ID_PREFIX "hipv4-" GPU_TRIPLE "-"

enum { CODE_ALIGNMENT = 64, LONGEST_ID = 127 };
enum { ZLIB, ZSTD, NEWEST_COMPRESSED_VERSION = 3 };

/* The entry's id follows it. */
struct entry_header {
    uint64_t offset, size, id_size;
};

bool kiln_bundle_is(struct kiln_span file)
{
    return kiln_span_begins(file, MAGIC) || kiln_span_begins(file, COMPRESSED_MAGIC);
}

static bool take(struct kiln_span *rest, void *out, uint64_t size)
{
    if (size > rest->size)
        return false;
    memcpy(out, rest->data, (size_t)size);
    *rest = kiln_span_after(*rest, (size_t)size);
    return true;
}

static bool decompress(unsigned codec, struct kiln_span packed, void *out, size_t size)
{
    if (codec == ZSTD)
        return ZSTD_decompress(out, size, packed.data, packed.size) == size;
    uLongf unpacked_size = (uLongf)size;
    return uncompress(out, &unpacked_size, packed.data, (uLong)packed.size) == Z_OK && unpacked_size == size;
}

/* Replaces a compressed `file` by what it holds. Version 2 added its own size, and 3 made sizes 64-bit. */
static bool unpack(struct kiln_span *file, struct kiln_bundle *bundle, struct kiln_reason *reason)
{
    struct kiln_span rest = *file;
    struct {
        char magic[4];
        uint16_t version, codec;
    } header = {.version = 1};
    bool whole = take(&rest, &header, sizeof header);
    if (header.version < 1 || header.version > NEWEST_COMPRESSED_VERSION || header.codec > ZSTD)
        return kiln_refuse(
            reason,
            "the bundle is compressed with format %u and codec %u; Kiln reads formats 1 to %d, with zlib or zstd",
            header.version, header.codec, NEWEST_COMPRESSED_VERSION);

    size_t width = header.version >= 3 ? sizeof(uint64_t) : sizeof(uint32_t);
    uint64_t total = header.version >= 2 ? 0 : file->size, size = 0, hash;
    whole = whole && (header.version < 2 || take(&rest, &total, width)) && take(&rest, &size, width) &&
            take(&rest, &hash, sizeof hash);
    if (!whole || total > file->size || file->size - total > rest.size)
        return kiln_refuse(reason, "the compressed bundle is cut short or damaged");
    if (size > KILN_LARGEST_BINARY)
        return kiln_refuse(reason, "unpacked, the bundle is over the limit of %zu MiB", KILN_LARGEST_BINARY >> 20);

    rest.size -= file->size - (size_t)total;
    bundle->unpacked = malloc((size_t)size + 1);
    if (!bundle->unpacked)
        return kiln_refuse(reason, "out of memory");
    *file = (struct kiln_span){bundle->unpacked, (size_t)size};
    return decompress(header.codec, rest, bundle->unpacked, (size_t)size) ||
           kiln_refuse(reason, "the compressed bundle is damaged: it does not unpack to its %zu bytes", (size_t)size);
}

static bool read_entries(struct kiln_span file, struct kiln_bundle *out_bundle, struct kiln_reason *reason)
{
    struct kiln_span rest = file;
    char magic[sizeof MAGIC - 1];
    uint64_t count;
    if (!kiln_span_begins(file, MAGIC) || !take(&rest, magic, sizeof magic) || !take(&rest, &count, sizeof count))
        return kiln_refuse(reason, "it is not an offload bundle, or is cut short");
    if (count > KILN_BUNDLE_CAPACITY)
        return kiln_refuse(reason, "the bundle claims more than %d entries", KILN_BUNDLE_CAPACITY);

    for (uint64_t i = 0; i < count; i++) {
        struct entry_header header;
        char id[LONGEST_ID + 1] = "";
        if (!take(&rest, &header, sizeof header) || header.id_size > LONGEST_ID || !take(&rest, id, header.id_size) ||
            header.offset > file.size || header.size > file.size - header.offset)
            return kiln_refuse(reason, "the bundle is cut short or damaged at entry %u", (unsigned)i + 1);
        /* Tools leave out the triple's fourth part, leave it empty or call it "unknown". */
        const char *triple = strstr(id, GPU_TRIPLE), *target = triple ? strstr(triple, "gfx") : NULL;
        if (!target)
            continue;
        struct kiln_target_name *name = &out_bundle->entries[out_bundle->count].target;
        snprintf(name->text, sizeof name->text, "%.*s", (int)sizeof name->text - 1, target);
        out_bundle->entries[out_bundle->count++].code =
            (struct kiln_span){(const char *)file.data + header.offset, (size_t)header.size};
    }
    return out_bundle->count || kiln_refuse(reason, "the bundle holds nothing for an AMD GPU");
}

bool kiln_bundle_read(struct kiln_span file, struct kiln_bundle *out_bundle, struct kiln_reason *reason)
{
    *out_bundle = (struct kiln_bundle){.entries = {{.code = file}}, .count = !kiln_bundle_is(file)};
    if (kiln_span_begins(file, COMPRESSED_MAGIC) && !unpack(&file, out_bundle, reason))
        return false;
    return out_bundle->count || read_entries(file, out_bundle, reason);
}

void kiln_bundle_finish(struct kiln_bundle *bundle)
{
    free(bundle->unpacked);
    bundle->unpacked = NULL;
    bundle->count = 0;
}

static void write_header(struct kiln_text *file, uint64_t offset, uint64_t size, const char *prefix, const char *name)
{
    struct entry_header header = {offset, size, strlen(prefix) + strlen(name)};
    kiln_text_append(file, &header, sizeof header);
    kiln_text_printf(file, "%s%s", prefix, name);
}

void kiln_bundle_write(const struct kiln_bundle *bundle, struct kiln_text *file)
{
    uint64_t count = bundle->count + 1;
    uint64_t offset = strlen(MAGIC) + sizeof count + count * sizeof(struct entry_header) + strlen(HOST_ID);
    for (size_t i = 0; i < bundle->count; i++)
        offset += strlen(GPU_ID_PREFIX) + strlen(bundle->entries[i].target.text);

    kiln_text_add(file, MAGIC);
    kiln_text_append(file, &count, sizeof count);
    write_header(file, KILN_ROUND_UP(offset, CODE_ALIGNMENT), 0, HOST_ID, "");
    for (size_t i = 0; i < bundle->count; i++) {
        offset = KILN_ROUND_UP(offset, CODE_ALIGNMENT);
        write_header(file, offset, bundle->entries[i].code.size, GPU_ID_PREFIX, bundle->entries[i].target.text);
        offset += bundle->entries[i].code.size;
    }
    for (size_t i = 0; i < bundle->count; i++) {
        static const char padding[CODE_ALIGNMENT];
        kiln_text_append(file, padding, KILN_ROUND_UP(file->size, CODE_ALIGNMENT) - file->size);
        kiln_text_append(file, bundle->entries[i].code.data, bundle->entries[i].code.size);
    }
}

bool kiln_bundle_pick(const struct kiln_bundle *bundle, struct kiln_target_id device, struct kiln_span *out_code,
                      struct kiln_reason *reason)
{
    int best = -1;
    struct kiln_text held = {0};
    for (size_t i = 0; i < bundle->count; i++) {
        struct kiln_target_id id;
        kiln_text_printf(&held, "%s%s", i ? ", " : "", bundle->entries[i].target.text);
        if (!kiln_target_id_parse(bundle->entries[i].target.text, &id, NULL) || !kiln_target_id_fits(id, device))
            continue;
        int exactness = 4 * (id.target == device.target) + (id.sramecc == device.sramecc) + (id.xnack == device.xnack);
        if (exactness > best) {
            best = exactness;
            *out_code = bundle->entries[i].code;
        }
    }
    if (best < 0)
        kiln_refuse(reason, "the bundle has nothing for %s; it holds %s", kiln_target_id_name(device).text,
                    kiln_text_string(&held));
    kiln_text_finish(&held);
    return best >= 0;
}
