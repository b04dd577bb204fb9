#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "amdgpu/drivers/drivers.h"
#include "amdgpu/object/bundle.h"
#include "amdgpu/object/code_object.h"
#include "amdgpu/object/elf.h"
#include "amdgpu/selection.h"
#include "tools/kiln/cli.h"
#include "tools/kiln/files.h"
#include "tools/kiln/json.h"
#include "tools/kiln/style.h"

enum { DRIVER, DEVICE, JSON };
static const struct cli_option options[] = {
    [DRIVER] = {"--driver", "DRIVER", "rocm:VERSION, as in rocm:5.7, or windows. Without it, every driver."},
    [DEVICE] = {"--device", "TARGET",
                "The customer's GPU, with its modes if known: gfx906:sramecc+:xnack-. Without it, the GPU that the "
                "binary is for."},
    [JSON] = {"--json", NULL, "Print JSON."},
};

struct check {
    const struct kiln_driver *drivers;
    size_t driver_count;
    struct kiln_target_id device;
    bool is_bundle;
    cJSON *json; /* the array of verdicts; NULL unless JSON is wanted */
};

static void add_json(cJSON *verdicts, const char *drivers, const struct kiln_verdict *verdict)
{
    cJSON *item = cli_json_append(verdicts);
    cJSON_AddStringToObject(item, "target", verdict->built_for.text);
    cJSON_AddStringToObject(item, "driver", drivers);
    cJSON_AddBoolToObject(item, "loads", verdict->loads);
    cJSON *findings = cJSON_AddArrayToObject(item, "findings");
    for (const struct kiln_finding *finding = verdict->findings; finding < verdict->findings + verdict->count;
         finding++) {
        cJSON *entry = cli_json_append(findings);
        cJSON_AddStringToObject(entry, "rule", finding->rule);
        cJSON_AddBoolToObject(entry, "refuses", finding->refuses);
        cli_json_add_text(entry, "cause", finding->cause.text);
        cJSON_AddStringToObject(entry, "fix", finding->fix);
        cJSON_AddStringToObject(entry, "evidence", finding->was_tried ? "tried" : "read");
    }
}

static const char *outcome_of(const struct kiln_verdict *verdict)
{
    for (size_t i = 0; i < verdict->count; i++)
        if (verdict->findings[i].refuses)
            return "will not load";
    return verdict->loads ? "will load" : "cannot be judged";
}

static void print_verdict(const char *drivers, const struct kiln_verdict *verdict)
{
    printf("%s%s%s: %s%s%s\n", verdict->built_for.text, *verdict->built_for.text ? " on " : "", drivers,
           cli_style(stdout, verdict->loads ? CLI_GREEN : CLI_RED), outcome_of(verdict), cli_style(stdout, CLI_PLAIN));
    for (const struct kiln_finding *finding = verdict->findings; finding < verdict->findings + verdict->count;
         finding++)
        printf("  %s %s (%s)\n  fix:     %s\n", finding->refuses ? "cause:  " : "caution:", finding->cause.text,
               finding->was_tried ? "tried on AMD's runtime" : "read in AMD's source", finding->fix);
}

static bool verdicts_agree(const struct kiln_verdict *a, const struct kiln_verdict *b)
{
    bool agree = a->count == b->count;
    for (size_t i = 0; agree && i < a->count; i++)
        agree = a->findings[i].refuses == b->findings[i].refuses &&
                strcmp(a->findings[i].cause.text, b->findings[i].cause.text) == 0;
    return agree;
}

/* Neighbours that agree share a line. */
static void print_verdicts(const struct check *check, const struct kiln_verdict *verdicts)
{
    struct kiln_text drivers = {0};
    for (size_t i = 0; i < check->driver_count; i++) {
        kiln_text_printf(&drivers, "%s%s", drivers.size ? ", " : "", kiln_driver_name(check->drivers[i]).text);
        if (i + 1 == check->driver_count || !verdicts_agree(&verdicts[i], &verdicts[i + 1])) {
            print_verdict(kiln_text_string(&drivers), &verdicts[i]);
            kiln_text_finish(&drivers);
        }
    }
}

