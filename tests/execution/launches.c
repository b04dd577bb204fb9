#include <stdlib.h>

#include "amdgpu/pieces.h"
#include "tests/execution/fixture.h"

/* Hidden arguments lie quite differently in the two. */
static const char *const versions[] = {"-cl-std=CL2.0 -code-object-version=4", "-cl-std=CL2.0 -code-object-version=5"};

START_TEST(work_items_know_their_place_in_a_partial_grid)
{
    enum { FACTS = 8 };
    cl_kernel kernel = make_kernel("kernel void k(global ulong *out) {"
                                   "    out += 24 * get_global_linear_id();"
                                   "    for (uint d = 0; d < 3; d++)"
                                   "        vstore8((ulong8)(get_global_id(d), get_local_id(d), get_group_id(d),"
                                   "                         get_local_size(d), get_enqueued_local_size(d),"
                                   "                         get_global_size(d), get_num_groups(d), get_work_dim()),"
                                   "                d, out);"
                                   "}",
                                   versions[_i]);
    const size_t offset[] = {(size_t)1 << 33, 5, 0}, global[] = {7, 5, 3}, local[] = {4, 5, 2};
    static cl_ulong facts[7 * 5 * 3][3][FACTS];
    cl_mem out = make_buffer(0, sizeof facts, NULL);
    SET_ARGUMENT(kernel, 0, cl_mem, out);
    OK(clEnqueueNDRangeKernel(queue, kernel, 3, offset, global, local, NO_EVENTS));
    read_buffer(out, facts, sizeof facts);

    for (size_t item = 0; item < KILN_COUNT(facts); item++)
        for (size_t d = 0, rest = item; d < 3; rest /= global[d++]) {
            size_t id = rest % global[d], group = id / local[d];
            cl_ulong expected[FACTS] = {offset[d] + id,
                                        id % local[d],
                                        group,
                                        KILN_MIN(local[d], global[d] - group * local[d]),
                                        local[d],
                                        global[d],
                                        KILN_DIVIDE_UP(global[d], local[d]),
                                        3};
            ck_assert_mem_eq(facts[item][d], expected, sizeof expected);
        }
}
END_TEST

static cl_kernel make_kernel_of_all_kinds(const char *options)
{
    return make_kernel("typedef struct { char c; long l; } pair;"
                       "kernel void k(global long *out, char c, float3 v, pair p, constant int *table,"
                       "              global int *null, local char *a, local long4 *b) {"
                       "    local int fixed[3];"
                       "    size_t i = get_local_id(0);"
                       "    fixed[i] = 10 + i, a[i] = 20 + i, b[i] = 30 + i;"
                       "    barrier(CLK_LOCAL_MEM_FENCE);"
                       "    if (i == 0)"
                       "        vstore8((long8)(c, v.z, p.c + p.l, table[1], null == 0, fixed[2] + a[2] + b[2].w,"
                       "                        (size_t)b % 32, fixed[0] + a[0] + b[0].x), 0, out);"
                       "}",
                       options);
}

/* gfx12 numbers groups along Y and Z in 16 bits. */
static const struct {
    size_t offset[3], global[3], local[3];
    cl_uint every; /* only one row in so many answers, as unoptimised code is slow */
    const char *options;
} large_grids[] = {
    {{1, (size_t)1 << 33, 7}, {1, 2 * 65536 + 3, 1}, {1, 2, 1}, 1, "-cl-std=CL2.0 -code-object-version=4"},
    {{0, 3, 5}, {2, 1, 2 * 65536 + 1}, {2, 1, 1}, 1, "-cl-std=CL2.0 -code-object-version=5"},
    {{0, 0, 0}, {1, 65537, 1}, {1, 1, 1}, 4096, "-cl-std=CL2.0 -cl-opt-disable"},
};

