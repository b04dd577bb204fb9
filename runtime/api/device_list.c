#include "runtime/api/device_list.h"

#include <inttypes.h>

#include "runtime/error.h"

cl_int kiln_devices_of_type(cl_device_type type, bool with_offline, struct kiln_device_list *out_list)
{
    const cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                 CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
    kiln_platform_list_devices(type, with_offline, out_list);
    if (out_list->count)
        return CL_SUCCESS;
    if (!(type & known))
        return kiln_fail(CL_INVALID_DEVICE_TYPE, "0x%" PRIX64 " is no device type", type);
    if (!(type & (CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_GPU)))
        return kiln_fail(CL_DEVICE_NOT_FOUND, "Kiln's devices are all GPUs");
    return kiln_fail(CL_DEVICE_NOT_FOUND,
                     "there is no GPU (`kiln doctor` says why); KILN_TARGETS=gfx906 shows a device "
                     "that compiles, and KILN_BACKEND=emu one that runs kernels");
}

cl_int kiln_devices_from_handles(cl_uint count, const cl_device_id *handles, struct kiln_device_list *out_list)
{
    out_list->count = 0;
    if (!count || !handles)
        return kiln_fail(CL_INVALID_VALUE, "the list of devices is %p, and its length %u", (void *)handles, count);
    for (cl_uint i = 0; i < count; i++) {
        struct kiln_device *device = kiln_device_from_handle(handles[i]);
        if (!device)
            return kiln_fail_handle(CL_INVALID_DEVICE, handles[i]);
        cl_uint place = 0;
        while (place < out_list->count && out_list->items[place] != device)
            place++;
        if (place == out_list->count)
            out_list->items[out_list->count++] = device;
    }
    return CL_SUCCESS;
}

cl_int kiln_devices_in_context(const struct kiln_context *context, cl_uint count, const cl_device_id *handles,
                               struct kiln_device_list *out_list)
{
    cl_int code = kiln_devices_from_handles(count, handles, out_list);
    for (cl_uint i = 0; i < out_list->count && !code; i++)
        if (!kiln_context_has_device(context, out_list->items[i]))
            code = kiln_fail_in(context, CL_INVALID_DEVICE, "this %s is no device of the context",
                                kiln_device_target(out_list->items[i])->name);
    return code;
}
