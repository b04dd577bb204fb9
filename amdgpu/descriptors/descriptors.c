/* Field names are those of the Vega ISA manual: "Buffer Resource", "Image Resource" and "Image Sampler". */
#include "amdgpu/descriptors/descriptors.h"

#include <string.h>

enum { SELECT_0, SELECT_1, SELECT_X = 4, SELECT_Y, SELECT_Z, SELECT_W };
enum { NUMBER_UNORM, NUMBER_SNORM, NUMBER_UINT = 4, NUMBER_SINT, NUMBER_FLOAT = 7 };
enum { BORDER_XYZW, BORDER_XWYZ, BORDER_WZYX, BORDER_WXYZ, BORDER_ZYXW };

#define DST_SEL(r, g, b, a) (SELECT_##r | SELECT_##g << 3 | SELECT_##b << 6 | SELECT_##a << 9)

static const struct {
    uint32_t channels, dst_sel, bc_swizzle;
} orders[] = {
    [KILN_ORDER_A] = {1, DST_SEL(0, 0, 0, X), BORDER_WXYZ},
    [KILN_ORDER_R] = {1, DST_SEL(X, 0, 0, 1), BORDER_XWYZ},
    [KILN_ORDER_RG] = {2, DST_SEL(X, Y, 0, 1), BORDER_XYZW},
    [KILN_ORDER_RA] = {2, DST_SEL(X, 0, 0, Y), BORDER_XWYZ},
    [KILN_ORDER_RGBA] = {4, DST_SEL(X, Y, Z, W), BORDER_XYZW},
    [KILN_ORDER_BGRA] = {4, DST_SEL(Z, Y, X, W), BORDER_ZYXW},
    [KILN_ORDER_ARGB] = {4, DST_SEL(Y, Z, W, X), BORDER_WXYZ},
    [KILN_ORDER_INTENSITY] = {1, DST_SEL(X, X, X, X), BORDER_XYZW},
    [KILN_ORDER_LUMINANCE] = {1, DST_SEL(X, X, X, 1), BORDER_XWYZ},
    [KILN_ORDER_DEPTH] = {1, DST_SEL(X, 0, 0, 0), BORDER_XWYZ},
};

static const struct {
    uint32_t bytes, num_format;
} types[] = {
    [KILN_CHANNEL_SNORM_INT8] = {1, NUMBER_SNORM},    [KILN_CHANNEL_SNORM_INT16] = {2, NUMBER_SNORM},
    [KILN_CHANNEL_UNORM_INT8] = {1, NUMBER_UNORM},    [KILN_CHANNEL_UNORM_INT16] = {2, NUMBER_UNORM},
    [KILN_CHANNEL_SIGNED_INT8] = {1, NUMBER_SINT},    [KILN_CHANNEL_SIGNED_INT16] = {2, NUMBER_SINT},
    [KILN_CHANNEL_SIGNED_INT32] = {4, NUMBER_SINT},   [KILN_CHANNEL_UNSIGNED_INT8] = {1, NUMBER_UINT},
    [KILN_CHANNEL_UNSIGNED_INT16] = {2, NUMBER_UINT}, [KILN_CHANNEL_UNSIGNED_INT32] = {4, NUMBER_UINT},
    [KILN_CHANNEL_HALF_FLOAT] = {2, NUMBER_FLOAT},    [KILN_CHANNEL_FLOAT] = {4, NUMBER_FLOAT},
};

static uint32_t data_format(const struct kiln_image_view *view)
{
    /* By the number of channels and by a channel's bytes, each of which is 1, 2 or 4. */
    static const uint32_t formats[3][3] = {{1, 2, 4}, {3, 5, 11}, {10, 12, 14}};
    return formats[orders[view->order].channels / 2][types[view->type].bytes / 2];
}

uint32_t kiln_image_pixel_bytes(const struct kiln_image_view *view)
{
    return orders[view->order].channels * types[view->type].bytes;
}

