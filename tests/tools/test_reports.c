#include <stdlib.h>

#include "tests/tools/cases.h"

START_TEST(inspect_shows_each_target_and_kernel)
{
    test_write("k.cl", "kernel void tile(global const int *in, int at) { volatile local int a[8192]; a[at] = *in; }");
    expect_silence(kiln("compile", "-t", "gfx906,gfx1030", "--bundle", "k.cl"));
    const char *table = test_expect_exit(0, kiln("inspect", "--isa", "k.bundle"))->output;
    ck_assert_contains(table, "gfx1030 (Radeon RX 6900 XT), code object v4");
    ck_assert_contains(table, "2 of 10, limited by lds");
    ck_assert_contains(table, "tile(global const int* in, int at)");
    ck_assert_contains(table, "ds_write_b32");

    const struct kiln_process_result *json = test_expect_exit(0, kiln("inspect", "--json", "k.bundle"));
    ck_assert_str_eq(json_at(json, "objects/1/target"), "\"gfx1030\"");
    ck_assert_str_eq(json_at(json, "objects/0/code_object_version"), "4");
    ck_assert_str_eq(json_at(json, "objects/0/kernels/0/lds_bytes"), "32768");
    ck_assert_str_eq(json_at(json, "objects/0/kernels/0/scratch_bytes"), "0");
    ck_assert_str_eq(json_at(json, "objects/0/kernels/0/occupancy"), "2");
    ck_assert_str_eq(json_at(json, "objects/0/kernels/0/arguments/1/name"), "\"at\"");

    expect_refusal(1, "not an ELF file", kiln("inspect", "k.cl"));
    expect_refusal(1, "until it is linked", kiln("inspect", test_write("compiled", "KILNLINK")));
    expect_refusal(5, "No such file", kiln("inspect", "--json", "absent"));
}
END_TEST

START_TEST(check_gives_the_cause_and_the_fix)
{
    expect_silence(kiln("compile", "-t", "gfx906", "saxpy.cl", "-o", "k.co"));
    ck_assert_str_eq(
        test_expect_exit(0, kiln("check", "--driver", "rocm:5.7", "--device", "Radeon VII", "k.co"))->output,
        "gfx906 on rocm:5.7: will load\n");
    const char *verdict =
        test_expect_exit(1, kiln("check", "--driver", "windows", "--device", "gfx906", "k.co"))->output;
    ck_assert_contains(verdict, "HSAIL");
    ck_assert_contains(verdict, "fix:     set GPU_ENABLE_LC=1");
    ck_assert_contains(test_expect_exit(0, kiln("check", "k.co"))->output,
                       "rocm:6.4: will load\ngfx906 on windows: will not");

    const struct kiln_process_result *json = test_expect_exit(1, kiln("check", "--json", "--device=gfx900", "k.co"));
    ck_assert_str_eq(json_at(json, "verdicts/0/findings/0/rule"), "\"target\"");
    ck_assert_str_eq(json_at(json, "verdicts/0/findings/0/evidence"), "\"tried\"");
    expect_refusal(1, "not an ELF", kiln("check", "saxpy.cl"));
    json = test_expect_exit(1, kiln("check", "--json", "saxpy.cl"));
    ck_assert_str_eq(json_at(json, "verdicts/0/findings/0/rule"), "\"format\"");
    expect_refusal(2, "unknown driver", kiln("check", "--driver", "mesa", "k.co"));
}
END_TEST

START_TEST(check_judges_a_bundle_by_the_devices_entry)
{
    expect_silence(kiln("compile", "-t", "gfx906,gfx1030", "--bundle", "saxpy.cl"));
    ck_assert_str_eq(test_expect_exit(0, kiln("check", "--driver=windows", "--device=gfx1030", "saxpy.bundle"))->output,
                     "gfx1030 on windows: will load\n");
    test_expect_exit(1, kiln("check", "--driver=windows", "saxpy.bundle"));
    ck_assert_contains(
        test_expect_exit(1, kiln("check", "--driver=rocm:6.2", "--device=gfx900", "saxpy.bundle"))->output,
        "fix:     build it for the device's own target");
}
END_TEST

START_TEST(targets_says_what_builds)
{
    ck_assert_contains(test_expect_exit(0, kiln("targets"))->output, "gfx906   gcn5     Vega 20         Radeon VII");
    ck_assert_str_eq(json_at(kiln("targets", "--json", "radeon vii"), "targets/0/buildable"), "true");
    setenv("KILN_DEVICE_LIBS", "/absent/bitcode", 1);
    ck_assert_contains(test_expect_exit(0, kiln("targets", "gfx906"))->output, "/absent/bitcode");
}
END_TEST

START_TEST(cache_shows_and_clears)
{
    setenv("KILN_CACHE_DIR", test_path("cache"), 1);
    expect_silence(kiln("compile", "-t", "gfx906", "saxpy.cl"));
    ck_assert_str_ne(json_at(kiln("cache", "--json"), "entries"), "0");
    ck_assert_contains(test_expect_exit(0, kiln("cache", "clear"))->output, "Removed");
    ck_assert_contains(test_expect_exit(0, kiln("cache"))->output, "entries  0\n");
}
END_TEST

START_TEST(help_and_mistakes)
{
    ck_assert_contains(test_expect_exit(0, kiln("--help"))->output, "inspect");
    ck_assert_contains(test_expect_exit(0, kiln("compile", "-h"))->output, "--out-dir DIR");
    expect_refusal(2, "unknown command", kiln("build"));
    expect_refusal(2, "unknown option --jsno", kiln("targets", "--jsno"));
    expect_refusal(5, "standard output", shell("\"$0\" targets > /dev/full"));
}
END_TEST

void add_report_cases(Suite *suite)
{
    TCase *reports = test_add_case(suite, "reports", inspect_shows_each_target_and_kernel,
                                   check_gives_the_cause_and_the_fix, check_judges_a_bundle_by_the_devices_entry,
                                   targets_says_what_builds, cache_shows_and_clears, help_and_mistakes);
    tcase_add_checked_fixture(reports, enter_scratch_folder, NULL);
}
