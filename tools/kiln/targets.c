#include <stdio.h>
#include <string.h>

#include "amdgpu/selection.h"
#include "compiler/compiler.h"
#include "tools/kiln/cli.h"
#include "tools/kiln/json.h"

enum { JSON };
static const struct cli_option options[] = {
    [JSON] = {"--json", NULL, "Print JSON."},
};

static void add_json(cJSON *array, struct kiln_target_id id)
{
    const struct kiln_target *target = id.target;
    struct kiln_text why_not = {0};
    cJSON *row = cli_json_append(array);
    cJSON_AddStringToObject(row, "name", target->name);
    cJSON_AddStringToObject(row, "id", kiln_target_id_name(id).text);
    cJSON_AddStringToObject(row, "family", target->generation->name);
    cJSON_AddStringToObject(row, "code_name", target->code_name);
    cJSON_AddStringToObject(row, "product", target->board.name);
    if (target->flags & KILN_TARGET_GENERIC)
        cJSON_AddStringToObject(row, "members", kiln_target_members(target).text);
    cJSON_AddNumberToObject(row, "wave_size", target->generation->wave_size);
    cJSON_AddBoolToObject(row, "xnack", (target->flags & KILN_TARGET_XNACK) != 0);
    cJSON_AddBoolToObject(row, "sramecc", (target->flags & KILN_TARGET_SRAMECC) != 0);
    cJSON_AddBoolToObject(row, "images", (target->flags & KILN_TARGET_IMAGES) != 0);
    cJSON_AddBoolToObject(row, "hsa", (target->flags & KILN_TARGET_ROCR) != 0);
    cJSON_AddBoolToObject(row, "pal", (target->flags & KILN_TARGET_PAL) != 0);
    cJSON_AddBoolToObject(row, "buildable", kiln_compiler_available(target, &why_not));
    cli_json_add_text(row, "why_not", kiln_text_string(&why_not));
    kiln_text_finish(&why_not);
}

static void print_json(const struct kiln_selection *selection)
{
    cJSON *document = cli_need(cJSON_CreateObject());
    cJSON *array = cJSON_AddArrayToObject(document, "targets");
    for (size_t i = 0; i < selection->count; i++)
        add_json(array, selection->items[i].id);
    cli_json_print(document);
}

#define ROW_FORMAT "%-*s %-8s %-15s %-26s %s\n"

static void print_table(const struct kiln_selection *selection, bool explain)
{
    bool some_missing = false;
    int width = 8;
    for (size_t i = 0; i < selection->count; i++)
        width = KILN_MAX(width, (int)strlen(selection->items[i].id.target->name));
    printf(ROW_FORMAT, width, "TARGET", "FAMILY", "CODE NAME", "PRODUCT", "BUILDS");
    for (size_t i = 0; i < selection->count; i++) {
        const struct kiln_target *target = selection->items[i].id.target;
        struct kiln_text why_not = {0};
        bool builds = kiln_compiler_available(target, &why_not);
        printf(ROW_FORMAT, width, target->name, target->generation->name, *target->code_name ? target->code_name : "-",
               *target->board.name ? target->board.name : "-", builds ? "yes" : "no");
        if (target->flags & KILN_TARGET_GENERIC)
            printf("  runs on %s\n", kiln_target_members(target).text);
        const char *cursor = explain ? kiln_text_string(&why_not) : "";
        for (struct kiln_span line; kiln_next_item(&cursor, "\n", &line);)
            printf("  %.*s\n", KILN_SPAN(line));
        some_missing |= !builds;
        kiln_text_finish(&why_not);
    }
    if (!explain)
        puts("\nOne binary for a generic target serves several GPUs:");
    for (size_t i = kiln_target_count; !explain && kiln_target_at(i); i++)
        printf("%-17s %s\n", kiln_target_at(i)->name, kiln_target_members(kiln_target_at(i)).text);
    if (some_missing && !explain)
        puts("\n`kiln targets NAME` says what a target that does not build is missing.");
}

static int run(struct cli_arguments *arguments)
{
    struct kiln_selection selection = {0};
    struct kiln_reason reason;
    bool json = false;
    const char *value;
    for (int option; (option = cli_next(arguments, &value)) != CLI_END;) {
        if (option == JSON)
            json = true;
        else if (!kiln_selection_add(&selection, value, &reason))
            return cli_error(CLI_EXIT_USAGE, "%s", reason.text);
    }
    bool named = selection.count > 0;
    if (!named)
        kiln_selection_add(&selection, "all", NULL);
    if (json)
        print_json(&selection);
    else
        print_table(&selection, named);
    return CLI_EXIT_OK;
}

const struct cli_command cli_targets = {
    .name = "targets",
    .operands = "[NAME]...",
    .summary = "List the GPUs, and which of them build here",
    .description = "Lists the GPUs that Kiln knows, and whether a toolchain on this machine builds for each. Given "
                   "names, as `kiln compile -t` takes them, it lists those and says what is missing.",
    .options = options,
    .option_count = KILN_COUNT(options),
    .run = run,
};
