/* Kernels that enqueue kernels. */
#include "tests/execution/fixture.h"

#define ON_DEVICE (CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)

enum { NUMBERS = 256, SMALLEST_QUEUE = 16 << 10, ITS_COMMANDS = 128 };
enum { CLK_ENQUEUE_FAILURE = -101, CLK_INVALID_QUEUE = -102, CLK_INVALID_NDRANGE = -160, CLK_DEVICE_QUEUE_FULL = -161 };

#define MACROS                                                                                                         \
    "#define GO(...) enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, __VA_ARGS__)\n"                \
    "#define ONE ndrange_1D(1)\n"

/* Every kernel takes the buffer of numbers, which start as zeros. */
static const char features[] =
    MACROS "kernel void k(global int *n) {"
           "    char c = n[0] + 3; long4 v = (long4)(n[0], 0, 0, 10); local int spare[3]; spare[n[0]] = 1;"
           "    size_t offset[] = {2, 1}, grid[] = {5, 4}, group[] = {3, 4};"
           "    n[0] = GO(ndrange_2D(offset, grid, group), ^(local void *a, local void *b) {"
           "        size_t id = get_local_linear_id(), last = get_local_size(0) * get_local_size(1) - 1;"
           "        ((local char *)a)[id] = c; ((local long16 *)b)[id] = get_global_id(0) * v.w + get_global_id(1);"
           "        barrier(CLK_LOCAL_MEM_FENCE);"
           "        n[1 + get_global_linear_id()] = 100 * ((local char *)a)[last] + ((local long16 *)b)[last].sf;"
           "    }, 12U, 12U * 128) + GO(ndrange_1D(0), ^{ n[0] = 1; });"
           "    void (^idle)(void) = ^{};"
           "    n[21] = get_kernel_work_group_size(idle);"
           "    n[22] = get_kernel_sub_group_count_for_ndrange(ndrange_1D(500, 130), idle);"
           "    n[23] = get_kernel_max_sub_group_size_for_ndrange(ndrange_1D(500, 130), idle);"
           "}";

/* Steps that are enqueued against the order of their events. Each appends a digit. */
static const char events[] =
    MACROS "global ulong times[2];\n"
           "#define STEP(digit) n[0] = 10 * n[0] + digit\n"
           "kernel void k(global int *n) {"
           "    clk_event_t gate = create_user_event(), second, marker;"
           "    GO(ONE, 1, &gate, &second, ^{ STEP(2); GO(ONE, ^{ STEP(3); printf(\"child %d\\n\", n[0]); }); });"
           "    capture_event_profiling_info(second, CLK_PROFILING_COMMAND_EXEC_TIME, times);"
           "    enqueue_marker(get_default_queue(), 1, &second, &marker);"
           "    capture_event_profiling_info(marker, CLK_PROFILING_COMMAND_EXEC_TIME, n + 4);"
           "    GO(ONE, 1, &marker, NULL, ^{ STEP(4); n[1] = times[0] > 0 && times[1] > times[0]; });"
           "    GO(ONE, ^{ STEP(1); set_user_event_status(gate, CL_COMPLETE); release_event(gate); });"
           "    n[2] = is_valid_event(marker) && !is_valid_event(CLK_NULL_EVENT);"
           "    n[5] = -1;"
           "    release_event(second); release_event(marker);"
           "    printf(\"parent\\n\");"
           "}";

static const char limits[] =
    MACROS "void descend(global int *n, int width) {"
           "    n[1]++;"
           "    for (int i = 0; i < width; i++) n[0] = GO(ONE, ^{ descend(n, width); });"
           "}"
           "void descend_with_events(global int *n) {"
           "    for (int i = 0; i < 2; i++) {"
           "        clk_event_t event;"
           "        if (GO(ONE, 0, NULL, &event, ^{ descend_with_events(n); }) == CLK_SUCCESS) release_event(event);"
           "    }"
           "}"
           "kernel void eventful(global int *n) {"
           "    for (int left = 16384; left > 64; left--) create_user_event();"
           "    descend_with_events(n);"
           "}"
           "void split(global int *n, int depth) {"
           "    n[1]++;"
           "    for (int i = 0; i < 2 && depth; i++) n[0] |= GO(ONE, ^{ split(n, depth - 1); });"
           "}"
           "kernel void k(global int *n) { n[get_global_id(0)] = GO(ONE, ^{ n[255]++; }); }"
           "kernel void chain(global int *n) { descend(n, 1); }"
           "kernel void endless(global int *n) { descend(n, 2); }"
           "kernel void tree(global int *n) { split(n, 8); }"
           "kernel void wide(global int *n) { n[0] = GO(ndrange_1D(512, 512), ^{ n[1] = 1; }); }"
           "kernel void wild(global int *n) { GO(ONE, ^{ n[1L << 34] = 1; }); }"
           "kernel void gated(global int *n) {"
           "    clk_event_t gate = create_user_event();"
           "    GO(ONE, 1, &gate, NULL, ^{ n[1] = 1; });"
           "    if (get_global_size(0) == 2) set_user_event_status(gate, -1);"
           "}"
           "kernel void timed(global int *n, ulong times) {"
           "    clk_event_t event;"
           "    GO(ONE, 0, NULL, &event, ^{ n[1] = 1; });"
           "    capture_event_profiling_info(event, CLK_PROFILING_COMMAND_EXEC_TIME, (global void *)times);"
           "}"
           "kernel void given(global int *n, queue_t q) {"
           "    n[0] = enqueue_kernel(q, CLK_ENQUEUE_FLAGS_NO_WAIT, ONE, ^{ n[1] = 7; });"
           "}";

