/* The streams and signals of Kiln's own programs. Not for the libraries. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* Makes the standard streams carry bytes unchanged, and returns the program's arguments in UTF-8. */
char **kiln_console_start(int *argc, char **argv);

/* Whether a person is reading it, on a terminal that takes escape sequences. */
bool kiln_console_is_terminal(FILE *stream);

/* As fopen, for pipes and devices as well as files, with a UTF-8 path. */
FILE *kiln_stream_open(const char *path, const char *mode);

/* Between these two, Ctrl-C and its kin wait. */
void kiln_interrupts_hold(void);
void kiln_interrupts_release(void);
