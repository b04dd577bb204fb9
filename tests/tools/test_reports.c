#include <stdlib.h>

#include "tests/support/ballast.h"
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

START_TEST(check_passes_a_divided_program)
{
    test_write("k.cl", WITH_BALLAST "int count; kernel void k() { BALLAST printf(\"k %d\", ++count); }"
                                    "kernel void l() { BALLAST printf(\"l %d\", count); }");
    const char *line = "KILN_LOG=compiler KILN_CACHE=0 \"$0\" compile -t gfx1030 -cl-std=CL2.0 k.cl -o k.co 2>&1";
    ck_assert_contains(test_expect_exit(0, shell(line))->output, "built in 2 parts");
    ck_assert_lacks(test_expect_exit(0, kiln("check", "k.co"))->output, "will not");
}
END_TEST

START_TEST(check_refuses_a_bundle_and_judges_the_devices_entry)
{
    expect_silence(kiln("compile", "-t", "gfx906,gfx1030", "--bundle", "saxpy.cl"));
    const char *verdict =
        test_expect_exit(1, kiln("check", "--driver=windows", "--device=gfx1030", "saxpy.bundle"))->output;
    ck_assert_contains(verdict, "gfx1030 on windows: will not load\n  cause:   it is inside a bundle");
    ck_assert_lacks(verdict, "HSAIL");
    ck_assert_contains(test_expect_exit(1, kiln("check", "--driver=windows", "saxpy.bundle"))->output, "HSAIL");
    ck_assert_lacks(test_expect_exit(1, kiln("check", "saxpy.bundle"))->output, "will load");
    ck_assert_contains(
        test_expect_exit(1, kiln("check", "--driver=rocm:6.2", "--device=gfx900", "saxpy.bundle"))->output,
        "fix:     build it for the device's own target");
}
END_TEST

START_TEST(amds_hsail_container_is_named)
{
    static const char elf32[] = "\177ELF\1\1\1\0\0\0\0\0\0\0\0\0\2\0\x5a\xaf";
    const char *path = test_write_bytes("old.bin", elf32, sizeof elf32);
    const char *verdict = test_expect_exit(1, kiln("check", path))->output;
    ck_assert_contains(verdict, "rocm:6.4: will not load\n  cause:   it is AMD's HSAIL container");
    ck_assert_contains(verdict, "windows: cannot be judged");
    ck_assert_contains(test_expect_exit(1, kiln("check", "--device=gfx1030", path))->output, "windows: will not load");
    expect_refusal(1, "HSAIL container", kiln("inspect", path));
}
END_TEST

START_TEST(linked_objects_that_both_print_are_judged_by_their_calls)
{
    test_write("a.cl", "kernel void a() { printf(\"a\"); }");
    test_write("b.cl", "kernel void b() { printf(\"b\"); }");
    expect_silence(kiln("compile", "-t", "gfx906", "-S", "a.cl", "b.cl"));
    const char *link = "clang-19 -target amdgcn-amd-amdhsa -mcpu=gfx906 -mcode-object-version=4 ?.gfx906.s -o both.co";
    expect_silence(shell(link));
    ck_assert_str_eq(json_at(kiln("inspect", "--json", "both.co"), "objects/0/kernels/1/name"), "\"b\"");
    ck_assert_contains(test_expect_exit(1, kiln("check", "both.co"))->output, "does not see kernel b");

    expect_silence(shell("sed -i 's/\\(.private_segment_fixed_size:\\) .*/\\1 16384/' b.gfx906.s"));
    expect_silence(shell(link));
    expect_refusal(1, "kernel b may call from one into another", kiln("inspect", "both.co"));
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
    TCase *reports =
        test_add_case(suite, "reports", inspect_shows_each_target_and_kernel, check_gives_the_cause_and_the_fix,
                      check_passes_a_divided_program, check_refuses_a_bundle_and_judges_the_devices_entry,
                      amds_hsail_container_is_named, linked_objects_that_both_print_are_judged_by_their_calls,
                      targets_says_what_builds, cache_shows_and_clears, help_and_mistakes);
    tcase_add_checked_fixture(reports, enter_scratch_folder, NULL);
}
