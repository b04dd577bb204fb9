#include "runtime/queue/stream.h"

#include <fenv.h>
#include <stdio.h>
#include <string.h>

#include "amdgpu/pieces.h"
#include "amdgpu/printf.h"
#include "os/clock.h"
#include "runtime/queue/children.h"
#include "runtime/queue/stand_in.h"
#include "runtime/queue/startup.h"
#include "runtime/status.h"

enum {
    DESCRIPTOR_SLOT_BYTES = 64,
    PRINT_CHUNK_BYTES = 64 << 10,
    /* __printf_alloc counts the two words that it knows of the header against the capacity. */
    PRINTF_CAPACITY = KILN_PRINTF_BUFFER_BYTES + 2 * sizeof(uint32_t),
};

static void close_ring(struct kiln_stream *stream)
{
    if (stream->ring)
        stream->device->gpu->backend->close_ring(stream->ring);
    stream->ring = NULL;
}

void kiln_stream_finish(struct kiln_stream *stream)
{
    struct kiln_gpu *gpu = stream->device->gpu;
    close_ring(stream);
    if (stream->descriptors)
        gpu->backend->free(gpu, stream->descriptors);
    if (stream->printf_buffer)
        gpu->backend->free(gpu, stream->printf_buffer);
    if (stream->piece)
        gpu->backend->free(gpu, stream->piece);
    kiln_nursery_finish(&stream->nursery, gpu);
}

/* The host has work to do before the next can start. */
static bool is_loner(const struct kiln_launch_command *launch)
{
    return launch->has_stand_ins || launch->has_pieces || launch->queue_bytes > 0;
}

bool kiln_stream_has_room(const struct kiln_stream *stream, const struct kiln_launch_command *launch)
{
    if (stream->loner || is_loner(launch) || kiln_startup_is_due(launch->variant))
        return stream->outstanding == 0;
    return stream->outstanding < KILN_RING_DEPTH && !(launch->printf_argument && stream->printer) &&
           stream->descriptors_used + launch->descriptor_count <= KILN_STREAM_DESCRIPTORS;
}

/* Adds one of the stream's allocations to the launch. It is made the first time, blank as printf needs it. */
static enum kiln_status lend(struct kiln_stream *stream, struct kiln_alloc **alloc, size_t size,
                             struct kiln_launch_command *launch, struct kiln_reason *reason)
{
    if (!*alloc) {
        struct kiln_gpu *gpu = stream->device->gpu;
        struct kiln_alloc *made;
        enum kiln_status status = gpu->backend->alloc(gpu, size, KILN_PLACE_SHARED, &made, reason);
        if (status)
            return status;
        memset(made->host, KILN_PRINTF_BLANK, size);
        *alloc = made;
    }
    launch->allocs[launch->launch.alloc_count++] = *alloc;
    return KILN_OK;
}

static enum kiln_status place_descriptors(struct kiln_stream *stream, struct kiln_launch_command *launch,
                                          struct kiln_reason *reason)
{
    enum kiln_status status =
        lend(stream, &stream->descriptors, KILN_STREAM_DESCRIPTORS * DESCRIPTOR_SLOT_BYTES, launch, reason);
    for (size_t i = 0, slot = stream->descriptors_used; i < launch->operand_count && !status; i++) {
        const struct kiln_launch_operand *operand = &launch->operands[i];
        if (!kiln_has_descriptor(operand->argument))
            continue;
        size_t offset = slot++ * DESCRIPTOR_SLOT_BYTES;
        memcpy((char *)stream->descriptors->host + offset, operand->descriptor, sizeof operand->descriptor);
        kiln_argument_store(operand->argument, stream->descriptors->address + offset, launch->arguments);
    }
    return status;
}

static enum kiln_status lend_printf_buffer(struct kiln_stream *stream, struct kiln_launch_command *launch,
                                           struct kiln_reason *reason)
{
    size_t size = sizeof(struct kiln_printf_header) + KILN_PRINTF_BUFFER_BYTES;
    enum kiln_status status = lend(stream, &stream->printf_buffer, size, launch, reason);
    if (status)
        return status;
    const struct kiln_alloc *buffer = stream->printf_buffer;
    *(struct kiln_printf_header *)buffer->host =
        (struct kiln_printf_header){.capacity = PRINTF_CAPACITY | KILN_PRINTF_HAS_LOST_COUNT};
    kiln_argument_store(launch->printf_argument, buffer->address + offsetof(struct kiln_printf_header, used),
                        launch->arguments);
    return KILN_OK;
}

