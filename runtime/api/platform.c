#include "runtime/platform.h"

#include <CL/cl_ext_kiln.h>
#include <stdio.h>
#include <string.h>

#include "base/settings.h"
#include "runtime/api/device_list.h"
#include "runtime/api/versions.h"
#include "runtime/error.h"

/* NULL stands for the default platform, which to its own library is this one. */
static cl_int check_platform(cl_platform_id handle)
{
    return !handle || handle == kiln_platform_handle() ? CL_SUCCESS : kiln_fail_handle(CL_INVALID_PLATFORM, handle);
}

static cl_int check_list(cl_uint capacity, const void *items, const cl_uint *out_count)
{
    if (items && !capacity)
        return kiln_fail(CL_INVALID_VALUE, "the list has room for nothing");
    if (!items && !out_count)
        return kiln_fail(CL_INVALID_VALUE, "neither the list nor its length is asked for");
    return CL_SUCCESS;
}

cl_int CL_API_CALL clGetPlatformIDs(cl_uint capacity, cl_platform_id *platforms, cl_uint *out_count)
{
    cl_int code = check_list(capacity, platforms, out_count);
    if (code)
        return code;
    if (platforms)
        platforms[0] = kiln_platform_handle();
    if (out_count)
        *out_count = 1;
    return CL_SUCCESS;
}

KILN_EXPORT cl_int CL_API_CALL clIcdGetPlatformIDsKHR(cl_uint capacity, cl_platform_id *platforms, cl_uint *out_count)
{
    return clGetPlatformIDs(capacity, platforms, out_count);
}

static bool speaks_as_amd(void)
{
    enum { IDENTITY_KILN, IDENTITY_AMD };
    return kiln_setting_value(KILN_SETTING_IDENTITY) == IDENTITY_AMD;
}

static cl_int reply_backends(struct kiln_query query)
{
    static const cl_backend_state_kiln states[] = {
        [KILN_BACKEND_NOT_BUILT] = CL_BACKEND_NOT_BUILT_KILN,
        [KILN_BACKEND_NOT_CHOSEN] = CL_BACKEND_NOT_CHOSEN_KILN,
        [KILN_BACKEND_FAILED] = CL_BACKEND_FAILED_KILN,
        [KILN_BACKEND_STARTED] = CL_BACKEND_STARTED_KILN,
    };
    const struct kiln_backend_report *reports = kiln_platform_backends();
    cl_backend_info_kiln infos[KILN_ROUTE_COUNT] = {0};
    for (size_t i = 0; i < KILN_ROUTE_COUNT; i++) {
        snprintf(infos[i].name, sizeof infos[i].name, "%s", reports[i].name);
        infos[i].state = states[reports[i].state];
        infos[i].num_devices = reports[i].gpu_count;
        snprintf(infos[i].reason, sizeof infos[i].reason, "%s", reports[i].reason.text);
    }
    return kiln_reply(query, infos, sizeof infos);
}

KILN_EXPORT cl_int CL_API_CALL clGetPlatformInfo(cl_platform_id handle, cl_platform_info name, size_t capacity,
                                                 void *value, size_t *out_size)
{
    cl_int code = check_platform(handle);
    if (code)
        return code;
    struct kiln_query query = {capacity, value, out_size};
    switch (name) {
    case CL_PLATFORM_NAME:
        return kiln_reply_string(query, speaks_as_amd() ? "AMD Accelerated Parallel Processing" : "Kiln");
    case CL_PLATFORM_VENDOR:
        return kiln_reply_string(query, speaks_as_amd() ? KILN_AMD_VENDOR : "Kiln");
    case CL_PLATFORM_PROFILE:
        return kiln_reply_string(query, "FULL_PROFILE");
    case CL_PLATFORM_VERSION:
        return kiln_reply_string(query, KILN_VERSION_STRING);
    case CL_PLATFORM_NUMERIC_VERSION:
        return KILN_REPLY(query, cl_version, CL_MAKE_VERSION(3, 0, 0));
    case CL_PLATFORM_EXTENSIONS:
        return kiln_reply_extensions(query, NULL, KILN_LIST_NAMES);
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION:
        return kiln_reply_extensions(query, NULL, KILN_LIST_VERSIONS);
    case CL_PLATFORM_HOST_TIMER_RESOLUTION:
        return KILN_REPLY(query, cl_ulong, 1);
    case CL_PLATFORM_ICD_SUFFIX_KHR:
        return kiln_reply_string(query, "KILN");
    case CL_PLATFORM_BACKENDS_KILN:
        return reply_backends(query);
    default:
        return kiln_reply_unknown(name);
    }
}

cl_int CL_API_CALL clGetDeviceIDs(cl_platform_id handle, cl_device_type type, cl_uint capacity, cl_device_id *devices,
                                  cl_uint *out_count)
{
    cl_int code = check_platform(handle);
    if (code || (code = check_list(capacity, devices, out_count)))
        return code;

    struct kiln_device_list list;
    code = kiln_devices_of_type(type, false, &list);
    for (cl_uint i = 0; devices && i < KILN_MIN(capacity, list.count); i++)
        devices[i] = kiln_device_handle(list.items[i]);
    if (out_count)
        *out_count = list.count;
    return code;
}

KILN_EXPORT void *CL_API_CALL clGetExtensionFunctionAddress(const char *name)
{
    /* ocl-icd asks for clGetPlatformInfo in this way before it trusts the dispatch table. */
    if (name && strcmp(name, "clGetPlatformInfo") == 0)
        return (void *)clGetPlatformInfo;
    if (name && strcmp(name, "clIcdGetPlatformIDsKHR") == 0)
        return (void *)clIcdGetPlatformIDsKHR;
    if (name && strcmp(name, "clGetKernelSubGroupInfoKHR") == 0)
        return (void *)clGetKernelSubGroupInfoKHR;
    return NULL;
}

void *CL_API_CALL clGetExtensionFunctionAddressForPlatform(cl_platform_id handle, const char *name)
{
    return check_platform(handle) ? NULL : clGetExtensionFunctionAddress(name);
}

/* Both are hints, and the compiler is in another process. */
cl_int CL_API_CALL clUnloadPlatformCompiler(cl_platform_id handle)
{
    return check_platform(handle);
}

cl_int CL_API_CALL clUnloadCompiler(void)
{
    return CL_SUCCESS;
}