START_TEST(work_items_know_their_place_in_a_large_grid)
{
    cl_kernel kernel =
        make_kernel("kernel void k(global ulong *out, uint every) {"
                    "    if (get_global_id(1) & every - 1) return;"
                    "    ulong sum = 0;"
                    "    for (uint d = 0; d < get_work_dim(); d++)"
                    "        sum = 31 * sum + get_global_id(d) + 3 * get_group_id(d) + 5 * get_num_groups(d) +"
                    "              7 * get_global_size(d) + 11 * get_global_offset(d) + 13 * get_local_size(d);"
                    "    if (get_group_id(1) == 1 << 20) printf(\"no such group\");"
                    "    out[get_global_linear_id()] += sum;"
                    "}",
                    large_grids[_i].options);
    const size_t *offset = large_grids[_i].offset, *global = large_grids[_i].global, *local = large_grids[_i].local;
    size_t count = global[0] * global[1] * global[2];
    cl_ulong *sums = calloc(count, sizeof *sums);
    cl_mem out = make_buffer(CL_MEM_COPY_HOST_PTR, count * sizeof *sums, sums);
    SET_ARGUMENT(kernel, 0, cl_mem, out);
    SET_ARGUMENT(kernel, 1, cl_uint, large_grids[_i].every);
    OK(clEnqueueNDRangeKernel(queue, kernel, 3, offset, global, local, NO_EVENTS));
    read_buffer(out, sums, count * sizeof *sums);

    for (size_t item = 0; item < count; item++) {
        cl_ulong sum = 0;
        for (size_t d = 0, rest = item; d < 3; rest /= global[d++]) {
            size_t id = rest % global[d], group = id / local[d];
            sum = 31 * sum + offset[d] + id + 3 * group + 5 * KILN_DIVIDE_UP(global[d], local[d]) + 7 * global[d] +
                  11 * offset[d] + 13 * KILN_MIN(local[d], global[d] - group * local[d]);
        }
        if (sums[item] != (item % large_grids[_i].every ? 0 : sum))
            ck_abort_msg("work-item %zu is misinformed", item);
    }
    free(sums);
}
END_TEST

START_TEST(a_child_may_have_a_large_grid)
{
    cl_kernel kernel = make_kernel("kernel void k(global ulong *out) {"
                                   "    size_t offset[] = {0, 5}, grid[] = {1, 65538}, group[] = {1, 1};"
                                   "    enqueue_kernel(get_default_queue(), 0, ndrange_2D(offset, grid, group), ^{"
                                   "        if (get_group_id(1) == 65537)"
                                   "            *out = get_global_id(1) << 32 | get_num_groups(1);"
                                   "    });"
                                   "}",
                                   "-cl-std=CL2.0");
    cl_queue_properties properties[] = {
        CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
        0};
    KEEP(device_queue, clCreateCommandQueueWithProperties(context, device, properties, NULL));
    cl_ulong seen = 0;
    cl_mem out = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof seen, &seen);
    SET_ARGUMENT(kernel, 0, cl_mem, out);
    launch(queue, kernel, 1, NULL);
    read_buffer(out, &seen, sizeof seen);
    ck_assert_uint_eq(seen, (cl_ulong)65542 << 32 | 65538);
}
END_TEST

START_TEST(a_kernel_that_reads_the_hardwares_ids_is_never_run_in_pieces)
{
    cl_kernel kernel =
        make_kernel("kernel void k(global uint *out) { atomic_max(out, __builtin_amdgcn_workgroup_id_y()); }", NULL);
    cl_uint last = 0;
    cl_mem out = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof last, &last);
    SET_ARGUMENT(kernel, 0, cl_mem, out);
    bool is_narrow = device_id().target->generation->has_group_ids_in_ttmps;
    if (is_narrow) {
        EXPECT(CL_INVALID_GLOBAL_WORK_SIZE,
               clEnqueueNDRangeKernel(queue, kernel, 2, NULL, XYZ(1, 65537), XYZ(1, 1), NO_EVENTS));
        ck_assert_contains(last_reason, "at most 65536 work-groups");
    }
    OK(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, XYZ(1, is_narrow ? 65536 : 65537), XYZ(1, 1), NO_EVENTS));
    read_buffer(out, &last, sizeof last);
    ck_assert_uint_eq(last, is_narrow ? 65535 : 65536);
}
END_TEST