static enum kiln_status lend_nursery(struct kiln_stream *stream, struct kiln_launch_command *launch,
                                     struct kiln_reason *reason)
{
    enum kiln_status status = kiln_nursery_open(&stream->nursery, stream->device->gpu, launch->queue_bytes, reason);
    if (status)
        return status;
    launch->allocs[launch->launch.alloc_count++] = stream->nursery.alloc;
    kiln_nursery_store_arguments(&stream->nursery, launch->launch.kernel, launch->arguments);
    return KILN_OK;
}

static void write_out(struct kiln_text *text)
{
    fwrite(kiln_text_string(text), 1, text->size, stdout);
    kiln_text_finish(text);
}

static void print_records(struct kiln_printf_header *header, size_t used, const struct kiln_kernel_info *kernel)
{
    if (used == 0)
        return;
    /* This may be the application's thread, whose rounding mode the C library would follow. */
    fenv_t host_environment;
    fegetenv(&host_environment);
    fesetenv(FE_DFL_ENV);

    struct kiln_span records = {header + 1, used};
    struct kiln_text text = {0};
    while (kiln_printf_next(kernel->printf_formats, kernel->printf_count, &records, &text))
        if (text.size >= PRINT_CHUNK_BYTES)
            write_out(&text);
    write_out(&text);
    fflush(stdout);
    fesetenv(&host_environment);
    memset(header + 1, KILN_PRINTF_BLANK, used);
}

static void drain_printf_buffer(struct kiln_stream *stream, const struct kiln_launch_command *launch)
{
    const struct kiln_kernel_info *kernel = launch->launch.kernel;
    struct kiln_printf_header *header = stream->printf_buffer->host;
    size_t used = KILN_MIN(header->used, KILN_PRINTF_BUFFER_BYTES);
    print_records(header, used, kernel);

    struct kiln_reason loss;
    const char *name = kernel->name;
    if (header->lost_count)
        kiln_refuse(&loss, "kernel %s: the output of %llu printf calls was lost, as the buffer of %d bytes was full",
                    name, (unsigned long long)header->lost_count, KILN_PRINTF_BUFFER_BYTES);
    else if (kiln_printf_may_lose_uncounted(kernel->printf_formats, kernel->printf_count,
                                            KILN_PRINTF_BUFFER_BYTES - used))
        kiln_refuse(&loss, "kernel %s: the printf buffer of %d bytes was full, and any further output was lost", name,
                    KILN_PRINTF_BUFFER_BYTES);
    else
        return;
    /* It is reported as a fault is, but the launch stands: printf may fail. */
    kiln_backend_result(stream->context, KILN_FAULT, &loss);
}

static enum kiln_status wait_for_ticket(struct kiln_stream *stream, uint64_t ticket, struct kiln_interval *out_time,
                                        struct kiln_reason *reason)
{
    const struct kiln_backend *backend = stream->device->gpu->backend;
    enum kiln_status status = backend->wait ? backend->wait(stream->ring, ticket, out_time, reason) : KILN_OK;
    if (status)
        close_ring(stream);
    return status;
}

/* Runs all but the last to their end, and leaves that one to stand for the launch. */
static enum kiln_status submit_pieces(struct kiln_stream *stream, struct kiln_launch_command *command,
                                      struct kiln_reason *reason)
{
    struct kiln_launch *launch = &command->launch;
    struct kiln_range whole = {.dimensions = launch->dimensions};
    memcpy(whole.grid, launch->grid, sizeof whole.grid);
    memcpy(whole.group, launch->group, sizeof whole.group);
    kiln_global_offset_load(launch->kernel, command->arguments, whole.offset);

    enum kiln_status status = kiln_kernel_takes_pieces(launch->kernel, reason)
                                  ? lend(stream, &stream->piece, sizeof(struct kiln_piece), command, reason)
                                  : KILN_REFUSED;
    for (uint64_t i = 0, count = kiln_piece_count(&whole); i < count && !status; i++) {
        struct kiln_range range = kiln_piece_cut(&whole, i, stream->piece->host);
        memcpy(launch->grid, range.grid, sizeof range.grid);
        kiln_piece_arguments_store(launch->kernel, &range, kiln_piece_pointer(stream->piece->address),
                                   command->arguments);
        status = stream->device->gpu->backend->submit(stream->ring, launch, &command->ticket, reason);
        struct kiln_interval time = {0};
        if (!status && i + 1 < count)
            status = wait_for_ticket(stream, command->ticket, &time, reason);
        if (i == 0)
            command->first_piece_start = time.start;
    }
    return status;
}

