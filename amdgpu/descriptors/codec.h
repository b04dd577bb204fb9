/* Buffer, image and sampler descriptors as plain structs, and the way between those and any generation's bits. */
#pragma once

#include "amdgpu/descriptors/layout.h"

enum { KILN_BUFFER_WORDS = 4, KILN_IMAGE_WORDS = 8, KILN_SAMPLER_WORDS = 4 };

/* DST_SEL: where each of a register's four channels comes from, in three bits each. */
enum { KILN_SELECT_0, KILN_SELECT_1, KILN_SELECT_CHANNEL = 4 };
#define KILN_SELECTS(r, g, b, a) ((r) | (g) << 3 | (b) << 6 | (a) << 9)

struct kiln_buffer_descriptor {
    uint64_t address;
    uint32_t stride, records;
    enum kiln_range_check check;
    struct kiln_format format;
    uint32_t selects;
    bool adds_lane;            /* to the index */
    uint32_t interleaved;      /* the records, 8 to 64, that take turns word by word; 0 if it is not swizzled */
    bool is_volatile_in_cache; /* gfx8 alone has this here, and not in the page table */
};

enum kiln_image_type {
    KILN_IMAGE_1D = 8,
    KILN_IMAGE_2D,
    KILN_IMAGE_3D,
    KILN_IMAGE_CUBE,
    KILN_IMAGE_1D_ARRAY,
    KILN_IMAGE_2D_ARRAY,
};

/* Of one mip level. */
struct kiln_image_descriptor {
    uint64_t address; /* a multiple of 256 */
    enum kiln_image_type type;
    struct kiln_format format;
    uint32_t selects, border_swizzle;
    uint32_t width, height, depth; /* `depth` counts the layers of an array */
    uint32_t pitch;                /* in pixels; read as 0 where the descriptor has none */
    bool is_tiled;                 /* only read: what is written is linear */
};

enum kiln_clamp {
    KILN_CLAMP_WRAP,
    KILN_CLAMP_MIRROR,
    KILN_CLAMP_EDGE,
    KILN_CLAMP_MIRROR_ONCE_EDGE,
    KILN_CLAMP_HALF_BORDER,
    KILN_CLAMP_MIRROR_ONCE_HALF_BORDER,
    KILN_CLAMP_BORDER,
    KILN_CLAMP_MIRROR_ONCE_BORDER,
};

enum kiln_border { KILN_BORDER_TRANSPARENT_BLACK, KILN_BORDER_OPAQUE_BLACK, KILN_BORDER_OPAQUE_WHITE };

struct kiln_sampler_descriptor {
    enum kiln_clamp clamps[3];
    enum kiln_border border;
    bool is_unnormalized, is_linear, truncates_coordinates;
};

/* A value that is too wide for its field loses its high bits, and a format that has no number is read as invalid. */
void kiln_buffer_encode(const struct kiln_descriptor_layout *layout, const struct kiln_buffer_descriptor *buffer,
                        uint32_t out_words[KILN_BUFFER_WORDS]);
void kiln_image_encode(const struct kiln_descriptor_layout *layout, const struct kiln_image_descriptor *image,
                       uint32_t out_words[KILN_IMAGE_WORDS]);
void kiln_sampler_encode(const struct kiln_descriptor_layout *layout, const struct kiln_sampler_descriptor *sampler,
                         uint32_t out_words[KILN_SAMPLER_WORDS]);

/* These take any bits. */
struct kiln_buffer_descriptor kiln_buffer_decode(const struct kiln_descriptor_layout *layout,
                                                 const uint32_t words[KILN_BUFFER_WORDS]);
struct kiln_image_descriptor kiln_image_decode(const struct kiln_descriptor_layout *layout,
                                               const uint32_t words[KILN_IMAGE_WORDS]);
struct kiln_sampler_descriptor kiln_sampler_decode(const uint32_t words[KILN_SAMPLER_WORDS]);

/* The largest pitch, in pixels, that a descriptor of that type holds; 0 if it holds none. */
uint32_t kiln_image_pitch_limit(const struct kiln_descriptor_layout *layout, enum kiln_image_type type);

/* A buffer with no bound that interleaves a wave's lanes word by word. */
void kiln_scratch_encode(const struct kiln_descriptor_layout *layout, uint64_t address, uint32_t wave_size,
                         uint32_t out_words[KILN_BUFFER_WORDS]);
/* Whether a buffer is of that kind, and if so where. It is apart from the full decoding for the emulator's speed. */
bool kiln_scratch_decode(const struct kiln_descriptor_layout *layout, const uint32_t words[KILN_BUFFER_WORDS],
                         uint64_t *out_address);
