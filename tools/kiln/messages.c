#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "tools/kiln/cli.h"
#include "tools/kiln/style.h"

static void print(enum cli_style style, const char *severity, const char *format, va_list arguments)
{
    fflush(stdout);
    fprintf(stderr, "kiln: %s%s:%s ", cli_style(stderr, style), severity, cli_style(stderr, CLI_PLAIN));
    vfprintf(stderr, format, arguments);
}

int cli_error(int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print(CLI_RED, "error", format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    return code;
}

void cli_warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print(CLI_YELLOW, "warning", format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
}

void cli_usage_error(const struct cli_arguments *arguments, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    print(CLI_RED, "error", format, values);
    va_end(values);
    fprintf(stderr, " (see `kiln %s --help`)\n", arguments->command->name);
    exit(CLI_EXIT_USAGE);
}

void cli_out_of_memory(void)
{
    exit(cli_error(CLI_EXIT_FAILED, "out of memory"));
}

void *cli_need(void *allocation)
{
    if (!allocation)
        cli_out_of_memory();
    return allocation;
}
