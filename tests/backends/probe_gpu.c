/* For scripts/check-gpu: names the GPU that the tests will use, or says why there is none and fails. */
#include <CL/cl_ext.h>
#include <CL/cl_ext_kiln.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"

struct text {
    char bytes[512];
};

static struct text device_text(cl_device_id device, cl_device_info name)
{
    struct text text = {""};
    clGetDeviceInfo(device, name, sizeof text.bytes, text.bytes, NULL);
    return text;
}

static void print_reasons(cl_platform_id platform)
{
    cl_backend_info_kiln backends[3] = {0};
    clGetPlatformInfo(platform, CL_PLATFORM_BACKENDS_KILN, sizeof backends, backends, NULL);
    const char *wanted = getenv("KILN_BACKEND");
    for (size_t i = 0; i < KILN_COUNT(backends); i++)
        if (!wanted || strcmp(backends[i].name, wanted) == 0)
            puts(backends[i].reason);
}

int main(void)
{
    cl_platform_id platform;
    cl_device_id gpu;
    if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS) {
        puts("the platform does not load");
        return EXIT_FAILURE;
    }
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &gpu, NULL) != CL_SUCCESS) {
        print_reasons(platform);
        return EXIT_FAILURE;
    }

    struct text obstacle = device_text(gpu, CL_DEVICE_WHY_NO_EXECUTION_KILN);
    if (!obstacle.bytes[0])
        obstacle = device_text(gpu, CL_DEVICE_WHY_NO_COMPILER_KILN);
    printf("%s, %s%s%s\n", device_text(gpu, CL_DEVICE_NAME).bytes, device_text(gpu, CL_DEVICE_BOARD_NAME_AMD).bytes,
           obstacle.bytes[0] ? ": " : "", obstacle.bytes);
    return obstacle.bytes[0] ? EXIT_FAILURE : EXIT_SUCCESS;
}
