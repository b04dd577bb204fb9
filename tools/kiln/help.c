#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "tools/kiln/cli.h"

enum { PAGE_WIDTH = 100, HELP_COLUMN = 30 };

const struct cli_command *const cli_commands[] = {
#define ADDRESS(name) &cli_##name,
    CLI_COMMANDS(ADDRESS)
#undef ADDRESS
        NULL};

/* The cursor stands at `indent` already. */
static void print_wrapped(const char *text, int indent)
{
    int column = indent;
    while (*text) {
        int size = (int)strcspn(text, " \n");
        if (column > indent && column + 1 + size > PAGE_WIDTH)
            column = printf("\n%*s", indent, "") - 1;
        column += printf("%s%.*s", column > indent ? " " : "", size, text);
        text += size;
        if (*text == '\n')
            column = printf("\n\n%*s", indent, "") - 2;
        text += *text != '\0';
    }
    putchar('\n');
}

static void print_option(const struct cli_option *option)
{
    int column = printf(" ");
    const char *names = option->names;
    for (struct kiln_span name; kiln_next_item(&names, " ", &name);)
        column += printf(" %.*s%s", KILN_SPAN(name), *names ? "," : "");
    if (option->value)
        column += printf("%s%s", cli_value_is_optional(option->value) ? "" : " ", option->value);
    if (column >= HELP_COLUMN - 1)
        column = printf("\n") - 1;
    printf("%*s", HELP_COLUMN - column, "");
    print_wrapped(option->help, HELP_COLUMN);
}

void cli_print_help(const struct cli_command *command)
{
    printf("usage: kiln %s%s%s%s\n\n", command->name, command->option_count ? " [OPTION]..." : "",
           *command->operands ? " " : "", command->operands);
    print_wrapped(command->description, 0);
    if (command->option_count)
        putchar('\n');
    for (size_t i = 0; i < command->option_count; i++)
        print_option(&command->options[i]);
}
