/* Divided programs, and GPUs that share their code. tests/execution/parts.c runs the kernels. */
#include <stdlib.h>

#include "amdgpu/object/metadata.h"
#include "tests/compiler/building.h"
#include "tests/support/ballast.h"
#include "tests/support/scratch.h"

#define KERNEL(name, body) "kernel void " #name "(global int *n) { BALLAST " body " }\n"
/* Large enough for GPUs to share its code. */
#define MEDIUM(body) WITH_BALLAST "kernel void k(global int *n) { float b = 0; TEN(TEN(b += 3; b += 4;)) " body " }\n"
#define TWO_KERNELS WITH_BALLAST KERNEL(k, "n[0] = 1;") KERNEL(l, "n[0] = 2;")

/* Its kernels need, in turn: nothing, a late repair, a built-in of Kiln's, and a printf. The first takes any edit. */
static const char *four_kernels(const char *edit)
{
    return test_format(WITH_BALLAST "constant int table[1024] = {1, 2, 3}; int look(int i) { return table[i]; }\n" //
                       KERNEL(z, "n[0] = look(n[1]); %s")                                                          //
                       KERNEL(y, "n[0] = look(n[1]) / n[2];")                                                      //
                       KERNEL(x, "n[0] = pow(n[1], 1.5f) + sin((float)n[2]);")                                     //
                       KERNEL(w, "printf(\"%%d %%s\\n\", n[0], \"text\");"),
                       edit);
}

static const struct kiln_build_result *build_all(const char *source, const char *const *targets, size_t count,
                                                 unsigned jobs)
{
    struct kiln_build_request *requests = test_keep(calloc(count, sizeof *requests));
    struct kiln_build_result *results = test_keep(calloc(count, sizeof *results));
    for (size_t i = 0; i < count; i++)
        requests[i] = (struct kiln_build_request){.target = target_id(targets[i]), .source = kiln_span_of(source)};
    kiln_build_all(&(struct kiln_build_batch){.requests = requests, .results = results, .count = count, .jobs = jobs});
    return results;
}

static size_t parts_of(const char *options, const char *source)
{
    return succeeded(build(options, source))->parts.count;
}

START_TEST(some_programs_stay_whole)
{
    ck_assert_uint_eq(parts_of(NULL, TWO_KERNELS), 2);
    ck_assert_uint_eq(parts_of("-g", TWO_KERNELS), 2);
    ck_assert_uint_eq(succeeded(link_with("", compile(NULL, TWO_KERNELS)))->parts.count, 2);

    ck_assert(!succeeded(build(NULL, ONE_LINE "kernel void l(global int *p) { *p = 2; }"))->is_repaired);
    static const char *const options[] = {"-kiln-undivided", "-cl-opt-disable", "-Rpass=inline",
                                          "-Wb,-inline-threshold=9"};
    for (size_t i = 0; i < KILN_COUNT(options); i++)
        ck_assert_uint_eq(parts_of(options[i], TWO_KERNELS), 0);
    ck_assert_uint_eq(parts_of(NULL, TWO_KERNELS "__asm__(\".globl mine\\nmine:\");"), 0);
    ck_assert_uint_eq(parts_of(NULL, TWO_KERNELS "\n#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable\n"
                                                 "void f() {} void g() {} kernel void m(int c) { (c ? f : g)(); }"),
                      0);
}
END_TEST

START_TEST(kernels_that_share_a_heavy_function_stay_together)
{
    const struct kiln_build_result *result =
        build(NULL, WITH_BALLAST "void heavy(global int *n) { BALLAST n[0]++; }" KERNEL(a, "heavy(n);")
                        KERNEL(b, "n[0] = 1;") KERNEL(c, "heavy(n + 1);"));
    const struct kiln_code_object *code = code_of(result);
    ck_assert_uint_eq(result->parts.count, 2);
    ck_assert_uint_eq(code->kernel_count, 3);
    for (size_t i = 0; i < code->kernel_count; i++)
        ck_assert_str_eq(code->kernels[i].name, test_format("%c", (int)('a' + i)));
}
END_TEST

