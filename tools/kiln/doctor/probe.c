/* A driver may crash, hang or exit as it loads, so each is tried in a process of its own. */
#include <CL/cl_ext_kiln.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "icd/layers.h"
#include "icd/vendors.h"
#include "os/clock.h"
#include "os/process.h"
#include "tools/kiln/cli.h"
#include "tools/kiln/doctor/doctor.h"

/* Drivers print too, so the answer follows a line that marks it. */
#define ANSWER_MARK "\n-- kiln doctor's finding --\n"

static void add_device_text(cJSON *object, const char *key, const union kiln_dispatch *call, cl_device_id device,
                            cl_device_info query)
{
    char text[2048] = "";
    if (call->clGetDeviceInfo && call->clGetDeviceInfo(device, query, sizeof text - 1, text, NULL) == CL_SUCCESS &&
        *text)
        cli_json_add_text(object, key, text);
}

static void add_devices(cJSON *list, const struct kiln_icd_platform *platform, bool is_own)
{
    const union kiln_dispatch *call = &platform->table.functions;
    cl_uint count = kiln_icd_platform_device_count(platform, CL_DEVICE_TYPE_ALL);
    cl_device_id *devices = cli_need(calloc((size_t)count + 1, sizeof *devices));
    if (count && call->clGetDeviceIDs(platform->id, CL_DEVICE_TYPE_ALL, count, devices, NULL) != CL_SUCCESS)
        count = 0;
    for (cl_uint i = 0; i < count && devices[i]; i++) {
        cJSON *device = cli_json_append(list);
        add_device_text(device, "name", call, devices[i], CL_DEVICE_NAME);
        if (is_own)
            add_device_text(device, "problem", call, devices[i], CL_DEVICE_WHY_NO_EXECUTION_KILN);
    }
    free(devices);
}

static void add_backends(cJSON *list, const struct kiln_icd_platform *platform)
{
    static const char *const states[] = {
        [CL_BACKEND_NOT_BUILT_KILN] = "not built",
        [CL_BACKEND_NOT_CHOSEN_KILN] = "not chosen",
        [CL_BACKEND_FAILED_KILN] = "not started",
        [CL_BACKEND_STARTED_KILN] = "started",
    };
    cl_backend_info_kiln backends[16];
    size_t size;
    if (platform->table.functions.clGetPlatformInfo(platform->id, CL_PLATFORM_BACKENDS_KILN, sizeof backends, backends,
                                                    &size) != CL_SUCCESS)
        return;
    for (const cl_backend_info_kiln *info = backends; info < backends + size / sizeof *info; info++) {
        cJSON *backend = cli_json_append(list);
        cli_json_add_text(backend, "name", info->name);
        cli_json_add_text(backend, "state", info->state < KILN_COUNT(states) ? states[info->state] : "unknown");
        cJSON_AddNumberToObject(backend, "devices", info->num_devices);
        if (*info->reason)
            cli_json_add_text(backend, "reason", info->reason);
    }
}

static void add_platform_text(cJSON *object, const char *key, const struct kiln_icd_platform *platform,
                              cl_platform_info query)
{
    char *text = kiln_icd_platform_text(platform, query);
    cli_json_add_text(object, key, text ? text : "");
    free(text);
}

static void add_platform(cJSON *object, const struct kiln_icd_platform *platform)
{
    bool is_own = strcmp(platform->suffix, KILN_ICD_OWN_SUFFIX) == 0;
    add_platform_text(object, "name", platform, CL_PLATFORM_NAME);
    add_platform_text(object, "version", platform, CL_PLATFORM_VERSION);
    cli_json_add_text(object, "suffix", platform->suffix);
    cJSON_AddBoolToObject(object, "has_gpu", kiln_icd_platform_rank(platform) == KILN_ICD_HAS_GPU);
    add_devices(cJSON_AddArrayToObject(object, "devices"), platform, is_own);
    if (is_own)
        add_backends(cJSON_AddArrayToObject(object, "backends"), platform);
}

static void describe_vendor(cJSON *finding, const struct kiln_icd_vendors *set)
{
    const struct kiln_icd_vendor *vendor = &set->vendors[0];
    char *path =
        kiln_library_path_of(vendor->find_function ? (void *)vendor->find_function
                                                   : kiln_library_symbol(vendor->library, "clIcdGetPlatformIDsKHR"));
    doctor_set_status(finding, DOCTOR_OK);
    if (path)
        cli_json_add_text(finding, "path", path);
    free(path);
    cJSON *platforms = cJSON_AddArrayToObject(finding, "platforms");
    for (size_t i = 0; i < set->platform_count; i++)
        add_platform(cli_json_append(platforms), &set->platforms[i]);
}

/* False if the library does not claim to be a layer. It is not started, since there is nothing below it here. */
static bool describe_layer(cJSON *finding, const char *name)
{
    struct kiln_reason reason;
    struct kiln_library *library = kiln_icd_library_open(name, &reason);
    if (!library || !kiln_library_symbol(library, "clGetLayerInfo"))
        return false;
    bool usable = kiln_icd_layer_check(library, &reason);
    doctor_set_status(finding, usable ? DOCTOR_LAYER : DOCTOR_UNUSABLE);
    doctor_set(finding, "problem", "%s", usable ? "it is a layer, not a driver" : reason.text);
    doctor_set(finding, "fix",
               usable ? "name it in a .lay file or in OPENCL_LAYERS instead"
                      : "use a build of the layer that follows cl_loader_layers 1.0, or remove the entry");
    return true;
}

