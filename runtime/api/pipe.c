#include "runtime/memory/pipe.h"

#include "runtime/api/query.h"
#include "runtime/error.h"

static cl_int create_pipe(cl_context handle, cl_mem_flags flags, struct kiln_pipe pipe,
                          const cl_pipe_properties *properties, struct kiln_mem **out_mem)
{
    struct kiln_context *context = kiln_context_from_handle(handle);
    if (!context)
        return kiln_fail_handle(CL_INVALID_CONTEXT, handle);
    if (flags & ~(cl_mem_flags)(CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS))
        return kiln_fail_in(context, CL_INVALID_VALUE,
                            "a pipe's only flags are CL_MEM_READ_WRITE and CL_MEM_HOST_NO_ACCESS, not 0x%llx",
                            (unsigned long long)flags);
    if (properties)
        return kiln_fail_in(context, CL_INVALID_VALUE, "a pipe has no properties, so their list must be NULL");
    if (pipe.packet_bytes == 0 || pipe.packet_bytes > KILN_MAX_PACKET_BYTES || pipe.capacity == 0)
        return kiln_fail_in(context, CL_INVALID_PIPE_SIZE,
                            "a pipe holds at least one packet of 1 to %d bytes, not %u of %u", KILN_MAX_PACKET_BYTES,
                            pipe.capacity, pipe.packet_bytes);
    uint64_t limit = kiln_context_largest_alloc(context);
    if (kiln_pipe_bytes(pipe) > limit)
        return kiln_fail_in(context, CL_MEM_OBJECT_ALLOCATION_FAILURE,
                            "the pipe needs %llu bytes, and one allocation holds %llu",
                            (unsigned long long)kiln_pipe_bytes(pipe), (unsigned long long)limit);
    return kiln_pipe_create(context, pipe, out_mem);
}

cl_mem CL_API_CALL clCreatePipe(cl_context context, cl_mem_flags flags, cl_uint packet_size, cl_uint packet_count,
                                const cl_pipe_properties *properties, cl_int *errcode_ret)
{
    struct kiln_mem *mem = NULL;
    cl_int error = create_pipe(context, flags, (struct kiln_pipe){packet_size, packet_count}, properties, &mem);
    return kiln_created(mem, error, errcode_ret);
}

cl_int CL_API_CALL clGetPipeInfo(cl_mem handle, cl_pipe_info name, size_t capacity, void *value, size_t *out_size)
{
    const struct kiln_mem *mem = kiln_mem_from_handle(handle);
    if (!mem || kiln_mem_kind_of(mem) != KILN_A_PIPE)
        return kiln_fail(CL_INVALID_MEM_OBJECT, "%p is not a pipe", (void *)handle);
    struct kiln_query query = {capacity, value, out_size};
    switch (name) {
    case CL_PIPE_PACKET_SIZE:
        return KILN_REPLY(query, cl_uint, mem->settings.pipe.packet_bytes);
    case CL_PIPE_MAX_PACKETS:
        return KILN_REPLY(query, cl_uint, mem->settings.pipe.capacity);
    case CL_PIPE_PROPERTIES:
        return kiln_reply(query, NULL, 0);
    default:
        return kiln_reply_unknown(name);
    }
}
