#include "icd/answers.h"

#include <string.h>

#include "base/answer.h"
#include "base/text.h"
#include "icd/exports.h"
#include "icd/loader.h"

cl_int CL_API_CALL kiln_icd_get_platform_ids(cl_uint capacity, cl_platform_id *out_platforms, cl_uint *out_count)
{
    if (out_platforms ? !capacity : !out_count)
        return CL_INVALID_VALUE;
    cl_uint count = kiln_icd_loader.listed_count;
    for (cl_uint i = 0; out_platforms && i < KILN_MIN(capacity, count); i++)
        out_platforms[i] = kiln_icd_loader.listed[i]->id;
    /* A program that ignores the error then fails cleanly in its next call, as it does on Khronos' loader. */
    if (out_platforms && !count)
        out_platforms[0] = NULL;
    if (out_count)
        *out_count = count;
    return count ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}

cl_int CL_API_CALL kiln_icd_unload_compiler(void)
{
    return CL_SUCCESS;
}

/* cl_loader_info */
static cl_int CL_API_CALL get_loader_info(cl_icdl_info query, size_t capacity, void *out_value, size_t *out_size)
{
    static const char *const answers[] = {
        [CL_ICDL_OCL_VERSION] = "OpenCL 3.1",
        [CL_ICDL_VERSION] = KILN_VERSION,
        [CL_ICDL_NAME] = "Kiln OpenCL ICD Loader",
        [CL_ICDL_VENDOR] = "Kiln",
    };
    if (query >= KILN_COUNT(answers) || !answers[query])
        return CL_INVALID_VALUE;
    return kiln_answer(answers[query], strlen(answers[query]) + 1, capacity, out_value, out_size);
}

static bool some_vendor_has(enum kiln_slot slot)
{
    for (cl_uint i = 0; i < kiln_icd_loader.listed_count; i++)
        if (kiln_icd_loader.listed[i]->table.functions.slots[slot])
            return true;
    return false;
}

/* An extension function that has a slot works on every platform, so the loader gives its own. */
static void *loader_function(const char *name)
{
    if (strcmp(name, "clGetICDLoaderInfoOCLICD") == 0)
        return (void *)get_loader_info;
    bool is_extension = kiln_ends_with(name, "KHR") || kiln_ends_with(name, "EXT") || strstr(name, "GL");
    bool is_direct3d = strstr(name, "D3D") || strstr(name, "DX9");
    for (enum kiln_slot slot = 0; is_extension && slot < KILN_SLOT_COUNT; slot++)
        if (strcmp(name, kiln_icd_slot_name(slot)) == 0)
            return is_direct3d && !some_vendor_has(slot) ? NULL : (void *)kiln_icd_export(slot);
    return NULL;
}

void *CL_API_CALL kiln_icd_get_extension_function(const char *name)
{
    if (!name)
        return NULL;
    void *function = loader_function(name);
    for (cl_uint i = 0; !function && i < kiln_icd_loader.listed_count; i++) {
        const struct kiln_icd_platform *platform = kiln_icd_loader.listed[i];
        if (platform->vendor->find_function && kiln_ends_with(name, platform->suffix))
            function = platform->vendor->find_function(name);
    }
    return function;
}

void *CL_API_CALL kiln_icd_get_platform_extension_function(cl_platform_id id, const char *name)
{
    if (!name)
        return NULL;
    void *function = loader_function(name);
    const struct kiln_icd_platform *platform = id ? kiln_icd_listed_platform(id) : kiln_icd_loader.default_platform;
    if (function || !platform)
        return function;
    if (platform->table.functions.clGetExtensionFunctionAddressForPlatform)
        return platform->table.functions.clGetExtensionFunctionAddressForPlatform(platform->id, name);
    /* Before OpenCL 1.2 there was only the library's own look-up. */
    return platform->vendor->find_function ? platform->vendor->find_function(name) : NULL;
}
