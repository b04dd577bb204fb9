/* Kernels that go wrong, and processes that fork, exit or run for long. */
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "os/environment.h"
#include "tests/execution/fixture.h"
#include "tests/support/waiting.h"

static void launch_past_the_end(cl_kernel kernel, cl_event *out_event)
{
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, XYZ(4), XYZ(1), NULL, 0, NULL, out_event));
}

static cl_int run_to_end(cl_kernel kernel, size_t size)
{
    cl_event event;
    launch(queue, kernel, size, &event);
    return finish_and_see(event);
}

START_TEST(a_fault_fails_its_event_and_those_that_wait_for_it)
{
    cl_uint numbers[4] = {0};
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers);
    cl_kernel kernel = make_step_kernel(buffer);
    cl_event events[2];
    launch_past_the_end(kernel, &events[0]);
    OK(clEnqueueTask(queue, kernel, 1, &events[0], &events[1]));
    EXPECT(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clWaitForEvents(2, events));
    EXPECT(CL_OUT_OF_RESOURCES, status_of(KEEP(event, events[0])));
    EXPECT(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, status_of(KEEP(event, events[1])));
    ck_assert_contains(last_reason, "work-item (4, 0, 0)");
    ck_assert_contains(last_reason, "load_dword");
    ck_assert_contains(last_reason, "0 bytes past the end of the buffer of argument 0");

    launch(queue, kernel, 4, NULL);
    read_buffer(buffer, numbers, sizeof numbers);
    ck_assert_mem_eq(numbers, ((cl_uint[]){1, 1, 1, 1}), sizeof numbers);
}
END_TEST

/* On a buffer of six bytes, which is all that the specification asks of the first. */
static const struct {
    const char *statement;
    cl_int result;
} edges[] = {
    {"*out = vloada_half3(i, (global half *)in).z", CL_SUCCESS},
    {"*out = in[i + 8]", CL_OUT_OF_RESOURCES},
    {"in[i + 5] = 1", CL_SUCCESS},
    {"in[i + 6] = 1", CL_OUT_OF_RESOURCES},
    {"atomic_inc((global int *)in + i + 1)", CL_OUT_OF_RESOURCES},
};

START_TEST(only_a_load_may_finish_the_last_word_of_a_buffer)
{
    char options[80];
    snprintf(options, sizeof options, "-D \"STATEMENT=%s\"", edges[_i].statement);
    cl_kernel kernel = make_kernel("kernel void k(global char *in, global float *out) {"
                                   "    size_t i = get_global_id(0);"
                                   "    STATEMENT;"
                                   "}",
                                   options);
    SET_ARGUMENT(kernel, 0, cl_mem, make_buffer(0, 6, NULL));
    SET_ARGUMENT(kernel, 1, cl_mem, make_buffer(0, sizeof(cl_float), NULL));
    EXPECT(edges[_i].result, run_to_end(kernel, 1));
}
END_TEST

START_TEST(no_round_distance_reaches_another_allocation)
{
    cl_kernel kernel = make_kernel("kernel void k(global char *in, global char *out, long at) { out[at] = *in; }",
                                   "-cl-kernel-arg-info");
    for (cl_uint i = 0; i < 2; i++)
        SET_ARGUMENT(kernel, i, cl_mem, make_buffer(0, 4096, NULL));
    for (cl_long distance = 4096; distance <= 1LL << 38; distance *= 2)
        for (cl_long sign = -1; sign <= 1; sign += 2) {
            SET_ARGUMENT(kernel, 2, cl_long, sign * distance);
            EXPECT(CL_OUT_OF_RESOURCES, run_to_end(kernel, 1));
            ck_assert_contains(last_reason, "outside every allocation");
            ck_assert_contains(last_reason, "the buffer of argument 1, out (4096 bytes");
        }
}
END_TEST

START_TEST(a_fault_is_printed_only_on_request)
{
    cl_kernel kernel = make_step_kernel(make_buffer(0, 4, NULL));
    const char *path = test_write("errors", "");
    ck_assert_ptr_nonnull(freopen(path, "w", stderr));
    ck_assert(kiln_environment_set("KILN_LOG", _i ? "fault" : NULL));
    EXPECT(CL_INVALID_ARG_INDEX, clSetKernelArg(kernel, 9, 0, NULL));
    cl_event event;
    launch_past_the_end(kernel, &event);
    EXPECT(CL_OUT_OF_RESOURCES, finish_and_see(KEEP(event, event)));
    fflush(stderr);
    if (_i)
        ck_assert(kiln_starts_with(test_read(path, NULL), "kiln fault: kernel k: work-item (4, 0, 0) read 4 bytes"));
    else
        ck_assert_str_eq(test_read(path, NULL), "");
}
END_TEST

START_TEST(a_barrier_fails_only_once_a_whole_wave_has_left)
{
    cl_kernel kernel = make_kernel("kernel void k(global uint *out, uint n) {"
                                   "    if (get_global_id(0) >= n)"
                                   "        return;"
                                   "    barrier(CLK_GLOBAL_MEM_FENCE);"
                                   "    atomic_inc(out);"
                                   "}",
                                   _i ? "-cl-opt-disable" : NULL);
    cl_uint passed = 0;
    cl_mem out = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof passed, &passed);
    SET_ARGUMENT(kernel, 0, cl_mem, out);
    SET_ARGUMENT(kernel, 1, cl_uint, 65);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, XYZ(256), XYZ(128), NO_EVENTS));
    read_buffer(out, &passed, sizeof passed);
    ck_assert_uint_eq(passed, 65);

    cl_event event;
    SET_ARGUMENT(kernel, 1, cl_uint, 64);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, XYZ(128), XYZ(128), 0, NULL, &event));
    EXPECT(CL_OUT_OF_RESOURCES, finish_and_see(KEEP(event, event)));
    ck_assert_contains(last_reason, "a barrier that cannot complete");
}
END_TEST

