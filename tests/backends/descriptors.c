/* Kiln writes gfx9's image and sampler descriptors itself. ROCr, which the HSA backend asks, is the reference. */
#include "backends/choice.h"
#include "fake-gpu/fake_gpu.h"
#include "tests/support/support.h"

static const enum kiln_channel_order orders[] = {KILN_ORDER_A,    KILN_ORDER_R,         KILN_ORDER_RG,
                                                 KILN_ORDER_RA,   KILN_ORDER_RGBA,      KILN_ORDER_BGRA,
                                                 KILN_ORDER_ARGB, KILN_ORDER_INTENSITY, KILN_ORDER_LUMINANCE};
static const enum kiln_channel_type types[] = {
    KILN_CHANNEL_SNORM_INT8,     KILN_CHANNEL_SNORM_INT16,    KILN_CHANNEL_UNORM_INT8,   KILN_CHANNEL_UNORM_INT16,
    KILN_CHANNEL_SIGNED_INT8,    KILN_CHANNEL_SIGNED_INT16,   KILN_CHANNEL_SIGNED_INT32, KILN_CHANNEL_UNSIGNED_INT8,
    KILN_CHANNEL_UNSIGNED_INT16, KILN_CHANNEL_UNSIGNED_INT32, KILN_CHANNEL_HALF_FLOAT,   KILN_CHANNEL_FLOAT,
};
static const struct kiln_image_view shapes[] = {
    {.geometry = KILN_GEOMETRY_1D, .width = 100, .height = 1, .depth = 1},
    {.geometry = KILN_GEOMETRY_2D, .width = 100, .height = 7, .depth = 1},
    {.geometry = KILN_GEOMETRY_3D, .width = 33, .height = 7, .depth = 5},
    {.geometry = KILN_GEOMETRY_1D_ARRAY, .width = 100, .height = 1, .depth = 5},
    {.geometry = KILN_GEOMETRY_2D_ARRAY, .width = 33, .height = 7, .depth = 5},
    {.geometry = KILN_GEOMETRY_1D_BUFFER, .width = 1000, .height = 1, .depth = 1},
};

static struct kiln_choice choice;
static struct kiln_gpu *gpu;
static struct kiln_alloc *pixels;
static struct kiln_reason reason;

static void start(void)
{
    kiln_backends_start(&choice);
    ck_assert_msg(choice.gpu_count, "%s", choice.reports[KILN_ROUTE_HSA].reason.text);
    gpu = choice.gpus[0];
    ck_assert_int_eq(gpu->backend->alloc(gpu, 1 << 20, KILN_PLACE_DEVICE, &pixels, &reason), KILN_OK);
}

static void stop(void)
{
    gpu->backend->free(gpu, pixels);
    kiln_backends_stop(&choice);
}

static struct kiln_image_view view_of(struct kiln_image_view view, enum kiln_channel_order order,
                                      enum kiln_channel_type type)
{
    view.order = order;
    view.type = type;
    view.address = pixels->address + KILN_IMAGE_ALIGNMENT;
    view.row_pitch = KILN_ROUND_UP(view.width * kiln_image_pixel_bytes(&view), KILN_IMAGE_ALIGNMENT);
    return view;
}

/* False if ROCr has no such format. */
static bool compare_image(struct kiln_image_view view)
{
    uint32_t ours[KILN_IMAGE_DESCRIPTOR_WORDS] = {0}, theirs[KILN_IMAGE_DESCRIPTOR_WORDS] = {0};
    if (gpu->backend->describe_image(gpu, &view, theirs, &reason) != KILN_OK) {
        ck_assert_contains(reason.text, "FORMAT_UNSUPPORTED");
        return false;
    }
    kiln_gfx9_describe_image(&view, ours);
    for (size_t i = 0; i < KILN_COUNT(ours); i++)
        ck_assert_msg(ours[i] == theirs[i], "geometry %d, order %d, type %d: word %zu is %08x, and ROCr's %08x",
                      view.geometry, view.order, view.type, i, ours[i], theirs[i]);
    return true;
}

START_TEST(images_equal_rocrs)
{
    size_t compared = 0;
    for (size_t shape = 0; shape < KILN_COUNT(shapes); shape++)
        for (size_t order = 0; order < KILN_COUNT(orders); order++)
            for (size_t type = 0; type < KILN_COUNT(types); type++)
                compared += compare_image(view_of(shapes[shape], orders[order], types[type]));
    ck_assert_uint_ge(compared, 80 * KILN_COUNT(shapes));

    struct kiln_image_view depth = {.geometry = KILN_GEOMETRY_2D_DEPTH, .width = 100, .height = 7, .depth = 1};
    ck_assert(compare_image(view_of(depth, KILN_ORDER_DEPTH, KILN_CHANNEL_FLOAT)));
    depth.geometry = KILN_GEOMETRY_2D_ARRAY_DEPTH;
    depth.depth = 3;
    ck_assert(compare_image(view_of(depth, KILN_ORDER_DEPTH, KILN_CHANNEL_UNORM_INT16)));

    struct kiln_image_view padded = view_of(shapes[1], KILN_ORDER_RGBA, KILN_CHANNEL_UNORM_INT8);
    padded.row_pitch += 2 * KILN_IMAGE_ALIGNMENT;
    ck_assert(compare_image(padded));
}
END_TEST

