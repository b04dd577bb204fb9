#include <stdlib.h>

#include "tests/support/scratch.h"
#include "tests/tools/cases.h"

#define SAMPLES TEST_SOURCE_DIR "/tests/tools/samples"

static const char *application(const char *target, const char *how, const char *options)
{
    return test_expect_exit(0, kiln("run", "--emulate", target, "--", APPLICATION, how, options))->output;
}

static const char *capture(const char *how, const char *options)
{
    return test_expect_exit(0, kiln("run", "--emulate=gfx906", "--capture", "dé jà", APPLICATION, how, options))
        ->output;
}

static void prebuild(const char *targets)
{
    expect_silence(kiln("compile", "-t", targets, "--captured", "dé jà", "--out-dir", "pack"));
}

static void become_customer(const char *folder)
{
    setenv("KILN_PREBUILT", folder, 1);
    setenv("KILN_CLANG", "/nowhere/clang", 1);
}

static void expect_miss(const char *printed, const char *reason)
{
    ck_assert_int_eq(strtol(printed, NULL, 10), -11);
    ck_assert_contains(printed, reason);
}

static void write_headers(void)
{
    test_write("my include/value.h", "#include \"../inner.h\"\n#define VALUE (INNER + EXTRA)\n");
    test_write("inner.h", "#define INNER 7\n");
}

static const char *const ways[][3] = {{"build", "-I \"my include\" -DEXTRA=1", "8"},
                                      {"link", "-I \"my include\" -DEXTRA=more()", "107"}};

START_TEST(a_program_runs_without_compiler_or_headers)
{
    const char *const *way = ways[_i / 2];
    setenv("KILN_WORKER", _i % 2 ? "0" : "1", 1);
    write_headers();
    ck_assert_str_eq(capture(way[0], way[1]), way[2]);
    expect_silence(shell("rm -r 'my include' inner.h"));
    prebuild("gfx1030");
    prebuild("gfx900");
    become_customer("pack");
    ck_assert_str_eq(application("gfx1030", way[0], way[1]), way[2]);
    ck_assert_str_eq(application("gfx900", way[0], way[1]), way[2]);
}
END_TEST

START_TEST(only_the_same_build_is_taken)
{
    write_headers();
    const char *options = test_format("-I \"%s\" -DEXTRA=1", test_path("my include"));
    capture("build", options);
    prebuild("gfx906");
    expect_silence(shell("\"$0\" inspect pack/*.co >/dev/null && mv 'my include' moved"));
    setenv("KILN_PREBUILT", "pack", 1);
    ck_assert_str_eq(application("gfx906", "build", "-Imoved -DEXTRA=2"), "9");

    become_customer("pack");
    ck_assert_str_eq(application("gfx906", "build", " -Imoved   -DEXTRA=1\n"), "8");
    expect_miss(application("gfx906", "build", "-Imoved -DEXTRA=2"),
                "no build there has this source and these options");
    expect_miss(application("gfx900", "build", options), "it was not built for gfx900");
    test_write("moved/value.h", "#define VALUE 0\n");
    expect_miss(application("gfx906", "build", "-Imoved -DEXTRA=1"), "it was built with another moved/value.h");
    expect_silence(shell("for file in pack/*.co; do echo >> $file; done"));
    expect_miss(application("gfx906", "build", options), "has changed since it was built");
    setenv("AMD_OCL_BUILD_OPTIONS", "-g", 1);
    expect_miss(application("gfx906", "build", options), "no build there has");
    become_customer("absent");
    expect_miss(application("gfx906", "build", options), "cannot read absent/index.txt");
}
END_TEST

START_TEST(builds_that_differ_in_a_header_are_told_apart)
{
    test_write("value.h", "#define VALUE 1\n");
    capture("build", "");
    test_write("value.h", "#define VALUE 2\n");
    capture("build", "");
    capture("build", "");
    ck_assert_str_eq(shell("ls 'dé jà' | wc -l")->output, "2\n");
    ck_assert_contains(test_expect_exit(0, kiln("compile", "-tgfx906", "--captured=dé jà", "--out-dir=pack"))->errors,
                       "differ only in their headers");
    become_customer("pack");
    ck_assert_str_eq(application("gfx906", "build", ""), "2");
    test_write("value.h", "#define VALUE 1\n");
    ck_assert_str_eq(application("gfx906", "build", ""), "1");
    expect_silence(shell("rm value.h"));
    expect_miss(application("gfx906", "build", ""), "several sets of headers");
}
END_TEST

START_TEST(a_header_that_the_compiler_would_now_find_is_noticed)
{
    test_write("value.h", "#define VALUE 1\n");
    test_write("own/value.h", "#define VALUE 2\n");
    capture("build", "-I first -I .");
    prebuild("gfx906");
    become_customer("pack");
    ck_assert_str_eq(application("gfx906", "build", "-I first -I gone"), "1");
    expect_miss(application("gfx906", "build", "-I first -I own"), "another own/value.h");
    expect_miss(application("gfx906", "build", "-I own -I ."), "another own/value.h");
}
END_TEST

START_TEST(a_namesake_that_was_passed_over_does_no_harm)
{
    test_write("first/inner.h", "#define VALUE 1\n");
    test_write("second/inner.h", "#define VALUE 2\n");
    test_write("second/value.h", "#include \"inner.h\"\n");
    ck_assert_str_eq(capture("build", "-I first -I second"), "2");
    prebuild("gfx906");
    become_customer("pack");
    ck_assert_str_eq(application("gfx906", "build", "-I first -I second"), "2");
}
END_TEST

