#pragma once

#include "tools/kiln/doctor/report.h"

struct doctor {
    cJSON *report;
    unsigned time_limit; /* seconds for each library */
};

/* Each adds its members to the report. Unregistered drivers come after the registry, which they are checked against. */
void doctor_examine_registry(const struct doctor *doctor);
void doctor_examine_own_state(const struct doctor *doctor);
void doctor_print(const cJSON *report);

/* Loads `library` in this process and prints what became of it. */
_Noreturn void doctor_probe_here(const char *library);
/* Has a child process do that, and adds its answer to `finding`: a status, and a problem and fix or the platforms. */
void doctor_probe(const struct doctor *doctor, const char *library, cJSON *finding);

/* The rest have one file for each operating system. */
void doctor_examine_unregistered_drivers(const struct doctor *doctor);
void doctor_examine_device_nodes(cJSON *nodes);
/* Sets the status and the fix from the system's reason for not loading `library`. */
void doctor_explain_load_error(cJSON *finding, const char *library, const char *error);