START_TEST(the_parts_become_one_ordinary_code_object)
{
    const struct kiln_build_result *divided = build(NULL, four_kernels(""));
    const struct kiln_code_object *code = code_of(divided),
                                  *whole = code_of(build("-kiln-undivided", four_kernels("")));
    ck_assert_uint_eq(divided->parts.count, 4);
    ck_assert_uint_eq(code->kernel_count, whole->kernel_count);
    for (size_t i = 0; i < code->kernel_count; i++)
        ck_assert_str_eq(code->kernels[i].name, whole->kernels[i].name);
    ck_assert_uint_eq(code->printf_count, 1);
    ck_assert_str_eq(code->printf_formats[0], whole->printf_formats[0]);
    /* A second copy of the table would show. */
    ck_assert_uint_lt(code->elf.size, whole->elf.size + 1024 * sizeof(int));

    struct kiln_elf elf;
    struct kiln_metadata metadata;
    ck_assert(kiln_elf_open(code->elf, &elf, NULL) && kiln_metadata_read(&elf, &metadata, NULL));
    ck_assert_ptr_null(metadata.first->next);
    kiln_metadata_finish(&metadata);
}
END_TEST

START_TEST(the_bytes_depend_on_neither_cores_nor_cache_nor_worker)
{
    const char *source = four_kernels(""), *target[] = {"gfx906"};
    const struct kiln_build_result *first = succeeded(build_all(source, target, 1, 1));
    ck_assert(same_binary(first, build_all(source, target, 1, 2)));
    ck_assert(same_binary(first, build_all(source, target, 1, 16)));

    use_cache();
    ck_assert(same_binary(first, build(NULL, source)));
    const struct kiln_build_result *warm =
        build(NULL, test_format("%s/* Another source, with the same parts. */", source));
    ck_assert_uint_eq(warm->parts.from_cache, 4);
    ck_assert(same_binary(first, warm));
    ck_assert(!build("-kiln-undivided", source)->from_cache);

    set_variable("KILN_CACHE", "0");
    set_variable("KILN_WORKER", "0");
    ck_assert(same_binary(first, build(NULL, source)));
}
END_TEST

static const struct {
    const char *text;
    size_t spared;
} edits[] = {
    /* These renumber the lines, strings, types, attributes and metadata of all that follows. */
    {"n[1] = \"new\"[n[2]];", 3},
    {"struct { short a, b; } s = {1, n[2]}; for (int i = 0; i < n[3]; i++) n[i] = cos((float)s.b) / n[4];", 3},
    {"printf(\"new\");", 2},
};

START_TEST(an_edit_costs_the_parts_that_it_touches)
{
    use_cache();
    ck_assert_uint_eq(succeeded(build(NULL, four_kernels("")))->parts.from_cache, 0);
    const struct kiln_build_result *edited = succeeded(build(NULL, four_kernels(edits[_i].text)));
    ck_assert_uint_eq(edited->parts.from_cache, edits[_i].spared);
    ck_assert_uint_eq(succeeded(build("-cl-mad-enable", four_kernels("")))->parts.from_cache, 0);
    set_variable("KILN_CACHE", "0");
    ck_assert(same_binary(edited, build(NULL, four_kernels(edits[_i].text))));
}
END_TEST

START_TEST(errors_are_those_of_the_whole_program)
{
    static const char *const sources[] = {
        TWO_KERNELS "void missing(void); kernel void m() { missing(); }",
        TWO_KERNELS "kernel void m() { __asm__ volatile(\"v_no_such v0\"); }",
    };
    const struct kiln_build_result *result = build(NULL, sources[_i]);
    assert_refused(result, KILN_BUILD_FAILED, _i ? "invalid instruction" : "missing");
    ck_assert_str_eq(log_of(result), log_of(build("-kiln-undivided", sources[_i])));
}
END_TEST