static cl_int numbers[NUMBERS];

static cl_command_queue make_device_queue(cl_command_queue_properties more, cl_uint bytes)
{
    cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, ON_DEVICE | more, CL_QUEUE_SIZE, bytes, 0};
    return KEEP(device_queue, clCreateCommandQueueWithProperties(context, device, properties, NULL));
}

static cl_command_queue make_default_queue(void)
{
    return make_device_queue(CL_QUEUE_ON_DEVICE_DEFAULT, SMALLEST_QUEUE);
}

static cl_mem give_numbers(cl_kernel kernel)
{
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof numbers, memset(numbers, 0, sizeof numbers));
    SET_ARGUMENT(kernel, 0, cl_mem, buffer);
    return buffer;
}

static void run(cl_kernel kernel, size_t size)
{
    cl_mem buffer = give_numbers(kernel);
    launch(queue, kernel, size, NULL);
    read_buffer(buffer, numbers, sizeof numbers);
}

static cl_kernel make_limit_kernel(const char *name)
{
    return make_sibling(make_kernel(limits, "-cl-std=CL2.0 -g"), name);
}

static const char *const option_sets[] = {"-cl-std=CL2.0", "-cl-std=CL3.0 -O0 -g",
                                          "-cl-std=CL3.0 -code-object-version=5"};

START_TEST(a_child_has_its_range_its_captures_and_its_local_memory)
{
    make_default_queue();
    run(make_kernel(features, option_sets[_i]), 1);
    ck_assert_int_eq(numbers[0], 0);
    for (int i = 0; i < 20; i++)
        ck_assert_int_eq(numbers[1 + i], i % 5 < 3 ? 344 : 364);
    cl_int wave = (cl_int)INFO(size_t, clGetDeviceInfo, device, CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE);
    ck_assert_int_eq(numbers[21], 256);
    ck_assert_int_eq(numbers[22], KILN_DIVIDE_UP(130, wave));
    ck_assert_int_eq(numbers[23], wave);
}
END_TEST

START_TEST(events_order_children_and_grandchildren)
{
    cl_kernel kernel = make_kernel(events, option_sets[_i]);
    make_default_queue();
    const char *path = capture_output();
    run(kernel, 1);
    ck_assert_int_eq(numbers[0], 1234);
    ck_assert_int_eq(numbers[1], 1);
    ck_assert_int_eq(numbers[5], 0);
    ck_assert_str_eq(test_read(path, NULL), "parent\nchild 123\n");
    ck_assert_int_eq(numbers[2], 1);
}
END_TEST

START_TEST(blocks_survive_linking_and_storing)
{
    const char *sources[] = {MACROS "void add(global int *n) { GO(ONE, ^{ n[0] += 1; }); }",
                             MACROS "void add(global int *);"
                                    "kernel void k(global int *n) { GO(ONE, ^{ n[0] += 10; add(n); }); }"};
    cl_kernel kernel = link_and_store(sources, (const char *[]){"-cl-std=CL2.0", "-cl-std=CL3.0"});
    make_default_queue();
    run(kernel, 1);
    ck_assert_int_eq(numbers[0], 11);
}
END_TEST

/* Its side of the queue is AMD's device library, and not Kiln's. */
START_TEST(plain_clangs_binary_runs)
{
    const char *source = test_write(
        "plain.cl", MACROS
        "kernel void k(global int *n) {"
        "    clk_event_t gate = create_user_event(), first;"
        "    GO(ndrange_1D(8, 4), 1, &gate, &first, ^(local void *a) { n[get_global_id(0)] = get_local_id(0); }, 4U);"
        "    GO(ONE, 1, &first, NULL, ^{ GO(ONE, ^{ n[8] = n[7] + 1; }); });"
        "    set_user_event_status(gate, CL_COMPLETE); release_event(gate); release_event(first);"
        "}");
    test_expect_exit(0, test_run("clang-19", "--target=amdgcn-amd-amdhsa",
                                 test_format("-mcpu=%s", device_id().target->name),
                                 test_format("-mcode-object-version=%d", _i), ("--rocm-device-lib-path=" DEVICE_LIBS),
                                 "-cl-std=CL2.0", "-O2", source, "-o", test_path("plain.co")));
    make_default_queue();
    run(kernel_from(test_path("plain.co"), "k"), 1);
    ck_assert_mem_eq(numbers, ((cl_int[]){0, 1, 2, 3, 0, 1, 2, 3, 4}), 9 * sizeof(cl_int));
}
END_TEST

