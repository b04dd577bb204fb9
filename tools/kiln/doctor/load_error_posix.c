/* The dynamic linker's messages read "FILE: WHAT", where FILE may be the library or anything that it needs. */
#include <elf.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "os/file.h"
#include "os/path.h"
#include "tools/kiln/doctor/doctor.h"

/* The machine field lies at the same place in both ELF classes. */
static bool read_elf_header(const char *path, Elf32_Ehdr *out_header)
{
    struct kiln_file_info info;
    FILE *file = kiln_file_inspect(path, &info) == 0 && info.kind == KILN_FILE_REGULAR ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    bool is_elf = fread(out_header, sizeof *out_header, 1, file) == 1 && memcmp(out_header, ELFMAG, SELFMAG) == 0;
    fclose(file);
    return is_elf;
}

/* The dynamic linker reports a library for another processor as not being there. */
static bool is_for_another_machine(const char *library)
{
    Elf32_Ehdr theirs, ours;
    return kiln_path_name(library) != library && read_elf_header(library, &theirs) &&
           read_elf_header("/proc/self/exe", &ours) &&
           (theirs.e_machine != ours.e_machine || theirs.e_ident[EI_CLASS] != ours.e_ident[EI_CLASS]);
}

void doctor_explain_load_error(cJSON *finding, const char *library, const char *error)
{
    const char *not_found = strstr(error, ": cannot open shared object file: No");
    bool is_about_library = kiln_starts_with(error, library) && error[strlen(library)] == ':';

    if (is_for_another_machine(library) || (is_about_library && strstr(error, "wrong ELF class"))) {
        doctor_set_status(finding, DOCTOR_WRONG_ARCHITECTURE);
        doctor_set(finding, "problem", "it is built for another processor or word size than this %zu-bit program",
                   8 * sizeof(void *));
        doctor_set(finding, "fix", "install the driver's build for this architecture");
    } else if (not_found && is_about_library) {
        doctor_set_status(finding, DOCTOR_MISSING_FILE);
        doctor_set(finding, "fix", "install the driver, give the library's full path, or remove the entry");
    } else if (not_found) {
        doctor_set_status(finding, DOCTOR_MISSING_DEPENDENCY);
        doctor_set(finding, "fix", "install %.*s, or add its folder to LD_LIBRARY_PATH", (int)(not_found - error),
                   error);
    } else if (strstr(error, "undefined symbol") || strstr(error, "not found (required by") ||
               strstr(error, "wrong ELF class")) {
        doctor_set_status(finding, DOCTOR_MISSING_DEPENDENCY);
        doctor_set(finding, "fix",
                   "install the versions of its dependencies that it was built for; `ldd -r` lists them");
    } else {
        doctor_set_status(finding, DOCTOR_NOT_LOADABLE);
        doctor_set(finding, "fix", "name a shared library that this user can read, or remove the entry");
    }
}
