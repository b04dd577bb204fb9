/* Places as a person reads them. */
#include "lines/lines.h"

enum { WIDEST_QUOTE = 160 };

void kiln_place_name(struct kiln_place place, struct kiln_text *text)
{
    kiln_text_printf(text, "%s:%u", place.file, place.line);
    if (place.column)
        kiln_text_printf(text, ":%u", place.column);
}

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* As clang counts them: a lone carriage return ends a line too. */
static struct kiln_span line_of(struct kiln_span file, uint32_t number)
{
    const char *start = file.data, *end = start + file.size;
    for (const char *at = start;; at++) {
        if (at < end && *at != '\n' && *at != '\r')
            continue;
        if (--number == 0 || at == end)
            return (struct kiln_span){start, number ? 0 : (size_t)(at - start)};
        at += *at == '\r' && at + 1 < end && at[1] == '\n';
        start = at + 1;
    }
}

void kiln_lines_quote(struct kiln_lines *lines, struct kiln_place place, struct kiln_text *text)
{
    struct kiln_span line = place.line ? line_of(kiln_lines_text(lines, place.file), place.line) : kiln_span_of("");
    if (!line.size)
        return;
    const char *bytes = line.data;
    size_t column = KILN_MIN(place.column ? place.column - 1 : 0, line.size);
    size_t start = column >= WIDEST_QUOTE ? column - WIDEST_QUOTE / 2 : 0;
    size_t end = KILN_MIN(line.size, start + WIDEST_QUOTE);
    while (start < column && continues_character(bytes[start]))
        start++;
    while (end > column && end < line.size && continues_character(bytes[end]))
        end--;

    /* A control character in the source must not reach the terminal. */
    kiln_text_printf(text, "%7u | ", place.line);
    int indent = 0;
    for (size_t i = start; i < end; i++) {
        kiln_text_append(text, (unsigned char)bytes[i] < ' ' || bytes[i] == '\x7f' ? " " : &bytes[i], 1);
        indent += i < column && !continues_character(bytes[i]);
    }
    kiln_text_add(text, "\n");
    if (place.column)
        kiln_text_printf(text, "%7s | %*s^\n", "", indent, "");
}
