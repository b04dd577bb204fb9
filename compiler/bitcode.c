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
