/* Section 5.8, "Separate Compilation and Linking of Programs". */
#include "cts-subset/cases/spec.h"

static const char caller[] = "int twice(int); kernel void k(global int *out) { *out = twice(21); }";
static const char callee[] = "int twice(int x) { return 2 * x; }";

static cl_program_binary_type type_of(cl_program program)
{
    return build_info(cl_program_binary_type, program, CL_PROGRAM_BINARY_TYPE);
}

START_TEST(gives_each_type_of_binary)
{
    cl_program object = compiled(callee);
    expect(CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, type_of(object));
    cl_program library = linked("-create-library", object);
    expect(CL_PROGRAM_BINARY_TYPE_LIBRARY, type_of(library));
    cl_program executable = linked(NULL, compiled(caller), library);
    expect(CL_PROGRAM_BINARY_TYPE_EXECUTABLE, type_of(executable));
    expect(CL_BUILD_SUCCESS, build_info(cl_build_status, executable, CL_PROGRAM_BUILD_STATUS));
    kernel_of(executable, "k");
}
END_TEST

START_TEST(keeps_each_type_through_a_round_trip)
{
    cl_program object = reloaded(compiled(caller));
    cl_program library = reloaded(linked("-create-library", compiled(callee)));
    expect(CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, type_of(object));
    expect(CL_PROGRAM_BINARY_TYPE_LIBRARY, type_of(library));
    kernel_of(linked(NULL, object, library), "k");
}
END_TEST

START_TEST(runs_a_call_between_programs)
{
    expect(42, result_of(linked(NULL, compiled(caller), compiled(callee))));
}
END_TEST

START_TEST(finds_embedded_headers_and_takes_the_first_of_a_name)
{
    cl_program program = from_source("#include <outer.h>\nkernel void k(global int *out) { *out = VALUE; }");
    const char *names[] = {"outer.h", "folder/inner.h", "outer.h"};
    const cl_program headers[] = {from_source("#include \"folder/inner.h\"\n"), from_source("#define VALUE 7\n"),
                                  from_source("#error the second of that name\n")};
    expect_ok(clCompileProgram(program, 0, NULL, NULL, 3, headers, names, NULL, NULL));
}
END_TEST

START_TEST(reports_a_failed_compile)
{
    cl_program program = from_source("#include \"absent.h\"\n");
    expect(CL_COMPILE_PROGRAM_FAILURE, clCompileProgram(program, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    expect(CL_BUILD_ERROR, build_info(cl_build_status, program, CL_PROGRAM_BUILD_STATUS));
    ck_assert_ptr_nonnull(strstr(log_of(program), "absent.h"));
}
END_TEST

START_TEST(reports_an_undefined_function)
{
    link_programs(CL_LINK_PROGRAM_FAILURE, NULL, 1, &(cl_program){compiled(caller)});
}
END_TEST

START_TEST(refuses_bad_compile_arguments)
{
    cl_program program = from_source(callee);
    expect(CL_INVALID_VALUE, clCompileProgram(program, 0, NULL, NULL, 0, NULL, NULL, NULL, &program));
    expect(CL_INVALID_COMPILER_OPTIONS,
           clCompileProgram(program, 0, NULL, "-no-such-option", 0, NULL, NULL, NULL, NULL));
}
END_TEST

START_TEST(refuses_bad_link_arguments)
{
    cl_program object = compiled(callee);
    link_programs(CL_INVALID_VALUE, NULL, 0, &object);
    link_programs(CL_INVALID_VALUE, NULL, 1, NULL);
    link_programs(CL_INVALID_LINKER_OPTIONS, "-no-such-option", 1, &object);
    link_programs(CL_INVALID_OPERATION, NULL, 2, (cl_program[]){object, from_source(caller)});
}
END_TEST

SPEC_CASES(link, gives_each_type_of_binary, keeps_each_type_through_a_round_trip, runs_a_call_between_programs,
           finds_embedded_headers_and_takes_the_first_of_a_name, reports_a_failed_compile,
           reports_an_undefined_function, refuses_bad_compile_arguments, refuses_bad_link_arguments)
