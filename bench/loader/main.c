/* bench_loader [PEER...] compares Kiln's loader with others, by default the system's. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/entry_points.h"
#include "base/macros.h"
#include "os/clock.h"
#include "os/environment.h"
#include "os/library.h"
#include "os/process.h"

enum { MAX_LOADERS = 8, CALLS = 200000 };

static const char *self;

static _Noreturn void fail(const char *loader, const char *problem)
{
    fprintf(stderr, "%s: %s\n", loader, problem);
    exit(EXIT_FAILURE);
}

struct loaded {
    struct kiln_library *library;
    void *object; /* the first platform; the idle vendor takes it for any kind of object */
};

static struct loaded load(const char *loader)
{
    char error[512];
    struct loaded loaded = {kiln_library_open(loader, error, sizeof error), NULL};
    if (!loaded.library)
        fail(loader, error);
    __typeof__(&clGetPlatformIDs) list = kiln_library_symbol(loaded.library, "clGetPlatformIDs");
    if (list(1, (cl_platform_id *)&loaded.object, NULL) != CL_SUCCESS)
        fail(loader, "no platform");
    return loaded;
}

#define TIME_CALL(name, ...)                                                                                           \
    static double time_##name(const char *loader)                                                                      \
    {                                                                                                                  \
        struct loaded loaded = load(loader);                                                                           \
        __typeof__(&name) call = kiln_library_symbol(loaded.library, #name);                                           \
        uint64_t start = kiln_clock_now();                                                                             \
        for (int i = 0; i < CALLS; i++)                                                                                \
            call(loaded.object, ##__VA_ARGS__);                                                                        \
        return (double)(kiln_clock_now() - start) / (double)CALLS;                                                     \
    }
TIME_CALL(clFlush)
TIME_CALL(clSetKernelArg, 0, 0, NULL)
TIME_CALL(clGetPlatformInfo, CL_PLATFORM_NAME, 0, NULL, NULL)
TIME_CALL(clEnqueueNDRangeKernel, NULL, 1, NULL, NULL, NULL, 0, NULL, NULL)

/* From loading the loader to having the platform, in a new process. */
static double time_start(const char *loader)
{
    struct kiln_process_result result;
    const char *const argv[] = {self, "--start", loader, NULL};
    if (kiln_process_run(&(struct kiln_process){.argv = argv}, &result) != 0 || result.exit_code != 0)
        fail(loader, "did not start");
    double microseconds = strtod(result.output, NULL) / 1000;
    kiln_process_result_finish(&result);
    return microseconds;
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The loaders take turns, so that a busy moment costs them alike. */
static void print_row(const char *title, double (*measure)(const char *), const char *const *loaders, int count)
{
    enum { ROUNDS = 101 };
    double samples[MAX_LOADERS][ROUNDS], fastest_peer = 0;
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < count; i++)
            samples[i][round] = measure(loaders[i]);

    printf("%-30s", title);
    for (int i = 0; i < count; i++) {
        qsort(samples[i], ROUNDS, sizeof(double), by_value);
        double median = samples[i][ROUNDS / 2];
        fastest_peer = i <= 1 ? median : KILN_MIN(fastest_peer, median);
        printf(" %10.2f", median);
    }
    printf(" %10.2f\n", samples[0][ROUNDS / 2] / fastest_peer);
}

int main(int argc, char **argv)
{
    self = argv[0];
    if (argc == 3 && strcmp(argv[1], "--start") == 0) {
        uint64_t start = kiln_clock_now();
        load(argv[2]);
        printf("%llu\n", (unsigned long long)(kiln_clock_now() - start));
        return EXIT_SUCCESS;
    }

    const char *loaders[MAX_LOADERS] = {KILN_LOADER, SYSTEM_LOADER};
    int count = argc > 1 ? KILN_MIN(argc, MAX_LOADERS) : 2;
    for (int i = 1; i < count; i++) {
        loaders[i] = argc > 1 ? argv[i] : loaders[i];
        printf("peer %d: %s\n", i, loaders[i]);
    }
    printf("%-30s %10s", "median", "Kiln");
    for (int i = 1; i < count; i++)
        printf("     peer %d", i);
    printf(" %10s\n", "to fastest");

    kiln_environment_set("OCL_ICD_VENDORS", VENDOR_FOLDER);
    print_row("start, one idle vendor (us)", time_start, loaders, count);
    print_row("clFlush (ns)", time_clFlush, loaders, count);
    print_row("clSetKernelArg (ns)", time_clSetKernelArg, loaders, count);
    print_row("clGetPlatformInfo (ns)", time_clGetPlatformInfo, loaders, count);
    print_row("clEnqueueNDRangeKernel (ns)", time_clEnqueueNDRangeKernel, loaders, count);
    return EXIT_SUCCESS;
}
