#include "amdgpu/descriptors/codec.h"

#include <string.h>

/* The fields that no generation moves. */
#define AT(word, bit, width) ((struct kiln_bit_range){32 * (word) + (bit), width})
#define SELECTS AT(3, 0, 12)
#define BUFFER_ADDRESS AT(0, 0, 48)
#define BUFFER_STRIDE AT(1, 16, 14)
#define BUFFER_RECORDS AT(2, 0, 32)
#define BUFFER_INDEX_STRIDE AT(3, 21, 2)
#define BUFFER_ADDS_LANE AT(3, 23, 1)
#define IMAGE_ADDRESS AT(0, 0, 40)
#define IMAGE_TILING AT(3, 20, 5)
#define IMAGE_TYPE AT(3, 28, 4)
#define SAMPLER_CLAMP(axis) AT(0, 3 * (axis), 3)
#define SAMPLER_UNNORMALIZED AT(0, 15, 1)
#define SAMPLER_TRUNCATES AT(0, 27, 1)
#define SAMPLER_MAGNIFIES_LINEARLY AT(2, 20, 1)
#define SAMPLER_MINIFIES_LINEARLY AT(2, 22, 1)
#define SAMPLER_BORDER AT(3, 30, 2)

enum { IMAGE_ADDRESS_SHIFT = 8, LEAST_INTERLEAVED = 8, ELEMENTS_ARE_WORDS = 1, VOLATILE_MEMORY = 1, MAX_LOD = 4095 };

static inline uint64_t mask_of(struct kiln_bit_range field)
{
    return (UINT64_C(1) << field.width) - 1;
}

static inline bool spans_words(struct kiln_bit_range field)
{
    return field.first % 32 + field.width > 32;
}

static inline uint64_t get_wide(const uint32_t *words, struct kiln_bit_range field)
{
    const uint32_t *word = &words[field.first / 32];
    return (word[0] | (spans_words(field) ? (uint64_t)word[1] << 32 : 0)) >> field.first % 32 & mask_of(field);
}

static inline uint32_t get(const uint32_t *words, struct kiln_bit_range field)
{
    return (uint32_t)get_wide(words, field);
}

/* Into bits that are still zero. */
static void put(uint32_t *words, struct kiln_bit_range field, uint64_t value)
{
    uint64_t bits = (value & mask_of(field)) << field.first % 32;
    words[field.first / 32] |= (uint32_t)bits;
    if (spans_words(field))
        words[field.first / 32 + 1] |= (uint32_t)(bits >> 32);
}

static uint32_t format_number(const struct kiln_descriptor_layout *layout, struct kiln_format format)
{
    for (uint32_t i = 0; i < layout->format_count; i++)
        if (layout->formats[i].data == format.data && layout->formats[i].numeric == format.numeric)
            return i;
    return layout->formats ? 0 : format.data;
}

/* `numeric` counts only where it is a field. */
static struct kiln_format format_from(const struct kiln_descriptor_layout *layout, uint32_t format, uint32_t numeric)
{
    if (layout->formats)
        return layout->formats[format < layout->format_count ? format : 0];
    return (struct kiln_format){(enum kiln_data_format)format, (enum kiln_numeric_format)numeric};
}

