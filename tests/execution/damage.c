/* A fault is never lost, whichever way its data takes to the application. */
#include "os/thread.h"
#include "tests/execution/fixture.h"

enum { BYTES = 1024, HALF = BYTES / 2, FAULT = CL_OUT_OF_RESOURCES };
enum { OWED = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST };

static char host[BYTES];

static cl_mem make_clean(void)
{
    return make_buffer(CL_MEM_COPY_HOST_PTR, BYTES, host);
}

static cl_kernel make_mover(cl_mem to, cl_mem from, bool traps)
{
    cl_kernel kernel = make_kernel("kernel void k(global int *to, global const int *from, int traps) {"
                                   "    if (traps)"
                                   "        __builtin_trap();"
                                   "    *to = *from;"
                                   "}",
                                   NULL);
    SET_ARGUMENT(kernel, 0, cl_mem, to);
    SET_ARGUMENT(kernel, 1, cl_mem, from);
    SET_ARGUMENT(kernel, 2, cl_int, traps);
    return kernel;
}

static cl_mem spoil(cl_mem buffer, cl_event *out_event)
{
    launch(queue, make_mover(buffer, NULL, true), 1, out_event);
    return buffer;
}

static cl_int read_on(cl_command_queue on, cl_mem buffer, size_t offset, size_t size)
{
    return clEnqueueReadBuffer(on, buffer, CL_TRUE, offset, size, host, NO_EVENTS);
}

static cl_int read_all(cl_mem buffer)
{
    return read_on(queue, buffer, 0, BYTES);
}

static void replace(cl_mem buffer, size_t offset, size_t size)
{
    OK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, offset, size, host, NO_EVENTS));
}

START_TEST(reads_and_finish_fail_until_the_status_is_seen)
{
    queue = make_queue(device, CL_QUEUE_PROFILING_ENABLE);
    cl_mem input = make_clean(), output = make_clean();
    cl_event event;
    launch(queue, make_mover(output, input, true), 1, &event);
    for (int attempt = 0; attempt < 3; attempt++) {
        EXPECT(FAULT, clFinish(queue));
        EXPECT(FAULT, read_all(output));
        REFUSES(FAULT, clEnqueueMapBuffer, queue, output, CL_TRUE, CL_MAP_READ, 0, BYTES, NO_EVENTS);
        OK(read_all(input));
        EXPECT(CL_PROFILING_INFO_NOT_AVAILABLE,
               clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof(cl_ulong), host, NULL));
    }
    ck_assert_contains(last_reason, "trapped");
    EXPECT(FAULT, status_of(event));
    OK(clFinish(queue));
    OK(read_all(output));
}
END_TEST

START_TEST(each_of_two_faults_must_be_seen)
{
    cl_event events[2];
    cl_mem buffer = spoil(spoil(make_clean(), &events[0]), &events[1]);
    EXPECT(OWED, clWaitForEvents(1, &events[_i]));
    EXPECT(FAULT, read_all(buffer));
    EXPECT(OWED, clWaitForEvents(1, &events[!_i]));
    OK(read_all(buffer));
}
END_TEST

START_TEST(one_write_makes_good_any_number_of_faults)
{
    cl_mem buffer = make_clean();
    cl_kernel kernel = make_mover(buffer, NULL, true);
    for (int i = 0; i < 100; i++)
        launch(queue, kernel, 1, i < 3 ? &(cl_event){NULL} : NULL);
    EXPECT(FAULT, read_all(buffer));
    replace(buffer, 0, BYTES);
    OK(read_all(buffer));
    OK(clFinish(queue));
}
END_TEST

START_TEST(only_the_bytes_that_were_replaced_are_good_again)
{
    cl_event unread;
    cl_mem buffer = make_clean();
    OK(clEnqueueTask(queue, make_mover(buffer, NULL, true), 0, NULL, &unread));
    OK(clReleaseEvent(unread));
    replace(buffer, 4, HALF - 4);
    OK(read_on(queue, buffer, 4, HALF - 4));
    EXPECT(FAULT, read_on(queue, buffer, 3, 2));
    EXPECT(FAULT, read_on(queue, buffer, HALF - 1, 2));

    void *half =
        clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, HALF, HALF, NO_EVENTS, NULL);
    OK(clEnqueueUnmapMemObject(queue, buffer, half, NO_EVENTS));
    OK(clEnqueueWriteBufferRect(queue, buffer, CL_TRUE, XYZ(0), XYZ(0), XYZ(1, 2, 1), 3, 0, 0, 0, host, NO_EVENTS));
    EXPECT(FAULT, clFinish(queue));
    OK(clEnqueueFillBuffer(queue, buffer, "", 1, 1, 2, NO_EVENTS));
    OK(clFinish(queue));
    OK(read_all(buffer));
}
END_TEST

START_TEST(a_fault_follows_its_data)
{
    cl_mem parent = make_clean(), copy = make_clean(), product = make_clean();
    spoil(make_sub_buffer(parent, 0, HALF, HALF), NULL);
    OK(read_on(queue, parent, 0, HALF));
    EXPECT(FAULT, read_all(parent));

    cl_command_queue other = make_queue(device, 0);
    OK(clFinish(other));
    OK(clEnqueueCopyBuffer(other, parent, copy, HALF, 0, 4, NO_EVENTS));
    launch(other, make_mover(product, copy, false), 1, NULL);
    EXPECT(FAULT, clFinish(other));
    replace(parent, 0, BYTES);
    OK(read_on(other, copy, 4, 4));
    OK(clEnqueueCopyBuffer(other, parent, copy, 0, 0, BYTES, NO_EVENTS));
    EXPECT(FAULT, read_on(other, product, 0, 4));
    OK(read_all(copy));
    replace(product, 0, BYTES);
}
END_TEST

