#include <stdbool.h>

#include "tests/execution/fixture.h"

enum { USE_PERSISTENT_MEM_AMD = 1 << 6 };

static const cl_mem_flags host_flags[] = {CL_MEM_COPY_HOST_PTR, CL_MEM_USE_HOST_PTR,
                                          CL_MEM_COPY_HOST_PTR | USE_PERSISTENT_MEM_AMD,
                                          CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR};

START_TEST(maps_see_kernels_and_kernels_see_maps)
{
    static cl_uint host[256];
    for (cl_uint i = 0; i < KILN_COUNT(host); i++)
        host[i] = i;
    cl_mem buffer = make_buffer(host_flags[_i], sizeof host, host);
    cl_kernel step = make_step_kernel(buffer);
    launch(queue, step, KILN_COUNT(host), NULL);

    cl_uint *mapped = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 40, 8, NO_EVENTS, NULL);
    ck_assert_int_eq(mapped == &host[10], host_flags[_i] == CL_MEM_USE_HOST_PTR);
    ck_assert_uint_eq(mapped[0], 31);
    ck_assert_uint_eq(INFO(cl_uint, clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT), 1);
    mapped[1] = 1000;
    EXPECT(CL_INVALID_VALUE, clEnqueueUnmapMemObject(queue, buffer, mapped + 1, NO_EVENTS));
    OK(clEnqueueUnmapMemObject(queue, buffer, mapped, NO_EVENTS));
    EXPECT(CL_INVALID_VALUE, clEnqueueUnmapMemObject(queue, buffer, mapped, NO_EVENTS));
    launch(queue, step, KILN_COUNT(host), NULL);

    cl_uint result[KILN_COUNT(host)];
    read_buffer(buffer, result, sizeof result);
    for (cl_uint i = 0; i < KILN_COUNT(host); i++)
        ck_assert_uint_eq(result[i], i == 11 ? 3001 : 9 * i + 4);
}
END_TEST

START_TEST(a_sub_buffer_is_a_view_of_its_parent)
{
    static cl_uint host[256];
    cl_mem parent = make_buffer(CL_MEM_USE_HOST_PTR | CL_MEM_HOST_READ_ONLY, sizeof host, host);
    cl_mem part = make_sub_buffer(parent, 0, 512, 16);
    ck_assert_ptr_eq(INFO(void *, clGetMemObjectInfo, part, CL_MEM_HOST_PTR), &host[128]);
    ck_assert_ptr_eq(INFO(cl_mem, clGetMemObjectInfo, part, CL_MEM_ASSOCIATED_MEMOBJECT), parent);
    ck_assert_uint_eq(INFO(cl_mem_flags, clGetMemObjectInfo, part, CL_MEM_FLAGS),
                      CL_MEM_USE_HOST_PTR | CL_MEM_HOST_READ_ONLY);

    launch(queue, make_step_kernel(part), 4, NULL);
    cl_uint result[KILN_COUNT(host)];
    read_buffer(parent, result, sizeof result);
    for (size_t i = 0; i < KILN_COUNT(host); i++)
        ck_assert_uint_eq(result[i], i >= 128 && i < 132);
    EXPECT(CL_MEM_COPY_OVERLAP, clEnqueueCopyBuffer(queue, parent, part, 520, 4, 8, NO_EVENTS));
}
END_TEST

struct rectangle {
    size_t origin[3], row_pitch, slice_pitch;
};

static size_t below(size_t limit, uint64_t *seed)
{
    return (size_t)(test_random(seed) % limit);
}

static struct rectangle random_rectangle(const size_t region[3], uint64_t *seed)
{
    size_t row_pitch = region[0] + below(3, seed) * below(6, seed);
    return (struct rectangle){
        {below(20, seed), below(4, seed), below(3, seed)}, row_pitch, row_pitch * (region[1] + below(2, seed))};
}

