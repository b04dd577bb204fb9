#include "tests/execution/fixture.h"

enum { CAPACITY = 1000, ITEMS = 320, GROUP = 80 };

enum scope { ONE, WORK_ITEM, SUB_GROUP, WORK_GROUP };

/*
 * Each work-item moves a run of up to 4 packets, or none if it finds no room. A packet is its writer's number and its
 * place in the run. `n` counts the runs that were moved and refused, and then each writer's packets as they are read.
 */
static const char source[] =
    "typedef struct { ushort writer; uchar place[3]; } packet;\n"
    "#define MOVE(verb, each) \\\n"
    "    uint run = scope ? get_global_id(0) % 4 + 1 : 1, at = 0; reserve_id_t id; \\\n"
    "    if (scope == 1) id = reserve_##verb##_pipe(p, run); \\\n"
    "    if (scope == 2) at = sub_group_scan_exclusive_add(run), \\\n"
    "                    id = sub_group_reserve_##verb##_pipe(p, sub_group_reduce_add(run)); \\\n"
    "    if (scope == 3) at = work_group_scan_exclusive_add(run), \\\n"
    "                    id = work_group_reserve_##verb##_pipe(p, work_group_reduce_add(run)); \\\n"
    "    for (uint i = 0; i < run; i++) { \\\n"
    "        packet x = {get_global_id(0), {i, 7, 9}}; \\\n"
    "        bool moved = scope ? is_valid_reserve_id(id) && !verb##_pipe(p, id, at + i, &x) : !verb##_pipe(p, &x); "
    "\\\n"
    "        atomic_inc(&n[!moved]); \\\n"
    "        if (moved) each; \\\n"
    "    } \\\n"
    "    if (scope == 1 && is_valid_reserve_id(id)) commit_##verb##_pipe(p, id); \\\n"
    "    if (scope == 2 && is_valid_reserve_id(id)) sub_group_commit_##verb##_pipe(p, id); \\\n"
    "    if (scope == 3 && is_valid_reserve_id(id)) work_group_commit_##verb##_pipe(p, id);\n"
    "#define TALLY (x.place[2] == 9) << 8 * x.place[0]\n"
    "kernel void k(write_only pipe packet p, global int *n, int scope) { MOVE(write, atomic_add(&n[4 + x.writer], "
    "TALLY)) }\n"
    "kernel void take(read_only pipe packet p, global int *n, int scope) { MOVE(read, atomic_sub(&n[4 + x.writer], "
    "TALLY)) }\n"
    "kernel void ask(read_only pipe packet p, global int *n, int scope) {"
    "    n[2] = get_pipe_num_packets(p); n[3] = get_pipe_max_packets(p);"
    "}";

struct counts {
    cl_int moved, refused, held, capacity, balance[ITEMS];
};

static cl_mem make_pipe(cl_uint packet_bytes, cl_uint capacity)
{
    return KEEP(mem, clCreatePipe(context, 0, packet_bytes, capacity, NULL, NULL));
}

static void run(cl_command_queue on, cl_kernel kernel, cl_mem pipe, enum scope scope, struct counts *counts)
{
    counts->moved = counts->refused = 0;
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof *counts, counts);
    cl_kernel kernels[] = {kernel, make_sibling(kernel, "ask")};
    for (size_t i = 0; i < 2; i++) {
        SET_ARGUMENT(kernels[i], 0, cl_mem, pipe);
        SET_ARGUMENT(kernels[i], 1, cl_mem, buffer);
        SET_ARGUMENT(kernels[i], 2, cl_int, (cl_int)scope);
        OK(clEnqueueNDRangeKernel(on, kernels[i], 1, NULL, XYZ(i ? 1 : ITEMS), XYZ(i ? 1 : GROUP), NO_EVENTS));
    }
    OK(clFinish(on));
    read_buffer(buffer, counts, sizeof *counts);
}

static void expect_balance(const struct counts *counts)
{
    ck_assert_int_eq(counts->held, 0);
    for (size_t i = 0; i < ITEMS; i++)
        ck_assert_msg(counts->balance[i] == 0, "writer %zu is out by %#x", i, (unsigned)counts->balance[i]);
}

/* The second round wraps round the pipe's end. */
static void pass_through(cl_command_queue writer_queue, enum scope scope, const char *options)
{
    cl_kernel writer = make_kernel(source, options), reader = make_sibling(writer, "take");
    cl_mem pipe = make_pipe(6, CAPACITY);
    struct counts counts = {0};
    for (int round = 0; round < 2; round++) {
        run(writer_queue, writer, pipe, scope, &counts);
        ck_assert_int_eq(counts.held, scope == ONE ? ITEMS : ITEMS / 4 * 10);
        ck_assert_int_eq(counts.capacity, CAPACITY);
        run(queue, reader, pipe, scope, &counts);
        ck_assert_int_eq(counts.refused, 0);
        expect_balance(&counts);
    }
}

START_TEST(each_packet_is_read_once)
{
    pass_through(queue, (enum scope)(_i % 4), _i < 4 ? "-cl-std=CL2.0" : "-cl-std=CL3.0 -O0 -g");
}
END_TEST

