/*
 * An entry reads "id:count:size:...:size:format", and a record is the id followed by the arguments. LLVM may have
 * narrowed a double or widened a short vector's elements, so an element's width comes from the entry's sizes.
 *
 * An id that starts with a zero marks an entry of Kiln's compiler. There a string ends with the word that holds its
 * NUL, its size is only an upper bound, and a call that finds no room counts itself.
 */
#include "amdgpu/printf.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/real.h"

struct entry {
    const char *sizes, *format;
    uint32_t argument_count;
    uint64_t argument_bytes;
    uint32_t id;
    bool is_kilns;
};

/*
 * Newer LLVMs count a word for the NUL of a string whose length is a multiple of 4, and then do not store it. The later
 * arguments move up, and the record ends in a blank word. Those words tell how many strings were cut so.
 */
struct reader {
    struct entry entry; /* its sizes are those of the arguments that are left */
    const char *next;
    size_t cut_strings, long_strings; /* among those left */
};

enum { WORD = 4, MOST_GUESSES = 256 };

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_one_of(char c, const char *set)
{
    return c != '\0' && strchr(set, c);
}

/* No digits read as 0. */
static bool read_number(const char **cursor, uint32_t limit, uint32_t *out_number)
{
    uint64_t number = 0;
    for (; is_digit(**cursor); ++*cursor)
        if ((number = number * 10 + (uint64_t)(**cursor - '0')) > limit)
            return false;
    *out_number = (uint32_t)number;
    return true;
}

static bool read_field(const char **cursor, uint32_t *out_number)
{
    if (!is_digit(**cursor) || !read_number(cursor, UINT32_MAX, out_number) || **cursor != ':')
        return false;
    ++*cursor;
    return true;
}

static bool read_entry(const char *text, struct entry *out_entry)
{
    uint32_t id, count, size;
    bool is_kilns = *text == '0';
    if (!read_field(&text, &id) || !read_field(&text, &count))
        return false;
    *out_entry = (struct entry){.sizes = text, .format = text, .id = id, .is_kilns = is_kilns};
    /* There may be fewer sizes than that: older LLVMs drop an argument from the end for each %F and %A. */
    while (out_entry->argument_count < count && read_field(&text, &size)) {
        out_entry->argument_count++;
        out_entry->argument_bytes += size;
        out_entry->format = text;
    }
    return true;
}

static bool find_entry(const char *const *formats, size_t count, uint32_t id, struct entry *out_entry)
{
    /* LLVM numbers entries from 1, so the first try nearly always hits. */
    for (size_t i = 0; i < count; i++)
        if (read_entry(formats[(id - 1 + i) % count], out_entry) && out_entry->id == id)
            return true;
    return false;
}

static uint32_t read_length(const char **cursor)
{
    static const struct {
        const char *name;
        uint32_t bits;
    } lengths[] = {{"hh", 8}, {"hl", 32}, {"h", 16}, {"ll", 64}, {"l", 64}, {"z", 64}};
    for (size_t i = 0; i < KILN_COUNT(lengths); i++)
        if (kiln_starts_with(*cursor, lengths[i].name)) {
            *cursor += strlen(lengths[i].name);
            return lengths[i].bits;
        }
    return 0;
}

bool kiln_printf_read_conversion(const char *cursor, struct kiln_printf_conversion *out)
{
    *out = (struct kiln_printf_conversion){.precision = -1, .lanes = 1};
    for (; is_one_of(*cursor, "-+ #0"); cursor++)
        if (!strchr(out->flags, *cursor))
            out->flags[strlen(out->flags)] = *cursor;

    uint32_t number;
    if (!read_number(&cursor, KILN_PRINTF_FIELD_LIMIT, &number))
        return false;
    out->width = (int)number;
    if (*cursor == '.') {
        cursor++;
        if (!read_number(&cursor, KILN_PRINTF_FIELD_LIMIT, &number))
            return false;
        out->precision = (int)number;
    }
    if (*cursor == 'v') {
        cursor++;
        enum { VECTOR_SIZES = 1 << 2 | 1 << 3 | 1 << 4 | 1 << 8 | 1 << 16 };
        if (!read_number(&cursor, 16, &out->lanes) || !(VECTOR_SIZES >> out->lanes & 1))
            return false;
    }
    out->bits = read_length(&cursor);
    out->letter = *cursor;
    out->end = cursor + 1;
    return is_one_of(*cursor, "diouxXfFeEgGaA") || (out->lanes == 1 && is_one_of(*cursor, "csp"));
}

static void print_padded(const struct kiln_printf_conversion *conversion, const char *bytes, size_t size,
                         struct kiln_text *out)
{
    int padding = size < (size_t)conversion->width ? conversion->width - (int)size : 0;
    bool to_the_left = strchr(conversion->flags, '-');
    kiln_text_printf(out, "%*s", to_the_left ? 0 : padding, "");
    kiln_text_append(out, bytes, size);
    kiln_text_printf(out, "%*s", to_the_left ? padding : 0, "");
}