/* Of the region's nth byte. */
static size_t offset_in(struct rectangle at, const size_t region[3], size_t n)
{
    return at.origin[0] + n % region[0] + (at.origin[1] + n / region[0] % region[1]) * at.row_pitch +
           (at.origin[2] + n / region[0] / region[1]) * at.slice_pitch;
}

enum { MODEL_BYTES = 1024 };

static void copy_in_model(unsigned char *target, struct rectangle to, const unsigned char *source,
                          struct rectangle from, const size_t region[3])
{
    for (size_t n = 0; n < region[0] * region[1] * region[2]; n++)
        target[offset_in(to, region, n)] = source[offset_in(from, region, n)];
}

static bool overlap_in_model(struct rectangle to, struct rectangle from, const size_t region[3])
{
    bool is_read[MODEL_BYTES] = {false}, overlaps = false;
    for (size_t n = 0; n < region[0] * region[1] * region[2]; n++)
        is_read[offset_in(from, region, n)] = true;
    for (size_t n = 0; n < region[0] * region[1] * region[2]; n++)
        overlaps |= is_read[offset_in(to, region, n)];
    return overlaps;
}

START_TEST(rectangles_move_as_a_byte_by_byte_model_does)
{
    uint64_t seed = 1;
    unsigned char model[MODEL_BYTES], host[MODEL_BYTES], expected[MODEL_BYTES];
    fill_randomly(model, sizeof model, &seed);
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof model, model);

    for (int round = 0; round < 100; round++) {
        size_t region[3] = {1 + below(9, &seed), 1 + below(4, &seed), 1 + below(3, &seed)};
        struct rectangle a = random_rectangle(region, &seed), b = random_rectangle(region, &seed);
        fill_randomly(host, sizeof host, &seed);
        OK(clEnqueueWriteBufferRect(queue, buffer, CL_TRUE, a.origin, b.origin, region, a.row_pitch, a.slice_pitch,
                                    b.row_pitch, b.slice_pitch, host, NO_EVENTS));
        copy_in_model(model, a, host, b, region);

        struct rectangle c = {{below(40, &seed), below(4, &seed), below(3, &seed)}, a.row_pitch, a.slice_pitch};
        bool overlaps = overlap_in_model(c, a, region);
        EXPECT(overlaps ? CL_MEM_COPY_OVERLAP : CL_SUCCESS,
               clEnqueueCopyBufferRect(queue, buffer, buffer, a.origin, c.origin, region, a.row_pitch, a.slice_pitch,
                                       c.row_pitch, c.slice_pitch, NO_EVENTS));
        if (!overlaps)
            copy_in_model(model, c, model, a, region);

        memcpy(expected, host, sizeof host);
        copy_in_model(expected, a, model, b, region);
        OK(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, b.origin, a.origin, region, b.row_pitch, b.slice_pitch,
                                   a.row_pitch, a.slice_pitch, host, NO_EVENTS));
        ck_assert_mem_eq(host, expected, sizeof host);
    }
    read_buffer(buffer, host, sizeof host);
    ck_assert_mem_eq(host, model, sizeof model);
}
END_TEST

static const size_t pattern_sizes[] = {1, 8, 128};

START_TEST(a_fill_stays_within_its_range)
{
    enum { SIZE = 700 << 10, MARGIN = 128 };
    static unsigned char result[SIZE], expected[SIZE];
    unsigned char pattern[128];
    fill_randomly(pattern, sizeof pattern, &(uint64_t){2});
    for (size_t i = MARGIN; i < SIZE - MARGIN; i++)
        expected[i] = pattern[i % pattern_sizes[_i]];

    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, SIZE, result);
    OK(clEnqueueFillBuffer(queue, buffer, pattern, pattern_sizes[_i], MARGIN, SIZE - 2 * MARGIN, NO_EVENTS));
    memset(pattern, 0, sizeof pattern);
    read_buffer(buffer, result, SIZE);
    ck_assert(memcmp(result, expected, SIZE) == 0);
}
END_TEST

