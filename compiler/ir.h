/* The tokens of a line of LLVM's text. Cursors and spans point into text that has a NUL somewhere after them. */
#pragma once

#include "base/text.h"

/* Takes the next word, name, string or mark. At the end of the line it is empty. */
struct kiln_span kiln_ir_token(const char **cursor);
bool kiln_ir_is(struct kiln_span token, const char *word);
/* `words` are separated by spaces. */
bool kiln_ir_is_among(struct kiln_span token, const char *words);
/* Moves past the first such token. If there is none, the result is empty and the cursor is at the end. */
struct kiln_span kiln_ir_seek(const char **cursor, const char *word);
/* Takes the next item of a list, and its comma. False at the bracket or the end of line that ends the list. */
bool kiln_ir_item(const char **cursor, struct kiln_span *out_item);
struct kiln_span kiln_ir_last_token(struct kiln_span item);
/* Appends the bytes that a string token stands for. */
void kiln_ir_unquote(struct kiln_span token, struct kiln_text *bytes);

/* These two take their result from the front of `*rest`, and are false at its end. */
/* Up to a separator that is in no brackets or quotes. */
bool kiln_ir_take_part(struct kiln_span *rest, char separator, struct kiln_span *out_part);
/* The next token that is no bracket or comma. */
bool kiln_ir_take_word(struct kiln_span *rest, struct kiln_span *out_word);
