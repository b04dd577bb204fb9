#include "runtime/queue/startup.h"

#include <stdlib.h>

static enum kiln_status fill_handle(struct kiln_gpu *gpu, const struct kiln_module *module,
                                    const struct kiln_kernel_info *block, struct kiln_reason *reason)
{
    struct kiln_block_handle handle = {module->base + block->descriptor_address, block->scratch_bytes,
                                       block->lds_bytes};
    struct kiln_site to = {gpu, module->image, .window.offset = (size_t)block->handle_address};
    return kiln_blit_copy(to, (struct kiln_site){.host = &handle}, kiln_line(sizeof handle), reason);
}

static enum kiln_status construct(struct kiln_stream *stream, const struct kiln_launch_command *launch,
                                  const struct kiln_kernel_info *kernel, struct kiln_reason *reason)
{
    static const struct kiln_range one_item = {.dimensions = 1, .grid = {1, 1, 1}, .group = {1, 1, 1}};
    char *arguments = calloc(1, KILN_MAX(kernel->kernarg_bytes, 1));
    if (!arguments)
        return kiln_out_of_host_memory(reason);
    kiln_hidden_arguments_store(kernel, &one_item, 0, arguments);
    struct kiln_launch_command constructor = kiln_launch_beside(launch, kernel, &one_item, arguments);
    enum kiln_status status = kiln_stream_run(stream, &constructor, reason);
    free(arguments);
    return status;
}

static enum kiln_status start_up(struct kiln_stream *stream, const struct kiln_launch_command *launch,
                                 struct kiln_reason *reason)
{
    const struct kiln_code_object *code = launch->variant->code;
    enum kiln_status status = KILN_OK;
    for (size_t i = 0; i < code->kernel_count && !status; i++) {
        const struct kiln_kernel_info *kernel = &code->kernels[i];
        if (kernel->role == KILN_ROLE_BLOCK)
            status = fill_handle(stream->device->gpu, launch->launch.module, kernel, reason);
        else if (kernel->role == KILN_ROLE_CONSTRUCTOR)
            status = construct(stream, launch, kernel, reason);
    }
    return status;
}

enum kiln_status kiln_startup_run(struct kiln_stream *stream, const struct kiln_launch_command *launch,
                                  struct kiln_reason *reason)
{
    struct kiln_variant *variant = launch->variant;
    enum kiln_status status = KILN_OK;
    kiln_mutex_lock(&variant->startup_lock);
    if (variant->startup == KILN_STARTUP_FAILED) {
        kiln_refuse(reason, "the program's objects could not be constructed at its first launch; build it again");
        status = KILN_REFUSED;
    } else if (variant->startup == KILN_STARTUP_DUE) {
        status = start_up(stream, launch, reason);
        variant->startup = status ? KILN_STARTUP_FAILED : KILN_STARTUP_DONE;
    }
    kiln_mutex_unlock(&variant->startup_lock);
    return status;
}
