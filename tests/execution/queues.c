#include <stdatomic.h>

#include "tests/execution/fixture.h"
#include "tests/support/waiting.h"

static const cl_command_queue_properties orders[] = {0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE};

static cl_mem make_counter(void)
{
    return make_buffer(CL_MEM_COPY_HOST_PTR, sizeof(cl_uint), &(cl_uint){0});
}

static cl_uint read_counter(cl_mem counter)
{
    cl_uint value;
    read_buffer(counter, &value, sizeof value);
    return value;
}

static cl_event enqueue_step(cl_command_queue on, cl_kernel kernel, cl_uint step, cl_event after)
{
    cl_event event;
    SET_ARGUMENT(kernel, 1, cl_uint, step);
    OK(clEnqueueTask(on, kernel, after != NULL, after ? &after : NULL, &event));
    return KEEP(event, event);
}

static void poll_until_ended(cl_event event)
{
    WAIT_UNTIL(status_of(event) <= CL_COMPLETE);
}

START_TEST(a_long_batch_runs_in_order)
{
    cl_mem counter = make_counter();
    cl_kernel kernel = make_step_kernel(counter);
    cl_uint expected = 0;
    for (cl_uint step = 0; step < 1000; step++) {
        SET_ARGUMENT(kernel, 1, cl_uint, step);
        launch(queue, kernel, 1, NULL);
        expected = 3 * expected + step;
    }
    ck_assert_uint_eq(read_counter(counter), expected);
}
END_TEST

START_TEST(commands_run_with_nobody_waiting)
{
    cl_event event = enqueue_step(queue, make_step_kernel(make_counter()), 1, NULL);
    poll_until_ended(event);
    EXPECT(CL_COMPLETE, status_of(event));
}
END_TEST

START_TEST(a_released_queue_finishes_its_work)
{
    cl_command_queue brief = clCreateCommandQueue(context, device, 0, NULL);
    cl_mem counter = make_counter();
    cl_event gate = make_user_event(), event = enqueue_step(brief, make_step_kernel(counter), 5, gate);
    OK(clReleaseCommandQueue(brief));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clWaitForEvents(1, &event));
    ck_assert_uint_eq(read_counter(counter), 5);
}
END_TEST

START_TEST(a_blocked_command_is_overtaken_until_a_barrier)
{
    cl_command_queue loose = make_queue(device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_mem counter = make_counter();
    cl_kernel kernel = make_step_kernel(counter);
    cl_event gate = make_user_event(), marker;
    cl_event blocked = enqueue_step(loose, kernel, 2, gate);
    OK(clEnqueueMarkerWithWaitList(loose, 0, NULL, &marker));
    cl_event overtaker = enqueue_step(loose, kernel, 1, NULL);
    OK(clEnqueueBarrierWithWaitList(loose, NO_EVENTS));
    cl_event last = enqueue_step(loose, kernel, 3, NULL);

    OK(clWaitForEvents(1, &overtaker));
    EXPECT(CL_QUEUED, status_of(blocked));
    EXPECT(CL_QUEUED, status_of(KEEP(event, marker)));
    EXPECT(CL_QUEUED, status_of(last));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(loose));
    EXPECT(CL_COMPLETE, status_of(marker));
    ck_assert_uint_eq(read_counter(counter), 3 * (3 * 1 + 2) + 3);
}
END_TEST

START_TEST(wait_lists_order_work_across_queues)
{
    cl_command_queue queues[] = {make_queue(device, orders[_i]), make_queue(device, orders[_i])};
    cl_mem counter = make_counter();
    cl_kernel kernel = make_step_kernel(counter);
    cl_event last = NULL;
    cl_uint expected = 0;
    for (cl_uint step = 0; step < 90; step++) {
        last = enqueue_step(queues[step / 3 % 2], kernel, step, last);
        expected = 3 * expected + step;
    }
    OK(clWaitForEvents(1, &last));
    ck_assert_uint_eq(read_counter(counter), expected);
}
END_TEST

