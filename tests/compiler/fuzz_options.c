#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/cache/includes.h"
#include "compiler/options/options.h"
#include "compiler/options/words.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_parse(enum kiln_build_action action, const char *line)
{
    struct kiln_options options;
    struct kiln_text log = {0};
    bool valid = kiln_options_parse(action, line, &options, &log) == KILN_BUILD_OK;
    if (valid == (log.size > 0))
        abort();
    kiln_options_finish(&options);
    kiln_text_finish(&log);
}

static void check_quoting(const char *word)
{
    struct kiln_text line = {0};
    struct kiln_strings words = {0};
    kiln_options_add_word(&line, word);
    if (!kiln_split_words(kiln_text_string(&line), &words) || words.count != 1 || strcmp(words.items[0], word) != 0)
        abort();
    kiln_strings_finish(&words);
    kiln_text_finish(&line);
}

/* The other text that the compiler takes apart: clang's list of included files. */
static void check_includes(const char *rule)
{
    struct kiln_strings files = {0}, candidates;
    kiln_includes_parse(rule, &files);
    kiln_includes_candidates(&files, &files, &candidates);
    kiln_strings_finish(&candidates);
    kiln_strings_finish(&files);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct kiln_text text = {0};
    kiln_text_append(&text, data, size);
    check_parse(KILN_ACTION_BUILD, text.data);
    check_parse(KILN_ACTION_LINK, text.data);
    check_quoting(text.data);
    check_includes(text.data);
    kiln_text_finish(&text);
    return 0;
}
