/* Kiln's image and sampler descriptors, held against those of the real ROCr for the fake GPU that TEST_TARGET names. */
#include <hsa/hsa.h>
#include <hsa/hsa_ext_image.h>
#include <stdlib.h>

#include "amdgpu/descriptors/codec.h"
#include "amdgpu/descriptors/image.h"
#include "amdgpu/target.h"
#include "tests/support/support.h"

#define OK(call) ck_assert_int_eq((call), HSA_STATUS_SUCCESS)

static const struct kiln_descriptor_layout *layout;
static hsa_agent_t agent;

static hsa_status_t take_gpu(hsa_agent_t candidate, void *unused)
{
    (void)unused;
    char name[64];
    OK(hsa_agent_get_info(candidate, HSA_AGENT_INFO_NAME, name));
    if (strcmp(name, getenv("TEST_TARGET")) != 0)
        return HSA_STATUS_SUCCESS;
    agent = candidate;
    layout = kiln_target_find(name)->generation->descriptors;
    return HSA_STATUS_INFO_BREAK;
}

static void start(void)
{
    OK(hsa_init());
    ck_assert_int_eq(hsa_iterate_agents(take_gpu, NULL), HSA_STATUS_INFO_BREAK);
}

static void stop(void)
{
    OK(hsa_shut_down());
}

static bool is_one_of(enum kiln_geometry geometry, enum kiln_geometry first, enum kiln_geometry second)
{
    return geometry == first || geometry == second;
}

static bool is_array(enum kiln_geometry geometry)
{
    return geometry == KILN_GEOMETRY_1D_ARRAY ||
           is_one_of(geometry, KILN_GEOMETRY_2D_ARRAY, KILN_GEOMETRY_2D_ARRAY_DEPTH);
}

/* No pixel is touched, so any address will do. This one has bits in each word that holds a part of it. */
static struct kiln_image_view view_of(enum kiln_geometry geometry, enum kiln_channel_order order,
                                      enum kiln_channel_type type, const uint32_t size[3])
{
    bool has_rows =
        geometry != KILN_GEOMETRY_1D_ARRAY && !is_one_of(geometry, KILN_GEOMETRY_1D, KILN_GEOMETRY_1D_BUFFER);
    bool has_slices = geometry == KILN_GEOMETRY_3D || is_array(geometry);
    struct kiln_image_view view = {
        geometry, order, type, size[0], has_rows ? size[1] : 1, has_slices ? size[2] : 1, .address = 0x7e1234560000,
    };
    view.pitches = kiln_image_native_pitches(layout, &view);
    return view;
}

static hsa_ext_image_descriptor_t shape_of(const struct kiln_image_view *view)
{
    return (hsa_ext_image_descriptor_t){
        .geometry = (hsa_ext_image_geometry_t)view->geometry,
        .width = view->width,
        .height = view->height,
        .depth = view->geometry == KILN_GEOMETRY_3D ? view->depth : 0,
        .array_size = is_array(view->geometry) ? view->depth : 0,
        .format = {.channel_type = view->type, .channel_order = view->order},
    };
}

/* ROCr fills fields that count only for a swizzled buffer, and gfx8's POW2_PAD, which counts only for mip levels. */
static void clear_idle_fields(const struct kiln_image_view *view, uint32_t *words)
{
    const uint32_t element_size_and_index_stride = 0xfU << 19, pow2_pad = 1U << 25;
    if (view->geometry == KILN_GEOMETRY_1D_BUFFER)
        words[3] &= ~element_size_and_index_stride;
    else if (layout == &kiln_descriptors_gfx8)
        words[3] &= ~pow2_pad;
}

