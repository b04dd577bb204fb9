/* The loader's own search, with a probe wherever the loader would load. */
#include <stdlib.h>
#include <string.h>

#include "base/layout.h"
#include "icd/icd_file.h"
#include "icd/order.h"
#include "icd/system.h"
#include "icd/variables.h"
#include "os/environment.h"
#include "os/file.h"
#include "os/path.h"
#include "tools/kiln/cli.h"
#include "tools/kiln/doctor/doctor.h"

struct listing {
    const struct doctor *doctor;
    cJSON *places, *findings;
};

static void add_place(void *context, const char *name, const char *problem)
{
    const struct listing *listing = context;
    cJSON *place = cli_json_append(listing->places);
    cli_json_add_text(place, "place", name);
    if (problem)
        cli_json_add_text(place, "problem", problem);
}

static cJSON *add_finding(const struct listing *listing, const char *source, const char *library, const char *problem)
{
    cJSON *finding = cli_json_append(listing->findings);
    cli_json_add_text(finding, "source", source);
    if (library) {
        cli_json_add_text(finding, "library", library);
        doctor_probe(listing->doctor, library, finding);
    } else {
        doctor_set_status(finding, DOCTOR_BAD_FILE);
        doctor_set(finding, "problem", "%s", problem);
        doctor_set(finding, "fix", "make it a readable text file whose one line names the library, or remove it");
    }
    return finding;
}

static bool is_own_platform(const cJSON *vendor)
{
    const cJSON *platform = cJSON_GetArrayItem(cJSON_GetObjectItem(vendor, "platforms"), 0);
    return strcmp(doctor_text(platform, "suffix"), KILN_ICD_OWN_SUFFIX) == 0;
}

static void mark_if_duplicate(const cJSON *vendors, cJSON *vendor)
{
    bool is_kiln = kiln_icd_is_platform_library(doctor_text(vendor, "library"));
    for (const cJSON *earlier = vendors->child; earlier != vendor; earlier = earlier->next) {
        bool is_same = strcmp(doctor_text(earlier, "path"), doctor_text(vendor, "path")) == 0;
        if (doctor_status(earlier) == DOCTOR_OK && (is_same || (is_kiln && is_own_platform(earlier)))) {
            doctor_set_status(vendor, DOCTOR_DUPLICATE);
            doctor_set(vendor, "note", "listed once, from %s", doctor_text(earlier, "source"));
            cJSON_DeleteItemFromObject(vendor, "platforms");
            return;
        }
    }
}

/* Whether the file has more than a name and a line feed. */
static bool is_untidy(const char *path)
{
    char *content;
    size_t size;
    if (!kiln_ends_with(path, ".icd") || kiln_file_read(path, KILN_ICD_FILE_LIMIT, &content, &size) != 0)
        return false;
    struct kiln_span name;
    bool untidy = kiln_icd_file_parse((struct kiln_span){content, size}, &name, NULL) &&
                  name.size + (content[size - 1] == '\n') != size;
    free(content);
    return untidy;
}

static void add_vendor(void *context, const char *source, const char *library, const char *problem)
{
    const struct listing *listing = context;
    cJSON *vendor = add_finding(listing, source, library, problem);
    if (doctor_status(vendor) != DOCTOR_OK)
        return;
    if (is_untidy(source))
        doctor_set(vendor, "note", "other loaders may lose this vendor: the file has more than a name and a line feed");
    mark_if_duplicate(listing->findings, vendor);
}

static void add_layer(void *context, const char *source, const char *library, const char *problem)
{
    cJSON *layer = add_finding(context, source, library, problem);
    switch (doctor_status(layer)) {
    case DOCTOR_LAYER:
        doctor_set_status(layer, DOCTOR_OK);
        cJSON_DeleteItemFromObject(layer, "problem");
        cJSON_DeleteItemFromObject(layer, "fix");
        break;
    case DOCTOR_OK:
    case DOCTOR_NO_PLATFORM:
    case DOCTOR_NO_ENTRY_POINT:
    case DOCTOR_LOADER:
        doctor_set_status(layer, DOCTOR_NO_ENTRY_POINT);
        doctor_set(layer, "problem", "it does not export clGetLayerInfo");
        doctor_set(layer, "fix", "name a layer's library instead, or remove the entry");
        cJSON_DeleteItemFromObject(layer, "platforms");
        break;
    default:
        break;
    }
}

