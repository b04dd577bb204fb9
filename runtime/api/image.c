#include <string.h>

#include "runtime/api/mem_flags.h"
#include "runtime/api/query.h"
#include "runtime/error.h"
#include "runtime/memory/pixel.h"

/* The largest sizes of each type of image. A type lacks the dimensions whose limit is 0. */
static const struct shape {
    cl_mem_object_type type;
    size_t width, height, depth, layers;
} shapes[] = {
    {CL_MEM_OBJECT_IMAGE1D, KILN_MAX_IMAGE_SIDE, 0, 0, 0},
    {CL_MEM_OBJECT_IMAGE1D_BUFFER, KILN_MAX_IMAGE_BUFFER, 0, 0, 0},
    {CL_MEM_OBJECT_IMAGE1D_ARRAY, KILN_MAX_IMAGE_SIDE, 0, 0, KILN_MAX_IMAGE_DEPTH},
    {CL_MEM_OBJECT_IMAGE2D, KILN_MAX_IMAGE_SIDE, KILN_MAX_IMAGE_SIDE, 0, 0},
    {CL_MEM_OBJECT_IMAGE2D_ARRAY, KILN_MAX_IMAGE_SIDE, KILN_MAX_IMAGE_SIDE, 0, KILN_MAX_IMAGE_DEPTH},
    {CL_MEM_OBJECT_IMAGE3D, KILN_MAX_IMAGE_SIDE, KILN_MAX_IMAGE_SIDE, KILN_MAX_IMAGE_DEPTH, 0},
};

static const struct shape *shape_of(cl_mem_object_type type)
{
    for (size_t i = 0; i < KILN_COUNT(shapes); i++)
        if (shapes[i].type == type)
            return &shapes[i];
    return NULL;
}

