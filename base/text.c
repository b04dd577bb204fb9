#include "base/text.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Makes room for `extra` more bytes and the NUL. */
static bool reserve(struct kiln_text *text, size_t extra)
{
    if (text->failed || extra >= SIZE_MAX / 2 - text->size) {
        text->failed = true;
        return false;
    }
    size_t needed = text->size + extra + 1;
    if (needed <= text->capacity)
        return true;
    size_t capacity = KILN_MAX(needed, 2 * text->capacity);
    char *data = realloc(text->data, capacity);
    if (!data) {
        text->failed = true;
        return false;
    }
    text->data = data;
    text->capacity = capacity;
    return true;
}

void kiln_text_append(struct kiln_text *text, const void *bytes, size_t size)
{
    if (!reserve(text, size))
        return;
    if (size)
        memcpy(text->data + text->size, bytes, size);
    text->size += size;
    text->data[text->size] = '\0';
}

void kiln_text_add(struct kiln_text *text, const char *string)
{
    kiln_text_append(text, string, strlen(string));
}

void kiln_text_vprintf(struct kiln_text *text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int size = vsnprintf(NULL, 0, format, arguments);
    if (reserve(text, size < 0 ? SIZE_MAX : (size_t)size)) {
        vsnprintf(text->data + text->size, (size_t)size + 1, format, again);
        text->size += (size_t)size;
    }
    va_end(again);
}

void kiln_text_printf(struct kiln_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    kiln_text_vprintf(text, format, arguments);
    va_end(arguments);
}

void kiln_text_replace(struct kiln_text *text, const char *from, const char *to)
{
    const char *rest = kiln_text_string(text), *end = rest + text->size;
    size_t size = strlen(from);
    struct kiln_text replaced = {.failed = text->failed};
    for (const char *at = rest; (size_t)(end - at) >= size;) {
        if (*at == *from && memcmp(at, from, size) == 0) {
            kiln_text_append(&replaced, rest, (size_t)(at - rest));
            kiln_text_add(&replaced, to);
            rest = at += size;
        } else {
            at++;
        }
    }
    kiln_text_append(&replaced, rest, (size_t)(end - rest));
    kiln_text_finish(text);
    *text = replaced;
}

const char *kiln_text_string(const struct kiln_text *text)
{
    return text->data ? text->data : "";
}

struct kiln_span kiln_text_span(const struct kiln_text *text)
{
    return (struct kiln_span){kiln_text_string(text), text->size};
}

char *kiln_text_take(struct kiln_text *text)
{
    kiln_text_append(text, "", 0);
    char *string = NULL;
    if (!text->failed) {
        string = text->data;
        text->data = NULL;
    }
    kiln_text_finish(text);
    return string;
}

void kiln_text_finish(struct kiln_text *text)
{
    free(text->data);
    *text = (struct kiln_text){0};
}

char *kiln_vformat(const char *format, va_list arguments)
{
    struct kiln_text text = {0};
    kiln_text_vprintf(&text, format, arguments);
    return kiln_text_take(&text);
}

char *kiln_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *string = kiln_vformat(format, arguments);
    va_end(arguments);
    return string;
}

bool kiln_starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool kiln_ends_with(const char *string, const char *suffix)
{
    size_t size = strlen(string), suffix_size = strlen(suffix);
    return size >= suffix_size && strcmp(string + size - suffix_size, suffix) == 0;
}

struct kiln_span kiln_span_of(const char *string)
{
    return (struct kiln_span){string, strlen(string)};
}

char *kiln_span_copy(struct kiln_span span)
{
    struct kiln_text text = {0};
    kiln_text_append(&text, span.data, span.size);
    return kiln_text_take(&text);
}

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

struct kiln_span kiln_span_trim(struct kiln_span span)
{
    const char *start = span.data;
    size_t size = span.size;
    for (; size && is_space(*start); size--)
        start++;
    while (size && is_space(start[size - 1]))
        size--;
    return (struct kiln_span){start, size};
}

struct kiln_span kiln_span_skip_bom(struct kiln_span span)
{
    static const char bom[] = "\xef\xbb\xbf";
    return kiln_span_begins(span, bom) ? kiln_span_after(span, strlen(bom)) : span;
}

struct kiln_span kiln_span_after(struct kiln_span span, size_t skipped)
{
    skipped = KILN_MIN(skipped, span.size);
    return (struct kiln_span){(const char *)span.data + skipped, span.size - skipped};
}

bool kiln_spans_equal(struct kiln_span a, struct kiln_span b)
{
    return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

bool kiln_span_begins(struct kiln_span span, const char *prefix)
{
    return kiln_spans_equal((struct kiln_span){span.data, KILN_MIN(span.size, strlen(prefix))}, kiln_span_of(prefix));
}

static int lower(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool kiln_spans_match(struct kiln_span a, struct kiln_span b)
{
    if (a.size != b.size)
        return false;
    for (size_t i = 0; i < a.size; i++)
        if (lower(((const char *)a.data)[i]) != lower(((const char *)b.data)[i]))
            return false;
    return true;
}

bool kiln_span_is(struct kiln_span span, const char *word)
{
    return kiln_spans_match(span, kiln_span_of(word));
}

bool kiln_take_line(struct kiln_span *rest, struct kiln_span *out_line)
{
    if (!rest->size)
        return false;
    const char *start = rest->data, *end = memchr(start, '\n', rest->size);
    *out_line = (struct kiln_span){start, end ? (size_t)(end - start) : rest->size};
    *rest = kiln_span_after(*rest, out_line->size + 1);
    return true;
}

bool kiln_next_item(const char **cursor, const char *separators, struct kiln_span *out_item)
{
    while (*cursor && **cursor) {
        size_t size = strcspn(*cursor, separators);
        *out_item = kiln_span_trim((struct kiln_span){*cursor, size});
        *cursor += size + ((*cursor)[size] != '\0');
        if (out_item->size)
            return true;
    }
    return false;
}
