#include <stdbool.h>

#include "tests/execution/fixture.h"

static const cl_image_format rgba8 = {CL_RGBA, CL_UNSIGNED_INT8};

static cl_mem make_image(cl_mem_flags flags, cl_image_format format, cl_image_desc desc, void *host)
{
    return KEEP(mem, clCreateImage(context, flags, &format, &desc, host, NULL));
}

static cl_image_desc flat(size_t width, size_t height)
{
    return (cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = width, .image_height = height};
}

static const struct {
    cl_mem_object_type type;
    size_t region[3];
    const char *options;
} shapes[] = {
    {CL_MEM_OBJECT_IMAGE1D, {70, 1, 1}, "-DIMAGE=image1d_t -DAT=at.x"},
    {CL_MEM_OBJECT_IMAGE1D_BUFFER, {70, 1, 1}, "-DIMAGE=image1d_buffer_t -DAT=at.x"},
    {CL_MEM_OBJECT_IMAGE1D_ARRAY, {70, 3, 1}, "-DIMAGE=image1d_array_t -DAT=at.xy"},
    {CL_MEM_OBJECT_IMAGE2D, {70, 3, 1}, "-DIMAGE=image2d_t -DAT=at.xy"},
    {CL_MEM_OBJECT_IMAGE2D_ARRAY, {70, 3, 2}, "-DIMAGE=image2d_array_t -DAT=at"},
    {CL_MEM_OBJECT_IMAGE3D, {70, 3, 2}, "-DIMAGE=image3d_t -DAT=at"},
    /* Rows of 70 pixels take an odd number of 128 bytes, and those of 33 an even one: gfx12 pads to that. */
    {CL_MEM_OBJECT_IMAGE3D, {33, 7, 5}, "-DIMAGE=image3d_t -DAT=at"},
    {CL_MEM_OBJECT_IMAGE3D, {32, 32, 32}, "-DIMAGE=image3d_t -DAT=at"},
    {CL_MEM_OBJECT_IMAGE3D, {5, 1, 3}, "-DIMAGE=image3d_t -DAT=at"},
    {CL_MEM_OBJECT_IMAGE2D_ARRAY, {33, 7, 5}, "-DIMAGE=image2d_array_t -DAT=at"},
    /* Each size at its limit. */
    {CL_MEM_OBJECT_IMAGE3D, {16384, 2, 2}, "-DIMAGE=image3d_t -DAT=at"},
    {CL_MEM_OBJECT_IMAGE3D, {1, 16384, 2}, "-DIMAGE=image3d_t -DAT=at"},
    {CL_MEM_OBJECT_IMAGE3D, {3, 2, 8192}, "-DIMAGE=image3d_t -DAT=at"},
    {CL_MEM_OBJECT_IMAGE2D_ARRAY, {3, 2, 8192}, "-DIMAGE=image2d_array_t -DAT=at"},
    {CL_MEM_OBJECT_IMAGE1D_ARRAY, {3, 8192, 1}, "-DIMAGE=image1d_array_t -DAT=at.xy"},
};

enum { SMALL_SHAPES = 10 };

