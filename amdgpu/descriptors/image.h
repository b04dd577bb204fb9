/* Images and samplers as the device libraries take them, and how their pixels must lie for a generation. */
#pragma once

#include "amdgpu/descriptors/layout.h"

/* The device libraries read HSA's numbers from a descriptor, so every enumeration here has HSA's values. */
enum kiln_geometry {
    KILN_GEOMETRY_1D,
    KILN_GEOMETRY_2D,
    KILN_GEOMETRY_3D,
    KILN_GEOMETRY_1D_ARRAY,
    KILN_GEOMETRY_2D_ARRAY,
    KILN_GEOMETRY_1D_BUFFER,
    KILN_GEOMETRY_2D_DEPTH,
    KILN_GEOMETRY_2D_ARRAY_DEPTH,
};

enum kiln_channel_order {
    KILN_ORDER_A = 0,
    KILN_ORDER_R = 1,
    KILN_ORDER_RG = 3,
    KILN_ORDER_RA = 5,
    KILN_ORDER_RGB = 6,
    KILN_ORDER_RGBA = 8,
    KILN_ORDER_BGRA = 9,
    KILN_ORDER_ARGB = 10,
    KILN_ORDER_sRGBA = 14,
    KILN_ORDER_INTENSITY = 16,
    KILN_ORDER_LUMINANCE = 17,
    KILN_ORDER_DEPTH = 18,
};

enum kiln_channel_type {
    KILN_CHANNEL_SNORM_INT8 = 0,
    KILN_CHANNEL_SNORM_INT16 = 1,
    KILN_CHANNEL_UNORM_INT8 = 2,
    KILN_CHANNEL_UNORM_INT16 = 3,
    KILN_CHANNEL_UNORM_INT_101010 = 7,
    KILN_CHANNEL_SIGNED_INT8 = 8,
    KILN_CHANNEL_SIGNED_INT16 = 9,
    KILN_CHANNEL_SIGNED_INT32 = 10,
    KILN_CHANNEL_UNSIGNED_INT8 = 11,
    KILN_CHANNEL_UNSIGNED_INT16 = 12,
    KILN_CHANNEL_UNSIGNED_INT32 = 13,
    KILN_CHANNEL_HALF_FLOAT = 14,
    KILN_CHANNEL_FLOAT = 15,
};

enum kiln_addressing {
    KILN_ADDRESS_UNDEFINED,
    KILN_ADDRESS_CLAMP_TO_EDGE,
    KILN_ADDRESS_CLAMP_TO_BORDER,
    KILN_ADDRESS_REPEAT,
    KILN_ADDRESS_MIRRORED_REPEAT,
};

enum {
    KILN_IMAGE_ALIGNMENT = 256, /* of the address, except for a 1D buffer */
    KILN_IMAGE_DESCRIPTOR_WORDS = 12,
    KILN_SAMPLER_DESCRIPTOR_WORDS = 8,
};

/* In bytes. The layers of an array are slices. */
struct kiln_pitches {
    uint64_t row, slice;
};

struct kiln_image_view {
    enum kiln_geometry geometry;
    enum kiln_channel_order order;
    enum kiln_channel_type type;
    uint32_t width, height, depth; /* 1 where unused; `depth` counts the layers of an array */
    struct kiln_pitches pitches;
    uint64_t address;
};

struct kiln_sampling {
    bool normalized, linear;
    enum kiln_addressing addressing;
};

uint32_t kiln_image_pixel_bytes(const struct kiln_image_view *view);

/* Pitches with which an image of the view's shape and format can always be described. */
struct kiln_pitches kiln_image_native_pitches(const struct kiln_descriptor_layout *layout,
                                              const struct kiln_image_view *view);
/* Whether the GPU would find every pixel where the view's address and pitches put it. */
bool kiln_image_is_describable(const struct kiln_descriptor_layout *layout, const struct kiln_image_view *view);

/* The view must be describable. */
void kiln_image_describe(const struct kiln_descriptor_layout *layout, const struct kiln_image_view *view,
                         uint32_t out_words[KILN_IMAGE_DESCRIPTOR_WORDS]);
void kiln_sampler_describe(const struct kiln_descriptor_layout *layout, struct kiln_sampling sampling,
                           uint32_t out_words[KILN_SAMPLER_DESCRIPTOR_WORDS]);
