#include "runtime/api/checks.h"
#include "runtime/error.h"
#include "runtime/memory/pixel.h"
#include "runtime/queue/map.h"

/* A checked part of an image, in bytes, rows and slices. The layers of an array are slices. */
struct box {
    struct kiln_mem *mem;
    size_t origin[3];
    struct kiln_extent extent;
};

/* The API gives the layers of a 1D array second. */
static size_t layer_axis(const struct kiln_mem *mem)
{
    return mem->settings.type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : 2;
}

static cl_int check_box(const struct kiln_order *order, cl_mem handle, const size_t *origin, const size_t *region,
                        struct box *out_box)
{
    struct kiln_mem *mem;
    cl_int error = kiln_check_mem(order, handle, KILN_AN_IMAGE, &mem);
    if (error)
        return error;
    if (!origin || !region)
        return kiln_fail_in(order->queue->context, CL_INVALID_VALUE, "the origin or the region is NULL");

    const struct kiln_image *image = &mem->settings.image;
    size_t z = layer_axis(mem), y = 3 - z, sizes[3] = {image->width};
    sizes[y] = image->height;
    sizes[z] = image->depth;
    for (size_t i = 0; i < 3; i++)
        if (region[i] == 0 || region[i] > sizes[i] || origin[i] > sizes[i] - region[i])
            return kiln_fail_in(order->queue->context, CL_INVALID_VALUE,
                                "in dimension %zu, a region of %zu at %zu is empty or does not fit the image's %zu", i,
                                region[i], origin[i], sizes[i]);
    *out_box = (struct box){mem,
                            {origin[0] * image->pixel_bytes, origin[y], origin[z]},
                            {region[0] * image->pixel_bytes, region[y], region[z]}};
    return CL_SUCCESS;
}

static struct kiln_end end_of(const struct box *box)
{
    return kiln_mem_end(box->mem, box->origin, box->extent);
}

static struct kiln_window packed(struct kiln_extent extent, size_t offset)
{
    return (struct kiln_window){.offset = offset, .row_pitch = extent.bytes, .slice_pitch = extent.bytes * extent.rows};
}

static cl_int read_or_write(struct kiln_order *order, cl_bool blocking, const struct box *box, size_t row_pitch,
                            size_t slice_pitch, void *host)
{
    const struct kiln_context *context = order->queue->context;
    bool is_read = order->type == CL_COMMAND_READ_IMAGE;
    struct kiln_end on_host = {.host = host, .window.row_pitch = row_pitch ? row_pitch : box->extent.bytes};
    size_t least_slice_pitch = on_host.window.row_pitch * box->extent.rows;
    on_host.window.slice_pitch = slice_pitch ? slice_pitch : least_slice_pitch;
    if (!host)
        return kiln_fail_in(context, CL_INVALID_VALUE, "the host pointer is NULL");
    if (slice_pitch != 0 && !kiln_type_has_slices(box->mem->settings.type))
        return kiln_fail_in(context, CL_INVALID_VALUE, "the slice pitch of a 1D or 2D image must be 0");
    if (on_host.window.row_pitch < box->extent.bytes || on_host.window.slice_pitch < least_slice_pitch)
        return kiln_fail_in(context, CL_INVALID_VALUE, "the pitches %zu and %zu are too small for the region",
                            row_pitch, slice_pitch);
    cl_int error = kiln_check_host_access(box->mem, is_read ? CL_MAP_READ : CL_MAP_WRITE);
    if (error)
        return error;
    order->is_blocking = blocking;
    return kiln_enqueue_copy(order, is_read ? on_host : end_of(box), is_read ? end_of(box) : on_host, box->extent);
}

cl_int CL_API_CALL clEnqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t *origin,
                                      const size_t *region, size_t row_pitch, size_t slice_pitch, void *host,
                                      cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    struct kiln_order order;
    struct box box;
    cl_int error;
    if ((error = kiln_check_order(queue, CL_COMMAND_READ_IMAGE, wait_count, wait_list, event, &order)) ||
        (error = check_box(&order, image, origin, region, &box)))
        return error;
    return read_or_write(&order, blocking, &box, row_pitch, slice_pitch, host);
}

cl_int CL_API_CALL clEnqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t *origin,
                                       const size_t *region, size_t row_pitch, size_t slice_pitch, const void *host,
                                       cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    struct kiln_order order;
    struct box box;
    cl_int error;
    if ((error = kiln_check_order(queue, CL_COMMAND_WRITE_IMAGE, wait_count, wait_list, event, &order)) ||
        (error = check_box(&order, image, origin, region, &box)))
        return error;
    return read_or_write(&order, blocking, &box, row_pitch, slice_pitch, (void *)host);
}

