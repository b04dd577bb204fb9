#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "amdgpu/selection.h"
#include "base/layout.h"
#include "base/settings.h"
#include "base/text.h"
#include "icd/search.h"
#include "icd/system.h"
#include "icd/variables.h"
#include "os/environment.h"
#include "os/file.h"
#include "os/path.h"
#include "os/process.h"
#include "sanitizer/suppressions.h"
#include "tools/kiln/cli.h"
#include "tools/kiln/files.h"
#include "tools/kiln/run/outcome.h"

enum { TRACE, CAPTURE, EMULATE, SANITIZE, COMPARE, TOLERANCE, REPORT, SUPPRESSIONS, PROFILE, OPTION_COUNT };
static const struct cli_option options[] = {
    [TRACE] = {"--trace", NULL, "Print each OpenCL call on standard error, with its arguments, result and time."},
    [EMULATE] = {"--emulate", "TARGET",
                 "Show the program Kiln's platform alone, with this GPU emulated, and print its faults."},
    [CAPTURE] = {"--capture", "DIR",
                 "Record each build that the program makes on Kiln's platform, for `kiln compile --captured`."},
    [SANITIZE] = {"--sanitize", "[=KIND,...]",
                  "Check the emulated kernels, and print each finding once with its line. The kinds are race, "
                  "uninitialized, bounds, read-only, barrier, wait and host; by default, all."},
    [COMPARE] = {"--compare", NULL,
                 "Run each launch again from an unoptimised build, and report the first element that differs as a "
                 "miscompile."},
    [TOLERANCE] = {"--tolerance", "FRACTION",
                   "How far floats may differ under --compare, as a part of their size (default 1e-4)."},
    [REPORT] = {"--report", "FILE", "Write the findings as JSON, or as SARIF if the name ends in .sarif."},
    [SUPPRESSIONS] = {"--suppressions", "FILE",
                      "Pass over the findings that this file lists, as lines of `KIND KERNEL` or `KIND FILE:LINE`."},
    [PROFILE] =
        {"--profile", "FILE",
         "Count what each kernel and line executes. Write a page if the name ends in .html, and otherwise JSON."},
};

/* As shells have them, because any lower status may be the program's own. */
enum { EXIT_CANNOT_START = 126, EXIT_NOT_FOUND = 127 };

/* The path of one of Kiln's libraries, or NULL if this installation lacks it. */
static char *find_library(const char *name)
{
    char *path = cli_need(kiln_layout_library(name));
    if (kiln_file_exists(path))
        return path;
    free(path);
    return NULL;
}

static void set(const char *name, const char *value)
{
    if (!kiln_environment_set(name, value))
        cli_out_of_memory();
}

static void add_to_list(const char *name, const char *item, bool in_front)
{
    const char *old = kiln_environment_get(name);
    if (!old || !*old) {
        set(name, item);
        return;
    }
    char *list =
        cli_need(kiln_format("%s" KILN_PATH_LIST_SEPARATOR "%s", in_front ? item : old, in_front ? old : item));
    set(name, list);
    free(list);
}

/*
 * Kiln's loader finds the platform beside it. Any other needs the folder for the bare name in kiln.icd, or, if it reads
 * OCL_ICD_FILENAMES, needs no file at all.
 */
static void use_kiln(const char *platform)
{
    char *loader = find_library(kiln_icd_system.loader_library);
    if (loader || platform) {
        char *folder = cli_need(kiln_path_parent(loader ? loader : platform));
        add_to_list(kiln_icd_system.library_path_variable, folder, true);
        kiln_icd_system_prefer_folder(folder);
        free(folder);
    }
    if (platform && !loader)
        add_to_list(kiln_icd_variable_names[KILN_OCL_ICD_FILENAMES], platform, false);
    free(loader);
}

static void ignore_place(void *context, const char *place, const char *problem)
{
    (void)context, (void)place, (void)problem;
}

static void warn_of_other_vendor(void *context, const char *source, const char *library, const char *problem)
{
    (void)context, (void)source;
    if (!problem && !kiln_icd_is_platform_library(library))
        cli_warning("an elevated process cannot hide %s, so the program may choose it over the emulator", library);
}

/* The program may bring a loader of its own. Khronos' takes a library from one variable, and ocl-icd from the other. */
static void use_emulator(const char *platform, const char *targets)
{
    set(kiln_settings[KILN_SETTING_BACKEND].name, "emu");
    set(kiln_settings[KILN_SETTING_TARGETS].name, targets);
    set(kiln_icd_variable_names[KILN_OCL_ICD_FILENAMES], platform);
    set(kiln_icd_variable_names[KILN_OCL_ICD_VENDORS], platform);
    set(kiln_icd_variable_names[KILN_OCL_ICD_DEFAULT_PLATFORM], NULL);
    if (!kiln_icd_system_trusts_variables())
        kiln_icd_search_vendors(
            &(struct kiln_icd_search){.on_place = ignore_place, .on_library = warn_of_other_vendor});
}

