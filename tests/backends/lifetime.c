/* Kiln as a guest: its host forks and exits at any moment. */
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/backends/workload.h"

static void open_and_launch(struct workload *workload, int launches)
{
    ck_assert_int_eq(workload_open(workload, first_gpu()), CL_SUCCESS);
    for (int i = 0; i < launches; i++)
        ck_assert_int_eq(workload_launch(workload, NULL), CL_SUCCESS);
    ck_assert_int_eq(clFlush(workload->queue), CL_SUCCESS);
}

static bool child_passed;

/* After Kiln's exit handlers and before LeakSanitizer's: a child is right to leave the driver's objects alone. */
static void end_child(void)
{
    if (child_passed)
        _exit(EXIT_SUCCESS);
}

START_TEST(a_forked_child_gets_errors_and_leaves_its_parent_alone)
{
    atexit(end_child);
    struct workload workload;
    open_and_launch(&workload, 2);
    ck_assert_int_eq(workload_check(&workload), CL_SUCCESS);

    pid_t child = fork();
    if (!child) {
        child_passed = workload_check(&workload) != CL_SUCCESS && workload_run(first_gpu()) != CL_SUCCESS;
        workload_close(&workload);
        exit(EXIT_FAILURE);
    }
    int status;
    waitpid(child, &status, 0);
    ck_assert_int_eq(status, 0);

    ck_assert_int_eq(workload_launch(&workload, NULL), CL_SUCCESS);
    ck_assert_int_eq(workload_check(&workload), CL_SUCCESS);
    workload_close(&workload);
}
END_TEST

START_TEST(the_host_may_exit_with_kernels_running)
{
    static struct workload workload;
    open_and_launch(&workload, 500);
}
END_TEST

START_TEST(exit_shuts_the_driver_down)
{
    expect_all_given_back_at_exit();
    ck_assert_int_eq(workload_run(first_gpu()), CL_SUCCESS);
}
END_TEST

static struct workload released_late;

static void release_late(void)
{
    workload_close(&released_late);
}

/* As the destructor of a C++ program's global object does. */
START_TEST(objects_may_be_released_after_kiln_has_seen_the_exit)
{
    atexit(release_late);
    open_and_launch(&released_late, 1);
    ck_assert_int_eq(workload_check(&released_late), CL_SUCCESS);
}
END_TEST

static cl_device_id used_late;
static char driver_version[64];

/* Check has stopped listening by now, so the exit status is the verdict. */
static void use_late(void)
{
    const char *source = "kernel void nothing(void) {}";
    char version[sizeof driver_version] = "";
    clGetDeviceInfo(used_late, CL_DRIVER_VERSION, sizeof version, version, NULL);
    cl_context context = clCreateContext(NULL, 1, &used_late, NULL, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    cl_int built = clBuildProgram(program, 0, NULL, NULL, NULL, NULL), queued = CL_SUCCESS;
    clCreateCommandQueue(context, used_late, 0, &queued);
    clReleaseProgram(program);
    clReleaseContext(context);
    if (strcmp(version, driver_version) != 0 || built != CL_SUCCESS || queued != CL_INVALID_DEVICE)
        _exit(EXIT_FAILURE);
}

START_TEST(a_device_still_answers_and_builds_after_its_driver_has_stopped)
{
    mallopt(M_PERTURB, 1); /* so that a use of the freed GPU shows */
    atexit(use_late);
    used_late = first_gpu();
    ck_assert_int_eq(clGetDeviceInfo(used_late, CL_DRIVER_VERSION, sizeof driver_version, driver_version, NULL),
                     CL_SUCCESS);
}
END_TEST

START_TEST(a_batch_does_not_wait_for_each_launch)
{
    enum { LAUNCHES = 1000 };
    struct workload workload;
    open_and_launch(&workload, 1);
    ck_assert_int_eq(workload_check(&workload), CL_SUCCESS);

    /* Held back until all are queued, so that the count does not depend on which side is faster. */
    cl_event gate = clCreateUserEvent(workload.context, NULL);
    ck_assert_int_eq(clEnqueueBarrierWithWaitList(workload.queue, 1, &gate, NULL), CL_SUCCESS);
    for (int i = 0; i < LAUNCHES; i++)
        workload_launch(&workload, NULL);
    struct fake_gpu_counters before = fake_gpu()->counters();
    clSetUserEventStatus(gate, CL_COMPLETE);
    ck_assert_int_eq(workload_check(&workload), CL_SUCCESS);

    struct fake_gpu_counters after = fake_gpu()->counters();
    ck_assert_uint_ge(after.dispatches - before.dispatches, LAUNCHES);
    ck_assert_uint_lt(after.waits - before.waits, LAUNCHES / 4);
    ck_assert_uint_lt(after.pm4_submissions - before.pm4_submissions, LAUNCHES / 4);
    clReleaseEvent(gate);
    workload_close(&workload);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("lifetime");
    test_add_case(suite, "lifetime", a_forked_child_gets_errors_and_leaves_its_parent_alone,
                  the_host_may_exit_with_kernels_running, exit_shuts_the_driver_down,
                  objects_may_be_released_after_kiln_has_seen_the_exit,
                  a_device_still_answers_and_builds_after_its_driver_has_stopped,
                  a_batch_does_not_wait_for_each_launch);
    return suite;
}
