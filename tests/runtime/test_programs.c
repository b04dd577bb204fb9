/* Programs for several offline devices, and the binaries that users bring. cts-subset/ has what any vendor must do. */
#include "amdgpu/object/bundle.h"
#include "amdgpu/object/code_object.h"
#include "tests/runtime/fixtures.h"

static const char source[] = "kernel void k(global int *out) { *out = 1; }";

static cl_context context;
static cl_device_id gfx900, gfx906;

static void set_up(void)
{
    forget_settings();
    context = context_for("gfx900,gfx906");
    gfx900 = devices_of(context).items[0];
    gfx906 = devices_of(context).items[1];
}

static void tear_down(void)
{
    expect_ok(clReleaseContext(context));
}

static cl_build_status status_of(cl_program program, cl_device_id device)
{
    cl_build_status status = 1;
    expect_ok(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, sizeof status, &status, NULL));
    return status;
}

static const char *target_of(struct kiln_span binary)
{
    struct kiln_reason reason = {""};
    struct kiln_code_object *code = kiln_code_object_read(binary, &reason);
    ck_assert_msg(code, "%s", reason.text);
    const char *name = code->target.target->name;
    kiln_code_object_free(code);
    return name;
}

static cl_program from_binary(cl_device_id device, struct kiln_span binary, cl_int expected)
{
    cl_int status = 1, code = 1;
    notices[0] = '\0';
    cl_program program = clCreateProgramWithBinary(context, 1, &device, &binary.size,
                                                   &(const unsigned char *){binary.data}, &status, &code);
    ck_assert_msg(code == expected && status == expected, "%d, %d: %s", code, status, notices);
    ck_assert_int_eq(program != NULL, expected == CL_SUCCESS);
    return program;
}

