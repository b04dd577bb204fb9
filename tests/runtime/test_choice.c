/* The choice between backends, on a fake machine whose GPUs are a gfx906 and a gfx900. */
#include <sys/wait.h>
#include <unistd.h>

#include "tests/runtime/fixtures.h"

static void set_up(void)
{
    forget_settings();
    unsetenv("GPU_DEVICE_ORDINAL");
}

static void expect_gpus(const char *first, const char *second, const char *driver)
{
    struct devices devices = listed_devices();
    ck_assert_uint_eq(devices.count, second ? 2 : 1);
    for (cl_uint i = 0; i < devices.count; i++) {
        ck_assert_contains(device_string(devices.items[i], CL_DEVICE_NAME), i ? second : first);
        ck_assert_contains(device_string(devices.items[i], CL_DRIVER_VERSION), driver);
        ck_assert_lacks(device_string(devices.items[i], CL_DRIVER_VERSION), "Offline");
    }
}

START_TEST(auto_shows_each_gpu_once_through_hsa)
{
    expect_gpus("gfx906", "gfx900", "HSA");
    ck_assert_uint_eq(backend_info("hsa").num_devices, 2);
    ck_assert_str_eq(backend_info("hsa").reason, "");
    ck_assert_uint_eq(backend_info("pal").num_devices, 0);
    ck_assert_contains(backend_info("pal").reason, "hsa backend");

    cl_context context = offline_context();
    ck_assert_ptr_eq(devices_of(context).items[0], listed_devices().items[0]);
    ck_assert_contains(names_of(devices_of(context)), "gfx1030");
    expect_ok(clReleaseContext(context));
}
END_TEST

static size_t free_kib(cl_device_id device)
{
    size_t answer[2] = {0};
    expect_ok(clGetDeviceInfo(device, CL_DEVICE_GLOBAL_FREE_MEMORY_AMD, sizeof answer, answer, NULL));
    return answer[0];
}

START_TEST(free_memory_follows_the_buffers)
{
    cl_device_id device = listed_devices().items[0];
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    size_t before = free_kib(device);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 8 << 20, NULL, NULL);
    ck_assert_uint_eq(free_kib(device), before - (8 << 10));
    expect_ok(clReleaseMemObject(buffer));
    ck_assert_uint_eq(free_kib(device), before);
    expect_ok(clReleaseContext(context));
}
END_TEST

START_TEST(auto_only_compiles_for_a_gpu_that_only_pal_sees)
{
    set("FAKE_GPU_INJECT", "no-kfd");
    expect_gpus("gfx906", "gfx900", "PAL");
    ck_assert_uint_eq(backend_info("hsa").state, CL_BACKEND_FAILED_KILN);

    cl_device_id device = listed_devices().items[0];
    ck_assert(!device_number(device, CL_DEVICE_AVAILABLE));
    ck_assert_contains(device_string(device, CL_DEVICE_WHY_NO_EXECUTION_KILN), "KILN_BACKEND=pal");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    ck_assert_ptr_null(clCreateCommandQueue(context, device, 0, NULL));
    expect_ok(clReleaseProgram(built(context, "kernel void k() {}", NULL)));
    expect_ok(clReleaseContext(context));
}
END_TEST

START_TEST(pal_runs_when_it_is_named)
{
    set("KILN_BACKEND", "pal");
    expect_gpus("gfx906", "gfx900", "PAL");
    ck_assert(device_number(listed_devices().items[0], CL_DEVICE_AVAILABLE));
    ck_assert_uint_eq(backend_info("hsa").state, CL_BACKEND_NOT_CHOSEN_KILN);
}
END_TEST

static const struct {
    const char *ordinals, *first, *second;
} filters[] = {{"1", "gfx900", NULL}, {" 1, 0,1", "gfx900", "gfx906"}, {"0,7,1", "gfx906", NULL}};

START_TEST(ordinals_filter_and_order_the_gpus)
{
    set("GPU_DEVICE_ORDINAL", filters[_i].ordinals);
    expect_gpus(filters[_i].first, filters[_i].second, "HSA");
}
END_TEST