static enum kiln_status submit(struct kiln_stream *stream, struct kiln_launch_command *launch,
                               struct kiln_reason *reason)
{
    struct kiln_gpu *gpu = stream->device->gpu;
    struct kiln_ring *ring = stream->ring;
    enum kiln_status status = ring ? KILN_OK : gpu->backend->open_ring(gpu, &ring, reason);
    if (status)
        return status;
    stream->ring = ring;
    if (launch->has_stand_ins && (status = kiln_stand_ins_make(launch, stream->device, reason)))
        return status;
    if (launch->descriptor_count > 0 && (status = place_descriptors(stream, launch, reason)))
        return status;
    if (launch->printf_argument && (status = lend_printf_buffer(stream, launch, reason)))
        return status;
    if (launch->queue_bytes && (status = lend_nursery(stream, launch, reason)))
        return status;

    status = launch->has_pieces ? submit_pieces(stream, launch, reason)
                                : gpu->backend->submit(ring, &launch->launch, &launch->ticket, reason);
    /* What a kernel printed before it went wrong is often the best clue. */
    if (status && launch->printf_argument)
        drain_printf_buffer(stream, launch);
    if (status && stream->outstanding == 0)
        close_ring(stream);
    return status;
}

enum kiln_status kiln_stream_run(struct kiln_stream *stream, struct kiln_launch_command *launch,
                                 struct kiln_reason *reason)
{
    enum kiln_status status = submit(stream, launch, reason);
    if (status)
        return status;
    status = wait_for_ticket(stream, launch->ticket, &(struct kiln_interval){0}, reason);
    if (launch->printf_argument)
        drain_printf_buffer(stream, launch);
    return status;
}

cl_int kiln_stream_submit(struct kiln_stream *stream, struct kiln_launch_command *launch)
{
    for (size_t i = 0; i < launch->operand_count; i++) {
        const struct kiln_launch_operand *operand = &launch->operands[i];
        cl_int error = operand->mem ? kiln_mem_acquire(operand->mem, stream->device, operand->use) : CL_SUCCESS;
        if (error)
            return error;
    }
    struct kiln_reason reason;
    launch->launch.timed = launch->command.event->is_profiled;
    enum kiln_status status =
        kiln_startup_is_due(launch->variant) ? kiln_startup_run(stream, launch, &reason) : KILN_OK;
    if (status || (status = submit(stream, launch, &reason)))
        return kiln_backend_result(stream->context, status, &reason);

    launch->position = ++stream->submitted;
    stream->outstanding++;
    stream->descriptors_used += launch->descriptor_count;
    if (launch->printf_argument)
        stream->printer = launch;
    if (is_loner(launch))
        stream->loner = launch;
    return CL_SUCCESS;
}

static cl_int complete_loner(struct kiln_stream *stream, struct kiln_launch_command *launch)
{
    if (launch->queue_bytes) {
        uint64_t start = kiln_clock_now();
        cl_int error = kiln_children_run(stream, launch);
        launch->children_time = kiln_clock_now() - start;
        if (error)
            return error;
    }
    struct kiln_reason reason;
    return kiln_backend_result(stream->context, kiln_stand_ins_copy_back(launch, stream->device, &reason), &reason);
}

cl_int kiln_stream_wait(struct kiln_stream *stream, struct kiln_launch_command *launch, struct kiln_interval *out_time)
{
    struct kiln_reason reason;
    enum kiln_status status = wait_for_ticket(stream, launch->ticket, out_time, &reason);
    if (launch->first_piece_start)
        out_time->start = launch->first_piece_start;
    stream->outstanding = status ? 0 : (size_t)(stream->submitted - launch->position);
    if (stream->outstanding == 0)
        stream->descriptors_used = 0;
    if (stream->printer && (status || launch->printf_argument)) {
        drain_printf_buffer(stream, stream->printer);
        stream->printer = NULL;
    }
    cl_int error = kiln_backend_result(stream->context, status, &reason);
    if (!error && stream->loner)
        error = complete_loner(stream, stream->loner);
    stream->loner = NULL;
    /* A kernel that went wrong may have written over the slots. */
    if (error)
        kiln_nursery_finish(&stream->nursery, stream->device->gpu);
    return error;
}
