/* CL_MEM_USE_HOST_PTR: the application reads and writes its memory with no map. */
#include "tests/execution/fixture.h"

enum { PAGE = 4096, BYTES = 2 * PAGE + 7, FAULT = CL_OUT_OF_RESOURCES };

static _Alignas(PAGE) unsigned char arena[4 * PAGE];

/* No GPU takes the last in place. */
static const size_t starts[] = {0, PAGE - 4, 1};

static cl_kernel make_adder(cl_mem to, cl_mem from)
{
    cl_kernel kernel = make_kernel("kernel void k(global uchar *to, global const uchar *from) {"
                                   "    to[get_global_id(0)] += from ? from[get_global_id(0)] : 1;"
                                   "}",
                                   NULL);
    SET_ARGUMENT(kernel, 0, cl_mem, to);
    SET_ARGUMENT(kernel, 1, cl_mem, from);
    return kernel;
}

static void add_one(unsigned char *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        bytes[i]++;
}

START_TEST(kernels_commands_and_the_host_take_turns)
{
    unsigned char model[sizeof arena], *host = arena + starts[_i], *expected = model + starts[_i];
    uint64_t seed = 9;
    fill_randomly(arena, sizeof arena, &seed);
    memcpy(model, arena, sizeof arena);
    cl_mem buffer = make_buffer(CL_MEM_USE_HOST_PTR, BYTES, host), other = make_buffer(0, BYTES, NULL);
    cl_kernel whole = make_adder(buffer, NULL), part = make_adder(make_sub_buffer(buffer, 0, 512, 99), NULL);
    cl_command_queue queues[] = {queue, second_device ? make_queue(second_device, 0) : queue};

    for (int round = 0; round < 60; round++) {
        cl_command_queue on = queues[test_random(&seed) % 2];
        size_t offset = test_random(&seed) % BYTES, size = 1 + test_random(&seed) % (BYTES - offset);
        switch (test_random(&seed) % 5) {
        case 0:
            for (int i = 0; i < 2; i++) {
                OK(clEnqueueNDRangeKernel(on, whole, 1, &offset, &size, NULL, NO_EVENTS));
                add_one(expected + offset, size);
            }
            break;
        case 1:
            launch(on, part, 99, NULL);
            add_one(expected + 512, 99);
            break;
        case 2:
            OK(clEnqueueFillBuffer(on, buffer, &(char){(char)round}, 1, offset, size, NO_EVENTS));
            memset(expected + offset, round, size);
            break;
        case 3:
            OK(clEnqueueCopyBuffer(on, buffer, other, offset, 0, size, NO_EVENTS));
            OK(clEnqueueCopyBuffer(on, other, buffer, 0, 0, size, NO_EVENTS));
            memmove(expected, expected + offset, size);
            break;
        default:
            fill_randomly(expected + offset, size, &seed);
            memcpy(host + offset, expected + offset, size);
        }
        OK(clFinish(on));
        ck_assert_int_eq(memcmp(arena, model, sizeof arena), 0);
    }
}
END_TEST

START_TEST(an_event_vouches_for_the_results)
{
    unsigned char *host = arena + starts[_i];
    cl_event done;
    launch(queue, make_adder(make_buffer(CL_MEM_USE_HOST_PTR, BYTES, host), NULL), BYTES, &done);
    OK(clWaitForEvents(1, &done));
    ck_assert_uint_eq(host[BYTES - 1], 1);
}
END_TEST

START_TEST(constant_data_is_only_read)
{
    static const _Alignas(4) unsigned char terms[] = {5, 6, 7, 8, 9};
    cl_mem from = make_buffer(CL_MEM_USE_HOST_PTR, 4, (void *)&terms[_i]);
    launch(queue, make_adder(make_buffer(CL_MEM_USE_HOST_PTR, 4, arena), from), 4, NULL);
    OK(clFinish(queue));
    ck_assert_mem_eq(arena, &terms[_i], 4);
}
END_TEST

START_TEST(a_buffer_outlives_others_at_its_address)
{
    cl_mem small = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 16, arena, NULL);
    cl_mem large = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, arena, NULL);
    OK(clReleaseMemObject(_i ? large : small));
    size_t size = _i ? 16 : BYTES;
    launch(queue, make_adder(KEEP(mem, _i ? small : large), NULL), size, NULL);
    OK(clFinish(queue));
    ck_assert_uint_eq(arena[size - 1], 1);
}
END_TEST

START_TEST(a_buffer_may_lie_in_the_map_of_another)
{
    cl_mem outer = make_buffer(CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR, BYTES, arena);
    unsigned char *mapped = clEnqueueMapBuffer(queue, outer, CL_TRUE, CL_MAP_WRITE, 0, BYTES, NO_EVENTS, NULL);
    launch(queue, make_adder(make_buffer(CL_MEM_USE_HOST_PTR, BYTES, mapped), NULL), BYTES, NULL);
    OK(clFinish(queue));
    ck_assert_uint_eq(mapped[BYTES - 1], 1);
}
END_TEST

START_TEST(a_kernel_reaches_no_other_memory_of_the_hosts)
{
    static const _Alignas(4) unsigned char constant[8] = {1};
    cl_mem buffer = make_buffer(CL_MEM_USE_HOST_PTR, 5, _i ? (void *)constant : arena);
    cl_event event;
    launch(queue, make_adder(buffer, NULL), _i ? 5 : 6, &event);
    EXPECT(FAULT, finish_and_see(event));
    ck_assert_contains(last_reason, _i ? "read-only" : "0 bytes past the end of the buffer of argument 0");
    ck_assert_uint_eq(arena[5], 0);
}
END_TEST

START_TEST(bad_data_does_not_reach_it_unannounced)
{
    cl_mem bad = make_buffer(0, 4, NULL), buffer = make_buffer(CL_MEM_USE_HOST_PTR, 4, arena);
    cl_event origin, last;
    launch(queue, make_adder(bad, NULL), 5, &origin);
    if (_i)
        OK(clEnqueueCopyBuffer(queue, bad, buffer, 0, 0, 4, 0, NULL, &last));
    else
        OK(clEnqueueTask(queue, make_adder(buffer, bad), 0, NULL, &last));
    EXPECT(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clWaitForEvents(1, &last));
    EXPECT(FAULT, status_of(KEEP(event, last)));
    EXPECT(FAULT, status_of(origin));
}
END_TEST

void add_host_memory_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "host-memory", NULL);
    tcase_add_loop_test(tests, kernels_commands_and_the_host_take_turns, 0, KILN_COUNT(starts));
    tcase_add_loop_test(tests, an_event_vouches_for_the_results, 0, KILN_COUNT(starts));
    tcase_add_loop_test(tests, constant_data_is_only_read, 0, 2);
    tcase_add_loop_test(tests, a_buffer_outlives_others_at_its_address, 0, 2);
    tcase_add_test(tests, a_buffer_may_lie_in_the_map_of_another);

    tests = add_case(suite, "host-memory-devices", "two-devices");
    tcase_add_loop_test(tests, kernels_commands_and_the_host_take_turns, 1, KILN_COUNT(starts));

    tests = add_case(suite, "host-memory-faults", "emulated");
    tcase_add_loop_test(tests, a_kernel_reaches_no_other_memory_of_the_hosts, 0, 2);
    tcase_add_loop_test(tests, bad_data_does_not_reach_it_unannounced, 0, 2);
}