#define ENDLESS_UNROLLING TWO_KERNELS KERNEL(m, "\n#pragma clang loop unroll(full)\nwhile (*n) n += *n;")

START_TEST(a_parts_warning_obeys_the_options)
{
    ck_assert_str_eq(log_of(succeeded(build("-Werror -Wno-pass-failed", ENDLESS_UNROLLING))), "");
    ck_assert_contains(log_of(succeeded(build("-Werror -Wno-error=pass-failed", ENDLESS_UNROLLING))), "not unrolled");
    const char *silenced = "#pragma clang diagnostic ignored \"-Wpass-failed\"\n" ENDLESS_UNROLLING;
    struct kiln_build_request requests[] = {
        {.target = target_id("gfx1030"), .source = kiln_span_of(silenced), .options = "-Werror"},
        {.target = target_id("gfx1031"), .source = kiln_span_of(silenced), .options = "-Werror"}};
    struct kiln_build_result *results = test_keep(calloc(2, sizeof *results));
    kiln_build_all(&(struct kiln_build_batch){.requests = requests, .results = results, .count = 2, .jobs = 2});
    ck_assert_str_eq(log_of(succeeded(&results[0])), "");
    ck_assert(same_binary(succeeded(&results[1]), build_for("gfx1031", "-Werror", silenced)));
    assert_refused(build("-Werror", ENDLESS_UNROLLING), KILN_BUILD_FAILED, "not unrolled");
    assert_refused(build("-Werror=pass-failed", ENDLESS_UNROLLING), KILN_BUILD_FAILED, "not unrolled");
}
END_TEST

START_TEST(a_parts_warning_is_kept_with_it)
{
    const char *source = ENDLESS_UNROLLING;
    use_cache();
    ck_assert_contains(log_of(succeeded(build(NULL, source))), "loop not unrolled");
    const struct kiln_build_result *again = build(NULL, test_format("%s\n", source));
    ck_assert_uint_eq(again->parts.from_cache, 3);
    ck_assert_contains(log_of(again), "loop not unrolled");
}
END_TEST

START_TEST(the_parts_share_the_time_limit)
{
    const char *source = WITH_BALLAST "void load(void) { float b = 0; TEN(TEN(b += 1; b += 2; b += 3; b += 4;)) }";
    for (int i = 0; i < 300; i++)
        source = test_format("%s kernel void k%d() { load(); load(); load(); }", source, i);
    set_variable("KILN_WORKER", "0");
    set_variable("KILN_BUILD_TIMEOUT", "1");
    assert_refused(build(NULL, source), KILN_BUILD_FAILED, "its time limit of 1 s");
}
END_TEST

/* Gives the names of the targets that took a twin's code, once it has seen that each has the bytes of a single build.
 */
static const char *compare_with_single_builds(const char *source, const char *const *targets, size_t count,
                                              unsigned jobs)
{
    const struct kiln_build_result *results = build_all(source, targets, count, jobs);
    const char *takers = "";
    for (size_t i = 0; i < count; i++) {
        const struct kiln_build_result *single = succeeded(build_for(targets[i], NULL, source));
        ck_assert_msg(same_binary(succeeded(&results[i]), single), "%s differs from its single build", targets[i]);
        ck_assert_str_eq(log_of(&results[i]), log_of(single));
        if (results[i].twin)
            takers = test_format("%s%s ", takers, targets[i]);
    }
    return takers;
}

/* Only the worker can show that two GPUs are alike. */
static const char *if_shared(const char *takers)
{
    return toolchain_for("gfx1030").uses_worker ? takers : "";
}

