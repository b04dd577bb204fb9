/* The platform and its offline devices, on a machine with no GPU. What any vendor must do is in cts-subset/. */
#include "amdgpu/target.h"
#include "base/entry_points.h"
#include "tests/runtime/fixtures.h"

static const char *platform_string(cl_platform_info name)
{
    static char string[1024];
    expect_ok(clGetPlatformInfo(the_platform(), name, sizeof string, string, NULL));
    return string;
}

static struct devices offline_devices(void)
{
    cl_context context = offline_context();
    struct devices devices = devices_of(context);
    expect_ok(clReleaseContext(context));
    return devices;
}

START_TEST(is_there_without_gpu_compiler_or_home)
{
    unsetenv("HOME");
    set("PATH", "/nowhere");
    set("KILN_CLANG", "/nowhere/clang");
    ck_assert_str_eq(platform_string(CL_PLATFORM_NAME), "Kiln");
    ck_assert_str_eq(platform_string(CL_PLATFORM_ICD_SUFFIX_KHR), "KILN");
    ck_assert_contains(platform_string(CL_PLATFORM_VERSION), "OpenCL 3.0 ");
    ck_assert_contains(platform_string(CL_PLATFORM_EXTENSIONS), "cl_amd_offline_devices");
    ck_assert_uint_eq(listed_devices().count, 0);

    cl_device_id device = offline_devices().items[0];
    ck_assert(!device_number(device, CL_DEVICE_COMPILER_AVAILABLE));
    ck_assert_contains(device_string(device, CL_DEVICE_WHY_NO_COMPILER_KILN), "/nowhere/clang");
}
END_TEST

START_TEST(starts_no_backend_until_devices_are_wanted)
{
    capture_log();
    platform_string(CL_PLATFORM_EXTENSIONS);
    ck_assert_lacks(captured_log(), "kiln backend");
    listed_devices();
    ck_assert_contains(captured_log(), "kiln backend: hsa: ");
    ck_assert_contains(captured_log(), "CL_DEVICE_NOT_FOUND: there is no GPU");
}
END_TEST

START_TEST(fills_every_dispatch_slot)
{
    const union kiln_dispatch *dispatch = *(const union kiln_dispatch **)the_platform();
    for (size_t slot = 0; slot < KILN_SLOT_COUNT; slot++)
        ck_assert_msg(dispatch->slots[slot], "slot %zu is NULL", slot);
}
END_TEST

START_TEST(takes_amd_identity_on_request)
{
    set("KILN_IDENTITY", " AMD ");
    ck_assert_str_eq(platform_string(CL_PLATFORM_NAME), "AMD Accelerated Parallel Processing");
    ck_assert_str_eq(platform_string(CL_PLATFORM_VENDOR), "Advanced Micro Devices, Inc.");
    ck_assert_str_eq(platform_string(CL_PLATFORM_ICD_SUFFIX_KHR), "KILN");
}
END_TEST

START_TEST(has_a_whole_device_for_each_target)
{
    struct devices devices = offline_devices();
    ck_assert_uint_eq(devices.count, kiln_target_count);
    for (cl_uint i = 0; i < devices.count; i++) {
        cl_device_id device = devices.items[i];
        ck_assert_str_eq(device_string(device, CL_DEVICE_NAME), kiln_targets[i].name);
        ck_assert(kiln_starts_with(device_string(device, CL_DRIVER_VERSION), "3581.0 Kiln "));
        ck_assert_contains(device_string(device, CL_DRIVER_VERSION), "[Offline]");
        ck_assert_str_ne(device_string(device, CL_DEVICE_BOARD_NAME_AMD), "");
        ck_assert_uint_gt(device_number(device, CL_DEVICE_MAX_COMPUTE_UNITS), 0);
        ck_assert_uint_ge(device_number(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE), 128 << 20);
        ck_assert(!device_number(device, CL_DEVICE_AVAILABLE));
        ck_assert_int_eq(!device_number(device, CL_DEVICE_COMPILER_AVAILABLE),
                         device_string(device, CL_DEVICE_WHY_NO_COMPILER_KILN)[0] != '\0');
    }
}
END_TEST

