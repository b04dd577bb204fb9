/* What the commands of `kiln` share. Each command's table also drives its help, the man page and completion. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/macros.h"

/* X(id, meaning), in the order of their values. */
#define CLI_EXIT_CODES(X)                                                                                              \
    X(OK, "Success.")                                                                                                  \
    X(FAILED, "The source has errors, the binary is damaged or will not load, or a check found a problem.")            \
    X(USAGE, "The command line is wrong: an unknown option or target, or options that exclude each other.")            \
    X(NO_COMPILER, "No toolchain here builds for a target.")                                                           \
    X(OVER_BUDGET, "A kernel broke a budget.")                                                                         \
    X(FILE_ERROR, "An input cannot be read, or an output cannot be written.")

enum cli_exit {
#define ENUMERATOR(id, meaning) CLI_EXIT_##id,
    CLI_EXIT_CODES(ENUMERATOR)
#undef ENUMERATOR
};

struct cli_option {
    const char *names; /* separated by spaces: "-t --targets" */
    const char *value; /* what help calls its value; NULL if it takes none */
    const char *help;
};

/* Such a value is written "[=NAME]". It can only follow an equals sign, and is empty if it is left out. */
static inline bool cli_value_is_optional(const char *value)
{
    return value && *value == '[';
}

struct cli_arguments;

struct cli_command {
    const char *name, *operands, *summary;
    const char *description; /* paragraphs, separated by a newline */
    const struct cli_option *options;
    size_t option_count;
    int (*run)(struct cli_arguments *arguments);
};

/* X(name) stands for `const struct cli_command cli_NAME`. */
#define CLI_COMMANDS(X) X(compile) X(inspect) X(check) X(targets) X(doctor) X(cache) X(run)

#define DECLARE(name) extern const struct cli_command cli_##name;
CLI_COMMANDS(DECLARE)
#undef DECLARE

/* NULL-terminated. */
extern const struct cli_command *const cli_commands[];

struct cli_arguments {
    const struct cli_command *command;
    char **rest; /* NULL-terminated: what cli_next() has not taken yet */
    bool only_operands;
    bool takes_unlisted; /* set by a command that passes other options on */
    /* Optional: those of them that could pass for one of its own with a value, as -time for -t. */
    bool (*is_foreign)(const char *argument);
};

enum { CLI_END = -1, CLI_OPERAND = -2, CLI_UNLISTED = -3 };

/*
 * Takes the next argument, and returns its index in the command's options or one of the above. A value may follow
 * after "=", straight after a single-dash name, or as the next argument unless that begins with two dashes. --help and
 * mistakes end the program here.
 */
int cli_next(struct cli_arguments *arguments, const char **out_value);
/* An option's value as a whole number above 0; anything else ends the program. */
unsigned cli_number(const struct cli_arguments *arguments, const char *option, const char *value);

void cli_print_help(const struct cli_command *command);

/* One line on standard error. cli_error() returns `code`. */
int cli_error(int code, const char *format, ...) KILN_PRINTF(2);
void cli_warning(const char *format, ...) KILN_PRINTF(1);
_Noreturn void cli_usage_error(const struct cli_arguments *arguments, const char *format, ...) KILN_PRINTF(2);

/* Ends the program. No output is half written at a point where memory is asked for. */
_Noreturn void cli_out_of_memory(void);
/* Returns `allocation`, or ends the program if it is NULL. */
void *cli_need(void *allocation);
