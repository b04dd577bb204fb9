#include <stdlib.h>

#include "compiler/options/options.h"
#include "compiler/options/words.h"
#include "os/file.h"
#include "tests/compiler/building.h"
#include "tests/support/scratch.h"

static const struct {
    const char *line, *words; /* each word in brackets */
} splits[] = {
    {"", ""},
    {" -a\t-b\r\n-c\f\v", "[-a][-b][-c]"},
    {"\xef\xbb\xbf-w", "[-w]"},
    {"-I \"a b\" -I\"c  d\"/e", "[-I][a b][-Ic  d/e]"},
    {"-I 'a b' -I'c d' -DX='e f'", "[-I][a b][-Ic d][-DX=e f]"},
    {"-I/o'brien -I/d'arcy", "[-I/o'brien][-I/d'arcy]"},
    {"-DA='x' -DB=' ' -DC='\\n' -DD='\"'", "[-DA='x'][-DB=' '][-DC='\\n'][-DD='\"']"},
    {"-DS=\\\"text\\\" \"-DT=\\\"a b\\\"\"", "[-DS=\"text\"][-DT=\"a b\"]"},
    {"-IC:\\dir\\sub -I\\\\server\\share", "[-IC:\\dir\\sub][-I\\\\server\\share]"},
    {"-Ia\\ b", "[-Ia b]"},
    {"-DX=$HOME -DY=`id` -DZ=*", "[-DX=$HOME][-DY=`id`][-DZ=*]"},
};

START_TEST(lines_split_as_their_writers_mean)
{
    struct kiln_strings words = {0};
    struct kiln_text joined = {0};
    ck_assert(kiln_split_words(splits[_i].line, &words));
    for (size_t i = 0; i < words.count; i++)
        kiln_text_printf(&joined, "[%s]", words.items[i]);
    ck_assert_str_eq(kiln_text_string(&joined), splits[_i].words);
    kiln_text_finish(&joined);
    kiln_strings_finish(&words);
}
END_TEST

START_TEST(any_words_survive_quoting)
{
    static const char alphabet[] = "\\\\\"\"' \n=-DIa\xef\xbb\xbf";
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        char given[3][8] = {""};
        struct kiln_text line = {0};
        struct kiln_strings words = {0};
        for (size_t i = 0; i < KILN_COUNT(given); i++) {
            for (uint64_t j = 0, size = test_random(&seed) % sizeof(given[i]); j < size; j++)
                given[i][j] = alphabet[test_random(&seed) % strlen(alphabet)];
            kiln_options_add_word(&line, given[i]);
        }
        ck_assert(kiln_split_words(line.data, &words));
        ck_assert_uint_eq(words.count, KILN_COUNT(given));
        for (size_t i = 0; i < words.count; i++)
            ck_assert_str_eq(words.items[i], given[i]);
        kiln_strings_finish(&words);
        kiln_text_finish(&line);
    }
}
END_TEST

static const char *const accepted[] = {
    "-cl-single-precision-constant -cl-denorms-are-zero -cl-fp32-correctly-rounded-divide-sqrt -cl-strict-aliasing",
    "-cl-uniform-work-group-size -cl-no-subgroup-ifp -cl-mad-enable -cl-no-signed-zeros -cl-kernel-arg-info",
    "-cl-unsafe-math-optimizations -cl-finite-math-only -cl-fast-relaxed-math",
    "-cl-opt-disable -g -cl-std=CL2.0",
    "-cl-std=cl3.0 -O5 -I . -I missing -D A -DB=2 -U A",
    "-Os -fno-bin-source -fno-bin-llvmir -fno-bin-amdil -fbin-exe -legacy -m64 -frontend=edg -fsc-use-mubuf -Wh,x",
    "-Og -x clc++ -fno-alias -mfast-fmaf -wgs=64,1,1 --sr-threshold=4 -Wf,--force_disable_spir -fuse-native",
    "-O -Wall -Wextra -Wno-unused -Werror=shadow -pedantic -ferror-limit=3 -ffp-contract=off -fno-unroll-loops",
    "-Wsystem-headers -Wb,-amdgpu-early-inline-all -mllvm -inline-threshold=9 -Wf,-Xclang -Wf,-fno-signed-char",
    "-kernel-cache -kernel-cache-wipe -kernel-cache-enforce-miss -xnack -force-wave-size-32 -force-wgp-mode -h -o dump",
    "-code-object-version --load-cl-dll=x -use-opt -fe-gen-spirv -round-trip-spirv -mimage-support",
    "-Wf,-fstrict-aliasing -mwavefrontsize64 -mcumode -mno-xnack -mno-sramecc",
};