START_TEST(a_failure_follows_wait_lists_and_nothing_else)
{
    cl_command_queue other = make_queue(device, orders[_i]);
    cl_mem counter = make_counter();
    cl_kernel kernel = make_step_kernel(counter);
    cl_event gates[] = {make_user_event(), make_user_event()}, first;
    OK(clEnqueueTask(other, kernel, 2, gates, &first));
    cl_event second = enqueue_step(queue, kernel, 1, KEEP(event, first));
    cl_event bystander = enqueue_step(queue, kernel, 7, NULL);

    OK(clSetUserEventStatus(gates[1], -1234));
    EXPECT(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clWaitForEvents(1, &second));
    EXPECT(-1234, status_of(gates[1]));
    EXPECT(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, status_of(first));
    OK(clWaitForEvents(1, &bystander));
    ck_assert_uint_eq(read_counter(counter), 7);

    cl_uint value;
    EXPECT(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
           clEnqueueReadBuffer(queue, counter, CL_TRUE, 0, sizeof value, &value, 1, &second, NULL));
    REFUSES(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clEnqueueMapBuffer, queue, counter, CL_TRUE, CL_MAP_READ, 0,
            sizeof value, 1, &second, NULL);
    ck_assert_uint_eq(INFO(cl_uint, clGetMemObjectInfo, counter, CL_MEM_MAP_COUNT), 0);
}
END_TEST

struct calls {
    cl_int statuses[4];
    size_t count;
};

static void CL_CALLBACK note_call(cl_event event, cl_int status, void *user_data)
{
    struct calls *calls = user_data;
    (void)event;
    calls->statuses[calls->count++] = status;
}

START_TEST(callbacks_come_once_for_each_state)
{
    const cl_int failed = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    const cl_int expected[][4] = {{CL_SUBMITTED, CL_RUNNING, CL_COMPLETE, CL_RUNNING},
                                  {failed, failed, failed, failed}};
    struct calls calls = {0};
    cl_event gate = make_user_event(), event = enqueue_step(queue, make_step_kernel(make_counter()), 1, gate);
    for (cl_int status = CL_COMPLETE; status <= CL_SUBMITTED; status++)
        OK(clSetEventCallback(event, status, note_call, &calls));
    ck_assert_uint_eq(calls.count, 0);
    struct calls queued = {0};
    OK(clSetEventCallback(event, CL_QUEUED, note_call, &queued));
    ck_assert(queued.count == 1 && queued.statuses[0] == CL_QUEUED);

    OK(clSetUserEventStatus(gate, _i == 0 ? CL_COMPLETE : -1));
    OK(clFinish(queue));
    OK(clSetEventCallback(event, CL_RUNNING, note_call, &calls));
    ck_assert_uint_eq(calls.count, 4);
    ck_assert_mem_eq(calls.statuses, expected[_i], sizeof calls.statuses);
}
END_TEST

static void CL_CALLBACK enqueue_and_let_go(cl_event event, cl_int status, void *gate)
{
    OK(status);
    OK(clEnqueueMarkerWithWaitList(queue, 1, &event, NULL));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clReleaseEvent(event));
}

START_TEST(a_callback_may_call_opencl)
{
    cl_event start = make_user_event(), end = make_user_event(), marker;
    OK(clEnqueueMarkerWithWaitList(queue, 1, &start, &marker));
    OK(clSetEventCallback(marker, CL_COMPLETE, enqueue_and_let_go, end));
    OK(clSetUserEventStatus(start, CL_COMPLETE));
    OK(clWaitForEvents(1, &end));
    OK(clFinish(queue));
}
END_TEST

static void CL_CALLBACK try_to_block(cl_event event, cl_int status, void *counter)
{
    cl_uint value;
    cl_event later;
    OK(status);
    OK(clWaitForEvents(1, &event));
    EXPECT(CL_INVALID_OPERATION, clFinish(queue));
    EXPECT(CL_INVALID_OPERATION, clEnqueueReadBuffer(queue, counter, CL_TRUE, 0, sizeof value, &value, NO_EVENTS));
    OK(clEnqueueFillBuffer(queue, counter, &(cl_uint){7}, sizeof value, 0, sizeof value, 0, NULL, &later));
    EXPECT(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clWaitForEvents(1, &later));
    OK(clReleaseEvent(later));
}

START_TEST(a_callback_that_waits_for_its_queue_is_refused)
{
    cl_mem counter = make_counter();
    cl_event gate = make_user_event(), marker;
    OK(clEnqueueMarkerWithWaitList(queue, 1, &gate, &marker));
    OK(clSetEventCallback(KEEP(event, marker), CL_COMPLETE, try_to_block, counter));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(queue));
    ck_assert_uint_eq(read_counter(counter), 7);
}
END_TEST

static _Atomic pid_t waiter;
static atomic_uintptr_t waits_begun, waits_ended;

