/* Section 5.8, "Compiler Options", and what the OpenCL C specification says of macros. */
#include "cts-subset/cases/spec.h"

/* Builds only if the preprocessor finds `condition` true. */
static void expect_true(const char *condition, const char *options)
{
    built(format("#if !(%s)\n#error \"not so: %s\"\n#endif\nkernel void k() {}", condition, condition), options);
}

static const cl_name_version *device_list(cl_device_info name, size_t *out_count)
{
    size_t size = 0;
    expect_ok(clGetDeviceInfo(device, name, 0, NULL, &size));
    cl_name_version *items = scratch(size);
    expect_ok(clGetDeviceInfo(device, name, size, items, NULL));
    *out_count = size / sizeof *items;
    ck_assert_uint_gt(*out_count, 0);
    return items;
}

START_TEST(takes_definitions)
{
    expect_true("PLAIN == 1 && JOINED == 2 && APART == 3", "-DPLAIN -DJOINED=2  -D APART=3");
}
END_TEST

START_TEST(takes_every_standard_option)
{
    expect_true("__FAST_RELAXED_MATH__ == 1",
                "-cl-single-precision-constant -cl-denorms-are-zero -cl-opt-disable -cl-mad-enable -cl-no-signed-zeros "
                "-cl-unsafe-math-optimizations -cl-finite-math-only -cl-fast-relaxed-math -w -cl-kernel-arg-info");
    expect_true("!defined(__FAST_RELAXED_MATH__)", NULL);
}
END_TEST

START_TEST(turns_warnings_into_errors_on_request)
{
    cl_program program = from_source("#warning careful\nkernel void k() {}");
    expect_ok(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    expect(CL_BUILD_PROGRAM_FAILURE, clBuildProgram(program, 0, NULL, "-Werror", NULL, NULL));
}
END_TEST

START_TEST(has_macros_that_match_the_device)
{
    const char *version = query_string(clGetDeviceInfo, device, CL_DEVICE_VERSION) + strlen("OpenCL ");
    expect_true(format("__OPENCL_VERSION__ == %c%c0 && CL_VERSION_1_2 == 120 && defined(__IMAGE_SUPPORT__) == %u && "
                       "defined(__ENDIAN_LITTLE__) == %u",
                       version[0], version[2], device_info(cl_bool, CL_DEVICE_IMAGE_SUPPORT),
                       device_info(cl_bool, CL_DEVICE_ENDIAN_LITTLE)),
                NULL);
}
END_TEST

START_TEST(builds_each_listed_language)
{
    need_opencl_3();
    size_t count;
    const cl_name_version *languages = device_list(CL_DEVICE_OPENCL_C_ALL_VERSIONS, &count);
    for (size_t i = 0; i < count; i++) {
        unsigned major = CL_VERSION_MAJOR(languages[i].version), minor = CL_VERSION_MINOR(languages[i].version);
        if (languages[i].version > CL_MAKE_VERSION(1, 0, 0)) /* which -cl-std cannot name */
            expect_true(format("__OPENCL_C_VERSION__ == %u%u0", major, minor), format("-cl-std=CL%u.%u", major, minor));
    }
}
END_TEST

START_TEST(defines_each_listed_feature)
{
    need_opencl_3();
    size_t count;
    const cl_name_version *features = device_list(CL_DEVICE_OPENCL_C_FEATURES, &count);
    const char *condition = format("defined(__opencl_c_pipes) == %u", device_info(cl_bool, CL_DEVICE_PIPE_SUPPORT));
    for (size_t i = 0; i < count; i++)
        condition = format("%s && %s == 1", condition, features[i].name);
    expect_true(condition, "-cl-std=CL3.0");
}
END_TEST

START_TEST(defines_language_extensions_only_if_listed)
{
    static const char *const names[] = {
        "cl_khr_fp64",         "cl_khr_fp16",           "cl_khr_int64_base_atomics", "cl_khr_3d_image_writes",
        "cl_khr_mipmap_image", "cl_khr_gl_msaa_sharing"};
    const char *condition = "1";
    for (size_t i = 0; i < KILN_COUNT(names); i++)
        condition = format("%s && defined(%s) == %d", condition, names[i], has_extension(names[i]));
    expect_true(condition, NULL);
}
END_TEST

START_TEST(declares_the_image_functions)
{
    if (!device_info(cl_bool, CL_DEVICE_IMAGE_SUPPORT))
        skip("the device has no images");
    built("kernel void k(read_only image2d_t from, write_only image2d_t to, sampler_t sampler) {"
          "    int2 at = (int2)(get_global_id(0), get_global_id(1));"
          "    write_imageui(to, at, read_imageui(from, sampler, at)); }",
          "-cl-std=CL1.2");
}
END_TEST

START_TEST(counts_lines_from_the_first_of_the_source)
{
    expect(3, result_of(built("\nkernel void k(global int *out) {\n *out = __LINE__; }", NULL)));
}
END_TEST

START_TEST(has_pointers_as_wide_as_the_device_says)
{
    cl_program program = built("kernel void k(global int *out) { *out = 8 * sizeof(size_t); }", NULL);
    expect(device_info(cl_uint, CL_DEVICE_ADDRESS_BITS), result_of(program));
}
END_TEST

SPEC_CASES(compiler, takes_definitions, takes_every_standard_option, turns_warnings_into_errors_on_request,
           has_macros_that_match_the_device, builds_each_listed_language, defines_each_listed_feature,
           defines_language_extensions_only_if_listed, declares_the_image_functions,
           counts_lines_from_the_first_of_the_source, has_pointers_as_wide_as_the_device_says)
