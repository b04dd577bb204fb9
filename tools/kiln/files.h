/* Files named on the command line, where "-" is a standard stream. A failure has been reported when these return. */
#pragma once

#include "base/text.h"

/* How messages name it. */
const char *cli_input_name(const char *path);
bool cli_read(const char *path, size_t limit, struct kiln_text *out_content);
/* The same, but refuses what is plainly not text. */
bool cli_read_text(const char *path, size_t limit, struct kiln_text *out_content);
/* A regular file is replaced whole or not at all, even at Ctrl-C. */
bool cli_write(const char *path, struct kiln_span content);
/* Says now what cli_write() would say later, and leaves the file as it is. */
bool cli_check_writable(const char *path);
