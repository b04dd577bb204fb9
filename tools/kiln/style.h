#pragma once

#include <stdio.h>

enum cli_style { CLI_PLAIN, CLI_BOLD, CLI_RED, CLI_GREEN, CLI_YELLOW, CLI_CYAN };

/* The escape sequence, or "" unless `stream` is a terminal and NO_COLOR is unset. */
const char *cli_style(FILE *stream, enum cli_style style);
