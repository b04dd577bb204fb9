/* Section 5.9: making and querying kernels. */
#include "cts-subset/cases/spec.h"

static const char pair[] = "kernel void one(global int *p) {} kernel void two(int a, float b) {}";

#define group_info(type, kernel, name) query(type, clGetKernelWorkGroupInfo, kernel, device, name)

START_TEST(describes_itself)
{
    cl_program program = built(pair, NULL);
    cl_kernel kernel = kernel_of(program, "two");
    ck_assert_str_eq(query_string(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME), "two");
    ck_assert_uint_eq(query(cl_uint, clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS), 2);
    ck_assert_uint_eq(query(cl_uint, clGetKernelInfo, kernel, CL_KERNEL_REFERENCE_COUNT), 1);
    ck_assert_ptr_eq(query(cl_context, clGetKernelInfo, kernel, CL_KERNEL_CONTEXT), context);
    ck_assert_ptr_eq(query(cl_program, clGetKernelInfo, kernel, CL_KERNEL_PROGRAM), program);
    expect(CL_INVALID_VALUE, clGetKernelInfo(kernel, NO_SUCH_QUERY, 0, NULL, &(size_t){0}));
}
END_TEST

START_TEST(must_be_named)
{
    cl_program program = built(pair, NULL);
    expect_refusal(CL_INVALID_KERNEL_NAME, clCreateKernel, program, "on");
    expect_refusal(CL_INVALID_VALUE, clCreateKernel, program, NULL);
}
END_TEST

START_TEST(are_made_all_at_once)
{
    cl_program program = built(pair, NULL);
    cl_kernel kernels[2];
    cl_uint count = 0;
    expect_ok(clCreateKernelsInProgram(program, 0, NULL, &count));
    ck_assert_uint_eq(count, 2);
    expect(CL_INVALID_VALUE, clCreateKernelsInProgram(program, 1, kernels, NULL));
    expect_ok(clCreateKernelsInProgram(program, 2, kernels, NULL));
    ck_assert_str_ne(query_string(clGetKernelInfo, kernels[0], CL_KERNEL_FUNCTION_NAME),
                     query_string(clGetKernelInfo, kernels[1], CL_KERNEL_FUNCTION_NAME));
    expect_ok(clReleaseKernel(kernels[0]));
    expect_ok(clReleaseKernel(kernels[1]));
}
END_TEST