static cl_mem make_shape(int index)
{
    const size_t *region = shapes[index].region;
    cl_mem_object_type type = shapes[index].type;
    cl_image_desc desc = {type, region[0], region[1], region[2],
                          .image_array_size = region[type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : 2]};
    if (type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
        desc.buffer = make_sub_buffer(make_buffer(0, 1024, NULL), 0, 256, 4 * region[0]);
    return make_image(0, rgba8, desc, NULL);
}

/* The host writes on one queue and the kernel runs on another, which may have another device. */
static void check_shape(int index, cl_command_queue kernels)
{
    cl_kernel kernel = make_kernel("#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable\n"
                                   "kernel void k(read_only IMAGE in, write_only IMAGE out) {"
                                   "    int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);"
                                   "    write_imageui(out, AT, read_imageui(in, AT).yzwx ^ get_image_width(in) % 251);"
                                   "}",
                                   shapes[index].options);
    const size_t *region = shapes[index].region;
    static unsigned char pixels[1 << 16][4], result[KILN_COUNT(pixels)][4];
    size_t count = region[0] * region[1] * region[2];
    fill_randomly(pixels, count * sizeof *pixels, &(uint64_t){3});
    cl_mem in = make_shape(index), out = make_shape(index), copy = make_shape(index),
           packed = make_buffer(0, count * sizeof *result, NULL);
    SET_ARGUMENT(kernel, 0, cl_mem, in);
    SET_ARGUMENT(kernel, 1, cl_mem, out);

    OK(clEnqueueWriteImage(queue, in, CL_TRUE, XYZ(0), region, 0, 0, pixels, NO_EVENTS));
    OK(clEnqueueNDRangeKernel(kernels, kernel, 3, NULL, region, NULL, NO_EVENTS));
    OK(clFinish(kernels));
    OK(clEnqueueCopyImage(queue, out, copy, XYZ(0), XYZ(0), region, NO_EVENTS));
    OK(clEnqueueCopyImageToBuffer(queue, copy, packed, XYZ(0), region, 0, NO_EVENTS));
    read_buffer(packed, result, count * sizeof *result);
    for (size_t i = 0; i < count; i++)
        for (size_t channel = 0; channel < 4; channel++)
            if (result[i][channel] != (pixels[i][(channel + 1) % 4] ^ region[0] % 251))
                ck_abort_msg("channel %zu of pixel %zu is wrong", channel, i);
}

START_TEST(kernels_read_and_write_every_type_of_image)
{
    check_shape(_i, queue);
}
END_TEST

START_TEST(an_image_serves_a_second_device_of_any_generation)
{
    check_shape(_i, make_queue(second_device, 0));
}
END_TEST

/* What lies between the rows and slices of a whole image may be overwritten, but not between those of a part. */
static const size_t boxes[][3] = {{5, 2, 3}, {4, 3, 3}, {5, 3, 2}, {5, 1, 4}};

START_TEST(filling_a_box_leaves_the_rest_of_a_3d_image)
{
    const size_t *region = boxes[_i];
    cl_uint before[4][3][5], after[4][3][5];
    fill_randomly(before, sizeof before, &(uint64_t){7});
    cl_mem image =
        make_image(CL_MEM_COPY_HOST_PTR, rgba8, (cl_image_desc){CL_MEM_OBJECT_IMAGE3D, 5, 3, .image_depth = 4}, before);
    OK(clEnqueueFillImage(queue, image, (cl_uint[]){1, 2, 3, 4}, XYZ(0), region, NO_EVENTS));
    OK(clEnqueueReadImage(queue, image, CL_TRUE, XYZ(0), XYZ(5, 3, 4), 0, 0, after, NO_EVENTS));
    for (size_t z = 0; z < 4; z++)
        for (size_t y = 0; y < 3; y++)
            for (size_t x = 0; x < 5; x++)
                ck_assert_uint_eq(after[z][y][x],
                                  x < region[0] && y < region[1] && z < region[2] ? 0x04030201 : before[z][y][x]);
}
END_TEST

/* gfx8 alone has a rule about the number of pixels in a slice, which only wide pixels can break. */
START_TEST(slices_of_wide_pixels_lie_where_the_gpu_looks)
{
    cl_kernel kernel = make_kernel("kernel void k(read_only image2d_array_t in, global uint4 *out) {"
                                   "    *out = read_imageui(in, (int4)(4, 2, get_image_array_size(in) - 1, 0));"
                                   "}",
                                   NULL);
    cl_uint pixels[7][3][5][4], result[4];
    fill_randomly(pixels, sizeof pixels, &(uint64_t){5});
    cl_image_desc desc = {CL_MEM_OBJECT_IMAGE2D_ARRAY, 5, 3, .image_array_size = 7};
    cl_mem out = make_buffer(0, sizeof result, NULL);
    SET_ARGUMENT(kernel, 0, cl_mem,
                 make_image(CL_MEM_COPY_HOST_PTR, (cl_image_format){CL_RGBA, CL_UNSIGNED_INT32}, desc, pixels));
    SET_ARGUMENT(kernel, 1, cl_mem, out);
    launch(queue, kernel, 1, NULL);
    read_buffer(out, result, sizeof result);
    ck_assert_mem_eq(result, pixels[6][2][4], sizeof result);
}
END_TEST

/* The host packs the colour and the GPU unpacks it, so each checks the other's idea of the format. */
START_TEST(a_kernel_sees_the_colour_that_was_filled_in_every_format)
{
    cl_kernel kernel = make_kernel("kernel void k(read_only image2d_t in, global float *out) {"
                                   "    int type = get_image_channel_data_type(in);"
                                   "    int2 at = (int2)(2, 1);"
                                   "    bool is_integer = type >= CLK_SIGNED_INT8 && type <= CLK_UNSIGNED_INT32;"
                                   "    vstore4(is_integer ? convert_float4(read_imagei(in, at)) : read_imagef(in, at),"
                                   "            0, out);"
                                   "    out[4] = get_image_channel_order(in), out[5] = type;"
                                   "}",
                                   NULL);
    /* Where each component that a kernel reads comes from: the colour, or the constants 0 and 1 after it. */
    static const unsigned char sources[][4] = {
        [0] = {0, 4, 4, 5},
        [CL_A - CL_R] = {4, 4, 4, 3},
        [CL_RG - CL_R] = {0, 1, 4, 5},
        [CL_RA - CL_R] = {0, 4, 4, 3},
        [CL_RGB - CL_R] = {0, 1, 2, 5},
        [CL_RGBA - CL_R] = {0, 1, 2, 3},
        [CL_BGRA - CL_R] = {0, 1, 2, 3},
        [CL_ARGB - CL_R] = {0, 1, 2, 3},
        [CL_sRGBA - CL_R] = {0, 1, 2, 3},
        [CL_INTENSITY - CL_R] = {0, 0, 0, 0},
        [CL_LUMINANCE - CL_R] = {0, 0, 0, 5},
        [CL_DEPTH - CL_R] = {0, 4, 4, 4},
    };
    static const float reals[] = {0.25f, 0.5f, 0.75f, 0.125f, 0, 1};
    static const cl_int integers[] = {11, 22, 33, 44, 0, 1};
    cl_image_format formats[128];
    cl_uint count;
    float seen[6];
    cl_mem out = make_buffer(0, sizeof seen, NULL);
    SET_ARGUMENT(kernel, 1, cl_mem, out);
    OK(clGetSupportedImageFormats(context, CL_MEM_WRITE_ONLY, CL_MEM_OBJECT_IMAGE2D, 0, NULL, &count));
    ck_assert_uint_eq(count, 83);
    OK(clGetSupportedImageFormats(context, CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE2D, KILN_COUNT(formats), formats,
                                  &count));
    ck_assert_uint_eq(count, 84);

    for (cl_uint i = 0; i < count; i++) {
        cl_uint order = formats[i].image_channel_order, type = formats[i].image_channel_data_type;
        bool is_integer = type >= CL_SIGNED_INT8 && type <= CL_UNSIGNED_INT32;
        cl_mem image = make_image(0, formats[i], flat(3, 2), NULL);
        OK(clEnqueueFillImage(queue, image, is_integer ? (const void *)integers : reals, XYZ(1, 1, 0), XYZ(2, 1, 1),
                              NO_EVENTS));
        SET_ARGUMENT(kernel, 0, cl_mem, image);
        launch(queue, kernel, 1, NULL);
        read_buffer(out, seen, sizeof seen);
        ck_assert_float_eq(seen[4], (float)order);
        ck_assert_float_eq(seen[5], (float)type);
        for (size_t j = 0; j < 4; j++) {
            size_t source = sources[order - CL_R][j];
            ck_assert_float_eq_tol(seen[j], is_integer ? (float)integers[source] : reals[source], 0.005f);
        }
    }
}
END_TEST

START_TEST(a_fill_rounds_to_even_and_saturates)
{
    static const struct {
        cl_image_format format;
        union {
            float reals[4];
            cl_int integers[4];
        } color;
        unsigned char expected[4];
    } fills[] = {
        {{CL_RGBA, CL_UNORM_INT8}, {.reals = {0.5f, -1, 2, __builtin_nanf("")}}, {128, 0, 255, 0}},
        {{CL_RGBA, CL_SNORM_INT8}, {.reals = {-0.5f, -1, 2, -2}}, {0xc0, 0x81, 0x7f, 0x80}},
        {{CL_RGBA, CL_SIGNED_INT8}, {.integers = {-200, -1, 200, 5}}, {0x80, 0xff, 0x7f, 5}},
        {{CL_RGBA, CL_UNSIGNED_INT8}, {.integers = {-1, 256, 255, 0}}, {255, 255, 255, 0}},
        {{CL_sRGBA, CL_UNORM_INT8}, {.reals = {0.5f, 0.002f, -1, 0.5f}}, {188, 7, 0, 128}},
        {{CL_RGB, CL_UNORM_INT_101010}, {.reals = {2, 0.5f, 0.001f, 1}}, {0x01, 0x00, 0xf8, 0x3f}},
    };
    for (size_t i = 0; i < KILN_COUNT(fills); i++) {
        unsigned char pixel[4];
        cl_mem image = make_image(0, fills[i].format, flat(1, 1), NULL);
        OK(clEnqueueFillImage(queue, image, &fills[i].color, XYZ(0), XYZ(1, 1, 1), NO_EVENTS));
        OK(clEnqueueReadImage(queue, image, CL_TRUE, XYZ(0), XYZ(1, 1, 1), 0, 0, pixel, NO_EVENTS));
        ck_assert_mem_eq(pixel, fills[i].expected, sizeof pixel);
    }
}
END_TEST

START_TEST(samplers_address_and_filter)
{
    static const struct {
        cl_bool normalized;
        cl_addressing_mode addressing;
        cl_filter_mode filter;
        float x, expected;
    } samples[] = {
        {CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST, 2.5f, 30},
        {CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, 9, 40},
        {CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, 9, 0},
        {CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_LINEAR, 1.75f, 22.5f},
        {CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_NEAREST, 1.375f, 20},
        {CL_TRUE, CL_ADDRESS_MIRRORED_REPEAT, CL_FILTER_NEAREST, 1.375f, 30},
    };
    cl_kernel kernel = make_kernel("kernel void k(read_only image2d_t in, sampler_t s, float x, global float *out) {"
                                   "    out[get_global_id(0)] = read_imagef(in, s, (float2)(x, 0.5f)).x;"
                                   "}",
                                   NULL);
    /* So many launches that the queue's room for descriptors is used more than once. */
    float result[600];
    cl_mem out = make_buffer(0, sizeof result, NULL);
    SET_ARGUMENT(
        kernel, 0, cl_mem,
        make_image(CL_MEM_COPY_HOST_PTR, (cl_image_format){CL_R, CL_FLOAT}, flat(4, 1), (float[]){10, 20, 30, 40}));
    SET_ARGUMENT(kernel, 3, cl_mem, out);
    for (size_t i = 0; i < KILN_COUNT(result); i++) {
        size_t n = i % KILN_COUNT(samples);
        cl_sampler sampler =
            clCreateSampler(context, samples[n].normalized, samples[n].addressing, samples[n].filter, NULL);
        SET_ARGUMENT(kernel, 1, cl_sampler, sampler);
        SET_ARGUMENT(kernel, 2, float, samples[n].x);
        OK(clEnqueueNDRangeKernel(queue, kernel, 1, &i, XYZ(1), NULL, NO_EVENTS));
        OK(clReleaseSampler(sampler));
    }
    read_buffer(out, result, sizeof result);
    for (size_t i = 0; i < KILN_COUNT(result); i++)
        ck_assert_float_eq(result[i], samples[i % KILN_COUNT(samples)].expected);
}
END_TEST

START_TEST(a_filter_at_the_centre_of_a_pixel_takes_nothing_from_the_next)
{
    cl_kernel kernel = make_kernel("constant sampler_t s = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT |"
                                   "                       CLK_FILTER_LINEAR;"
                                   "kernel void k(read_only image2d_t in, global float *out) {"
                                   "    *out = read_imagef(in, s, (float2)(1.0f / 6, 0.5f)).x;"
                                   "}",
                                   NULL);
    float result, pixels[] = {10, 1e30f, 1e30f};
    cl_mem out = make_buffer(0, sizeof result, NULL);
    cl_mem image = make_image(CL_MEM_COPY_HOST_PTR, (cl_image_format){CL_R, CL_FLOAT}, flat(3, 1), pixels);
    SET_ARGUMENT(kernel, 0, cl_mem, image);
    SET_ARGUMENT(kernel, 1, cl_mem, out);
    launch(queue, kernel, 1, NULL);
    read_buffer(out, &result, sizeof result);
    ck_assert_float_eq(result, 10);
}
END_TEST

START_TEST(a_map_has_the_pitches_that_it_reports)
{
    static cl_uint host[2][4][8], result[2][3][5];
    fill_randomly(host, sizeof host, &(uint64_t){4});
    cl_uint before = host[1][2][4], neighbour = host[1][2][0];
    cl_image_desc desc = {
        CL_MEM_OBJECT_IMAGE3D, 5, 3, 2, .image_row_pitch = sizeof host[0][0], .image_slice_pitch = sizeof host[0]};
    cl_mem image = make_image(_i ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR, rgba8, desc, host);

    size_t row_pitch, slice_pitch;
    cl_uint *mapped = clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_WRITE, XYZ(2, 1, 0), XYZ(3, 2, 2), &row_pitch,
                                        &slice_pitch, NO_EVENTS, NULL);
    cl_uint *corner = mapped + (slice_pitch + row_pitch) / sizeof *mapped + 2;
    ck_assert_int_eq(corner == &host[1][2][4], _i);
    ck_assert_uint_eq(*corner, before);
    *corner = 77;
    OK(clEnqueueUnmapMemObject(queue, image, mapped, NO_EVENTS));
    OK(clEnqueueReadImage(queue, image, CL_TRUE, XYZ(0), XYZ(5, 3, 2), 0, 0, result, NO_EVENTS));
    ck_assert_uint_eq(result[1][2][4], 77);
    ck_assert_uint_eq(result[1][2][0], neighbour);
}
END_TEST