/* No test could wait for such a grid to run. */
START_TEST(the_largest_grid_is_cut_along_both_axes)
{
    struct kiln_range whole = {3, {0, 1, 2}, {1, UINT32_MAX, UINT32_MAX}, {1, 1, 1024}};
    ck_assert_uint_eq(kiln_piece_count(&whole), 65536 * 64);
    struct kiln_piece piece;
    struct kiln_range last = kiln_piece_cut(&whole, 65536 * 64 - 1, &piece);
    for (size_t i = 0; i < 2; i++) {
        ck_assert_uint_eq(last.offset[i + 1] + last.grid[i + 1], whole.offset[i + 1] + UINT32_MAX);
        ck_assert_uint_eq(last.grid[i + 1], 65536U * whole.group[i + 1] - 1);
        ck_assert_uint_eq(piece.group_id[i], (i ? 63U : 65535U) << 16);
    }
}
END_TEST

START_TEST(every_kind_of_argument_arrives)
{
    struct pair {
        cl_char c;
        cl_long l;
    };
    cl_kernel kernel = make_kernel_of_all_kinds(versions[_i]);
    cl_long result[8];
    cl_mem out = make_buffer(CL_MEM_WRITE_ONLY, sizeof result, NULL);
    SET_ARGUMENT(kernel, 0, cl_mem, out);
    SET_ARGUMENT(kernel, 1, cl_char, -5);
    SET_ARGUMENT(kernel, 2, cl_float3, {1, 2, 3});
    SET_ARGUMENT(kernel, 3, struct pair, 4, 1LL << 40);
    SET_ARGUMENT(kernel, 4, cl_mem, make_buffer(CL_MEM_COPY_HOST_PTR, 8, (cl_int[]){8, 9}));
    OK(clSetKernelArg(kernel, 5, sizeof(cl_mem), NULL));
    OK(clSetKernelArg(kernel, 6, 3, NULL));
    OK(clSetKernelArg(kernel, 7, 3 * sizeof(cl_long4), NULL));

    cl_kernel clone = KEEP(kernel, clCloneKernel(kernel, NULL));
    SET_ARGUMENT(kernel, 1, cl_char, 0);
    OK(clEnqueueNDRangeKernel(queue, clone, 1, NULL, XYZ(3), XYZ(3), NO_EVENTS));
    SET_ARGUMENT(clone, 1, cl_char, 0);
    read_buffer(out, result, sizeof result);
    ck_assert_mem_eq(result, ((cl_long[]){-5, 3, (1LL << 40) + 4, 9, 1, 66, 0, 60}), sizeof result);

    OK(clSetKernelArg(kernel, 7, SIZE_MAX, NULL));
    EXPECT(CL_OUT_OF_RESOURCES, clEnqueueTask(queue, kernel, NO_EVENTS));
    ck_assert_contains(last_reason, "local memory");
}
END_TEST

START_TEST(bad_arguments_are_refused)
{
    cl_kernel kernel = make_kernel_of_all_kinds(versions[0]);
    cl_int number = 0;
    EXPECT(CL_INVALID_ARG_INDEX, clSetKernelArg(kernel, 8, sizeof number, &number));
    EXPECT(CL_INVALID_ARG_SIZE, clSetKernelArg(kernel, 0, sizeof number, &number));
    EXPECT(CL_INVALID_MEM_OBJECT, clSetKernelArg(kernel, 0, sizeof(cl_mem), &queue));
    EXPECT(CL_INVALID_ARG_SIZE, clSetKernelArg(kernel, 1, sizeof number, &number));
    ck_assert_contains(last_reason, "argument 1 of k (char) takes 1 bytes, not 4");
    EXPECT(CL_INVALID_ARG_VALUE, clSetKernelArg(kernel, 1, 1, NULL));
    EXPECT(CL_INVALID_ARG_VALUE, clSetKernelArg(kernel, 6, sizeof number, &number));
    EXPECT(CL_INVALID_ARG_SIZE, clSetKernelArg(kernel, 6, 0, NULL));
    EXPECT(CL_INVALID_KERNEL_ARGS, clEnqueueTask(queue, kernel, NO_EVENTS));
}
END_TEST

