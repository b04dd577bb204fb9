/* A host that loads OpenCL for each build and then unloads it. It links no OpenCL, or dlclose would do nothing. */
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/environment.h"
#include "tests/jobs/processes.h"
#include "tests/support/support.h"

#define CALL(function) ((__typeof__(function) *)dlsym(loader, #function))

static void load_build_and_unload(void)
{
    void *loader = dlopen(TEST_LOADER, RTLD_NOW);
    ck_assert_msg(loader, "%s", dlerror());
    cl_platform_id platform;
    cl_device_id device;
    ck_assert_int_eq(CALL(clGetPlatformIDs)(1, &platform, NULL), CL_SUCCESS);
    ck_assert_int_eq(CALL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL), CL_SUCCESS);
    cl_context context = CALL(clCreateContext)(NULL, 1, &device, NULL, NULL, NULL);
    const char *source = "kernel void k(void) {}";
    cl_program program = CALL(clCreateProgramWithSource)(context, 1, &source, NULL, NULL);
    ck_assert_int_eq(CALL(clBuildProgram)(program, 0, NULL, NULL, NULL, NULL), CL_SUCCESS);
    CALL(clReleaseProgram)(program);
    CALL(clReleaseContext)(context);
    ck_assert_int_eq(dlclose(loader), 0);
}

static void run_host(void)
{
    load_build_and_unload();
    size_t descriptors = count_descriptors(getpid());
    for (int i = 0; i < 3; i++)
        load_build_and_unload();
    ck_assert_uint_eq(count_descriptors(getpid()), descriptors);
    /* One supervisor and its spare runner. */
    ck_assert(processes_await(2, 2));
    /* This would crash if a handler for forks had lost its code. */
    if (fork() == 0)
        _exit(EXIT_SUCCESS);
    int status;
    ck_assert_int_gt(wait(&status), 0);
    ck_assert_int_eq(status, 0);
}

START_TEST(helpers_neither_pile_up_nor_outlive_the_host)
{
    processes_mark();
    kiln_environment_set("OCL_ICD_VENDORS", TEST_PLATFORM);
    kiln_environment_set("KILN_TARGETS", "gfx906");
    kiln_environment_set("KILN_CACHE", "0");
    kiln_environment_set("KILN_WORKER", _i ? "1" : "0");
    if (fork() == 0) {
        run_host();
        exit(EXIT_SUCCESS);
    }
    int status;
    ck_assert_int_gt(wait(&status), 0);
    ck_assert_int_eq(status, 0);
    ck_assert(processes_await(0, 0));
}
END_TEST

Suite *test_suite(void)
{
    TCase *cases = tcase_create("unloading");
    tcase_add_loop_test(cases, helpers_neither_pile_up_nor_outlive_the_host, 0, 2);
    Suite *suite = suite_create("unloading");
    suite_add_tcase(suite, cases);
    return suite;
}
