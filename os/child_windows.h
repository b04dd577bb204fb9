/* Runs a program in a job object, so that it and its descendants end with this process. Safe for the libraries. */
#pragma once

#include "os/common_windows.h"

/* In UTF-16 units. A longer line gives E2BIG. */
#define KILN_LONGEST_COMMAND_LINE 32766

struct kiln_child {
    const char *const *argv;        /* NULL-terminated; a bare program name is looked for on PATH */
    const char *const *environment; /* optional: NAME=VALUE items to add, NULL-terminated */
    const char *folder;             /* optional */
    /* From kiln_capture_open(); they may be the same. With NULL, it has this process's console and streams. */
    HANDLE output, errors;
    /* Zero means no limit. `deadline` is a time of kiln_clock_now(). */
    uint64_t deadline, memory_limit, output_limit;
};

struct kiln_child_end {
    enum { KILN_CHILD_EXITED, KILN_CHILD_CRASHED, KILN_CHILD_TIMED_OUT, KILN_CHILD_SAID_TOO_MUCH } how;
    DWORD code; /* the exit code, or the exception's */
};

/* Both return 0 or an errno value. A capture is a temporary file that goes when its handle is closed. */
int kiln_capture_open(HANDLE *out_file);
int kiln_child_run(const struct kiln_child *child, struct kiln_child_end *out_end);
