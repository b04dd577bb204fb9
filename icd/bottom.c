/* The table below all layers: it finds the vendor for a call, or says why there is none. */
#include "icd/answers.h"
#include "icd/loader.h"
#include "icd/variables.h"

/* Where a call is headed: the handle that picks the vendor, and the error if that is NULL. */
struct route {
    const void *handle;
    cl_int error;
};

static cl_platform_id default_platform(void)
{
    const struct kiln_icd_platform *platform = kiln_icd_loader.default_platform;
    return platform ? platform->id : NULL;
}

/* NULL unless the properties name a platform that the loader listed. */
static cl_platform_id platform_in(const cl_context_properties *properties)
{
    for (; properties && properties[0]; properties += 2)
        if (properties[0] == CL_CONTEXT_PLATFORM && kiln_icd_listed_platform((cl_platform_id)properties[1]))
            return (cl_platform_id)properties[1];
    return NULL;
}

static struct route by_devices(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices)
{
    cl_platform_id platform = platform_in(properties);
    if (platform)
        return (struct route){platform, CL_SUCCESS};
    return count && devices ? (struct route){devices[0], CL_INVALID_DEVICE} : (struct route){NULL, CL_INVALID_VALUE};
}

/* clang-format off */
#define INVALID(object) _Generic((object),                                                                             \
    cl_device_id: CL_INVALID_DEVICE,                                                                                   \
    cl_context: CL_INVALID_CONTEXT,                                                                                    \
    cl_command_queue: CL_INVALID_COMMAND_QUEUE,                                                                        \
    cl_mem: CL_INVALID_MEM_OBJECT,                                                                                     \
    cl_sampler: CL_INVALID_SAMPLER,                                                                                    \
    cl_program: CL_INVALID_PROGRAM,                                                                                    \
    cl_kernel: CL_INVALID_KERNEL,                                                                                      \
    cl_event: CL_INVALID_EVENT)
/* clang-format on */

#define ROUTE_BY(object) ((struct route){object, INVALID(object)})
#define ROUTE_BY_FIRST(count, list) (count && list ? ROUTE_BY(list[0]) : (struct route){NULL, CL_INVALID_VALUE})
/* The vendor is given the platform that NULL stood for. */
#define ROUTE_BY_PLATFORM(platform)                                                                                    \
    ((struct route){platform = platform ? platform : default_platform(), CL_INVALID_PLATFORM})
#define ROUTE_BY_PROPERTIES(properties)                                                                                \
    ((struct route){properties ? platform_in(properties) : default_platform(), CL_INVALID_PLATFORM})
#define ROUTE_BY_DEVICES by_devices
#define ROUTE_BY_LOADER ((struct route){&loader_itself, CL_SUCCESS})

/* The calls that the loader answers are routed like any other, to an object of its own. */
static const union kiln_dispatch own_answers = {
    .clGetPlatformIDs = kiln_icd_get_platform_ids,
    .clUnloadCompiler = kiln_icd_unload_compiler,
    .clGetExtensionFunctionAddress = kiln_icd_get_extension_function,
    .clGetExtensionFunctionAddressForPlatform = kiln_icd_get_platform_extension_function,
};
static const struct kiln_icd_object loader_itself = {.dispatch = &own_answers};

/* Either a function or an error. */
struct destination {
    kiln_function function;
    cl_int error;
};

__attribute__((noinline)) static struct destination follow(struct route route, enum kiln_slot slot)
{
    if (!route.handle) {
        kiln_icd_log("%s gives %d: its arguments lead to no platform", kiln_icd_slot_name(slot), route.error);
        return (struct destination){NULL, route.error};
    }
    kiln_function function = kiln_icd_vendor_function(route.handle, slot);
    if (!function)
        kiln_icd_log("%s gives CL_INVALID_OPERATION: the vendor does not have it", kiln_icd_slot_name(slot));
    return (struct destination){function, CL_INVALID_OPERATION};
}

#define ENTRY(name, node, result, failure, route, ...)                                                                 \
    static result CL_API_CALL forward_##name(KILN_PARAMETERS(__VA_ARGS__))                                             \
    {                                                                                                                  \
        struct destination to = follow(ROUTE_##route, KILN_SLOT_##name);                                               \
        if (!to.function)                                                                                              \
            KILN_FAIL_##failure(to.error);                                                                             \
        return ((__typeof__(&forward_##name))to.function)(KILN_ARGUMENTS(__VA_ARGS__));                                \
    }
#include "base/entry_points.def"
#undef ENTRY

const union kiln_dispatch kiln_icd_bottom = {
#define ENTRY(name, ...) .name = forward_##name,
#include "base/entry_points.def"
#undef ENTRY
};
