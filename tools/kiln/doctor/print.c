#include <stdbool.h>
#include <string.h>

#include "tools/kiln/doctor/doctor.h"
#include "tools/kiln/style.h"

enum { WIDTH = 110 };

static void print_heading(const char *title)
{
    printf("\n%s%s%s\n", cli_style(stdout, CLI_BOLD), title, cli_style(stdout, CLI_PLAIN));
}

static void print_verdict(const char *verdict, enum doctor_severity severity)
{
    static const enum cli_style colours[] = {
        [DOCTOR_FINE] = CLI_GREEN, [DOCTOR_WARNING] = CLI_YELLOW, [DOCTOR_ERROR] = CLI_RED};
    printf("%s%s%s\n", cli_style(stdout, colours[severity]), verdict, cli_style(stdout, CLI_PLAIN));
}

/* A member's lines under the line before, if it has any. */
static void print_detail(const cJSON *object, const char *key, const char *label)
{
    const char *cursor = doctor_text(object, key);
    while (*cursor) {
        size_t length = strcspn(cursor, "\n");
        printf("      %s%.*s\n", label, (int)length, cursor);
        cursor += length + (cursor[length] != '\0');
    }
}

static void print_platforms(const cJSON *finding)
{
    DOCTOR_EACH (platform, finding, "platforms") {
        bool is_empty = !cJSON_GetArraySize(cJSON_GetObjectItem(platform, "devices"));
        printf("      platform: %s (%s)%s\n", doctor_text(platform, "name"), doctor_text(platform, "version"),
               is_empty ? ", no device" : "");
        DOCTOR_EACH (device, platform, "devices") {
            print_detail(device, "name", "  device: ");
            print_detail(device, "problem", "    ");
        }
    }
}

static void print_finding(const cJSON *finding)
{
    const char *source = doctor_text(finding, "source"), *library = doctor_text(finding, "library");
    const char *subject = *source || *library ? library : doctor_text(finding, "path");
    printf("  %s%s%s: ", source, *source && *subject ? " -> " : "", subject);
    print_verdict(doctor_text(finding, "status"), doctor_severity(finding));
    print_platforms(finding);
    print_detail(finding, "problem", "");
    print_detail(finding, "output", "it printed: ");
    print_detail(finding, "note", "note: ");
    print_detail(finding, "fix", "fix: ");
}

static void print_findings(const cJSON *object, const char *key)
{
    DOCTOR_EACH (finding, object, key)
        print_finding(finding);
}

static void print_places(const cJSON *object, const char *key)
{
    DOCTOR_EACH (place, object, key) {
        const char *problem = doctor_text(place, "problem");
        printf("  searched %s%s%s\n", doctor_text(place, "place"), *problem ? ": " : "", problem);
    }
}

static void print_variables(const cJSON *object, const char *key)
{
    DOCTOR_EACH (variable, object, key) {
        printf("  %s=%s\n", doctor_text(variable, "name"), doctor_text(variable, "value"));
        print_detail(variable, "problem", "");
    }
}

static bool has_any(const cJSON *object, const char *key)
{
    return cJSON_GetArraySize(cJSON_GetObjectItem(object, key)) > 0;
}

static void print_loader(const cJSON *report)
{
    const cJSON *loader = cJSON_GetObjectItem(report, "system_loader");
    const char *path = doctor_text(loader, "path");
    print_heading("Loader");
    if (cJSON_IsTrue(cJSON_GetObjectItem(loader, "is_kiln")))
        printf("  programs get Kiln's, %s\n", path);
    else if (cJSON_HasObjectItem(loader, "note"))
        printf("  programs get %s; %s\n", *path ? path : "none", doctor_text(loader, "note"));
    else
        printf("  programs get %s; this report describes Kiln's loader, which `kiln run` gives them\n",
               *path ? path : "none");
    print_variables(report, "variables");
}

static void print_registry(const cJSON *report)
{
    print_heading("Vendors");
    print_places(report, "places");
    print_findings(report, "vendors");
    if (has_any(report, "unregistered"))
        print_heading("Drivers that are installed but not registered");
    print_findings(report, "unregistered");

    print_heading("Platforms, in the order that programs see");
    int index = 0;
    DOCTOR_EACH (name, report, "platform_order")
        printf("  %d: %s\n", index++, cJSON_GetStringValue(name));
    if (!index)
        puts("  none, so clGetPlatformIDs gives -1001 (CL_PLATFORM_NOT_FOUND_KHR)");

    print_heading("Layers");
    print_places(report, "layer_places");
    print_findings(report, "layers");
}

static void print_backends(const cJSON *kiln)
{
    print_heading("Backends");
    DOCTOR_EACH (backend, kiln, "backends") {
        printf("  %s: %s\n", doctor_text(backend, "name"), doctor_text(backend, "state"));
        print_detail(backend, "reason", "");
    }
    print_findings(kiln, "device_nodes");
}

/* Where the search went matters only when it found nothing. */
static void print_tools(const cJSON *kiln, const char *key, const char *places_key, const char *label)
{
    DOCTOR_EACH (tool, kiln, key) {
        printf("  %s: %s (LLVM %.0f)\n", label, doctor_text(tool, "path"),
               cJSON_GetNumberValue(cJSON_GetObjectItem(tool, "llvm")));
    }
    if (has_any(kiln, key))
        return;
    printf("  %s: none\n", label);
    print_places(kiln, places_key);
}

/* Prints the names of the targets that are buildable, or of those that are not. Returns the first of them. */
static const cJSON *print_targets(const cJSON *kiln, bool buildable, const char *label)
{
    const cJSON *first = NULL;
    int column = 0;
    DOCTOR_EACH (target, kiln, "targets") {
        if (cJSON_IsTrue(cJSON_GetObjectItem(target, "buildable")) != buildable)
            continue;
        if (!first) {
            first = target;
            column = printf("  %s:", label);
        } else if (column > WIDTH) {
            column = printf("\n     ");
        }
        column += printf(" %s", doctor_text(target, "name"));
    }
    if (first)
        putchar('\n');
    return first;
}

static void print_toolchain(const cJSON *kiln)
{
    print_heading("Toolchain");
    print_tools(kiln, "compilers", "compiler_places", "compiler");
    print_tools(kiln, "device_libraries", "device_library_places", "device libraries");
    DOCTOR_EACH (item, kiln, "toolchain_problems")
        printf("  %s\n", doctor_text(item, "problem"));
    print_targets(kiln, true, "buildable targets");
    /* The reasons differ in little but the target's name; --json has them all. */
    print_detail(print_targets(kiln, false, "not buildable"), "problem", "");
}

void doctor_print(const cJSON *report)
{
    const cJSON *kiln = cJSON_GetObjectItem(report, "kiln");
    printf("Kiln %s\n", doctor_text(kiln, "version"));
    print_loader(report);
    print_registry(report);

    print_heading("Kiln's platform");
    print_finding(cJSON_GetObjectItem(kiln, "platform"));
    print_variables(kiln, "settings");
    print_backends(kiln);
    print_toolchain(kiln);

    int problems = (int)cJSON_GetNumberValue(cJSON_GetObjectItem(report, "problems"));
    char summary[64] = "No problem found.";
    if (problems)
        snprintf(summary, sizeof summary, "%d problem%s found.", problems, problems == 1 ? "" : "s");
    putchar('\n');
    print_verdict(summary, problems ? DOCTOR_ERROR : DOCTOR_FINE);
}
