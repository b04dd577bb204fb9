/* Where a generation keeps the fields of its descriptors, and how it walks an image in linear memory. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* DATA_FORMAT as gfx9 numbers it. A name lists the channels' widths from the highest bit down. */
enum kiln_data_format {
    KILN_DATA_INVALID,
    KILN_DATA_8,
    KILN_DATA_16,
    KILN_DATA_8_8,
    KILN_DATA_32,
    KILN_DATA_16_16,
    KILN_DATA_10_10_10_2 = 8,
    KILN_DATA_2_10_10_10,
    KILN_DATA_8_8_8_8,
    KILN_DATA_32_32,
    KILN_DATA_16_16_16_16,
    KILN_DATA_32_32_32,
    KILN_DATA_32_32_32_32,
    KILN_DATA_5_6_5 = 16,
    KILN_DATA_1_5_5_5,
    KILN_DATA_5_5_5_1,
    KILN_DATA_4_4_4_4,
    KILN_DATA_8_24,
};

/* NUM_FORMAT, likewise. */
enum kiln_numeric_format {
    KILN_NUMERIC_UNORM,
    KILN_NUMERIC_SNORM,
    KILN_NUMERIC_USCALED,
    KILN_NUMERIC_SSCALED,
    KILN_NUMERIC_UINT,
    KILN_NUMERIC_SINT,
    KILN_NUMERIC_FLOAT = 7,
    KILN_NUMERIC_SRGB = 9,
};

struct kiln_format {
    enum kiln_data_format data;
    enum kiln_numeric_format numeric;
};

/* When an access lies outside a buffer. The first four are the values of RDNA's OOB_SELECT. */
enum kiln_range_check {
    KILN_CHECK_INDEX_AND_STRIDE, /* the index is past the records, or the access ends past the stride */
    KILN_CHECK_INDEX,
    KILN_CHECK_EMPTY, /* there are no records */
    KILN_CHECK_BYTES, /* the records are bytes, and the access ends past them */
    KILN_CHECK_EITHER /* by index if there is a stride and the access has an index, else by bytes */
};

/* Counted through all the words of a descriptor. A width of 0 means that the generation lacks the field. */
struct kiln_bit_range {
    uint8_t first, width;
};

/*
 * A row's pitch is a multiple of `row_bytes`: the least that will do, unless the descriptor gives it. A slice takes as
 * many rows as the image is high, each counted up to a multiple of `slice_row_bytes`, and is a multiple of
 * `slice_pixels` in all. All three are powers of two.
 */
struct kiln_pitch_rules {
    uint32_t row_bytes, slice_row_bytes, slice_pixels;
};

struct kiln_descriptor_layout {
    /* Where one number gives the whole format: what each stands for. Otherwise `format` is DATA_FORMAT. */
    const struct kiln_format *formats;
    size_t format_count;

    struct {
        struct kiln_bit_range format, numeric, swizzle, element_size, check, memory_type, resource_level;
        enum kiln_range_check fixed_check; /* where `check` is lacking */
    } buffer;

    struct {
        struct kiln_bit_range format, numeric, width, height, depth, pitch, last_layer, border_swizzle;
        struct kiln_bit_range memory_type, resource_level;
        bool pitch_replaces_depth; /* they share their bits, so 3D images and arrays have no pitch */
        uint32_t linear_tiling;    /* the swizzle mode or tiling index that means none */
    } image;

    struct kiln_bit_range max_lod; /* of a sampler */
    struct kiln_pitch_rules pitches;
    bool stores_repeat_first_channel; /* into those that the instruction has no data for; otherwise they get 0 */
};

extern const struct kiln_descriptor_layout kiln_descriptors_gfx8, kiln_descriptors_gfx9, kiln_descriptors_gfx10_1,
    kiln_descriptors_gfx10_3, kiln_descriptors_gfx11, kiln_descriptors_gfx12;
