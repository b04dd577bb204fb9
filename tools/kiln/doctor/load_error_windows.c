/* The reasons of os/library_windows.c end in "(Windows error N)". */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/common_windows.h"
#include "os/console.h"
#include "os/path.h"
#include "tools/kiln/doctor/doctor.h"

/* Windows gives one error for a DLL of another processor and for a file that is no DLL at all. */
static bool is_executable_image(const char *library)
{
    char *found = kiln_path_is_absolute(library) ? NULL : kiln_path_search(library);
    FILE *file = kiln_stream_open(found ? found : library, "rb");
    free(found);
    if (!file)
        return false;
    IMAGE_DOS_HEADER header;
    bool is_image = fread(&header, sizeof header, 1, file) == 1 && header.e_magic == IMAGE_DOS_SIGNATURE;
    fclose(file);
    return is_image;
}

void doctor_explain_load_error(cJSON *finding, const char *library, const char *error)
{
    const char *last_word = strrchr(error, ' ');
    unsigned long code = last_word ? strtoul(last_word, NULL, 10) : 0;
    if (code == ERROR_FILE_NOT_FOUND) {
        doctor_set_status(finding, DOCTOR_MISSING_FILE);
        doctor_set(finding, "fix", "give the DLL's full path, put its folder on PATH, or remove the entry");
    } else if (code == ERROR_MOD_NOT_FOUND || code == ERROR_PROC_NOT_FOUND) {
        doctor_set_status(finding, DOCTOR_MISSING_DEPENDENCY);
        doctor_set(finding, "fix", "put the DLLs that it was built for beside it or on PATH");
    } else if (code == ERROR_BAD_EXE_FORMAT && is_executable_image(library)) {
        doctor_set_status(finding, DOCTOR_WRONG_ARCHITECTURE);
        doctor_set(finding, "fix", "install the driver's 64-bit build; a 32-bit one belongs under WOW6432Node");
    } else {
        doctor_set_status(finding, DOCTOR_NOT_LOADABLE);
        doctor_set(finding, "fix", "name a DLL that this user can read, or remove the entry");
    }
}
