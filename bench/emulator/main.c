/*
 * Times the same kernels on three of Kiln's emulated GPUs, PoCL and Oclgrind, and then with Kiln's and Oclgrind's
 * checks. Each gets a process of its own, since two of them bring their own LLVM. Oclgrind is given only the first rows
 * of each problem, so times are per work-item.
 */
#include <CL/cl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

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
    {"copy", "copy", 8192, {256, 0}, PLAIN},
    {"table in local memory", "lookup", 2048, {256, 0}, PLAIN},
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
    double ns_per_item, processor_ns_per_item, checksum;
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
    struct result result = {INFINITY, INFINITY, 0};
    for (int repeat = 0; repeat < (is_slow ? 1 : REPEATS); repeat++) {
        uint64_t start = kiln_clock_now();
        clock_t processor_start = clock();
        CALL(clEnqueueNDRangeKernel, device->queue, kernel, dimensions, NULL, grid, workload->group, 0, NULL, NULL);
        CALL(clFinish, device->queue);
        result.ns_per_item = fmin(result.ns_per_item, (double)(kiln_clock_now() - start) / (double)(WIDTH * rows));
        double processor_ns = (double)(clock() - processor_start) * 1e9 / CLOCKS_PER_SEC;
        result.processor_ns_per_item = fmin(result.processor_ns_per_item, processor_ns / (double)(WIDTH * rows));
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
        struct result result = {NAN, NAN, NAN};
        if (workloads[i].kind != USES_HALVES || !(is_slow || strcmp(name, platforms[POCL].name) == 0))
            result = measure(&device, &workloads[i], is_slow);
        printf("%g %g %.9g\n", result.ns_per_item, result.processor_ns_per_item, result.checksum);
    }
    return EXIT_SUCCESS;
}

/* Copies some rows between the same two buffers, and prints the most KiB that the process has held. */
static int copy_rows(size_t rows)
{
    struct device device = open_device();
    measure(&device, &(struct workload){"", "copy", rows, {256, 0}, PLAIN}, false);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld\n", usage.ru_maxrss);
    return EXIT_SUCCESS;
}

/* Runs this program again, and reads the numbers that it prints. A finding is a failure too. */
static void run_child(const char *const *argv, int platform, bool is_checked, double *out_numbers, size_t count)
{
    const char *const checks[] = {"KILN_SANITIZE=all", "OCLGRIND_DATA_RACES=1", "OCLGRIND_UNINITIALIZED=1"};
    const char *environment[7] = {platforms[platform].vendor_setting, "KILN_BACKEND=emu"};
    size_t used = 2;
    for (size_t i = 0; is_checked && i < KILN_COUNT(checks); i++)
        environment[used++] = checks[i];
    environment[used] = platforms[platform].gpu_setting;

    struct kiln_process_result child;
    check(kiln_process_run(&(struct kiln_process){.argv = argv, .environment = environment}, &child),
          "starting a contender");
    if (child.exit_code != 0) {
        fprintf(stderr, "%s: %s", platforms[platform].name, child.errors);
        exit(EXIT_FAILURE);
    }
    char *cursor = child.output;
    for (size_t i = 0; i < count; i++)
        out_numbers[i] = strtod(cursor, &cursor);
    kiln_process_result_finish(&child);
}

static void run_contender(const char *self, int platform, bool is_checked, struct result *out_results)
{
    double numbers[3 * KILN_COUNT(workloads)];
    run_child((const char *const[]){self, "contend", platforms[platform].name, NULL}, platform, is_checked, numbers,
              KILN_COUNT(numbers));
    for (size_t i = 0; i < KILN_COUNT(workloads); i++)
        out_results[i] = (struct result){numbers[3 * i], numbers[3 * i + 1], numbers[3 * i + 2]};
}

static bool differ(struct result one, struct result other)
{
    return !isnan(one.ns_per_item) && !(fabs(one.checksum / other.checksum - 1) < 1e-5);
}

static void print_cell(double number, int width)
{
    if (isnan(number))
        printf(" %*s", width, "-");
    else
        printf(" %*.*f", width, number < 10 ? 2 : 1, number);
}