/* False if ROCr does not lay the image out linearly: it refuses, or it tiles what it was asked not to. */
static bool compare(struct kiln_image_view view)
{
    uint32_t ours[KILN_IMAGE_DESCRIPTOR_WORDS], theirs[KILN_IMAGE_DESCRIPTOR_WORDS];
    ck_assert(kiln_image_is_describable(layout, &view));
    kiln_image_describe(layout, &view, ours);

    /* ROCr takes no pitch that is not a multiple of 256, not even where it is the one that the hardware derives. */
    size_t row_pitch = KILN_ROUND_UP(view.pitches.row, KILN_IMAGE_ALIGNMENT);
    hsa_ext_image_descriptor_t shape = shape_of(&view);
    hsa_ext_image_t image;
    if (hsa_ext_image_create_with_layout(agent, &shape, (void *)(uintptr_t)view.address, HSA_ACCESS_PERMISSION_RO,
                                         HSA_EXT_IMAGE_DATA_LAYOUT_LINEAR, row_pitch, 0, &image))
        return false;
    memcpy(theirs, (void *)(uintptr_t)image.handle, sizeof theirs);
    OK(hsa_ext_image_destroy(agent, image));
    if (view.geometry != KILN_GEOMETRY_1D_BUFFER && kiln_image_decode(layout, theirs).is_tiled)
        return false;

    clear_idle_fields(&view, theirs);
    for (size_t i = 0; i < KILN_COUNT(ours); i++)
        if (ours[i] != theirs[i])
            ck_abort_msg("geometry %d, order %d, type %d, %u x %u x %u: word %zu is %08x, and ROCr's %08x",
                         view.geometry, view.order, view.type, view.width, view.height, view.depth, i, ours[i],
                         theirs[i]);

    hsa_ext_image_data_info_t info;
    OK(hsa_ext_image_data_get_info_with_layout(agent, &shape, HSA_ACCESS_PERMISSION_RO,
                                               HSA_EXT_IMAGE_DATA_LAYOUT_LINEAR, row_pitch, 0, &info));
    if (view.depth > 1)
        ck_assert_uint_eq(view.pitches.slice * view.depth, info.size);
    return true;
}

START_TEST(every_format_has_rocrs_bits)
{
    static const enum kiln_channel_order orders[] = {
        KILN_ORDER_A,     KILN_ORDER_R,     KILN_ORDER_RG,        KILN_ORDER_RA,
        KILN_ORDER_RGB,   KILN_ORDER_RGBA,  KILN_ORDER_BGRA,      KILN_ORDER_ARGB,
        KILN_ORDER_DEPTH, KILN_ORDER_sRGBA, KILN_ORDER_INTENSITY, KILN_ORDER_LUMINANCE,
    };
    /* By geometry. A buffer cannot be sRGB, and a depth image has only its two formats. */
    static const size_t counts[] = {84, 84, 84, 84, 84, 83, 2, 2};
    size_t compared = 0;
    for (size_t i = 0; i < KILN_COUNT(orders); i++)
        for (enum kiln_channel_type type = 0; type <= KILN_CHANNEL_FLOAT; type++) {
            bool is_known = type <= KILN_CHANNEL_UNORM_INT16 || type >= KILN_CHANNEL_UNORM_INT_101010;
            uint32_t capability = 0;
            hsa_ext_image_format_t format = {.channel_type = type, .channel_order = orders[i]};
            OK(hsa_ext_image_get_capability_with_layout(agent, (hsa_ext_image_geometry_t)_i, &format,
                                                        HSA_EXT_IMAGE_DATA_LAYOUT_LINEAR, &capability));
            if (is_known && capability)
                compared += compare(view_of((enum kiln_geometry)_i, orders[i], type, (uint32_t[]){1024, 1, 1}));
        }
    ck_assert_uint_eq(compared, counts[_i]);
}
END_TEST

