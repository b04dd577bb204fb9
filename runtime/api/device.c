#include "runtime/device.h"

#include "os/clock.h"
#include "runtime/error.h"

/* Every device is a root device, whose count never changes. */
cl_int CL_API_CALL clRetainDevice(cl_device_id handle)
{
    return kiln_device_from_handle(handle) ? CL_SUCCESS : kiln_fail_handle(CL_INVALID_DEVICE, handle);
}

cl_int CL_API_CALL clReleaseDevice(cl_device_id handle)
{
    return clRetainDevice(handle);
}

cl_int CL_API_CALL clGetHostTimer(cl_device_id handle, cl_ulong *out_host_time)
{
    return clGetDeviceAndHostTimer(handle, &(cl_ulong){0}, out_host_time);
}

cl_int CL_API_CALL clGetDeviceAndHostTimer(cl_device_id handle, cl_ulong *out_device_time, cl_ulong *out_host_time)
{
    if (!kiln_device_from_handle(handle))
        return kiln_fail_handle(CL_INVALID_DEVICE, handle);
    if (!out_device_time || !out_host_time)
        return kiln_fail(CL_INVALID_VALUE, "a timestamp has nowhere to go");
    /* Backends give their times on the host's clock. */
    *out_device_time = *out_host_time = kiln_clock_now();
    return CL_SUCCESS;
}