START_TEST(launches_complete_after_their_children)
{
    make_default_queue();
    cl_kernel kernel = make_limit_kernel("tree");
    cl_mem buffer = give_numbers(kernel);
    cl_command_queue profiled = make_queue(device, CL_QUEUE_PROFILING_ENABLE);
    cl_event first;
    launch(profiled, kernel, 1, &first);
    launch(profiled, make_step_kernel(buffer), 2, NULL);
    launch(profiled, kernel, 1, NULL);
    OK(clFinish(profiled));
    read_buffer(buffer, numbers, sizeof numbers);
    ck_assert_int_eq(numbers[0], 1);
    ck_assert_int_eq(numbers[1], 3 * 511 + 1 + 511);
    cl_ulong end = INFO(cl_ulong, clGetEventProfilingInfo, first, CL_PROFILING_COMMAND_END);
    ck_assert_uint_le(INFO(cl_ulong, clGetEventProfilingInfo, first, CL_PROFILING_COMMAND_START), end);
    ck_assert_uint_gt(INFO(cl_ulong, clGetEventProfilingInfo, first, CL_PROFILING_COMMAND_COMPLETE), end);
}
END_TEST

START_TEST(times_reach_shared_memory_that_no_argument_names)
{
    make_default_queue();
    cl_ulong *times = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 2 * sizeof *times, 0);
    ck_assert_ptr_nonnull(times);
    times[0] = times[1] = 0;
    cl_kernel kernel = make_limit_kernel("timed");
    SET_ARGUMENT(kernel, 1, cl_ulong, (uintptr_t)times);
    run(kernel, 1);
    ck_assert(times[0] > 0 && times[1] >= times[0]);
    clSVMFree(context, times);
}
END_TEST

START_TEST(a_full_queue_refuses_with_a_reason)
{
    make_default_queue();
    run(make_kernel(limits, _i ? "-cl-std=CL2.0 -g" : "-cl-std=CL2.0"), 200);
    int refused = 0;
    for (size_t i = 0; i < 200; i++)
        refused += numbers[i] == (_i ? CLK_DEVICE_QUEUE_FULL : CLK_ENQUEUE_FAILURE);
    ck_assert_int_eq(refused, 200 - ITS_COMMANDS);
    ck_assert_int_eq(numbers[255], ITS_COMMANDS);
    ck_assert_contains(last_reason, "the device queue is full");
}
END_TEST

START_TEST(a_chain_ends_when_the_queue_is_full)
{
    make_default_queue();
    run(make_limit_kernel("chain"), 1);
    ck_assert_int_eq(numbers[0], CLK_DEVICE_QUEUE_FULL);
    ck_assert_int_eq(numbers[1], 1 + ITS_COMMANDS);
}
END_TEST

static void expect_failure(const char *name, size_t size, cl_int code, const char *reason)
{
    make_default_queue();
    cl_kernel kernel = make_limit_kernel(name);
    give_numbers(kernel);
    cl_event event;
    launch(queue, kernel, size, &event);
    EXPECT(code, finish_and_see(event));
    ck_assert_contains(last_reason, reason);
}

static void expect_recovery(void)
{
    run(make_limit_kernel("k"), 3);
    ck_assert_int_eq(numbers[255], 3);
}

START_TEST(a_wait_that_cannot_end_fails_the_launch)
{
    if (_i)
        expect_failure("gated", 1, CL_OUT_OF_RESOURCES, "no kernel is left to complete");
    else
        expect_failure("gated", 2, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "a child of kernel gated did not run");
    expect_recovery();
}
END_TEST

START_TEST(nesting_without_end_fails_the_launch)
{
    expect_failure(_i ? "eventful" : "endless", 1, CL_OUT_OF_RESOURCES, "nest without end");
    expect_recovery();
}
END_TEST

START_TEST(a_childs_fault_fails_the_launch)
{
    expect_failure("wild", 1, CL_OUT_OF_RESOURCES, "among the children of kernel wild");
}
END_TEST

