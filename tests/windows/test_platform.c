#include <stdlib.h>

#include "base/text.h"
#include "os/file.h"
#include "tests/support/scratch.h"
#include "tests/windows/fma_digest.h"
#include "tests/windows/wine.h"

#define SAXPY_IS_RIGHT "saxpy on gfx906: 1024 of 1024 results are right\n"

static void prepare_to_build(const char *options)
{
    install("bin/kiln.dll", "dlls/kiln.dll");
    setenv("KILN_TARGETS", "gfx906", true);
    test_write("k.cl", test_read(TEST_SOURCE_DIR "/examples/saxpy.cl", NULL));
    test_write("options", options);
}

static void use_hip_sdk(void)
{
    install_toolchain("HIP SDK", hip_sdk);
    setenv("HIP_PATH", windows_path("HIP SDK/"), true);
}

#define build() client("build", "k.cl", "options", "k.co")

START_TEST(the_offline_list_is_pals_unless_rocrs_is_asked_for)
{
    install("bin/kiln.dll", "dlls/kiln.dll");
    const char *devices = client("devices");
    ck_assert_contains(devices, "gfx803,");
    ck_assert_lacks(devices, "gfx90a,");
    setenv("KILN_BACKEND", "hsa", true);
    devices = client("devices");
    ck_assert_contains(devices, "gfx90a,");
    ck_assert_lacks(devices, "gfx803,");
}

START_TEST(installed_adapters_are_devices_that_only_compile)
{
    prepare_to_build("");
    unsetenv("KILN_TARGETS");
    use_hip_sdk();
    const char *folder = windows_path("none");
    const char *devices = client("adapters", folder, "devices", "build", "k.cl", "options", "k.co");
    ck_assert_msg(
        kiln_starts_with(devices, "gfx906, AMD Radeon VII, 1 GiB\ngfx1030, AMD Radeon RX 6950 XT, 2 GiB\ngfx803"), "%s",
        devices);
    ck_assert_lacks(devices, "\ngfx906");

    setenv("KILN_LOG", "api", true);
    const struct kiln_process_result *run = test_run("wine", "app/client.exe", "adapters", folder, "saxpy", "k.co");
    ck_assert_contains(run->errors, "on Windows Kiln only compiles");
    ck_assert_contains(run->errors, "clCreateCommandQueueWithProperties failed");
}

START_TEST(without_a_compiler_the_log_says_how_to_get_one)
{
    prepare_to_build("");
    const char *log = build();
    ck_assert_contains(log, "HIP SDK");
    ck_assert_lacks(log, "/usr");
    ck_assert_lacks(log, "/opt");
}

START_TEST(a_binary_equals_linuxs_and_runs_on_the_emulator)
{
    prepare_to_build("");
    use_hip_sdk();
    ck_assert_str_eq(build(), "");
    ck_assert_as_on_linux("k.co", "k.cl");
    setenv("KILN_BACKEND", "emu", true);
    ck_assert_str_eq(client("saxpy", "k.co"), SAXPY_IS_RIGHT);
}

START_TEST(compiling_and_linking_work_with_therock_on_path)
{
    prepare_to_build("");
    install_toolchain("rock", (struct layout){"lib/llvm/bin", "lib/llvm/lib/clang/19", "lib/llvm/amdgcn/bitcode"});
    setenv("WINEPATH", test_format("%s;%s", windows_path("dlls"), windows_path("rock/lib/llvm/bin")), true);
    setenv("KILN_BACKEND", "emu", true);
    ck_assert_str_eq(client("link", "k.cl", "k.co", "saxpy", "k.co"), SAXPY_IS_RIGHT);
}

START_TEST(arguments_survive_quotes_and_length)
{
    const char *defines = "-I \"inc dir\" -DTEXT='\"a \\\\\\\" b\\\\\"' -DPRODUCT=2*3";
    prepare_to_build(defines);
    use_hip_sdk();
    test_write("inc dir/\xce\xbb.h", "_Static_assert(sizeof TEXT == 8 && PRODUCT == 6, \"\");\n");
    test_write("k.cl", "#include \"\xce\xbb.h\"\nkernel void k(global int *p) { *p = LAST; }\n");
    const char *log = build();
    ck_assert_contains(log, "<source>:2:37: error: use of undeclared identifier 'LAST'");
    ck_assert_contains(log, "\n1 error generated");

    test_write("options", test_format("%s -DPADDING=%040000d -DLAST=1", defines, 0));
    ck_assert_str_eq(build(), "");
}

START_TEST(the_cache_answers_while_it_is_private_and_headers_stay)
{
    prepare_to_build("");
    use_hip_sdk();
    test_write("k.cl", "#include \"sub/value.h\"\nkernel void k(global int *p) { *p = VALUE; }\n");
    test_write("sub/value.h", "#define VALUE 1\n");
    ck_assert_str_eq(build(), "");
    setenv("RELAY_MISCHIEF", "crash", true);
    ck_assert_str_eq(build(), "");

    test_expect_exit(0, test_run("chmod", "-R", "o+w", "cache"));
    ck_assert_contains(build(), "the compiler crashed");
    test_expect_exit(0, test_run("chmod", "-R", "o-w", "cache"));
    ck_assert_str_eq(build(), "");

    test_write("sub/value.h", "#define VALUE 2\n");
    ck_assert_contains(build(), "the compiler crashed");
}

static void fail_on_leftover(void *context, const char *name)
{
    (void)context;
    ck_assert_msg(!kiln_starts_with(name, "kil"), "%s was left in the TEMP folder", name);
}

START_TEST(a_runaway_compiler_is_stopped_and_cleaned_up_after)
{
    prepare_to_build("");
    use_hip_sdk();
    setenv("RELAY_MISCHIEF", "babble", true);
    ck_assert_contains(build(), "its log passed the limit");
    setenv("RELAY_MISCHIEF", "hang", true);
    setenv("KILN_BUILD_TIMEOUT", "1", true);
    ck_assert_contains(build(), "timed out");

    char *temporary = test_keep(strdup(output_of(0, test_run("wine", "cmd", "/c", "winepath", "-u", "%TEMP%"))));
    temporary[strcspn(temporary, "\r\n")] = '\0';
    ck_assert_int_eq(kiln_folder_list(temporary, fail_on_leftover, NULL), 0);
}

START_TEST(the_applications_children_inherit_nothing_of_a_build)
{
    prepare_to_build("");
    use_hip_sdk();
    const char *counts = client("watch-handles", "build", "k.cl", "options", "k.co");
    ck_assert_msg(*counts && !counts[strspn(counts, "0 ")], "%s", counts);
}

START_TEST(fma_rounds_once_without_the_instruction)
{
    ck_assert_uint_eq(strtoull(client("fma"), NULL, 16), fma_digest());
}

void add_platform_tests(Suite *suite)
{
    add_wine_case(suite, "platform", the_offline_list_is_pals_unless_rocrs_is_asked_for,
                  installed_adapters_are_devices_that_only_compile, without_a_compiler_the_log_says_how_to_get_one,
                  a_binary_equals_linuxs_and_runs_on_the_emulator, compiling_and_linking_work_with_therock_on_path,
                  arguments_survive_quotes_and_length, the_cache_answers_while_it_is_private_and_headers_stay,
                  a_runaway_compiler_is_stopped_and_cleaned_up_after,
                  the_applications_children_inherit_nothing_of_a_build, fma_rounds_once_without_the_instruction);
}
