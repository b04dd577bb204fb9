/* Loads the loader, uses the GPU and unloads it, twice. It links no OpenCL, or dlclose would do nothing. */
#include <CL/cl.h>
#include <dlfcn.h>

#include "tests/support/support.h"

#define CALL(function) ((__typeof__(function) *)dlsym(loader, #function))

static void round_trip(void *loader)
{
    cl_platform_id platform;
    cl_device_id gpu;
    ck_assert_int_eq(CALL(clGetPlatformIDs)(1, &platform, NULL), CL_SUCCESS);
    ck_assert_int_eq(CALL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_GPU, 1, &gpu, NULL), CL_SUCCESS);
    cl_context context = CALL(clCreateContext)(NULL, 1, &gpu, NULL, NULL, NULL);
    cl_command_queue queue = CALL(clCreateCommandQueue)(context, gpu, 0, NULL);
    cl_mem buffer = CALL(clCreateBuffer)(context, 0, sizeof(cl_uint), NULL, NULL);

    const char *source = "kernel void answer(global uint *word) { *word = 42; }";
    cl_program program = CALL(clCreateProgramWithSource)(context, 1, &source, NULL, NULL);
    ck_assert_int_eq(CALL(clBuildProgram)(program, 0, NULL, NULL, NULL, NULL), CL_SUCCESS);
    cl_kernel kernel = CALL(clCreateKernel)(program, "answer", NULL);
    CALL(clSetKernelArg)(kernel, 0, sizeof buffer, &buffer);
    CALL(clEnqueueTask)(queue, kernel, 0, NULL, NULL);
    cl_uint word = 0;
    CALL(clEnqueueReadBuffer)(queue, buffer, CL_TRUE, 0, sizeof word, &word, 0, NULL, NULL);
    ck_assert_uint_eq(word, 42);

    CALL(clReleaseKernel)(kernel);
    CALL(clReleaseProgram)(program);
    CALL(clReleaseMemObject)(buffer);
    CALL(clReleaseCommandQueue)(queue);
    CALL(clReleaseContext)(context);
}

START_TEST(the_gpu_works_again_after_dlclose)
{
    for (int i = 0; i < 2; i++) {
        void *loader = dlopen(KILN_LOADER, RTLD_NOW);
        ck_assert_msg(loader, "%s", dlerror());
        round_trip(loader);
        ck_assert_int_eq(dlclose(loader), 0);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("unload");
    test_add_case(suite, "unload", the_gpu_works_again_after_dlclose);
    return suite;
}