START_TEST(bad_ranges_are_refused)
{
    cl_kernel kernel = make_step_kernel(make_buffer(0, 4, NULL));
    EXPECT(CL_INVALID_WORK_DIMENSION, clEnqueueNDRangeKernel(queue, kernel, 4, NULL, XYZ(1), NULL, NO_EVENTS));
    EXPECT(CL_INVALID_GLOBAL_OFFSET, clEnqueueNDRangeKernel(queue, kernel, 1, XYZ(SIZE_MAX), XYZ(2), NULL, NO_EVENTS));
    EXPECT(CL_INVALID_GLOBAL_WORK_SIZE, clEnqueueNDRangeKernel(queue, kernel, 1, NULL, XYZ(SIZE_MAX), NULL, NO_EVENTS));
    EXPECT(CL_INVALID_WORK_GROUP_SIZE, clEnqueueNDRangeKernel(queue, kernel, 1, NULL, XYZ(7), XYZ(4), NO_EVENTS));
    EXPECT(CL_INVALID_WORK_GROUP_SIZE, clEnqueueNDRangeKernel(queue, kernel, 1, NULL, XYZ(7), XYZ(0), NO_EVENTS));
    EXPECT(CL_INVALID_WORK_GROUP_SIZE,
           clEnqueueNDRangeKernel(queue, kernel, 2, NULL, XYZ(32, 32), XYZ(32, 32), NO_EVENTS));
    EXPECT(CL_INVALID_WORK_GROUP_SIZE, clEnqueueNDRangeKernel(queue, kernel, 1, NULL, XYZ(512), XYZ(512), NO_EVENTS));
    EXPECT(CL_INVALID_WORK_ITEM_SIZE, clEnqueueNDRangeKernel(queue, kernel, 1, NULL, XYZ(1025), XYZ(1025), NO_EVENTS));
    size_t counts[2];
    for (size_t i = 0; i < 2; i++)
        OK(clGetKernelSubGroupInfo(kernel, device, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, sizeof i, XYZ(i ? 512 : 256),
                                   sizeof *counts, &counts[i], NULL));
    ck_assert_uint_eq(counts[1], counts[0]);

    cl_event empty;
    launch(queue, kernel, 0, &empty);
    OK(clWaitForEvents(1, &empty));
    ck_assert_uint_eq(INFO(cl_command_type, clGetEventInfo, empty, CL_EVENT_COMMAND_TYPE), CL_COMMAND_NDRANGE_KERNEL);
}
END_TEST

START_TEST(a_required_group_may_be_the_largest)
{
    cl_kernel kernel = make_kernel("__attribute__((reqd_work_group_size(1024, 1, 1)))"
                                   "kernel void k(global uint *out) {"
                                   "    local uint sum;"
                                   "    sum = 0;"
                                   "    barrier(CLK_LOCAL_MEM_FENCE);"
                                   "    atomic_add(&sum, get_local_id(0));"
                                   "    barrier(CLK_LOCAL_MEM_FENCE);"
                                   "    out[get_group_id(0)] = sum;"
                                   "}",
                                   NULL);
    cl_uint sums[2];
    cl_mem out = make_buffer(0, sizeof sums, NULL);
    SET_ARGUMENT(kernel, 0, cl_mem, out);
    EXPECT(CL_INVALID_WORK_GROUP_SIZE, clEnqueueNDRangeKernel(queue, kernel, 1, NULL, XYZ(2048), XYZ(64), NO_EVENTS));
    launch(queue, kernel, 2048, NULL);
    read_buffer(out, sums, sizeof sums);
    ck_assert_uint_eq(sums[0], 1023 * 1024 / 2);
    ck_assert_uint_eq(sums[1], sums[0]);
}
END_TEST

