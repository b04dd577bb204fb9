#include "tests/backends/workload.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/support/scratch.h"

static const char *source = "kernel void add_id(global uint *words, uint index) {\n"
                            "    volatile uint ids[8];\n"
                            "    ids[index] = get_global_id(0);\n"
                            "    words[get_global_id(0)] += ids[index];\n"
                            "}\n";

cl_platform_id kiln_platform(void)
{
    cl_platform_id platform;
    ck_assert_int_eq(clGetPlatformIDs(1, &platform, NULL), CL_SUCCESS);
    return platform;
}

cl_uint find_gpus(cl_device_id out_gpus[MAX_GPUS])
{
    cl_uint count = 0;
    cl_int error = clGetDeviceIDs(kiln_platform(), CL_DEVICE_TYPE_GPU, MAX_GPUS, out_gpus, &count);
    ck_assert_int_eq(error, count ? CL_SUCCESS : CL_DEVICE_NOT_FOUND);
    return count;
}

cl_device_id first_gpu(void)
{
    cl_device_id gpus[MAX_GPUS];
    ck_assert_uint_gt(find_gpus(gpus), 0);
    return gpus[0];
}

const char *device_text(cl_device_id device, cl_device_info name)
{
    enum { CAPACITY = 1024 };
    char *text = test_keep(malloc(CAPACITY));
    ck_assert_int_eq(clGetDeviceInfo(device, name, CAPACITY, text, NULL), CL_SUCCESS);
    return text;
}

static void fail_unless_all_was_given_back(void)
{
    struct fake_gpu_counters left = fake_gpu()->counters();
    const uint64_t event_page = left.aql_packets > 0; /* which KFD lets no process free */
    if (left.live_allocations > event_page || left.live_queues)
        _exit(EXIT_FAILURE);
}

void expect_all_given_back_at_exit(void)
{
    atexit(fail_unless_all_was_given_back);
}

static void CL_CALLBACK keep_notice(const char *text, const void *details, size_t size, void *context)
{
    (void)details, (void)size;
    struct workload *workload = context;
    if (!workload->notice[0])
        snprintf(workload->notice, sizeof workload->notice, "%s", text);
}

cl_int workload_connect(struct workload *workload, cl_device_id device, cl_command_queue_properties properties)
{
    *workload = (struct workload){0};
    cl_int error;
    workload->context = clCreateContext(NULL, 1, &device, keep_notice, workload, &error);
    if (!error)
        workload->queue = clCreateCommandQueue(workload->context, device, properties, &error);
    return error;
}

cl_int workload_open(struct workload *workload, cl_device_id device)
{
    cl_uint zeros[WORKLOAD_ITEMS] = {0}, index = 5;
    cl_int error = workload_connect(workload, device, 0);
    if (!error)
        workload->program = clCreateProgramWithSource(workload->context, 1, &source, NULL, &error);
    if (!error)
        error = clBuildProgram(workload->program, 0, NULL, NULL, NULL, NULL);
    if (!error)
        workload->kernel = clCreateKernel(workload->program, "add_id", &error);
    if (!error)
        workload->buffer = clCreateBuffer(workload->context, CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros, &error);
    if (!error)
        error = clSetKernelArg(workload->kernel, 0, sizeof workload->buffer, &workload->buffer);
    return error ? error : clSetKernelArg(workload->kernel, 1, sizeof index, &index);
}

cl_int workload_launch(struct workload *workload, cl_event *out_event)
{
    size_t items = WORKLOAD_ITEMS;
    cl_int error =
        clEnqueueNDRangeKernel(workload->queue, workload->kernel, 1, NULL, &items, &items, 0, NULL, out_event);
    workload->launches += !error;
    return error;
}

cl_int workload_check(struct workload *workload)
{
    cl_uint words[WORKLOAD_ITEMS];
    cl_int error =
        clEnqueueReadBuffer(workload->queue, workload->buffer, CL_TRUE, 0, sizeof words, words, 0, NULL, NULL);
    for (cl_uint i = 0; i < WORKLOAD_ITEMS && !error; i++)
        if (words[i] != i * workload->launches)
            ck_abort_msg("word %u is %u after %u launches", i, words[i], workload->launches);
    return error;
}

void workload_close(struct workload *workload)
{
    if (workload->queue) {
        clFinish(workload->queue);
        clReleaseCommandQueue(workload->queue);
    }
    if (workload->buffer)
        clReleaseMemObject(workload->buffer);
    if (workload->kernel)
        clReleaseKernel(workload->kernel);
    if (workload->program)
        clReleaseProgram(workload->program);
    if (workload->context)
        clReleaseContext(workload->context);
}

cl_int workload_run(cl_device_id device)
{
    struct workload workload;
    cl_event launched = NULL;
    cl_int error = workload_open(&workload, device);
    if (!error)
        error = workload_launch(&workload, &launched);
    if (!error)
        error = clWaitForEvents(1, &launched);
    if (!error)
        error = workload_check(&workload);
    if (launched)
        clReleaseEvent(launched);
    workload_close(&workload);
    return error;
}
