#include "tests/windows/programs/vendor.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <windows.h>

#include "base/answer.h"
#include "base/macros.h"

KILN_EXPORT struct vendor_state vendor_state;
static char name[MAX_PATH];
static union kiln_dispatch table;

#define ENTRY(function, ...)                                                                                           \
    static uint64_t record_##function(ANY_PARAMETERS)                                                                  \
    {                                                                                                                  \
        const uint64_t arguments[] = {a, b, c, d, e, f, g, h, i, j, k, l, m, n};                                       \
        memcpy(vendor_state.arguments, arguments, sizeof arguments);                                                   \
        vendor_state.slot = KILN_SLOT_##function;                                                                      \
        return VENDOR_RESULT(KILN_SLOT_##function);                                                                    \
    }
#include "base/entry_points.def"
#undef ENTRY

/* Volatile, so that the compiler does not look through a call whose type is not that of the function. */
static const volatile union kiln_dispatch recorders = {.slots = {
#define ENTRY(function, ...) (kiln_function) record_##function,
#include "base/entry_points.def"
#undef ENTRY
                                                       }};

static cl_int get_platform_info(cl_platform_id platform, cl_platform_info query, size_t capacity, void *out_value,
                                size_t *out_size)
{
    if (vendor_state.records_everything)
        return recorders.clGetPlatformInfo(platform, query, capacity, out_value, out_size);
    return kiln_answer(name, strlen(name) + 1, capacity, out_value, out_size);
}

static cl_int get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id *out_devices,
                             cl_uint *out_count)
{
    return vendor_state.records_everything ? recorders.clGetDeviceIDs(platform, type, capacity, out_devices, out_count)
                                           : CL_DEVICE_NOT_FOUND;
}

static cl_int list_platforms(cl_uint capacity, cl_platform_id *out_platforms, cl_uint *out_count)
{
    if (strcmp(name, "crash") == 0)
        ExitProcess(EXCEPTION_ACCESS_VIOLATION);
    if (strcmp(name, "hang") == 0)
        Sleep(INFINITE);
    if (capacity)
        *out_platforms = (cl_platform_id)vendor_state.objects;
    if (out_count)
        *out_count = 1;
    return CL_SUCCESS;
}

KILN_EXPORT void *vendor_function(const char *wanted)
{
    return strcmp(wanted, "clIcdGetPlatformIDsKHR") == 0 ? (void *)list_platforms : NULL;
}

KILN_EXPORT void *clGetExtensionFunctionAddress(const char *wanted)
{
    return vendor_function(wanted);
}

KILN_EXPORT cl_int clGetLayerInfo(cl_layer_info query, size_t capacity, void *out_value, size_t *out_size)
{
    (void)query;
    cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    return kiln_answer(&version, sizeof version, capacity, out_value, out_size);
}

KILN_EXPORT cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *below, cl_uint *out_count,
                               const cl_icd_dispatch **out_table)
{
    printf("layer %s\n", name);
    *out_count = count;
    *out_table = below;
    return CL_SUCCESS;
}

BOOL WINAPI DllMain(HINSTANCE module, DWORD reason, void *reserved)
{
    (void)reserved;
    char path[MAX_PATH];
    if (reason != DLL_PROCESS_ATTACH || !GetModuleFileNameA(module, path, sizeof path))
        return TRUE;
    _splitpath(path, NULL, NULL, name, NULL);
    table = recorders;
    table.clGetPlatformInfo = get_platform_info;
    table.clGetDeviceIDs = get_device_ids;
    for (size_t i = 0; i < KILN_COUNT(vendor_state.objects); i++)
        vendor_state.objects[i] = &table;
    return TRUE;
}
