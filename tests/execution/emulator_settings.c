/* The emulator's settings are read once, so these tests run in a process of their own: see CMakeLists.txt. */
#include "tests/execution/fixture.h"

START_TEST(the_memory_has_the_size_that_was_asked_for)
{
    ck_assert_uint_eq(INFO(cl_ulong, clGetDeviceInfo, device, CL_DEVICE_GLOBAL_MEM_SIZE), 768 << 20);
    ck_assert_uint_eq(INFO(cl_ulong, clGetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE), 192 << 20);
}
END_TEST

START_TEST(a_variable_may_be_as_large_as_a_buffer)
{
    cl_kernel kernel = make_kernel("global ulong table[CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE / 8];"
                                   "kernel void k(global ulong *out) {"
                                   "    *out = table[sizeof table / 8 - get_global_size(0)] += sizeof table;"
                                   "}",
                                   "-cl-std=CL2.0");
    cl_ulong size = 0;
    SET_ARGUMENT(kernel, 0, cl_mem, make_buffer(CL_MEM_USE_HOST_PTR, sizeof size, &size));
    launch(queue, kernel, 1, NULL);
    OK(clFinish(queue));
    ck_assert_uint_eq(size, 192 << 20);
    ck_assert_uint_eq(INFO(size_t, clGetDeviceInfo, device, CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE), size);
}
END_TEST

START_TEST(the_applications_memory_may_never_be_overrun)
{
    static _Alignas(8) cl_uint words[2];
    cl_event event;
    launch(queue, make_step_kernel(make_buffer(CL_MEM_USE_HOST_PTR, sizeof *words, words)), 2, &event);
    EXPECT(CL_OUT_OF_RESOURCES, finish_and_see(event));
    ck_assert_uint_eq(words[1], 0);
}
END_TEST

START_TEST(a_buffer_may_be_overrun_to_the_end_of_its_page)
{
    cl_kernel kernel = make_step_kernel(make_buffer(0, sizeof(cl_uint), NULL));
    launch(queue, kernel, 1024, NULL);
    OK(clFinish(queue));

    cl_event event;
    launch(queue, kernel, 1025, &event);
    EXPECT(CL_OUT_OF_RESOURCES, finish_and_see(event));
    ck_assert_contains(last_reason, "4092 bytes past the end of the buffer of argument 0, n (4 bytes");
}
END_TEST

START_TEST(a_barrier_lets_go_once_the_other_waves_have_ended)
{
    cl_kernel kernel = make_kernel("kernel void k(global uint *out) {"
                                   "    if (get_global_id(0) >= 64)"
                                   "        return;"
                                   "    barrier(CLK_GLOBAL_MEM_FENCE);"
                                   "    atomic_inc(out);"
                                   "}",
                                   NULL);
    cl_uint passed = 0;
    cl_mem out = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof passed, &passed);
    SET_ARGUMENT(kernel, 0, cl_mem, out);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, XYZ(128), XYZ(128), NO_EVENTS));
    read_buffer(out, &passed, sizeof passed);
    ck_assert_uint_eq(passed, 64);
}
END_TEST

/* Without KILN_TARGETS, the GPUs that are not emulated are offline devices. */
START_TEST(an_offline_device_has_no_queue_or_buffer)
{
    enum { CONTEXT_OFFLINE_DEVICES_AMD = 0x403f };
    cl_context_properties properties[] = {
        CL_CONTEXT_PLATFORM, (cl_context_properties)INFO(cl_platform_id, clGetDeviceInfo, device, CL_DEVICE_PLATFORM),
        CONTEXT_OFFLINE_DEVICES_AMD, 1, 0};
    cl_context all = clCreateContextFromType(properties, CL_DEVICE_TYPE_GPU, NULL, NULL, NULL);
    cl_device_id devices[256];
    size_t size;
    OK(clGetContextInfo(all, CL_CONTEXT_DEVICES, sizeof devices, devices, &size));
    cl_device_id offline = devices[size / sizeof *devices - 1];
    REFUSES(CL_INVALID_DEVICE, clCreateCommandQueue, all, offline, 0);
    OK(clReleaseMemObject(clCreateBuffer(all, 0, 8, NULL, NULL)));
    OK(clReleaseContext(all));

    cl_context alone = clCreateContext(NULL, 1, &offline, NULL, NULL, NULL);
    REFUSES(CL_MEM_OBJECT_ALLOCATION_FAILURE, clCreateBuffer, alone, 0, 8, NULL);
    OK(clReleaseContext(alone));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("emulator settings");
    TCase *tests = add_case(suite, "settings", NULL);
    tcase_add_test(tests, the_memory_has_the_size_that_was_asked_for);
    tcase_add_test(tests, a_variable_may_be_as_large_as_a_buffer);
    tcase_add_test(tests, the_applications_memory_may_never_be_overrun);
    tcase_add_test(tests, a_buffer_may_be_overrun_to_the_end_of_its_page);
    tcase_add_test(tests, a_barrier_lets_go_once_the_other_waves_have_ended);
    tcase_add_test(tests, an_offline_device_has_no_queue_or_buffer);
    return suite;
}
