/* Drivers that are installed but that nothing registers. Container runtimes mount NVIDIA's without its .icd file. */
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "icd/system.h"
#include "icd/variables.h"
#include "os/file.h"
#include "os/path.h"
#include "tools/kiln/doctor/doctor.h"

static const struct known_driver {
    const char *file;         /* the name that its own package gives the .icd file */
    const char *libraries[3]; /* where it may be, the likeliest first; all have one file name */
} known_drivers[] = {
    {"nvidia.icd", {"libnvidia-opencl.so.1", "/usr/local/nvidia/lib64/libnvidia-opencl.so.1"}},
    {"amdocl64.icd", {"libamdocl64.so", "/opt/rocm/lib/libamdocl64.so", "/opt/rocm/opencl/lib/libamdocl64.so"}},
    {"intel.icd",
     {"libigdrcl.so", "/usr/lib/x86_64-linux-gnu/intel-opencl/libigdrcl.so", "/usr/lib64/intel-opencl/libigdrcl.so"}},
    {"intel64.icd", {"libintelocl.so"}},
    {"mesa.icd", {"libMesaOpenCL.so.1"}},
    {"rusticl.icd", {"libRusticlOpenCL.so.1"}},
    {"pocl.icd", {"libpocl.so.2"}},
};

/* By the start of the file name, as an entry may give a longer version number. */
static bool is_registered(const cJSON *report, const struct known_driver *driver)
{
    DOCTOR_EACH (vendor, report, "vendors") {
        const char *name = kiln_path_name(doctor_text(vendor, "library"));
        const char *real_name = kiln_path_name(doctor_text(vendor, "path"));
        if ((kiln_starts_with(name, driver->libraries[0]) || kiln_starts_with(real_name, driver->libraries[0])) &&
            doctor_status(vendor) != DOCTOR_MISSING_FILE)
            return true;
    }
    return false;
}

static void add_quoted(struct kiln_text *line, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+";
    const char *quote = word[strspn(word, plain)] ? "'" : "";
    kiln_text_add(line, quote);
    for (; *word; word++)
        kiln_text_append(line, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    kiln_text_add(line, quote);
}

static void add_command_to_write(struct kiln_text *line, const char *folder, const char *file, const char *library)
{
    const char *sudo = geteuid() == 0 || access(folder, W_OK) == 0 ? "" : "sudo ";
    if (!kiln_folder_exists(folder))
        kiln_text_printf(line, "%smkdir -p %s && ", sudo, folder);
    kiln_text_printf(line, "echo %s | %stee ", library, sudo);
    add_quoted(line, folder);
    kiln_text_printf(line, "%s%s", kiln_ends_with(folder, "/") ? "" : "/", file);
}

/* A shell command that names the library where the loader is looking. */
static void set_registering_line(cJSON *finding, const struct known_driver *driver, const char *library)
{
    enum kiln_icd_variable variable =
        kiln_icd_variable(KILN_OCL_ICD_VENDORS) ? KILN_OCL_ICD_VENDORS : KILN_OPENCL_VENDOR_PATH;
    const char *place = kiln_icd_variable(variable);
    if (place)
        doctor_set(finding, "note", "%s is set, and takes the place of %s", kiln_icd_variable_names[variable],
                   kiln_icd_system.vendor_folder);

    struct kiln_text line = {0};
    if (!place || kiln_folder_exists(place))
        add_command_to_write(&line, place ? place : kiln_icd_system.vendor_folder, driver->file, library);
    else
        kiln_text_printf(&line, "export OCL_ICD_FILENAMES=\"${OCL_ICD_FILENAMES:+$OCL_ICD_FILENAMES:}%s\"", library);
    doctor_set(finding, "fix", "%s", kiln_text_string(&line));
    kiln_text_finish(&line);
}

/* False if the library is not there. */
static bool try_library(const struct doctor *doctor, const struct known_driver *driver, const char *library,
                        cJSON *findings)
{
    if (kiln_path_is_absolute(library) && !kiln_file_exists(library))
        return false;
    cJSON *finding = cli_json_append(findings);
    cli_json_add_text(finding, "library", library);
    doctor_probe(doctor, library, finding);

    enum doctor_status status = doctor_status(finding);
    if (status == DOCTOR_MISSING_FILE || status == DOCTOR_WRONG_ARCHITECTURE) {
        cJSON_Delete(cJSON_DetachItemViaPointer(findings, finding));
        return false;
    }
    /* Registering one of these would take every program down with it. */
    if (status == DOCTOR_CRASH || status == DOCTOR_HANG) {
        doctor_set(finding, "fix", "reinstall the driver before you register it");
        return true;
    }
    doctor_set_status(finding, DOCTOR_UNREGISTERED);
    set_registering_line(finding, driver, library);
    return true;
}

void doctor_examine_unregistered_drivers(const struct doctor *doctor)
{
    cJSON *findings = cJSON_AddArrayToObject(doctor->report, "unregistered");
    for (const struct known_driver *driver = known_drivers; driver < known_drivers + KILN_COUNT(known_drivers);
         driver++) {
        bool settled = is_registered(doctor->report, driver);
        for (size_t i = 0; !settled && i < KILN_COUNT(driver->libraries) && driver->libraries[i]; i++)
            settled = try_library(doctor, driver, driver->libraries[i], findings);
    }
}