START_TEST(known_options_cause_no_warning)
{
    const struct kiln_build_result *result = build(test_format("-Werror %s", accepted[_i]), ONE_LINE);
    ck_assert_str_eq(log_of(result), "");
    ck_assert_uint_eq(code_of(result)->kernel_count, 1);
}
END_TEST

static const struct {
    enum kiln_build_action action;
    const char *options, *named;
} refused[] = {
    {KILN_ACTION_BUILD, "-w -cl-nv-verbose", "'-cl-nv-verbose'"},
    {KILN_ACTION_BUILD, "kernel.cl", "'kernel.cl'"},
    {KILN_ACTION_BUILD, "-cl-std=CL2.5", "CL2.0, CL3.0, CLC++"},
    {KILN_ACTION_BUILD, "-O9", "'-O9'"},
    {KILN_ACTION_BUILD, "-I", "value is missing"},
    {KILN_ACTION_BUILD, "-D -w", "name of a macro"},
    {KILN_ACTION_BUILD, "-I \"open", "never closed"},
    {KILN_ACTION_BUILD, "-Wl,-s", "'-Wl,-s'"},
    {KILN_ACTION_BUILD, "-x spir", "only OpenCL C"},
    {KILN_ACTION_BUILD, "-mcode-object-version=3", "4, 5 and 6"},
    {KILN_ACTION_BUILD, "-Xclang -no-such-flag", "-no-such-flag"},
    {KILN_ACTION_BUILD, "-mllvm -no-such-flag", "-no-such-flag"},
    {KILN_ACTION_BUILD, "-ffp-contract=never", "never"},
    {KILN_ACTION_BUILD, "-Wf,-no-such-flag", "-no-such-flag"},
    {KILN_ACTION_BUILD, "-fsanitize=address", "does not instrument"},
    {KILN_ACTION_COMPILE, "-create-library", "linking only"},
    {KILN_ACTION_LINK, "-DX", "not for linking"},
    {KILN_ACTION_LINK, "-enable-link-options", "needs -create-library"},
};

START_TEST(a_bad_option_is_named)
{
    struct kiln_build_request request = {
        .action = refused[_i].action, .options = refused[_i].options, .source = kiln_span_of(ONE_LINE)};
    assert_refused(submit(request), KILN_BUILD_BAD_OPTIONS, refused[_i].named);
}
END_TEST

START_TEST(overlong_options_are_refused)
{
    char *line = test_keep(calloc(KILN_MAX_OPTIONS_SIZE + 2, 1));
    memset(line, ' ', KILN_MAX_OPTIONS_SIZE + 1);
    assert_refused(build(line, ONE_LINE), KILN_BUILD_BAD_OPTIONS, "limit of 1 MiB");
}
END_TEST

START_TEST(amds_variables_follow_the_programs_options)
{
    set_variable("AMD_OCL_BUILD_OPTIONS", "-DNAME=second -w");
    kernel_named(code_of(build("-DNAME=first", "kernel void NAME() {}")), "second");
    set_variable("AMD_OCL_BUILD_OPTIONS_APPEND", "-DNAME=third");
    kernel_named(code_of(build("-DNAME=first", "kernel void NAME() {}")), "third");
    kernel_named(code_of(build("-ignore-env -DNAME=first", "kernel void NAME() {}")), "first");

    set_variable("AMD_OCL_LINK_OPTIONS", "-bogus");
    assert_refused(link_with("", compile("", ONE_LINE)), KILN_BUILD_BAD_OPTIONS, "'-bogus' in AMD_OCL_LINK_OPTIONS");
}
END_TEST

