#include "runtime/memory/pixel.h"

#include <CL/cl_half.h>
#include <math.h>
#include <string.h>

#include "base/macros.h"

/* Kinds of channel type, as the specification's rules tell them apart. */
enum {
    NORMALIZED_8 = 1 << 0,
    UNSIGNED_NORMALIZED_8 = 1 << 1,
    NORMALIZED_16 = 1 << 2,
    UNSIGNED_NORMALIZED_16 = 1 << 3,
    INTEGER_8 = 1 << 4,
    WIDE_INTEGER = 1 << 5,
    HALF = 1 << 6,
    SINGLE = 1 << 7,
    PACKED_RGB = 1 << 8,
    PACKED_RGBA = 1 << 9,

    BYTES = NORMALIZED_8 | UNSIGNED_NORMALIZED_8 | INTEGER_8,
    NORMALIZED = NORMALIZED_8 | UNSIGNED_NORMALIZED_8 | NORMALIZED_16 | UNSIGNED_NORMALIZED_16,
    REAL = NORMALIZED | HALF | SINGLE,
    PLAIN = REAL | INTEGER_8 | WIDE_INTEGER,
    PACKED = PACKED_RGB | PACKED_RGBA,
};

enum { R, G, B, A };

#define SUPPORTED(prefix, name) CL_##name, true, KILN_##prefix##_##name
#define KNOWN(name) CL_##name, false, 0

static const struct order {
    cl_channel_order name;
    bool is_supported;
    enum kiln_channel_order hardware;
    unsigned type_kinds;
    size_t channels;
    uint8_t components[4]; /* of a colour, in the order of memory */
} orders[] = {
    {SUPPORTED(ORDER, R), PLAIN, 1, {R}},
    {SUPPORTED(ORDER, A), PLAIN, 1, {A}},
    {SUPPORTED(ORDER, RG), PLAIN, 2, {R, G}},
    {SUPPORTED(ORDER, RA), PLAIN, 2, {R, A}},
    {SUPPORTED(ORDER, RGBA), PLAIN | PACKED_RGBA, 4, {R, G, B, A}},
    {SUPPORTED(ORDER, BGRA), BYTES, 4, {B, G, R, A}},
    {SUPPORTED(ORDER, ARGB), BYTES, 4, {A, R, G, B}},
    {SUPPORTED(ORDER, INTENSITY), REAL, 1, {R}},
    {SUPPORTED(ORDER, LUMINANCE), REAL, 1, {R}},
    {SUPPORTED(ORDER, DEPTH), UNSIGNED_NORMALIZED_16 | SINGLE, 1, {R}},
    {SUPPORTED(ORDER, RGB), PACKED_RGB, 3, {B, G, R}},
    {SUPPORTED(ORDER, sRGBA), UNSIGNED_NORMALIZED_8, 4, {R, G, B, A}},
    {KNOWN(ABGR), BYTES, 4, {0}},
    {KNOWN(Rx), PLAIN, 2, {0}},
    {KNOWN(RGx), PLAIN, 3, {0}},
    {KNOWN(RGBx), PACKED_RGB, 4, {0}},
    {KNOWN(sRGB), UNSIGNED_NORMALIZED_8, 3, {0}},
    {KNOWN(sRGBx), UNSIGNED_NORMALIZED_8, 4, {0}},
    {KNOWN(sBGRA), UNSIGNED_NORMALIZED_8, 4, {0}},
};

static const struct type {
    cl_channel_type name;
    bool is_supported;
    enum kiln_channel_type hardware;
    unsigned kind;
    size_t bytes; /* of a channel, or of the pixel if it is packed */
    int64_t lowest, highest;
} types[] = {
    {SUPPORTED(CHANNEL, SNORM_INT8), NORMALIZED_8, 1, INT8_MIN, INT8_MAX},
    {SUPPORTED(CHANNEL, SNORM_INT16), NORMALIZED_16, 2, INT16_MIN, INT16_MAX},
    {SUPPORTED(CHANNEL, UNORM_INT8), UNSIGNED_NORMALIZED_8, 1, 0, UINT8_MAX},
    {SUPPORTED(CHANNEL, UNORM_INT16), UNSIGNED_NORMALIZED_16, 2, 0, UINT16_MAX},
    {SUPPORTED(CHANNEL, SIGNED_INT8), INTEGER_8, 1, INT8_MIN, INT8_MAX},
    {SUPPORTED(CHANNEL, SIGNED_INT16), WIDE_INTEGER, 2, INT16_MIN, INT16_MAX},
    {SUPPORTED(CHANNEL, SIGNED_INT32), WIDE_INTEGER, 4, INT32_MIN, INT32_MAX},
    {SUPPORTED(CHANNEL, UNSIGNED_INT8), INTEGER_8, 1, 0, UINT8_MAX},
    {SUPPORTED(CHANNEL, UNSIGNED_INT16), WIDE_INTEGER, 2, 0, UINT16_MAX},
    {SUPPORTED(CHANNEL, UNSIGNED_INT32), WIDE_INTEGER, 4, 0, UINT32_MAX},
    {SUPPORTED(CHANNEL, HALF_FLOAT), HALF, 2, 0, 0},
    {SUPPORTED(CHANNEL, FLOAT), SINGLE, 4, 0, 0},
    {SUPPORTED(CHANNEL, UNORM_INT_101010), PACKED_RGB, 4, 0, 1023},
    {KNOWN(UNORM_SHORT_565), PACKED_RGB, 2, 0, 0},
    {KNOWN(UNORM_SHORT_555), PACKED_RGB, 2, 0, 0},
    {KNOWN(UNORM_INT_101010_2), PACKED_RGBA, 4, 0, 0},
};

