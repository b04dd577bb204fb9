/* What the PAL backend makes of a gfx1030 and a gfx1100. */
#include "tests/backends/workload.h"

static const char *const targets[] = {"gfx1030", "gfx1100"};

START_TEST(a_later_generation_is_listed_but_runs_nothing)
{
    cl_device_id gpus[MAX_GPUS];
    ck_assert_uint_eq(find_gpus(gpus), 2);
    ck_assert_str_eq(device_text(gpus[_i], CL_DEVICE_NAME), targets[_i]);
    ck_assert_contains(device_text(gpus[_i], CL_DEVICE_WHY_NO_EXECUTION_KILN), "gfx9 (Vega) only");

    struct workload workload;
    ck_assert_int_ne(workload_open(&workload, gpus[_i]), CL_SUCCESS);
    ck_assert_ptr_null(workload.queue);
    workload_close(&workload);
    ck_assert_uint_eq(fake_gpu()->counters().pm4_submissions, 0);
}
END_TEST

START_TEST(a_later_generation_compiles)
{
    cl_device_id gpu = first_gpu();
    const char *source = "#ifndef __gfx1030__\n#error\n#endif\nkernel void nothing(void) {}";
    cl_context context = clCreateContext(NULL, 1, &gpu, NULL, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    ck_assert_int_eq(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_SUCCESS);
    cl_kernel kernel = clCreateKernel(program, "nothing", NULL);
    ck_assert_ptr_nonnull(kernel);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseContext(context);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("generations");
    TCase *tests = test_add_case(suite, "generations", a_later_generation_compiles);
    tcase_add_loop_test(tests, a_later_generation_is_listed_but_runs_nothing, 0, 2);
    return suite;
}
