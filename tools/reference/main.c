#include <stdio.h>
#include <string.h>

#include "base/macros.h"
#include "tools/reference/pages.h"

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*print)(void);
    } pages[] = {{"man", print_manual}, {"bash", print_bash_completion}, {"settings", print_settings_page}};

    for (size_t i = 0; argc == 2 && i < KILN_COUNT(pages); i++)
        if (strcmp(argv[1], pages[i].name) == 0) {
            pages[i].print();
            return fflush(stdout) != 0;
        }
    fputs("usage: kiln-reference man|bash|settings\n", stderr);
    return 2;
}
