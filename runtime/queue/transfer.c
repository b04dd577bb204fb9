#include "runtime/queue/transfer.h"

#include <string.h>

#include "runtime/error.h"
#include "runtime/status.h"

/* A copy, or with a pattern a fill. */
struct transfer {
    struct kiln_command command;
    struct kiln_end to, from;
    struct kiln_extent extent;
    enum kiln_passage passage;
    size_t pattern_size;
    unsigned char pattern[];
};

struct migration {
    struct kiln_command command;
    enum kiln_use use;
    cl_uint count;
    struct kiln_mem *mems[];
};

struct kiln_end kiln_mem_end(struct kiln_mem *mem, const size_t origin[3], struct kiln_extent extent)
{
    struct kiln_window window = kiln_window_at(mem->layout, origin);
    window.has_padding &= extent.bytes == mem->settings.image.width * mem->settings.image.pixel_bytes;
    window.has_slice_padding &= window.has_padding && extent.rows == mem->settings.image.height;
    return (struct kiln_end){.mem = mem, .window = window};
}

static cl_int open_end(struct kiln_end end, struct kiln_device *device, struct kiln_extent extent, enum kiln_use use,
                       struct kiln_site *out_site)
{
    *out_site = (struct kiln_site){.host = end.host, .window = end.window};
    return end.mem ? kiln_storage_open(end.mem->storage, device, end.window, extent, use, out_site) : CL_SUCCESS;
}

static cl_int run_transfer(struct kiln_command *command, struct kiln_device *device)
{
    struct transfer *transfer = (struct transfer *)command;
    struct kiln_extent extent = transfer->extent;
    if (extent.bytes == 0 || !(transfer->passage & KILN_PASS_BYTES))
        return CL_SUCCESS;

    struct kiln_site to, from;
    cl_int error = open_end(transfer->from, device, extent, KILN_USE_READ, &from);
    if (!error)
        error = open_end(transfer->to, device, extent, KILN_USE_REPLACE, &to);
    if (error)
        return error;

    struct kiln_reason reason;
    struct kiln_span pattern = {transfer->pattern, transfer->pattern_size};
    enum kiln_status status =
        pattern.size > 0 ? kiln_blit_fill(to, pattern, extent, &reason) : kiln_blit_copy(to, from, extent, &reason);
    return kiln_backend_result(command->event->context, status, &reason);
}

static void finish_transfer(struct kiln_command *command)
{
    struct transfer *transfer = (struct transfer *)command;
    kiln_mem_release(transfer->to.mem);
    kiln_mem_release(transfer->from.mem);
}

static struct kiln_touch touch_end(const struct kiln_command *command, size_t index)
{
    const struct transfer *transfer = (const struct transfer *)command;
    const struct kiln_end *end = index == 0 ? &transfer->from : &transfer->to;
    return (struct kiln_touch){end->mem, end->window, transfer->extent, index == 0 ? KILN_USE_READ : KILN_USE_REPLACE};
}

static cl_int enqueue_transfer(const struct kiln_order *order, struct kiln_end to, struct kiln_end from,
                               struct kiln_span pattern, struct kiln_extent extent, enum kiln_passage passage)
{
    struct kiln_mem *mems[] = {to.mem, from.mem};
    for (size_t i = 0; i < KILN_COUNT(mems); i++) {
        cl_int error = mems[i] ? kiln_storage_reserve(mems[i]->storage, order->queue->device) : CL_SUCCESS;
        if (error)
            return error;
    }

    static const struct kiln_command_kind kind = {run_transfer, finish_transfer, touch_end};
    struct transfer *transfer = kiln_command_create(&kind, sizeof *transfer + pattern.size);
    if (!transfer)
        return kiln_fail_memory();
    for (size_t i = 0; i < KILN_COUNT(mems); i++)
        if (mems[i])
            kiln_object_retain(&mems[i]->object);
    if (passage & KILN_PASS_CONTENT) {
        transfer->command.touch_count = KILN_COUNT(mems);
        transfer->command.reaches_host = !to.mem;
    }
    transfer->command.mapping = passage & KILN_PASS_WRITABLE_MAP    ? KILN_MAPPING_WRITABLE
                                : passage & KILN_PASS_READ_ONLY_MAP ? KILN_MAPPING_READ_ONLY
                                                                    : KILN_NO_MAPPING;
    transfer->passage = passage;
    transfer->to = to;
    transfer->from = from;
    transfer->extent = extent;
    transfer->pattern_size = pattern.size;
    memcpy(transfer->pattern, pattern.data, pattern.size);
    return kiln_enqueue(order, &transfer->command);
}

cl_int kiln_enqueue_copy(const struct kiln_order *order, struct kiln_end to, struct kiln_end from,
                         struct kiln_extent extent)
{
    return enqueue_transfer(order, to, from, kiln_span_of(""), extent, KILN_PASS_BYTES | KILN_PASS_CONTENT);
}

cl_int kiln_enqueue_passage(const struct kiln_order *order, struct kiln_end to, struct kiln_end from,
                            struct kiln_extent extent, enum kiln_passage passage)
{
    return enqueue_transfer(order, to, from, kiln_span_of(""), extent, passage);
}

cl_int kiln_enqueue_fill(const struct kiln_order *order, struct kiln_end to, struct kiln_span pattern,
                         struct kiln_extent extent)
{
    return enqueue_transfer(order, to, (struct kiln_end){0}, pattern, extent, KILN_PASS_BYTES | KILN_PASS_CONTENT);
}

static cl_int run_migration(struct kiln_command *command, struct kiln_device *device)
{
    struct migration *migration = (struct migration *)command;
    cl_int error = CL_SUCCESS;
    for (cl_uint i = 0; i < migration->count && !error; i++)
        error = kiln_mem_acquire(migration->mems[i], device, migration->use);
    return error;
}

static void finish_migration(struct kiln_command *command)
{
    struct migration *migration = (struct migration *)command;
    for (cl_uint i = 0; i < migration->count; i++)
        kiln_mem_release(migration->mems[i]);
}

cl_int kiln_enqueue_migration(const struct kiln_order *order, const cl_mem *mems, cl_uint count,
                              cl_mem_migration_flags flags)
{
    /* The host holds no replica: it reads from whichever GPU is current when it needs to. */
    if (flags & CL_MIGRATE_MEM_OBJECT_HOST)
        return kiln_enqueue(order, kiln_command_create_empty());

    static const struct kiln_command_kind kind = {.run = run_migration, .finish = finish_migration};
    struct migration *migration = kiln_command_create(&kind, sizeof *migration + count * sizeof *migration->mems);
    if (!migration)
        return kiln_fail_memory();
    migration->use = flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED ? KILN_USE_REPLACE : KILN_USE_READ;
    while (migration->count < count) {
        struct kiln_mem *mem = kiln_mem_from_handle(mems[migration->count]);
        cl_int error = kiln_storage_reserve(mem->storage, order->queue->device);
        if (error) {
            kiln_command_discard(&migration->command);
            return error;
        }
        kiln_object_retain(&mem->object);
        migration->mems[migration->count++] = mem;
    }
    return kiln_enqueue(order, &migration->command);
}
