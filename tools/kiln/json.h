#pragma once

#include <cjson/cJSON.h>

/* Appends a new object to `array` and returns it. */
cJSON *cli_json_append(cJSON *array);
/* For text from outside, which may not be UTF-8: a byte that is no part of a character becomes U+FFFD. */
void cli_json_add_text(cJSON *object, const char *key, const char *text);
/* Prints the document on standard output, and frees it. */
void cli_json_print(cJSON *document);
