/*
 * The fields are those of "Buffer Resource", "Image Resource" and "Image Sampler" in each ISA manual, and for gfx8 of
 * ROCr. The pitches are those that AMD's address library computes for linear surfaces.
 */
#include "amdgpu/descriptors/layout.h"

#include "base/macros.h"

/* clang-format off */
#define ONE(code, data, numeric) [code] = {KILN_DATA_##data, KILN_NUMERIC_##numeric}
#define NORMALIZED(code, data) ONE(code, data, UNORM), ONE((code) + 1, data, SNORM)
#define INTEGER(code, data) ONE(code, data, UINT), ONE((code) + 1, data, SINT)
#define FIXED(code, data) NORMALIZED(code, data), ONE((code) + 2, data, USCALED), ONE((code) + 3, data, SSCALED),      \
                          INTEGER((code) + 4, data)
#define HALVES(code, data) FIXED(code, data), ONE((code) + 6, data, FLOAT)
#define WORDS(code, data) INTEGER(code, data), ONE((code) + 2, data, FLOAT)
#define NARROW FIXED(1, 8), HALVES(7, 16), FIXED(14, 8_8), WORDS(20, 32), HALVES(23, 16_16)
#define WIDE(code) FIXED(code, 2_10_10_10), FIXED((code) + 6, 8_8_8_8), WORDS((code) + 12, 32_32),                     \
                   HALVES((code) + 15, 16_16_16_16), WORDS((code) + 22, 32_32_32), WORDS((code) + 25, 32_32_32_32)
#define SRGB(code) ONE(code, 8, SRGB), ONE((code) + 1, 8_8, SRGB), ONE((code) + 2, 8_8_8_8, SRGB)
#define SHORTS(code) ONE(code, 5_6_5, UNORM), ONE((code) + 1, 1_5_5_5, UNORM), ONE((code) + 2, 5_5_5_1, UNORM),        \
                     ONE((code) + 3, 4_4_4_4, UNORM)

static const struct kiln_format gfx10_formats[] = {
    NARROW, FIXED(44, 10_10_10_2), WIDE(50), SRGB(128), SHORTS(133), ONE(141, 8_24, UNORM),
};
static const struct kiln_format gfx11_formats[] = {
    NARROW, NORMALIZED(32, 10_10_10_2), INTEGER(34, 10_10_10_2), WIDE(36), SRGB(64), SHORTS(68), ONE(76, 8_24, UNORM),
};

#define AT(word, bit, width) {32 * (word) + (bit), width}
#define FORMATS(table) .formats = (table), .format_count = KILN_COUNT(table)

#define GCN_BUFFER .format = AT(3, 15, 4), .numeric = AT(3, 12, 3), .swizzle = AT(1, 31, 1)
#define GCN_IMAGE .format = AT(1, 20, 6), .numeric = AT(1, 26, 4), .width = AT(2, 0, 14), .height = AT(2, 14, 14),     \
                  .depth = AT(4, 0, 13)
#define GFX10_BUFFER .format = AT(3, 12, 7), .swizzle = AT(1, 31, 1), .check = AT(3, 28, 2),                           \
                     .resource_level = AT(3, 24, 1)
#define GFX11_BUFFER .format = AT(3, 12, 6), .swizzle = AT(1, 30, 2), .check = AT(3, 28, 2)
#define RDNA_IMAGE(bits) .width = AT(1, 30, bits), .height = AT(2, 14, bits), .depth = AT(4, 0, 13),                   \
                         .border_swizzle = AT(3, 25, 3), .pitch_replaces_depth = true
#define GFX10_IMAGE RDNA_IMAGE(14), .format = AT(1, 20, 9), .resource_level = AT(2, 31, 1)

const struct kiln_descriptor_layout kiln_descriptors_gfx8 = {
    .buffer = {GCN_BUFFER, .element_size = AT(3, 19, 2), .memory_type = AT(3, 27, 3), .fixed_check = KILN_CHECK_BYTES},
    .image = {GCN_IMAGE, .pitch = AT(4, 13, 14), .last_layer = AT(5, 13, 13), .memory_type = AT(1, 30, 2),
              .linear_tiling = 8},
    .max_lod = AT(1, 12, 12),
    .pitches = {64, 64, 64},
};

const struct kiln_descriptor_layout kiln_descriptors_gfx9 = {
    .buffer = {GCN_BUFFER, .fixed_check = KILN_CHECK_EITHER},
    .image = {GCN_IMAGE, .pitch = AT(4, 13, 16), .border_swizzle = AT(4, 29, 3)},
    .max_lod = AT(1, 12, 12),
    .pitches = {256, 256, 1},
};

const struct kiln_descriptor_layout kiln_descriptors_gfx10_1 = {
    FORMATS(gfx10_formats),
    .buffer = {GFX10_BUFFER},
    .image = {GFX10_IMAGE},
    .max_lod = AT(1, 12, 12),
    .pitches = {256, 256, 1},
};

const struct kiln_descriptor_layout kiln_descriptors_gfx10_3 = {
    FORMATS(gfx10_formats),
    .buffer = {GFX10_BUFFER},
    .image = {GFX10_IMAGE, .pitch = AT(4, 0, 14)},
    .max_lod = AT(1, 12, 12),
    .pitches = {256, 256, 1},
};

const struct kiln_descriptor_layout kiln_descriptors_gfx11 = {
    FORMATS(gfx11_formats),
    .buffer = {GFX11_BUFFER},
    .image = {RDNA_IMAGE(14), .format = AT(1, 20, 8), .pitch = AT(4, 0, 14)},
    .max_lod = AT(1, 12, 12),
    .pitches = {256, 256, 1},
};

const struct kiln_descriptor_layout kiln_descriptors_gfx12 = {
    FORMATS(gfx11_formats),
    .buffer = {GFX11_BUFFER},
    .image = {RDNA_IMAGE(16), .format = AT(1, 17, 8), .pitch = AT(4, 0, 16)},
    .max_lod = AT(1, 13, 13),
    .pitches = {128, 256, 1},
    .stores_repeat_first_channel = true,
};
/* clang-format on */
