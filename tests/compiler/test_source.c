/* From source to code object. */
#include <stdlib.h>
#include <unistd.h>

#include "compiler/workarounds/workarounds.h"
#include "tests/compiler/building.h"
#include "tests/support/scratch.h"

static const struct kiln_build_result *build_file(const char *path, const char *options)
{
    return submit((struct kiln_build_request){
        .options = options, .source = kiln_span_of(test_read(path, NULL)), .source_path = path});
}

static const struct {
    const char *target, *options;
} driver_cases[] = {{"gfx803", "-cl-std=CL1.2"}, {"gfx906", "-cl-fast-relaxed-math"}, {"gfx1030", "-cl-std=CL2.0"}};

START_TEST(the_code_is_the_drivers)
{
    static const char source[] = "inline float twice(float x) { return x + x; }\n"
                                 "kernel void k(global float *p, int n) {\n"
                                 "    for (int i = get_global_id(0); i < n; i += 64)\n"
                                 "        p[i] = twice(sin(p[i])) / sqrt(p[i + 1]) + p[i] * p[i + 2];\n"
                                 "}\n";
    const char *target = driver_cases[_i].target;
    struct kiln_toolchain toolchain = toolchain_for(target);
    struct kiln_strings argv = {0};
    const char *const words[] = {toolchain.clang->path,
                                 "--target=amdgcn-amd-amdhsa",
                                 "-O3",
                                 "-mcode-object-version=4",
                                 "-cl-kernel-arg-info",
                                 "-fgnu89-inline",
                                 driver_cases[_i].options,
                                 test_write("k.cl", source),
                                 "-o",
                                 "k.co"};
    for (size_t i = 0; i < KILN_COUNT(words); i++)
        kiln_strings_add(&argv, words[i]);
    kiln_strings_printf(&argv, "-mcpu=%s", target);
    kiln_strings_printf(&argv, "--rocm-device-lib-path=%s", toolchain.libs->folder);
    kiln_add_switches(toolchain.clang, &argv);
    const struct kiln_process_result *driver = test_run_argv((const char *const *)argv.items);
    kiln_strings_finish(&argv);
    ck_assert_msg(driver->exit_code == 0, "%s", driver->errors);

    struct kiln_build_result expected = {0};
    expected.binary.data = (char *)test_read("k.co", &expected.binary.size);
    ck_assert(same_binary(build_for(target, driver_cases[_i].options, source), &expected));
}
END_TEST

static const char *const reproduced_options[] = {"", "-g"};

START_TEST(the_binary_is_the_same_from_anywhere)
{
    static const char source[] = "#include \"beside.h\"\n#include <far.h>\n"
                                 "constant char here[] = __FILE__ __DATE__ __TIME__;\n"
                                 "kernel void k(global char *p) { p[0] = here[p[1]] + near(p[2]) + far(p[3]); }\n";
    const char *path = test_write("src/k.cl", source);
    test_write("src/beside.h", "constant char a[] = __FILE__;\nstatic char near(int i) { return a[i]; }\n");
    test_write("inc/far.h", "constant char b[] = __FILE__;\nstatic char far(int i) { return b[i]; }\n");
    const char *options = reproduced_options[_i];

    const struct kiln_build_result *first = build_file("src/k.cl", test_format("%s -I inc", options));
    ck_assert(same_binary(first, build_file(path, test_format("%s -I \"%s\"", options, test_path("inc/")))));
    ck_assert_int_eq(chdir("src"), 0);
    set_variable("KILN_WORKER", "0");
    ck_assert(same_binary(first, build_file("k.cl", test_format("%s -I ./../inc", options))));
}
END_TEST

START_TEST(a_line_directive_gives_the_whole_file_name)
{
    succeeded(build("", "#line 2 \"/a/b.cl\"\n_Static_assert(sizeof __FILE__ == sizeof \"/a/b.cl\", \"\");\n"));
}
END_TEST

static const char *const first_lines[] = {"", "printf(\"a\");", "p[0] /= p[1];"};

START_TEST(the_back_ends_errors_have_their_lines)
{
    const char *source = test_format("kernel void k(global long *p) { %s\n__asm__ volatile(\"one\");\n"
                                     "__asm__ volatile(\"two\"); }",
                                     first_lines[_i]);
    const struct kiln_build_result *result = build("", source);
    assert_refused(result, KILN_BUILD_FAILED, "<source>:2:18: error: invalid instruction");
    ck_assert_contains(log_of(result), "<source>:3:18: error: invalid instruction");

    result = link_with("", succeeded(compile("", source)));
    assert_refused(result, KILN_BUILD_FAILED, "invalid instruction");
    ck_assert_lacks(log_of(result), "<built-in>");
}
END_TEST