START_TEST(a_kernel_needs_a_queue_and_a_valid_range)
{
    run(make_limit_kernel("k"), 1);
    ck_assert_int_eq(numbers[0], CLK_INVALID_QUEUE);

    cl_kernel given = make_limit_kernel("given");
    EXPECT(CL_INVALID_DEVICE_QUEUE, clSetKernelArg(given, 1, sizeof queue, &queue));
    cl_command_queue on_device = make_device_queue(0, SMALLEST_QUEUE);
    SET_ARGUMENT(given, 1, cl_command_queue, on_device);
    run(given, 1);
    ck_assert_int_eq(numbers[1], 7);

    OK(clSetDefaultDeviceCommandQueue(context, device, on_device));
    run(make_limit_kernel("wide"), 1);
    ck_assert_int_eq(numbers[0], CLK_INVALID_NDRANGE);
    ck_assert_int_eq(numbers[1], 0);
}
END_TEST

START_TEST(a_device_has_one_default_queue)
{
    ck_assert_ptr_null(INFO(cl_command_queue, clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE_DEFAULT));
    cl_command_queue first = make_default_queue();
    ck_assert_ptr_eq(make_default_queue(), first);
    ck_assert_uint_eq(INFO(cl_uint, clGetCommandQueueInfo, first, CL_QUEUE_REFERENCE_COUNT), 2);
    ck_assert_uint_eq(INFO(cl_uint, clGetCommandQueueInfo, first, CL_QUEUE_SIZE), SMALLEST_QUEUE);

    cl_command_queue other = clCreateCommandQueueWithProperties(
        context, device, (cl_queue_properties[]){CL_QUEUE_PROPERTIES, ON_DEVICE, 0}, NULL);
    OK(clSetDefaultDeviceCommandQueue(context, device, other));
    ck_assert_ptr_eq(INFO(cl_command_queue, clGetCommandQueueInfo, first, CL_QUEUE_DEVICE_DEFAULT), other);
    OK(clReleaseCommandQueue(other));
    ck_assert_ptr_null(INFO(cl_command_queue, clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE_DEFAULT));

    EXPECT(CL_INVALID_COMMAND_QUEUE, clSetDefaultDeviceCommandQueue(context, device, queue));
    EXPECT(CL_INVALID_COMMAND_QUEUE, clEnqueueBarrier(first));
    EXPECT(CL_INVALID_COMMAND_QUEUE, clFinish(first));
    cl_uint largest = INFO(cl_uint, clGetDeviceInfo, device, CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE);
    REFUSES(CL_INVALID_VALUE, clCreateCommandQueueWithProperties, context, device,
            ((cl_queue_properties[]){CL_QUEUE_PROPERTIES, ON_DEVICE, CL_QUEUE_SIZE, largest + 1, 0}));
}
END_TEST

START_TEST(host_queues_share_the_default_queue)
{
    make_default_queue();
    cl_kernel kernel = make_limit_kernel("tree");
    cl_command_queue queues[3];
    cl_mem buffers[3];
    for (size_t i = 0; i < 3; i++) {
        buffers[i] = give_numbers(kernel);
        launch(queues[i] = make_queue(device, 0), kernel, 1, NULL);
        OK(clFlush(queues[i]));
    }
    for (size_t i = 0; i < 3; i++) {
        OK(clFinish(queues[i]));
        read_buffer(buffers[i], numbers, sizeof numbers);
        ck_assert_int_eq(numbers[1], 511);
    }
}
END_TEST

void add_children_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "children", "language");
    tcase_add_loop_test(tests, a_child_has_its_range_its_captures_and_its_local_memory, 0, 2);
    tcase_add_loop_test(tests, events_order_children_and_grandchildren, 0, 2);
    tcase_add_test(tests, blocks_survive_linking_and_storing);

    tests = add_case(suite, "device queues", NULL);
    /* Clang 15 has no code object v5. */
    tcase_add_loop_test(tests, a_child_has_its_range_its_captures_and_its_local_memory, 2, 3);
    tcase_add_loop_test(tests, events_order_children_and_grandchildren, 2, 3);
    tcase_add_loop_test(tests, plain_clangs_binary_runs, 4, 6);
    tcase_add_test(tests, launches_complete_after_their_children);
    tcase_add_test(tests, times_reach_shared_memory_that_no_argument_names);
    tcase_add_loop_test(tests, a_full_queue_refuses_with_a_reason, 0, 2);
    tcase_add_test(tests, a_chain_ends_when_the_queue_is_full);
    tcase_add_loop_test(tests, a_wait_that_cannot_end_fails_the_launch, 0, 2);
    tcase_add_test(tests, a_childs_fault_fails_the_launch);
    tcase_add_test(tests, a_kernel_needs_a_queue_and_a_valid_range);
    tcase_add_test(tests, a_device_has_one_default_queue);
    tcase_add_loop_test(add_case(suite, "endless nesting", "emulated"), nesting_without_end_fails_the_launch, 0, 2);
    tcase_add_test(add_case(suite, "children of several queues", "concurrent"), host_queues_share_the_default_queue);
}