START_TEST(a_fault_passes_through_an_image)
{
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 5, .image_height = 4};
    cl_mem image = KEEP(mem, clCreateImage(context, 0, &(cl_image_format){CL_R, CL_FLOAT}, &shape, NULL, NULL));
    cl_mem buffer = spoil(make_clean(), NULL), product = make_clean();
    OK(clEnqueueCopyBufferToImage(queue, buffer, image, 0, XYZ(1, 1), XYZ(2, 2, 1), NO_EVENTS));
    replace(buffer, 0, BYTES);
    OK(clEnqueueReadImage(queue, image, CL_TRUE, XYZ(3), XYZ(2, 4, 1), 0, 0, host, NO_EVENTS));
    EXPECT(FAULT, clEnqueueReadImage(queue, image, CL_TRUE, XYZ(0, 2), XYZ(5, 1, 1), 0, 0, host, NO_EVENTS));

    cl_kernel kernel =
        make_kernel("kernel void k(image2d_t in, global float4 *out) { *out = read_imagef(in, (int2)1); }", NULL);
    SET_ARGUMENT(kernel, 0, cl_mem, image);
    SET_ARGUMENT(kernel, 1, cl_mem, product);
    launch(queue, kernel, 1, NULL);
    EXPECT(FAULT, read_all(product));
    replace(product, 0, BYTES);
    OK(clEnqueueWriteImage(queue, image, CL_TRUE, XYZ(0), XYZ(5, 4, 1), 0, 0, host, NO_EVENTS));
    OK(clFinish(queue));
}
END_TEST

START_TEST(what_a_cancelled_command_should_have_written_is_bad_too)
{
    cl_event failed;
    cl_mem first = spoil(make_clean(), &failed), second = make_clean();
    OK(clEnqueueTask(queue, make_mover(second, make_clean(), false), 1, &failed, NULL));
    replace(first, 0, BYTES);
    EXPECT(FAULT, read_all(second));
    EXPECT(FAULT, status_of(failed));
    OK(read_all(second));
}
END_TEST

START_TEST(a_read_that_does_not_block_fails_the_next_wait)
{
    cl_mem buffer = spoil(make_clean(), NULL);
    cl_event read, later;
    OK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, BYTES, host, 0, NULL, &read));
    OK(clEnqueueFillBuffer(queue, buffer, "", 1, 0, BYTES, 0, NULL, &later));
    if (_i == 0) {
        EXPECT(FAULT, clFinish(queue));
    } else if (_i == 1) {
        EXPECT(OWED, read_all(buffer));
    } else if (_i < 4) {
        EXPECT(OWED, clWaitForEvents(1, _i == 2 ? &read : &later));
    } else {
        cl_event marker;
        OK(clEnqueueMarker(queue, &marker));
        while (status_of(marker) > CL_COMPLETE)
            kiln_thread_yield();
        EXPECT(FAULT, status_of(KEEP(event, marker)));
    }
    OK(clFinish(queue));
    EXPECT(FAULT, status_of(KEEP(event, read)));
    OK(clReleaseEvent(later));
}
END_TEST

START_TEST(a_fault_that_left_no_data_is_reported_once)
{
    spoil(NULL, NULL);
    EXPECT(OWED, read_all(make_clean()));
    OK(clFinish(queue));

    OK(clReleaseMemObject(spoil(clCreateBuffer(context, 0, BYTES, NULL, NULL), NULL)));
    EXPECT(FAULT, clFinish(queue));
    OK(clFinish(queue));
}
END_TEST

START_TEST(a_fault_may_hide_in_a_programs_variables)
{
    cl_kernel kernel = make_kernel("global int sum;"
                                   "kernel void k(global int *out, int at) { out[at] = sum++; }",
                                   "-cl-std=CL2.0");
    cl_mem first = make_clean(), second = make_clean();
    SET_ARGUMENT(kernel, 0, cl_mem, first);
    SET_ARGUMENT(kernel, 1, cl_int, BYTES);
    cl_event event;
    launch(queue, kernel, 1, &event);
    SET_ARGUMENT(kernel, 0, cl_mem, second);
    SET_ARGUMENT(kernel, 1, cl_int, 0);
    launch(queue, kernel, 1, NULL);
    replace(first, 0, BYTES);
    for (int attempt = 0; attempt < 2; attempt++) {
        EXPECT(FAULT, read_all(second));
        EXPECT(FAULT, clFinish(queue));
    }
    EXPECT(FAULT, status_of(event));
    OK(read_all(second));
    OK(clFinish(queue));
}
END_TEST

void add_damage_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "damage", "emulated concurrent");
    tcase_add_test(tests, reads_and_finish_fail_until_the_status_is_seen);
    tcase_add_loop_test(tests, each_of_two_faults_must_be_seen, 0, 2);
    tcase_add_test(tests, one_write_makes_good_any_number_of_faults);
    tcase_add_test(tests, only_the_bytes_that_were_replaced_are_good_again);
    tcase_add_test(tests, a_fault_follows_its_data);
    tcase_add_test(tests, a_fault_passes_through_an_image);
    tcase_add_test(tests, what_a_cancelled_command_should_have_written_is_bad_too);
    tcase_add_loop_test(tests, a_read_that_does_not_block_fails_the_next_wait, 0, 5);
    tcase_add_test(tests, a_fault_that_left_no_data_is_reported_once);
    tcase_add_test(tests, a_fault_may_hide_in_a_programs_variables);
}
