#include "runtime/memory/pipe.h"

#include "runtime/status.h"

static cl_int write_header(struct kiln_mem *mem)
{
    struct kiln_pipe_header header = {.capacity = mem->settings.pipe.capacity};
    struct kiln_extent extent = kiln_line(sizeof header);
    struct kiln_device *device = mem->storage->replicas[0].device;
    struct kiln_site to, from = {.host = &header};
    cl_int error;
    if ((error = kiln_storage_reserve(mem->storage, device)) ||
        (error = kiln_storage_open(mem->storage, device, mem->layout, extent, KILN_USE_REPLACE, &to)))
        return error;
    struct kiln_reason reason;
    return kiln_backend_result(mem->settings.context, kiln_blit_copy(to, from, extent, &reason), &reason);
}

cl_int kiln_pipe_create(struct kiln_context *context, struct kiln_pipe pipe, struct kiln_mem **out_mem)
{
    struct kiln_mem_settings settings = {
        .context = context,
        .type = CL_MEM_OBJECT_PIPE,
        .flags = CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS,
        .size = (size_t)kiln_pipe_bytes(pipe),
        .pipe = pipe,
    };
    cl_int error = kiln_mem_create(&settings, NULL, out_mem);
    if (!error && (error = write_header(*out_mem)))
        kiln_mem_release(*out_mem);
    return error;
}
