#include "runtime/memory/image.h"

#include "runtime/memory/pixel.h"

static enum kiln_geometry geometry_of(const struct kiln_mem_settings *settings)
{
    bool is_depth = settings->image.format.image_channel_order == CL_DEPTH;
    switch (settings->type) {
    case CL_MEM_OBJECT_IMAGE1D:
        return KILN_GEOMETRY_1D;
    case CL_MEM_OBJECT_IMAGE1D_ARRAY:
        return KILN_GEOMETRY_1D_ARRAY;
    case CL_MEM_OBJECT_IMAGE1D_BUFFER:
        return KILN_GEOMETRY_1D_BUFFER;
    case CL_MEM_OBJECT_IMAGE2D:
        return is_depth ? KILN_GEOMETRY_2D_DEPTH : KILN_GEOMETRY_2D;
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:
        return is_depth ? KILN_GEOMETRY_2D_ARRAY_DEPTH : KILN_GEOMETRY_2D_ARRAY;
    default:
        return KILN_GEOMETRY_3D;
    }
}

struct kiln_image_view kiln_image_view_of(const struct kiln_mem *mem, uint64_t address, struct kiln_window window)
{
    const struct kiln_image *image = &mem->settings.image;
    return (struct kiln_image_view){
        .geometry = geometry_of(&mem->settings),
        .order = kiln_channel_order_of(image->format),
        .type = kiln_channel_type_of(image->format),
        .width = (uint32_t)image->width,
        .height = (uint32_t)image->height,
        .depth = (uint32_t)image->depth,
        .pitches = {window.row_pitch, window.slice_pitch},
        .address = address + window.offset,
    };
}

struct kiln_window kiln_image_native_window(const struct kiln_mem *mem, const struct kiln_target *target)
{
    struct kiln_image_view view = kiln_image_view_of(mem, 0, (struct kiln_window){0});
    struct kiln_pitches pitches = kiln_image_native_pitches(target->generation->descriptors, &view);
    return (struct kiln_window){
        .row_pitch = pitches.row, .slice_pitch = pitches.slice, .has_padding = true, .has_slice_padding = true};
}