static const struct order *order_of(cl_image_format format)
{
    for (size_t i = 0; i < KILN_COUNT(orders); i++)
        if (orders[i].name == format.image_channel_order)
            return &orders[i];
    return NULL;
}

static const struct type *type_of(cl_image_format format)
{
    for (size_t i = 0; i < KILN_COUNT(types); i++)
        if (types[i].name == format.image_channel_data_type)
            return &types[i];
    return NULL;
}

size_t kiln_pixel_bytes(cl_image_format format)
{
    const struct order *order = order_of(format);
    const struct type *type = type_of(format);
    if (!order || !type || !(order->type_kinds & type->kind))
        return 0;
    return type->kind & PACKED ? type->bytes : order->channels * type->bytes;
}

bool kiln_format_is_supported(cl_image_format format, cl_mem_object_type type)
{
    if (format.image_channel_order == CL_DEPTH && type != CL_MEM_OBJECT_IMAGE2D && type != CL_MEM_OBJECT_IMAGE2D_ARRAY)
        return false;
    if (format.image_channel_order == CL_sRGBA && type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
        return false;
    return kiln_pixel_bytes(format) > 0 && order_of(format)->is_supported && type_of(format)->is_supported;
}

bool kiln_format_is_writable(cl_image_format format)
{
    return format.image_channel_order != CL_sRGBA;
}

size_t kiln_supported_formats(cl_mem_object_type type, bool for_writing,
                              cl_image_format out_formats[KILN_MAX_IMAGE_FORMATS])
{
    size_t count = 0;
    for (size_t i = 0; i < KILN_COUNT(orders); i++)
        for (size_t j = 0; j < KILN_COUNT(types); j++) {
            cl_image_format format = {orders[i].name, types[j].name};
            if (kiln_format_is_supported(format, type) && (!for_writing || kiln_format_is_writable(format)))
                out_formats[count++] = format;
        }
    return count;
}

enum kiln_channel_order kiln_channel_order_of(cl_image_format format)
{
    return order_of(format)->hardware;
}

enum kiln_channel_type kiln_channel_type_of(cl_image_format format)
{
    return type_of(format)->hardware;
}

union component {
    float real;
    int32_t integer;
    uint32_t bits;
};

/* As convert_int_sat_rte(), whatever rounding mode the application has set. */
static int64_t round_to_even(float value, int64_t lowest, int64_t highest)
{
    if (!(value > (float)lowest && value < (float)highest))
        return value > 0 ? highest : value < 0 ? lowest : 0;
    int64_t below = (int64_t)value - ((float)(int64_t)value > value);
    double fraction = (double)value - (double)below;
    return below + (fraction > 0.5 || (fraction == 0.5 && below & 1));
}

static int64_t convert(const struct type *type, union component component)
{
    if (type->kind == SINGLE)
        return component.bits;
    if (type->kind == HALF)
        return cl_half_from_float(component.real, CL_HALF_RTE);
    if (type->kind & (NORMALIZED | PACKED))
        return round_to_even(component.real * (float)type->highest, type->lowest, type->highest);
    int64_t value = type->lowest < 0 ? component.integer : (int64_t)component.bits;
    return KILN_MAX(type->lowest, KILN_MIN(value, type->highest));
}

static float srgb_from_linear(float value)
{
    return (float)(value < 0.0031308F ? 12.92 * value : 1.055 * pow(value, 1 / 2.4) - 0.055);
}

void kiln_pixel_pack(cl_image_format format, const void *color, void *out_pixel)
{
    const struct order *order = order_of(format);
    const struct type *type = type_of(format);
    int64_t packed = 0;
    for (size_t i = 0; i < order->channels; i++) {
        union component component;
        memcpy(&component, (const char *)color + order->components[i] * sizeof component, sizeof component);
        if (order->name == CL_sRGBA && order->components[i] != A)
            component.real = srgb_from_linear(component.real);
        int64_t value = convert(type, component);
        if (type->kind & PACKED)
            packed |= value << i * (size_t)__builtin_popcountll((uint64_t)type->highest);
        else
            memcpy((char *)out_pixel + i * type->bytes, &value, type->bytes);
    }
    if (type->kind & PACKED)
        memcpy(out_pixel, &packed, type->bytes);
}
