/* Two GPUs in one context, each with its own copy of every memory object. */
#include "tests/execution/fixture.h"

enum { PARTS = 4, PART_ITEMS = 64, ITEMS = PARTS * PART_ITEMS };

START_TEST(a_buffer_follows_its_users)
{
    cl_command_queue queues[] = {queue, make_queue(second_device, 0)};
    cl_uint model[ITEMS], result[ITEMS];
    uint64_t seed = 5;
    fill_randomly(model, sizeof model, &seed);
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof model, model);
    cl_kernel kernel = make_step_kernel(buffer);

    for (cl_uint round = 0; round < 60; round++) {
        cl_command_queue on = queues[test_random(&seed) % 2];
        size_t first = test_random(&seed) % ITEMS, count = 1 + test_random(&seed) % (ITEMS - first);
        size_t offset = first * sizeof *model, size = count * sizeof *model;
        switch (test_random(&seed) % 4) {
        case 0:
            OK(clEnqueueNDRangeKernel(on, kernel, 1, &first, &count, NULL, NO_EVENTS));
            for (size_t i = first; i < first + count; i++)
                model[i] = 3 * model[i] + 1;
            break;
        case 1:
            fill_randomly(&model[first], size, &seed);
            OK(clEnqueueWriteBuffer(on, buffer, CL_TRUE, offset, size, &model[first], NO_EVENTS));
            break;
        case 2:
            OK(clEnqueueMigrateMemObjects(on, 1, &buffer, round % 2 ? CL_MIGRATE_MEM_OBJECT_HOST : 0, NO_EVENTS));
            break;
        default: {
            cl_uint *mapped = clEnqueueMapBuffer(on, buffer, CL_TRUE, CL_MAP_WRITE, offset, size, NO_EVENTS, NULL);
            ck_assert_mem_eq(mapped, &model[first], size);
            mapped[0] = model[first] = round;
            on = queues[round % 2];
            OK(clEnqueueUnmapMemObject(on, buffer, mapped, NO_EVENTS));
        }
        }
        OK(clFinish(on));
    }
    read_buffer(buffer, result, sizeof result);
    ck_assert_mem_eq(result, model, sizeof model);
}
END_TEST

START_TEST(two_devices_write_parts_of_one_buffer_at_once)
{
    cl_command_queue queues[] = {queue, make_queue(second_device, 0)};
    cl_uint numbers[ITEMS] = {0};
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers);
    cl_kernel kernel = make_step_kernel(buffer);
    for (cl_uint part = 0; part < PARTS; part++) {
        SET_ARGUMENT(kernel, 0, cl_mem,
                     make_sub_buffer(buffer, 0, part * sizeof numbers / PARTS, sizeof numbers / PARTS));
        SET_ARGUMENT(kernel, 1, cl_uint, part + 1);
        launch(queues[part % 2], kernel, PART_ITEMS, NULL);
        launch(queues[part % 2], kernel, PART_ITEMS, NULL);
    }
    OK(clFinish(queues[1]));
    read_buffer(buffer, numbers, sizeof numbers);
    for (cl_uint i = 0; i < ITEMS; i++)
        ck_assert_uint_eq(numbers[i], 4 * (i / PART_ITEMS + 1));
}
END_TEST

START_TEST(part_of_an_image_changes_on_the_other_device)
{
    cl_uint pixels[3][3] = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
    cl_image_format format = {CL_R, CL_UNSIGNED_INT32};
    cl_mem image = KEEP(mem, clCreateImage2D(context, CL_MEM_COPY_HOST_PTR, &format, 3, 3, 0, pixels, NULL));
    cl_event filled;
    OK(clEnqueueFillImage(make_queue(second_device, 0), image, (cl_uint[4]){0}, XYZ(1, 0, 0), XYZ(1, 2, 1), 0, NULL,
                          &filled));
    OK(clEnqueueReadImage(queue, image, CL_TRUE, XYZ(0), XYZ(3, 3, 1), 0, 0, pixels, 1, &filled, NULL));
    OK(clReleaseEvent(filled));
    ck_assert_mem_eq(pixels, ((cl_uint[]){1, 0, 3, 4, 0, 6, 7, 8, 9}), sizeof pixels);
}
END_TEST

void add_device_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "devices", "two-devices concurrent");
    tcase_add_test(tests, a_buffer_follows_its_users);
    tcase_add_test(tests, two_devices_write_parts_of_one_buffer_at_once);
    tests = add_case(suite, "image on two devices", "images two-devices concurrent");
    tcase_add_test(tests, part_of_an_image_changes_on_the_other_device);
}