void kiln_gfx9_describe_scratch(uint64_t address, uint32_t out_words[4])
{
    const uint32_t swizzled = 1U << 31, lanes_64 = 3 << 21, add_lane_index = 1 << 23;
    out_words[0] = (uint32_t)address;
    out_words[1] = (uint32_t)(address >> 32) | swizzled;
    out_words[2] = UINT32_MAX;
    out_words[3] = lanes_64 | add_lane_index;
}

static void describe_buffer(const struct kiln_image_view *view, uint32_t *words)
{
    uint32_t stride = kiln_image_pixel_bytes(view);
    uint32_t index_stride = stride & 3; /* has no effect without swizzling, but ROCr sets it so */
    words[0] = (uint32_t)view->address;
    words[1] = (uint32_t)(view->address >> 32 & 0xffff) | stride << 16;
    words[2] = view->width * stride;
    words[3] =
        orders[view->order].dst_sel | types[view->type].num_format << 12 | data_format(view) << 15 | index_stride << 21;
}

static void describe_texture(const struct kiln_image_view *view, uint32_t *words)
{
    static const uint32_t resource_types[] = {
        [KILN_GEOMETRY_1D] = 8,
        [KILN_GEOMETRY_2D] = 9,
        [KILN_GEOMETRY_3D] = 10,
        [KILN_GEOMETRY_1D_ARRAY] = 12,
        [KILN_GEOMETRY_2D_ARRAY] = 13,
        [KILN_GEOMETRY_2D_DEPTH] = 9,
        [KILN_GEOMETRY_2D_ARRAY_DEPTH] = 13,
    };
    uint32_t pitch = view->row_pitch / kiln_image_pixel_bytes(view);
    words[0] = (uint32_t)(view->address >> 8);
    words[1] = (uint32_t)(view->address >> 40 & 0xff) | data_format(view) << 20 | types[view->type].num_format << 26;
    words[2] = (view->width - 1) | (view->height - 1) << 14;
    words[3] = orders[view->order].dst_sel | resource_types[view->geometry] << 28;
    words[4] = (view->depth - 1) | (pitch - 1) << 13 | orders[view->order].bc_swizzle << 29;
}

void kiln_gfx9_describe_image(const struct kiln_image_view *view, uint32_t out_words[KILN_IMAGE_DESCRIPTOR_WORDS])
{
    memset(out_words, 0, KILN_IMAGE_DESCRIPTOR_WORDS * sizeof *out_words);
    if (view->geometry == KILN_GEOMETRY_1D_BUFFER)
        describe_buffer(view, out_words);
    else
        describe_texture(view, out_words);

    /* Not the hardware's: the device libraries answer get_image_width() and its kin from these. */
    out_words[8] = view->type;
    out_words[9] = view->order;
    out_words[10] = view->width;
}

void kiln_gfx9_describe_sampler(struct kiln_sampling sampling, uint32_t out_words[KILN_SAMPLER_DESCRIPTOR_WORDS])
{
    enum { WRAP, MIRROR, LAST_TEXEL, BORDER = 6 };
    enum { FORCE_UNNORMALIZED = 1 << 15, MAX_LOD = 0xfff << 12, BILINEAR = 1 << 20 | 1 << 22 };
    static const uint32_t clamps[] = {
        [KILN_ADDRESS_UNDEFINED] = WRAP,         [KILN_ADDRESS_CLAMP_TO_EDGE] = LAST_TEXEL,
        [KILN_ADDRESS_CLAMP_TO_BORDER] = BORDER, [KILN_ADDRESS_REPEAT] = WRAP,
        [KILN_ADDRESS_MIRRORED_REPEAT] = MIRROR,
    };
    uint32_t clamp = clamps[sampling.addressing];

    memset(out_words, 0, KILN_SAMPLER_DESCRIPTOR_WORDS * sizeof *out_words);
    out_words[0] = clamp | clamp << 3 | clamp << 6 | (sampling.normalized ? 0 : FORCE_UNNORMALIZED);
    out_words[1] = MAX_LOD;
    out_words[2] = sampling.linear ? BILINEAR : 0;
}