static cl_int check_format(const cl_image_format *format, struct kiln_mem_settings *settings)
{
    if (!format)
        return kiln_fail_in(settings->context, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the format is NULL");
    settings->image.format = *format;
    settings->image.pixel_bytes = kiln_pixel_bytes(*format);
    if (settings->image.pixel_bytes == 0)
        return kiln_fail_in(settings->context, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                            "channel order 0x%x with channel type 0x%x is no format", format->image_channel_order,
                            format->image_channel_data_type);
    return CL_SUCCESS;
}

/* OpenCL 1.1's calls have no descriptor, and say CL_INVALID_IMAGE_SIZE where `invalid` is otherwise about that. */
static cl_int check_sizes(const cl_image_desc *desc, cl_int invalid, struct kiln_mem_settings *settings)
{
    const struct shape *shape = desc ? shape_of(desc->image_type) : NULL;
    if (!shape || desc->num_mip_levels != 0 || desc->num_samples != 0)
        return kiln_fail_in(settings->context, invalid,
                            "the descriptor is NULL, names no type of image, or asks for mipmaps or samples");
    struct kiln_image *image = &settings->image;
    settings->type = shape->type;
    image->width = desc->image_width;
    image->height = shape->height ? desc->image_height : 1;
    image->depth = shape->depth ? desc->image_depth : shape->layers ? desc->image_array_size : 1;
    if (image->width == 0 || image->height == 0 || image->depth == 0)
        return kiln_fail_in(settings->context, invalid, "an image of %zu x %zu x %zu is empty", image->width,
                            image->height, image->depth);

    size_t width = shape->width;
    if (shape->type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
        width = kiln_image_buffer_limit(kiln_context_largest_alloc(settings->context));
    size_t height = KILN_MAX(shape->height, 1), depth = KILN_MAX(shape->depth + shape->layers, 1);
    if (image->width > width || image->height > height || image->depth > depth)
        return kiln_fail_in(settings->context, CL_INVALID_IMAGE_SIZE,
                            "an image of %zu x %zu x %zu is beyond the limit of %zu x %zu x %zu", image->width,
                            image->height, image->depth, width, height, depth);
    return CL_SUCCESS;
}

static cl_int check_pitches(const cl_image_desc *desc, bool has_source, cl_int invalid,
                            struct kiln_mem_settings *settings)
{
    const struct kiln_image *image = &settings->image;
    size_t row_bytes = image->width * image->pixel_bytes;
    size_t row_pitch = desc->image_row_pitch;
    size_t slice_pitch = kiln_type_has_slices(settings->type) ? desc->image_slice_pitch : 0;
    if (!has_source && (row_pitch != 0 || slice_pitch != 0))
        return kiln_fail_in(settings->context, invalid, "pitches must be 0 without a host pointer");
    if (row_pitch == 0)
        row_pitch = row_bytes;
    if (row_pitch < row_bytes || row_pitch % image->pixel_bytes != 0 || row_pitch > SIZE_MAX / image->height)
        return kiln_fail_in(settings->context, invalid, "the row pitch %zu is not %zu or more whole pixels", row_pitch,
                            image->width);
    if (slice_pitch == 0)
        slice_pitch = row_pitch * image->height;
    if (slice_pitch / row_pitch < image->height || slice_pitch % row_pitch != 0 ||
        slice_pitch > SIZE_MAX / image->depth)
        return kiln_fail_in(settings->context, invalid, "the slice pitch %zu is not %zu or more whole rows",
                            slice_pitch, image->height);
    settings->host_layout = (struct kiln_window){.row_pitch = row_pitch, .slice_pitch = slice_pitch};
    settings->size = slice_pitch * image->depth;
    return CL_SUCCESS;
}

static cl_int check_parent_buffer(const struct kiln_mem_settings *settings)
{
    const struct kiln_mem *buffer = settings->parent;
    size_t pitch = settings->host_layout.row_pitch / settings->image.pixel_bytes;
    if (settings->type == CL_MEM_OBJECT_IMAGE2D && pitch % KILN_IMAGE_PITCH_ALIGN != 0)
        return kiln_fail_in(settings->context, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                            "the row pitch of %zu pixels is no multiple of %d", pitch, KILN_IMAGE_PITCH_ALIGN);
    if (settings->type == CL_MEM_OBJECT_IMAGE2D && (uintptr_t)buffer->host_pointer % KILN_IMAGE_BASE_ALIGN != 0)
        return kiln_fail_in(settings->context, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                            "the buffer's host pointer is not aligned to CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT");
    if (settings->size > buffer->settings.size)
        return kiln_fail_in(settings->context, CL_INVALID_IMAGE_DESCRIPTOR,
                            "the image needs %zu bytes, and the buffer has %zu", settings->size, buffer->settings.size);
    return CL_SUCCESS;
}

/* An image can be seen again with the same pixels: as depth or as red, and with or without sRGB's curve. */
static cl_channel_order plain_order(cl_image_format format)
{
    cl_channel_order order = format.image_channel_order;
    return order == CL_DEPTH ? CL_R : order == CL_sRGBA ? CL_RGBA : order;
}

static cl_int check_parent_image(struct kiln_mem_settings *settings)
{
    const struct kiln_mem_settings *parent = &settings->parent->settings;
    cl_image_format ours = settings->image.format, theirs = parent->image.format;
    if (plain_order(ours) != plain_order(theirs) || ours.image_channel_data_type != theirs.image_channel_data_type ||
        settings->image.width != parent->image.width || settings->image.height != parent->image.height)
        return kiln_fail_in(settings->context, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                            "an image made from another must have its sizes and a matching format");
    settings->host_layout = parent->host_layout;
    settings->size = parent->size;
    return CL_SUCCESS;
}

static cl_int check_parent(cl_mem handle, cl_mem_flags flags, const void *host, struct kiln_mem_settings *settings)
{
    struct kiln_mem *parent = settings->parent = kiln_mem_from_handle(handle);
    bool is_2d = settings->type == CL_MEM_OBJECT_IMAGE2D;
    bool fits = parent && parent->settings.context == settings->context && kiln_mem_kind_of(parent) != KILN_A_PIPE &&
                (kiln_mem_is_image(parent) ? is_2d && parent->settings.type == CL_MEM_OBJECT_IMAGE2D
                                           : is_2d || settings->type == CL_MEM_OBJECT_IMAGE1D_BUFFER);
    if (!fits)
        return kiln_fail_in(settings->context, CL_INVALID_IMAGE_DESCRIPTOR,
                            "%p is no object of the context from which this type of image can be made", (void *)handle);
    cl_int error = kiln_check_inherited_flags(flags, settings);
    if (error)
        return error;
    if (host)
        return kiln_fail_in(settings->context, CL_INVALID_HOST_PTR, "an image made from an object has no host pointer");
    return kiln_mem_is_image(parent) ? check_parent_image(settings) : check_parent_buffer(settings);
}

static cl_int create_image(cl_context handle, const cl_mem_properties *properties, cl_mem_flags flags,
                           const cl_image_format *format, const cl_image_desc *desc, void *host, cl_int invalid,
                           struct kiln_mem **out_mem)
{
    struct kiln_context *context = kiln_context_from_handle(handle);
    if (!context)
        return kiln_fail_handle(CL_INVALID_CONTEXT, handle);
    if (!kiln_context_has_images(context))
        return kiln_fail_in(context, CL_INVALID_OPERATION, "no device of the context has images");

    struct kiln_mem_settings settings = {.context = context};
    bool has_parent = desc && (desc->buffer || desc->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER);
    cl_int error;
    if ((error = kiln_check_mem_properties(properties, &settings)) ||
        (error = has_parent ? kiln_check_flag_values(context, flags) : kiln_check_mem_flags(flags, host, &settings)) ||
        (error = check_format(format, &settings)) || (error = check_sizes(desc, invalid, &settings)) ||
        (error = check_pitches(desc, host || has_parent, invalid, &settings)) ||
        (has_parent && (error = check_parent(desc->buffer, flags, host, &settings))))
        return error;
    if (!kiln_format_is_supported(*format, settings.type))
        return kiln_fail_in(context, CL_IMAGE_FORMAT_NOT_SUPPORTED,
                            "channel order 0x%x with channel type 0x%x is not supported for this type of image",
                            format->image_channel_order, format->image_channel_data_type);
    const struct kiln_image *image = &settings.image;
    if ((uint64_t)image->width * image->height * image->depth * image->pixel_bytes >
        kiln_context_largest_alloc(context))
        return kiln_fail_in(context, CL_MEM_OBJECT_ALLOCATION_FAILURE,
                            "the image is larger than CL_DEVICE_MAX_MEM_ALLOC_SIZE");
    return kiln_mem_create(&settings, host, out_mem);
}

cl_mem CL_API_CALL clCreateImageWithProperties(cl_context context, const cl_mem_properties *properties,
                                               cl_mem_flags flags, const cl_image_format *format,
                                               const cl_image_desc *desc, void *host, cl_int *errcode_ret)
{
    struct kiln_mem *mem = NULL;
    cl_int error = create_image(context, properties, flags, format, desc, host, CL_INVALID_IMAGE_DESCRIPTOR, &mem);
    return kiln_created(mem, error, errcode_ret);
}

cl_mem CL_API_CALL clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                                 const cl_image_desc *desc, void *host, cl_int *errcode_ret)
{
    return clCreateImageWithProperties(context, NULL, flags, format, desc, host, errcode_ret);
}

cl_mem CL_API_CALL clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
                                   size_t height, size_t row_pitch, void *host, cl_int *errcode_ret)
{
    cl_image_desc desc = {CL_MEM_OBJECT_IMAGE2D, width, height, .image_row_pitch = row_pitch};
    struct kiln_mem *mem = NULL;
    cl_int error = create_image(context, NULL, flags, format, &desc, host, CL_INVALID_IMAGE_SIZE, &mem);
    return kiln_created(mem, error, errcode_ret);
}

