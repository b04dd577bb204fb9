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

void add_wave_tests(Suite *suite)
{
    tcase_add_loop_test(add_case(suite, "waves", "language"), one_work_item_may_use_a_reduction_alone, 0, 2);
}