START_TEST(device_memory_runs_out_and_comes_back)
{
    size_t size = (size_t)INFO(cl_ulong, clGetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    size_t count = (size_t)INFO(cl_ulong, clGetDeviceInfo, device, CL_DEVICE_GLOBAL_MEM_SIZE) / size;
    cl_mem last = clCreateBuffer(context, 0, size, NULL, NULL);
    for (size_t i = 1; i < count; i++)
        make_buffer(0, size, NULL);
    REFUSES(CL_MEM_OBJECT_ALLOCATION_FAILURE, clCreateBuffer, context, 0, size, NULL);
    OK(clReleaseMemObject(last));
    make_buffer(0, size, NULL);
}
END_TEST

static void expect_clean_exit(pid_t child)
{
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
}

START_TEST(a_forked_child_is_refused_what_stays_with_the_parent)
{
    cl_uint number = 0;
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof number, &number);
    cl_event gate = make_user_event(), pending;
    OK(clEnqueueMarkerWithWaitList(queue, 1, &gate, &pending));
    KEEP(event, pending);

    pid_t child = fork();
    if (child == 0) {
        EXPECT(CL_OUT_OF_RESOURCES, clFinish(queue));
        EXPECT(CL_OUT_OF_RESOURCES, clEnqueueBarrier(queue));
        OK(clSetUserEventStatus(gate, CL_COMPLETE));
        EXPECT(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clWaitForEvents(1, &pending));
        queue = make_queue(device, 0);
        EXPECT(CL_OUT_OF_RESOURCES, clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof number, &number, NO_EVENTS));
        ck_assert_contains(last_reason, "fork()");
        OK(clEnqueueBarrier(queue));
        OK(clFinish(queue));
        _exit(0);
    }
    expect_clean_exit(child);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clWaitForEvents(1, &pending));
}
END_TEST

START_TEST(a_forked_child_runs_kernels_and_exits_during_one)
{
    cl_uint number = 0;
    cl_kernel step = make_step_kernel(make_buffer(0, 4096, NULL));
    launch(queue, step, 1024, NULL);
    OK(clFinish(queue));
    cl_kernel endless = make_kernel("kernel void k(volatile global uint *n) { while (*n); }", NULL);

    pid_t child = fork();
    if (child == 0) {
        queue = make_queue(device, 0);
        cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof number, &number);
        SET_ARGUMENT(step, 0, cl_mem, buffer);
        launch(queue, step, 1, NULL);
        read_buffer(buffer, &number, sizeof number);
        ck_assert_uint_eq(number, 1);

        cl_event event;
        SET_ARGUMENT(endless, 0, cl_mem, buffer);
        launch(queue, endless, 1024, &event);
        WAIT_UNTIL(status_of(event) <= CL_RUNNING);
        exit(0);
    }
    expect_clean_exit(child);
}
END_TEST

START_TEST(workers_end_with_the_last_queue)
{
    size_t with_queue = test_count_entries("/proc/self/task");
    release_kept();
    WAIT_UNTIL(test_count_entries("/proc/self/task") < with_queue);
}
END_TEST

START_TEST(many_enqueues_leave_memory_flat)
{
    enum { ENQUEUES = 100000, ALLOWANCE = 8 << 20 };
    cl_kernel kernel = make_step_kernel(make_buffer(0, 4, NULL));
    launch(queue, kernel, 1, NULL);
    OK(clFinish(queue));

    size_t before = mallinfo2().uordblks;
    cl_int error = CL_SUCCESS;
    for (int i = 0; i < ENQUEUES; i++) {
        cl_event event;
        error |= clEnqueueTask(queue, kernel, 0, NULL, &event);
        error |= clReleaseEvent(event);
    }
    OK(error);
    ck_assert_uint_le(mallinfo2().uordblks, before + ALLOWANCE);
    OK(clFinish(queue));
    ck_assert_uint_le(mallinfo2().uordblks, before + ENQUEUES);
}
END_TEST

void add_fault_tests(Suite *suite)
{
    tcase_add_test(add_case(suite, "fork", NULL), a_forked_child_is_refused_what_stays_with_the_parent);

    TCase *tests = add_case(suite, "faults", "emulated");
    tcase_add_test(tests, a_fault_fails_its_event_and_those_that_wait_for_it);
    tcase_add_loop_test(tests, only_a_load_may_finish_the_last_word_of_a_buffer, 0, KILN_COUNT(edges));
    tcase_add_test(tests, no_round_distance_reaches_another_allocation);
    tcase_add_loop_test(tests, a_fault_is_printed_only_on_request, 0, 2);
    tcase_add_loop_test(tests, a_barrier_fails_only_once_a_whole_wave_has_left, 0, 2);
    tcase_add_test(tests, device_memory_runs_out_and_comes_back);
    tcase_add_test(tests, a_forked_child_runs_kernels_and_exits_during_one);
    tcase_add_test(tests, workers_end_with_the_last_queue);
#ifndef __SANITIZE_ADDRESS__ /* whose allocator does not show in mallinfo2(), and which finds leaks by itself */
    tcase_add_test(tests, many_enqueues_leave_memory_flat);
#else
    (void)many_enqueues_leave_memory_flat;
#endif
}
