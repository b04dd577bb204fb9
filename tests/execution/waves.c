/* Functions that reach across a wavefront. */
#include "tests/execution/fixture.h"

START_TEST(one_work_item_may_use_a_reduction_alone)
{
    enum { ITEMS = 96 };
    cl_kernel kernel = make_kernel("kernel void k(global uint *total) {"
                                   "    uint sum = sub_group_reduce_add((uint)get_global_id(0));"
                                   "    if (get_sub_group_local_id() == 0) atomic_add(total, sum);"
                                   "}",
                                   _i ? "-cl-std=CL2.0 -cl-opt-disable" : "-cl-std=CL2.0");
    cl_uint total = 0;
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof total, &total);
    SET_ARGUMENT(kernel, 0, cl_mem, buffer);
    launch(queue, kernel, ITEMS, NULL);
    read_buffer(buffer, &total, sizeof total);
    ck_assert_uint_eq(total, ITEMS * (ITEMS - 1) / 2);
}
END_TEST

/* Ten items of the first wave append, and then seven of the last consume. */
START_TEST(a_wave_appends_and_consumes_for_all_its_active_lanes)
{
    enum { ITEMS = 128 };
    cl_kernel kernel =
        make_kernel("kernel void k(global uint *out) {"
                    "    local int counts[4]; uint id = get_local_id(0);"
                    "    if (id == 0) counts[3] = 100;"
                    "    barrier(CLK_LOCAL_MEM_FENCE);"
                    "    if (id >= 5 && id < 15) out[id] = __builtin_amdgcn_ds_append(counts + 3);"
                    "    barrier(CLK_LOCAL_MEM_FENCE);"
                    "    if (id > 120) out[id] = __builtin_amdgcn_ds_consume(counts + 2 + get_num_groups(0));"
                    "    barrier(CLK_LOCAL_MEM_FENCE);"
                    "    if (id == 0) out[0] = counts[3];"
                    "}",
                    NULL);
    cl_uint words[ITEMS] = {0};
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof words, words);
    SET_ARGUMENT(kernel, 0, cl_mem, buffer);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, XYZ(ITEMS), XYZ(ITEMS), NO_EVENTS));
    read_buffer(buffer, words, sizeof words);
    ck_assert_uint_eq(words[0], 103);
    for (unsigned i = 1; i < ITEMS; i++)
        ck_assert_uint_eq(words[i], i >= 5 && i < 15 ? 100 : i > 120 ? 110 : 0);
}
END_TEST

void add_wave_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "waves", "language");
    tcase_add_loop_test(tests, one_work_item_may_use_a_reduction_alone, 0, 2);
    tcase_add_test(tests, a_wave_appends_and_consumes_for_all_its_active_lanes);
}
