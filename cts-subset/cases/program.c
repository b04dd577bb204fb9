/* Section 5.8: making, building and querying programs. */
#include <sched.h>
#include <stdatomic.h>

#include "cts-subset/cases/spec.h"

static const char source[] = "kernel void k(global int *out) { *out = 42; }";

START_TEST(joins_its_source_strings)
{
    const char *parts[] = {"kernel void a() {}", "kernel void b() {} and no more", "\n"};
    const size_t lengths[] = {0, strlen("kernel void b() {}"), 0};
    cl_program program = clCreateProgramWithSource(context, 3, parts, lengths, NULL);
    ck_assert_str_eq(query_string(clGetProgramInfo, program, CL_PROGRAM_SOURCE),
                     "kernel void a() {}kernel void b() {}\n");
    expect_ok(clReleaseProgram(program));
}
END_TEST

START_TEST(refuses_missing_source)
{
    expect_refusal(CL_INVALID_VALUE, clCreateProgramWithSource, context, 0, &(const char *){source}, NULL);
    expect_refusal(CL_INVALID_VALUE, clCreateProgramWithSource, context, 2, (const char *[]){source, NULL}, NULL);
}
END_TEST

START_TEST(is_empty_until_it_is_built)
{
    cl_program program = from_source(source);
    ck_assert_ptr_eq(query(cl_context, clGetProgramInfo, program, CL_PROGRAM_CONTEXT), context);
    ck_assert_uint_eq(query(cl_uint, clGetProgramInfo, program, CL_PROGRAM_REFERENCE_COUNT), 1);
    ck_assert_uint_eq(query(cl_uint, clGetProgramInfo, program, CL_PROGRAM_NUM_DEVICES), 1);
    ck_assert_ptr_eq(query(cl_device_id, clGetProgramInfo, program, CL_PROGRAM_DEVICES), device);
    expect(CL_BUILD_NONE, build_info(cl_build_status, program, CL_PROGRAM_BUILD_STATUS));
    expect(CL_PROGRAM_BINARY_TYPE_NONE, build_info(cl_program_binary_type, program, CL_PROGRAM_BINARY_TYPE));
    expect(CL_INVALID_PROGRAM_EXECUTABLE, clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, 0, NULL, &(size_t){0}));
    expect_refusal(CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernel, program, "k");
}
END_TEST

START_TEST(records_a_good_build)
{
    cl_program program = built("kernel void one() {} void helper(void) {} kernel void two() {}", "-DA=1");
    expect(CL_BUILD_SUCCESS, build_info(cl_build_status, program, CL_PROGRAM_BUILD_STATUS));
    expect(CL_PROGRAM_BINARY_TYPE_EXECUTABLE, build_info(cl_program_binary_type, program, CL_PROGRAM_BINARY_TYPE));
    ck_assert_str_eq(query_string(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_OPTIONS), "-DA=1");
    ck_assert_uint_eq(query(size_t, clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS), 2);
    const char *names = query_string(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES);
    ck_assert(strcmp(names, "one;two") == 0 || strcmp(names, "two;one") == 0);
}
END_TEST

START_TEST(records_a_failed_build_and_builds_again)
{
    cl_program program = from_source("kernel void k(global int *out) { *out = missing_name; }");
    expect(CL_BUILD_PROGRAM_FAILURE, clBuildProgram(program, 1, &device, NULL, NULL, NULL));
    expect(CL_BUILD_ERROR, build_info(cl_build_status, program, CL_PROGRAM_BUILD_STATUS));
    ck_assert_ptr_nonnull(strstr(log_of(program), "missing_name"));
    expect_refusal(CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernel, program, "k");

    expect_ok(clBuildProgram(program, 1, &device, "-Dmissing_name=1", NULL, NULL));
    ck_assert_ptr_null(strstr(log_of(program), "missing_name"));
    kernel_of(program, "k");
}
END_TEST

