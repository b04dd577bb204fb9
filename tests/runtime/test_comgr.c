/* Code objects from and for AMD's compiler library. The tests have a program to themselves, as it brings an LLVM. */
#include <amd_comgr.h>

#include "bench/compile/comgr.h"
#include "tests/runtime/fixtures.h"
#include "tests/support/ballast.h"

#define expect_comgr(call) expect(AMD_COMGR_STATUS_SUCCESS, call)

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

static size_t length_of(amd_comgr_metadata_node_t map, const char *key)
{
    amd_comgr_metadata_node_t list;
    size_t length = 0;
    expect_comgr(amd_comgr_metadata_lookup(map, key, &list));
    expect_comgr(amd_comgr_get_metadata_list_size(list, &length));
    return length;
}

/* AMD's runtime learns of the kernels and the formats in this way. */
START_TEST(comgr_reads_a_divided_program)
{
    static const char source[] = WITH_BALLAST "kernel void k(int n) { BALLAST printf(\"k %d\\n\", n); }"
                                              "kernel void l(global int *n) { BALLAST *n = 1; }"
                                              "kernel void m(int n) { BALLAST printf(\"m %d\\n\", n); }";
    forget_settings();
    capture_log();
    struct kiln_span binary = binary_of(built(context_for("gfx906"), source, "-kcache-disable"), 0);
    ck_assert_contains(captured_log(), "built in 3 parts");

    amd_comgr_data_t data;
    amd_comgr_metadata_node_t metadata;
    expect_comgr(amd_comgr_create_data(AMD_COMGR_DATA_KIND_EXECUTABLE, &data));
    expect_comgr(amd_comgr_set_data(data, binary.size, binary.data));
    expect_comgr(amd_comgr_get_data_metadata(data, &metadata));
    ck_assert_uint_eq(length_of(metadata, "amdhsa.kernels"), 3);
    ck_assert_uint_eq(length_of(metadata, "amdhsa.printf"), 2);
    for (const char *name = "klm"; *name; name++)
        expect_comgr(amd_comgr_symbol_lookup(data, test_format("%c.kd", *name), &(amd_comgr_symbol_t){0}));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("comgr");
    test_add_case(suite, "binaries", takes_a_code_object_from_comgr, comgr_reads_a_divided_program);
    return suite;
}
