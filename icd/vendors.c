#include "icd/vendors.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "icd/system.h"
#include "icd/variables.h"
#include "os/file.h"
#include "os/path.h"

char *kiln_icd_platform_text(const struct kiln_icd_platform *platform, cl_platform_info query)
{
    const union kiln_dispatch *call = &platform->table.functions;
    size_t size = 0;
    if (call->clGetPlatformInfo(platform->id, query, 0, NULL, &size) != CL_SUCCESS)
        return NULL;
    char *text = calloc(size + 1, 1);
    if (text && size && call->clGetPlatformInfo(platform->id, query, size, text, NULL) != CL_SUCCESS) {
        free(text);
        return NULL;
    }
    return text;
}

cl_uint kiln_icd_platform_device_count(const struct kiln_icd_platform *platform, cl_device_type type)
{
    const union kiln_dispatch *call = &platform->table.functions;
    cl_uint count = 0;
    return call->clGetDeviceIDs && call->clGetDeviceIDs(platform->id, type, 0, NULL, &count) == CL_SUCCESS ? count : 0;
}

enum kiln_icd_rank kiln_icd_platform_rank(const struct kiln_icd_platform *platform)
{
    if (kiln_icd_platform_device_count(platform, CL_DEVICE_TYPE_GPU))
        return KILN_ICD_HAS_GPU;
    return kiln_icd_platform_device_count(platform, CL_DEVICE_TYPE_ALL) ? KILN_ICD_HAS_DEVICE : KILN_ICD_HAS_NOTHING;
}

static bool is_unloadable(const struct kiln_icd_platform *platform)
{
    char *extensions = kiln_icd_platform_text(platform, CL_PLATFORM_EXTENSIONS);
    cl_bool answer = CL_FALSE;
    bool answered = extensions && strstr(extensions, "cl_khr_icd_unloadable") &&
                    platform->table.functions.clGetPlatformInfo(platform->id, CL_PLATFORM_UNLOADABLE_KHR, sizeof answer,
                                                                &answer, NULL) == CL_SUCCESS;
    free(extensions);
    return answered && answer;
}

/* A symbol look-up also sees the library's dependencies, and the loader may be one of them. */
static void *exported_function(struct kiln_library *library, const char *name)
{
    void *function = kiln_library_symbol(library, name);
    return function && !kiln_icd_is_loader_code(function) ? function : NULL;
}

static void *named_function(const struct kiln_icd_vendor *vendor, const char *name)
{
    void *function = vendor->find_function ? vendor->find_function(name) : NULL;
    return function && !kiln_icd_is_loader_code(function) ? function : exported_function(vendor->library, name);
}

static bool adopt_icd2_table(struct kiln_icd_platform *platform, struct kiln_reason *reason)
{
    clIcdGetFunctionAddressForPlatformKHR_fn find =
        named_function(platform->vendor, "clIcdGetFunctionAddressForPlatformKHR");
    clIcdSetPlatformDispatchDataKHR_fn hand_over = named_function(platform->vendor, "clIcdSetPlatformDispatchDataKHR");
    if (!find || !hand_over)
        return kiln_refuse(reason, "its platform has the tags of cl_khr_icd 2.0 but not both of its functions");
    kiln_icd_table_collect(&platform->table, platform->id, find, platform->vendor->library);
    platform->original = &platform->table.functions;
    cl_int error = hand_over(platform->id, &platform->table.functions);
    return !error || kiln_refuse(reason, "clIcdSetPlatformDispatchDataKHR failed with %d", error);
}

static bool adopt_table(struct kiln_icd_platform *platform, struct kiln_reason *reason)
{
    const struct kiln_icd_object *object = (const void *)platform->id;
    if (!object || !object->dispatch)
        return kiln_refuse(reason, "its platform has no dispatch table");
    switch (kiln_icd_count_tags(object->dispatch)) {
    case 0:
        platform->original = object->dispatch;
        kiln_icd_table_copy(&platform->table, platform->original, platform->vendor->library);
        return true;
    case 1:
        return kiln_refuse(reason, "its platform has only one of the two tags of cl_khr_icd 2.0");
    default:
        return adopt_icd2_table(platform, reason);
    }
}

static bool accept_platform(struct kiln_icd_platform *platform, struct kiln_reason *reason)
{
    if (!adopt_table(platform, reason))
        return false;
    union kiln_dispatch *functions = &platform->table.functions;
    if (!functions->clGetPlatformInfo)
        functions->clGetPlatformInfo = named_function(platform->vendor, "clGetPlatformInfo");
    if (!functions->clGetPlatformInfo)
        return kiln_refuse(reason, "its platform has no clGetPlatformInfo");

    char *suffix = kiln_icd_platform_text(platform, CL_PLATFORM_ICD_SUFFIX_KHR);
    if (!suffix)
        return kiln_refuse(reason, "its platform does not answer CL_PLATFORM_ICD_SUFFIX_KHR");
    snprintf(platform->suffix, sizeof platform->suffix, "%s", suffix);
    free(suffix);
    return true;
}

static enum kiln_icd_outcome add_platform(struct kiln_icd_vendors *set, struct kiln_icd_vendor *vendor,
                                          cl_platform_id id, struct kiln_reason *reason)
{
    for (size_t i = 0; i < set->platform_count; i++) {
        if (set->platforms[i].id == id) {
            kiln_refuse(reason, "its platform is listed already");
            return KILN_ICD_DUPLICATE;
        }
    }
    struct kiln_icd_platform *platform = &set->platforms[set->platform_count];
    platform->id = id;
    platform->vendor = vendor;
    if (!accept_platform(platform, reason)) {
        vendor->unloadable = false;
        return KILN_ICD_UNUSABLE;
    }
    vendor->unloadable = vendor->unloadable && is_unloadable(platform);
    set->platform_count++;
    return KILN_ICD_ACCEPTED;
}