START_TEST(private_arrays_and_calls_have_a_stack)
{
    cl_kernel kernel = make_kernel("__attribute__((noinline)) uint pick(uint *table, uint i) { return table[i % 100]; }"
                                   "kernel void k(global uint *n) {"
                                   "    uint id = get_global_id(0), table[100];"
                                   "    for (uint i = 0; i < 100; i++)"
                                   "        table[i] = 1000 * id + i;"
                                   "    n[id] = pick(table, 7 * id);"
                                   "}",
                                   versions[_i]);
    cl_uint result[521]; /* a prime, so that the platform must choose a partial group */
    cl_mem out = make_buffer(0, sizeof result, NULL);
    SET_ARGUMENT(kernel, 0, cl_mem, out);
    launch(queue, kernel, KILN_COUNT(result), NULL);
    read_buffer(out, result, sizeof result);
    for (cl_uint id = 0; id < KILN_COUNT(result); id++)
        ck_assert_uint_eq(result[id], 1000 * id + 7 * id % 100);
}
END_TEST

START_TEST(three_aligned_halves_may_end_a_private_array)
{
    cl_kernel kernel = make_kernel("kernel void k(global ushort *out) {"
                                   "    volatile ushort own[7] __attribute__((aligned(8))) = {0};"
                                   "    vstorea_half3((float3)(1, 2, 4), 1, (private half *)own);"
                                   "    for (int i = 0; i < 7; i++)"
                                   "        out[i] = own[i];"
                                   "    vstorea_half3_rtz((double3)(4, 2, 1), 0, (global half *)out);"
                                   "}",
                                   versions[_i]);
    cl_ushort halves[7];
    cl_mem out = make_buffer(0, sizeof halves, NULL);
    SET_ARGUMENT(kernel, 0, cl_mem, out);
    launch(queue, kernel, 1, NULL);
    read_buffer(out, halves, sizeof halves);
    ck_assert_mem_eq(halves, ((cl_ushort[]){0x4400, 0x4000, 0x3c00}), 3 * sizeof *halves);
    ck_assert_mem_eq(halves + 4, ((cl_ushort[]){0x3c00, 0x4000, 0x4400}), 3 * sizeof *halves);
}
END_TEST

START_TEST(each_program_has_its_own_variables)
{
    const char *source = "global int total = 40, *global where = &total;"
                         "kernel void k(global int *out) { *out = ++*where; }";
    cl_kernel kernels[] = {make_kernel(source, "-cl-std=CL2.0"), make_kernel(source, "-cl-std=CL2.0")};
    cl_mem out = make_buffer(0, sizeof(cl_int), NULL);
    for (cl_int i = 0, result; i < 4; i++) {
        SET_ARGUMENT(kernels[i % 2], 0, cl_mem, out);
        launch(queue, kernels[i % 2], 1, NULL);
        read_buffer(out, &result, sizeof result);
        ck_assert_int_eq(result, 41 + i / 2);
    }
}
END_TEST

void add_launch_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "launches", NULL);
    tcase_add_loop_test(tests, work_items_know_their_place_in_a_partial_grid, 0, KILN_COUNT(versions));
    tcase_add_loop_test(tests, every_kind_of_argument_arrives, 0, KILN_COUNT(versions));
    tcase_add_test(tests, bad_arguments_are_refused);
    tcase_add_test(tests, bad_ranges_are_refused);
    tcase_add_test(tests, a_required_group_may_be_the_largest);
    tcase_add_loop_test(tests, private_arrays_and_calls_have_a_stack, 0, KILN_COUNT(versions));
    tcase_add_loop_test(tests, three_aligned_halves_may_end_a_private_array, 0, KILN_COUNT(versions));
    tcase_add_test(tests, each_program_has_its_own_variables);

    tests = add_case(suite, "large grids", "large-grids");
    tcase_add_loop_test(tests, work_items_know_their_place_in_a_large_grid, 0, KILN_COUNT(large_grids));
    tcase_add_test(tests, a_child_may_have_a_large_grid);
    tcase_add_test(tests, a_kernel_that_reads_the_hardwares_ids_is_never_run_in_pieces);
    tcase_add_test(tests, the_largest_grid_is_cut_along_both_axes);
}
