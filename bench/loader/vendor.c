/* A vendor that does nothing, so that only the loader is measured. */
#include <string.h>

#include "base/entry_points.h"
#include "base/macros.h"

static const union kiln_dispatch table;
static struct {
    const union kiln_dispatch *dispatch;
} object = {&table};

static cl_int CL_API_CALL list_platforms(cl_uint capacity, cl_platform_id *out_platforms, cl_uint *out_count)
{
    if (capacity)
        *out_platforms = (cl_platform_id)&object;
    if (out_count)
        *out_count = 1;
    return CL_SUCCESS;
}

/* One text will do as the extension list, the suffix and the name. */
static cl_int CL_API_CALL get_info(cl_platform_id platform, cl_platform_info query, size_t capacity, void *out_value,
                                   size_t *out_size)
{
    (void)platform, (void)query;
    static const char text[] = "cl_khr_icd";
    if (capacity >= sizeof text)
        memcpy(out_value, text, sizeof text);
    if (out_size)
        *out_size = sizeof text;
    return CL_SUCCESS;
}

static cl_int CL_API_CALL succeed(void)
{
    return CL_SUCCESS;
}

static const union kiln_dispatch table = {
    .slots =
        {
            [KILN_SLOT_clGetPlatformInfo] = (kiln_function)get_info,
            [KILN_SLOT_clGetDeviceIDs] = (kiln_function)succeed,
            [KILN_SLOT_clFlush] = (kiln_function)succeed,
            [KILN_SLOT_clSetKernelArg] = (kiln_function)succeed,
            [KILN_SLOT_clEnqueueNDRangeKernel] = (kiln_function)succeed,
        },
};

KILN_EXPORT void *CL_API_CALL clGetExtensionFunctionAddress(const char *name)
{
    if (strcmp(name, "clIcdGetPlatformIDsKHR") == 0)
        return (void *)list_platforms;
    return strcmp(name, "clGetPlatformInfo") == 0 ? (void *)get_info : NULL;
}