/* Holds the worker until that round's wait has blocked. */
static void CL_CALLBACK linger(cl_event event, cl_int status, void *round)
{
    (void)event, (void)status;
    WAIT_UNTIL(gettid() == waiter || waits_ended > (uintptr_t)round ||
               (waits_begun > (uintptr_t)round && test_thread_is_blocked(waiter)));
}

/* Each round sleeps for a command that a worker ends, which wakes every sleeper. */
static void keep_waiting(void *may_stop)
{
    waiter = gettid();
    while (!*(atomic_bool *)may_stop) {
        cl_event gate = clCreateUserEvent(context, NULL), marker;
        OK(clEnqueueMarkerWithWaitList(queue, 1, &gate, &marker));
        OK(clSetEventCallback(marker, CL_COMPLETE, linger, (void *)waits_begun));
        OK(clSetUserEventStatus(gate, CL_COMPLETE));
        poll_until_ended(marker);
        waits_begun++;
        OK(clWaitForEvents(1, &marker));
        waits_ended++;
        OK(clReleaseEvent(marker));
        OK(clReleaseEvent(gate));
    }
}

START_TEST(a_blocked_queue_takes_any_number_of_commands)
{
    cl_command_queue blocked = make_queue(device, orders[_i]);
    cl_event gate = make_user_event(), last;
    OK(clEnqueueBarrierWithWaitList(blocked, 1, &gate, NULL));
    struct kiln_thread neighbour;
    atomic_bool may_stop = false;
    ck_assert(kiln_thread_start(&neighbour, keep_waiting, &may_stop));
    cl_int error = CL_SUCCESS;
    for (int i = 0; i < 20000; i++)
        error |= clEnqueueMarkerWithWaitList(blocked, NO_EVENTS);
    may_stop = true;
    kiln_thread_join(&neighbour);
    OK(error);
    OK(clEnqueueMarker(blocked, &last));
    EXPECT(CL_QUEUED, status_of(KEEP(event, last)));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clWaitForEvents(1, &last));
}
END_TEST

/* At 50 ms for each, these would overrun the test's time limit. */
START_TEST(blocked_commands_do_not_hold_up_ready_ones)
{
    cl_command_queue loose = make_queue(device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_mem counter = make_buffer(CL_MEM_ALLOC_HOST_PTR, sizeof(cl_uint), NULL);
    cl_event gate = make_user_event();
    cl_int error = CL_SUCCESS;
    for (int i = 0; i < 3000; i++)
        error |= clEnqueueMarkerWithWaitList(loose, 1, &gate, NULL);
    for (cl_uint i = 1; i <= 20000; i++)
        error |= clEnqueueWriteBuffer(loose, counter, CL_TRUE, 0, sizeof i, &i, NO_EVENTS);
    OK(error);
    ck_assert_uint_eq(read_counter(counter), 20000);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
}
END_TEST

START_TEST(profiling_times_rise)
{
    cl_command_queue timed = make_queue(device, CL_QUEUE_PROFILING_ENABLE);
    cl_kernel kernel = make_step_kernel(make_counter());
    cl_event gate = make_user_event(),
             events[] = {enqueue_step(timed, kernel, 1, gate), enqueue_step(timed, kernel, 1, NULL)};
    cl_ulong time, previous_end = 0;
    EXPECT(CL_PROFILING_INFO_NOT_AVAILABLE,
           clGetEventProfilingInfo(events[0], CL_PROFILING_COMMAND_QUEUED, sizeof time, &time, NULL));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(timed));

    for (size_t i = 0; i < KILN_COUNT(events); i++) {
        cl_ulong times[5];
        for (cl_uint j = 0; j < KILN_COUNT(times); j++) {
            times[j] = INFO(cl_ulong, clGetEventProfilingInfo, events[i], CL_PROFILING_COMMAND_QUEUED + j);
            ck_assert_uint_ge(times[j], j > 0 ? times[j - 1] : 1);
        }
        ck_assert_uint_ge(times[2], previous_end);
        previous_end = times[3];
    }
    cl_event untimed = enqueue_step(queue, kernel, 1, NULL);
    OK(clFinish(queue));
    EXPECT(CL_PROFILING_INFO_NOT_AVAILABLE,
           clGetEventProfilingInfo(untimed, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL));
}
END_TEST

enum { ROUNDS = 50 };

struct user {
    struct kiln_thread thread;
    cl_command_queue own_queue;
    cl_mem counter;
    cl_kernel kernel;
};