START_TEST(refuses_bad_build_arguments)
{
    cl_program program = from_source(source);
    expect(CL_INVALID_VALUE, clBuildProgram(program, 1, NULL, NULL, NULL, NULL));
    expect(CL_INVALID_VALUE, clBuildProgram(program, 0, &device, NULL, NULL, NULL));
    expect(CL_INVALID_VALUE, clBuildProgram(program, 0, NULL, NULL, NULL, &program));
    expect(CL_INVALID_BUILD_OPTIONS, clBuildProgram(program, 0, NULL, "-no-such-option", NULL, NULL));
    expect(CL_INVALID_VALUE, clGetProgramInfo(program, NO_SUCH_QUERY, 0, NULL, &(size_t){0}));
    expect(CL_INVALID_VALUE, clGetProgramBuildInfo(program, device, NO_SUCH_QUERY, 0, NULL, &(size_t){0}));
    expect(CL_INVALID_DEVICE, clGetProgramBuildInfo(program, NULL, CL_PROGRAM_BUILD_LOG, 0, NULL, &(size_t){0}));
}
END_TEST

START_TEST(cannot_be_built_while_it_has_kernels)
{
    cl_program program = built(source, NULL);
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    expect(CL_INVALID_OPERATION, clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    expect_ok(clReleaseKernel(kernel));
    expect_ok(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
}
END_TEST

static void CL_CALLBACK note_status(cl_program program, void *out_status)
{
    cl_build_status status = CL_BUILD_IN_PROGRESS;
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, sizeof status, &status, NULL);
    atomic_store((atomic_int *)out_status, status);
}

static cl_build_status status_in_callback(const char *text)
{
    atomic_int status = CL_BUILD_NONE;
    cl_int code = clBuildProgram(from_source(text), 0, NULL, NULL, note_status, &status);
    ck_assert(code == CL_SUCCESS || code == CL_BUILD_PROGRAM_FAILURE);
    while (atomic_load(&status) == CL_BUILD_NONE)
        sched_yield();
    return status;
}

START_TEST(shows_its_status_to_the_callback)
{
    expect(CL_BUILD_SUCCESS, status_in_callback(source));
    expect(CL_BUILD_ERROR, status_in_callback("this is not OpenCL C"));
}
END_TEST

START_TEST(comes_back_from_its_binary)
{
    cl_program copy = reloaded(built(source, NULL));
    expect_ok(clBuildProgram(copy, 0, NULL, NULL, NULL, NULL));
    expect(CL_PROGRAM_BINARY_TYPE_EXECUTABLE, build_info(cl_program_binary_type, copy, CL_PROGRAM_BINARY_TYPE));
    ck_assert_uint_eq(query(cl_uint, clGetKernelInfo, kernel_of(copy, "k"), CL_KERNEL_NUM_ARGS), 1);
}
END_TEST

START_TEST(runs_from_a_binary_of_a_binary)
{
    cl_program copy = reloaded(built(source, NULL));
    expect_ok(clBuildProgram(copy, 0, NULL, NULL, NULL, NULL));
    copy = reloaded(copy);
    expect_ok(clBuildProgram(copy, 0, NULL, NULL, NULL, NULL));
    expect(42, result_of(copy));
}
END_TEST

START_TEST(refuses_bad_binaries)
{
    const unsigned char junk[64] = "no vendor's binary", *binary = junk;
    size_t size = sizeof junk;
    cl_int status = CL_SUCCESS;
    expect_refusal(CL_INVALID_BINARY, clCreateProgramWithBinary, context, 1, &device, &size, &binary, &status);
    expect(CL_INVALID_BINARY, status);
    expect_refusal(CL_INVALID_VALUE, clCreateProgramWithBinary, context, 0, &device, &size, &binary, NULL);
    expect_refusal(CL_INVALID_VALUE, clCreateProgramWithBinary, context, 1, NULL, &size, &binary, NULL);
    expect_refusal(CL_INVALID_VALUE, clCreateProgramWithBinary, context, 1, &device, NULL, &binary, NULL);
    expect_refusal(CL_INVALID_VALUE, clCreateProgramWithBinary, context, 1, &device, &(size_t){0}, &binary, NULL);
}
END_TEST

START_TEST(builds_after_the_compiler_is_unloaded)
{
    cl_program before = built(source, NULL);
    expect_ok(clUnloadPlatformCompiler(platform));
    kernel_of(before, "k");
    kernel_of(built(source, "-DAFTER"), "k");
}
END_TEST

SPEC_CASES(program, joins_its_source_strings, refuses_missing_source, is_empty_until_it_is_built, records_a_good_build,
           records_a_failed_build_and_builds_again, refuses_bad_build_arguments, cannot_be_built_while_it_has_kernels,
           shows_its_status_to_the_callback, comes_back_from_its_binary, runs_from_a_binary_of_a_binary,
           refuses_bad_binaries, builds_after_the_compiler_is_unloaded)
