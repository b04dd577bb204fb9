/* Kiln itself: its settings, its platform and backends, and what it can compile. */
#include <stdlib.h>

#include "amdgpu/selection.h"
#include "base/layout.h"
#include "base/settings.h"
#include "compiler/toolchain/toolchain.h"
#include "icd/system.h"
#include "tools/kiln/cli.h"
#include "tools/kiln/doctor/doctor.h"

static bool check_setting(enum kiln_setting setting, struct kiln_reason *reason)
{
    if (setting == KILN_SETTING_TARGETS)
        return kiln_selection_add(&(struct kiln_selection){0}, kiln_setting_text(setting), reason);
    return kiln_setting_check(setting, reason);
}

static void add_settings(cJSON *list)
{
    for (enum kiln_setting setting = 0; setting < KILN_SETTING_COUNT; setting++) {
        if (!kiln_setting_text(setting))
            continue;
        cJSON *item = cli_json_append(list);
        cli_json_add_text(item, "name", kiln_settings[setting].name);
        cli_json_add_text(item, "value", kiln_setting_text(setting));
        struct kiln_reason reason;
        if (!check_setting(setting, &reason))
            cli_json_add_text(item, "problem", reason.text);
    }
}

/* Probed whether or not the registry leads to it. */
static void add_platform(const struct doctor *doctor, cJSON *kiln)
{
    char *library = cli_need(kiln_layout_library(kiln_icd_system.platform_library));
    cJSON *finding = cJSON_AddObjectToObject(kiln, "platform");
    cli_json_add_text(finding, "library", library);
    doctor_probe(doctor, library, finding);
    free(library);

    cJSON *platform = cJSON_GetArrayItem(cJSON_GetObjectItem(finding, "platforms"), 0);
    cJSON *backends = cJSON_DetachItemFromObject(platform, "backends");
    cJSON_AddItemToObject(kiln, "backends", backends ? backends : cJSON_CreateArray());
    DOCTOR_EACH (vendor, doctor->report, "vendors")
        DOCTOR_EACH (listed, vendor, "platforms")
            cJSON_DeleteItemFromObject(listed, "backends");
}

static void add_lines(cJSON *list, const char *key, const struct kiln_strings *lines)
{
    for (size_t i = 0; i < lines->count; i++)
        cli_json_add_text(cli_json_append(list), key, lines->items[i]);
}

static void add_survey(cJSON *kiln, const struct kiln_survey *survey)
{
    cJSON *compilers = cJSON_AddArrayToObject(kiln, "compilers");
    for (const struct kiln_clang *clang = survey->clangs; clang < survey->clangs + survey->clang_count; clang++) {
        cJSON *item = cli_json_append(compilers);
        cli_json_add_text(item, "path", clang->path);
        cJSON_AddNumberToObject(item, "llvm", clang->major);
        if (clang->linker)
            cli_json_add_text(item, "linker", clang->linker);
    }
    cJSON *libraries = cJSON_AddArrayToObject(kiln, "device_libraries");
    for (size_t i = 0; i < survey->libs_count; i++) {
        cJSON *item = cli_json_append(libraries);
        cli_json_add_text(item, "path", survey->libs[i].folder);
        cJSON_AddNumberToObject(item, "llvm", survey->libs[i].llvm_major);
    }
    add_lines(cJSON_AddArrayToObject(kiln, "compiler_places"), "place", &survey->clang_places);
    add_lines(cJSON_AddArrayToObject(kiln, "device_library_places"), "place", &survey->libs_places);
    add_lines(cJSON_AddArrayToObject(kiln, "toolchain_problems"), "problem", &survey->problems);
}

static void add_target(cJSON *item, const struct kiln_target *target)
{
    struct kiln_toolchain toolchain;
    struct kiln_text why_not = {0};
    bool buildable = kiln_toolchain_choose(target, &toolchain, &why_not);
    cli_json_add_text(item, "name", target->name);
    cJSON_AddBoolToObject(item, "buildable", buildable);
    if (buildable) {
        cli_json_add_text(item, "compiler", toolchain.clang->path);
        cli_json_add_text(item, "device_libraries", toolchain.libs->folder);
        cJSON_AddBoolToObject(item, "worker", toolchain.uses_worker);
    } else {
        struct kiln_span problem = kiln_span_trim(kiln_text_span(&why_not));
        doctor_set(item, "problem", "%.*s", KILN_SPAN(problem));
    }
    kiln_text_finish(&why_not);
}

void doctor_examine_own_state(const struct doctor *doctor)
{
    cJSON *kiln = cJSON_AddObjectToObject(doctor->report, "kiln");
    cli_json_add_text(kiln, "version", KILN_VERSION);
    add_settings(cJSON_AddArrayToObject(kiln, "settings"));
    add_platform(doctor, kiln);
    doctor_examine_device_nodes(cJSON_AddArrayToObject(kiln, "device_nodes"));
    const struct kiln_survey *survey = kiln_toolchain_survey();
    if (!survey)
        cli_out_of_memory();
    add_survey(kiln, survey);
    cJSON *targets = cJSON_AddArrayToObject(kiln, "targets");
    for (size_t i = 0; i < kiln_target_count; i++)
        add_target(cli_json_append(targets), &kiln_targets[i]);
}