START_TEST(a_2d_image_shares_its_buffer)
{
    static cl_uint pixels[2][256];
    cl_image_desc desc = flat(3, 2);
    desc.buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof pixels, pixels);
    REFUSES(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, clCreateImage, context, 0, &rgba8, &desc, NULL);
    desc.image_row_pitch = sizeof pixels[0];
    cl_mem image = make_image(0, rgba8, desc, NULL);
    OK(clEnqueueFillImage(queue, image, (cl_uint[]){1, 2, 3, 4}, XYZ(0), XYZ(3, 2, 1), NO_EVENTS));
    read_buffer(desc.buffer, pixels, sizeof pixels);
    ck_assert_uint_eq(pixels[1][2], 0x04030201);
    ck_assert_uint_eq(pixels[0][3], 0);
}
END_TEST

/* gfx10.1 has no field for a pitch; the next limits are those of gfx8, gfx10.3 and gfx11, and of the others. */
static const size_t pitches[] = {256, 16384, 16384 + 256, 65536 + 256};

START_TEST(kernels_read_and_write_an_image_on_a_buffer_at_any_pitch)
{
    cl_kernel kernel =
        make_kernel("kernel void k(read_only image2d_t in, write_only image2d_t out, write_only image2d_t too) {"
                    "    int2 at = (int2)(get_global_id(0), get_global_id(1));"
                    "    if (at.x == 1) write_imageui(out, at, read_imageui(in, at) + 1);"
                    "    if (at.x == 2) write_imageui(too, at, read_imageui(in, at) + 1);"
                    "}",
                    NULL);
    enum { WIDTH = 5, HEIGHT = 3 };
    static cl_uint before[HEIGHT * (65536 + 256)], after[KILN_COUNT(before)];
    size_t pitch = pitches[_i], bytes = HEIGHT * pitch * sizeof *before;
    fill_randomly(before, bytes, &(uint64_t){6});
    cl_mem buffers[2], images[2];
    for (size_t i = 0; i < 2; i++) {
        cl_image_desc desc = flat(WIDTH, HEIGHT);
        desc.image_row_pitch = pitch * sizeof *before;
        desc.buffer = buffers[i] = make_buffer(CL_MEM_COPY_HOST_PTR, bytes, before);
        images[i] = make_image(0, (cl_image_format){CL_R, CL_UNSIGNED_INT32}, desc, NULL);
    }

    /* With no wait between the launches, each must see what the one before it wrote. */
    launch(queue, make_step_kernel(buffers[0]), HEIGHT * pitch, NULL);
    for (size_t i = 0; i < 2; i++) {
        SET_ARGUMENT(kernel, 0, cl_mem, images[i]);
        SET_ARGUMENT(kernel, 1, cl_mem, images[!i]);
        SET_ARGUMENT(kernel, 2, cl_mem, images[!i]);
        OK(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, XYZ(WIDTH, HEIGHT), NULL, NO_EVENTS));
    }
    launch(queue, make_step_kernel(buffers[0]), HEIGHT * pitch, NULL);
    read_buffer(buffers[0], after, bytes);
    for (size_t i = 0; i < HEIGHT * pitch; i++) {
        cl_uint added = i % pitch == 1 || i % pitch == 2 ? 2 : 0;
        if (after[i] != 3 * (3 * before[i] + 1 + added) + 1)
            ck_abort_msg("word %zu of row %zu is wrong", i % pitch, i / pitch);
    }
}
END_TEST

