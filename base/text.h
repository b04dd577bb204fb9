#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/macros.h"

/* Bytes that somebody else owns. */
struct kiln_span {
    const void *data;
    size_t size;
};

/* A span as the arguments of "%.*s". */
#define KILN_SPAN(span) (int)(span).size, (const char *)(span).data

/*
 * A growing string, which may hold any bytes and always has a NUL after them. Zero is the empty one. Running out of
 * memory sets `failed` and stops the growth, so a writer checks once, at the end.
 */
struct kiln_text {
    char *data;
    size_t size, capacity;
    bool failed;
};

void kiln_text_append(struct kiln_text *text, const void *bytes, size_t size);
void kiln_text_add(struct kiln_text *text, const char *string);
void kiln_text_printf(struct kiln_text *text, const char *format, ...) KILN_PRINTF(2);
void kiln_text_vprintf(struct kiln_text *text, const char *format, va_list arguments);
/* `from` must not be empty. */
void kiln_text_replace(struct kiln_text *text, const char *from, const char *to);
/* These two are borrowed, and never NULL. */
const char *kiln_text_string(const struct kiln_text *text);
struct kiln_span kiln_text_span(const struct kiln_text *text);
/* Hands the string to the caller and leaves `text` empty. NULL if it failed. */
char *kiln_text_take(struct kiln_text *text);
void kiln_text_finish(struct kiln_text *text);

/* A new string for the caller to free, or NULL. */
char *kiln_format(const char *format, ...) KILN_PRINTF(1);
char *kiln_vformat(const char *format, va_list arguments);

bool kiln_starts_with(const char *string, const char *prefix);
bool kiln_ends_with(const char *string, const char *suffix);

struct kiln_span kiln_span_of(const char *string);
/* A new string for the caller to free, or NULL. */
char *kiln_span_copy(struct kiln_span span);
/* Without the ASCII white space at either end. */
struct kiln_span kiln_span_trim(struct kiln_span span);
/* Without the UTF-8 byte order mark that some editors put first. */
struct kiln_span kiln_span_skip_bom(struct kiln_span span);
/* Without its first bytes. Empty if it has no more than those. */
struct kiln_span kiln_span_after(struct kiln_span span, size_t skipped);
bool kiln_spans_equal(struct kiln_span a, struct kiln_span b);
bool kiln_span_begins(struct kiln_span span, const char *prefix);
/* These two compare in any ASCII letter case, whatever locale the host has set. */
bool kiln_spans_match(struct kiln_span a, struct kiln_span b);
bool kiln_span_is(struct kiln_span span, const char *word);
/* Takes a line, without its newline, from the front of `*rest`. False at its end. */
bool kiln_take_line(struct kiln_span *rest, struct kiln_span *out_line);
/* Takes the next item of a list from `*cursor`, trimmed. Passes over empty items; false at the end. */
bool kiln_next_item(const char **cursor, const char *separators, struct kiln_span *out_item);