static cl_kernel load(cl_device_id device, struct kiln_span binary)
{
    cl_program program = from_binary(device, binary, CL_SUCCESS);
    expect_ok(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    expect_ok(clReleaseProgram(program));
    return kernel;
}

static cl_program compiled(cl_uint count, const cl_device_id *devices, const char *text)
{
    cl_program program = from_source(context, text);
    expect_ok(clCompileProgram(program, count, devices, NULL, 0, NULL, NULL, NULL, NULL));
    return program;
}

START_TEST(gives_each_device_a_code_object_that_loads_back)
{
    cl_program program = built(context, source, NULL);
    ck_assert_str_eq(target_of(binary_of(program, 0)), "gfx900");
    ck_assert_str_eq(target_of(binary_of(program, 1)), "gfx906");
    set("KILN_CLANG", "/nowhere/clang");
    expect_ok(clReleaseKernel(load(gfx906, binary_of(program, 1))));
    expect_ok(clReleaseProgram(program));
}
END_TEST

static const char *const languages[] = {"-cl-std=CL1.1", "-cl-std=CL1.2", "-cl-std=CL2.0", "-cl-std=CL3.0"};

START_TEST(builds_the_optional_features_in_each_language)
{
    cl_program program = from_source(context, "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                                              "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
                                              "kernel void k(read_only image2d_t from, write_only image2d_t to,\n"
                                              "              sampler_t sampler, global double *d, global half *h,\n"
                                              "              global int *count) {\n"
                                              "    write_imageui(to, (int2)0, read_imageui(from, sampler, (int2)0));\n"
                                              "    *d = sqrt(*d) + (double)(*h * *h) + atomic_inc(count);\n"
                                              "#if __OPENCL_C_VERSION__ >= 120\n"
                                              "    printf(\"%f\\n\", *d);\n"
                                              "#endif\n"
                                              "}\n");
    ck_assert_msg(!clBuildProgram(program, 1, &gfx900, languages[_i], NULL, NULL), "%s", notices);
    expect_ok(clReleaseKernel(load(gfx900, binary_of(program, 0))));
    expect_ok(clReleaseProgram(program));
}
END_TEST

START_TEST(keeps_a_status_and_a_log_for_each_device)
{
    cl_program program = from_source(context, "kernel void k() {}\n#ifdef __gfx900__\n#error not on this one\n#endif");
    expect(CL_BUILD_PROGRAM_FAILURE, clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    expect(CL_BUILD_ERROR, status_of(program, gfx900));
    ck_assert_contains(log_of(program, gfx900), ":3:2: error: not on this one");
    ck_assert_lacks(log_of(program, gfx900), "/tmp");
    ck_assert_contains(notices, "CL_BUILD_PROGRAM_FAILURE: gfx900: ");
    ck_assert_uint_eq(binary_of(program, 0).size, 0);
    expect(CL_BUILD_SUCCESS, status_of(program, gfx906));
    ck_assert_str_eq(log_of(program, gfx906), "");

    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    expect_ok(clGetKernelWorkGroupInfo(kernel, gfx906, CL_KERNEL_WORK_GROUP_SIZE, 0, NULL, NULL));
    expect(CL_INVALID_DEVICE, clGetKernelWorkGroupInfo(kernel, gfx900, CL_KERNEL_WORK_GROUP_SIZE, 0, NULL, NULL));
    expect(CL_INVALID_DEVICE, clGetKernelWorkGroupInfo(kernel, NULL, CL_KERNEL_WORK_GROUP_SIZE, 0, NULL, NULL));
    expect_ok(clReleaseKernel(kernel));
    expect_ok(clReleaseProgram(program));
}
END_TEST

START_TEST(has_no_kernel_whose_arguments_differ_by_device)
{
    cl_program program = from_source(context, "kernel void same() {} kernel void differs(TYPE x) {}");
    expect_ok(clBuildProgram(program, 1, &gfx900, "-DTYPE=int", NULL, NULL));
    expect(CL_BUILD_NONE, status_of(program, gfx906));
    expect_ok(clBuildProgram(program, 1, &gfx906, "-DTYPE=float", NULL, NULL));

    cl_int code = CL_SUCCESS;
    ck_assert_ptr_null(clCreateKernel(program, "differs", &code));
    expect(CL_INVALID_KERNEL_DEFINITION, code);
    char names[32];
    expect_ok(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof names, names, NULL));
    ck_assert_str_eq(names, "same");
    expect_ok(clReleaseProgram(program));
}
END_TEST

START_TEST(drops_nuls_from_the_source)
{
    const char *parts[] = {"kernel void", " k() {}"};
    const size_t lengths[] = {sizeof "kernel void", sizeof " k() {}"};
    cl_program program = clCreateProgramWithSource(context, 2, parts, lengths, NULL);
    char text[32];
    expect_ok(clGetProgramInfo(program, CL_PROGRAM_SOURCE, sizeof text, text, NULL));
    ck_assert_str_eq(text, "kernel void k() {}");
    expect_ok(clReleaseProgram(program));
}
END_TEST

START_TEST(names_what_is_missing_when_there_is_no_compiler)
{
    set("KILN_CLANG", "/nowhere/clang");
    cl_program program = from_source(context, source);
    expect(CL_COMPILER_NOT_AVAILABLE, clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    ck_assert_contains(log_of(program, gfx906), "/nowhere/clang");
    expect_ok(clReleaseProgram(program));
}
END_TEST

START_TEST(names_an_unknown_option_for_a_binary_too)
{
    cl_program original = built(context, source, NULL), copy = from_binary(gfx900, binary_of(original, 0), CL_SUCCESS);
    expect(CL_INVALID_BUILD_OPTIONS, clBuildProgram(copy, 0, NULL, "-fly", NULL, NULL));
    ck_assert_contains(log_of(copy, gfx900), "-fly");
    expect_ok(clBuildProgram(copy, 0, NULL, "-O2", NULL, NULL));
    expect_ok(clReleaseProgram(copy));
    expect_ok(clReleaseProgram(original));
}
END_TEST

START_TEST(refuses_a_binary_for_another_gpu_or_cut_short)
{
    cl_program program = _i ? compiled(0, NULL, source) : built(context, source, NULL);
    struct kiln_span binary = binary_of(program, 0);
    from_binary(gfx906, binary, CL_INVALID_BINARY);
    ck_assert_contains(notices, "the binary is for gfx900, and the device is gfx906");
    binary.size /= 2;
    from_binary(gfx900, binary, CL_INVALID_BINARY);
    ck_assert_contains(notices, "cut short");
    expect_ok(clReleaseProgram(program));
}
END_TEST

START_TEST(gives_each_binary_its_own_status)
{
    cl_program program = built(context, source, NULL);
    struct kiln_span binary = binary_of(program, 1);
    cl_int statuses[2] = {1, 1};
    ck_assert_ptr_null(clCreateProgramWithBinary(context, 2, devices_of(context).items,
                                                 (size_t[]){binary.size, binary.size},
                                                 (const unsigned char *[]){binary.data, binary.data}, statuses, NULL));
    expect(CL_INVALID_BINARY, statuses[0]);
    expect_ok(statuses[1]);
    expect_ok(clReleaseProgram(program));
}
END_TEST

START_TEST(takes_its_code_object_out_of_a_bundle)
{
    cl_program program = built(context, source, NULL);
    static struct kiln_bundle bundle = {.entries = {{.target = {"gfx906"}}}, .count = 1};
    bundle.entries[0].code = binary_of(program, 1);
    struct kiln_text file = {0};
    kiln_bundle_write(&bundle, &file);

    expect_ok(clReleaseKernel(load(gfx906, (struct kiln_span){file.data, file.size})));
    from_binary(gfx900, (struct kiln_span){file.data, file.size}, CL_INVALID_BINARY);
    ck_assert_contains(notices, "gfx900");
    ck_assert_contains(notices, "gfx906");
    kiln_text_finish(&file);
    expect_ok(clReleaseProgram(program));
}
END_TEST

START_TEST(takes_clangs_generic_code_only_where_it_computes_right)
{
    const char *output = test_path("k.co");
    test_expect_exit(0, test_run("clang-19", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx9-generic",
                                 "-mcode-object-version=6", "-nogpulib", test_write("k.cl", source), "-o", output));
    struct kiln_span binary;
    binary.data = test_read(output, &binary.size);

    forget_settings();
    context = context_for("gfx90c,gfx906:sramecc+,gfx908");
    expect_ok(clReleaseKernel(load(devices_of(context).items[0], binary)));
    from_binary(devices_of(context).items[1], binary, CL_INVALID_BINARY);
    ck_assert_contains(notices, "16-bit");
    from_binary(devices_of(context).items[2], binary, CL_INVALID_BINARY);
    tear_down();
}
END_TEST

START_TEST(takes_a_code_object_from_plain_clang)
{
    const char *output = test_path("k.co");
    const struct kiln_process_result *clang = test_run("clang-19", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx906",
                                                       "-nogpulib", test_write("k.cl", source), "-o", output);
    ck_assert_msg(clang->exit_code == 0, "%s", clang->errors);
    struct kiln_span binary;
    binary.data = test_read(output, &binary.size);

    cl_kernel kernel = load(gfx906, binary);
    expect(CL_KERNEL_ARG_INFO_NOT_AVAILABLE, clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME, 0, NULL, NULL));
    expect(CL_INVALID_ARG_INDEX, clGetKernelArgInfo(kernel, 1, CL_KERNEL_ARG_NAME, 0, NULL, NULL));
    expect_ok(clReleaseKernel(kernel));
}
END_TEST

/* Binaries for gfx906 as the first release wrote them. They are never made again. */
static const struct {
    const char *path;
    cl_program_binary_type type;
} samples[] = {
    {SAMPLES "/format1.object", CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT},
    {SAMPLES "/format1.library", CL_PROGRAM_BINARY_TYPE_LIBRARY},
    {SAMPLES "/v4.executable", CL_PROGRAM_BINARY_TYPE_EXECUTABLE},
};

START_TEST(opens_what_users_have_stored)
{
    struct kiln_span binary;
    binary.data = test_read(samples[_i].path, &binary.size);
    cl_program program = from_binary(gfx906, binary, CL_SUCCESS);
    cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
    expect_ok(clGetProgramBuildInfo(program, gfx906, CL_PROGRAM_BINARY_TYPE, sizeof type, &type, NULL));
    ck_assert_uint_eq(type, samples[_i].type);
    ck_assert_uint_eq(binary_of(program, 0).size, binary.size);
    ck_assert_mem_eq(binary_of(program, 0).data, binary.data, binary.size);
    if (type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
        expect_ok(clReleaseKernel(load(gfx906, binary)));
    expect_ok(clReleaseProgram(program));
}
END_TEST

START_TEST(sends_a_compiled_object_to_the_linker)
{
    cl_program object = compiled(1, &gfx900, source), copy = from_binary(gfx900, binary_of(object, 0), CL_SUCCESS);
    expect(CL_INVALID_BINARY, clBuildProgram(copy, 0, NULL, NULL, NULL, NULL));
    ck_assert_contains(log_of(copy, gfx900), "clLinkProgram");

    cl_program linked = clLinkProgram(context, 0, NULL, NULL, 1, &copy, NULL, NULL, NULL);
    ck_assert_str_eq(target_of(binary_of(linked, 0)), "gfx900");
    expect(CL_BUILD_NONE, status_of(linked, gfx906));
    expect(CL_INVALID_OPERATION, clBuildProgram(linked, 0, NULL, NULL, NULL, NULL));
    expect_ok(clReleaseProgram(linked));
    expect_ok(clReleaseProgram(copy));
    expect_ok(clReleaseProgram(object));
}
END_TEST

START_TEST(gives_a_failed_link_its_log)
{
    cl_program object = compiled(1, &gfx900, "void elsewhere(void); kernel void k() { elsewhere(); }");
    cl_int code = CL_SUCCESS;
    cl_program linked = clLinkProgram(context, 1, &gfx900, NULL, 1, &object, NULL, NULL, &code);
    expect(CL_LINK_PROGRAM_FAILURE, code);
    ck_assert_contains(log_of(linked, gfx900), "elsewhere");
    expect_ok(clReleaseProgram(linked));

    ck_assert_ptr_null(clLinkProgram(context, 1, &gfx900, "-fly", 1, &object, NULL, NULL, &code));
    ck_assert_contains(notices, "-fly");
    expect_ok(clReleaseProgram(object));
}
END_TEST

/* These are the specification's too, but PoCL 3.1 crashes or answers otherwise, so cts-subset/ cannot hold them. */
START_TEST(refuses_missing_lists_and_il)
{
    cl_int code = CL_SUCCESS;
    ck_assert_ptr_null(clCreateProgramWithSource(context, 1, NULL, NULL, &code));
    expect(CL_INVALID_VALUE, code);
    ck_assert_ptr_null(clCreateProgramWithIL(context, source, sizeof source, &code));
    expect(CL_INVALID_OPERATION, code);

    cl_program program = from_source(context, source);
    const char *name = "header.h";
    expect(CL_INVALID_VALUE, clCompileProgram(program, 0, NULL, NULL, 1, NULL, &name, NULL, NULL));
    expect(CL_INVALID_VALUE, clCompileProgram(program, 0, NULL, NULL, 0, &program, &name, NULL, NULL));
    ck_assert_ptr_null(clLinkProgram(context, 0, NULL, NULL, 2, (cl_program[]){program, NULL}, NULL, NULL, &code));
    expect(CL_INVALID_PROGRAM, code);
    expect_ok(clReleaseProgram(program));
}
END_TEST

START_TEST(builds_opencl_c_1_2_by_default)
{
    expect_ok(
        clReleaseProgram(built(context, "#if __OPENCL_C_VERSION__ != 120\n#error another version\n#endif", NULL)));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("programs");
    TCase *cases = test_add_case(
        suite, "offline", gives_each_device_a_code_object_that_loads_back, keeps_a_status_and_a_log_for_each_device,
        has_no_kernel_whose_arguments_differ_by_device, drops_nuls_from_the_source,
        names_what_is_missing_when_there_is_no_compiler, names_an_unknown_option_for_a_binary_too,
        gives_each_binary_its_own_status, takes_its_code_object_out_of_a_bundle, takes_a_code_object_from_plain_clang,
        sends_a_compiled_object_to_the_linker, gives_a_failed_link_its_log, refuses_missing_lists_and_il,
        builds_opencl_c_1_2_by_default);
    tcase_add_loop_test(cases, builds_the_optional_features_in_each_language, 0, KILN_COUNT(languages));
    tcase_add_loop_test(cases, refuses_a_binary_for_another_gpu_or_cut_short, 0, 2);
    tcase_add_loop_test(cases, opens_what_users_have_stored, 0, KILN_COUNT(samples));
    tcase_add_checked_fixture(cases, set_up, tear_down);
    test_add_case(suite, "generic targets", takes_clangs_generic_code_only_where_it_computes_right);
    return suite;
}