START_TEST(each_gpu_may_have_its_own_headers)
{
    test_write("value.h", "#ifdef __gfx906__\n#include \"vega.h\"\n#else\n#include \"navi.h\"\n#endif\n");
    test_write("vega.h", "#define VALUE 5\n");
    test_write("navi.h", "#define VALUE 6\n");
    capture("build", "");
    test_expect_exit(0, kiln("run", "--emulate=gfx1030", "--capture", "dé jà", APPLICATION, "build", ""));
    prebuild("gfx906,gfx1030");
    become_customer("pack");
    ck_assert_str_eq(application("gfx906", "build", ""), "5");
    ck_assert_str_eq(application("gfx1030", "build", ""), "6");
    test_write("navi.h", "#define VALUE 7\n");
    expect_miss(application("gfx1030", "build", ""), "another navi.h");
}
END_TEST

START_TEST(a_failing_build_is_named_and_left_out)
{
    test_write("value.h", "#ifdef __gfx900__\n#error not here\n#endif\n#define VALUE 3\n");
    capture("build", "");
    const struct kiln_process_result *result =
        test_expect_exit(1, kiln("compile", "-t", "gfx900,gfx906", "--captured", "dé jà", "--out-dir", "pack"));
    ck_assert_contains(result->errors, "source.cl, for gfx900:\n");
    ck_assert_contains(result->errors, "error: not here");
    become_customer("pack");
    ck_assert_str_eq(application("gfx906", "build", ""), "3");
}
END_TEST

START_TEST(mistakes_are_refused)
{
    expect_refusal(2, "needs --out-dir", kiln("compile", "-tgfx906", "--captured", "."));
    expect_refusal(2, "does not go with", kiln("compile", "-tgfx906", "--captured=.", "--out-dir=p", "saxpy.cl"));
    expect_refusal(5, "holds no builds", kiln("compile", "-tgfx906", "--captured=.", "--out-dir=p"));
    test_write("later/build.txt", "Kiln capture 2\n");
    test_write("later/options.txt", "");
    test_write("later/source.cl", "");
    expect_refusal(5, "newer Kiln", kiln("compile", "-tgfx906", "--captured=.", "--out-dir=p"));
    test_write("p/index.txt", "somebody's own\n");
    expect_refusal(5, "does not begin with", kiln("compile", "-tgfx906", "--captured=.", "--out-dir=p"));
    expect_files("p", "index.txt");
}
END_TEST

START_TEST(folders_of_version_1_still_open)
{
    expect_silence(shell("cp -r " SAMPLES "/capture-1 'dé jà' && "
                         "sed -i '1s/^/\\xef\\xbb\\xbf/; s/$/ \\r/' 'dé jà'/*/build.txt 'dé jà'/*/options.txt"));
    prebuild("gfx900");
    expect_silence(shell("sed -i '1s/^/\\xef\\xbb\\xbf/; s/$/\\r\\n/' pack/index.txt"));
    become_customer("pack");
    ck_assert_str_eq(application("gfx900", "build", "-I include -DEXTRA=1"), "8");
    become_customer(SAMPLES "/prebuilt-1");
    ck_assert_str_eq(application("gfx906", "build", "-I include -DEXTRA=1"), "8");
}
END_TEST

START_TEST(a_damaged_index_never_gives_a_wrong_result)
{
    size_t size;
    const char *index = test_read(SAMPLES "/prebuilt-1/index.txt", &size);
    expect_silence(shell(("cp -r " SAMPLES "/prebuilt-1 pack")));
    become_customer("pack");
    uint64_t seed = 1;
    for (int round = 0; round < 30; round++) {
        char *damaged = test_keep(strdup(index));
        damaged[size - 1 - test_random(&seed) % 200] = "\t\n#0f \xff"[test_random(&seed) % 8];
        test_write_bytes("pack/index.txt", damaged, size);
        const char *printed = application("gfx906", "build", "-I include -DEXTRA=1");
        if (strcmp(printed, "8") != 0)
            expect_miss(printed, "does not have this build");
    }
}
END_TEST

/* The first command's compiler waits at a pipe while the second command runs. */
START_TEST(what_is_added_during_the_builds_stays)
{
    static const char script[] =
        "mkfifo gate\n"
        "\"$0\" compile -t gfx900 --captured 'dé jà' --out-dir pack -include gate &\n"
        "{ rm gate && : > gate && \"$0\" compile -t gfx1030 --captured 'dé jà' --out-dir pack; } 3> gate\n"
        "wait $!";
    test_write("value.h", "#define VALUE 1\n");
    capture("build", "");
    expect_silence(shell(script));
    become_customer("pack");
    ck_assert_str_eq(application("gfx900", "build", ""), "1");
    ck_assert_str_eq(application("gfx1030", "build", ""), "1");
}
END_TEST

void add_prebuilt_cases(Suite *suite)
{
    TCase *tests =
        test_add_case(suite, "prebuilt", only_the_same_build_is_taken, builds_that_differ_in_a_header_are_told_apart,
                      a_failing_build_is_named_and_left_out, mistakes_are_refused, folders_of_version_1_still_open,
                      a_damaged_index_never_gives_a_wrong_result, a_header_that_the_compiler_would_now_find_is_noticed,
                      a_namesake_that_was_passed_over_does_no_harm, each_gpu_may_have_its_own_headers,
                      what_is_added_during_the_builds_stays);
    tcase_add_loop_test(tests, a_program_runs_without_compiler_or_headers, 0, 2 * KILN_COUNT(ways));
    tcase_add_checked_fixture(tests, enter_scratch_folder, NULL);
    tcase_set_tags(tests, "emulated");
}
