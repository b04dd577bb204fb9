#include "runtime/memory/pipe.h"

cl_int kiln_pipe_create(struct kiln_context *context, struct kiln_pipe pipe, struct kiln_mem **out_mem)
{
    struct kiln_mem_settings settings = {
        .context = context,
        .type = CL_MEM_OBJECT_PIPE,
        .flags = CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS,
        .size = (size_t)kiln_pipe_bytes(pipe),
        .pipe = pipe,
    };
    struct kiln_pipe_header header = {.capacity = pipe.capacity};
    cl_int error = kiln_mem_create(&settings, NULL, out_mem);
    if (!error && (error = kiln_mem_preset(*out_mem, &header, kiln_line(sizeof header))))
        kiln_mem_release(*out_mem);
    return error;
}