static void use_both_queues(void *argument)
{
    struct user *user = argument;
    for (cl_uint round = 0; round < ROUNDS; round++) {
        cl_event written, stepped;
        cl_uint result;
        OK(clEnqueueFillBuffer(user->own_queue, user->counter, &round, sizeof round, 0, sizeof round, 0, NULL,
                               &written));
        OK(clEnqueueTask(queue, user->kernel, 1, &written, &stepped));
        OK(clReleaseEvent(written));
        if (round % 4 == 0)
            OK(clFinish(queue));
        OK(clEnqueueReadBuffer(user->own_queue, user->counter, CL_TRUE, 0, sizeof result, &result, 1, &stepped, NULL));
        OK(clReleaseEvent(stepped));
        ck_assert_uint_eq(result, 3 * round + 1);
    }
}

START_TEST(threads_share_a_queue)
{
    struct user users[4];
    for (size_t i = 0; i < KILN_COUNT(users); i++) {
        users[i] = (struct user){.own_queue = make_queue(device, orders[i % 2]), .counter = make_counter()};
        users[i].kernel = make_step_kernel(users[i].counter);
    }
    for (size_t i = 0; i < KILN_COUNT(users); i++)
        ck_assert(kiln_thread_start(&users[i].thread, use_both_queues, &users[i]));
    for (size_t i = 0; i < KILN_COUNT(users); i++)
        kiln_thread_join(&users[i].thread);
}
END_TEST

START_TEST(bad_queues_and_events_are_refused)
{
    REFUSES(CL_INVALID_VALUE, clCreateCommandQueue, context, device, 1 << 20);
    REFUSES(CL_INVALID_VALUE, clCreateCommandQueueWithProperties, context, device,
            ((cl_queue_properties[]){CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE, CL_QUEUE_SIZE, 64, 0}));
    REFUSES(CL_INVALID_VALUE, clCreateCommandQueueWithProperties, context, device,
            ((cl_queue_properties[]){CL_QUEUE_PROPERTIES, 0, CL_QUEUE_PROPERTIES, 0, 0}));

    cl_event user = make_user_event(), marker;
    OK(clEnqueueMarker(queue, &marker));
    EXPECT(CL_INVALID_EVENT, clSetUserEventStatus(KEEP(event, marker), CL_COMPLETE));
    EXPECT(CL_INVALID_VALUE, clSetUserEventStatus(user, CL_RUNNING));
    OK(clSetUserEventStatus(user, CL_COMPLETE));
    EXPECT(CL_INVALID_OPERATION, clSetUserEventStatus(user, CL_COMPLETE));
    EXPECT(CL_INVALID_VALUE, clSetEventCallback(user, CL_QUEUED + 1, note_call, NULL));

    cl_context other = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_event mixed[] = {user, KEEP(event, clCreateUserEvent(other, NULL))};
    OK(clReleaseContext(other));
    EXPECT(CL_INVALID_CONTEXT, clWaitForEvents(2, mixed));
    EXPECT(CL_INVALID_CONTEXT, clEnqueueBarrierWithWaitList(queue, 2, mixed, NULL));
}
END_TEST

void add_queue_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "queues", "concurrent");
    tcase_add_test(tests, a_long_batch_runs_in_order);
    tcase_add_test(tests, commands_run_with_nobody_waiting);
    tcase_add_test(tests, a_released_queue_finishes_its_work);
    tcase_add_test(tests, a_blocked_command_is_overtaken_until_a_barrier);
    tcase_add_loop_test(tests, wait_lists_order_work_across_queues, 0, KILN_COUNT(orders));
    tcase_add_loop_test(tests, a_failure_follows_wait_lists_and_nothing_else, 0, KILN_COUNT(orders));
    tcase_add_loop_test(tests, callbacks_come_once_for_each_state, 0, 2);
    tcase_add_test(tests, a_callback_may_call_opencl);
    tcase_add_test(tests, a_callback_that_waits_for_its_queue_is_refused);
    tcase_add_loop_test(tests, a_blocked_queue_takes_any_number_of_commands, 0, KILN_COUNT(orders));
    tcase_add_test(tests, blocked_commands_do_not_hold_up_ready_ones);
    tcase_add_test(tests, profiling_times_rise);
    tcase_add_test(tests, threads_share_a_queue);
    tcase_add_test(tests, bad_queues_and_events_are_refused);
}