START_TEST(folders_are_searched_in_clangs_order)
{
    static const char *const folders[] = {"after", "system", "plain", "quoted"};
    static const char options[] = "-idirafter after -isystem system -I plain -iquote quoted";
    for (size_t i = 0; i < KILN_COUNT(folders); i++) {
        test_write(test_format("%s/name.h", folders[i]), test_format("kernel void %s() {}", folders[i]));
        kernel_named(code_of(build(options, "#include \"name.h\"")), folders[i]);
        kernel_named(code_of(build(options, "#include <name.h>")), folders[KILN_MIN(i, 2U)]);
    }
}
END_TEST

START_TEST(image_support_can_be_turned_off)
{
    succeeded(build("-mno-image-support", "#ifdef __IMAGE_SUPPORT__\n#error\n#endif\n"));
}
END_TEST

START_TEST(the_code_object_version_can_be_chosen)
{
    ck_assert_uint_eq(code_of(build(NULL, ONE_LINE))->version, 4);
    ck_assert_uint_eq(code_of(build("-code-object-version=5", ONE_LINE))->version, 5);
    ck_assert_uint_eq(code_of(build("-mcode-object-version=6", ONE_LINE))->version, 6);
}
END_TEST

static bool in_wgp_mode(const struct kiln_build_result *result)
{
    enum { RSRC1_TOP_BYTE = 51, WGP_MODE = 1 << 5 };
    return ((const uint8_t *)&code_of(result)->kernels[0].descriptor)[RSRC1_TOP_BYTE] & WGP_MODE;
}

START_TEST(the_gpus_modes_can_be_chosen)
{
    const struct kiln_build_result *plain = build_for("gfx1030", "", ONE_LINE);
    const struct kiln_build_result *chosen = build_for("gfx1030", "-mwavefrontsize64 -Wf,-mcumode -mxnack", ONE_LINE);
    ck_assert_uint_eq(code_of(plain)->kernels[0].wave_size, 32);
    ck_assert_uint_eq(code_of(chosen)->kernels[0].wave_size, 64);
    ck_assert(in_wgp_mode(plain) && !in_wgp_mode(chosen));

    ck_assert_str_eq(kiln_target_id_name(code_of(build("", ONE_LINE))->target).text, "gfx906");
    ck_assert_str_eq(kiln_target_id_name(code_of(build_for("gfx906:sramecc+", "-mno-xnack", ONE_LINE))->target).text,
                     "gfx906:sramecc+:xnack-");
    assert_refused(build_for("gfx906:xnack+", "-mno-xnack", ONE_LINE), KILN_BUILD_BAD_OPTIONS, "has xnack+");
}
END_TEST

static void list_suffix(void *suffixes, const char *name)
{
    ck_assert(kiln_starts_with(name, "kept_"));
    kiln_text_add(suffixes, strrchr(name, '.'));
    if (kiln_ends_with(name, ".s"))
        ck_assert_contains(test_read(name, NULL), "s_endpgm");
}

START_TEST(save_temps_writes_each_stage)
{
    ck_assert(same_binary(build("-save-temps=kept", ONE_LINE), build("", ONE_LINE)));
    struct kiln_text suffixes = {0};
    kiln_folder_list(".", list_suffix, &suffixes);
    ck_assert_str_eq(test_keep(suffixes.data), ".cl.i.s.so");
    ck_assert_contains(log_of(succeeded(build("-save-temps=no/such/folder", ONE_LINE))), "cannot write no/such/");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("options");
    TCase *tests = add_case(suite, "options");
    tcase_add_loop_test(tests, lines_split_as_their_writers_mean, 0, KILN_COUNT(splits));
    tcase_add_test(tests, any_words_survive_quoting);
    tcase_add_loop_test(tests, known_options_cause_no_warning, 0, KILN_COUNT(accepted));
    tcase_add_loop_test(tests, a_bad_option_is_named, 0, KILN_COUNT(refused));
    tcase_add_test(tests, overlong_options_are_refused);
    tcase_add_test(tests, amds_variables_follow_the_programs_options);
    tcase_add_test(tests, folders_are_searched_in_clangs_order);
    tcase_add_test(tests, image_support_can_be_turned_off);
    tcase_add_test(tests, the_code_object_version_can_be_chosen);
    tcase_add_test(tests, the_gpus_modes_can_be_chosen);
    tcase_add_test(tests, save_temps_writes_each_stage);
    return suite;
}
