/* A GPU's driver registers itself as it is installed. Kiln comes as a zip, so it is the one that may be left out. */
#include <stdlib.h>
#include <string.h>

#include "base/layout.h"
#include "icd/registry_windows.h"
#include "icd/system.h"
#include "os/file.h"
#include "tools/kiln/cli.h"
#include "tools/kiln/doctor/doctor.h"

static bool is_registered(const cJSON *report, const char *library)
{
    DOCTOR_EACH (vendor, report, "vendors")
        if (strcmp(doctor_text(vendor, "source"), KILN_ICD_VENDORS_KEY) == 0 &&
            strcmp(doctor_text(vendor, "path"), library) == 0)
            return true;
    return false;
}

void doctor_examine_unregistered_drivers(const struct doctor *doctor)
{
    cJSON *findings = cJSON_AddArrayToObject(doctor->report, "unregistered");
    char *library = cli_need(kiln_layout_library(kiln_icd_system.platform_library));
    if (kiln_file_exists(library) && !is_registered(doctor->report, library)) {
        cJSON *finding = cli_json_append(findings);
        cli_json_add_text(finding, "library", library);
        doctor_set_status(finding, DOCTOR_UNREGISTERED);
        doctor_set(finding, "note",
                   "only the OpenCL.dll beside it finds it; for any other, run this as an administrator");
        doctor_set(finding, "fix", "reg add " KILN_ICD_VENDORS_KEY " /v \"%s\" /t REG_DWORD /d 0 /f", library);
    }
    free(library);
}
