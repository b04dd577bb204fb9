/*
 * Times the same kernels on three of Kiln's emulated GPUs, PoCL and Oclgrind. Each gets a process of its own, since two
 * of them bring their own LLVM. Oclgrind is given only the first rows of each problem, so times are per work-item.
 */
#include <CL/cl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/process.h"

#define WIDTH 512
#define TEXT(value) #value
#define DEFINITION(name) "-D" #name "=" TEXT(name)

enum { INPUT_ROWS = 8200, SMALL_ROWS = 16, REPEATS = 5 };

static const struct workload {
    const char *title, *kernel;
    size_t rows, group[2];                         /* a group with no height is one-dimensional */
    enum { PLAIN, READS_IMAGE, USES_HALVES } kind; /* the peers lack halves */
} workloads[] = {
    {"matrix product", "product", 512, {16, 16}, PLAIN},
    {"tiled matrix product", "tiled_product", 512, {16, 16}, PLAIN},
    {"reduction with barriers", "reduction", 8192, {256, 0}, PLAIN},
    {"hash", "hash", 1024, {256, 0}, PLAIN},
    {"3x3 image filter", "image_blur", 1024, {16, 16}, READS_IMAGE},
    {"5x5 buffer filter", "buffer_blur", 4096, {16, 16}, PLAIN},
    {"arithmetic in float", "floats", 1024, {256, 0}, PLAIN},
    {"the same in half", "halves", 1024, {256, 0}, USES_HALVES},
    {"the same in half2", "half_pairs", 1024, {256, 0}, USES_HALVES},
};

enum { GFX906, GFX1100, GFX1201, POCL, OCLGRIND, PLATFORM_COUNT };

static const struct {
    const char *name, *vendor_setting, *gpu_setting;
} platforms[PLATFORM_COUNT] = {
    {"gfx906", "OCL_ICD_VENDORS=" KILN_LIBRARY, "KILN_TARGETS=gfx906"},
    {"gfx1100", "OCL_ICD_VENDORS=" KILN_LIBRARY, "KILN_TARGETS=gfx1100"},
    {"gfx1201", "OCL_ICD_VENDORS=" KILN_LIBRARY, "KILN_TARGETS=gfx1201"},
    {"PoCL", "OCL_ICD_VENDORS=" POCL_LIBRARY, NULL},
    {"Oclgrind", "OCL_ICD_VENDORS=" OCLGRIND_LIBRARY, NULL},
};

struct result {
    double ns_per_item, checksum;
};

struct device {
    cl_command_queue queue;
    cl_program program;
    cl_mem buffer, image, output;
};

static cl_int error;

static void check(cl_int code, const char *what)
{
    if (code != CL_SUCCESS) {
        fprintf(stderr, "%s failed with %d\n", what, code);
        exit(EXIT_FAILURE);
    }
}

#define CALL(function, ...) check(function(__VA_ARGS__), #function)
#define CREATE(handle, function, ...) ((handle) = function(__VA_ARGS__, &error), check(error, #function))

static struct device open_device(void)
{
    static float input[INPUT_ROWS * WIDTH];
    for (uint32_t i = 0; i < KILN_COUNT(input); i++)
        input[i] = (float)(i * 2654435761U >> 28);
    char *source;
    size_t source_size;
    check(kiln_file_read(KERNEL_FILE, SIZE_MAX / 2, &source, &source_size), "reading " KERNEL_FILE);

    struct device device;
    cl_platform_id platform;
    cl_device_id id;
    cl_context context;
    const cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
    CALL(clGetPlatformIDs, 1, &platform, NULL);
    CALL(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, 1, &id, NULL);
    CREATE(context, clCreateContext, NULL, 1, &id, NULL, NULL);
    CREATE(device.queue, clCreateCommandQueue, context, id, 0);
    CREATE(device.program, clCreateProgramWithSource, context, 1, (const char **)&source, NULL);
    CALL(clBuildProgram, device.program, 1, &id, DEFINITION(WIDTH), NULL, NULL);
    CREATE(device.buffer, clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, sizeof input, input);
    CREATE(device.image, clCreateImage2D, context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &format, WIDTH, 1024, 0,
           input);
    CREATE(device.output, clCreateBuffer, context, CL_MEM_READ_WRITE, sizeof input, NULL);
    free(source);
    return device;
}

