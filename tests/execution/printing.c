#include <fenv.h>

#include "tests/execution/fixture.h"

START_TEST(values_print_as_opencl_c_says)
{
    cl_kernel kernel =
        make_kernel("kernel void k(int n, float x) {"
                    "    printf(\"%d:%5u|%-4x|%hhd|%ld|%c|%%|\", -n, n, 10 * n, 100 * n, (long)n << 40, 'a' + n);"
                    "    printf(\"%.2f %e %g %s|%6.2s|%s|\\n\", x, x, 0.1, \"four\", \"abc\", \"\");"
                    "    printf(\"%.1v3hlf %v2hhd %#v3hhx %v3hd %v2lu\\n\", (float3)(x, 2, 3), (char2)(-n, 1),"
                    "           (uchar3)(n, 254, 255), (short3)(-n, 0, 1), (ulong2)(n, -1));"
                    "}",
                    _i ? "-code-object-version=5" : NULL);
    SET_ARGUMENT(kernel, 0, cl_int, 3);
    SET_ARGUMENT(kernel, 1, cl_float, 1.5f);
    const char *path = capture_output();
    launch(queue, kernel, 1, NULL);
    OK(clFinish(queue));
    ck_assert_str_eq(test_read(path, NULL), "-3:    3|1e  |44|3298534883328|d|%|"
                                            "1.50 1.500000e+00 0.1 four|    ab||\n"
                                            "1.5,2.0,3.0 -3,1 0x3,0xfe,0xff -3,0,1 3,18446744073709551615\n");
}
END_TEST

START_TEST(the_hosts_rounding_mode_is_neither_followed_nor_changed)
{
    cl_kernel kernel = make_kernel("kernel void k(float x) { printf(\"%.1f %a\", x / 8, x + 0x1p-30f); }", NULL);
    SET_ARGUMENT(kernel, 0, cl_float, 1);
    const char *path = capture_output();
    ck_assert_int_eq(fesetround(FE_UPWARD), 0);
    launch(queue, kernel, 1, NULL);
    OK(clFinish(queue));
    ck_assert_int_eq(fegetround(), FE_UPWARD);
    ck_assert_str_eq(test_read(path, NULL), "0.1 0x1p+0");
}
END_TEST

START_TEST(launches_print_in_their_order)
{
    cl_kernel kernel = make_kernel("kernel void k(int n) {"
                                   "    if (n % 2)"
                                   "        printf(\"%s\", \"four\");"
                                   "    else"
                                   "        printf(\"%d%d\", n, -1);"
                                   "}",
                                   NULL);
    const char *path = capture_output();
    for (cl_int n = 0; n < 4; n++) {
        SET_ARGUMENT(kernel, 0, cl_int, n);
        launch(queue, kernel, 1, NULL);
    }
    OK(clFinish(queue));
    ck_assert_str_eq(test_read(path, NULL), "0-1four2-1four");
}
END_TEST

START_TEST(a_full_buffer_makes_printf_fail)
{
    enum { CALLS = 40000, RECORD_BYTES = 4 + sizeof(cl_long16) };
    cl_kernel kernel = make_kernel("kernel void k(global uint *printed) {"
                                   "    if (printf(\"%.0v16ld\\n\", (long16)0) == 0)"
                                   "        atomic_inc(printed);"
                                   "}",
                                   NULL);
    cl_uint printed = 0;
    cl_mem counter = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof printed, &printed);
    SET_ARGUMENT(kernel, 0, cl_mem, counter);
    const char *path = capture_output();
    launch(queue, kernel, CALLS, NULL);
    read_buffer(counter, &printed, sizeof printed);

    size_t size;
    test_read(path, &size);
    ck_assert_uint_eq(printed, INFO(size_t, clGetDeviceInfo, device, CL_DEVICE_PRINTF_BUFFER_SIZE) / RECORD_BYTES);
    ck_assert_uint_eq(size, printed * strlen(",,,,,,,,,,,,,,,\n"));
    ck_assert_contains(last_reason, test_format("of %u printf calls", CALLS - printed));
    ck_assert_contains(last_reason, "was full");
}
END_TEST

void add_printing_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "printing", NULL);
    tcase_add_loop_test(tests, values_print_as_opencl_c_says, 0, 2);
    tcase_add_test(tests, the_hosts_rounding_mode_is_neither_followed_nor_changed);
    tcase_add_test(tests, launches_print_in_their_order);
    tcase_add_test(tests, a_full_buffer_makes_printf_fail);
}