cl_mem CL_API_CALL clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
                                   size_t height, size_t depth, size_t row_pitch, size_t slice_pitch, void *host,
                                   cl_int *errcode_ret)
{
    if (kiln_context_from_handle(context) && depth == 1)
        return kiln_created(NULL, kiln_fail(CL_INVALID_IMAGE_SIZE, "this call needs a depth above 1"), errcode_ret);
    cl_image_desc desc = {CL_MEM_OBJECT_IMAGE3D,           width, height, depth, .image_row_pitch = row_pitch,
                          .image_slice_pitch = slice_pitch};
    struct kiln_mem *mem = NULL;
    cl_int error = create_image(context, NULL, flags, format, &desc, host, CL_INVALID_IMAGE_SIZE, &mem);
    return kiln_created(mem, error, errcode_ret);
}

cl_int CL_API_CALL clGetSupportedImageFormats(cl_context handle, cl_mem_flags flags, cl_mem_object_type type,
                                              cl_uint capacity, cl_image_format *formats, cl_uint *out_count)
{
    struct kiln_context *context = kiln_context_from_handle(handle);
    if (!context)
        return kiln_fail_handle(CL_INVALID_CONTEXT, handle);
    cl_int error = kiln_check_flag_values(context, flags);
    if (error)
        return error;
    if (!shape_of(type))
        return kiln_fail_in(context, CL_INVALID_VALUE, "0x%x is no type of image", type);
    if (formats && capacity == 0)
        return kiln_fail_in(context, CL_INVALID_VALUE, "the list for the formats has no room");

    cl_image_format supported[KILN_MAX_IMAGE_FORMATS];
    bool for_writing = flags & (CL_MEM_WRITE_ONLY | CL_MEM_READ_WRITE | CL_MEM_KERNEL_READ_AND_WRITE);
    size_t count = kiln_context_has_images(context) ? kiln_supported_formats(type, for_writing, supported) : 0;
    if (formats)
        memcpy(formats, supported, KILN_MIN(count, capacity) * sizeof *formats);
    if (out_count)
        *out_count = (cl_uint)count;
    return CL_SUCCESS;
}