START_TEST(every_linear_shape_has_rocrs_bits_and_size)
{
    static const uint32_t widths[] = {1, 3, 16, 31, 32, 33, 70, 128, 129, 1000, 16383, 16384};
    static const uint32_t others[][2] = {{1, 1}, {1, 5}, {3, 2}, {32, 32}, {7, 8192}, {128, 128}, {16384, 3}};
    static const struct {
        enum kiln_channel_order order;
        enum kiln_channel_type type;
    } formats[] = {{KILN_ORDER_R, KILN_CHANNEL_UNORM_INT8},
                   {KILN_ORDER_R, KILN_CHANNEL_HALF_FLOAT},
                   {KILN_ORDER_RGBA, KILN_CHANNEL_UNORM_INT8},
                   {KILN_ORDER_RG, KILN_CHANNEL_FLOAT},
                   {KILN_ORDER_RGBA, KILN_CHANNEL_FLOAT}};
    enum kiln_geometry geometry = (enum kiln_geometry)_i;
    size_t compared = 0, all = KILN_COUNT(formats) * KILN_COUNT(widths) * KILN_COUNT(others);
    for (size_t i = 0; i < KILN_COUNT(formats); i++)
        for (size_t x = 0; x < KILN_COUNT(widths); x++)
            for (size_t y = 0; y < KILN_COUNT(others); y++)
                compared += compare(view_of(geometry, formats[i].order, formats[i].type,
                                            (uint32_t[]){widths[x], others[y][0], others[y][1]}));
    if (layout == &kiln_descriptors_gfx11 && geometry == KILN_GEOMETRY_3D)
        ck_assert_uint_ge(compared, all / 10);
    else
        ck_assert_uint_eq(compared, all);
}
END_TEST

START_TEST(a_wider_pitch_has_rocrs_bits_where_it_can_be_described)
{
    struct kiln_image_view view = view_of(KILN_GEOMETRY_2D, KILN_ORDER_R, KILN_CHANNEL_FLOAT, (uint32_t[]){100, 7, 1});
    for (uint32_t pitch = 256; pitch <= 1 << 17; pitch *= 2) {
        view.pitches.row = pitch * sizeof(float);
        bool fits = pitch <= kiln_image_pitch_limit(layout, KILN_IMAGE_2D);
        ck_assert_int_eq(kiln_image_is_describable(layout, &view), fits);
        ck_assert(!fits || compare(view));
    }
}
END_TEST

START_TEST(samplers_have_rocrs_bits)
{
    for (unsigned i = 0; i < 4 * (KILN_ADDRESS_MIRRORED_REPEAT + 1); i++) {
        struct kiln_sampling sampling = {.normalized = i & 1, .linear = i & 2, .addressing = i / 4};
        hsa_ext_sampler_descriptor_t wanted = {
            .coordinate_mode = sampling.normalized ? HSA_EXT_SAMPLER_COORDINATE_MODE_NORMALIZED
                                                   : HSA_EXT_SAMPLER_COORDINATE_MODE_UNNORMALIZED,
            .filter_mode = sampling.linear ? HSA_EXT_SAMPLER_FILTER_MODE_LINEAR : HSA_EXT_SAMPLER_FILTER_MODE_NEAREST,
            .address_mode = sampling.addressing,
        };
        hsa_ext_sampler_t sampler;
        uint32_t ours[KILN_SAMPLER_DESCRIPTOR_WORDS];
        OK(hsa_ext_sampler_create(agent, &wanted, &sampler));
        kiln_sampler_describe(layout, sampling, ours);
        const uint32_t *theirs = (const uint32_t *)(uintptr_t)sampler.handle;
        ck_assert_mem_eq(ours, theirs, sizeof ours);
        OK(hsa_ext_sampler_destroy(agent, sampler));
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("descriptors against ROCr");
    TCase *tests = test_add_case(suite, "descriptors", a_wider_pitch_has_rocrs_bits_where_it_can_be_described,
                                 samplers_have_rocrs_bits);
    tcase_add_loop_test(tests, every_format_has_rocrs_bits, 0, KILN_GEOMETRY_2D_ARRAY_DEPTH + 1);
    tcase_add_loop_test(tests, every_linear_shape_has_rocrs_bits_and_size, 0, KILN_GEOMETRY_1D_BUFFER + 1);
    tcase_add_checked_fixture(tests, start, stop);
    return suite;
}
