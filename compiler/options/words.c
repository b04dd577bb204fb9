#include "compiler/options/words.h"

#include <string.h>

#include "compiler/compiler.h"
#include "os/path.h"

#define WHITE_SPACE " \t\n\v\f\r"

/* As on Windows, backslashes escape only before a double quote, so that C:\dir and \\server need no doubling. */
static const char *take_backslashes(const char *at, bool quoted, struct kiln_text *word)
{
    size_t count = strspn(at, "\\");
    if (at[count] == '"') {
        kiln_text_append(word, at, count / 2);
        kiln_text_append(word, "\"", count % 2);
        return at + count + count % 2;
    }
    if (!quoted && count == 1 && at[1] == ' ' && !strchr(KILN_PATH_SEPARATORS, '\\')) {
        kiln_text_add(word, " ");
        return at + 2;
    }
    kiln_text_append(word, at, count);
    return at + count;
}

/* Single quotes group only where a word or a value begins, so an apostrophe in a path and -DC='x' stay as written. */
static const char *take_single_quote(const char *at, struct kiln_text *word)
{
    const char *so_far = kiln_text_string(word);
    bool begins_value = word->size && so_far[word->size - 1] == '=';
    bool may_group = begins_value || word->size == 0 || strcmp(so_far, "-I") == 0 || strcmp(so_far, "-D") == 0;
    const char *end = may_group ? strchr(at + 1, '\'') : NULL;
    if (!end) {
        kiln_text_add(word, "'");
        return at + 1;
    }
    size_t size = (size_t)(end - at) - 1;
    bool is_character = begins_value && (size == 1 || (at[1] == '\\' && size <= sizeof("\\x00") - 1));
    if (is_character)
        kiln_text_append(word, at, size + 2);
    else
        kiln_text_append(word, at + 1, size);
    return end + 1;
}

bool kiln_split_words(const char *line, struct kiln_strings *words)
{
    const char *at = kiln_span_skip_bom(kiln_span_of(line)).data;
    bool quoted = false;
    while (*(at += strspn(at, WHITE_SPACE))) {
        struct kiln_text word = {0};
        while (*at && (quoted || !strchr(WHITE_SPACE, *at))) {
            if (*at == '\\') {
                at = take_backslashes(at, quoted, &word);
            } else if (*at == '\'' && !quoted) {
                at = take_single_quote(at, &word);
            } else if (*at == '"') {
                quoted = !quoted;
                at++;
            } else {
                kiln_text_append(&word, at++, 1);
            }
        }
        kiln_strings_adopt(words, kiln_text_take(&word));
    }
    return !quoted;
}

void kiln_options_add_word(struct kiln_text *options, const char *word)
{
    if (options->size)
        kiln_text_add(options, " ");
    if (*word && !word[strcspn(word, WHITE_SPACE "\"'\\\xef")]) {
        kiln_text_add(options, word);
        return;
    }
    kiln_text_add(options, "\"");
    for (const char *at = word;; at++) {
        size_t backslashes = strspn(at, "\\");
        kiln_text_append(options, at, backslashes);
        if (at[backslashes] == '"' || !at[backslashes])
            kiln_text_append(options, at, backslashes);
        at += backslashes;
        if (!*at)
            break;
        if (*at == '"')
            kiln_text_add(options, "\\");
        kiln_text_append(options, at, 1);
    }
    kiln_text_add(options, "\"");
}
