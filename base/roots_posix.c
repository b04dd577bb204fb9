#include "base/roots.h"

void kiln_roots_installed(struct kiln_strings *roots)
{
    kiln_strings_add(roots, "/opt/rocm");
    kiln_roots_releases("/opt", "rocm", roots);
}

void kiln_roots_of_system(struct kiln_strings *roots)
{
    kiln_strings_add(roots, "/usr/local");
    kiln_strings_add(roots, "/usr");
}
