/* Which GPUs the platform shows, and by which route, on a machine with a gfx906 and a gfx900. */
#include <stdlib.h>

#include "base/macros.h"
#include "base/text.h"
#include "tests/backends/workload.h"

static const char *const routes[] = {"hsa", "pal"};

static void expect_gpu(cl_device_id device, const char *target, const char *route)
{
    ck_assert_contains(device_text(device, CL_DEVICE_NAME), target);
    ck_assert_contains(device_text(device, CL_DRIVER_VERSION), route);
}

START_TEST(auto_lists_each_gpu_once_and_submits_no_pm4)
{
    cl_device_id gpus[MAX_GPUS];
    ck_assert_uint_eq(find_gpus(gpus), 2);
    expect_gpu(gpus[0], "gfx906:sramecc-:xnack-", "HSA");
    expect_gpu(gpus[1], "gfx900:xnack-", "HSA");
    ck_assert_int_eq(workload_run(gpus[0]), CL_SUCCESS);
    ck_assert_uint_gt(fake_gpu()->counters().aql_packets, 0);
    ck_assert_uint_eq(fake_gpu()->counters().pm4_submissions, 0);
}
END_TEST

START_TEST(two_gpus_work_side_by_side)
{
    setenv("KILN_BACKEND", routes[_i], true);
    cl_device_id gpus[MAX_GPUS];
    ck_assert_uint_eq(find_gpus(gpus), 2);
    struct workload workloads[2];
    for (int i = 0; i < 2; i++)
        ck_assert_int_eq(workload_open(&workloads[i], gpus[i]), CL_SUCCESS);
    for (int i = 0; i < 5; i++)
        ck_assert_int_eq(workload_launch(&workloads[i % 2], NULL), CL_SUCCESS);
    for (int i = 0; i < 2; i++) {
        ck_assert_int_eq(workload_check(&workloads[i]), CL_SUCCESS);
        workload_close(&workloads[i]);
    }
}
END_TEST

START_TEST(the_ordinal_picks_a_gpu)
{
    setenv("KILN_BACKEND", routes[_i], true);
    setenv("GPU_DEVICE_ORDINAL", "1", true);
    cl_device_id gpus[MAX_GPUS];
    ck_assert_uint_eq(find_gpus(gpus), 1);
    ck_assert_contains(device_text(gpus[0], CL_DEVICE_NAME), "gfx900");
    ck_assert_int_eq(workload_run(gpus[0]), CL_SUCCESS);
}
END_TEST

/* Code that is built for sramecc- gives wrong results on such a GPU, the Instinct MI50 for one. */
START_TEST(error_correction_shows_in_the_target_id)
{
    setenv("KILN_BACKEND", routes[_i], true);
    setenv("FAKE_GPU_TARGETS", "gfx906:sramecc+", true);
    ck_assert_str_eq(device_text(first_gpu(), CL_DEVICE_NAME), "gfx906:sramecc+:xnack-");
    ck_assert_int_eq(workload_run(first_gpu()), CL_SUCCESS);
}
END_TEST

START_TEST(a_gpu_that_rocr_is_told_to_hide_stays_hidden)
{
    setenv("ROCR_VISIBLE_DEVICES", "1", true);
    cl_device_id gpus[MAX_GPUS];
    ck_assert_uint_eq(find_gpus(gpus), 1);
    expect_gpu(gpus[0], "gfx900", "HSA");
}
END_TEST

START_TEST(an_unknown_gpu_is_named_beside_a_known_one)
{
    setenv("KILN_BACKEND", _i ? "pal" : "auto", true);
    setenv("FAKE_GPU_INJECT", "unknown-gpu", true);
    const char *report = test_run(KILN_COMMAND, "doctor")->output;
    ck_assert_contains(report, "device: gfx900");
    ck_assert_contains(report, "unknown GPU at /dev/dri/renderD128");
}
END_TEST

START_TEST(a_failing_hsa_init_is_named)
{
    setenv("HSA_OVERRIDE_GFX_VERSION", "nonsense", true);
    ck_assert_contains(device_text(first_gpu(), CL_DRIVER_VERSION), "PAL");
    ck_assert_contains(test_run(KILN_COMMAND, "doctor")->output, "hsa_init failed");
}
END_TEST

/* The dynamic linker gives up on a name when the first file that it finds by that name is no library. */
START_TEST(a_library_that_does_not_load_is_named)
{
    test_write("lib/libhsa-runtime64.so.1", "");
    test_write("lib/libdrm_amdgpu.so.1", "");
    const char *inherited = getenv("LD_LIBRARY_PATH");
    setenv("LD_LIBRARY_PATH", test_format("%s:%s", test_path("lib"), inherited ? inherited : "/"), true);
    const char *report = test_run(KILN_COMMAND, "doctor")->output;
    ck_assert_contains(report, "cannot load ROCr");
    ck_assert_contains(report, "cannot load libdrm_amdgpu.so.1");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("selection");
    TCase *tests = test_add_case(suite, "selection", auto_lists_each_gpu_once_and_submits_no_pm4,
                                 a_gpu_that_rocr_is_told_to_hide_stays_hidden, a_failing_hsa_init_is_named,
                                 a_library_that_does_not_load_is_named);
    tcase_add_loop_test(tests, two_gpus_work_side_by_side, 0, KILN_COUNT(routes));
    tcase_add_loop_test(tests, the_ordinal_picks_a_gpu, 0, KILN_COUNT(routes));
    tcase_add_loop_test(tests, error_correction_shows_in_the_target_id, 0, KILN_COUNT(routes));
    tcase_add_loop_test(tests, an_unknown_gpu_is_named_beside_a_known_one, 0, 2);
    return suite;
}