START_TEST(a_transfer_of_no_bytes_is_a_command_like_any_other)
{
    char bytes[] = "intact";
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof bytes, bytes);
    cl_event gate = make_user_event(), copied;
    OK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 1, 0, "x", NO_EVENTS));
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 1, 0, bytes, NO_EVENTS));
    OK(clEnqueueFillBuffer(queue, buffer, "x", 1, 1, 0, NO_EVENTS));
    OK(clEnqueueCopyBuffer(queue, buffer, buffer, 1, sizeof bytes, 0, 1, &gate, &copied));
    EXPECT(CL_QUEUED, status_of(KEEP(event, copied)));
    EXPECT(CL_INVALID_VALUE, clEnqueueCopyBuffer(queue, buffer, buffer, 1, sizeof bytes + 1, 0, NO_EVENTS));
    EXPECT(CL_INVALID_VALUE,
           clEnqueueCopyBufferRect(queue, buffer, buffer, XYZ(0), XYZ(4), XYZ(0, 1, 1), 0, 0, 0, 0, NO_EVENTS));

    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    read_buffer(buffer, bytes, sizeof bytes);
    EXPECT(CL_COMPLETE, status_of(copied));
    ck_assert_str_eq(bytes, "intact");
}
END_TEST

static void CL_CALLBACK note_turn(cl_mem mem, void *turn)
{
    (void)mem;
    static int order;
    *(int *)turn = ++order;
}

START_TEST(a_buffer_lives_as_long_as_a_command_needs_it)
{
    cl_uint value = 7, result = 0;
    int first = 0, second = 0;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof value, &value, NULL);
    OK(clSetMemObjectDestructorCallback(buffer, note_turn, &first));
    OK(clSetMemObjectDestructorCallback(buffer, note_turn, &second));
    cl_event gate = make_user_event();
    OK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, sizeof result, &result, 1, &gate, NULL));
    OK(clReleaseMemObject(buffer));
    ck_assert_int_eq(first + second, 0);

    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(queue));
    ck_assert_uint_eq(result, 7);
    ck_assert_int_eq(second, 1);
    ck_assert_int_eq(first, 2);
}
END_TEST

START_TEST(bad_buffers_are_refused)
{
    char host[8];
    REFUSES(CL_INVALID_CONTEXT, clCreateBuffer, (cl_context)queue, 0, 8, NULL);
    REFUSES(CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, 0, 0, NULL);
    REFUSES(CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, 0, SIZE_MAX, NULL);
    REFUSES(CL_INVALID_VALUE, clCreateBuffer, context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 8, NULL);
    REFUSES(CL_INVALID_VALUE, clCreateBuffer, context, CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 8, host);
    REFUSES(CL_INVALID_HOST_PTR, clCreateBuffer, context, 0, 8, host);
    REFUSES(CL_INVALID_PROPERTY, clCreateBufferWithProperties, context, ((cl_mem_properties[]){1, 1, 0}), 0, 8, NULL);

    cl_mem parent = make_buffer(CL_MEM_READ_ONLY, 1024, NULL);
    const cl_buffer_create_type type = CL_BUFFER_CREATE_TYPE_REGION;
    REFUSES(CL_MISALIGNED_SUB_BUFFER_OFFSET, clCreateSubBuffer, parent, 0, type, (&(cl_buffer_region){4, 4}));
    REFUSES(CL_INVALID_VALUE, clCreateSubBuffer, parent, 0, type, (&(cl_buffer_region){512, SIZE_MAX}));
    REFUSES(CL_INVALID_VALUE, clCreateSubBuffer, parent, CL_MEM_READ_WRITE, type, (&(cl_buffer_region){0, 4}));
    REFUSES(CL_INVALID_MEM_OBJECT, clCreateSubBuffer, make_sub_buffer(parent, 0, 0, 8), 0, type,
            (&(cl_buffer_region){0, 4}));
}
END_TEST

