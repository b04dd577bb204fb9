/*
 * A layer, copied under many names, that prints what happens to it. It intercepts only clFlush. Built with OLD_LAYER it
 * has only clInitLayer. Named `future` it is written for another interface, and named `failing` it does not start.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "base/entry_points.h"
#include "base/macros.h"

static const union kiln_dispatch *below;

static const char *own_name(void)
{
    Dl_info self;
    dladdr(&below, &self);
    return basename(self.dli_fname);
}

static cl_int CL_API_CALL flush(cl_command_queue queue)
{
    printf("%s: clFlush\n", own_name());
    return below->clFlush(queue);
}

static cl_int CL_API_CALL beyond_the_count(cl_command_queue queue)
{
    (void)queue;
    return CL_INVALID_VALUE;
}

KILN_EXPORT cl_int CL_API_CALL clGetLayerInfo(cl_layer_info query, size_t capacity, void *out_value, size_t *out_size)
{
    (void)out_size;
    if (query != CL_LAYER_API_VERSION || capacity < sizeof(cl_layer_api_version))
        return CL_INVALID_VALUE;
    *(cl_layer_api_version *)out_value = strstr(own_name(), "future") ? 200 : CL_LAYER_API_VERSION_100;
    return CL_SUCCESS;
}

static cl_int start(const char *entry, const cl_icd_dispatch *target, cl_uint *out_count,
                    const cl_icd_dispatch **out_table)
{
    static const union kiln_dispatch table = {.clFlush = flush, .clFinish = beyond_the_count};
    if (strstr(own_name(), "failing"))
        return CL_OUT_OF_RESOURCES;
    below = (const void *)target;
    *out_count = KILN_SLOT_clFlush + 1;
    *out_table = (const void *)&table;

    cl_uint platforms = 0;
    below->clGetPlatformIDs(0, NULL, &platforms);
    printf("%s: %s, platforms: %u\n", own_name(), entry, platforms);
    return CL_SUCCESS;
}

KILN_EXPORT cl_int CL_API_CALL clInitLayer(cl_uint count, const cl_icd_dispatch *target, cl_uint *out_count,
                                           const cl_icd_dispatch **out_table)
{
    (void)count;
    return start(__func__, target, out_count, out_table);
}

#ifndef OLD_LAYER
KILN_EXPORT cl_int CL_API_CALL clInitLayerWithProperties(cl_uint count, const cl_icd_dispatch *target,
                                                         cl_uint *out_count, const cl_icd_dispatch **out_table,
                                                         const cl_layer_properties *properties)
{
    (void)count, (void)properties;
    return start(__func__, target, out_count, out_table);
}

KILN_EXPORT cl_int CL_API_CALL clDeinitLayer(void)
{
    printf("%s: clDeinitLayer, below: %d\n", own_name(),
           below->clGetPlatformInfo(NULL, CL_PLATFORM_NAME, 0, NULL, NULL));
    return CL_SUCCESS;
}
#endif