/* Few programs give their context a callback, and the report is what their user came for. */
static void show_faults(void)
{
    if (!kiln_setting_text(KILN_SETTING_LOG))
        set(kiln_settings[KILN_SETTING_LOG].name, "fault");
}

static int capture_in(const char *folder)
{
    int error = kiln_folder_create(folder);
    if (error)
        return cli_error(CLI_EXIT_FILE_ERROR, "cannot create the folder %s: %s", folder, strerror(error));
    char *whole = cli_need(kiln_path_resolve(folder)); /* the program may change its working folder */
    set(kiln_settings[KILN_SETTING_CAPTURE].name, whole);
    free(whole);
    show_faults();
    return CLI_EXIT_OK;
}

static void check_targets(const struct cli_arguments *arguments, const char *targets)
{
    struct kiln_selection selection = {0};
    struct kiln_reason reason;
    if (!kiln_selection_add(&selection, targets, &reason))
        cli_usage_error(arguments, "%s", reason.text);
    if (!selection.count)
        cli_usage_error(arguments, "--emulate needs a GPU, such as gfx906");
    if (!KILN_HAS_EMULATOR)
        cli_usage_error(arguments, "this build has no emulator");
}

static int prepare(bool trace, const char *targets)
{
    char *platform = find_library(kiln_icd_system.platform_library),
         *layer = find_library(kiln_icd_system.trace_library);
    int code = CLI_EXIT_OK;
    if (targets && !platform) {
        code = cli_error(CLI_EXIT_FILE_ERROR, "%s is missing from this installation", kiln_icd_system.platform_library);
    } else if (trace && !layer) {
        code = cli_error(CLI_EXIT_FILE_ERROR,
                         "%s is missing from this installation; it is built on Linux, where libffi is found",
                         kiln_icd_system.trace_library);
    } else {
        use_kiln(platform);
        if (targets) {
            use_emulator(platform, targets);
            show_faults();
        }
        /* The last layer is called first, so the trace shows the calls as the program makes them. */
        if (trace)
            add_to_list(kiln_icd_variable_names[KILN_OPENCL_LAYERS], layer, false);
    }
    free(layer);
    free(platform);
    return code;
}

static uint32_t read_kinds(const struct cli_arguments *arguments, const char *origin, const char *list)
{
    uint32_t kinds;
    struct kiln_reason reason;
    if (!kiln_kinds_parse(list, &kinds, &reason))
        cli_usage_error(arguments, "%s: %s", origin, reason.text);
    return kinds;
}

/* The options add to what KILN_SANITIZE asks for. */
static void choose_kinds(const struct cli_arguments *arguments, const char *const *given, uint32_t kinds)
{
    const char *variable = kiln_settings[KILN_SETTING_SANITIZE].name;
    kinds |= read_kinds(arguments, variable, kiln_setting_text(KILN_SETTING_SANITIZE));
    if (!kinds && (given[REPORT] || given[SUPPRESSIONS]))
        cli_usage_error(arguments, "%s needs --sanitize or --compare",
                        options[given[REPORT] ? REPORT : SUPPRESSIONS].names);
    if (given[TOLERANCE] && !(kinds & KILN_FINDING_BIT(KILN_FINDING_MISCOMPILE)))
        cli_usage_error(arguments, "--tolerance needs --compare");

    struct kiln_text list = {0};
    for (unsigned kind = 0; kind < KILN_FINDING_KIND_COUNT; kind++)
        if (kinds & KILN_FINDING_BIT(kind))
            kiln_text_printf(&list, "%s%s", list.size ? "," : "", kiln_finding_kinds[kind].name);
    if (list.failed)
        cli_out_of_memory();
    set(variable, list.data);
    kiln_text_finish(&list);
}

static void set_tolerance(const struct cli_arguments *arguments, const char *value)
{
    set(kiln_settings[KILN_SETTING_COMPARE_TOLERANCE].name, value);
    if (!kiln_setting_check(KILN_SETTING_COMPARE_TOLERANCE, NULL))
        cli_usage_error(arguments, "--tolerance takes a fraction such as 0.001 or 1e-6, not \"%s\"", value);
}

