#include "runtime/api/checks.h"

#include "runtime/error.h"
#include "runtime/queue/device_queue.h"

cl_int kiln_check_events(const struct kiln_context *context, cl_uint count, const cl_event *events, cl_int invalid)
{
    for (cl_uint i = 0; i < count; i++) {
        const struct kiln_event *event = kiln_event_from_handle(events[i]);
        if (!event)
            return kiln_fail_in(context, invalid, "item %u of the list is no event of this platform", i);
        if (event->context != context)
            return kiln_fail_in(context, CL_INVALID_CONTEXT, "event %u of the list belongs to another context", i);
    }
    return CL_SUCCESS;
}

cl_int kiln_check_order(cl_command_queue queue, cl_command_type type, cl_uint wait_count, const cl_event *wait_list,
                        cl_event *out_event, struct kiln_order *out_order)
{
    *out_order = (struct kiln_order){kiln_queue_from_handle(queue), type, wait_count, wait_list, out_event, false};
    if (kiln_device_queue_from_handle(queue))
        return kiln_fail(CL_INVALID_COMMAND_QUEUE, "only kernels can enqueue to a queue on the device");
    if (!out_order->queue)
        return kiln_fail_handle(CL_INVALID_COMMAND_QUEUE, queue);
    const struct kiln_context *context = out_order->queue->context;
    if ((wait_count > 0) != (wait_list != NULL))
        return kiln_fail_in(context, CL_INVALID_EVENT_WAIT_LIST, "the wait list is %s, but its length is %u",
                            wait_list ? "given" : "NULL", wait_count);
    return kiln_check_events(context, wait_count, wait_list, CL_INVALID_EVENT_WAIT_LIST);
}

cl_int kiln_check_mem(const struct kiln_order *order, cl_mem handle, enum kiln_mem_kind kind, struct kiln_mem **out_mem)
{
    const struct kiln_context *context = order->queue->context;
    struct kiln_mem *mem = *out_mem = kiln_mem_from_handle(handle);
    if (!mem)
        return kiln_fail_handle(CL_INVALID_MEM_OBJECT, handle);
    if (kind != KILN_ANY_MEM && kiln_mem_kind_of(mem) != kind)
        return kiln_fail_in(context, CL_INVALID_MEM_OBJECT, "%p is not %s", (void *)handle,
                            kind == KILN_AN_IMAGE ? "an image" : "a buffer");
    if (mem->settings.context != context)
        return kiln_fail_in(context, CL_INVALID_CONTEXT, "the memory object belongs to another context");
    if (kind == KILN_AN_IMAGE && !kiln_device_has_images(order->queue->device))
        return kiln_fail_in(context, CL_INVALID_OPERATION, "the queue's device has no images");
    return CL_SUCCESS;
}

cl_int kiln_check_host_access(const struct kiln_mem *mem, cl_map_flags access)
{
    const struct kiln_context *context = mem->settings.context;
    cl_map_flags plain = CL_MAP_READ | CL_MAP_WRITE;
    if (access & ~plain && access != CL_MAP_WRITE_INVALIDATE_REGION)
        return kiln_fail_in(context, CL_INVALID_VALUE, "0x%llx is no valid set of map flags",
                            (unsigned long long)access);
    if (access & CL_MAP_READ && mem->settings.flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS))
        return kiln_fail_in(context, CL_INVALID_OPERATION, "the object's flags forbid the host to read it");
    if (access & ~(cl_map_flags)CL_MAP_READ && mem->settings.flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS))
        return kiln_fail_in(context, CL_INVALID_OPERATION, "the object's flags forbid the host to write it");
    return CL_SUCCESS;
}

cl_int kiln_check_range(const struct kiln_mem *buffer, size_t offset, size_t size)
{
    if (offset > buffer->settings.size || size > buffer->settings.size - offset)
        return kiln_fail_in(buffer->settings.context, CL_INVALID_VALUE,
                            "%zu bytes at offset %zu do not fit a buffer of %zu", size, offset, buffer->settings.size);
    return CL_SUCCESS;
}

cl_int kiln_check_pattern(const struct kiln_context *context, struct kiln_span pattern, size_t offset, size_t size)
{
    if (!pattern.data || pattern.size == 0 || KILN_MAX_PATTERN_BYTES % pattern.size != 0)
        return kiln_fail_in(context, CL_INVALID_VALUE,
                            "the pattern is NULL, or its size %zu is not one of 1, 2, 4...%d", pattern.size,
                            KILN_MAX_PATTERN_BYTES);
    if (offset % pattern.size != 0 || size % pattern.size != 0)
        return kiln_fail_in(context, CL_INVALID_VALUE, "offset %zu and size %zu must be multiples of the pattern's %zu",
                            offset, size, pattern.size);
    return CL_SUCCESS;
}

cl_int kiln_check_migration(const struct kiln_context *context, cl_uint count, const void *list,
                            cl_mem_migration_flags flags)
{
    if (count == 0 || !list)
        return kiln_fail_in(context, CL_INVALID_VALUE, "there is nothing to migrate");
    if (flags & ~(cl_mem_migration_flags)(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED))
        return kiln_fail_in(context, CL_INVALID_VALUE, "unknown migration flags in 0x%llx", (unsigned long long)flags);
    return CL_SUCCESS;
}

/* Whether any row of the box meets the bytes from `start` up to `end`. */
static bool meets(struct kiln_window box, struct kiln_extent extent, size_t start, size_t end)
{
    if (start < box.offset + extent.bytes)
        return box.offset < end;
    /* Rows lie in rising order, so only the first that ends after `start` matters. */
    size_t beyond = start - (box.offset + extent.bytes);
    size_t slice = extent.slices > 1 ? beyond / box.slice_pitch : 0;
    size_t row = extent.rows > 1 ? (beyond - slice * box.slice_pitch) / box.row_pitch + 1 : 1;
    if (row >= extent.rows) {
        row = 0;
        slice++;
    }
    return slice < extent.slices && box.offset + slice * box.slice_pitch + row * box.row_pitch < end;
}

cl_int kiln_check_apart(struct kiln_end to, struct kiln_end from, struct kiln_extent extent)
{
    for (size_t slice = 0; slice < extent.slices && to.mem->storage == from.mem->storage; slice++)
        for (size_t row = 0; row < extent.rows; row++) {
            size_t start = kiln_window_at(from.window, (size_t[]){0, row, slice}).offset;
            if (meets(to.window, extent, start, start + extent.bytes))
                return kiln_fail_in(to.mem->settings.context, CL_MEM_COPY_OVERLAP, "source and destination overlap");
        }
    return CL_SUCCESS;
}
