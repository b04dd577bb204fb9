/* The entry points of what Kiln leaves out, answered as the specification's appendix on optional features has it. */
#include "runtime/api/checks.h"
#include "runtime/api/device_list.h"
#include "runtime/error.h"
#include "runtime/program/program.h"

/* NOLINTBEGIN(misc-unused-parameters) */
#pragma GCC diagnostic ignored "-Wunused-parameter"

static cl_int refuse(const struct kiln_context *context, const char *feature)
{
    return kiln_fail_in(context, CL_INVALID_OPERATION, "Kiln has no %s", feature);
}

static cl_int refuse_context(cl_context handle, const char *feature)
{
    const struct kiln_context *context = kiln_context_from_handle(handle);
    return context ? refuse(context, feature) : kiln_fail_handle(CL_INVALID_CONTEXT, handle);
}

static cl_int refuse_program(cl_program handle, const char *feature)
{
    const struct kiln_program *program = kiln_program_from_handle(handle);
    return program ? refuse(program->context, feature) : kiln_fail_handle(CL_INVALID_PROGRAM, handle);
}

cl_int CL_API_CALL clSetCommandQueueProperty(cl_command_queue handle, cl_command_queue_properties flags, cl_bool enable,
                                             cl_command_queue_properties *out_old_flags)
{
    struct kiln_queue *queue = kiln_queue_from_handle(handle);
    if (!queue)
        return kiln_fail_handle(CL_INVALID_COMMAND_QUEUE, handle);
    return kiln_fail_in(queue->context, CL_INVALID_OPERATION, "a queue keeps the properties that it was made with");
}

cl_int CL_API_CALL clEnqueueNativeKernel(cl_command_queue queue, kiln_native_kernel function, void *arguments,
                                         size_t size, cl_uint mem_count, const cl_mem *mems, const void **mem_places,
                                         cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    struct kiln_order order;
    cl_int error = kiln_check_order(queue, CL_COMMAND_NATIVE_KERNEL, wait_count, wait_list, event, &order);
    return error ? error : kiln_fail_in(order.queue->context, CL_INVALID_OPERATION, "a GPU runs no native kernels");
}

cl_program CL_API_CALL clCreateProgramWithIL(cl_context context, const void *il, size_t size, cl_int *errcode_ret)
{
    return kiln_created(NULL, refuse_context(context, "intermediate language"), errcode_ret);
}

cl_int CL_API_CALL clSetProgramSpecializationConstant(cl_program program, cl_uint id, size_t size, const void *value)
{
    return refuse_program(program, "intermediate language");
}

cl_int CL_API_CALL clSetProgramReleaseCallback(cl_program program, kiln_program_notify callback, void *user_data)
{
    return refuse_program(program, "program clean-up kernels");
}

cl_program CL_API_CALL clCreateProgramWithBuiltInKernels(cl_context handle, cl_uint count, const cl_device_id *handles,
                                                         const char *names, cl_int *errcode_ret)
{
    const struct kiln_context *context = kiln_context_from_handle(handle);
    struct kiln_device_list devices;
    cl_int code = context ? kiln_devices_in_context(context, count, handles, &devices)
                          : kiln_fail_handle(CL_INVALID_CONTEXT, handle);
    if (!code)
        code = kiln_fail_in(context, CL_INVALID_VALUE, "Kiln has no built-in kernels");
    return kiln_created(NULL, code, errcode_ret);
}

cl_int CL_API_CALL clCreateSubDevices(cl_device_id device, const cl_device_partition_property *properties,
                                      cl_uint capacity, cl_device_id *devices, cl_uint *out_count)
{
    if (!kiln_device_from_handle(device))
        return kiln_fail_handle(CL_INVALID_DEVICE, device);
    return kiln_fail(CL_INVALID_VALUE, "Kiln's devices cannot be partitioned");
}

/* cl_ext_device_fission, which has slots in the dispatch table. */
cl_int CL_API_CALL clCreateSubDevicesEXT(cl_device_id device, const cl_device_partition_property_ext *properties,
                                         cl_uint capacity, cl_device_id *devices, cl_uint *out_count)
{
    return clCreateSubDevices(device, NULL, capacity, devices, out_count);
}

cl_int CL_API_CALL clRetainDeviceEXT(cl_device_id device)
{
    return clRetainDevice(device);
}

cl_int CL_API_CALL clReleaseDeviceEXT(cl_device_id device)
{
    return clReleaseDevice(device);
}

/* OpenGL, EGL and Direct3D. */
#define ENTRY(...)
#define SHARING_ENTRY(name, node, result, failure, route, ...)                                                         \
    result CL_API_CALL name(KILN_PARAMETERS(__VA_ARGS__))                                                              \
    {                                                                                                                  \
        KILN_FAIL_##failure(kiln_fail(CL_INVALID_OPERATION, #name ": Kiln shares no objects with graphics APIs"));     \
    }
#include "base/entry_points.def"
#undef ENTRY
/* NOLINTEND(misc-unused-parameters) */
