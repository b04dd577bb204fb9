/* Calls from a program that is linked to the loader. */
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/icd/fixtures.h"
#include "tests/support/waiting.h"

static void *first_platform(void)
{
    cl_platform_id platform;
    ck_assert_int_eq(clGetPlatformIDs(1, &platform, NULL), CL_SUCCESS);
    return platform;
}

START_TEST(the_list_has_the_slots_of_khronos_header)
{
    /* Older headers lack this member, which is the last. */
#define clGetKernelSuggestedLocalWorkSize clSetContextDestructorCallback
#define ENTRY(name, ...) offsetof(cl_icd_dispatch, name),
    static const size_t offsets[] = {
#include "base/entry_points.def"
    };
#undef ENTRY
#undef clGetKernelSuggestedLocalWorkSize
    ck_assert_int_eq(KILN_SLOT_COUNT, 150);
    for (size_t slot = 0; slot < KILN_SLOT_clGetKernelSuggestedLocalWorkSize; slot++)
        ck_assert_uint_eq(offsets[slot], slot * sizeof(kiln_function));
}
END_TEST

START_TEST(platform_lists_are_checked_and_cut_to_fit)
{
    register_vendor("a.icd", "twins");
    cl_platform_id platforms[2] = {NULL, NULL};
    cl_uint count = 0;
    ck_assert_int_eq(clGetPlatformIDs(0, NULL, NULL), CL_INVALID_VALUE);
    ck_assert_int_eq(clGetPlatformIDs(0, platforms, &count), CL_INVALID_VALUE);
    ck_assert_int_eq(clGetPlatformIDs(1, platforms, &count), CL_SUCCESS);
    ck_assert(count == 2 && platforms[0] && !platforms[1]);
}
END_TEST

START_TEST(no_platform_leaves_no_stale_handle)
{
    cl_platform_id platform = (cl_platform_id)&platform;
    ck_assert_int_eq(clGetPlatformIDs(1, &platform, NULL), CL_PLATFORM_NOT_FOUND_KHR);
    ck_assert_int_eq(clGetPlatformInfo(platform, CL_PLATFORM_NAME, 0, NULL, NULL), CL_INVALID_PLATFORM);
}
END_TEST

START_TEST(an_empty_slot_is_an_error)
{
    static const char *const vendors[] = {"gap", "icd2_gap", "stray"};
    register_vendor("a.icd", vendors[_i]);
    ck_assert_int_eq(clFinish(first_platform()), CL_INVALID_OPERATION);
    ck_assert_int_eq(clEnqueueBarrier(first_platform()), VENDOR_STATUS(KILN_SLOT_clEnqueueBarrier));
}
END_TEST

START_TEST(a_call_past_the_end_of_a_table_is_an_error)
{
    register_vendor("a.icd", _i ? "short" : "ragged");
    const char *whole = register_vendor("b.icd", "whole");
    void *object = first_platform();
    cl_int error = 0;
    ck_assert_ptr_null(clCreateCommandQueueWithProperties(object, object, NULL, &error));
    ck_assert_int_eq(error, CL_INVALID_OPERATION);
    ck_assert_ptr_null(clSVMAlloc(object, 0, 1, 0));
    clSVMFree(object, NULL);
    ck_assert_int_eq(clGetKernelSuggestedLocalWorkSize(object, object, 1, NULL, NULL, NULL), CL_INVALID_OPERATION);

    ck_assert_uint_eq((uintptr_t)clCreateFromGLTexture(object, 0, 0, 0, 0, NULL),
                      VENDOR_POINTER(KILN_SLOT_clCreateFromGLTexture));
    ck_assert_uint_eq((uintptr_t)clSVMAlloc((void *)state_of(whole)->objects, 0, 1, 0),
                      VENDOR_POINTER(KILN_SLOT_clSVMAlloc));
}
END_TEST

START_TEST(a_slot_that_leads_back_to_the_loader_reaches_the_vendor)
{
    register_vendor("a.icd", _i ? "icd2_tangled" : "tangled");
    ck_assert_int_eq(clFinish(first_platform()), VENDOR_STATUS(KILN_SLOT_clFinish));
}
END_TEST

