#include <stdlib.h>

#include "base/text.h"
#include "tests/windows/wine.h"

START_TEST(nothing_registered_gives_no_platform)
{
    ck_assert_str_eq(client("platforms"), "-1001\n");
}

START_TEST(wines_own_loader_does_not_pass_for_kilns)
{
    setenv("WINEDLLOVERRIDES", "opencl=b", true);
    setenv("OCL_ICD_VENDORS", test_path("app"), true);
    const struct kiln_process_result *result = test_run("wine", "app/client.exe");
    ck_assert_int_ne(result->exit_code, 0);
    ck_assert_contains(result->errors, "another OpenCL.dll");
}

/* A clean machine, a folder of DLLs on PATH, one value in the registry, and no compiler. */
START_TEST(one_value_and_a_folder_on_path_give_the_platform)
{
    install("bin/kiln.dll", "dlls/kiln.dll");
    register_vendor("kiln.dll");
    ck_assert_str_eq(client("platforms"), "Kiln\n");
}

START_TEST(the_platform_is_found_on_path_away_from_the_loader)
{
    install("bin/kiln.dll", "else;where/kiln.dll");
    setenv("WINEPATH", test_format("%s;\"%s\"", windows_path("dlls"), windows_path("else;where")), true);
    ck_assert_str_eq(client("platforms"), "-1001\n");
    register_vendor("kiln.dll");
    ck_assert_str_eq(client("platforms"), "Kiln\n");
}

START_TEST(the_platform_beside_the_loader_is_listed_once)
{
    install("bin/kiln.dll", "dlls/kiln.dll");
    ck_assert_str_eq(client("platforms"), "Kiln\n");
    register_vendor(install("bin/kiln.dll", "copy/Kiln.DLL"));
    ck_assert_str_eq(client("platforms"), "Kiln\n");
}

START_TEST(odd_values_hide_nothing)
{
    set_value(VENDORS_KEY, install_vendor("a-text.dll"), "REG_SZ", "a value longer than a number");
    set_value(VENDORS_KEY, install_vendor("b-wide.dll"), "REG_QWORD", "0");
    set_value(VENDORS_KEY, install_vendor("c-off.dll"), "REG_DWORD", "1");
    register_vendor(windows_path("d-missing.dll"));
    test_write("e-damaged.dll", "not a DLL");
    register_vendor(windows_path("e-damaged.dll"));
    register_vendor("OpenCL.dll");
    register_vendor(test_format("%05000d", 0));
    register_vendor(install_vendor("f-good.dll"));
    ck_assert_str_eq(client("platforms"), "f-good\n");
}

START_TEST(a_number_of_the_wrong_size_is_not_zero)
{
    install_vendor("dlls/empty.dll");
    install_vendor("dlls/short.dll");
    install_vendor("dlls/a-good.dll");
    test_write("odd.reg", "REGEDIT4\n[HKEY_LOCAL_MACHINE\\SOFTWARE\\Khronos\\OpenCL\\Vendors]\n"
                          "\"a-good.dll\"=dword:0\n\"empty.dll\"=hex(4):\n\"short.dll\"=hex(4):00\n");
    test_expect_exit(0, test_run("wine", "reg", "import", "odd.reg"));
    ck_assert_str_eq(client("platforms"), "a-good\n");
}

START_TEST(a_name_may_have_quotes_and_stray_spaces)
{
    register_vendor(test_format(" %s ", install_vendor("a.dll")));
    register_vendor(test_format("\"%s\"", install_vendor("b.dll")));
    ck_assert_str_eq(client("platforms"), "a b\n");
}

START_TEST(the_log_outlives_a_crash)
{
    register_vendor(install_vendor("last-seen.dll"));
    setenv("KILN_LOG", "loader", true);
    ck_assert_contains(test_run("wine", "app/client.exe", "platforms", "die")->errors, "last-seen.dll");
}

START_TEST(a_vendor_under_several_names_is_listed_once)
{
    register_vendor(install_vendor("dlls/one.dll"));
    register_vendor("one.dll");
    register_vendor(windows_path("app/../DLLS/ONE.DLL"));
    ck_assert(kiln_span_is(kiln_span_of(client("platforms")), "one\n"));
}

