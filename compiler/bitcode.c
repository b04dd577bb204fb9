#include "compiler/bitcode.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct bit_reader {
    struct kiln_span bytes;
    size_t position;
};

/* Past the end there are zeros. */
static unsigned read_fixed(struct bit_reader *reader, unsigned width)
{
    const unsigned char *bytes = reader->bytes.data;
    unsigned value = 0;
    for (unsigned bit = 0; bit < width; bit++, reader->position++) {
        if (reader->position / 8 < reader->bytes.size)
            value |= ((unsigned)bytes[reader->position / 8] >> reader->position % 8 & 1U) << bit;
    }
    return value;
}

static unsigned read_vbr6(struct bit_reader *reader)
{
    unsigned value = 0, chunk = 0x20;
    for (unsigned shift = 0; chunk & 0x20 && shift < 30; shift += 5) {
        chunk = read_fixed(reader, 6);
        value |= (chunk & 0x1f) << shift;
    }
    return value;
}

/*
 * "LLVM Bitcode File Format": a file opens with the identification block, which defines one abbreviation and then
 * gives a string such as "LLVM19.1.7", abbreviated unless it has a character outside the 6-bit set.
 */
unsigned kiln_bitcode_producer(struct kiln_span bitcode)
{
    static const char opening[] = "BC\xc0\xde\x35\x14\0\0";
    static const char char6[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
    enum { BLOCK_START = 96, ABBREVIATION_BITS = 27, ID_BITS = 5, UNABBREVIATED = 3 };
    if (bitcode.size < sizeof(opening) || memcmp(bitcode.data, opening, sizeof(opening) - 1) != 0)
        return 0;

    struct bit_reader reader = {bitcode, BLOCK_START + ABBREVIATION_BITS};
    bool abbreviated = read_fixed(&reader, ID_BITS) != UNABBREVIATED;
    if (!abbreviated)
        read_vbr6(&reader);
    unsigned length = read_vbr6(&reader);
    char producer[sizeof("LLVM100")] = {0};
    for (size_t i = 0; i < length && i < sizeof(producer) - 1; i++)
        producer[i] = (char)(abbreviated ? (unsigned)char6[read_fixed(&reader, 6)] : read_vbr6(&reader));
    return kiln_starts_with(producer, "LLVM") ? (unsigned)strtoul(producer + strlen("LLVM"), NULL, 10) : 0;
}

/* Copies `line` with `addition` in place of the `size` characters at `at`. */
static void splice(struct kiln_text *out, const char *line, const char *at, size_t size, const char *addition)
{
    kiln_text_append(out, line, (size_t)(at - line));
    kiln_text_add(out, addition);
    kiln_text_add(out, at + size);
}

static void copy_line(const char *line, struct kiln_ir_facts *facts, struct kiln_text *out)
{
    static const char inline_only[] = "define available_externally";
    facts->has_kernels |= kiln_starts_with(line, "define ") && strstr(line, " amdgpu_kernel ");
    facts->calls_printf |= kiln_starts_with(line, "declare ") && strstr(line, " @printf(");

    const char *call_end = kiln_starts_with(line, "  call amdgpu_kernel ") ? strrchr(line, ')') : NULL;
    if (call_end) {
        /* Before LLVM 21, the back end aborts on a call to a kernel that is still there. */
        splice(out, line, call_end + 1, 0, " alwaysinline");
    } else if (kiln_starts_with(line, inline_only)) {
        /* C99 gives a plain `inline` function no body to call. Keep one copy, which a real definition overrides. */
        splice(out, line, line, strlen(inline_only), "define linkonce_odr");
    } else if (kiln_starts_with(line, "source_filename = ")) {
        kiln_text_add(out, "source_filename = \"source\"");
    } else {
        kiln_text_add(out, line);
    }
    kiln_text_add(out, "\n");
}

struct kiln_ir_facts kiln_ir_make_linkable(const char *module, struct kiln_text *linkable)
{
    struct kiln_ir_facts facts = {0};
    struct kiln_text line = {0};
    for (const char *at = module; *(at += strspn(at, "\r\n")); at += line.size) {
        line.size = 0;
        kiln_text_append(&line, at, strcspn(at, "\r\n"));
        if (line.failed)
            break;
        copy_line(line.data, &facts, linkable);
    }
    linkable->failed |= line.failed;
    kiln_text_finish(&line);
    return facts;
}