static bool compare_platforms(const char *self)
{
    struct result results[PLATFORM_COUNT][KILN_COUNT(workloads)];
    for (int platform = 0; platform < PLATFORM_COUNT; platform++)
        run_contender(self, platform, false, results[platform]);

    bool all_agree = true;
    printf("%-24s", "ns per work-item");
    for (int platform = 0; platform < PLATFORM_COUNT; platform++)
        printf(" %10s", platforms[platform].name);
    printf(" %14s\n", "slowest / PoCL");
    for (size_t i = 0; i < KILN_COUNT(workloads); i++) {
        bool agree = true;
        printf("%-24s", workloads[i].title);
        for (int platform = 0; platform < PLATFORM_COUNT; platform++) {
            print_cell(results[platform][i].ns_per_item, 10);
            agree &= !differ(results[platform][i], results[GFX906][i]);
        }
        double slowest = 0;
        for (int gpu = 0; gpu < POCL; gpu++)
            slowest = fmax(slowest, results[gpu][i].ns_per_item);
        print_cell(slowest / results[POCL][i].ns_per_item, 14);
        puts(agree ? "" : "  (the answers differ)");
        all_agree &= agree;
    }
    return all_agree;
}

static bool time_sanitizer(const char *self)
{
    struct result plain[POCL][KILN_COUNT(workloads)], checked[PLATFORM_COUNT][KILN_COUNT(workloads)];
    printf("\nProcessor time with every detector on, over the plain emulator's (goal: at most 10);\n"
           "and Oclgrind's with its checks for races and unset values, over the slowest of those (goal: at least "
           "50)\n%-24s",
           "");
    for (int gpu = 0; gpu < POCL; gpu++) {
        run_contender(self, gpu, false, plain[gpu]);
        run_contender(self, gpu, true, checked[gpu]);
        printf(" %10s", platforms[gpu].name);
    }
    run_contender(self, OCLGRIND, true, checked[OCLGRIND]);
    printf(" %10s\n", platforms[OCLGRIND].name);

    bool all_agree = true;
    for (size_t i = 0; i < KILN_COUNT(workloads); i++) {
        double slowest = 0;
        bool agree = true;
        printf("%-24s", workloads[i].title);
        for (int gpu = 0; gpu < POCL; gpu++) {
            print_cell(checked[gpu][i].processor_ns_per_item / plain[gpu][i].processor_ns_per_item, 10);
            slowest = fmax(slowest, checked[gpu][i].processor_ns_per_item);
            agree &= !differ(checked[gpu][i], plain[gpu][i]);
        }
        print_cell(checked[OCLGRIND][i].processor_ns_per_item / slowest, 10);
        puts(agree ? "" : "  (the answers differ)");
        all_agree &= agree;
    }
    return all_agree;
}

static bool weigh_sanitizer(const char *self)
{
    printf("\nMiB that a copy touches, in buffers of one size; and that the sanitizer adds\n");
    for (int rows = INPUT_ROWS / 10; rows <= INPUT_ROWS; rows *= 10) {
        char text[16];
        snprintf(text, sizeof text, "%d", rows);
        double plain, checked;
        run_child((const char *const[]){self, "copy", text, NULL}, GFX906, false, &plain, 1);
        run_child((const char *const[]){self, "copy", text, NULL}, GFX906, true, &checked, 1);
        printf("%10.1f %10.1f\n", 2.0 * rows * WIDTH * sizeof(float) / (1 << 20), (checked - plain) / 1024);
    }
    return true;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        bool (*run)(const char *self);
    } sections[] = {{"platforms", compare_platforms}, {"sanitizer", time_sanitizer}, {"memory", weigh_sanitizer}};
    if (argc == 3)
        return strcmp(argv[1], "copy") == 0 ? copy_rows(strtoul(argv[2], NULL, 10)) : run_as_contender(argv[2]);

    bool has_run = false, succeeded = true;
    for (size_t i = 0; i < KILN_COUNT(sections); i++) {
        if (argc == 1 || strcmp(argv[1], sections[i].name) == 0) {
            succeeded &= sections[i].run(argv[0]);
            has_run = true;
        }
    }
    if (!has_run)
        fprintf(stderr, "usage: bench_emulator [platforms|sanitizer|memory]\n");
    return has_run && succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
