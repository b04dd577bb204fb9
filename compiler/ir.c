#include "compiler/ir.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static const char *end_of(struct kiln_span span)
{
    return (const char *)span.data + span.size;
}

/* Every character of a module passes through here many times, so these call nothing. */
static bool is_word_character(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '.' ||
           c == '$' || c == '-' || c == '+';
}

static bool is_sigil(char c)
{
    return c == '@' || c == '%' || c == '!' || c == '#';
}

static const char *skip_spaces(const char *at)
{
    while (*at == ' ')
        at++;
    return at;
}

/* 1 for an opening bracket, -1 for a closing one, and otherwise 0. */
static int nesting_of(struct kiln_span token)
{
    int c = token.size == 1 ? *(const char *)token.data : 0;
    return (c == '(' || c == '[' || c == '{' || c == '<') - (c == ')' || c == ']' || c == '}' || c == '>');
}

struct kiln_span kiln_ir_token(const char **cursor)
{
    const char *start = skip_spaces(*cursor), *at = start;
    if (*at && *at != ';' && *at != '\n') {
        if (is_sigil(*at) || (*at == 'c' && at[1] == '"'))
            at++;
        if (*at == '"') {
            at += 1 + strcspn(at + 1, "\"");
            at += *at == '"';
        } else {
            while (is_word_character(*at))
                at++;
            at += at == start;
        }
    }
    *cursor = at;
    return (struct kiln_span){start, (size_t)(at - start)};
}

bool kiln_ir_is(struct kiln_span token, const char *word)
{
    return kiln_spans_equal(token, kiln_span_of(word));
}

bool kiln_ir_is_among(struct kiln_span token, const char *words)
{
    for (const char *at = words; token.size && (at = strchr(at, *(const char *)token.data)) && *at; at++)
        if ((at == words || at[-1] == ' ') && strncmp(at, token.data, token.size) == 0 &&
            strcspn(at, " ") == token.size)
            return true;
    return false;
}

struct kiln_span kiln_ir_seek(const char **cursor, const char *word)
{
    struct kiln_span token;
    do
        token = kiln_ir_token(cursor);
    while (token.size && !kiln_ir_is(token, word));
    return token;
}

/* Whole tokens, up to a separator outside brackets, a bracket that it did not open, the line's end or `most` bytes. */
static struct kiln_span read_part(const char *start, char separator, size_t most)
{
    const char *end = start;
    for (int depth = 0; (size_t)(end - start) < most && (depth || *end != separator);) {
        const char *at = end;
        struct kiln_span token = kiln_ir_token(&at);
        depth += nesting_of(token);
        if (!token.size || depth < 0)
            break;
        end = at;
    }
    return (struct kiln_span){start, KILN_MIN((size_t)(end - start), most)};
}

bool kiln_ir_item(const char **cursor, struct kiln_span *out_item)
{
    *out_item = read_part(skip_spaces(*cursor), ',', SIZE_MAX);
    *cursor = end_of(*out_item) + (*end_of(*out_item) == ',');
    return out_item->size;
}

bool kiln_ir_take_part(struct kiln_span *rest, char separator, struct kiln_span *out_part)
{
    *rest = kiln_span_trim(*rest);
    *out_part = read_part(rest->data, separator, rest->size);
    *rest = kiln_span_after(*rest, out_part->size + 1);
    return out_part->size;
}

bool kiln_ir_take_word(struct kiln_span *rest, struct kiln_span *out_word)
{
    const char *at = rest->data;
    do
        *out_word = kiln_ir_token(&at);
    while (at <= end_of(*rest) && (nesting_of(*out_word) || kiln_ir_is(*out_word, ",")));
    if (at > end_of(*rest))
        *out_word = kiln_span_after(*rest, rest->size);
    *rest = kiln_span_after(*rest, (size_t)(at - (const char *)rest->data));
    return out_word->size;
}

struct kiln_span kiln_ir_last_token(struct kiln_span item)
{
    struct kiln_span last = {item.data, 0}, next;
    for (const char *at = item.data; at < end_of(item) && (next = kiln_ir_token(&at)).size;)
        last = next;
    return last;
}

void kiln_ir_unquote(struct kiln_span token, struct kiln_text *bytes)
{
    const char *quote = memchr(token.data, '"', token.size), *end = end_of(token) - 1;
    for (const char *at = quote ? quote + 1 : end; at < end; at++) {
        char byte = *at;
        if (byte == '\\' && at[1] == '\\') {
            at++;
        } else if (byte == '\\' && at + 2 < end) {
            byte = (char)strtoul((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        }
        kiln_text_append(bytes, &byte, 1);
    }
}