static int use_suppressions(const char *path)
{
    struct kiln_suppressions list;
    struct kiln_reason reason;
    if (!kiln_suppressions_read(path, &list, &reason))
        return cli_error(CLI_EXIT_FILE_ERROR, "%s", reason.text);
    kiln_suppressions_finish(&list);
    char *whole = cli_need(kiln_path_resolve(path)); /* the program may change its working folder */
    set(kiln_settings[KILN_SETTING_SUPPRESSIONS].name, whole);
    free(whole);
    return CLI_EXIT_OK;
}

/* The platform would take the default and only log it, and a launch might then have no time limit. */
static void warn_of_settings(void)
{
    struct kiln_reason reason;
    for (enum kiln_setting setting = 0; setting < KILN_SETTING_COUNT; setting++)
        if (!kiln_setting_check(setting, &reason))
            cli_warning("%s. The default is used.", reason.text);
}

static int prepare_checks(const char *const *given)
{
    const char *suppressions = given[SUPPRESSIONS] ? given[SUPPRESSIONS] : kiln_setting_text(KILN_SETTING_SUPPRESSIONS);
    int code = suppressions ? use_suppressions(suppressions) : CLI_EXIT_OK;
    if (code != CLI_EXIT_OK)
        return code;
    /* A mistake in a name should not wait until a long run has ended. */
    if ((given[REPORT] && !cli_check_writable(given[REPORT])) ||
        (given[PROFILE] && !cli_check_writable(given[PROFILE])))
        return CLI_EXIT_FILE_ERROR;
    /* From the second run on, pyopencl would load binaries, which have no lines and cannot be compared. */
    if (given[PROFILE] || kiln_setting_text(KILN_SETTING_SANITIZE))
        set("PYOPENCL_NO_CACHE", "1");
    return cli_outcome_prepare((struct cli_run_outputs){.report = given[REPORT], .profile = given[PROFILE]});
}

/* Leaves each option's last value in `given`, and the program's name just before `arguments->rest`. */
static void read_options(struct cli_arguments *arguments, const char **given)
{
    uint32_t kinds = 0;
    const char *value;
    for (int option; (option = cli_next(arguments, &value)) != CLI_OPERAND;) {
        if (option == CLI_END)
            cli_usage_error(arguments, "no program to run");
        given[option] = value;
        if (option == EMULATE)
            check_targets(arguments, value);
        else if (option == SANITIZE)
            kinds |= read_kinds(arguments, "--sanitize", *value ? value : "all");
        else if (option == COMPARE)
            kinds |= KILN_FINDING_BIT(KILN_FINDING_MISCOMPILE);
        else if (option == TOLERANCE)
            set_tolerance(arguments, value);
    }
    for (int option = SANITIZE; option < OPTION_COUNT; option++) {
        if (given[option] && !given[EMULATE])
            cli_usage_error(arguments, "%s needs --emulate", options[option].names);
        if (given[option] && !KILN_HAS_SANITIZER)
            cli_usage_error(arguments, "this build has no sanitizer, and so no %s", options[option].names);
    }
    if (given[REPORT] && given[PROFILE] && strcmp(given[REPORT], given[PROFILE]) == 0)
        cli_usage_error(arguments, "--report and --profile need a file each");
    if (given[EMULATE])
        choose_kinds(arguments, given, kinds);
}

static int run(struct cli_arguments *arguments)
{
    const char *given[OPTION_COUNT] = {0};
    read_options(arguments, given);
    warn_of_settings();
    const char *targets = given[EMULATE];
    int code = prepare(given[TRACE], targets);
    if (code == CLI_EXIT_OK && given[CAPTURE])
        code = capture_in(given[CAPTURE]);
    if (code == CLI_EXIT_OK && targets)
        code = prepare_checks(given);
    if (code != CLI_EXIT_OK)
        return code;

    const char *const *program = (const char *const *)arguments->rest - 1;
    int error = kiln_process_become(program, targets ? cli_outcome_conclude : NULL);
    if (targets)
        cli_outcome_abandon();
    return cli_error(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_START, "cannot run %s: %s", *program,
                     strerror(error));
}

const struct cli_command cli_run = {
    .name = "run",
    .operands = "-- PROGRAM [ARGUMENT]...",
    .summary = "Run a program on Kiln's loader and platform",
    .description =
        "Runs an unchanged program on Kiln's loader, which lists Kiln's platform beside the registered "
        "vendors.\n"
        "The exit status is the program's; 127 if it is not found, and 126 if it cannot start. "
        "With --emulate, 0 becomes 1 if a launch faulted, or there was a finding, in any of the program's processes.",
    .options = options,
    .option_count = KILN_COUNT(options),
    .run = run,
};
