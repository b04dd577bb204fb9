/* Compiled objects and libraries. */
#include <stdlib.h>
#include <sys/resource.h>

#include "tests/compiler/building.h"

#define CALLER "float scale(float);\nkernel void k(global float *p) { *p = scale(*p); }\n"
#define CALLEE "float scale(float x) { return exp(x); }\n"

static enum kiln_binary_type type_of(const struct kiln_build_result *result)
{
    enum kiln_binary_type type;
    struct kiln_target_id target;
    ck_assert(kiln_linkable_identify(kiln_text_span(&succeeded(result)->binary), &type, &target, NULL));
    ck_assert_str_eq(kiln_target_id_name(target).text, "gfx906");
    ck_assert_int_eq(type, result->type);
    return type;
}

START_TEST(objects_link_directly_or_through_libraries)
{
    const struct kiln_build_result *caller = compile("", CALLER), *callee = compile("-cl-std=CL2.0", CALLEE);
    const struct kiln_build_result *library = link_with("-create-library -enable-link-options", callee);
    ck_assert_int_eq(type_of(caller), KILN_BINARY_OBJECT);
    ck_assert_int_eq(type_of(library), KILN_BINARY_LIBRARY);

    const struct kiln_build_result *program = link_with("-cl-fast-relaxed-math", caller, callee);
    ck_assert_str_eq(log_of(program), "");
    ck_assert_int_eq(program->type, KILN_BINARY_EXECUTABLE);
    ck_assert(same_binary(program, link_with("", link_with("-create-library", caller, library))));

    const struct kiln_kernel_info *kernel = kernel_named(code_of(program), "k");
    ck_assert_str_eq(kernel->arguments[0].name, "p");
    ck_assert_uint_eq(kernel->language[0], 1);
    ck_assert_uint_eq(kernel->scratch_bytes, 0); /* so the call was inlined */
}
END_TEST

START_TEST(a_function_that_no_kernel_reaches_is_not_compiled)
{
    const struct kiln_build_result *caller = compile("", CALLER), *callee = compile("", CALLEE);
    const struct kiln_build_result *spare = compile("", "float spare(float x) { return tan(x); }\n");
    ck_assert(same_binary(link_with("", caller, callee, spare), link_with("", caller, callee)));
}
END_TEST

START_TEST(a_stored_object_keeps_its_promise_of_uniform_groups)
{
    const struct kiln_build_result *callee = compile("-cl-std=CL3.0", CALLEE);
    const struct kiln_build_result *promising = compile("-cl-std=CL3.0 -cl-uniform-work-group-size", CALLER);
    ck_assert(code_of(link_with("", link_with("-create-library", promising), callee))->kernels[0].uniform_groups);
    ck_assert(!code_of(link_with("", compile("-cl-std=CL3.0", CALLER), callee))->kernels[0].uniform_groups);
}
END_TEST

START_TEST(missing_and_repeated_definitions_are_named)
{
    const struct kiln_build_result *callee = compile("", CALLEE);
    assert_refused(link_with("", compile("", CALLER)), KILN_BUILD_FAILED, "scale");
    assert_refused(link_with("", callee, callee), KILN_BUILD_FAILED, "scale");
}
END_TEST

static const char *const levels[] = {"-cl-opt-disable", "-g"};

START_TEST(units_share_inline_functions_kernels_and_printf)
{
#define SHARED "inline int twice(int x) { return 2 * x; }\n"
    const struct kiln_code_object *code = code_of(link_with(
        "", compile(levels[_i], SHARED "kernel void a(int x) { printf(\"a %d\", twice(x)); }"),
        compile(levels[_i], SHARED "kernel void a(int);\nkernel void b(int x) { a(x); printf(\"b %d\", twice(x)); }")));
    ck_assert_uint_eq(code->kernel_count, 2);
    ck_assert_uint_eq(code->printf_count, 2);
    ck_assert(strtol(code->printf_formats[0], NULL, 10) != strtol(code->printf_formats[1], NULL, 10));
}
END_TEST

START_TEST(units_share_functions_that_are_inline_and_noinline)
{
    test_write("shared.h", "__attribute__((noinline)) inline int twice(int x) { return 2 * x; }\n"
                           "__attribute__((noinline, overloadable)) inline int cut(int x) { return x / 2; }\n"
                           "int nowhere(void);\ninline int unused(void) { return nowhere(); }\n#warning once\n");
#define USER_OF_SHARED(name) "#include \"shared.h\"\nkernel void " name "(global int *p) { *p = twice(cut(*p)); }\n"
    const struct kiln_build_result *first = compile(levels[_i], USER_OF_SHARED("a"));
    ck_assert_uint_eq(code_of(link_with("", first, compile(levels[_i], USER_OF_SHARED("b"))))->kernel_count, 2);
    ck_assert_lacks(strstr(log_of(first), "warning: once") + 1, "warning: once");
    assert_refused(link_with("", first, first), KILN_BUILD_FAILED, "multiply defined");
}
END_TEST