/* Returns whether any of the drivers loads it. */
static bool check_object(const struct check *check, struct kiln_span code)
{
    struct kiln_verdict *verdicts = cli_need(calloc(check->driver_count, sizeof *verdicts));
    bool loads = false;
    for (size_t i = 0; i < check->driver_count; i++) {
        kiln_driver_judge(check->drivers[i], check->device, code, check->is_bundle, &verdicts[i]);
        loads |= verdicts[i].loads;
        if (check->json)
            add_json(check->json, kiln_driver_name(check->drivers[i]).text, &verdicts[i]);
    }
    if (!check->json)
        print_verdicts(check, verdicts);
    free(verdicts);
    return loads;
}

static int check_entries(const struct check *check, const struct kiln_bundle *bundle)
{
    struct kiln_span code;
    bool loads = true;
    /* If no entry is for the device, the verdicts on all of them say why. */
    if (check->device.target && kiln_bundle_pick(bundle, check->device, &code, NULL))
        loads = check_object(check, code);
    else
        for (size_t i = 0; i < bundle->count; i++)
            loads &= check_object(check, bundle->entries[i].code);
    return loads ? CLI_EXIT_OK : CLI_EXIT_FAILED;
}

static int check_file(struct check *check, const char *name, struct kiln_span file)
{
    check->is_bundle = kiln_bundle_is(file);
    if (!check->json && !check->is_bundle && !kiln_elf_is(file))
        return cli_error(CLI_EXIT_FAILED, "%s is not an ELF code object, so no driver will load it", name);
    struct kiln_bundle bundle;
    struct kiln_reason reason;
    int status = kiln_bundle_read(file, &bundle, &reason) ? check_entries(check, &bundle)
                                                          : cli_error(CLI_EXIT_FAILED, "%s: %s", name, reason.text);
    kiln_bundle_finish(&bundle);
    return status;
}

static bool parse_device(const char *text, struct kiln_target_id *out_device, struct kiln_reason *reason)
{
    struct kiln_selection selection = {0};
    if (!kiln_selection_add(&selection, text, reason))
        return false;
    *out_device = selection.items[0].id;
    return (selection.count == 1 && !(out_device->target->flags & KILN_TARGET_GENERIC)) ||
           kiln_refuse(reason, "--device takes one GPU, and \"%s\" is not one", text);
}

static int run(struct cli_arguments *arguments)
{
    struct check check = {.drivers = kiln_drivers, .driver_count = kiln_driver_count};
    struct kiln_driver driver;
    struct kiln_reason reason;
    const char *path = NULL, *value;
    bool json = false;
    for (int option; (option = cli_next(arguments, &value)) != CLI_END;) {
        if (option == JSON) {
            json = true;
        } else if (option == DRIVER) {
            if (!kiln_driver_parse(value, &driver, &reason))
                return cli_error(CLI_EXIT_USAGE, "%s", reason.text);
            check.drivers = &driver;
            check.driver_count = 1;
        } else if (option == DEVICE) {
            if (!parse_device(value, &check.device, &reason))
                return cli_error(CLI_EXIT_USAGE, "%s", reason.text);
        } else if (path) {
            cli_usage_error(arguments, "it checks one file at a time");
        } else {
            path = value;
        }
    }
    if (!path)
        cli_usage_error(arguments, "no file to check");

    struct kiln_text file;
    if (!cli_read(path, KILN_LARGEST_BINARY, &file))
        return CLI_EXIT_FILE_ERROR;
    cJSON *document = json ? cli_need(cJSON_CreateObject()) : NULL;
    check.json = json ? cli_need(cJSON_AddArrayToObject(document, "verdicts")) : NULL;
    int status = check_file(&check, cli_input_name(path), kiln_text_span(&file));
    if (json)
        cli_json_print(document);
    kiln_text_finish(&file);
    return status;
}

const struct cli_command cli_check = {
    .name = "check",
    .operands = "FILE",
    .summary = "Say which of AMD's drivers will load a binary",
    .description = "Says whether AMD's own driver will load a code object from any compiler. If not, it gives the "
                   "cause and the fix, and exits with 1. Without --driver it goes through the drivers, and exits with "
                   "1 only if none will. None takes a bundle; what else is wrong with its entries is listed too.\n"
                   "Each rule was either tried on AMD's runtime with no GPU, or only read in its source.",
    .options = options,
    .option_count = KILN_COUNT(options),
    .run = run,
};
