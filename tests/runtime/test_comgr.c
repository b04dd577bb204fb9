/* A code object from AMD's own compiler library. The test has a program to itself, since comgr brings an LLVM. */
#include "bench/compile/comgr.h"
#include "tests/runtime/fixtures.h"

START_TEST(takes_a_code_object_from_comgr)
{
    static const char source[] = "kernel void k(global float *out, local float *shared, read_only image2d_t image) {\n"
                                 "    out[get_global_id(0)] = sin(*shared) + read_imagef(image, (int2)0).x;\n"
                                 "}\n";
    struct kiln_text binary = {0};
    ck_assert(comgr_build(kiln_span_of(source), &(struct kiln_strings){0}, &binary));

    forget_settings();
    cl_context context = context_for("gfx906");
    cl_program program = clCreateProgramWithBinary(context, 1, devices_of(context).items, &binary.size,
                                                   &(const unsigned char *){(void *)binary.data}, NULL, NULL);
    ck_assert_msg(program, "%s", notices);
    expect_ok(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_uint count = 0;
    expect_ok(clGetKernelInfo(clCreateKernel(program, "k", NULL), CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL));
    ck_assert_uint_eq(count, 3);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("comgr");
    test_add_case(suite, "binaries", takes_a_code_object_from_comgr);
    return suite;
}
