/* Buffer, image and sampler descriptors as kernels read them. For gfx9 and the linear layout images equal ROCr's. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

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
    KILN_ORDER_RGBA = 8,
    KILN_ORDER_BGRA = 9,
    KILN_ORDER_ARGB = 10,
    KILN_ORDER_INTENSITY = 16,
    KILN_ORDER_LUMINANCE = 17,
    KILN_ORDER_DEPTH = 18,
};

enum kiln_channel_type {
    KILN_CHANNEL_SNORM_INT8 = 0,
    KILN_CHANNEL_SNORM_INT16 = 1,
    KILN_CHANNEL_UNORM_INT8 = 2,
    KILN_CHANNEL_UNORM_INT16 = 3,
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
    KILN_IMAGE_ALIGNMENT = 256, /* of the address and the row pitch, in bytes, except for a 1D buffer */
    KILN_IMAGE_DESCRIPTOR_WORDS = 12,
    KILN_SAMPLER_DESCRIPTOR_WORDS = 8,
};

/* Pixels in the linear layout: rows are `row_pitch` bytes apart, and slices or layers `height` rows apart. */
struct kiln_image_view {
    enum kiln_geometry geometry;
    enum kiln_channel_order order;
    enum kiln_channel_type type;
    uint32_t width, height, depth; /* 1 where unused; `depth` counts the layers of an array */
    uint32_t row_pitch;
    uint64_t address;
};

struct kiln_sampling {
    bool normalized, linear;
    enum kiln_addressing addressing;
};

uint32_t kiln_image_pixel_bytes(const struct kiln_image_view *view);

/* A buffer with no bound that interleaves the 64 lanes word by word. */
void kiln_gfx9_describe_scratch(uint64_t address, uint32_t out_words[4]);
void kiln_gfx9_describe_image(const struct kiln_image_view *view, uint32_t out_words[KILN_IMAGE_DESCRIPTOR_WORDS]);
void kiln_gfx9_describe_sampler(struct kiln_sampling sampling, uint32_t out_words[KILN_SAMPLER_DESCRIPTOR_WORDS]);