void kiln_buffer_encode(const struct kiln_descriptor_layout *layout, const struct kiln_buffer_descriptor *buffer,
                        uint32_t out_words[KILN_BUFFER_WORDS])
{
    memset(out_words, 0, KILN_BUFFER_WORDS * sizeof *out_words);
    put(out_words, BUFFER_ADDRESS, buffer->address);
    put(out_words, BUFFER_STRIDE, buffer->stride);
    put(out_words, BUFFER_RECORDS, buffer->records);
    put(out_words, layout->buffer.check, buffer->check);
    put(out_words, layout->buffer.format, format_number(layout, buffer->format));
    put(out_words, layout->buffer.numeric, buffer->format.numeric);
    put(out_words, SELECTS, buffer->selects);
    put(out_words, BUFFER_ADDS_LANE, buffer->adds_lane);
    put(out_words, layout->buffer.memory_type, buffer->is_volatile_in_cache ? VOLATILE_MEMORY : 0);
    put(out_words, layout->buffer.resource_level, 1);
    if (buffer->interleaved) {
        put(out_words, layout->buffer.swizzle, ELEMENTS_ARE_WORDS);
        put(out_words, layout->buffer.element_size, ELEMENTS_ARE_WORDS);
        put(out_words, BUFFER_INDEX_STRIDE, (unsigned)__builtin_ctz(buffer->interleaved / LEAST_INTERLEAVED));
    }
}

struct kiln_buffer_descriptor kiln_buffer_decode(const struct kiln_descriptor_layout *layout,
                                                 const uint32_t words[KILN_BUFFER_WORDS])
{
    struct kiln_bit_range check = layout->buffer.check;
    uint32_t interleaved = (uint32_t)LEAST_INTERLEAVED << get(words, BUFFER_INDEX_STRIDE);
    return (struct kiln_buffer_descriptor){
        .address = get_wide(words, BUFFER_ADDRESS),
        .stride = get(words, BUFFER_STRIDE),
        .records = get(words, BUFFER_RECORDS),
        .check = check.width ? (enum kiln_range_check)get(words, check) : layout->buffer.fixed_check,
        .format = format_from(layout, get(words, layout->buffer.format), get(words, layout->buffer.numeric)),
        .selects = get(words, SELECTS),
        .adds_lane = get(words, BUFFER_ADDS_LANE),
        .interleaved = get(words, layout->buffer.swizzle) ? interleaved : 0,
        .is_volatile_in_cache = get(words, layout->buffer.memory_type) == VOLATILE_MEMORY,
    };
}

void kiln_scratch_encode(const struct kiln_descriptor_layout *layout, uint64_t address, uint32_t wave_size,
                         uint32_t out_words[KILN_BUFFER_WORDS])
{
    enum { X = KILN_SELECT_CHANNEL };
    struct kiln_buffer_descriptor scratch = {
        .address = address,
        .records = UINT32_MAX,
        .check = KILN_CHECK_EMPTY,
        .format = {KILN_DATA_32, KILN_NUMERIC_UINT},
        .selects = KILN_SELECTS(X, X + 1, X + 2, X + 3),
        .adds_lane = true,
        .interleaved = wave_size,
    };
    kiln_buffer_encode(layout, &scratch, out_words);
}

bool kiln_scratch_decode(const struct kiln_descriptor_layout *layout, const uint32_t words[KILN_BUFFER_WORDS],
                         uint64_t *out_address)
{
    *out_address = get_wide(words, BUFFER_ADDRESS);
    return get(words, BUFFER_ADDS_LANE) && get(words, layout->buffer.swizzle);
}

static bool has_slices(enum kiln_image_type type)
{
    return type != KILN_IMAGE_1D && type != KILN_IMAGE_2D;
}

uint32_t kiln_image_pitch_limit(const struct kiln_descriptor_layout *layout, enum kiln_image_type type)
{
    bool has_pitch = layout->image.pitch.width && !(layout->image.pitch_replaces_depth && has_slices(type));
    return has_pitch ? 1U << layout->image.pitch.width : 0;
}