START_TEST(embedded_headers_come_before_folders)
{
    test_write("name.h", "#error the working folder\n");
    test_write("inc/name.h", "#error -I\n");
    const struct kiln_header headers[] = {
        {"name.h", .text = kiln_span_of("#include <deep/er.h>\n")},
        {"name.h", .text = kiln_span_of("#error the second of that name\n")},
        {"deep/er.h", .text = kiln_span_of("#include \"../up.h\"\n#warning here\n")},
        {"./up.h", .text = kiln_span_of("#define NAME found\n")},
    };
    const struct kiln_build_result *object = submit((struct kiln_build_request){
        .action = KILN_ACTION_COMPILE,
        .options = "-I inc",
        .source = kiln_span_of("#include \"name.h\"\nkernel void NAME() {}\n"),
        .headers = headers,
        .header_count = KILN_COUNT(headers),
    });
    kernel_named(code_of(link_with("", object)), "found");
    ck_assert_contains(log_of(object), "\ndeep/er.h:2:2: warning");
    ck_assert_uint_eq(object->includes.count, 0);
}
END_TEST

START_TEST(more_headers_than_descriptors_can_be_embedded)
{
    enum { COUNT = 1500 };
    static struct kiln_header headers[COUNT];
    struct kiln_text source = {0};
    for (int i = 0; i < COUNT; i++) {
        headers[i] = (struct kiln_header){test_format("h%d.h", i), .text = kiln_span_of("+ 1")};
        kiln_text_printf(&source, "%s\n#include \"h%d.h\"\n", i ? "" : "constant int sum = 0", i);
    }
    kiln_text_add(&source, ";");
    ck_assert_int_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){1024, 4096}), 0);
    succeeded(submit((struct kiln_build_request){
        .action = KILN_ACTION_COMPILE, .source = kiln_text_span(&source), .headers = headers, .header_count = COUNT}));
    kiln_text_finish(&source);
}
END_TEST

START_TEST(inputs_that_do_not_fit_are_refused)
{
    const struct kiln_build_result *other_gpu = submit((struct kiln_build_request){
        .action = KILN_ACTION_COMPILE, .target = target_id("gfx900"), .source = kiln_span_of(CALLEE)});
    const struct kiln_build_result *caller = compile("-mxnack", CALLER);
    assert_refused(link_with("", caller, other_gpu), KILN_BUILD_FAILED, "compiled for gfx900, not for gfx906");
    assert_refused(link_with("", caller, compile("-mno-xnack", CALLEE)), KILN_BUILD_FAILED, "xnack-, not for");
    assert_refused(link_with("", caller, compile("-mcode-object-version=5", CALLEE)), KILN_BUILD_FAILED, "4 and 5");
    assert_refused(link_with("", caller, build("", ONE_LINE)), KILN_BUILD_FAILED, "input 2");
    ck_assert_int_eq(code_of(link_with("", caller, compile("", CALLEE)))->target.xnack, KILN_MODE_ON);
}
END_TEST

START_TEST(any_damage_is_noticed)
{
    struct kiln_text object = succeeded(compile("", CALLEE))->binary;
    enum kiln_binary_type type;
    struct kiln_target_id target;
    uint64_t seed = 2;
    for (int round = 0; round < 300; round++) {
        size_t at = test_random(&seed) % object.size;
        ck_assert(!kiln_linkable_identify((struct kiln_span){object.data, at}, &type, &target, NULL));
        object.data[at] ^= 0x10;
        ck_assert(!kiln_linkable_identify(kiln_text_span(&object), &type, &target, NULL));
        object.data[at] ^= 0x10;
    }
}
END_TEST

/* The samples are CALLER and CALLEE as format 1 stores them, compiled by clang 15. They are never made again. */
START_TEST(stored_binaries_still_link)
{
    struct kiln_build_result object = {0}, library = {.type = KILN_BINARY_LIBRARY};
    object.binary.data = (char *)test_read(SAMPLES "/format1.object", &object.binary.size);
    library.binary.data = (char *)test_read(SAMPLES "/format1.library", &library.binary.size);
    ck_assert_int_eq(type_of(&library), KILN_BINARY_LIBRARY);
    const struct kiln_build_result *program = link_with("", &object, &library);
    kernel_named(code_of(program), "k");
    ck_assert_str_eq(log_of(program), "");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("linking");
    TCase *tests = add_case(suite, "linking");
    tcase_add_test(tests, objects_link_directly_or_through_libraries);
    tcase_add_test(tests, a_function_that_no_kernel_reaches_is_not_compiled);
    tcase_add_test(tests, a_stored_object_keeps_its_promise_of_uniform_groups);
    tcase_add_test(tests, missing_and_repeated_definitions_are_named);
    tcase_add_loop_test(tests, units_share_inline_functions_kernels_and_printf, 0, KILN_COUNT(levels));
    tcase_add_loop_test(tests, units_share_functions_that_are_inline_and_noinline, 0, KILN_COUNT(levels));
    tcase_add_test(tests, embedded_headers_come_before_folders);
    tcase_add_test(tests, more_headers_than_descriptors_can_be_embedded);
    tcase_add_test(tests, inputs_that_do_not_fit_are_refused);
    tcase_add_test(tests, any_damage_is_noticed);
    tcase_add_test(tests, stored_binaries_still_link);
    return suite;
}
