/* A vendor that loads only if vendor.dll can be found. */
#include "base/macros.h"

void *vendor_function(const char *wanted);

KILN_EXPORT void *clGetExtensionFunctionAddress(const char *wanted)
{
    return vendor_function(wanted);
}