cl_int CL_API_CALL clGetImageInfo(cl_mem handle, cl_image_info name, size_t capacity, void *value, size_t *out_size)
{
    struct kiln_mem *mem = kiln_mem_from_handle(handle);
    if (!mem || !kiln_mem_is_image(mem))
        return kiln_fail_handle(CL_INVALID_MEM_OBJECT, handle);
    const struct kiln_mem_settings *settings = &mem->settings;
    const struct kiln_image *image = &settings->image;
    const struct shape *shape = shape_of(settings->type);
    struct kiln_query query = {capacity, value, out_size};
    switch (name) {
    case CL_IMAGE_FORMAT:
        return kiln_reply(query, &image->format, sizeof image->format);
    case CL_IMAGE_ELEMENT_SIZE:
        return KILN_REPLY(query, size_t, image->pixel_bytes);
    case CL_IMAGE_ROW_PITCH:
        return KILN_REPLY(query, size_t, settings->host_layout.row_pitch);
    case CL_IMAGE_SLICE_PITCH:
        return KILN_REPLY(query, size_t, kiln_type_has_slices(settings->type) ? settings->host_layout.slice_pitch : 0);
    case CL_IMAGE_WIDTH:
        return KILN_REPLY(query, size_t, image->width);
    case CL_IMAGE_HEIGHT:
        return KILN_REPLY(query, size_t, shape->height ? image->height : 0);
    case CL_IMAGE_DEPTH:
        return KILN_REPLY(query, size_t, shape->depth ? image->depth : 0);
    case CL_IMAGE_ARRAY_SIZE:
        return KILN_REPLY(query, size_t, shape->layers ? image->depth : 0);
    case CL_IMAGE_BUFFER:
        return KILN_REPLY(query, cl_mem, kiln_mem_handle(settings->parent));
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES:
        return KILN_REPLY(query, cl_uint, 0);
    default:
        return kiln_reply_unknown(name);
    }
}