START_TEST(ordinals_never_hide_offline_devices)
{
    set("GPU_DEVICE_ORDINAL", "-1");
    set("KILN_TARGETS", "gfx1030");
    ck_assert_str_eq(names_of(listed_devices()), "gfx1030");
    ck_assert_contains(backend_info("hsa").reason, "GPU_DEVICE_ORDINAL");
}
END_TEST

static const char *const obstacles[] = {"no-driver", "no-permission"};

START_TEST(a_failure_to_start_leaves_the_offline_devices)
{
    set("FAKE_GPU_INJECT", obstacles[_i]);
    ck_assert_uint_eq(listed_devices().count, 0);
    ck_assert_uint_eq(backend_info("hsa").state, CL_BACKEND_FAILED_KILN);
    ck_assert_str_ne(backend_info("hsa").reason, "");
    ck_assert_uint_eq(backend_info("pal").state, CL_BACKEND_FAILED_KILN);
    ck_assert_str_ne(backend_info("pal").reason, "");
    cl_context context = offline_context();
    ck_assert_contains(names_of(devices_of(context)), "gfx906");
    expect_ok(clReleaseContext(context));
}
END_TEST

START_TEST(an_unknown_gpu_does_not_hide_a_known_one)
{
    set("FAKE_GPU_INJECT", "unknown-gpu");
    expect_gpus("gfx900", NULL, "HSA");
}
END_TEST

static bool in_child;

/* A leak check in the child would blame Kiln for what ROCr's threads, which are gone there, were holding. */
static void leave_before_the_leak_check(void)
{
    if (in_child)
        _exit(EXIT_SUCCESS);
}

START_TEST(a_forked_child_exits_without_harm_to_the_parent)
{
    atexit(leave_before_the_leak_check); /* first, so that it runs after the platform's own handler */
    cl_device_id device = listed_devices().items[0];
    pid_t child = fork();
    in_child = child == 0;
    if (in_child)
        exit(EXIT_SUCCESS);
    int status = -1;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);

    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    expect_ok(clReleaseCommandQueue(clCreateCommandQueue(context, device, 0, NULL)));
    expect_ok(clReleaseContext(context));
}
END_TEST

/* In a child, since a process chooses its backends once. */
static bool has_both_backends(void)
{
    pid_t child = fork();
    if (child == 0) {
        cl_platform_id platform = NULL;
        cl_backend_info_kiln infos[3] = {0};
        clGetPlatformIDs(1, &platform, NULL);
        /* A query that fails is no reason to skip: the tests will show it. */
        _exit(!clGetPlatformInfo(platform, CL_PLATFORM_BACKENDS_KILN, sizeof infos, infos, NULL) &&
              (infos[0].state == CL_BACKEND_NOT_BUILT_KILN || infos[1].state == CL_BACKEND_NOT_BUILT_KILN));
    }
    int status = 0;
    waitpid(child, &status, 0);
    return !WIFEXITED(status) || WEXITSTATUS(status) == 0;
}

Suite *test_suite(void)
{
    if (!has_both_backends())
        test_skip("a build with both the hsa and the pal backend");
    Suite *suite = suite_create("choice");
    TCase *cases = test_add_case(suite, "two GPUs", auto_shows_each_gpu_once_through_hsa,
                                 auto_only_compiles_for_a_gpu_that_only_pal_sees, pal_runs_when_it_is_named,
                                 ordinals_never_hide_offline_devices, an_unknown_gpu_does_not_hide_a_known_one,
                                 a_forked_child_exits_without_harm_to_the_parent, free_memory_follows_the_buffers);
    tcase_add_loop_test(cases, ordinals_filter_and_order_the_gpus, 0, KILN_COUNT(filters));
    tcase_add_loop_test(cases, a_failure_to_start_leaves_the_offline_devices, 0, KILN_COUNT(obstacles));
    tcase_add_checked_fixture(cases, set_up, NULL);
    return suite;
}