static enum kiln_icd_outcome add_platforms(struct kiln_icd_vendors *set, struct kiln_icd_vendor *vendor,
                                           clIcdGetPlatformIDsKHR_fn list_platforms, struct kiln_reason *reason)
{
    cl_platform_id ids[KILN_ICD_MAX_PLATFORMS] = {0};
    cl_uint count = 0;
    cl_int error = list_platforms(0, NULL, &count);
    if (!error && count > KILN_ICD_MAX_PLATFORMS - set->platform_count) {
        kiln_refuse(reason, "its %u platforms would pass the limit of %d", count, KILN_ICD_MAX_PLATFORMS);
        return KILN_ICD_UNUSABLE;
    }
    if (!error && count)
        error = list_platforms(count, ids, NULL);
    if (error || !count) {
        kiln_refuse(reason, "it offers no platform (clIcdGetPlatformIDsKHR gave %d)", error);
        return KILN_ICD_NO_PLATFORM;
    }

    size_t before = set->platform_count;
    enum kiln_icd_outcome outcome = KILN_ICD_ACCEPTED;
    for (cl_uint i = 0; i < count; i++) {
        outcome = add_platform(set, vendor, ids[i], reason);
        if (outcome != KILN_ICD_ACCEPTED && count > 1)
            kiln_icd_log("platform %u of %u passed over: %s", i + 1, count, reason->text);
    }
    return set->platform_count > before ? KILN_ICD_ACCEPTED : outcome;
}

struct kiln_library *kiln_icd_library_open(const char *name, struct kiln_reason *reason)
{
    /* The dynamic linker would wait for ever on a pipe. */
    struct kiln_file_info info;
    if (kiln_path_name(name) != name && kiln_file_inspect(name, &info) == 0 && info.kind != KILN_FILE_REGULAR) {
        kiln_refuse(reason, "%s is not a regular file", name);
        return NULL;
    }
    return kiln_library_open(name, reason->text, sizeof reason->text);
}

/* Known by its name, since asking another loader anything makes it start every vendor a second time. */
static bool is_named_like_a_loader(const struct kiln_icd_vendor *vendor, const char *name)
{
    return kiln_starts_with(kiln_path_name(name), kiln_icd_system.loader_stem) &&
           !kiln_library_symbol(vendor->library, "clIcdGetPlatformIDsKHR");
}

static enum kiln_icd_outcome refuse_loader(struct kiln_reason *reason)
{
    kiln_refuse(reason, "it is an OpenCL loader, not a driver");
    return KILN_ICD_IS_LOADER;
}

/* What can be told without calling the library. */
static enum kiln_icd_outcome screen(const struct kiln_icd_vendors *set, const struct kiln_icd_vendor *vendor,
                                    const char *name, struct kiln_reason *reason)
{
    for (size_t i = 0; i < set->vendor_count; i++) {
        if (set->vendors[i].library == vendor->library) {
            kiln_refuse(reason, "it is loaded already");
            return KILN_ICD_DUPLICATE;
        }
    }
    if (is_named_like_a_loader(vendor, name))
        return refuse_loader(reason);
    if (!vendor->find_function && !exported_function(vendor->library, "clIcdGetPlatformIDsKHR")) {
        kiln_refuse(reason, "it exports neither clGetExtensionFunctionAddress nor clIcdGetPlatformIDsKHR");
        return KILN_ICD_NO_ENTRY_POINT;
    }
    return KILN_ICD_ACCEPTED;
}

static enum kiln_icd_outcome start_vendor(struct kiln_icd_vendors *set, struct kiln_icd_vendor *vendor,
                                          struct kiln_reason *reason)
{
    clIcdGetPlatformIDsKHR_fn list_platforms = named_function(vendor, "clIcdGetPlatformIDsKHR");
    if (list_platforms)
        return add_platforms(set, vendor, list_platforms, reason);
    if (named_function(vendor, "clGetICDLoaderInfoOCLICD"))
        return refuse_loader(reason);
    kiln_refuse(reason, "it has no clIcdGetPlatformIDsKHR");
    return KILN_ICD_NO_ENTRY_POINT;
}

enum kiln_icd_outcome kiln_icd_vendors_add(struct kiln_icd_vendors *set, const char *library,
                                           struct kiln_reason *reason)
{
    if (set->platform_count == KILN_ICD_MAX_PLATFORMS) {
        kiln_refuse(reason, "the limit of %d platforms is reached", KILN_ICD_MAX_PLATFORMS);
        return KILN_ICD_UNUSABLE;
    }
    struct kiln_icd_vendor *vendor = &set->vendors[set->vendor_count];
    *vendor = (struct kiln_icd_vendor){.library = kiln_icd_library_open(library, reason), .unloadable = true};
    if (!vendor->library)
        return KILN_ICD_NOT_LOADED;
    vendor->find_function = exported_function(vendor->library, "clGetExtensionFunctionAddress");

    enum kiln_icd_outcome outcome = screen(set, vendor, library, reason);
    if (outcome != KILN_ICD_ACCEPTED) {
        kiln_library_close(vendor->library);
        return outcome;
    }
    /* From here on a refused library stays loaded: once called, it may have started threads. */
    outcome = start_vendor(set, vendor, reason);
    if (outcome == KILN_ICD_ACCEPTED)
        set->vendor_count++;
    return outcome;
}

void kiln_icd_vendors_close(const struct kiln_icd_vendors *set)
{
    for (size_t i = set->vendor_count; i--;)
        if (set->vendors[i].unloadable)
            kiln_library_close(set->vendors[i].library);
}