static enum kiln_icd_rank rank_of(const cJSON *platform)
{
    if (!kiln_icd_sorting_is_on() || cJSON_IsTrue(cJSON_GetObjectItem(platform, "has_gpu")))
        return KILN_ICD_HAS_GPU;
    return cJSON_GetArraySize(cJSON_GetObjectItem(platform, "devices")) ? KILN_ICD_HAS_DEVICE : KILN_ICD_HAS_NOTHING;
}

static void add_platform_order(cJSON *report)
{
    cJSON *order = cJSON_AddArrayToObject(report, "platform_order");
    for (enum kiln_icd_rank rank = KILN_ICD_HAS_GPU; rank <= KILN_ICD_HAS_NOTHING; rank++)
        DOCTOR_EACH (vendor, report, "vendors")
            DOCTOR_EACH (platform, vendor, "platforms")
                if (rank_of(platform) == rank)
                    cJSON_AddItemToArray(order, cJSON_CreateString(doctor_text(platform, "name")));
}

/* The loader that the system gives a program, which need not be Kiln's. */
static void add_system_loader(cJSON *report)
{
    struct kiln_reason reason;
    struct kiln_library *library = kiln_icd_library_open(kiln_icd_system.loader_library, &reason);
    char *path = library ? kiln_library_path_of(kiln_library_symbol(library, "clGetPlatformIDs")) : NULL;
    char *own = cli_need(kiln_layout_library(kiln_icd_system.loader_library)), *own_path = kiln_path_resolve(own);

    cJSON *loader = cJSON_AddObjectToObject(report, "system_loader");
    if (path)
        cli_json_add_text(loader, "path", path);
    cJSON_AddBoolToObject(loader, "is_kiln", path && own_path && strcmp(path, own_path) == 0);
    if (!own_path)
        cli_json_add_text(
            loader, "note",
            "this installation lacks Kiln's loader, and the system's may list other platforms or another order");
    free(own_path);
    free(own);
    free(path);
    kiln_library_close(library);
}

static void add_variables(cJSON *variables)
{
    for (enum kiln_icd_variable variable = 0; variable < KILN_ICD_VARIABLE_COUNT; variable++) {
        const char *name = kiln_icd_variable_names[variable], *value = kiln_environment_get(name);
        if (!value)
            continue;
        cJSON *item = cli_json_append(variables);
        cli_json_add_text(item, "name", name);
        cli_json_add_text(item, "value", value);
    }
}

/* No other loader would look there. */
static char *locate_own_platform(void)
{
    char *loader = cli_need(kiln_layout_library(kiln_icd_system.loader_library));
    bool has_loader = kiln_file_exists(loader);
    free(loader);
    return has_loader ? kiln_layout_library(kiln_icd_system.platform_library) : NULL;
}

void doctor_examine_registry(const struct doctor *doctor)
{
    cJSON *report = doctor->report;
    add_system_loader(report);
    add_variables(cJSON_AddArrayToObject(report, "variables"));

    struct listing listing = {doctor, cJSON_AddArrayToObject(report, "places"), NULL};
    listing.findings = cJSON_AddArrayToObject(report, "vendors");
    kiln_icd_search_vendors(&(struct kiln_icd_search){add_place, add_vendor, locate_own_platform, &listing});
    add_platform_order(report);

    listing.places = cJSON_AddArrayToObject(report, "layer_places");
    listing.findings = cJSON_AddArrayToObject(report, "layers");
    kiln_icd_search_layers(&(struct kiln_icd_search){add_place, add_layer, NULL, &listing});
}