START_TEST(a_program_may_define_extern)
{
    ck_assert_str_eq(log_of(succeeded(build("", "#define extern\nextern constant int c = 1;\n" ONE_LINE))), "");
}
END_TEST

START_TEST(logs_have_the_users_lines_and_names)
{
    const struct kiln_build_result *result = build("", "kernel void k(global int *p)\n{\n    p[0] = nothing;\n}\n");
    assert_refused(result, KILN_BUILD_FAILED, "undeclared identifier 'nothing'");
    ck_assert(kiln_starts_with(log_of(result), "<source>:3:12: error"));
    ck_assert_lacks(log_of(result), "/");

    test_write("dir/k.cl", "\n#include \"a.h\"\n");
    test_write("dir/a.h", "\n\n#warning look\n");
    result = succeeded(build_file("dir/k.cl", ""));
    ck_assert_contains(log_of(result), "from dir/k.cl:2:\ndir/a.h:3:2: warning: look");
}
END_TEST

START_TEST(includes_are_the_users_files)
{
    test_write("odd $dir #1/a b.h", "#include \"c.h\"\n");
    test_write("odd $dir #1/c.h", "#pragma clang system_header\n#include \"d.h\"\n");
    test_write("odd $dir #1/d.h", "");
    test_write("here.h", "");
    const struct kiln_build_result *result =
        succeeded(build("-I \"odd $dir #1\"", "#include <a b.h>\n#include \"here.h\"\n" ONE_LINE));
    ck_assert_uint_eq(result->includes.count, 4);
    ck_assert_str_eq(result->includes.items[0], "odd $dir #1/a b.h");
    ck_assert_str_eq(result->includes.items[2], "odd $dir #1/d.h");
    ck_assert_str_eq(result->includes.items[3], "here.h");
}
END_TEST

#define BYTES(text) {text, sizeof(text) - 1}
static const struct kiln_span saved_forms[] = {
    BYTES("\xef\xbb\xbf" ONE_LINE),
    BYTES("#define FIRST\n\xef\xbb\xbf" ONE_LINE),
    BYTES("#define STORE \\\r\n p[get_global_id(0)] = 1;\r\nkernel void k(global int *p) { STORE }\r\n"),
    BYTES("// caf\xe9 \xff\xfe\n/* \x83\x5c */\n" ONE_LINE),
    BYTES("#define FIRST\n\0" ONE_LINE "\0"),
    BYTES(ONE_LINE "\x1a"),
};

START_TEST(source_may_be_saved_in_any_way)
{
    const struct kiln_build_result *result =
        submit((struct kiln_build_request){.options = "-Werror -Wall", .source = saved_forms[_i]});
    ck_assert(same_binary(result, build("", ONE_LINE)));
}
END_TEST

START_TEST(oversized_source_is_refused)
{
    struct kiln_span source = {test_keep(calloc(KILN_LARGEST_SOURCE + 1, 1)), KILN_LARGEST_SOURCE + 1};
    assert_refused(submit((struct kiln_build_request){.source = source}), KILN_BUILD_FAILED, "limit of 64 MiB");
}
END_TEST

START_TEST(media_operations_are_declared_however_they_are_named)
{
    test_write("ops.h", "#define OP amd_bitalign\n");
#define USE_OP "kernel void k(global uint *p) { *p = OP(p[1], p[2], p[3]); }"
    succeeded(build("-include ops.h", USE_OP));
    succeeded(build("-DOP=amd_bitalign", USE_OP));
    succeeded(build("", "#define OP amd ## _bitalign\n" USE_OP));
}
END_TEST

static const char *const redefinitions[] = {
    "-Ddouble=float",           "-Dfloat=double", "-Ucl_khr_fp64", "-D__local=", "-D__private= -cl-std=CL2.0",
    "-Dvstorea_half3(data,p)=0"};

START_TEST(the_prelude_bears_a_programs_macros)
{
    const char *options = redefinitions[_i];
    ck_assert(same_binary(build(options, ONE_LINE),
                          build(options, "constant int size = sizeof amd_bfm(1u, 2u);\n" ONE_LINE)));
}
END_TEST

