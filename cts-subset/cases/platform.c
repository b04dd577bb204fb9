/* Sections 4.1 and 4.2: finding platforms and devices. */
#include "cts-subset/cases/spec.h"

#define platform_string(name) query_string(clGetPlatformInfo, platform, name)

START_TEST(is_found_by_counting_and_then_listing)
{
    cl_uint count = 0;
    expect_ok(clGetPlatformIDs(0, NULL, &count));
    ck_assert_uint_ge(count, 1);
    cl_platform_id *platforms = scratch((count + 1) * sizeof *platforms);
    expect_ok(clGetPlatformIDs(count, platforms, NULL));
    ck_assert_ptr_eq(platforms[0], platform);
    ck_assert_ptr_null(platforms[count]);

    expect(CL_INVALID_VALUE, clGetPlatformIDs(0, platforms, NULL));
    expect(CL_INVALID_VALUE, clGetPlatformIDs(1, NULL, NULL));
}
END_TEST

START_TEST(describes_itself)
{
    ck_assert(has_word("FULL_PROFILE EMBEDDED_PROFILE", platform_string(CL_PLATFORM_PROFILE)));
    ck_assert_str_ne(platform_string(CL_PLATFORM_NAME), "");
    ck_assert_str_ne(platform_string(CL_PLATFORM_VENDOR), "");
    ck_assert(has_word(platform_string(CL_PLATFORM_EXTENSIONS), "cl_khr_icd"));
    ck_assert_str_ne(platform_string(CL_PLATFORM_ICD_SUFFIX_KHR), "");
}
END_TEST

START_TEST(gives_one_version_in_both_forms)
{
    need_opencl_3();
    cl_version version = query(cl_version, clGetPlatformInfo, platform, CL_PLATFORM_NUMERIC_VERSION);
    const char *start = format("OpenCL %u.%u ", CL_VERSION_MAJOR(version), CL_VERSION_MINOR(version));
    ck_assert_mem_eq(platform_string(CL_PLATFORM_VERSION), start, strlen(start));
}
END_TEST

START_TEST(names_each_versioned_extension)
{
    need_opencl_3();
    size_t size = 0;
    expect_ok(clGetPlatformInfo(platform, CL_PLATFORM_EXTENSIONS_WITH_VERSION, 0, NULL, &size));
    cl_name_version *extensions = scratch(size);
    expect_ok(clGetPlatformInfo(platform, CL_PLATFORM_EXTENSIONS_WITH_VERSION, size, extensions, NULL));
    ck_assert(size > 0 && size % sizeof *extensions == 0);
    for (size_t i = 0; i < size / sizeof *extensions; i++)
        ck_assert(has_word(platform_string(CL_PLATFORM_EXTENSIONS), extensions[i].name));
}
END_TEST

START_TEST(refuses_bad_queries)
{
    char answer[2];
    expect(CL_INVALID_VALUE, clGetPlatformInfo(platform, NO_SUCH_QUERY, 0, NULL, &(size_t){0}));
    expect(CL_INVALID_VALUE, clGetPlatformInfo(platform, CL_PLATFORM_PROFILE, sizeof answer, answer, NULL));
    ck_assert_ptr_null(clGetExtensionFunctionAddressForPlatform(platform, "clNoSuchFunctionKHR"));
}
END_TEST

START_TEST(lists_devices_by_type)
{
    const cl_device_type types[] = {CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ACCELERATOR};
    cl_uint all = 0, sum = 0, count = 0;
    expect_ok(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, &all));
    for (size_t i = 0; i < KILN_COUNT(types); i++) {
        cl_device_id first = NULL;
        if (clGetDeviceIDs(platform, types[i], 1, &first, &count) == CL_DEVICE_NOT_FOUND)
            continue;
        ck_assert(query(cl_device_type, clGetDeviceInfo, first, CL_DEVICE_TYPE) & types[i]);
        sum += count;
    }
    ck_assert_uint_eq(sum, all);
    expect_ok(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 0, NULL, &count));
    ck_assert_uint_eq(count, 1);
}
END_TEST

START_TEST(refuses_bad_device_lists)
{
    cl_device_id found;
    expect(CL_INVALID_VALUE, clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, &found, NULL));
    expect(CL_INVALID_VALUE, clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, NULL, NULL));
}
END_TEST

SPEC_CASES(platform, is_found_by_counting_and_then_listing, describes_itself, gives_one_version_in_both_forms,
           names_each_versioned_extension, refuses_bad_queries, lists_devices_by_type, refuses_bad_device_lists)
