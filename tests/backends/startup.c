/* Machines on which a backend cannot start. FAKE_GPU_INJECT says which one this is. */
#include <CL/cl_ext.h>
#include <stdlib.h>

#include "base/macros.h"
#include "tests/backends/workload.h"

static const struct {
    const char *route, *fault, *reason;
} failures[] = {
    {"hsa", "no-driver", "/dev/kfd does not exist"},
    {"hsa", "no-permission", "no permission to open /dev/kfd"},
    {"hsa", "unknown-gpu", "unknown GPU"},
    {"hsa", "no-kfd", "/dev/kfd does not exist"},
    {"pal", "no-driver", "load the amdgpu kernel driver"},
    {"pal", "no-permission", "no permission to open /dev/dri/renderD1"},
    {"pal", "unknown-gpu", "unknown GPU at /dev/dri/renderD1"},
};

static void expect_offline_devices(void)
{
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)kiln_platform(),
                                          CL_CONTEXT_OFFLINE_DEVICES_AMD, 1, 0};
    cl_context context = clCreateContextFromType(properties, CL_DEVICE_TYPE_GPU, NULL, NULL, NULL);
    cl_uint count = 0;
    ck_assert_int_eq(clGetContextInfo(context, CL_CONTEXT_NUM_DEVICES, sizeof count, &count, NULL), CL_SUCCESS);
    ck_assert_uint_gt(count, 20);
    clReleaseContext(context);
}

START_TEST(a_failure_to_start_leaves_the_platform_whole_and_is_named)
{
    setenv("KILN_BACKEND", failures[_i].route, true);
    cl_device_id gpus[MAX_GPUS];
    ck_assert_uint_eq(find_gpus(gpus), 0);
    expect_offline_devices();

    ck_assert_contains(test_run(KILN_COMMAND, "doctor")->output, failures[_i].reason);
}
END_TEST

START_TEST(a_gpu_that_only_pal_sees_is_compile_only_under_auto)
{
    cl_device_id gpu = first_gpu();
    ck_assert_contains(device_text(gpu, CL_DRIVER_VERSION), "PAL");
    ck_assert_contains(device_text(gpu, CL_DEVICE_WHY_NO_EXECUTION_KILN), "KILN_BACKEND=pal");
    ck_assert_int_ne(workload_run(gpu), CL_SUCCESS);
    ck_assert_uint_eq(fake_gpu()->counters().pm4_submissions, 0);
}
END_TEST

START_TEST(pal_needs_no_kfd)
{
    setenv("GPU_ENABLE_PAL", "1", true);
    ck_assert_int_eq(workload_run(first_gpu()), CL_SUCCESS);
    ck_assert_uint_eq(fake_gpu()->counters().aql_packets, 0);
}
END_TEST

Suite *test_suite(void)
{
    const char *fault = getenv("FAKE_GPU_INJECT");
    Suite *suite = suite_create("startup");
    TCase *tests = tcase_create("failures");
    for (int i = 0; fault && i < (int)KILN_COUNT(failures); i++)
        if (strcmp(failures[i].fault, fault) == 0)
            tcase_add_loop_test(tests, a_failure_to_start_leaves_the_platform_whole_and_is_named, i, i + 1);
    suite_add_tcase(suite, tests);
    if (fault && strcmp(fault, "no-kfd") == 0)
        test_add_case(suite, "render node alone", a_gpu_that_only_pal_sees_is_compile_only_under_auto,
                      pal_needs_no_kfd);
    return suite;
}