#define STORE_AT_THE_END(call)                                                                                         \
    "kernel void k(global ushort *out) {"                                                                              \
    "    ushort own[7] __attribute__((aligned(8))) = {0};"                                                             \
    "    half *halves = (half *)own;" call ";"                                                                         \
    "    *out = own[5];"                                                                                               \
    "}"

static const char *const languages[] = {"-cl-std=CL1.2", "-cl-std=CL2.0", "-cl-std=CL3.0"};

START_TEST(three_aligned_halves_reach_a_private_array_through_any_pointer)
{
    ck_assert(same_binary(build(languages[_i], STORE_AT_THE_END("vstorea_half3((float3)(1, 2, 4), 1, halves)")),
                          build(languages[_i], STORE_AT_THE_END("own[5] = 0x4000"))));
}
END_TEST

START_TEST(arguments_always_have_names)
{
    ck_assert_str_eq(code_of(build("", ONE_LINE))->kernels[0].arguments[0].name, "p");
}
END_TEST

static const char *const levels[] = {"-cl-opt-disable", "-O1", "-Os", "-O3"};

START_TEST(plain_inline_links)
{
    static const char source[] = "__attribute__((noinline)) inline int plain(int x) { return 3 * x; }\n"
                                 "extern inline int external(int x) { return plain(x); }\n"
                                 "static inline int internal(int x) { return external(x); }\n"
                                 "#warning once\n"
                                 "kernel void k(global int *p) { *p = internal(*p); }\n";
    const struct kiln_build_result *result = build(levels[_i], source);
    ck_assert_uint_eq(code_of(result)->kernel_count, 1);
    succeeded(build(test_format("%s -Dnoinline=", levels[_i]), source));
    ck_assert_lacks(strstr(log_of(result), "warning: once") + 1, "warning: once");
}
END_TEST

START_TEST(a_kernel_may_call_a_kernel)
{
    static const char source[] = "__attribute__((noinline)) kernel void inner(global int *p) { p[*p] = 1; }\n"
                                 "kernel void outer(global int *p) { inner(p); inner(p + 9); }\n";
    ck_assert_uint_eq(code_of(build(levels[_i], source))->kernel_count, 2);
}
END_TEST

/* Clang writes such a number as an expression in brackets, wherever a repair might expect one word. */
START_TEST(an_address_may_stand_for_any_number)
{
    static const char source[] = "#pragma OPENCL EXTENSION cl_khr_subgroups : enable\n"
                                 "global int variable;\n"
                                 "#define ADDRESS (ulong)&variable\n"
                                 "kernel void k(global ulong *p, global half *h) {"
                                 "    p[0] = work_group_broadcast(ADDRESS, 0) + sub_group_broadcast((uint)ADDRESS, 0);"
                                 "    p[1] = ADDRESS / p[2] + (p[3] | ADDRESS) + p[4] * ADDRESS;"
                                 "    vstore_half((float)ADDRESS, 0, h);"
                                 "    printf(\"%lu\", ADDRESS);"
                                 "}";
    ck_assert_uint_eq(code_of(build(test_format("-cl-std=CL2.0 %s", levels[_i]), source))->kernel_count, 1);
}
END_TEST

static const char *const printf_options[] = {"", "-cl-opt-disable", "-cl-std=CL1.1", "-cl-std=CL3.0 -g -fno-builtin"};

START_TEST(printf_is_lowered_wherever_it_is_written)
{
    test_write("say.h", "#define SAY(x) printf(\"%d\\n\", x)\n");
    const struct kiln_code_object *code =
        code_of(build(printf_options[_i], "#include \"say.h\"\nkernel void k(int x) { SAY(x); }"));
    ck_assert_uint_eq(code->printf_count, 1);
    ck_assert_str_eq(code->printf_formats[0], "01:1:4:%d\\n");
}
END_TEST

START_TEST(an_undefined_function_is_named)
{
    const struct kiln_build_result *result =
        build("", "int absent(void);\nkernel void k(global int *p) { *p = absent(); }");
    assert_refused(result, KILN_BUILD_FAILED, "undefined");
    ck_assert_contains(log_of(result), "absent");
    ck_assert_lacks(log_of(result), "/");
}
END_TEST

