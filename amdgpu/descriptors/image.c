#include "amdgpu/descriptors/image.h"

#include <string.h>

#include "amdgpu/descriptors/codec.h"
#include "base/macros.h"

enum { ZERO = KILN_SELECT_0, ONE = KILN_SELECT_1, X = KILN_SELECT_CHANNEL, Y, Z, W };
enum { BORDER_XYZW, BORDER_XWYZ, BORDER_WZYX, BORDER_WXYZ, BORDER_ZYXW };

static const struct {
    uint32_t channels, selects, border_swizzle;
} orders[] = {
    [KILN_ORDER_A] = {1, KILN_SELECTS(ZERO, ZERO, ZERO, X), BORDER_WXYZ},
    [KILN_ORDER_R] = {1, KILN_SELECTS(X, ZERO, ZERO, ONE), BORDER_XWYZ},
    [KILN_ORDER_RG] = {2, KILN_SELECTS(X, Y, ZERO, ONE), BORDER_XYZW},
    [KILN_ORDER_RA] = {2, KILN_SELECTS(X, ZERO, ZERO, Y), BORDER_XWYZ},
    [KILN_ORDER_RGB] = {1, KILN_SELECTS(Z, Y, X, ONE), BORDER_ZYXW}, /* always packed, as if in one channel */
    [KILN_ORDER_RGBA] = {4, KILN_SELECTS(X, Y, Z, W), BORDER_XYZW},
    [KILN_ORDER_BGRA] = {4, KILN_SELECTS(Z, Y, X, W), BORDER_ZYXW},
    [KILN_ORDER_ARGB] = {4, KILN_SELECTS(Y, Z, W, X), BORDER_WXYZ},
    [KILN_ORDER_sRGBA] = {4, KILN_SELECTS(X, Y, Z, W), BORDER_XYZW},
    [KILN_ORDER_INTENSITY] = {1, KILN_SELECTS(X, X, X, X), BORDER_XYZW},
    [KILN_ORDER_LUMINANCE] = {1, KILN_SELECTS(X, X, X, ONE), BORDER_XWYZ},
    [KILN_ORDER_DEPTH] = {1, KILN_SELECTS(X, ZERO, ZERO, ZERO), BORDER_XWYZ},
};

static const struct {
    uint32_t bytes;
    enum kiln_numeric_format numeric;
} types[] = {
    [KILN_CHANNEL_SNORM_INT8] = {1, KILN_NUMERIC_SNORM},
    [KILN_CHANNEL_SNORM_INT16] = {2, KILN_NUMERIC_SNORM},
    [KILN_CHANNEL_UNORM_INT8] = {1, KILN_NUMERIC_UNORM},
    [KILN_CHANNEL_UNORM_INT16] = {2, KILN_NUMERIC_UNORM},
    [KILN_CHANNEL_UNORM_INT_101010] = {4, KILN_NUMERIC_UNORM},
    [KILN_CHANNEL_SIGNED_INT8] = {1, KILN_NUMERIC_SINT},
    [KILN_CHANNEL_SIGNED_INT16] = {2, KILN_NUMERIC_SINT},
    [KILN_CHANNEL_SIGNED_INT32] = {4, KILN_NUMERIC_SINT},
    [KILN_CHANNEL_UNSIGNED_INT8] = {1, KILN_NUMERIC_UINT},
    [KILN_CHANNEL_UNSIGNED_INT16] = {2, KILN_NUMERIC_UINT},
    [KILN_CHANNEL_UNSIGNED_INT32] = {4, KILN_NUMERIC_UINT},
    [KILN_CHANNEL_HALF_FLOAT] = {2, KILN_NUMERIC_FLOAT},
    [KILN_CHANNEL_FLOAT] = {4, KILN_NUMERIC_FLOAT},
};

static const enum kiln_image_type image_types[] = {
    [KILN_GEOMETRY_1D] = KILN_IMAGE_1D,
    [KILN_GEOMETRY_2D] = KILN_IMAGE_2D,
    [KILN_GEOMETRY_3D] = KILN_IMAGE_3D,
    [KILN_GEOMETRY_1D_ARRAY] = KILN_IMAGE_1D_ARRAY,
    [KILN_GEOMETRY_2D_ARRAY] = KILN_IMAGE_2D_ARRAY,
    [KILN_GEOMETRY_1D_BUFFER] = KILN_IMAGE_1D,
    [KILN_GEOMETRY_2D_DEPTH] = KILN_IMAGE_2D,
    [KILN_GEOMETRY_2D_ARRAY_DEPTH] = KILN_IMAGE_2D_ARRAY,
};

static struct kiln_format format_of(const struct kiln_image_view *view)
{
    /* By the number of channels and by a channel's bytes, each of which is 1, 2 or 4. */
    static const enum kiln_data_format plain[3][3] = {
        {KILN_DATA_8, KILN_DATA_16, KILN_DATA_32},
        {KILN_DATA_8_8, KILN_DATA_16_16, KILN_DATA_32_32},
        {KILN_DATA_8_8_8_8, KILN_DATA_16_16_16_16, KILN_DATA_32_32_32_32},
    };
    bool is_packed = view->type == KILN_CHANNEL_UNORM_INT_101010;
    return (struct kiln_format){
        is_packed ? KILN_DATA_2_10_10_10 : plain[orders[view->order].channels / 2][types[view->type].bytes / 2],
        view->order == KILN_ORDER_sRGBA ? KILN_NUMERIC_SRGB : types[view->type].numeric,
    };
}

uint32_t kiln_image_pixel_bytes(const struct kiln_image_view *view)
{
    return orders[view->order].channels * types[view->type].bytes;
}