START_TEST(contexts_go_to_the_platform_that_they_name)
{
    const char *first = register_vendor("a.icd", "a"), *second = register_vendor("b.icd", "b");
    cl_int error;
    clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, &error);
    struct vendor_state *a = state_of(first), *b = state_of(second);
    ck_assert(a->calls == 1 && b->calls == 0);

    cl_context_properties named[] = {CL_CONTEXT_INTEROP_USER_SYNC, 1, CL_CONTEXT_PLATFORM, (intptr_t)b->objects, 0};
    cl_device_id device = (cl_device_id)&a->objects[2];
    clCreateContextFromType(named, CL_DEVICE_TYPE_ALL, NULL, NULL, &error);
    clCreateContext(named, 1, &device, NULL, NULL, &error);
    ck_assert(a->calls == 1 && b->calls == 2);

    named[3] = 0x1234;
    ck_assert_ptr_null(clCreateContextFromType(named, CL_DEVICE_TYPE_ALL, NULL, NULL, &error));
    ck_assert_int_eq(error, CL_INVALID_PLATFORM);
    clCreateContext(named, 1, &device, NULL, NULL, &error);
    ck_assert(a->calls == 2 && b->calls == 2);
}
END_TEST

START_TEST(extension_functions_come_from_the_loader_or_by_suffix)
{
    register_vendor("a.icd", "ONE");
    const char *two = register_vendor("b.icd", "TWO");
    void *own = clGetExtensionFunctionAddress("clOwnTWO");
    ck_assert_ptr_eq(own, state_of(two));
    ck_assert_ptr_null(clGetExtensionFunctionAddress("clOwnTHREE"));
    ck_assert_ptr_null(clGetExtensionFunctionAddress("clFinish"));
    ck_assert_ptr_null(clGetExtensionFunctionAddress(NULL));
    ck_assert_ptr_eq(clGetExtensionFunctionAddress("clRetainDeviceEXT"), clRetainDeviceEXT);
    ck_assert_ptr_eq(clGetExtensionFunctionAddressForPlatform(NULL, "clCreateFromGLBuffer"), clCreateFromGLBuffer);
    ck_assert_uint_eq((uintptr_t)clGetExtensionFunctionAddressForPlatform(first_platform(), "clAnything"),
                      VENDOR_POINTER(KILN_SLOT_clGetExtensionFunctionAddressForPlatform));
}
END_TEST

START_TEST(the_loader_describes_itself)
{
    clGetICDLoaderInfoOCLICD_fn get_info = clGetExtensionFunctionAddress("clGetICDLoaderInfoOCLICD");
    char text[64];
    size_t size;
    ck_assert_int_eq(get_info(CL_ICDL_OCL_VERSION, sizeof text, text, &size), CL_SUCCESS);
    ck_assert_str_eq(text, "OpenCL 3.1");
    ck_assert_uint_eq(size, sizeof "OpenCL 3.1");
    ck_assert_int_eq(get_info(CL_ICDL_NAME, sizeof text, text, NULL), CL_SUCCESS);
    ck_assert_contains(text, "Kiln");
    ck_assert_int_eq(get_info(CL_ICDL_NAME, 2, text, NULL), CL_INVALID_VALUE);
    ck_assert_int_eq(get_info(0, sizeof text, text, NULL), CL_INVALID_VALUE);
    ck_assert_int_eq(get_info(CL_ICDL_VENDOR + 1, sizeof text, text, NULL), CL_INVALID_VALUE);
}
END_TEST

START_TEST(a_lone_vendor_is_not_asked_for_devices)
{
    const char *vendor = register_vendor("a.icd", "cpu");
    register_vendor("b.icd", "empty");
    first_platform();
    ck_assert_int_eq(state_of(vendor)->device_queries, 0);
}
END_TEST

static void count_platforms(void *out_count)
{
    clGetPlatformIDs(0, NULL, out_count);
}

