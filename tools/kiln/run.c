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
#include "tools/kiln/cli.h"

enum { TRACE, EMULATE, CAPTURE };
static const struct cli_option options[] = {
    [TRACE] = {"--trace", NULL, "Print each OpenCL call on standard error, with its arguments, result and time."},
    [EMULATE] = {"--emulate", "TARGET",
                 "Show the program Kiln's platform alone, with this GPU emulated, and print its faults."},
    [CAPTURE] = {"--capture", "DIR",
                 "Record each build that the program makes on Kiln's platform, for `kiln compile --captured`."},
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

/* Every process of the program records its faults in one file. Another `kiln run` may have started this one. */
static char *fault_folder, *fault_file, *outer_fault_file;

static int watch_faults(void)
{
    char *made;
    int error = kiln_folder_create_temporary("kiln-run-", &made);
    if (error)
        return cli_error(CLI_EXIT_FILE_ERROR, "cannot make a temporary folder: %s", strerror(error));
    fault_folder = cli_need(kiln_path_resolve(made)); /* the program may change its working folder */
    free(made);
    const char *outer = kiln_setting_text(KILN_SETTING_EMU_FAULT_FILE);
    outer_fault_file = outer ? cli_need(strdup(outer)) : NULL;
    fault_file = cli_need(kiln_path_join(fault_folder, "fault"));
    set(kiln_settings[KILN_SETTING_EMU_FAULT_FILE].name, fault_file);
    return CLI_EXIT_OK;
}

static bool ended_without_fault(void)
{
    char *report;
    size_t size;
    bool has_faulted = kiln_file_read(fault_file, sizeof(struct kiln_reason), &report, &size) == 0;
    if (has_faulted) {
        cli_error(CLI_EXIT_FAILED, "a launch faulted: %s", report);
        if (outer_fault_file && !kiln_file_exists(outer_fault_file))
            kiln_file_write(outer_fault_file, report, size);
        free(report);
    }
    kiln_folder_remove(fault_folder);
    return !has_faulted;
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

static int run(struct cli_arguments *arguments)
{
    bool trace = false;
    const char *value, *targets = NULL, *capture = NULL;
    for (int option; (option = cli_next(arguments, &value)) != CLI_OPERAND;) {
        if (option == CLI_END)
            cli_usage_error(arguments, "no program to run");
        if (option == TRACE)
            trace = true;
        else if (option == CAPTURE)
            capture = value;
        else
            check_targets(arguments, targets = value);
    }
    int code = prepare(trace, targets);
    if (code == CLI_EXIT_OK && capture)
        code = capture_in(capture);
    if (code == CLI_EXIT_OK && targets)
        code = watch_faults();
    if (code != CLI_EXIT_OK)
        return code;

    const char *const *program = (const char *const *)arguments->rest - 1;
    int error = kiln_process_become(program, targets ? ended_without_fault : NULL);
    if (targets)
        kiln_folder_remove(fault_folder);
    return cli_error(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_START, "cannot run %s: %s", *program,
                     strerror(error));
}

const struct cli_command cli_run = {
    .name = "run",
    .operands = "-- PROGRAM [ARGUMENT]...",
    .summary = "Run a program on Kiln's loader and platform",
    .description = "Runs an unchanged program on Kiln's loader, which lists Kiln's platform beside the registered "
                   "vendors.\n"
                   "The exit status is the program's; 127 if it is not found, and 126 if it cannot start. "
                   "With --emulate, 0 becomes 1 if a launch faulted in any of the program's processes.",
    .options = options,
    .option_count = KILN_COUNT(options),
    .run = run,
};