START_TEST(images_fail_on_a_gpu_without_them)
{
    static const char source[] = "\nkernel void k(write_only image2d_t i) { write_imagef(i, (int2)0, (float4)0); }";
    const struct kiln_build_result *result = build_for("gfx940", "", source);
    assert_refused(result, KILN_BUILD_FAILED, "no image support");
    ck_assert_contains(log_of(result), "<source>:2:");
}
END_TEST

START_TEST(assembly_and_disassembly_agree)
{
    const struct kiln_build_result *assembly = succeeded(
        submit((struct kiln_build_request){.action = KILN_ACTION_ASSEMBLY, .source = kiln_span_of(ONE_LINE)}));
    ck_assert_contains(assembly->binary.data, "global_store_dword");

    struct kiln_text listing = {0};
    struct kiln_reason reason = {""};
    bool done =
        kiln_disassemble(kiln_text_span(&build("", ONE_LINE)->binary), kiln_target_find("gfx906"), &listing, &reason);
    ck_assert_msg(done, "%s", reason.text);
    ck_assert_contains((char *)test_keep(listing.data), "global_store_dword");
}
END_TEST

static void note_result(void *seen, size_t index)
{
    *(unsigned *)seen += 1U << index;
}

START_TEST(a_batch_gives_each_request_its_own_result)
{
    static const char *const targets[] = {"gfx900", "gfx906", "gfx1030", "gfx803", "gfx90a"};
    struct kiln_build_request requests[KILN_COUNT(targets)];
    struct kiln_build_result results[KILN_COUNT(targets)];
    for (size_t i = 0; i < KILN_COUNT(targets); i++)
        requests[i] = (struct kiln_build_request){
            .target = target_id(targets[i]), .source = kiln_span_of("#ifdef __gfx1030__\n#error\n#endif\n" ONE_LINE)};
    unsigned seen = 0;
    kiln_build_all(
        &(struct kiln_build_batch){requests, results, KILN_COUNT(targets), 3, note_result, .context = &seen});

    ck_assert_uint_eq(seen, 0x1f);
    for (size_t i = 0; i < KILN_COUNT(targets); i++) {
        if (strcmp(targets[i], "gfx1030") == 0)
            assert_refused(&results[i], KILN_BUILD_FAILED, "<source>:2:");
        else
            ck_assert_str_eq(code_of(&results[i])->target.target->name, targets[i]);
        kiln_build_result_finish(&results[i]);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("source");
    TCase *tests = add_case(suite, "source");
    tcase_add_loop_test(tests, the_code_is_the_drivers, 0, KILN_COUNT(driver_cases));
    tcase_add_loop_test(tests, the_binary_is_the_same_from_anywhere, 0, KILN_COUNT(reproduced_options));
    tcase_add_test(tests, a_line_directive_gives_the_whole_file_name);
    tcase_add_test(tests, logs_have_the_users_lines_and_names);
    tcase_add_loop_test(tests, the_back_ends_errors_have_their_lines, 0, KILN_COUNT(first_lines));
    tcase_add_test(tests, a_program_may_define_extern);
    tcase_add_test(tests, includes_are_the_users_files);
    tcase_add_loop_test(tests, source_may_be_saved_in_any_way, 0, KILN_COUNT(saved_forms));
    tcase_add_test(tests, oversized_source_is_refused);
    tcase_add_test(tests, media_operations_are_declared_however_they_are_named);
    tcase_add_loop_test(tests, the_prelude_bears_a_programs_macros, 0, KILN_COUNT(redefinitions));
    tcase_add_loop_test(tests, three_aligned_halves_reach_a_private_array_through_any_pointer, 0,
                        KILN_COUNT(languages));
    tcase_add_test(tests, arguments_always_have_names);
    tcase_add_loop_test(tests, plain_inline_links, 0, KILN_COUNT(levels));
    tcase_add_loop_test(tests, a_kernel_may_call_a_kernel, 0, KILN_COUNT(levels));
    tcase_add_loop_test(tests, an_address_may_stand_for_any_number, 0, KILN_COUNT(levels));
    tcase_add_loop_test(tests, printf_is_lowered_wherever_it_is_written, 0, KILN_COUNT(printf_options));
    tcase_add_test(tests, an_undefined_function_is_named);
    tcase_add_test(tests, images_fail_on_a_gpu_without_them);
    tcase_add_test(tests, assembly_and_disassembly_agree);
    tcase_add_test(tests, a_batch_gives_each_request_its_own_result);
    return suite;
}
