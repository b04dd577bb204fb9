/*
 * For programs that end without hsa_shut_down. ROCr keeps its only pointers to some objects in GPU memory, where
 * LeakSanitizer does not look.
 */
#include "base/macros.h"

KILN_EXPORT const char *__lsan_default_suppressions(void)
{
    return "leak:libhsa-runtime64.so\nleak:libhsakmt.so\n";
}
