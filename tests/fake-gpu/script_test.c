/* scripts/with-fake-gpu, and rocminfo under it. */
#include <stdlib.h>
#include <unistd.h>

#include "tests/support/support.h"

static const char script[] = TEST_SOURCE_DIR "/scripts/with-fake-gpu";

START_TEST(rocminfo_lists_both_gpus)
{
    const struct kiln_process_result *result = test_run(script, "gfx906,gfx1030", TEST_ROCMINFO);
    ck_assert_msg(result->exit_code == 0, "%s%s", result->output, result->errors);
    ck_assert_contains(result->output, "amdgcn-amd-amdhsa--gfx906:sramecc-:xnack-");
    ck_assert_contains(result->output, "amdgcn-amd-amdhsa--gfx1030");
    ck_assert_lacks(result->errors, "fake-gpu");
}

START_TEST(rocminfo_misses_a_missing_driver)
{
    setenv("FAKE_GPU_INJECT", "no-driver", 1);
    ck_assert_contains(test_run(script, "gfx906", TEST_ROCMINFO)->output, "NOT loaded");
}

START_TEST(children_see_the_gpu_and_the_status_is_kept)
{
    const struct kiln_process_result *result =
        test_run(script, "gfx900", "sh", "-c", "cat /sys/devices/virtual/kfd/kfd/topology/nodes/1/properties; exit 7");
    ck_assert_contains(result->output, "gfx_target_version 90000\n");
    ck_assert_int_eq(result->exit_code, 7);
}

START_TEST(a_gpu_may_have_less_memory_than_its_board)
{
    setenv("FAKE_GPU_MEMORY_MIB", "1024", 1);
    const char *bank = "/sys/devices/virtual/kfd/kfd/topology/nodes/1/mem_banks/0/properties";
    ck_assert_contains(test_run(script, "gfx906", "cat", bank)->output, "size_in_bytes 1073741824\n");
}

START_TEST(the_build_folder_may_have_a_space)
{
    ck_assert_int_eq(symlink(TEST_BUILD_DIR, test_path("my build")), 0);
    setenv("KILN_BUILD_DIR", test_path("my build"), 1);
    ck_assert_contains(test_run(script, "gfx906", "cat", "/proc/modules")->output, "amdgpu");
}

static const struct {
    const char *targets, *variable, *value, *complaint;
} mistakes[] = {
    {"gfx9999", "FAKE_GPU_BAR", "small", "\"gfx9999\" is not a GPU target"},
    {"gfx906:xnack+", "FAKE_GPU_BAR", "small", "retries page faults"},
    {"gfx906,gfx906,gfx906", "FAKE_GPU_BAR", "small", "room for 2"},
    {"gfx906", "FAKE_GPU_BAR", "huge", "small or large"},
    {"gfx906", "FAKE_GPU_MEMORY_MIB", "1G", "from 512 to 16384"},
    {"gfx906", "FAKE_GPU_INJECT", "fire", "FAKE_GPU_INJECT=fire"},
    {"gfx906", "KILN_BUILD_DIR", "/nowhere", "libfake-gpu.so is missing"},
};

START_TEST(a_mistake_is_named_before_the_command_runs)
{
    setenv(mistakes[_i].variable, mistakes[_i].value, 1);
    const struct kiln_process_result *result = test_run(script, mistakes[_i].targets, "echo", "ran");
    ck_assert_int_eq(result->exit_code, 125);
    ck_assert_contains(result->errors, mistakes[_i].complaint);
    ck_assert_str_eq(result->output, "");
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("script");
    TCase *tests = tcase_create("script");
    tcase_add_test(tests, rocminfo_lists_both_gpus);
    tcase_add_test(tests, rocminfo_misses_a_missing_driver);
    tcase_add_test(tests, children_see_the_gpu_and_the_status_is_kept);
    tcase_add_test(tests, a_gpu_may_have_less_memory_than_its_board);
    tcase_add_test(tests, the_build_folder_may_have_a_space);
    tcase_add_loop_test(tests, a_mistake_is_named_before_the_command_runs, 0, KILN_COUNT(mistakes));
    suite_add_tcase(suite, tests);
    return suite;
}