static struct result measure(const struct device *device, const struct workload *workload, bool is_slow)
{
    cl_kernel kernel;
    CREATE(kernel, clCreateKernel, device->program, workload->kernel);
    CALL(clSetKernelArg, kernel, 0, sizeof(cl_mem), workload->kind == READS_IMAGE ? &device->image : &device->buffer);
    CALL(clSetKernelArg, kernel, 1, sizeof(cl_mem), &device->output);

    size_t rows = is_slow ? SMALL_ROWS : workload->rows;
    cl_uint dimensions = workload->group[1] ? 2 : 1;
    const size_t grid[] = {dimensions == 2 ? WIDTH : WIDTH * rows, rows};
    struct result result = {.ns_per_item = INFINITY};
    for (int repeat = 0; repeat < (is_slow ? 1 : REPEATS); repeat++) {
        uint64_t start = kiln_clock_now();
        CALL(clEnqueueNDRangeKernel, device->queue, kernel, dimensions, NULL, grid, workload->group, 0, NULL, NULL);
        CALL(clFinish, device->queue);
        result.ns_per_item = fmin(result.ns_per_item, (double)(kiln_clock_now() - start) / (double)(WIDTH * rows));
    }

    float first[SMALL_ROWS * WIDTH / 256]; /* as many as the small reduction gives */
    CALL(clEnqueueReadBuffer, device->queue, device->output, CL_TRUE, 0, sizeof first, first, 0, NULL, NULL);
    for (size_t i = 0; i < KILN_COUNT(first); i++)
        result.checksum += (double)first[i] * (double)(i + 1);
    clReleaseKernel(kernel);
    return result;
}

static int run_as_contender(const char *name)
{
    struct device device = open_device();
    for (size_t i = 0; i < KILN_COUNT(workloads); i++) {
        bool is_slow = strcmp(name, platforms[OCLGRIND].name) == 0;
        struct result result = {NAN, NAN};
        if (workloads[i].kind != USES_HALVES || !(is_slow || strcmp(name, platforms[POCL].name) == 0))
            result = measure(&device, &workloads[i], is_slow);
        printf("%g %.9g\n", result.ns_per_item, result.checksum);
    }
    return EXIT_SUCCESS;
}

static bool run_contender(const char *self, int platform, struct result *out_results)
{
    const struct kiln_process process = {.argv = (const char *const[]){self, platforms[platform].name, NULL},
                                         .environment = (const char *const[]){platforms[platform].vendor_setting,
                                                                              "KILN_BACKEND=emu",
                                                                              platforms[platform].gpu_setting, NULL}};
    struct kiln_process_result child;
    check(kiln_process_run(&process, &child), "starting a contender");
    bool succeeded = child.exit_code == 0;
    char *cursor = child.output;
    for (size_t i = 0; i < KILN_COUNT(workloads) && succeeded; i++) {
        out_results[i].ns_per_item = strtod(cursor, &cursor);
        out_results[i].checksum = strtod(cursor, &cursor);
    }
    if (!succeeded)
        fprintf(stderr, "%s: %s", platforms[platform].name, child.errors);
    kiln_process_result_finish(&child);
    return succeeded;
}

int main(int argc, char **argv)
{
    if (argc == 2)
        return run_as_contender(argv[1]);
    struct result results[PLATFORM_COUNT][KILN_COUNT(workloads)];
    for (int platform = 0; platform < PLATFORM_COUNT; platform++) {
        if (!run_contender(argv[0], platform, results[platform]))
            return EXIT_FAILURE;
    }

    bool all_agree = true;
    printf("%-24s", "ns per work-item");
    for (int platform = 0; platform < PLATFORM_COUNT; platform++)
        printf(" %10s", platforms[platform].name);
    printf(" %14s\n", "gfx906 / PoCL");
    for (size_t i = 0; i < KILN_COUNT(workloads); i++) {
        bool differ = false;
        printf("%-24s", workloads[i].title);
        for (int platform = 0; platform < PLATFORM_COUNT; platform++) {
            struct result result = results[platform][i];
            printf(isnan(result.ns_per_item) ? "          -" : " %10.1f", result.ns_per_item);
            differ |= !isnan(result.ns_per_item) && !(fabs(result.checksum / results[GFX906][i].checksum - 1) < 1e-5);
        }
        double ratio = results[GFX906][i].ns_per_item / results[POCL][i].ns_per_item;
        printf(isnan(ratio) ? "              -" : " %14.1f", ratio);
        puts(differ ? "  (the answers differ)" : "");
        all_agree &= !differ;
    }
    return all_agree ? EXIT_SUCCESS : EXIT_FAILURE;
}