void kiln_image_encode(const struct kiln_descriptor_layout *layout, const struct kiln_image_descriptor *image,
                       uint32_t out_words[KILN_IMAGE_WORDS])
{
    memset(out_words, 0, KILN_IMAGE_WORDS * sizeof *out_words);
    put(out_words, IMAGE_ADDRESS, image->address >> IMAGE_ADDRESS_SHIFT);
    put(out_words, IMAGE_TYPE, image->type);
    put(out_words, IMAGE_TILING, layout->image.linear_tiling);
    put(out_words, layout->image.format, format_number(layout, image->format));
    put(out_words, layout->image.numeric, image->format.numeric);
    put(out_words, SELECTS, image->selects);
    put(out_words, layout->image.border_swizzle, image->border_swizzle);
    put(out_words, layout->image.width, image->width - 1);
    put(out_words, layout->image.height, image->height - 1);
    put(out_words, layout->image.memory_type, VOLATILE_MEMORY);
    put(out_words, layout->image.resource_level, 1);
    if (has_slices(image->type))
        put(out_words, layout->image.depth, image->depth - 1);
    if (has_slices(image->type) && image->type != KILN_IMAGE_3D)
        put(out_words, layout->image.last_layer, image->depth - 1);
    if (kiln_image_pitch_limit(layout, image->type))
        put(out_words, layout->image.pitch, image->pitch - 1);
}

struct kiln_image_descriptor kiln_image_decode(const struct kiln_descriptor_layout *layout,
                                               const uint32_t words[KILN_IMAGE_WORDS])
{
    enum kiln_image_type type = (enum kiln_image_type)get(words, IMAGE_TYPE);
    bool has_last_layer = layout->image.last_layer.width && type != KILN_IMAGE_3D;
    struct kiln_bit_range depth = has_last_layer ? layout->image.last_layer : layout->image.depth;
    return (struct kiln_image_descriptor){
        .address = get_wide(words, IMAGE_ADDRESS) << IMAGE_ADDRESS_SHIFT,
        .type = type,
        .format = format_from(layout, get(words, layout->image.format), get(words, layout->image.numeric)),
        .selects = get(words, SELECTS),
        .border_swizzle = get(words, layout->image.border_swizzle),
        .width = get(words, layout->image.width) + 1,
        .height = get(words, layout->image.height) + 1,
        .depth = has_slices(type) ? get(words, depth) + 1 : 1,
        .pitch = kiln_image_pitch_limit(layout, type) ? get(words, layout->image.pitch) + 1 : 0,
        .is_tiled = get(words, IMAGE_TILING) != layout->image.linear_tiling,
    };
}

void kiln_sampler_encode(const struct kiln_descriptor_layout *layout, const struct kiln_sampler_descriptor *sampler,
                         uint32_t out_words[KILN_SAMPLER_WORDS])
{
    memset(out_words, 0, KILN_SAMPLER_WORDS * sizeof *out_words);
    put(out_words, SAMPLER_CLAMP(0), sampler->clamps[0]);
    put(out_words, SAMPLER_CLAMP(1), sampler->clamps[1]);
    put(out_words, SAMPLER_CLAMP(2), sampler->clamps[2]);
    put(out_words, SAMPLER_BORDER, sampler->border);
    put(out_words, SAMPLER_UNNORMALIZED, sampler->is_unnormalized);
    put(out_words, SAMPLER_MAGNIFIES_LINEARLY, sampler->is_linear);
    put(out_words, SAMPLER_MINIFIES_LINEARLY, sampler->is_linear);
    put(out_words, SAMPLER_TRUNCATES, sampler->truncates_coordinates);
    put(out_words, layout->max_lod, MAX_LOD);
}

struct kiln_sampler_descriptor kiln_sampler_decode(const uint32_t words[KILN_SAMPLER_WORDS])
{
    return (struct kiln_sampler_descriptor){
        .clamps = {(enum kiln_clamp)get(words, SAMPLER_CLAMP(0)), (enum kiln_clamp)get(words, SAMPLER_CLAMP(1)),
                   (enum kiln_clamp)get(words, SAMPLER_CLAMP(2))},
        .border = (enum kiln_border)get(words, SAMPLER_BORDER),
        .is_unnormalized = get(words, SAMPLER_UNNORMALIZED),
        .is_linear = get(words, SAMPLER_MAGNIFIES_LINEARLY),
        .truncates_coordinates = get(words, SAMPLER_TRUNCATES),
    };
}
