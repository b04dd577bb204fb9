/* Child processes of Kiln's own programs. The libraries start theirs through the compiler's supervisor instead. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct kiln_process {
    /* NULL-terminated. A bare program name is looked for on PATH; no shell is involved. */
    const char *const *argv;
    /* Optional: NAME=VALUE items that are added to this process's environment. NULL-terminated. */
    const char *const *environment;
    const char *folder;  /* optional: where it starts */
    uint64_t time_limit; /* optional: nanoseconds after which it is killed, with its descendants */
};

struct kiln_process_result {
    int exit_code; /* -1 if it did not exit by itself */
    int signal;    /* what killed it, or 0. On Windows, the exception code, which is negative. */
    bool timed_out;
    /* Standard output and standard error, each with a NUL after it and cut at KILN_PROCESS_OUTPUT_LIMIT. */
    char *output, *errors;
    size_t output_size, errors_size;
};

#define KILN_PROCESS_OUTPUT_LIMIT ((size_t)256 << 20)

/* Runs the program to its end with an empty standard input. Returns 0, or the errno value of a failure to start. */
int kiln_process_run(const struct kiln_process *process, struct kiln_process_result *out_result);
void kiln_process_result_finish(struct kiln_process_result *result);

/*
 * For a program that kiln_process_run() starts with a time limit. It is out of reach of Ctrl-C, so without this it
 * would outlive the process that keeps the time.
 */
void kiln_process_end_with_parent(void);

/*
 * Carries on as that program, with this one's streams, signals and exit status. Returns only an errno value.
 * The optional `conclude` is called once the program has ended, in any way. If it gives false, a status of 0 becomes 1.
 */
int kiln_process_become(const char *const *argv, bool (*conclude)(void));