START_TEST(samplers_equal_rocrs)
{
    for (unsigned i = 0; i < 4 * (KILN_ADDRESS_MIRRORED_REPEAT + 1); i++) {
        struct kiln_sampling sampling = {.normalized = i & 1, .linear = i & 2, .addressing = i / 4};
        uint32_t ours[KILN_SAMPLER_DESCRIPTOR_WORDS] = {0}, theirs[KILN_SAMPLER_DESCRIPTOR_WORDS] = {0};
        ck_assert_msg(gpu->backend->describe_sampler(gpu, sampling, theirs, &reason) == KILN_OK, "%s", reason.text);
        kiln_gfx9_describe_sampler(sampling, ours);
        ck_assert_mem_eq(ours, theirs, sizeof ours);
    }
}
END_TEST

/* The second GPU is a gfx1010, whose descriptors split the width between words 1 and 2. */
START_TEST(a_later_generation_gets_its_own_layout)
{
    ck_assert_uint_eq(choice.gpu_count, 2);
    struct kiln_image_view view = view_of(shapes[1], KILN_ORDER_RGBA, KILN_CHANNEL_FLOAT);
    uint32_t words[KILN_IMAGE_DESCRIPTOR_WORDS] = {0};
    ck_assert_msg(gpu->backend->describe_image(choice.gpus[1], &view, words, &reason) == KILN_OK, "%s", reason.text);
    ck_assert_uint_eq(words[0], (uint32_t)(view.address >> 8));
    ck_assert_uint_eq(words[1] >> 30 | (words[2] & 0xfff) << 2, view.width - 1);
    ck_assert_uint_eq(words[8], KILN_CHANNEL_FLOAT);
}
END_TEST

START_TEST(a_pitch_that_the_gpu_would_ignore_is_refused)
{
    ck_assert_uint_eq(choice.gpu_count, 2);
    struct kiln_image_view view = view_of(shapes[1], KILN_ORDER_RGBA, KILN_CHANNEL_FLOAT);
    uint32_t words[KILN_IMAGE_DESCRIPTOR_WORDS] = {0};
    ck_assert_int_eq(gpu->backend->describe_image(choice.gpus[1], &view, words, &reason), KILN_OK);
    view.row_pitch += KILN_IMAGE_ALIGNMENT;
    ck_assert_int_eq(gpu->backend->describe_image(choice.gpus[1], &view, words, &reason), KILN_REFUSED);
}
END_TEST

START_TEST(describing_may_run_out_of_memory)
{
    struct kiln_image_view view = view_of(shapes[1], KILN_ORDER_RGBA, KILN_CHANNEL_FLOAT);
    uint32_t words[KILN_IMAGE_DESCRIPTOR_WORDS] = {0};
    ck_assert(fake_gpu()->inject("host-kib:1"));
    ck_assert_int_eq(gpu->backend->describe_image(gpu, &view, words, &reason), KILN_OUT_OF_DEVICE_MEMORY);
    ck_assert_int_eq(gpu->backend->describe_sampler(gpu, (struct kiln_sampling){0}, words, &reason),
                     KILN_OUT_OF_DEVICE_MEMORY);
}
END_TEST

START_TEST(describing_again_takes_no_memory)
{
    struct kiln_image_view view = view_of(shapes[1], KILN_ORDER_RGBA, KILN_CHANNEL_FLOAT);
    struct {
        uint32_t image[KILN_IMAGE_DESCRIPTOR_WORDS], sampler[KILN_SAMPLER_DESCRIPTOR_WORDS];
    } words[2] = {0};
    uint64_t allocations[2];
    for (int i = 0; i < 2; i++) {
        struct kiln_sampling sampling = {.linear = true};
        ck_assert_int_eq(gpu->backend->describe_image(gpu, &view, words[i].image, &reason), KILN_OK);
        ck_assert_int_eq(gpu->backend->describe_sampler(gpu, sampling, words[i].sampler, &reason), KILN_OK);
        allocations[i] = fake_gpu()->counters().allocations;
    }
    ck_assert_mem_eq(&words[0], &words[1], sizeof *words);
    ck_assert_uint_eq(allocations[1], allocations[0]);
}
END_TEST

START_TEST(views_that_differ_in_one_field_are_told_apart)
{
    struct kiln_image_view first = view_of(shapes[2], KILN_ORDER_RGBA, KILN_CHANNEL_FLOAT);
    struct kiln_image_view views[] = {first, first, first, first, first, first, first, first, first};
    views[1].geometry = KILN_GEOMETRY_2D_ARRAY;
    views[2].order = KILN_ORDER_RG;
    views[3].type = KILN_CHANNEL_SIGNED_INT32;
    views[4].width--;
    views[5].height--;
    views[6].depth--;
    views[7].row_pitch += KILN_IMAGE_ALIGNMENT;
    views[8].address += KILN_IMAGE_ALIGNMENT;
    for (size_t i = 0; i < KILN_COUNT(views); i++)
        ck_assert(compare_image(views[i]));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("descriptors");
    TCase *tests = test_add_case(suite, "descriptors", images_equal_rocrs, samplers_equal_rocrs,
                                 a_later_generation_gets_its_own_layout, a_pitch_that_the_gpu_would_ignore_is_refused,
                                 describing_may_run_out_of_memory, describing_again_takes_no_memory,
                                 views_that_differ_in_one_field_are_told_apart);
    tcase_add_checked_fixture(tests, start, stop);
    return suite;
}