START_TEST(answers_as_amds_runtime_does)
{
    cl_device_id device = offline_devices().items[0];
    size_t sizes[3];
    expect_ok(clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sizes, sizes, NULL));
    ck_assert_mem_eq(sizes, ((size_t[]){1024, 1024, 1024}), sizeof sizes);
    ck_assert_uint_eq(device_number(device, CL_DEVICE_MAX_WORK_GROUP_SIZE), 256);
    ck_assert_uint_eq(device_number(device, CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE),
                      device_number(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE));
    ck_assert_uint_eq(device_number(device, CL_DEVICE_SVM_CAPABILITIES),
                      CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER);
    expect_ok(clGetDeviceInfo(device, CL_DEVICE_GLOBAL_FREE_MEMORY_AMD, sizeof *sizes, sizes, NULL));
    ck_assert_uint_eq(sizes[0] << 10, device_number(device, CL_DEVICE_GLOBAL_MEM_SIZE));
    ck_assert_uint_eq(sizes[1], 1024);
    enum { NUM_P2P_DEVICES_AMD = 0x4088 };
    ck_assert_uint_eq(device_number(device, NUM_P2P_DEVICES_AMD), 0);
}
END_TEST

START_TEST(gives_each_generation_its_own_limits)
{
    set("KILN_TARGETS", "gfx906,gfx942,gfx950,gfx1030");
    struct devices devices = listed_devices();
    cl_device_id vega = devices.items[0], mi300 = devices.items[1], mi350 = devices.items[2], navi = devices.items[3];
    ck_assert_uint_eq(device_number(vega, CL_DEVICE_WAVEFRONT_WIDTH_AMD), 64);
    ck_assert_uint_eq(device_number(vega, CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD), 4);
    ck_assert_uint_eq(device_number(vega, CL_DEVICE_LOCAL_MEM_SIZE), 64 << 10);
    ck_assert_uint_eq(device_number(vega, CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD), 1024);
    ck_assert_uint_eq(device_number(mi350, CL_DEVICE_LOCAL_MEM_SIZE), 160 << 10);
    ck_assert_uint_eq(device_number(navi, CL_DEVICE_WAVEFRONT_WIDTH_AMD), 32);
    ck_assert_uint_eq(device_number(navi, CL_DEVICE_GFXIP_MAJOR_AMD), 10);
    ck_assert_uint_eq(device_number(navi, CL_DEVICE_GFXIP_MINOR_AMD), 3);

    ck_assert(device_number(vega, CL_DEVICE_IMAGE_SUPPORT));
    ck_assert_contains(device_string(vega, CL_DEVICE_EXTENSIONS), "cl_khr_3d_image_writes");
    ck_assert(!device_number(mi300, CL_DEVICE_IMAGE_SUPPORT));
    ck_assert_uint_eq(device_number(mi300, CL_DEVICE_IMAGE2D_MAX_WIDTH), 0);
    ck_assert_lacks(device_string(mi300, CL_DEVICE_EXTENSIONS), "image");
}
END_TEST

static const struct {
    const char *variable, *value, *driver, *has, *lacks;
} offline_lists[] = {
    {"KILN_BACKEND", "hsa", "(HSA,", "gfx90a", "gfx803"},
    {"KILN_BACKEND", "PAL", "(PAL,", "gfx803", "gfx90a"},
    {"GPU_ENABLE_PAL", "0", "(HSA,", "gfx90a", "gfx803"},
    {"GPU_ENABLE_PAL", "1", "(PAL,", "gfx803", "gfx90a"},
};

START_TEST(gives_each_backend_its_own_offline_list)
{
    set(offline_lists[_i].variable, offline_lists[_i].value);
    struct devices devices = offline_devices();
    ck_assert_contains(names_of(devices), offline_lists[_i].has);
    ck_assert_lacks(names_of(devices), offline_lists[_i].lacks);
    for (cl_uint i = 0; i < devices.count; i++)
        ck_assert_contains(device_string(devices.items[i], CL_DRIVER_VERSION), offline_lists[_i].driver);
}
END_TEST

START_TEST(prefers_its_own_switch_to_amds)
{
    set("KILN_BACKEND", "hsa");
    set("GPU_ENABLE_PAL", "1");
    ck_assert_lacks(names_of(offline_devices()), "gfx803");
    ck_assert_uint_le(backend_info("pal").state, CL_BACKEND_NOT_CHOSEN_KILN);
}
END_TEST

START_TEST(logs_the_valid_values_for_an_unknown_backend)
{
    capture_log();
    set("KILN_BACKEND", "vulkan");
    ck_assert_uint_eq(offline_devices().count, kiln_target_count);
    ck_assert_contains(captured_log(), "vulkan");
    ck_assert_contains(captured_log(), "auto");
}
END_TEST

START_TEST(lists_named_targets_as_plain_devices)
{
    set("KILN_TARGETS", " GFX1030, gfx906:xnack-,,gfx1030\r\n");
    struct devices devices = listed_devices();
    ck_assert_str_eq(names_of(devices), "gfx1030 gfx906:xnack-");
    ck_assert_str_eq(names_of(offline_devices()), "gfx1030 gfx906:xnack-");
    ck_assert(device_number(devices.items[0], CL_DEVICE_AVAILABLE));
}
END_TEST