START_TEST(a_pipe_goes_from_one_gpu_to_another)
{
    pass_through(make_queue(second_device, 0), WORK_ITEM, "-cl-std=CL2.0");
}
END_TEST

START_TEST(a_full_or_empty_pipe_refuses_and_loses_nothing)
{
    enum { SMALL = 301 };
    cl_kernel writer = make_kernel(source, "-cl-std=CL2.0"), reader = make_sibling(writer, "take");
    cl_mem pipe = make_pipe(6, SMALL);
    struct counts counts = {0};
    run(queue, writer, pipe, (enum scope)_i, &counts);
    cl_int written = counts.moved;
    ck_assert_int_gt(counts.refused, 0);
    ck_assert_int_eq(counts.held, written);
    ck_assert_int_le(written, SMALL);
    ck_assert_int_gt(written, SMALL - (_i == ONE ? 1 : _i == WORK_ITEM ? 4 : GROUP / 4 * 10));

    run(queue, reader, pipe, (enum scope)_i, &counts);
    cl_int read = counts.moved;
    ck_assert_int_gt(counts.refused, 0);
    run(queue, reader, pipe, ONE, &counts);
    ck_assert_int_eq(read + counts.moved, written);
    expect_balance(&counts);
}
END_TEST

START_TEST(a_pipe_describes_itself)
{
    cl_mem pipe = make_pipe(12, 5);
    ck_assert_uint_eq(INFO(cl_uint, clGetPipeInfo, pipe, CL_PIPE_PACKET_SIZE), 12);
    ck_assert_uint_eq(INFO(cl_uint, clGetPipeInfo, pipe, CL_PIPE_MAX_PACKETS), 5);
    ck_assert_uint_eq(INFO(cl_mem_object_type, clGetMemObjectInfo, pipe, CL_MEM_TYPE), CL_MEM_OBJECT_PIPE);

    cl_kernel kernel = make_kernel(source, "-cl-std=CL2.0");
    cl_kernel_arg_type_qualifier type;
    cl_kernel_arg_access_qualifier access;
    OK(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof type, &type, NULL));
    OK(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof access, &access, NULL));
    ck_assert_uint_eq(type, CL_KERNEL_ARG_TYPE_PIPE);
    ck_assert_uint_eq(access, CL_KERNEL_ARG_ACCESS_WRITE_ONLY);
}
END_TEST

START_TEST(bad_uses_of_pipes_are_refused)
{
    cl_uint largest = INFO(cl_uint, clGetDeviceInfo, device, CL_DEVICE_PIPE_MAX_PACKET_SIZE);
    REFUSES(CL_INVALID_VALUE, clCreatePipe, context, CL_MEM_READ_ONLY, 4, 4, NULL);
    REFUSES(CL_INVALID_VALUE, clCreatePipe, context, 0, 4, 4, ((cl_pipe_properties[]){1, 1, 0}));
    REFUSES(CL_INVALID_PIPE_SIZE, clCreatePipe, context, 0, 0, 4, NULL);
    REFUSES(CL_INVALID_PIPE_SIZE, clCreatePipe, context, 0, 4, 0, NULL);
    REFUSES(CL_INVALID_PIPE_SIZE, clCreatePipe, context, 0, largest + 1, 1, NULL);
    REFUSES(CL_MEM_OBJECT_ALLOCATION_FAILURE, clCreatePipe, context, 0, largest, CL_UINT_MAX, NULL);

    cl_mem pipe = make_pipe(6, 1024), buffer = make_buffer(0, 256, NULL);
    cl_kernel kernel = make_kernel(source, "-cl-std=CL2.0");
    EXPECT(CL_INVALID_MEM_OBJECT, clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    ck_assert_contains(last_reason, "needs a pipe");
    EXPECT(CL_INVALID_MEM_OBJECT, clSetKernelArg(kernel, 0, sizeof pipe, NULL));
    EXPECT(CL_INVALID_MEM_OBJECT, clSetKernelArg(kernel, 1, sizeof pipe, &pipe));
    EXPECT(CL_INVALID_MEM_OBJECT, clGetPipeInfo(buffer, CL_PIPE_PACKET_SIZE, 0, NULL, NULL));
    EXPECT(CL_INVALID_MEM_OBJECT, clEnqueueCopyBuffer(queue, buffer, pipe, 0, 0, 4, NO_EVENTS));
    REFUSES(CL_INVALID_MEM_OBJECT, clCreateSubBuffer, pipe, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 4});
}
END_TEST

void add_pipe_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "pipes", "language");
    tcase_add_loop_test(tests, each_packet_is_read_once, 0, 8);
    tcase_add_loop_test(tests, a_full_or_empty_pipe_refuses_and_loses_nothing, 0, 4);
    tcase_add_test(tests, a_pipe_describes_itself);
    tcase_add_test(tests, bad_uses_of_pipes_are_refused);
    tcase_add_test(add_case(suite, "pipes between devices", "two-devices"), a_pipe_goes_from_one_gpu_to_another);
}
