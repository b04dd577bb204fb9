#include <stdlib.h>
#include <unistd.h>

#include "tests/support/ballast.h"
#include "tests/windows/wine.h"

static void install_kiln(void)
{
    install("bin/kiln.dll", "dlls/kiln.dll");
    install("bin/kiln.exe", "dlls/kiln.exe");
}

START_TEST(doctor_prints_a_command_that_registers_kiln)
{
    install_kiln();
    const char *command =
        test_format("reg add " VENDORS_KEY " /v \"%s\" /t REG_DWORD /d 0 /f", windows_path("dlls/kiln.dll"));
    ck_assert_contains(kiln_exe(1, "doctor"), command);

    register_vendor(windows_path("dlls/kiln.dll"));
    install_toolchain("llvm", hip_sdk);
    setenv("KILN_CLANG", windows_path("llvm/bin/clang.exe"), true);
    ck_assert_lacks(kiln_exe(0, "doctor"), "reg add");
}

START_TEST(doctor_tells_broken_entries_apart)
{
    install_kiln();
    register_vendor("absent.dll");
    register_vendor(install("test-programs/needy.dll", "needy.dll"));
    test_write("text.dll", "not a DLL");
    register_vendor(windows_path("text.dll"));
    register_vendor(install_vendor("crash.dll"));
    register_vendor(install_vendor("hang.dll"));
    set_value(VENDORS_KEY, "odd.dll", "REG_SZ", "0");

    const char *report = kiln_exe(1, "doctor", "--timeout", "5");
    ck_assert_contains(report, "absent.dll: missing file");
    ck_assert_contains(report, "needy.dll: missing dependency");
    ck_assert_contains(report, "text.dll: not loadable");
    ck_assert_contains(report, "crash.dll: crash");
    ck_assert_contains(report, "exception 0xC0000005");
    ck_assert_contains(report, "hang.dll: hang");
    ck_assert_contains(report, "\"odd.dll\": passed over, because it is not a REG_DWORD");
    ck_assert_contains(report, "this process is elevated");
}

START_TEST(compile_takes_unicode_and_long_paths)
{
    install_kiln();
    install_toolchain("sdk", hip_sdk);
    setenv("HIP_PATH", windows_path("sdk"), true);
    const char *source = "\xe6\xa0\xb8 1/k.cl", *folder = test_format("%0200d/%0200d", 1, 2);
    test_write(source, "#include \"k.h\"\n");
    test_write("\xe6\xa0\xb8 1/k.h", test_read(TEST_SOURCE_DIR "/examples/saxpy.cl", NULL));
    const char *binary = test_format("%s/k.co", folder);
    test_write(binary, "an older build");

    kiln_exe(0, "compile", "-t", "gfx906", "-g", "-MF", "k.d", "-o", binary, source);
    ck_assert_as_on_linux(binary, "-g", source);
    ck_assert_contains(test_read("k.d", NULL), "k.h");
    ck_assert_lacks(test_read("k.d", NULL), "opencl-c");
    ck_assert_contains(kiln_exe(0, "inspect", binary), "saxpy");
    ck_assert_contains(kiln_exe(1, "check", "--driver", "windows", binary), "HSAIL");

    test_write("parts.cl", WITH_BALLAST "kernel void k() { BALLAST } kernel void l() { BALLAST }");
    setenv("KILN_LOG", "compiler", true);
    ck_assert_contains(
        test_run("wine", "dlls/kiln.exe", "compile", "-t", "gfx906", "-o", "parts.co", "parts.cl")->errors,
        "built in 2 parts");
    unsetenv("KILN_LOG");
    ck_assert_as_on_linux("parts.co", "-w", "parts.cl");

    kiln_exe(0, "compile", "-t", "gfx906:xnack-,gfx900", source);
    ck_assert_int_eq(access("k.gfx906_xnack-.co", R_OK), 0);
    ck_assert_contains(kiln_exe(0, "targets"), "gfx1030");
    kiln_exe(0, "cache", "clear");
}

START_TEST(run_passes_arguments_and_the_exit_code)
{
    install_kiln();
    unsetenv("WINEPATH");
    ck_assert_str_eq(kiln_exe(0, "run", "--", "app\\client", "platforms", "echo", "", "echo", "a \"b\" \\\"c\\", "echo",
                              "\xce\xbb*\\"),
                     "Kiln\n[]\n[a \"b\" \\\"c\\]\n[\xce\xbb*\\]\n");
    kiln_exe(7, "run", "--", "cmd", "/c", "exit", "7");
    kiln_exe(7, "run", "--emulate=gfx906", "cmd", "/c", "exit", "7");
    kiln_exe(1, "run", "--emulate=gfx906", "cmd", "/c", "echo", "trapped>%KILN_EMU_FAULT_FILE%");
    kiln_exe(127, "run", "--", "absent");
    test_write("script.bat", "exit 0\n");
    kiln_exe(126, "run", "--", "script.bat");
}

START_TEST(an_elevated_run_warns_of_platforms_that_it_cannot_hide)
{
    install_kiln();
    const char *const run[] = {"wine", "dlls/kiln.exe", "run", "--emulate=gfx906", "app/client.exe", "platforms", NULL};
    register_vendor("kiln.dll");
    const struct kiln_process_result *alone = test_run_argv(run);
    ck_assert_str_eq(output_of(0, alone), "Kiln\n");
    ck_assert_str_eq(alone->errors, "");
    register_vendor(install_vendor("dlls/other.dll"));
    ck_assert_contains(test_run_argv(run)->errors, "other.dll, so the program may choose it");
}

void add_command_tests(Suite *suite)
{
    add_wine_case(suite, "commands", doctor_prints_a_command_that_registers_kiln, doctor_tells_broken_entries_apart,
                  compile_takes_unicode_and_long_paths, run_passes_arguments_and_the_exit_code,
                  an_elevated_run_warns_of_platforms_that_it_cannot_hide);
}