START_TEST(passes_over_targets_that_the_backend_lacks)
{
    capture_log();
    set("KILN_BACKEND", "pal");
    set("KILN_TARGETS", "gfx90a,gfx900");
    ck_assert_str_eq(names_of(listed_devices()), "gfx900");
    ck_assert_contains(captured_log(), "has no gfx90a");
}
END_TEST

START_TEST(logs_the_valid_values_for_an_unknown_target)
{
    capture_log();
    set("KILN_TARGETS", "gfx9999");
    ck_assert_uint_eq(listed_devices().count, 0);
    ck_assert_contains(captured_log(), "gfx9999");
    ck_assert_contains(captured_log(), "gfx1201");
}
END_TEST

START_TEST(shows_offline_devices_only_when_asked)
{
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)the_platform(), 0, 1, 0};
    cl_int code = CL_SUCCESS;
    ck_assert_ptr_null(clCreateContextFromType(properties, CL_DEVICE_TYPE_GPU, NULL, NULL, &code));
    expect(CL_DEVICE_NOT_FOUND, code);
    properties[2] = OFFLINE_DEVICES_AMD;
    ck_assert_ptr_null(clCreateContextFromType(properties, CL_DEVICE_TYPE_DEFAULT, NULL, NULL, &code));
    expect(CL_DEVICE_NOT_FOUND, code);
    ck_assert_ptr_null(clCreateContextFromType(properties, 0, NULL, NULL, &code));
    expect(CL_INVALID_DEVICE_TYPE, code);
    properties[3] = 2;
    ck_assert_ptr_null(clCreateContextFromType(properties, CL_DEVICE_TYPE_GPU, NULL, NULL, &code));
    expect(CL_INVALID_VALUE, code);

    expect_ok(clReleaseContext(clCreateContext(NULL, 1, offline_devices().items, NULL, NULL, NULL)));
}
END_TEST

START_TEST(says_why_an_offline_device_runs_nothing)
{
    cl_context context = context_for("gfx906");
    ck_assert_ptr_null(clCreateCommandQueue(context, devices_of(context).items[0], 0, NULL));
    ck_assert_contains(notices, "gfx906 is an offline device");
    notices[0] = '\0';
    ck_assert_ptr_null(clCreateBuffer(context, 0, 64, NULL, NULL));
    ck_assert_contains(notices, "offline device");
    expect_ok(clReleaseContext(context));
}
END_TEST

START_TEST(refuses_what_it_leaves_out_and_handles_of_the_wrong_kind)
{
    cl_context context = context_for("gfx906");
    cl_device_id device = devices_of(context).items[0];
    cl_int code = CL_SUCCESS;
    ck_assert_ptr_null(clCreateFromGLBuffer(context, 0, 1, &code));
    expect(CL_INVALID_OPERATION, code);
    ck_assert_ptr_null(clCreateProgramWithBuiltInKernels(context, 1, &device, "k", &code));
    expect(CL_INVALID_VALUE, code);
    ck_assert_ptr_null(clCreateProgramWithIL(context, "spir", 4, NULL));
    ck_assert_contains(notices, "CL_INVALID_OPERATION: Kiln has no intermediate language");

    expect(CL_INVALID_CONTEXT, clRetainContext((cl_context)device));
    expect(CL_INVALID_DEVICE, clRetainDevice((cl_device_id)context));
    expect(CL_INVALID_PROGRAM, clBuildProgram((cl_program)context, 0, NULL, NULL, NULL, NULL));
    expect(CL_INVALID_KERNEL, clReleaseKernel((cl_kernel)context));
    expect(CL_INVALID_COMMAND_QUEUE, clEnqueueSVMUnmap((cl_command_queue)context, &code, 0, NULL, NULL));
    expect_ok(clReleaseContext(context));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("devices");
    TCase *cases = test_add_case(
        suite, "offline", is_there_without_gpu_compiler_or_home, starts_no_backend_until_devices_are_wanted,
        fills_every_dispatch_slot, takes_amd_identity_on_request, has_a_whole_device_for_each_target,
        answers_as_amds_runtime_does, gives_each_generation_its_own_limits, prefers_its_own_switch_to_amds,
        logs_the_valid_values_for_an_unknown_backend, lists_named_targets_as_plain_devices,
        passes_over_targets_that_the_backend_lacks, logs_the_valid_values_for_an_unknown_target,
        shows_offline_devices_only_when_asked, says_why_an_offline_device_runs_nothing,
        refuses_what_it_leaves_out_and_handles_of_the_wrong_kind);
    tcase_add_loop_test(cases, gives_each_backend_its_own_offline_list, 0, KILN_COUNT(offline_lists));
    tcase_add_checked_fixture(cases, forget_settings, NULL);
    return suite;
}
