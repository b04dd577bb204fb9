/* One row of bench_dispatch: what the host spends on empty kernels, on the first GPU of the first platform. */
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/macros.h"
#include "fake-gpu/fake_gpu.h"
#include "os/clock.h"

enum { LAUNCHES = 1000, ROUNDS = 15 };

struct round {
    uint64_t enqueue, total; /* nanoseconds */
    uint64_t waits, submissions;
};

static void check(cl_int error, const char *what)
{
    if (error) {
        fprintf(stderr, "%s failed with %d\n", what, error);
        exit(EXIT_FAILURE);
    }
}

static struct fake_gpu_counters counters(void)
{
    return fake_gpu() ? fake_gpu()->counters() : (struct fake_gpu_counters){0};
}

static struct round run_round(cl_command_queue queue, cl_kernel kernel, bool finish_each)
{
    struct fake_gpu_counters before = counters();
    uint64_t start = kiln_clock_now();
    for (int i = 0; i < LAUNCHES; i++) {
        check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL), "a launch");
        if (finish_each)
            check(clFinish(queue), "clFinish");
    }
    uint64_t enqueued = kiln_clock_now();
    check(clFinish(queue), "clFinish");
    uint64_t end = kiln_clock_now();
    struct fake_gpu_counters after = counters();
    return (struct round){enqueued - start, end - start, after.waits - before.waits,
                          after.pm4_submissions - before.pm4_submissions};
}

static int compare_rounds(const void *a, const void *b)
{
    const struct round *left = a, *right = b;
    return (left->total > right->total) - (left->total < right->total);
}

static struct round median_round(cl_command_queue queue, cl_kernel kernel, bool finish_each)
{
    struct round rounds[ROUNDS];
    for (size_t i = 0; i < ROUNDS; i++)
        rounds[i] = run_round(queue, kernel, finish_each);
    qsort(rounds, ROUNDS, sizeof *rounds, compare_rounds);
    return rounds[ROUNDS / 2];
}

static double microseconds_each(uint64_t nanoseconds)
{
    return (double)nanoseconds / (double)(1000 * LAUNCHES);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        printf("%-22s %10s %10s %12s %12s %12s\n", "us per launch", "enqueue", "in a batch", "finish each",
               "batch: waits", "submissions");
        return EXIT_SUCCESS;
    }
    cl_platform_id platform;
    cl_device_id device;
    cl_int error;
    check(clGetPlatformIDs(1, &platform, NULL), "clGetPlatformIDs");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "clGetDeviceIDs");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &error);
    check(error, "clCreateCommandQueue");
    const char *source = "kernel void nothing(global int *unused) {}";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    check(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), "clBuildProgram");
    cl_kernel kernel = clCreateKernel(program, "nothing", NULL);
    cl_mem buffer = clCreateBuffer(context, 0, sizeof(cl_int), NULL, NULL);
    check(clSetKernelArg(kernel, 0, sizeof buffer, &buffer), "clSetKernelArg");

    run_round(queue, kernel, false);
    struct round batch = median_round(queue, kernel, false), singly = median_round(queue, kernel, true);
    printf("%-22s %10.2f %10.2f %12.2f", argv[1], microseconds_each(batch.enqueue), microseconds_each(batch.total),
           microseconds_each(singly.total));
    if (fake_gpu())
        printf(" %12llu %12llu", (unsigned long long)batch.waits, (unsigned long long)batch.submissions);
    putchar('\n');

    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return EXIT_SUCCESS;
}
