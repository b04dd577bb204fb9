#include "runtime/api/checks.h"
#include "runtime/error.h"
#include "runtime/queue/map.h"

/* One side of a transfer, as the application gives it. A plain range is a rectangle of one row. */
struct side {
    cl_mem buffer;
    void *host;
    const size_t *origin;
    size_t row_pitch, slice_pitch;
};

/* The offset of a byte, or SIZE_MAX if that does not fit. */
static size_t offset_of(struct kiln_window window, size_t byte, size_t row, size_t slice)
{
    size_t rows, slices, sum;
    bool wraps = __builtin_mul_overflow(row, window.row_pitch, &rows) ||
                 __builtin_mul_overflow(slice, window.slice_pitch, &slices) ||
                 __builtin_add_overflow(rows, slices, &sum) || __builtin_add_overflow(sum, byte, &sum);
    return wraps ? SIZE_MAX : sum;
}

static cl_int check_window(const struct kiln_context *context, struct side side, struct kiln_extent extent,
                           struct kiln_window *out_window)
{
    if (!side.origin)
        return kiln_fail_in(context, CL_INVALID_VALUE, "an origin is NULL");
    struct kiln_window window = {.row_pitch = side.row_pitch ? side.row_pitch : extent.bytes};
    size_t least_slice_pitch = offset_of(window, 0, extent.rows, 0);
    window.slice_pitch = side.slice_pitch ? side.slice_pitch : least_slice_pitch;
    if (window.row_pitch < extent.bytes)
        return kiln_fail_in(context, CL_INVALID_VALUE, "the row pitch %zu is less than a row's %zu bytes",
                            window.row_pitch, extent.bytes);
    if (side.slice_pitch && (side.slice_pitch < least_slice_pitch || side.slice_pitch % window.row_pitch != 0))
        return kiln_fail_in(context, CL_INVALID_VALUE, "the slice pitch %zu is not %zu or more whole rows of %zu bytes",
                            side.slice_pitch, extent.rows, window.row_pitch);
    window.offset = offset_of(window, side.origin[0], side.origin[1], side.origin[2]);
    if (window.offset == SIZE_MAX)
        return kiln_fail_in(context, CL_INVALID_VALUE, "the origin (%zu, %zu, %zu) lies beyond all memory",
                            side.origin[0], side.origin[1], side.origin[2]);
    *out_window = window;
    return CL_SUCCESS;
}

static cl_int check_buffer_side(const struct kiln_order *order, struct side side, struct kiln_extent extent,
                                struct kiln_end *out_end)
{
    *out_end = (struct kiln_end){0};
    struct kiln_window *window = &out_end->window;
    cl_int error;
    if ((error = kiln_check_mem(order, side.buffer, KILN_A_BUFFER, &out_end->mem)) ||
        (error = check_window(order->queue->context, side, extent, window)) ||
        (error = kiln_check_range(out_end->mem, window->offset,
                                  offset_of(*window, extent.bytes, extent.rows - 1, extent.slices - 1))))
        return error;
    window->offset += out_end->mem->layout.offset;
    return CL_SUCCESS;
}

static cl_int check_region(const struct kiln_order *order, const size_t *region, struct kiln_extent *out_extent)
{
    if (!region || region[0] == 0 || region[1] == 0 || region[2] == 0)
        return kiln_fail_in(order->queue->context, CL_INVALID_VALUE, "the region is NULL or empty");
    *out_extent = (struct kiln_extent){region[0], region[1], region[2]};
    return CL_SUCCESS;
}

static cl_int read_or_write(struct kiln_order *order, cl_bool blocking, struct side buffer, struct side host,
                            struct kiln_extent extent)
{
    const struct kiln_context *context = order->queue->context;
    bool is_read = order->type == CL_COMMAND_READ_BUFFER || order->type == CL_COMMAND_READ_BUFFER_RECT;
    struct kiln_end on_device, on_host = {.host = host.host};
    cl_int error;
    if ((error = check_buffer_side(order, buffer, extent, &on_device)) ||
        (error = check_window(context, host, extent, &on_host.window)))
        return error;
    if (!host.host)
        return kiln_fail_in(context, CL_INVALID_VALUE, "the host pointer is NULL");
    if ((error = kiln_check_host_access(on_device.mem, is_read ? CL_MAP_READ : CL_MAP_WRITE)))
        return error;
    order->is_blocking = blocking;
    return kiln_enqueue_copy(order, is_read ? on_host : on_device, is_read ? on_device : on_host, extent);
}

#define AT_OFFSET(offset) .origin = ((const size_t[]){(offset), 0, 0})

cl_int CL_API_CALL clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                                       size_t size, void *host, cl_uint wait_count, const cl_event *wait_list,
                                       cl_event *event)
{
    struct kiln_order order;
    cl_int error = kiln_check_order(queue, CL_COMMAND_READ_BUFFER, wait_count, wait_list, event, &order);
    if (error)
        return error;
    return read_or_write(&order, blocking, (struct side){.buffer = buffer, AT_OFFSET(offset)},
                         (struct side){.host = host, AT_OFFSET(0)}, kiln_line(size));
}

cl_int CL_API_CALL clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                                        size_t size, const void *host, cl_uint wait_count, const cl_event *wait_list,
                                        cl_event *event)
{
    struct kiln_order order;
    cl_int error = kiln_check_order(queue, CL_COMMAND_WRITE_BUFFER, wait_count, wait_list, event, &order);
    if (error)
        return error;
    return read_or_write(&order, blocking, (struct side){.buffer = buffer, AT_OFFSET(offset)},
                         (struct side){.host = (void *)host, AT_OFFSET(0)}, kiln_line(size));
}

