/* Section 4.4: contexts. */
#include "cts-subset/cases/spec.h"

#define PLATFORM_AND(...) ((cl_context_properties[]){CL_CONTEXT_PLATFORM, (cl_context_properties)platform, __VA_ARGS__})

START_TEST(knows_its_devices)
{
    ck_assert_uint_eq(query(cl_uint, clGetContextInfo, context, CL_CONTEXT_NUM_DEVICES), 1);
    ck_assert_ptr_eq(query(cl_device_id, clGetContextInfo, context, CL_CONTEXT_DEVICES), device);
    expect(CL_INVALID_VALUE, clGetContextInfo(context, NO_SUCH_QUERY, 0, NULL, &(size_t){0}));
    expect(CL_INVALID_VALUE, clGetContextInfo(context, CL_CONTEXT_DEVICES, 1, &(cl_device_id){0}, NULL));
}
END_TEST

START_TEST(gives_back_its_properties)
{
    cl_context_properties answer[8];
    size_t size = 1;
    expect_ok(clGetContextInfo(context, CL_CONTEXT_PROPERTIES, sizeof answer, answer, &size));
    ck_assert_uint_eq(size, 0);

    cl_context other = clCreateContext(PLATFORM_AND(0), 1, &device, NULL, NULL, NULL);
    expect_ok(clGetContextInfo(other, CL_CONTEXT_PROPERTIES, sizeof answer, answer, &size));
    ck_assert_uint_eq(size, 3 * sizeof *answer);
    ck_assert(memcmp(answer, PLATFORM_AND(0), size) == 0);
    expect_ok(clReleaseContext(other));
}
END_TEST

START_TEST(is_made_from_a_type)
{
    cl_int code = 1;
    cl_context other = clCreateContextFromType(PLATFORM_AND(0), CL_DEVICE_TYPE_ALL, NULL, NULL, &code);
    expect_ok(code);
    cl_uint count = 0;
    expect_ok(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, &count));
    ck_assert_uint_eq(query(cl_uint, clGetContextInfo, other, CL_CONTEXT_NUM_DEVICES), count);
    expect_ok(clReleaseContext(other));
}
END_TEST

START_TEST(takes_a_repeated_device_once)
{
    cl_context other = clCreateContext(NULL, 2, (cl_device_id[]){device, device}, NULL, NULL, NULL);
    ck_assert_uint_eq(query(cl_uint, clGetContextInfo, other, CL_CONTEXT_NUM_DEVICES), 1);
    expect_ok(clReleaseContext(other));
}
END_TEST

START_TEST(refuses_bad_arguments)
{
    expect_refusal(CL_INVALID_VALUE, clCreateContext, PLATFORM_AND(0), 0, &device, NULL, NULL);
    expect_refusal(CL_INVALID_VALUE, clCreateContext, PLATFORM_AND(0), 1, NULL, NULL, NULL);
    expect_refusal(CL_INVALID_VALUE, clCreateContext, NULL, 1, &device, NULL, &device);
    expect_refusal(CL_INVALID_DEVICE, clCreateContext, NULL, 2, (cl_device_id[]){device, NULL}, NULL, NULL);
}
END_TEST

START_TEST(refuses_bad_properties)
{
    expect_refusal(CL_INVALID_PROPERTY, clCreateContext, PLATFORM_AND(NO_SUCH_QUERY, 1, 0), 1, &device, NULL, NULL);
    expect_refusal(CL_INVALID_PROPERTY, clCreateContext,
                   PLATFORM_AND(CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0), 1, &device, NULL, NULL);
}
END_TEST

START_TEST(counts_references)
{
    expect_ok(clRetainContext(context));
    ck_assert_uint_eq(query(cl_uint, clGetContextInfo, context, CL_CONTEXT_REFERENCE_COUNT), 2);
    expect_ok(clReleaseContext(context));
    ck_assert_uint_eq(query(cl_uint, clGetContextInfo, context, CL_CONTEXT_REFERENCE_COUNT), 1);
}
END_TEST

static char destructions[4];

static void CL_CALLBACK note_destruction(cl_context destroyed, void *letter)
{
    (void)destroyed;
    destructions[strlen(destructions)] = *(const char *)letter;
}

START_TEST(calls_destructors_newest_first_when_its_last_child_goes)
{
    need_opencl_3();
    cl_context other = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    expect_ok(clSetContextDestructorCallback(other, note_destruction, "a"));
    expect_ok(clSetContextDestructorCallback(other, note_destruction, "b"));
    expect(CL_INVALID_VALUE, clSetContextDestructorCallback(other, NULL, NULL));
    cl_program child = clCreateProgramWithSource(other, 1, &(const char *){"int x;"}, NULL, NULL);

    expect_ok(clReleaseContext(other));
    ck_assert_str_eq(destructions, "");
    expect_ok(clReleaseProgram(child));
    ck_assert_str_eq(destructions, "ba");
}
END_TEST

SPEC_CASES(context, knows_its_devices, gives_back_its_properties, is_made_from_a_type, takes_a_repeated_device_once,
           refuses_bad_arguments, refuses_bad_properties, counts_references,
           calls_destructors_newest_first_when_its_last_child_goes)
