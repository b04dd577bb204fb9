#include "tests/windows/wine.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "os/file.h"
#include "os/path.h"
#include "tests/support/scratch.h"

#define TEST_LLVM "/usr/lib/llvm-19"
#define TEST_DEVICE_LIBS "/usr/lib/x86_64-linux-gnu/amdgcn/bitcode"

const struct layout hip_sdk = {"bin", "lib/clang/19", "amdgcn/bitcode"};

const char *windows_path(const char *relative)
{
    char *path = test_keep(kiln_format("Z:%s", test_path(relative)));
    for (char *slash = path; (slash = strchr(slash, '/'));)
        *slash = '\\';
    return path;
}

const char *install(const char *built, const char *relative)
{
    test_copy(test_format(TEST_CROSS_BUILD "/%s", built), relative);
    return windows_path(relative);
}

void set_value(const char *key, const char *name, const char *type, const char *data)
{
    test_expect_exit(0, test_run("wine", "reg", "add", key, "/v", name, "/t", type, "/d", data, "/f"));
}

void prepare(void)
{
    ck_assert_int_eq(chdir(test_path("")), 0);
    test_run("wine", "reg", "delete", "HKLM\\SOFTWARE\\Khronos", "/f");
    install("test-programs/client.exe", "app/client.exe");
    install("bin/OpenCL.dll", "dlls/OpenCL.dll");
    setenv("WINEPATH", windows_path("dlls"), true);
    setenv("KILN_CACHE_DIR", windows_path("cache"), true);
}

static void link_folder(const char *target, const char *root, const char *relative)
{
    const char *path = test_format("%s/%s", test_path(root), relative);
    ck_assert_int_eq(kiln_folder_create(test_keep(kiln_path_parent(path))), 0);
    ck_assert_int_eq(symlink(target, path), 0);
}

void install_toolchain(const char *root, struct layout layout)
{
    install("test-programs/relay.exe", test_format("%s/%s/clang.exe", root, layout.programs));
    install("test-programs/relay.exe", test_format("%s/%s/ld.lld.exe", root, layout.programs));
    link_folder(TEST_LLVM "/lib/clang/19", root, layout.resources);
    link_folder(TEST_DEVICE_LIBS, root, layout.libraries);
    setenv("RELAY_SCRIPT", "Z:" TEST_SOURCE_DIR "/tests/windows/relay", true);
    setenv("RELAY_CLANG", TEST_LLVM "/bin/clang", true);
    setenv("RELAY_LLD", TEST_LLVM "/bin/ld.lld", true);
}

void assert_as_on_linux(const char *binary, const char *const *arguments)
{
    const char *argv[16] = {"env",
                            "KILN_CACHE=0",
                            ("KILN_CLANG=" TEST_LLVM "/bin/clang"),
                            ("KILN_DEVICE_LIBS=" TEST_DEVICE_LIBS),
                            TEST_KILN,
                            "compile",
                            "--targets=gfx906",
                            "-olinux.co"};
    for (size_t i = 8; *arguments; i++)
        argv[i] = *arguments++;
    test_expect_exit(0, test_run_argv(argv));
    test_expect_exit(0, test_run("cmp", binary, "linux.co"));
}

Suite *test_suite(void)
{
    if (access(TEST_LLVM "/bin/ld.lld", X_OK) != 0 || access(TEST_DEVICE_LIBS, R_OK) != 0)
        test_skip("clang-19, lld-19 and rocm-device-libs");
    Suite *suite = suite_create("windows");
    add_loader_tests(suite);
    add_platform_tests(suite);
    add_command_tests(suite);
    return suite;
}