START_TEST(outlives_its_program_and_its_original)
{
    need_opencl_3();
    cl_program program = clCreateProgramWithSource(context, 1, &(const char *){pair}, NULL, NULL);
    expect_ok(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel original = clCreateKernel(program, "one", NULL);
    expect_ok(clReleaseProgram(program));
    cl_kernel clone = clCloneKernel(original, NULL);
    expect_ok(clReleaseKernel(original));
    ck_assert_str_eq(query_string(clGetKernelInfo, clone, CL_KERNEL_FUNCTION_NAME), "one");
    expect_ok(clReleaseKernel(clone));
}
END_TEST

struct argument {
    const char *declaration, *type_name;
    cl_kernel_arg_address_qualifier space;
    cl_kernel_arg_access_qualifier access;
    cl_kernel_arg_type_qualifier qualifiers;
};
#define ARGUMENT(declaration, type_name, space, access, qualifiers)                                                    \
    {declaration, type_name, CL_KERNEL_ARG_ADDRESS_##space, CL_KERNEL_ARG_ACCESS_##access, qualifiers}

static void check_arguments(const struct argument *arguments, cl_uint count)
{
    const char *list = "";
    for (cl_uint i = 0; i < count; i++)
        list = format("%s%s%s a%u", list, i ? ", " : "", arguments[i].declaration, i);
    const char *source = format("typedef struct { int x, y; } point; kernel void k(%s) {}", list);
    cl_kernel kernel = kernel_of(built(source, "-cl-kernel-arg-info"), "k");

    for (cl_uint i = 0; i < count; i++) {
        const struct argument *argument = &arguments[i];
        ck_assert_str_eq(query_string(clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_NAME), format("a%u", i));
        ck_assert_str_eq(query_string(clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_TYPE_NAME), argument->type_name);
        ck_assert_uint_eq(query(cl_uint, clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER),
                          argument->space);
        ck_assert_uint_eq(query(cl_uint, clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_ACCESS_QUALIFIER),
                          argument->access);
        ck_assert_uint_eq(query(cl_bitfield, clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_TYPE_QUALIFIER),
                          argument->qualifiers);
    }
    expect(CL_INVALID_ARG_INDEX, clGetKernelArgInfo(kernel, count, CL_KERNEL_ARG_NAME, 0, NULL, &(size_t){0}));
    expect(CL_INVALID_VALUE, clGetKernelArgInfo(kernel, 0, NO_SUCH_QUERY, 0, NULL, &(size_t){0}));
}

START_TEST(describes_its_arguments)
{
    static const struct argument arguments[] = {
        ARGUMENT("const unsigned int", "uint", PRIVATE, NONE, 0),
        ARGUMENT("point", "point", PRIVATE, NONE, 0),
        ARGUMENT("global float4 *", "float4*", GLOBAL, NONE, 0),
        ARGUMENT("global const char *restrict", "char*", GLOBAL, NONE,
                 CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT),
        ARGUMENT("constant point *", "point*", CONSTANT, NONE, CL_KERNEL_ARG_TYPE_CONST),
        ARGUMENT("local volatile long *", "long*", LOCAL, NONE, CL_KERNEL_ARG_TYPE_VOLATILE),
    };
    check_arguments(arguments, KILN_COUNT(arguments));
}
END_TEST

START_TEST(describes_its_image_arguments)
{
    static const struct argument arguments[] = {
        ARGUMENT("image3d_t", "image3d_t", GLOBAL, READ_ONLY, 0),
        ARGUMENT("write_only image2d_t", "image2d_t", GLOBAL, WRITE_ONLY, 0),
        ARGUMENT("sampler_t", "sampler_t", PRIVATE, NONE, 0),
    };
    if (!device_info(cl_bool, CL_DEVICE_IMAGE_SUPPORT))
        skip("the device has no images");
    check_arguments(arguments, KILN_COUNT(arguments));
}
END_TEST

START_TEST(gives_its_required_group)
{
    cl_program program = built("kernel __attribute__((reqd_work_group_size(4, 2, 1))) void fixed() {}"
                               "kernel void open() {}",
                               NULL);
    cl_kernel fixed = kernel_of(program, "fixed"), open = kernel_of(program, "open");
    size_t group[3];
    expect_ok(clGetKernelWorkGroupInfo(fixed, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof group, group, NULL));
    ck_assert(group[0] == 4 && group[1] == 2 && group[2] == 1);
    expect_ok(clGetKernelWorkGroupInfo(open, NULL, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof group, group, NULL));
    ck_assert(group[0] == 0 && group[1] == 0 && group[2] == 0);
    ck_assert_ptr_nonnull(strstr(query_string(clGetKernelInfo, fixed, CL_KERNEL_ATTRIBUTES), "reqd_work_group_size("));

    size_t largest = group_info(size_t, open, CL_KERNEL_WORK_GROUP_SIZE);
    ck_assert(largest >= 1 && largest <= device_info(size_t, CL_DEVICE_MAX_WORK_GROUP_SIZE));
    ck_assert_uint_ge(group_info(size_t, open, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE), 1);
    expect(CL_INVALID_VALUE,
           clGetKernelWorkGroupInfo(open, device, CL_KERNEL_GLOBAL_WORK_SIZE, sizeof group, group, NULL));
}
END_TEST

START_TEST(counts_local_memory_with_its_arguments)
{
    cl_kernel kernel = kernel_of(built("kernel void k(global int *out, local int *more) {"
                                       "    local int own[256];"
                                       "    own[get_local_id(0)] = more[1];"
                                       "    barrier(CLK_LOCAL_MEM_FENCE);"
                                       "    *out = own[*out]; }",
                                       NULL),
                                 "k");
    ck_assert_uint_ge(group_info(cl_ulong, kernel, CL_KERNEL_LOCAL_MEM_SIZE), 1024);
    expect_ok(clSetKernelArg(kernel, 1, 4096, NULL));
    ck_assert_uint_ge(group_info(cl_ulong, kernel, CL_KERNEL_LOCAL_MEM_SIZE), 1024 + 4096);
}
END_TEST

START_TEST(divides_groups_into_sub_groups)
{
    need_opencl_3();
    if (!device_info(cl_uint, CL_DEVICE_MAX_NUM_SUB_GROUPS))
        skip("the device has no sub-groups");
    cl_kernel kernel = kernel_of(built(pair, NULL), "one");
#define sub_group_info(name, input)                                                                                    \
    query(size_t, clGetKernelSubGroupInfo, kernel, device, name, sizeof(input), &(input))
    size_t items = group_info(size_t, kernel, CL_KERNEL_WORK_GROUP_SIZE), too_many = items + 1;
    size_t width = sub_group_info(CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, items);
    size_t count = sub_group_info(CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, items);
    ck_assert_uint_eq(count, KILN_DIVIDE_UP(items, width));
    ck_assert_uint_eq(sub_group_info(CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, count), count * width);
    ck_assert_uint_eq(sub_group_info(CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, too_many), 0);
    expect(CL_INVALID_VALUE, clGetKernelSubGroupInfo(kernel, device, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 0, NULL,
                                                     sizeof count, &count, NULL));
}
END_TEST

SPEC_CASES(kernel, describes_itself, must_be_named, are_made_all_at_once, outlives_its_program_and_its_original,
           describes_its_arguments, describes_its_image_arguments, gives_its_required_group,
           counts_local_memory_with_its_arguments, divides_groups_into_sub_groups)
