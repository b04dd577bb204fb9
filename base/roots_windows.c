/* Only under Program Files: any user can make a folder such as C:\opt or C:\usr, and put a compiler there. */
#include "base/roots.h"

#include <stdlib.h>

#include "os/environment.h"
#include "os/path.h"

static char *in_program_files(const char *name)
{
    const char *programs = kiln_environment_get("ProgramFiles");
    return programs && kiln_path_is_absolute(programs) ? kiln_format("%s\\%s", programs, name) : NULL;
}

void kiln_roots_installed(struct kiln_strings *roots)
{
    char *hip_sdks = in_program_files("AMD\\ROCm");
    if (hip_sdks)
        kiln_roots_releases(hip_sdks, "", roots);
    free(hip_sdks);
}

void kiln_roots_of_system(struct kiln_strings *roots)
{
    char *llvm = in_program_files("LLVM");
    if (llvm)
        kiln_strings_adopt(roots, llvm);
}