START_TEST(a_vendor_may_call_back_during_start_up)
{
    register_vendor("a.icd", "good");
    const char *vendor = register_vendor("b.icd", _i ? "reentrant_helper" : "reentrant");
    cl_uint count = 0;
    count_platforms(&count);
    ck_assert_uint_eq(count, 2);
    ck_assert_int_eq(state_of(vendor)->reentrant_status, CL_PLATFORM_NOT_FOUND_KHR);
}
END_TEST

static void name_default_platform(void *out_error)
{
    *(cl_int *)out_error = clGetPlatformInfo(NULL, CL_PLATFORM_NAME, 0, NULL, NULL);
}

/* Loaded beforehand, so that other threads are found in the loader and not in the dynamic linker. */
static struct vendor_state *load_slow_vendor(void)
{
    const char *vendor = register_vendor("a.icd", "slow");
    ck_assert_ptr_nonnull(dlopen(vendor, RTLD_NOW));
    return state_of(vendor);
}

START_TEST(first_calls_may_come_from_many_threads)
{
    struct vendor_state *vendor = load_slow_vendor();
    struct kiln_thread threads[16];
    cl_uint results[KILN_COUNT(threads)] = {0};
    for (size_t i = 0; i < KILN_COUNT(threads); i++)
        ck_assert(kiln_thread_start(&threads[i], i % 2 ? count_platforms : name_default_platform, &results[i]));
    WAIT_UNTIL(vendor->is_being_listed && test_count_blocked_threads() >= KILN_COUNT(threads));
    vendor->may_finish_listing = true;
    for (size_t i = 0; i < KILN_COUNT(threads); i++) {
        kiln_thread_join(&threads[i]);
        ck_assert_uint_eq(results[i], i % 2 ? 1 : CL_SUCCESS);
    }
    ck_assert_int_eq(vendor->times_listed, 1);
}
END_TEST

static void assert_child_sees_one_platform(struct vendor_state *vendor)
{
    pid_t child = fork();
    if (!child) {
        vendor->may_finish_listing = true;
        cl_uint count = 0;
        count_platforms(&count);
        _exit((int)count);
    }
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert(WIFEXITED(status) && WEXITSTATUS(status) == 1);
}

START_TEST(a_child_may_be_forked_during_start_up_or_after)
{
    struct vendor_state *vendor = load_slow_vendor();
    struct kiln_thread thread;
    cl_uint count = 0;
    ck_assert(kiln_thread_start(&thread, count_platforms, &count));
    WAIT_UNTIL(vendor->is_being_listed);
    assert_child_sees_one_platform(vendor);
    vendor->may_finish_listing = true;
    kiln_thread_join(&thread);
    assert_child_sees_one_platform(vendor);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("calls");
    TCase *tests = add_case(suite, "dispatch");
    tcase_add_test(tests, the_list_has_the_slots_of_khronos_header);
    tcase_add_test(tests, platform_lists_are_checked_and_cut_to_fit);
    tcase_add_test(tests, no_platform_leaves_no_stale_handle);
    tcase_add_loop_test(tests, an_empty_slot_is_an_error, 0, 3);
    tcase_add_loop_test(tests, a_call_past_the_end_of_a_table_is_an_error, 0, 2);
    tcase_add_loop_test(tests, a_slot_that_leads_back_to_the_loader_reaches_the_vendor, 0, 2);
    tcase_add_test(tests, contexts_go_to_the_platform_that_they_name);
    tcase_add_test(tests, extension_functions_come_from_the_loader_or_by_suffix);
    tcase_add_test(tests, the_loader_describes_itself);

    tests = add_case(suite, "start-up");
    tcase_add_test(tests, a_lone_vendor_is_not_asked_for_devices);
    tcase_add_loop_test(tests, a_vendor_may_call_back_during_start_up, 0, 2);
    tcase_add_test(tests, first_calls_may_come_from_many_threads);
    tcase_add_test(tests, a_child_may_be_forked_during_start_up_or_after);
    return suite;
}
