#include <stdio.h>

#include "base/settings.h"
#include "tools/kiln/cli.h"
#include "tools/reference/pages.h"

/* One line of roff. What stands between backquotes is set in bold. */
static void print_text(const char *text)
{
    bool bold = false;
    fputs("\\&", stdout);
    for (; *text; text++) {
        if (*text == '`')
            fputs((bold = !bold) ? "\\fB" : "\\fR", stdout);
        else if (*text == '\n')
            fputs("\n.PP\n\\&", stdout);
        else if (*text == '-' || *text == '\\')
            fputs(*text == '-' ? "\\-" : "\\e", stdout);
        else
            putchar(*text);
    }
    putchar('\n');
}

static void print_item(const char *term, const char *value, const char *text)
{
    char line[256];
    snprintf(line, sizeof line, "`%s`%s%s", term, cli_value_is_optional(value) ? "" : " ", value ? value : "");
    puts(".TP");
    print_text(line);
    print_text(text);
}

void print_manual(void)
{
    puts(".TH KILN 1 \"\" \"Kiln " KILN_VERSION "\"\n"
         ".SH NAME\nkiln \\- compile, inspect and run OpenCL kernels for AMD GPUs\n.SH SYNOPSIS\n.nf");
    for (const struct cli_command *const *command = cli_commands; *command; command++) {
        printf("\\fBkiln %s\\fR [OPTION]... ", (*command)->name);
        print_text((*command)->operands);
    }
    puts(".fi\n.SH COMMANDS");
    for (const struct cli_command *const *command = cli_commands; *command; command++) {
        printf(".SS kiln %s\n", (*command)->name);
        print_text((*command)->description);
        for (size_t i = 0; i < (*command)->option_count; i++)
            print_item((*command)->options[i].names, (*command)->options[i].value, (*command)->options[i].help);
    }

    puts(".SH EXIT STATUS");
#define PRINT(id, meaning) printf(".TP\n.B %d\n%s\n", CLI_EXIT_##id, meaning);
    CLI_EXIT_CODES(PRINT)
#undef PRINT

    puts(".SH ENVIRONMENT");
    for (size_t i = 0; i < KILN_SETTING_COUNT; i++)
        print_item(kiln_settings[i].name, NULL, kiln_settings[i].meaning);
}