START_TEST(every_gpu_has_its_own_bytes_among_the_others)
{
    const char *targets[128], *source = MEDIUM("n[0] = sin((float)n[1]) * exp((half)n[2] + 0.f);");
    size_t count = 0;
    for (size_t i = 0; i < kiln_target_count; i++) {
        struct kiln_toolchain toolchain;
        struct kiln_text why_not = {0};
        if (kiln_toolchain_choose(&kiln_targets[i], &toolchain, &why_not) &&
            toolchain.clang == toolchain_for("gfx906").clang)
            targets[count++] = kiln_targets[i].name;
        kiln_text_finish(&why_not);
    }
    source = test_format("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n%s", source);
    ck_assert_contains(compare_with_single_builds(source, targets, count, 1),
                       if_shared("gfx1012 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 "));
}
END_TEST

START_TEST(twins_share_on_any_route_and_any_cores)
{
    static const char *const targets[] = {"gfx900", "gfx902", "gfx904", "gfx1030", "gfx1031"};
    static const char *const sources[] = {MEDIUM("n[0] = 1;"), MEDIUM("n[0] /= n[1];"), "#warning heard\n" TWO_KERNELS};
    ck_assert_uint_eq(strlen(compare_with_single_builds(sources[_i], targets, KILN_COUNT(targets), 3)),
                      strlen(if_shared("gfx902 gfx1031 ")));
}
END_TEST

static const struct {
    const char *body, *takers;
} distinctions[] = {
    {"\n#ifdef __gfx1031__\nn[0] = 1;\n#endif\n", "gfx1032 "},
    {"extern constant int __oclc_ISA_version; n[0] = __oclc_ISA_version == 10300;", "gfx1032 "},
    {"extern constant int __oclc_ISA_version; n[0] = __oclc_ISA_version;", ""},
    {"__asm__(\"v_mov_b32 %0, .amdgcn.gfx_generation_stepping\" : \"=v\"(n[0]));", ""},
};

START_TEST(gpus_that_a_program_tells_apart_do_not_share)
{
    static const char *const targets[] = {"gfx900", "gfx902:xnack+", "gfx1030", "gfx1031", "gfx1032"};
    const char *source = test_format(MEDIUM("%s"), distinctions[_i].body);
    ck_assert_str_eq(compare_with_single_builds(source, targets, KILN_COUNT(targets), 1),
                     if_shared(distinctions[_i].takers));
}
END_TEST

START_TEST(a_twin_that_fails_fails_for_itself)
{
    static const char *const targets[] = {"gfx1030", "gfx1031", "gfx1032"};
    const struct kiln_build_result *results =
        build_all("void missing(void);\n" MEDIUM("missing();"), targets, KILN_COUNT(targets), 2);
    for (size_t i = 0; i < KILN_COUNT(targets); i++)
        assert_refused(&results[i], KILN_BUILD_FAILED, "missing");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("parts");
    TCase *tests = add_case(suite, "parts");
    tcase_add_test(tests, some_programs_stay_whole);
    tcase_add_test(tests, kernels_that_share_a_heavy_function_stay_together);
    tcase_add_test(tests, the_parts_become_one_ordinary_code_object);
    tcase_add_test(tests, the_bytes_depend_on_neither_cores_nor_cache_nor_worker);
    tcase_add_loop_test(tests, an_edit_costs_the_parts_that_it_touches, 0, KILN_COUNT(edits));
    tcase_add_loop_test(tests, errors_are_those_of_the_whole_program, 0, 2);
    tcase_add_test(tests, a_parts_warning_obeys_the_options);
    tcase_add_test(tests, a_parts_warning_is_kept_with_it);
    tcase_add_test(tests, the_parts_share_the_time_limit);

    tests = add_case(suite, "twins");
    tcase_add_loop_test(tests, twins_share_on_any_route_and_any_cores, 0, 3);
    tcase_add_loop_test(tests, gpus_that_a_program_tells_apart_do_not_share, 0, KILN_COUNT(distinctions));
    tcase_add_test(tests, a_twin_that_fails_fails_for_itself);
    tests = add_case(suite, "every GPU");
    tcase_set_tags(tests, "long");
    tcase_add_test(tests, every_gpu_has_its_own_bytes_among_the_others);
    return suite;
}
