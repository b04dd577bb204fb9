#include <stdio.h>

#include "base/settings.h"
#include "base/text.h"
#include "tools/reference/pages.h"

static void print_values(const struct kiln_setting_info *setting)
{
    static const char *const kinds[] = {
        [KILN_KIND_TEXT] = "text",           [KILN_KIND_SWITCH] = "`0`, `1`",
        [KILN_KIND_NUMBER] = "a number",     [KILN_KIND_SIZE] = "bytes, or `K`, `M`, `G`",
        [KILN_KIND_FRACTION] = "a fraction", [KILN_KIND_CHOICE] = ""};
    fputs(kinds[setting->kind], stdout);
    const char *choices = setting->choices;
    for (struct kiln_span choice; kiln_next_item(&choices, " ", &choice);)
        printf("`%.*s`%s", KILN_SPAN(choice), *choices ? ", " : "");
}

void print_settings_page(void)
{
    puts("<!-- Generated from base/settings.def: cmake --build build --target update-settings-page -->\n"
         "# Settings\n\n"
         "The platform and the `kiln` command read these environment variables; [the loader](loader.md) has its own.\n"
         "An empty value counts as unset, and words may be in any letter case. A value that cannot be read gives the\n"
         "default, and both `kiln doctor` and `KILN_LOG` name the valid ones. A set-uid process ignores them all; an\n"
         "elevated one on Windows does not.\n\n"
         "| Variable | Values | Default | Meaning |\n|---|---|---|---|");
    for (const struct kiln_setting_info *setting = kiln_settings; setting < kiln_settings + KILN_SETTING_COUNT;
         setting++) {
        printf("| `%s` | ", setting->name);
        print_values(setting);
        if (setting->fallback)
            printf(" | `%s` | %s |\n", setting->fallback, setting->meaning);
        else
            printf(" | | %s |\n", setting->meaning);
    }
}