static void print_string(const struct kiln_printf_conversion *conversion, struct kiln_span value, struct kiln_text *out)
{
    if (conversion->precision >= 0)
        value.size = KILN_MIN(value.size, (size_t)conversion->precision);
    const char *start = value.data, *end = memchr(start, '\0', value.size);
    print_padded(conversion, start, end ? (size_t)(end - start) : value.size, out);
}

static void print_integer(const struct kiln_printf_conversion *conversion, uint64_t raw, size_t bytes,
                          struct kiln_text *out)
{
    char format[24];
    snprintf(format, sizeof format, "%%%s*.*ll%c", conversion->flags, conversion->letter);
    size_t unused_bits = 64 - KILN_MIN(conversion->bits ? conversion->bits : 32, 8 * bytes);
    raw <<= unused_bits;
    if (is_one_of(conversion->letter, "di"))
        kiln_text_printf(out, format, conversion->width, conversion->precision, (long long)raw >> unused_bits);
    else
        kiln_text_printf(out, format, conversion->width, conversion->precision, (unsigned long long)raw >> unused_bits);
}

/* The host's locale may have another decimal point, but a kernel's output must not depend on it. */
static void restore_decimal_point(struct kiln_text *out, size_t start)
{
    if (out->failed)
        return;
    static const char neutral[] = "0123456789abcdefABCDEFxXpPinIN+- ";
    char *point = out->data + start + strspn(out->data + start, neutral);
    size_t length = strcspn(point, neutral);
    if (length == 0)
        return;
    *point = '.';
    memmove(point + 1, point + length, strlen(point + length) + 1);
    out->size -= length - 1;
}

static void print_real(const struct kiln_printf_conversion *conversion, double value, struct kiln_text *out)
{
    char format[24];
    snprintf(format, sizeof format, "%%%s*.*%c", conversion->flags, conversion->letter);
    size_t start = out->size;
    kiln_text_printf(out, format, conversion->width, conversion->precision, value);
    restore_decimal_point(out, start);
}

static void print_element(const struct kiln_printf_conversion *conversion, uint64_t raw, size_t bytes,
                          struct kiln_text *out)
{
    char text[24];
    if (conversion->letter == 'c')
        print_padded(conversion, &(char){(char)raw}, 1, out);
    else if (conversion->letter == 'p')
        print_padded(conversion, text, (size_t)snprintf(text, sizeof text, "0x%llx", (unsigned long long)raw), out);
    else if (is_one_of(conversion->letter, "diouxX"))
        print_integer(conversion, raw, bytes, out);
    else
        print_real(conversion, kiln_real_of(raw, bytes), out);
}

/* False if the value's size does not suit the conversion. */
static bool print_value(const struct kiln_printf_conversion *conversion, struct kiln_span value, struct kiln_text *out)
{
    if (conversion->letter == 's') {
        print_string(conversion, value, out);
        return true;
    }
    size_t bytes = value.size / (conversion->lanes == 3 ? 4 : conversion->lanes);
    if (bytes == 0 || bytes > sizeof(uint64_t))
        return false;
    for (uint32_t lane = 0; lane < conversion->lanes; lane++) {
        uint64_t raw = 0;
        memcpy(&raw, (const char *)value.data + lane * bytes, bytes);
        if (lane > 0)
            kiln_text_add(out, ",");
        print_element(conversion, raw, bytes, out);
    }
    return true;
}

/* LLVM escapes the colon and six control characters, and leaves any other backslash as it is. */
static const char *print_escape(const char *cursor, struct kiln_text *out)
{
    static const char letters[] = "abfnrv", controls[] = "\a\b\f\n\r\v";
    if (kiln_starts_with(cursor, "\\72")) {
        kiln_text_add(out, ":");
        return cursor + 3;
    }
    if (is_one_of(cursor[1], letters)) {
        kiln_text_append(out, &controls[strchr(letters, cursor[1]) - letters], 1);
        return cursor + 2;
    }
    kiln_text_add(out, "\\");
    return cursor + 1;
}

static bool next_size(struct entry *entry, uint32_t *out_size)
{
    if (entry->argument_count == 0)
        return false;
    entry->argument_count--;
    return read_field(&entry->sizes, out_size);
}

/* Moves past the next argument in the entry's format and sizes. An unknown conversion has no letter. */
static bool next_argument(struct entry *entry, struct kiln_printf_conversion *out_conversion, uint32_t *out_size)
{
    const char *at = entry->format;
    while ((at = strchr(at, '%')) && at[1] == '%')
        at += 2;
    if (!at || !next_size(entry, out_size))
        return false;
    entry->format = at + 1;
    if (!kiln_printf_read_conversion(at + 1, out_conversion))
        *out_conversion = (struct kiln_printf_conversion){0};
    return true;
}

static bool is_long_string(const struct kiln_printf_conversion *conversion, uint32_t size)
{
    return conversion->letter == 's' && size >= 2 * WORD;
}

