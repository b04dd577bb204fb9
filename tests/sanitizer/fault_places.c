/* A fault names its place in the source, however the program came to be. The sanitizer is off. */
#include <stdlib.h>
#include <unistd.h>

#include "os/environment.h"
#include "os/file.h"
#include "tests/execution/fixture.h"

static const char through_a_call[] = "void put(global int *to, int i) {\n"
                                     "    to[i] = 1;\n"
                                     "}\n"
                                     "kernel void k(global int *out) {\n"
                                     "    put(out, get_global_id(0));\n"
                                     "}\n";

/* Gives the line that is quoted for `kiln run`, with all before it. */
static const char *overrun(cl_kernel kernel)
{
    kiln_environment_set("KILN_EMU_FAULT_FILE", test_path("fault"));
    SET_ARGUMENT(kernel, 0, cl_mem, make_buffer(0, 16, NULL));
    cl_event event;
    launch(queue, kernel, 5, &event);
    EXPECT(CL_OUT_OF_RESOURCES, finish_and_see(event));
    return test_read(test_path("fault"), NULL);
}

static const char *const options[] = {"", "-g", "-cl-opt-disable", "-cl-std=CL2.0 -O1"};

START_TEST(it_is_traced_through_calls)
{
    const char *report = overrun(make_kernel(through_a_call, options[_i]));
    ck_assert_contains(last_reason, " (<source>:2:11, called from <source>:5:5); ");
    ck_assert_contains(report, "\n      2 |     to[i] = 1;\n        |           ^");
}
END_TEST

/* First there is no such file. Then the directive is in it, so that its lines are one off. */
START_TEST(a_source_that_names_itself_is_quoted)
{
    const char *source = test_format("#line 1 \"blur.cl\"\r\n%s", through_a_call);
    test_write(_i ? "blur.cl" : "other.cl", source);
    ck_assert_int_eq(chdir(test_path("")), 0);
    ck_assert_contains(overrun(make_kernel(source, "")), "\n      2 |     to[i] = 1;\n");
    ck_assert_contains(last_reason, " (blur.cl:2:11, called from blur.cl:5:5); ");
}
END_TEST

START_TEST(a_built_in_stands_at_its_call)
{
    overrun(make_kernel("kernel void k(global float *out) {\n"
                        "    size_t i = get_global_id(0);\n"
                        "    vstore_half4_rtz((float4)(i), i, (global half *)out);\n"
                        "}",
                        options[_i]));
    ck_assert_contains(last_reason, " (<source>:3:5); ");
}
END_TEST

START_TEST(a_header_is_found_after_the_program_has_left_its_folder)
{
    test_write("sub folder/put.h",
               "\xef\xbb\xbf// A header\r\nvoid put(global int *to, int i)\r\n{\r\n\tto[i] = 1;\r\n}\r\n");
    ck_assert_int_eq(chdir(test_path("")), 0);
    cl_kernel kernel = make_kernel("#include \"put.h\"\nkernel void k(global int *out) { put(out, get_global_id(0)); }",
                                   "-I \"sub folder\"");
    ck_assert_int_eq(chdir("/"), 0);
    ck_assert_contains(overrun(kernel), "      4 |  to[i] = 1;\n        |        ^");
    ck_assert_contains(last_reason, " (sub folder/put.h:4:8, called from <source>:2:34); ");
}
END_TEST

START_TEST(an_edited_header_gives_no_wrong_line)
{
    const char *header = test_write("put.h", "void put(global int *to, int i) { to[i] = 1; }");
    cl_kernel kernel = make_kernel(
        test_format("#include \"%s\"\nkernel void k(global int *out) { put(out, get_global_id(0)); }", header), NULL);
    test_write("put.h", "\nvoid put(global int *to, int i) { to[i] = to[3 * i] / i; }");
    overrun(kernel);
    ck_assert_lacks(last_reason, "<source>");
}
END_TEST

static const char *units[] = {
    "void put(global int *to, int i);\nkernel void k(global int *out) {\n    put(out, get_global_id(0));\n}",
    "\n\n\nvoid put(global int *to, int i) { to[i] = 1; }"};

START_TEST(the_sources_of_a_link_are_numbered)
{
    cl_program objects[2];
    for (size_t i = 0; i < 2; i++) {
        objects[i] = clCreateProgramWithSource(context, 1, &units[i], NULL, NULL);
        OK(clCompileProgram(objects[i], 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    }
    cl_program program = clLinkProgram(context, 0, NULL, NULL, 2, objects, NULL, NULL, NULL);
    cl_kernel kernel = KEEP(kernel, clCreateKernel(program, "k", NULL));
    OK(clReleaseProgram(program) | clReleaseProgram(objects[0]) | clReleaseProgram(objects[1]));
    ck_assert_contains(overrun(kernel), "      4 | void put(");
    ck_assert_contains(last_reason, "<source 2>:4:41, called from <source 1>:3:5");
}
END_TEST

START_TEST(a_binary_has_lines_if_it_was_built_with_them)
{
    overrun(link_and_store(units, (const char *[]){"-g", "-g"}));
    ck_assert_contains(last_reason, "<source>:4:41, called from <source>:3:5");
}
END_TEST

START_TEST(a_binary_without_lines_has_offsets)
{
    ck_assert_contains(overrun(link_and_store(units, (const char *[]){"", ""})), "built without -g");
    ck_assert_lacks(last_reason, "<source>");
    ck_assert_contains(last_reason, "at entry+0x");
}
END_TEST

START_TEST(a_null_pointer_is_called_that)
{
    cl_kernel kernel = make_kernel("kernel void k(global int *out, int i) { out[i] = 1; }", NULL);
    OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), NULL));
    SET_ARGUMENT(kernel, 1, cl_int, _i ? -1000000 : 3);
    cl_event event;
    launch(queue, kernel, 1, &event);
    EXPECT(CL_OUT_OF_RESOURCES, finish_and_see(event));
    ck_assert_contains(last_reason, "through a null pointer, and argument 0 (out) is null");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("fault places");
    TCase *tests = add_case(suite, "places", NULL);
    tcase_add_loop_test(tests, it_is_traced_through_calls, 0, KILN_COUNT(options));
    tcase_add_loop_test(tests, a_built_in_stands_at_its_call, 0, KILN_COUNT(options));
    tcase_add_test(tests, a_header_is_found_after_the_program_has_left_its_folder);
    tcase_add_loop_test(tests, a_source_that_names_itself_is_quoted, 0, 2);
    tcase_add_test(tests, an_edited_header_gives_no_wrong_line);
    tcase_add_test(tests, the_sources_of_a_link_are_numbered);
    tcase_add_test(tests, a_binary_has_lines_if_it_was_built_with_them);
    tcase_add_test(tests, a_binary_without_lines_has_offsets);
    tcase_add_loop_test(tests, a_null_pointer_is_called_that, 0, 2);
    return suite;
}