START_TEST(an_srgb_image_is_written_only_through_a_plain_view)
{
    cl_kernel kernel =
        make_kernel("kernel void k(write_only image2d_t out) { write_imagef(out, (int2)0, 0.2f); }", NULL);
    cl_image_desc desc = flat(1, 1);
    cl_mem image = desc.buffer = make_image(0, (cl_image_format){CL_sRGBA, CL_UNORM_INT8}, desc, NULL);
    SET_ARGUMENT(kernel, 0, cl_mem, image);
    EXPECT(CL_IMAGE_FORMAT_NOT_SUPPORTED, clEnqueueNDRangeKernel(queue, kernel, 1, NULL, XYZ(1), NULL, NO_EVENTS));
    ck_assert_contains(last_reason, "read_only");

    SET_ARGUMENT(kernel, 0, cl_mem, make_image(0, (cl_image_format){CL_RGBA, CL_UNORM_INT8}, desc, NULL));
    launch(queue, kernel, 1, NULL);
    cl_uint pixel;
    OK(clEnqueueReadImage(queue, image, CL_TRUE, XYZ(0), XYZ(1, 1, 1), 0, 0, &pixel, NO_EVENTS));
    ck_assert_uint_eq(pixel, 0x33333333);
}
END_TEST

START_TEST(bad_images_are_refused)
{
    cl_image_desc desc = flat(4, 4), huge = flat(1 << 20, 1), pitched = desc;
    pitched.image_row_pitch = 64;
    REFUSES(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, clCreateImage, context, 0, (&(cl_image_format){CL_BGRA, CL_FLOAT}),
            &desc, NULL);
    REFUSES(CL_IMAGE_FORMAT_NOT_SUPPORTED, clCreateImage, context, 0, (&(cl_image_format){CL_RGB, CL_UNORM_SHORT_565}),
            &desc, NULL);
    REFUSES(CL_INVALID_IMAGE_SIZE, clCreateImage, context, 0, &rgba8, &huge, NULL);
    REFUSES(CL_INVALID_IMAGE_SIZE, clCreateImage3D, context, 0, &rgba8, 1, 1, 8193, 0, 0, NULL);
    REFUSES(CL_MEM_OBJECT_ALLOCATION_FAILURE, clCreateImage3D, context, 0, &rgba8, 16384, 16384, 8192, 0, 0, NULL);
    REFUSES(CL_INVALID_IMAGE_DESCRIPTOR, clCreateImage, context, 0, &rgba8, &pitched, NULL);
    REFUSES(CL_INVALID_VALUE, clCreateSampler, context, CL_TRUE, CL_FILTER_LINEAR, CL_FILTER_LINEAR);

    char host[64];
    cl_mem image = make_image(0, rgba8, desc, NULL),
           other = make_image(0, (cl_image_format){CL_R, CL_FLOAT}, desc, NULL);
    EXPECT(CL_INVALID_VALUE,
           clEnqueueReadImage(queue, image, CL_TRUE, XYZ(1, 0, 0), XYZ(4, 1, 1), 0, 0, host, NO_EVENTS));
    EXPECT(CL_INVALID_VALUE,
           clEnqueueReadImage(queue, image, CL_TRUE, XYZ(0, 0, 1), XYZ(1, 1, 1), 0, 0, host, NO_EVENTS));
    EXPECT(CL_INVALID_MEM_OBJECT, clEnqueueReadBuffer(queue, image, CL_TRUE, 0, 4, host, NO_EVENTS));
    EXPECT(CL_IMAGE_FORMAT_MISMATCH, clEnqueueCopyImage(queue, image, other, XYZ(0), XYZ(0), XYZ(1, 1, 1), NO_EVENTS));
    EXPECT(CL_MEM_COPY_OVERLAP, clEnqueueCopyImage(queue, image, image, XYZ(0), XYZ(1, 1, 0), XYZ(2, 2, 1), NO_EVENTS));
    OK(clEnqueueCopyImage(queue, image, image, XYZ(0), XYZ(2, 1, 0), XYZ(2, 2, 1), NO_EVENTS));
}
END_TEST

