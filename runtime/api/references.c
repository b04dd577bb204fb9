/* clRetain and clRelease, which are alike for every kind of object that is counted. */
#include "runtime/error.h"
#include "runtime/memory/mem.h"
#include "runtime/memory/sampler.h"
#include "runtime/program/kernel.h"
#include "runtime/queue/device_queue.h"

#define COUNTED(Name, name, handle_type, invalid)                                                                      \
    cl_int CL_API_CALL clRetain##Name(handle_type handle)                                                              \
    {                                                                                                                  \
        struct kiln_##name *counted = kiln_##name##_from_handle(handle);                                               \
        if (!counted)                                                                                                  \
            return kiln_fail_handle(invalid, handle);                                                                  \
        kiln_object_retain(&counted->object);                                                                          \
        return CL_SUCCESS;                                                                                             \
    }                                                                                                                  \
    cl_int CL_API_CALL clRelease##Name(handle_type handle)                                                             \
    {                                                                                                                  \
        struct kiln_##name *counted = kiln_##name##_from_handle(handle);                                               \
        if (!counted)                                                                                                  \
            return kiln_fail_handle(invalid, handle);                                                                  \
        kiln_##name##_release(counted);                                                                                \
        return CL_SUCCESS;                                                                                             \
    }

COUNTED(Event, event, cl_event, CL_INVALID_EVENT)
COUNTED(MemObject, mem, cl_mem, CL_INVALID_MEM_OBJECT)
COUNTED(Sampler, sampler, cl_sampler, CL_INVALID_SAMPLER)
COUNTED(Context, context, cl_context, CL_INVALID_CONTEXT)
COUNTED(Program, program, cl_program, CL_INVALID_PROGRAM)
COUNTED(Kernel, kernel, cl_kernel, CL_INVALID_KERNEL)

/* Queues on the host and on the device share one type of handle. */
cl_int CL_API_CALL clRetainCommandQueue(cl_command_queue handle)
{
    if (!kiln_queue_from_handle(handle) && !kiln_device_queue_from_handle(handle))
        return kiln_fail_handle(CL_INVALID_COMMAND_QUEUE, handle);
    kiln_object_retain((struct kiln_object *)handle);
    return CL_SUCCESS;
}

cl_int CL_API_CALL clReleaseCommandQueue(cl_command_queue handle)
{
    struct kiln_queue *on_host = kiln_queue_from_handle(handle);
    struct kiln_device_queue *on_device = kiln_device_queue_from_handle(handle);
    if (on_host)
        kiln_queue_release(on_host);
    else if (on_device)
        kiln_device_queue_release(on_device);
    else
        return kiln_fail_handle(CL_INVALID_COMMAND_QUEUE, handle);
    return CL_SUCCESS;
}