cl_int CL_API_CALL clEnqueueCopyImage(cl_command_queue queue, cl_mem source, cl_mem target, const size_t *source_origin,
                                      const size_t *target_origin, const size_t *region, cl_uint wait_count,
                                      const cl_event *wait_list, cl_event *event)
{
    struct kiln_order order;
    struct box source_box, target_box;
    cl_int error;
    if ((error = kiln_check_order(queue, CL_COMMAND_COPY_IMAGE, wait_count, wait_list, event, &order)) ||
        (error = check_box(&order, source, source_origin, region, &source_box)) ||
        (error = check_box(&order, target, target_origin, region, &target_box)))
        return error;
    cl_image_format ours = source_box.mem->settings.image.format, theirs = target_box.mem->settings.image.format;
    if (ours.image_channel_order != theirs.image_channel_order ||
        ours.image_channel_data_type != theirs.image_channel_data_type)
        return kiln_fail_in(order.queue->context, CL_IMAGE_FORMAT_MISMATCH, "the two images differ in format");

    /* The layers of a 1D array lie one row apart, so they can meet the rows of any other image. */
    struct kiln_extent extent = {source_box.extent.bytes, region[1], region[2]};
    struct kiln_end to = end_of(&target_box), from = end_of(&source_box);
    error = kiln_check_apart(to, from, extent);
    return error ? error : kiln_enqueue_copy(&order, to, from, extent);
}

static cl_int copy_with_buffer(const struct kiln_order *order, cl_mem image, const size_t *origin, const size_t *region,
                               cl_mem buffer, size_t offset)
{
    struct box box;
    struct kiln_end in_buffer = {0};
    cl_int error;
    if ((error = kiln_check_mem(order, buffer, KILN_A_BUFFER, &in_buffer.mem)) ||
        (error = check_box(order, image, origin, region, &box)) ||
        (error = kiln_check_range(in_buffer.mem, offset, box.extent.bytes * box.extent.rows * box.extent.slices)))
        return error;
    if (box.mem->settings.type == CL_MEM_OBJECT_IMAGE1D_BUFFER && box.mem->settings.parent == in_buffer.mem)
        return kiln_fail_in(order->queue->context, CL_INVALID_MEM_OBJECT, "the image was made from that very buffer");
    in_buffer.window = packed(box.extent, in_buffer.mem->layout.offset + offset);
    bool is_to_image = order->type == CL_COMMAND_COPY_BUFFER_TO_IMAGE;
    struct kiln_end to = is_to_image ? end_of(&box) : in_buffer, from = is_to_image ? in_buffer : end_of(&box);
    error = kiln_check_apart(to, from, box.extent);
    return error ? error : kiln_enqueue_copy(order, to, from, box.extent);
}

cl_int CL_API_CALL clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem image, cl_mem buffer, const size_t *origin,
                                              const size_t *region, size_t offset, cl_uint wait_count,
                                              const cl_event *wait_list, cl_event *event)
{
    struct kiln_order order;
    cl_int error = kiln_check_order(queue, CL_COMMAND_COPY_IMAGE_TO_BUFFER, wait_count, wait_list, event, &order);
    return error ? error : copy_with_buffer(&order, image, origin, region, buffer, offset);
}

cl_int CL_API_CALL clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
                                              const size_t *origin, const size_t *region, cl_uint wait_count,
                                              const cl_event *wait_list, cl_event *event)
{
    struct kiln_order order;
    cl_int error = kiln_check_order(queue, CL_COMMAND_COPY_BUFFER_TO_IMAGE, wait_count, wait_list, event, &order);
    return error ? error : copy_with_buffer(&order, image, origin, region, buffer, offset);
}

cl_int CL_API_CALL clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void *color, const size_t *origin,
                                      const size_t *region, cl_uint wait_count, const cl_event *wait_list,
                                      cl_event *event)
{
    struct kiln_order order;
    struct box box;
    cl_int error;
    if ((error = kiln_check_order(queue, CL_COMMAND_FILL_IMAGE, wait_count, wait_list, event, &order)) ||
        (error = check_box(&order, image, origin, region, &box)))
        return error;
    if (!color)
        return kiln_fail_in(order.queue->context, CL_INVALID_VALUE, "the colour is NULL");
    unsigned char pixel[KILN_MAX_PIXEL_BYTES];
    const struct kiln_image *facts = &box.mem->settings.image;
    kiln_pixel_pack(facts->format, color, pixel);
    return kiln_enqueue_fill(&order, end_of(&box), (struct kiln_span){pixel, facts->pixel_bytes}, box.extent);
}

void *CL_API_CALL clEnqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags,
                                    const size_t *origin, const size_t *region, size_t *out_row_pitch,
                                    size_t *out_slice_pitch, cl_uint wait_count, const cl_event *wait_list,
                                    cl_event *event, cl_int *errcode_ret)
{
    struct kiln_order order;
    struct box box;
    cl_int error;
    if ((error = kiln_check_order(queue, CL_COMMAND_MAP_IMAGE, wait_count, wait_list, event, &order)) ||
        (error = check_box(&order, image, origin, region, &box)) || (error = kiln_check_host_access(box.mem, flags)))
        return kiln_created(NULL, error, errcode_ret);
    bool has_slices = kiln_type_has_slices(box.mem->settings.type);
    if (!out_row_pitch || (!out_slice_pitch && has_slices)) {
        error = kiln_fail_in(order.queue->context, CL_INVALID_VALUE, "there is nowhere to put the mapping's pitches");
        return kiln_created(NULL, error, errcode_ret);
    }

    order.is_blocking = blocking;
    struct kiln_end mapped = {0};
    error = kiln_enqueue_map(&order, box.mem, flags, box.origin, box.extent, &mapped);
    *out_row_pitch = mapped.window.row_pitch;
    if (out_slice_pitch)
        *out_slice_pitch = has_slices ? mapped.window.slice_pitch : 0;
    return kiln_created(mapped.host, error, errcode_ret);
}
