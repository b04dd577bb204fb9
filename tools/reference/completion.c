#include <stdio.h>

#include "amdgpu/target.h"
#include "tools/kiln/cli.h"
#include "tools/reference/pages.h"

static void print_option_cases(void)
{
    for (const struct cli_command *const *command = cli_commands; *command; command++) {
        printf("        %s) words=\"--help", (*command)->name);
        for (size_t i = 0; i < (*command)->option_count; i++)
            printf(" %s", (*command)->options[i].names);
        puts("\" ;;");
    }
}

void print_bash_completion(void)
{
    puts("# Completion for kiln(1), for bash, and for zsh after bashcompinit.\n"
         "_kiln() {\n"
         "    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} words='' listed=''\n"
         "    if ((COMP_CWORD == 1)); then");
    printf("        words=\"--help --version");
    for (const struct cli_command *const *command = cli_commands; *command; command++)
        printf(" %s", (*command)->name);
    puts("\"\n    elif [[ $word == -* ]]; then\n        case ${COMP_WORDS[1]} in");
    print_option_cases();
    puts("        esac\n"
         "    else\n"
         "        case $previous in\n"
         "        --driver) words=\"rocm windows\" ;;\n"
         "        cache) words=\"show clear\" ;;\n"
         "        -t | --target | --targets | --device | --emulate | targets)\n"
         "            listed=${word%\"${word##*,}\"}");
    printf("            words=\"all gcn cdna rdna");
    for (size_t i = 0; i < kiln_target_count; i++)
        printf(" %s", kiln_targets[i].name);
    puts("\" ;;\n"
         "        esac\n"
         "    fi\n"
         "    COMPREPLY=($(compgen -P \"$listed\" -W \"$words\" -- \"${word##*,}\"))\n"
         "}\n"
         "complete -o default -F _kiln kiln");
}