void add_image_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "images", "images");
    tcase_add_loop_test(tests, kernels_read_and_write_every_type_of_image, 0, KILN_COUNT(shapes));
    tcase_add_test(tests, a_kernel_sees_the_colour_that_was_filled_in_every_format);
    tcase_add_test(tests, a_fill_rounds_to_even_and_saturates);
    tcase_add_test(tests, samplers_address_and_filter);
    tcase_add_test(tests, a_filter_at_the_centre_of_a_pixel_takes_nothing_from_the_next);
    tcase_add_loop_test(tests, a_map_has_the_pitches_that_it_reports, 0, 2);
    tcase_add_test(tests, a_2d_image_shares_its_buffer);
    tcase_add_loop_test(tests, kernels_read_and_write_an_image_on_a_buffer_at_any_pitch, 0, KILN_COUNT(pitches));
    tcase_add_loop_test(tests, filling_a_box_leaves_the_rest_of_a_3d_image, 0, KILN_COUNT(boxes));
    tcase_add_test(tests, slices_of_wide_pixels_lie_where_the_gpu_looks);
    tcase_add_test(tests, an_srgb_image_is_written_only_through_a_plain_view);
    tcase_add_test(tests, bad_images_are_refused);

    tests = add_case(suite, "shared images", "images two-devices");
    tcase_add_loop_test(tests, an_image_serves_a_second_device_of_any_generation, 0, SMALL_SHAPES);
}
