#include "tools/kiln/cli.h"
#include "tools/kiln/doctor/doctor.h"

enum { JSON, TIMEOUT, PROBE };
static const struct cli_option options[] = {
    [JSON] = {"--json", NULL, "Print JSON."},
    [TIMEOUT] = {"--timeout", "SECONDS", "How long a driver may take to start (default 10)."},
    [PROBE] = {"--probe", "LIBRARY", "Try one driver in this very process, as for a debugger."},
};

/* Having no GPU is no problem. Having no platform, or no way to compile, is. */
static int count_problems(const cJSON *report)
{
    const cJSON *kiln = cJSON_GetObjectItem(report, "kiln");
    int count = doctor_severity(cJSON_GetObjectItem(kiln, "platform")) == DOCTOR_ERROR;
    DOCTOR_EACH (vendor, report, "vendors")
        count += doctor_severity(vendor) == DOCTOR_ERROR;
    DOCTOR_EACH (layer, report, "layers")
        count += doctor_severity(layer) == DOCTOR_ERROR;
    DOCTOR_EACH (setting, kiln, "settings")
        count += cJSON_HasObjectItem(setting, "problem");

    bool can_build = false;
    DOCTOR_EACH (target, kiln, "targets")
        can_build = can_build || cJSON_IsTrue(cJSON_GetObjectItem(target, "buildable"));
    return count + !can_build + !cJSON_GetArraySize(cJSON_GetObjectItem(report, "platform_order"));
}

static int run(struct cli_arguments *arguments)
{
    struct doctor doctor = {.time_limit = 10};
    bool json = false;
    const char *value;
    for (int option; (option = cli_next(arguments, &value)) != CLI_END;) {
        if (option == JSON)
            json = true;
        else if (option == TIMEOUT)
            doctor.time_limit = cli_number(arguments, "--timeout", value);
        else if (option == PROBE)
            doctor_probe_here(value);
        else
            cli_usage_error(arguments, "\"%s\" is not expected", value);
    }

    doctor.report = cli_need(cJSON_CreateObject());
    doctor_examine_registry(&doctor);
    doctor_examine_unregistered_drivers(&doctor);
    doctor_examine_own_state(&doctor);
    int problems = count_problems(doctor.report);
    cJSON_AddNumberToObject(doctor.report, "problems", problems);

    if (json) {
        cli_json_print(doctor.report);
    } else {
        doctor_print(doctor.report);
        cJSON_Delete(doctor.report);
    }
    return problems ? CLI_EXIT_FAILED : CLI_EXIT_OK;
}

const struct cli_command cli_doctor = {
    .name = "doctor",
    .operands = "",
    .summary = "Explain which platforms are found, and why others are not",
    .description =
        "Lists each place that the loader searches and each vendor there, with what became of it and the fix. "
        "Each is tried in a process of its own.\n"
        "It goes on to drivers that are installed but not registered, and to Kiln's own settings, backends, "
        "device files and toolchain.",
    .options = options,
    .option_count = KILN_COUNT(options),
    .run = run,
};