struct kiln_pitches kiln_image_native_pitches(const struct kiln_descriptor_layout *layout,
                                              const struct kiln_image_view *view)
{
    uint64_t pixel_bytes = kiln_image_pixel_bytes(view), bytes = view->width * pixel_bytes;
    /* Where the pitch is free, this one suits most generations, so that GPUs which differ can share an image. */
    uint64_t unit = KILN_MAX(KILN_IMAGE_ALIGNMENT, layout->pitches.slice_pixels * pixel_bytes);
    /* The pitch of a single row is also free. It is made that of a slice, as copies between types of image assume. */
    if (!kiln_image_pitch_limit(layout, image_types[view->geometry]) && view->height > 1)
        unit = layout->pitches.row_bytes;
    uint64_t row = KILN_ROUND_UP(bytes, unit);
    return (struct kiln_pitches){row, KILN_ROUND_UP(row, layout->pitches.slice_row_bytes) * view->height};
}

/* Only a pitch that is stepped over is of any account. */
static uint64_t row_pitch_to_describe(const struct kiln_descriptor_layout *layout, const struct kiln_image_view *view)
{
    if (view->height > 1)
        return view->pitches.row;
    return view->depth > 1 ? view->pitches.slice : kiln_image_native_pitches(layout, view).row;
}

bool kiln_image_is_describable(const struct kiln_descriptor_layout *layout, const struct kiln_image_view *view)
{
    uint64_t pixel_bytes = kiln_image_pixel_bytes(view), row = row_pitch_to_describe(layout, view);
    if (view->geometry == KILN_GEOMETRY_1D_BUFFER)
        return view->address % pixel_bytes == 0;

    uint32_t limit = kiln_image_pitch_limit(layout, image_types[view->geometry]);
    bool rows_fit = limit ? row % layout->pitches.row_bytes == 0 && row / pixel_bytes <= limit
                          : row == kiln_image_native_pitches(layout, view).row;
    uint64_t slice = KILN_ROUND_UP(row, layout->pitches.slice_row_bytes) * view->height;
    bool slices_fit =
        slice / pixel_bytes % layout->pitches.slice_pixels == 0 && (view->depth == 1 || view->pitches.slice == slice);
    return view->address % KILN_IMAGE_ALIGNMENT == 0 && rows_fit && slices_fit;
}

static void describe_buffer(const struct kiln_descriptor_layout *layout, const struct kiln_image_view *view,
                            uint32_t *words)
{
    uint32_t stride = kiln_image_pixel_bytes(view);
    struct kiln_buffer_descriptor buffer = {
        .address = view->address,
        .stride = stride,
        .records = view->width * stride, /* in bytes for every generation, as in ROCr, though only gfx8 counts so */
        .check = KILN_CHECK_INDEX_AND_STRIDE,
        .format = format_of(view),
        .selects = orders[view->order].selects,
        .is_volatile_in_cache = true,
    };
    kiln_buffer_encode(layout, &buffer, words);
}

static void describe_texture(const struct kiln_descriptor_layout *layout, const struct kiln_image_view *view,
                             uint32_t *words)
{
    struct kiln_image_descriptor image = {
        .address = view->address,
        .type = image_types[view->geometry],
        .format = format_of(view),
        .selects = orders[view->order].selects,
        .border_swizzle = orders[view->order].border_swizzle,
        .width = view->width,
        .height = view->height,
        .depth = view->depth,
        .pitch = (uint32_t)(row_pitch_to_describe(layout, view) / kiln_image_pixel_bytes(view)),
    };
    kiln_image_encode(layout, &image, words);
}

void kiln_image_describe(const struct kiln_descriptor_layout *layout, const struct kiln_image_view *view,
                         uint32_t out_words[KILN_IMAGE_DESCRIPTOR_WORDS])
{
    memset(out_words, 0, KILN_IMAGE_DESCRIPTOR_WORDS * sizeof *out_words);
    if (view->geometry == KILN_GEOMETRY_1D_BUFFER)
        describe_buffer(layout, view, out_words);
    else
        describe_texture(layout, view, out_words);

    /* Not the hardware's: the device libraries answer get_image_width() and its kin from these. */
    out_words[KILN_IMAGE_WORDS] = view->type;
    out_words[KILN_IMAGE_WORDS + 1] = view->order;
    out_words[KILN_IMAGE_WORDS + 2] = view->width;
}

void kiln_sampler_describe(const struct kiln_descriptor_layout *layout, struct kiln_sampling sampling,
                           uint32_t out_words[KILN_SAMPLER_DESCRIPTOR_WORDS])
{
    static const enum kiln_clamp clamps[] = {
        [KILN_ADDRESS_UNDEFINED] = KILN_CLAMP_WRAP,         [KILN_ADDRESS_CLAMP_TO_EDGE] = KILN_CLAMP_EDGE,
        [KILN_ADDRESS_CLAMP_TO_BORDER] = KILN_CLAMP_BORDER, [KILN_ADDRESS_REPEAT] = KILN_CLAMP_WRAP,
        [KILN_ADDRESS_MIRRORED_REPEAT] = KILN_CLAMP_MIRROR,
    };
    enum kiln_clamp clamp = clamps[sampling.addressing];
    struct kiln_sampler_descriptor sampler = {
        .clamps = {clamp, clamp, clamp},
        .is_unnormalized = !sampling.normalized,
        .is_linear = sampling.linear,
    };
    memset(out_words, 0, KILN_SAMPLER_DESCRIPTOR_WORDS * sizeof *out_words);
    kiln_sampler_encode(layout, &sampler, out_words);
}