static void describe_refusal(cJSON *finding, const char *library, enum kiln_icd_outcome outcome, const char *problem)
{
    static const struct {
        enum doctor_status status;
        const char *fix;
    } refusals[] = {
        [KILN_ICD_DUPLICATE] = {DOCTOR_UNUSABLE, "update the driver"},
        [KILN_ICD_IS_LOADER] = {DOCTOR_LOADER, "name the vendor's own library instead, or remove the entry"},
        [KILN_ICD_NO_ENTRY_POINT] = {DOCTOR_NO_ENTRY_POINT,
                                     "name the vendor's ICD library instead, or remove the entry"},
        [KILN_ICD_NO_PLATFORM] = {DOCTOR_NO_PLATFORM, "check that its hardware is present, its kernel driver is loaded "
                                                      "and this user or container may open the device"},
        [KILN_ICD_UNUSABLE] = {DOCTOR_UNUSABLE, "update the driver, which does not follow cl_khr_icd"},
    };
    doctor_set(finding, "problem", "%s", problem);
    if (outcome == KILN_ICD_NOT_LOADED) {
        doctor_explain_load_error(finding, library, problem);
    } else if (outcome != KILN_ICD_NO_ENTRY_POINT || !describe_layer(finding, library)) {
        doctor_set_status(finding, refusals[outcome].status);
        doctor_set(finding, "fix", "%s", refusals[outcome].fix);
    }
}

void doctor_probe_here(const char *library)
{
    kiln_process_end_with_parent();
    static struct kiln_icd_vendors set;
    struct kiln_reason reason;
    cJSON *finding = cli_need(cJSON_CreateObject());
    enum kiln_icd_outcome outcome = kiln_icd_vendors_add(&set, library, &reason);
    if (outcome == KILN_ICD_ACCEPTED)
        describe_vendor(finding, &set);
    else
        describe_refusal(finding, library, outcome, reason.text);

    fputs(ANSWER_MARK, stdout);
    cli_json_print(finding);
    /* The driver's exit handlers have nothing to add. */
    _Exit(fflush(stdout) == 0 ? CLI_EXIT_OK : CLI_EXIT_FILE_ERROR);
}

static void describe_silence(const struct doctor *doctor, cJSON *finding, const struct kiln_process_result *result)
{
    doctor_set_status(finding, result->timed_out ? DOCTOR_HANG : DOCTOR_CRASH);
    if (result->timed_out)
        doctor_set(finding, "problem", "it gave no answer in %u s, and would hang any program", doctor->time_limit);
    else if (result->signal < 0)
        doctor_set(finding, "problem", "it raised exception 0x%X, and would crash any program",
                   (unsigned)result->signal);
    else if (result->signal)
        doctor_set(finding, "problem", "it crashed with signal %d, and would crash any program", result->signal);
    else
        doctor_set(finding, "problem", "it exited with status %d, and would end any program", result->exit_code);
    doctor_set(finding, "fix", "reinstall the driver, or remove the entry");

    enum { LAST_WORDS = 400 };
    struct kiln_span said = kiln_span_trim(kiln_span_of(result->errors));
    size_t shown = KILN_MIN(said.size, LAST_WORDS);
    if (shown)
        doctor_set(finding, "output", "%.*s", (int)shown, (const char *)said.data + said.size - shown);
}

/* NULL if the child gave none. What the driver printed before it may hold any byte, and the answer holds no zero. */
static cJSON *parse_answer(const struct kiln_process_result *result)
{
    const char *text = result->output + result->output_size;
    while (text > result->output && text[-1])
        text--;
    const char *mark = strstr(text, ANSWER_MARK);
    return mark ? cJSON_Parse(mark + strlen(ANSWER_MARK)) : NULL;
}

void doctor_probe(const struct doctor *doctor, const char *library, cJSON *finding)
{
    char *self = kiln_library_path_of(&cli_doctor);
    const char *const argv[] = {self ? self : "kiln", "doctor", "--probe", library, NULL};
    struct kiln_process process = {.argv = argv, .time_limit = doctor->time_limit * KILN_NS_PER_SECOND};
    struct kiln_process_result result;
    int error = kiln_process_run(&process, &result);
    if (error)
        exit(cli_error(CLI_EXIT_FILE_ERROR, "cannot start %s to try %s: %s", argv[0], library, strerror(error)));
    free(self);

    cJSON *answer = parse_answer(&result);
    if (!cJSON_IsObject(answer))
        describe_silence(doctor, finding, &result);
    else
        for (const cJSON *member = answer->child; member; member = member->next)
            cJSON_AddItemToObject(finding, member->string, cli_need(cJSON_Duplicate(member, true)));
    cJSON_Delete(answer);
    kiln_process_result_finish(&result);
}