START_TEST(bad_transfers_are_refused)
{
    char host[64];
    cl_mem buffer = make_buffer(CL_MEM_HOST_WRITE_ONLY, sizeof host, NULL);
    EXPECT(CL_INVALID_VALUE, clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 60, 8, host, NO_EVENTS));
    ck_assert_contains(last_reason, "8 bytes at offset 60");
    EXPECT(CL_INVALID_VALUE, clEnqueueWriteBuffer(queue, buffer, CL_TRUE, SIZE_MAX, 2, host, NO_EVENTS));
    EXPECT(CL_INVALID_VALUE, clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 8, NULL, NO_EVENTS));
    EXPECT(CL_INVALID_VALUE, clEnqueueWriteBufferRect(queue, buffer, CL_TRUE, XYZ(0, SIZE_MAX / 2 + 1, 0), XYZ(0),
                                                      XYZ(2, 1, 1), 0, 0, 0, 0, host, NO_EVENTS));
    EXPECT(CL_INVALID_VALUE, clEnqueueWriteBufferRect(queue, buffer, CL_TRUE, XYZ(0), XYZ(0, SIZE_MAX / 2 + 1, 0),
                                                      XYZ(2, 1, 1), 0, 0, 0, 0, host + 1, NO_EVENTS));
    EXPECT(CL_INVALID_EVENT_WAIT_LIST, clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 8, host, 1, NULL, NULL));
    EXPECT(CL_INVALID_OPERATION, clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 8, host, NO_EVENTS));
    EXPECT(CL_INVALID_VALUE, clEnqueueFillBuffer(queue, buffer, host, 3, 0, 6, NO_EVENTS));
    EXPECT(CL_INVALID_VALUE, clEnqueueFillBuffer(queue, buffer, host, 4, 2, 8, NO_EVENTS));
    REFUSES(CL_INVALID_OPERATION, clEnqueueMapBuffer, queue, buffer, CL_TRUE, CL_MAP_READ, 0, 8, NO_EVENTS);
    REFUSES(CL_INVALID_VALUE, clEnqueueMapBuffer, queue, buffer, CL_TRUE, CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION,
            0, 8, NO_EVENTS);
}
END_TEST

START_TEST(many_open_maps_are_each_found_again)
{
    enum { PLACES = 1000, MAPS = 2 * PLACES };
    cl_mem buffer = make_buffer(CL_MEM_ALLOC_HOST_PTR, PLACES, NULL);
    char *bytes = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, 1, NO_EVENTS, NULL);
    for (size_t i = 1; i < MAPS; i++)
        ck_assert_ptr_eq(clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, i % PLACES, 1, NO_EVENTS, NULL),
                         &bytes[i % PLACES]);
    ck_assert_uint_eq(INFO(cl_uint, clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT), MAPS);
    for (size_t i = 0; i < MAPS; i++)
        OK(clEnqueueUnmapMemObject(queue, buffer, &bytes[i * 7 % PLACES], NO_EVENTS));
    EXPECT(CL_INVALID_VALUE, clEnqueueUnmapMemObject(queue, buffer, bytes, NO_EVENTS));
}
END_TEST

void add_buffer_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "buffers", NULL);
    tcase_add_test(tests, many_open_maps_are_each_found_again);
    tcase_add_loop_test(tests, maps_see_kernels_and_kernels_see_maps, 0, KILN_COUNT(host_flags));
    tcase_add_test(tests, a_sub_buffer_is_a_view_of_its_parent);
    tcase_add_test(tests, rectangles_move_as_a_byte_by_byte_model_does);
    tcase_add_loop_test(tests, a_fill_stays_within_its_range, 0, KILN_COUNT(pattern_sizes));
    tcase_add_test(tests, a_transfer_of_no_bytes_is_a_command_like_any_other);
    tcase_add_test(tests, a_buffer_lives_as_long_as_a_command_needs_it);
    tcase_add_test(tests, bad_buffers_are_refused);
    tcase_add_test(tests, bad_transfers_are_refused);
}
