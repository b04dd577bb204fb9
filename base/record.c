#include "base/record.h"

#include <string.h>

void kiln_record_put_number(struct kiln_text *record, uint64_t number)
{
    unsigned char bytes[sizeof(number)];
    for (size_t i = 0; i < sizeof(bytes); i++)
        bytes[i] = (unsigned char)(number >> 8 * i);
    kiln_text_append(record, bytes, sizeof(bytes));
}

void kiln_record_put_bytes(struct kiln_text *record, struct kiln_span bytes)
{
    kiln_record_put_number(record, bytes.size);
    kiln_text_append(record, bytes.data, bytes.size);
}

void kiln_record_put_string(struct kiln_text *record, const char *string)
{
    kiln_record_put_bytes(record, (struct kiln_span){string, strlen(string) + 1});
}

static struct kiln_span take(struct kiln_record_reader *reader, uint64_t size)
{
    reader->failed |= size > reader->rest.size;
    if (reader->failed)
        return kiln_span_of("");
    struct kiln_span taken = {reader->rest.data, (size_t)size};
    reader->rest = (struct kiln_span){(const char *)taken.data + size, reader->rest.size - taken.size};
    return taken;
}

uint64_t kiln_record_get_number(struct kiln_record_reader *reader)
{
    struct kiln_span bytes = take(reader, sizeof(uint64_t));
    uint64_t number = 0;
    for (size_t i = 0; i < bytes.size; i++)
        number |= (uint64_t)((const unsigned char *)bytes.data)[i] << 8 * i;
    return number;
}

struct kiln_span kiln_record_get_bytes(struct kiln_record_reader *reader)
{
    return take(reader, kiln_record_get_number(reader));
}

const char *kiln_record_get_string(struct kiln_record_reader *reader)
{
    struct kiln_span bytes = kiln_record_get_bytes(reader);
    reader->failed |= bytes.size == 0 || ((const char *)bytes.data)[bytes.size - 1] != '\0';
    return reader->failed ? "" : bytes.data;
}
