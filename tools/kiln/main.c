#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "os/console.h"
#include "tools/kiln/cli.h"

static void print_overview(FILE *stream)
{
    fputs("usage: kiln COMMAND [OPTION]...\n\nOpenCL for AMD GPUs, with or without one.\n\n", stream);
    for (const struct cli_command *const *command = cli_commands; *command; command++)
        fprintf(stream, "  %-9s %s\n", (*command)->name, (*command)->summary);
    fputs("\n`kiln COMMAND --help` describes a command; `kiln --version` gives the version.\n", stream);
}

static int run(char **words)
{
    if (!*words) {
        print_overview(stderr);
        return CLI_EXIT_USAGE;
    }
    if (strcmp(*words, "--version") == 0) {
        puts("kiln " KILN_VERSION);
        return CLI_EXIT_OK;
    }
    bool wants_help = strcmp(*words, "help") == 0 || strcmp(*words, "--help") == 0 || strcmp(*words, "-h") == 0;
    if (wants_help && !*++words) {
        print_overview(stdout);
        return CLI_EXIT_OK;
    }
    for (const struct cli_command *const *command = cli_commands; *command; command++) {
        if (strcmp(*words, (*command)->name) != 0)
            continue;
        if (!wants_help)
            return (*command)->run(&(struct cli_arguments){.command = *command, .rest = words + 1});
        cli_print_help(*command);
        return CLI_EXIT_OK;
    }
    return cli_error(CLI_EXIT_USAGE, "unknown command \"%s\" (see `kiln --help`)", *words);
}

int main(int argc, char **argv)
{
    int code = run(kiln_console_start(&argc, argv) + 1);
    if (fflush(stdout) != 0 || ferror(stdout))
        return cli_error(CLI_EXIT_FILE_ERROR, "cannot write to standard output: %s", strerror(errno));
    return code;
}