cl_int CL_API_CALL clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                           const size_t *buffer_origin, const size_t *host_origin, const size_t *region,
                                           size_t buffer_row_pitch, size_t buffer_slice_pitch, size_t host_row_pitch,
                                           size_t host_slice_pitch, void *host, cl_uint wait_count,
                                           const cl_event *wait_list, cl_event *event)
{
    struct kiln_order order;
    struct kiln_extent extent;
    cl_int error;
    if ((error = kiln_check_order(queue, CL_COMMAND_READ_BUFFER_RECT, wait_count, wait_list, event, &order)) ||
        (error = check_region(&order, region, &extent)))
        return error;
    return read_or_write(&order, blocking,
                         (struct side){buffer, NULL, buffer_origin, buffer_row_pitch, buffer_slice_pitch},
                         (struct side){NULL, host, host_origin, host_row_pitch, host_slice_pitch}, extent);
}

cl_int CL_API_CALL clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                            const size_t *buffer_origin, const size_t *host_origin,
                                            const size_t *region, size_t buffer_row_pitch, size_t buffer_slice_pitch,
                                            size_t host_row_pitch, size_t host_slice_pitch, const void *host,
                                            cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    struct kiln_order order;
    struct kiln_extent extent;
    cl_int error;
    if ((error = kiln_check_order(queue, CL_COMMAND_WRITE_BUFFER_RECT, wait_count, wait_list, event, &order)) ||
        (error = check_region(&order, region, &extent)))
        return error;
    return read_or_write(&order, blocking,
                         (struct side){buffer, NULL, buffer_origin, buffer_row_pitch, buffer_slice_pitch},
                         (struct side){NULL, (void *)host, host_origin, host_row_pitch, host_slice_pitch}, extent);
}

static cl_int copy(const struct kiln_order *order, struct side target, struct side source, struct kiln_extent extent)
{
    struct kiln_end to, from;
    cl_int error;
    if ((error = check_buffer_side(order, source, extent, &from)) ||
        (error = check_buffer_side(order, target, extent, &to)))
        return error;
    if (to.mem == from.mem && to.window.row_pitch != from.window.row_pitch &&
        to.window.slice_pitch != from.window.slice_pitch)
        return kiln_fail_in(order->queue->context, CL_INVALID_VALUE, "a copy within a buffer needs equal pitches");
    error = kiln_check_apart(to, from, extent);
    return error ? error : kiln_enqueue_copy(order, to, from, extent);
}

cl_int CL_API_CALL clEnqueueCopyBuffer(cl_command_queue queue, cl_mem source, cl_mem target, size_t source_offset,
                                       size_t target_offset, size_t size, cl_uint wait_count, const cl_event *wait_list,
                                       cl_event *event)
{
    struct kiln_order order;
    cl_int error = kiln_check_order(queue, CL_COMMAND_COPY_BUFFER, wait_count, wait_list, event, &order);
    if (error)
        return error;
    return copy(&order, (struct side){.buffer = target, AT_OFFSET(target_offset)},
                (struct side){.buffer = source, AT_OFFSET(source_offset)}, kiln_line(size));
}

cl_int CL_API_CALL clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem source, cl_mem target,
                                           const size_t *source_origin, const size_t *target_origin,
                                           const size_t *region, size_t source_row_pitch, size_t source_slice_pitch,
                                           size_t target_row_pitch, size_t target_slice_pitch, cl_uint wait_count,
                                           const cl_event *wait_list, cl_event *event)
{
    struct kiln_order order;
    struct kiln_extent extent;
    cl_int error;
    if ((error = kiln_check_order(queue, CL_COMMAND_COPY_BUFFER_RECT, wait_count, wait_list, event, &order)) ||
        (error = check_region(&order, region, &extent)))
        return error;
    return copy(&order, (struct side){target, NULL, target_origin, target_row_pitch, target_slice_pitch},
                (struct side){source, NULL, source_origin, source_row_pitch, source_slice_pitch}, extent);
}

cl_int CL_API_CALL clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size,
                                       size_t offset, size_t size, cl_uint wait_count, const cl_event *wait_list,
                                       cl_event *event)
{
    struct kiln_order order;
    struct kiln_end to;
    cl_int error;
    if ((error = kiln_check_order(queue, CL_COMMAND_FILL_BUFFER, wait_count, wait_list, event, &order)) ||
        (error = check_buffer_side(&order, (struct side){.buffer = buffer, AT_OFFSET(offset)}, kiln_line(size), &to)))
        return error;
    struct kiln_span span = {pattern, pattern_size};
    error = kiln_check_pattern(order.queue->context, span, offset, size);
    return error ? error : kiln_enqueue_fill(&order, to, span, kiln_line(size));
}

void *CL_API_CALL clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                                     size_t offset, size_t size, cl_uint wait_count, const cl_event *wait_list,
                                     cl_event *event, cl_int *errcode_ret)
{
    struct kiln_order order;
    struct kiln_mem *mem;
    struct kiln_extent extent;
    cl_int error;
    if ((error = kiln_check_order(queue, CL_COMMAND_MAP_BUFFER, wait_count, wait_list, event, &order)) ||
        (error = kiln_check_mem(&order, buffer, KILN_A_BUFFER, &mem)) ||
        (error = kiln_check_range(mem, offset, size)) ||
        (error = check_region(&order, (const size_t[]){size, 1, 1}, &extent)) ||
        (error = kiln_check_host_access(mem, flags)))
        return kiln_created(NULL, error, errcode_ret);
    order.is_blocking = blocking;
    struct kiln_end mapped = {0};
    error = kiln_enqueue_map(&order, mem, flags, (const size_t[]){offset, 0, 0}, extent, &mapped);
    return kiln_created(mapped.host, error, errcode_ret);
}
