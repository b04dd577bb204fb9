/* Prints the milliseconds and the KiB of resident memory that a fresh process spends on listing the platform. */
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/compile/memory.h"
#include "os/clock.h"

int main(void)
{
    long before = memory_of("self", "Rss:");
    uint64_t start = kiln_clock_now();
    cl_platform_id platform;
    char name[64];
    if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
        clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL) != CL_SUCCESS)
        return EXIT_FAILURE;
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, &(cl_uint){0});
    double milliseconds = (double)(kiln_clock_now() - start) / KILN_NS_PER_MS;
    printf("%f %ld\n", milliseconds, memory_of("self", "Rss:") - before);
    return EXIT_SUCCESS;
}