START_TEST(nothing_comes_from_the_current_directory)
{
    install_vendor("vendor.dll");
    register_vendor("vendor.dll");
    register_vendor(".\\vendor.dll");
    register_vendor(install("test-programs/needy.dll", "drivers/needy.dll"));
    setenv("WINEPATH", test_format(".;;%s", windows_path("dlls")), true);
    ck_assert_str_eq(client("platforms", "loaded", "vendor.dll"), "-1001\nnot loaded\n");
}

START_TEST(what_a_vendor_needs_may_be_on_path)
{
    register_vendor(install("test-programs/needy.dll", "drivers/needy.dll"));
    install_vendor("dlls/vendor.dll");
    ck_assert_str_eq(client("platforms"), "vendor\n");
}

START_TEST(nothing_is_loaded_before_the_first_call)
{
    register_vendor(install_vendor("vendor.dll"));
    ck_assert_str_eq(client("loaded", "vendor.dll", "platforms", "loaded", "vendor.dll"),
                     "not loaded\nvendor\nloaded\n");
}

START_TEST(variables_count_unless_elevated)
{
    register_vendor(install_vendor("registered.dll"));
    setenv("OCL_ICD_FILENAMES", test_format("%s;%s", install_vendor("b.dll"), install_vendor("a.dll")), true);
    setenv("OPENCL_LAYERS", install_vendor("named.dll"), true);
    ck_assert_str_eq(client("platforms"), "registered\n");
    ck_assert_str_eq(client("not-elevated", "platforms"), "layer named\nb a registered\n");
}

START_TEST(layers_start_in_the_order_of_their_numbers)
{
    set_value(LAYERS_KEY, install_vendor("a.dll"), "REG_DWORD", "20");
    set_value(LAYERS_KEY, install_vendor("b.dll"), "REG_SZ", "a value longer than a number");
    set_value(LAYERS_KEY, install_vendor("c.dll"), "REG_DWORD", "3");
    ck_assert_str_eq(client("platforms"), "layer c\nlayer a\n-1001\n");
}

START_TEST(adapters_and_the_mapping_layer_come_before_the_key)
{
    static const char *const drivers[] = {"kernel-first.dll", "kernel-second.dll", "device-own.dll",
                                          "device-child.dll", "unwanted.dll",      "x64/OpenCLOn12.dll"};
    for (size_t i = 0; i < KILN_COUNT(drivers); i++)
        install_vendor(drivers[i]);
    register_vendor(install_vendor("a-key.dll"));
    register_vendor(windows_path("device-own.dll"));
    ck_assert_str_eq(client("adapters", windows_path(""), "platforms"),
                     "kernel-first kernel-second device-own device-child OpenCLOn12 a-key\n");
}

START_TEST(every_export_reaches_the_vendor)
{
    int forwarded = 0;
#define ENTRY(name, node, result, failure, route, ...)                                                                 \
    forwarded += strcmp(#node, "NONE") != 0 && strcmp(#route, "BY_LOADER") != 0;
#include "base/entry_points.def"
#undef ENTRY
    register_vendor(install_vendor("vendor.dll"));
    ck_assert_str_eq(client("dispatch"), test_format("%d forwarded\n", forwarded));
}

void add_loader_tests(Suite *suite)
{
    add_wine_case(suite, "loader", nothing_registered_gives_no_platform, wines_own_loader_does_not_pass_for_kilns,
                  one_value_and_a_folder_on_path_give_the_platform, the_platform_is_found_on_path_away_from_the_loader,
                  the_platform_beside_the_loader_is_listed_once, odd_values_hide_nothing,
                  a_number_of_the_wrong_size_is_not_zero, a_name_may_have_quotes_and_stray_spaces,
                  the_log_outlives_a_crash, a_vendor_under_several_names_is_listed_once,
                  nothing_comes_from_the_current_directory, what_a_vendor_needs_may_be_on_path,
                  nothing_is_loaded_before_the_first_call, variables_count_unless_elevated,
                  layers_start_in_the_order_of_their_numbers, adapters_and_the_mapping_layer_come_before_the_key,
                  every_export_reaches_the_vendor);
}