static struct reader start_reading(struct entry entry, const char *arguments)
{
    struct reader reader = {.entry = entry, .next = arguments};
    if (entry.is_kilns)
        return reader;
    size_t padding = 0;
    struct kiln_printf_conversion conversion;
    for (uint32_t size; next_argument(&entry, &conversion, &size);) {
        reader.long_strings += is_long_string(&conversion, size);
        padding = conversion.lanes == 3 ? size / 4 : 0; /* which is blank too */
    }
    size_t blanks = 0;
    while (blanks < entry.argument_bytes && arguments[entry.argument_bytes - 1 - blanks] == (char)KILN_PRINTF_BLANK)
        blanks++;
    reader.cut_strings = blanks > padding ? (blanks - padding) / WORD : 0;
    return reader;
}

static bool can_end_string(const char word[WORD])
{
    size_t length = strnlen(word, WORD);
    return length < WORD && memcmp(word + length, "\0\0\0", WORD - length) == 0;
}

static struct reader after_long_string(struct reader reader, uint32_t size, bool is_cut)
{
    reader.next += is_cut ? size - WORD : size;
    reader.cut_strings -= is_cut && reader.cut_strings > 0;
    reader.long_strings--;
    return reader;
}

/* Whether the arguments that are left can be read so that each string is sound and as many are cut as must be. */
static bool can_read_on(struct reader reader, unsigned *guesses_left)
{
    struct kiln_printf_conversion conversion;
    for (uint32_t size; next_argument(&reader.entry, &conversion, &size); reader.next += size) {
        if (is_long_string(&conversion, size)) {
            if (*guesses_left == 0 || memchr(reader.next, '\0', size - WORD))
                return false;
            --*guesses_left;
            return (reader.cut_strings > 0 && can_read_on(after_long_string(reader, size, true), guesses_left)) ||
                   (can_end_string(reader.next + size - WORD) &&
                    can_read_on(after_long_string(reader, size, false), guesses_left));
        }
        if (conversion.letter == 's' && !memchr(reader.next, '\0', size))
            return false;
    }
    return reader.cut_strings == 0;
}

/* Whether the word at which a long string should end is in fact the next argument's. */
static bool is_cut(const struct reader *reader, uint32_t size)
{
    const char *word = reader->next + size - WORD;
    if (!can_end_string(word))
        return true;
    if (reader->cut_strings == 0)
        return false;
    bool can_be_cut = can_read_on(after_long_string(*reader, size, true), &(unsigned){MOST_GUESSES});
    if (can_be_cut != can_read_on(after_long_string(*reader, size, false), &(unsigned){MOST_GUESSES}))
        return can_be_cut;
    bool looks_like_text = (unsigned char)*word >= ' ' || *word == '\t' || *word == '\n';
    return !looks_like_text || reader->cut_strings >= reader->long_strings;
}

static struct kiln_span take_value(struct reader *reader, const struct kiln_printf_conversion *conversion,
                                   uint32_t size)
{
    const char *start = reader->next;
    if (reader->entry.is_kilns && conversion->letter == 's')
        reader->next += KILN_MIN(KILN_ROUND_UP(strnlen(start, size) + 1, WORD), size);
    else if (is_long_string(conversion, size))
        *reader = after_long_string(*reader, size, is_cut(reader, size));
    else
        reader->next += size;
    return (struct kiln_span){start, (size_t)(reader->next - start)};
}

/* What cannot be converted stays in the output as it was written. */
static const char *print_conversion(const char *cursor, struct reader *reader, struct kiln_text *out)
{
    uint32_t size;
    struct kiln_printf_conversion conversion;
    if (cursor[1] != '%' && next_argument(&reader->entry, &conversion, &size)) {
        struct kiln_span value = take_value(reader, &conversion, size);
        if (conversion.letter && print_value(&conversion, value, out))
            return conversion.end;
    }
    kiln_text_add(out, "%");
    return cursor + (cursor[1] == '%' ? 2 : 1);
}

bool kiln_printf_next(const char *const *formats, size_t format_count, struct kiln_span *records, struct kiln_text *out)
{
    uint32_t id;
    struct entry entry;
    if (records->size < sizeof id)
        return false;
    memcpy(&id, records->data, sizeof id);
    if (!find_entry(formats, format_count, id, &entry) || entry.argument_bytes > records->size - sizeof id)
        return false;

    const char *arguments = (const char *)records->data + sizeof id;
    *records = (struct kiln_span){arguments + entry.argument_bytes, records->size - sizeof id - entry.argument_bytes};
    struct reader reader = start_reading(entry, arguments);
    for (const char *cursor = entry.format; *cursor;) {
        size_t plain = strcspn(cursor, "%\\");
        kiln_text_append(out, cursor, plain);
        cursor += plain;
        if (*cursor == '\\')
            cursor = print_escape(cursor, out);
        else if (*cursor == '%')
            cursor = print_conversion(cursor, &reader, out);
    }
    return true;
}

bool kiln_printf_may_lose_uncounted(const char *const *formats, size_t format_count, size_t room)
{
    struct entry entry;
    for (size_t i = 0; i < format_count; i++)
        if (read_entry(formats[i], &entry) && !entry.is_kilns && WORD + entry.argument_bytes > room)
            return true;
    return false;
}
