/* What it costs to get an empty kernel through a queue, on the emulated GPU and on PoCL. */
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/macros.h"
#include "os/clock.h"
#include "os/environment.h"

enum { ROUND_TRIPS = 5000, BATCH = 100000, WARM_UP = 200 };

struct figures {
    double round_trip_us, batched_us;
    double growth_mib; /* of resident memory: the most that the batch ever added */
};

static void check(cl_int error, const char *what)
{
    if (error == CL_SUCCESS)
        return;
    fprintf(stderr, "%s failed with %d\n", what, error);
    exit(EXIT_FAILURE);
}

static cl_device_id find_device(const char *platform_name)
{
    cl_platform_id platforms[16];
    cl_uint count;
    check(clGetPlatformIDs(KILN_COUNT(platforms), platforms, &count), "clGetPlatformIDs");
    for (cl_uint i = 0; i < KILN_MIN(count, KILN_COUNT(platforms)); i++) {
        char name[256] = "";
        cl_device_id device;
        clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
        if (strcmp(name, platform_name) == 0 && clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL) == 0)
            return device;
    }
    return NULL;
}

static double resident_mib(void)
{
    char line[128] = "", *second;
    FILE *file = fopen("/proc/self/statm", "r");
    check(!file || !fgets(line, sizeof line, file), "reading /proc/self/statm");
    fclose(file);
    strtod(line, &second);
    return strtod(second, NULL) * (double)sysconf(_SC_PAGESIZE) / (1 << 20);
}

static int compare_times(const void *a, const void *b)
{
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static double median_round_trip_us(cl_command_queue queue, cl_kernel kernel, size_t count)
{
    static uint64_t times[ROUND_TRIPS];
    for (size_t i = 0; i < count; i++) {
        uint64_t start = kiln_clock_now();
        check(clEnqueueTask(queue, kernel, 0, NULL, NULL), "clEnqueueTask");
        check(clFinish(queue), "clFinish");
        times[i] = kiln_clock_now() - start;
    }
    qsort(times, count, sizeof *times, compare_times);
    size_t middle = count / 2;
    return (double)times[middle] / 1e3;
}

static void run_batch(cl_command_queue queue, cl_kernel kernel, struct figures *figures)
{
    double before = resident_mib();
    uint64_t start = kiln_clock_now();
    for (int i = 1; i <= BATCH; i++) {
        check(clEnqueueTask(queue, kernel, 0, NULL, NULL), "clEnqueueTask");
        if (i % (BATCH / 20) == 0)
            figures->growth_mib = KILN_MAX(figures->growth_mib, resident_mib() - before);
    }
    check(clFinish(queue), "clFinish");
    figures->batched_us = (double)(kiln_clock_now() - start) / 1e3 / (double)BATCH;
}

static struct figures measure(cl_device_id device)
{
    const char *source = "kernel void empty(void) {}";
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    check(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), "clBuildProgram");
    cl_kernel kernel = clCreateKernel(program, "empty", NULL);

    median_round_trip_us(queue, kernel, WARM_UP);
    struct figures figures = {.round_trip_us = median_round_trip_us(queue, kernel, ROUND_TRIPS)};
    run_batch(queue, kernel, &figures);

    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return figures;
}

static void print_row(const char *name, double ours, double theirs)
{
    printf("%-42s %9.2f %9.2f %9.2f\n", name, ours, theirs, ours / theirs);
}

int main(void)
{
    kiln_environment_set("KILN_BACKEND", "emu");
    cl_device_id kiln = find_device("Kiln"), pocl = find_device("Portable Computing Language");
    if (!kiln || !pocl) {
        fprintf(stderr, "%s was not found\n", kiln ? "PoCL (pocl-opencl-icd)" : "Kiln's emulated GPU");
        return EXIT_FAILURE;
    }
    struct figures ours = measure(kiln), theirs = measure(pocl);
    printf("%-42s %9s %9s %9s\n", "An empty kernel", "Kiln emu", "PoCL", "ratio");
    print_row("enqueue to finish, median (us)", ours.round_trip_us, theirs.round_trip_us);
    print_row("each of 100,000, one finish (us)", ours.batched_us, theirs.batched_us);
    print_row("peak memory that those add (MiB)", ours.growth_mib, theirs.growth_mib);
    return EXIT_SUCCESS;
}
