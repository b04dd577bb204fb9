#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/settings.h"
#include "compiler/cache/cache.h"
#include "tools/kiln/cli.h"
#include "tools/kiln/json.h"

enum { JSON, CLEAR };
static const struct cli_option options[] = {
    [JSON] = {"--json", NULL, "Print JSON."},
    [CLEAR] = {"--clear", NULL, "The same as `clear`."},
};

static double mebibytes(uint64_t bytes)
{
    return (double)bytes / (1 << 20);
}

static void print_json(const char *folder, struct kiln_cache_usage usage, struct kiln_cache_usage removed)
{
    cJSON *document = cli_need(cJSON_CreateObject());
    cli_json_add_text(document, "folder", folder);
    cJSON_AddBoolToObject(document, "enabled", kiln_setting_value(KILN_SETTING_CACHE) != 0);
    cJSON_AddNumberToObject(document, "entries", (double)usage.entries);
    cJSON_AddNumberToObject(document, "bytes", (double)usage.bytes);
    cJSON_AddNumberToObject(document, "limit_bytes", (double)kiln_setting_value(KILN_SETTING_CACHE_SIZE));
    cJSON_AddNumberToObject(document, "removed_entries", (double)removed.entries);
    cli_json_print(document);
}

static int run(struct cli_arguments *arguments)
{
    bool json = false, clear = false;
    const char *value;
    for (int option; (option = cli_next(arguments, &value)) != CLI_END;) {
        if (option == JSON)
            json = true;
        else if (option == CLEAR || strcmp(value, "clear") == 0)
            clear = true;
        else if (strcmp(value, "show") != 0)
            cli_usage_error(arguments, "\"%s\" is neither `show` nor `clear`", value);
    }

    struct kiln_cache_usage usage = {0}, removed = {0};
    struct kiln_reason reason;
    if ((clear && !kiln_cache_clear(&removed, &reason)) || !kiln_cache_measure(&usage, &reason))
        return cli_error(CLI_EXIT_FILE_ERROR, "%s", reason.text);

    char *folder = cli_need(kiln_cache_folder());
    if (json)
        print_json(folder, usage, removed);
    else if (clear)
        printf("Removed %llu entries (%.1f MiB) from %s\n", (unsigned long long)removed.entries,
               mebibytes(removed.bytes), folder);
    else
        printf("folder   %s%s\nentries  %llu\nsize     %.1f of %.1f MiB\n", folder,
               kiln_setting_value(KILN_SETTING_CACHE) ? "" : " (turned off by KILN_CACHE)",
               (unsigned long long)usage.entries, mebibytes(usage.bytes),
               mebibytes(kiln_setting_value(KILN_SETTING_CACHE_SIZE)));
    free(folder);
    return CLI_EXIT_OK;
}

const struct cli_command cli_cache = {
    .name = "cache",
    .operands = "[show|clear]",
    .summary = "Show or clear the build cache",
    .description = "Shows where the build cache is and how full, or removes its entries.",
    .options = options,
    .option_count = KILN_COUNT(options),
    .run = run,
};
