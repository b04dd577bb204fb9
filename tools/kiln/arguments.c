/* Not getopt_long, which cannot take compiler-style options such as -MF or pass on those it does not know. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "tools/kiln/cli.h"

/* What follows one of the option's names in `argument`; NULL if it is another option. */
static const char *after_name(const struct cli_option *option, const char *argument)
{
    const char *names = option->names;
    for (struct kiln_span name; kiln_next_item(&names, " ", &name);) {
        if (strncmp(argument, name.data, name.size) != 0)
            continue;
        const char *rest = argument + name.size;
        if (!*rest || (option->value && (*rest == '=' || argument[1] != '-')))
            return rest;
    }
    return NULL;
}

/* Otherwise -output would be -o with the value "utput". */
static void refuse_missing_dash(const struct cli_arguments *arguments, const char *argument)
{
    struct kiln_span typed = {argument, strcspn(argument, "=")};
    for (size_t i = 0; i < arguments->command->option_count; i++) {
        const char *names = arguments->command->options[i].names;
        for (struct kiln_span name; kiln_next_item(&names, " ", &name);)
            if (kiln_spans_match(typed, (struct kiln_span){(const char *)name.data + 1, name.size - 1}))
                cli_usage_error(arguments, "unknown option %s; did you mean %.*s?", argument, KILN_SPAN(name));
    }
}

static int take_option(struct cli_arguments *arguments, const char *argument, const char **out_value)
{
    const struct cli_command *command = arguments->command;
    for (size_t i = 0; i < command->option_count; i++) {
        const struct cli_option *option = &command->options[i];
        const char *rest = after_name(option, argument);
        if (!rest)
            continue;
        if (cli_value_is_optional(option->value)) {
            *out_value = rest + (*rest == '=');
        } else if (option->value) {
            *out_value = rest + (*rest == '=');
            if (!*rest && *arguments->rest && !kiln_starts_with(*arguments->rest, "--"))
                *out_value = *arguments->rest++;
            if (!**out_value)
                cli_usage_error(arguments, "%s needs its %s", argument, option->value);
        }
        return (int)i;
    }
    if (!arguments->takes_unlisted)
        cli_usage_error(arguments, "unknown option %s", argument);
    return CLI_UNLISTED;
}

int cli_next(struct cli_arguments *arguments, const char **out_value)
{
    if (*arguments->rest && !arguments->only_operands && strcmp(*arguments->rest, "--") == 0) {
        arguments->only_operands = true;
        arguments->rest++;
    }
    if (!*arguments->rest)
        return CLI_END;

    const char *argument = *out_value = *arguments->rest++;
    if (arguments->only_operands || argument[0] != '-' || !argument[1])
        return CLI_OPERAND;
    if (strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0) {
        cli_print_help(arguments->command);
        exit(CLI_EXIT_OK);
    }
    if (arguments->is_foreign && arguments->is_foreign(argument))
        return CLI_UNLISTED;
    refuse_missing_dash(arguments, argument);
    return take_option(arguments, argument, out_value);
}

unsigned cli_number(const struct cli_arguments *arguments, const char *option, const char *value)
{
    char *end;
    long long number = strtoll(value, &end, 10);
    if (*end || number < 1 || number > INT_MAX)
        cli_usage_error(arguments, "%s takes a whole number above 0, not \"%s\"", option, value);
    return (unsigned)number;
}
