#include "saxpy.h"

#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 1024, MOST_PLATFORMS = 16 };

void expect_success(cl_int error, const char *call)
{
    if (error != CL_SUCCESS) {
        fprintf(stderr, "%s failed with %d; run with KILN_LOG=1 for the reason\n", call, error);
        exit(EXIT_FAILURE);
    }
}

cl_context open_first_gpu(cl_device_id *out_device)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    expect_success(clGetPlatformIDs(MOST_PLATFORMS, platforms, &count), "clGetPlatformIDs");
    cl_int error = CL_DEVICE_NOT_FOUND;
    for (cl_uint i = 0; i < count && i < MOST_PLATFORMS && error != CL_SUCCESS; i++)
        error = clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_GPU, 1, out_device, NULL);
    expect_success(error, "clGetDeviceIDs");

    cl_context context = clCreateContext(NULL, 1, out_device, NULL, NULL, &error);
    expect_success(error, "clCreateContext");
    return context;
}

static cl_mem create_buffer(cl_context context, float *values)
{
    cl_int error;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, COUNT * sizeof *values, values, &error);
    expect_success(error, "clCreateBuffer");
    return buffer;
}

int run_saxpy(cl_context context, cl_device_id device, cl_program program)
{
    float a = 2, x[COUNT], y[COUNT];
    for (int i = 0; i < COUNT; i++) {
        x[i] = (float)i;
        y[i] = 1;
    }

    cl_int error;
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &error);
    expect_success(error, "clCreateCommandQueueWithProperties");
    cl_kernel kernel = clCreateKernel(program, "saxpy", &error);
    expect_success(error, "clCreateKernel");
    cl_mem x_buffer = create_buffer(context, x), y_buffer = create_buffer(context, y);
    expect_success(clSetKernelArg(kernel, 0, sizeof a, &a), "clSetKernelArg");
    expect_success(clSetKernelArg(kernel, 1, sizeof(cl_mem), &x_buffer), "clSetKernelArg");
    expect_success(clSetKernelArg(kernel, 2, sizeof(cl_mem), &y_buffer), "clSetKernelArg");
    size_t size = COUNT;
    expect_success(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, NULL, 0, NULL, NULL),
                   "clEnqueueNDRangeKernel");
    expect_success(clEnqueueReadBuffer(queue, y_buffer, CL_TRUE, 0, sizeof y, y, 0, NULL, NULL), "clEnqueueReadBuffer");
    clReleaseMemObject(x_buffer);
    clReleaseMemObject(y_buffer);
    clReleaseKernel(kernel);
    clReleaseCommandQueue(queue);

    int right = 0;
    for (int i = 0; i < COUNT; i++)
        right += y[i] == a * x[i] + 1;
    char name[256];
    expect_success(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL), "clGetDeviceInfo");
    printf("saxpy on %s: %d of %d results are right\n", name, right, COUNT);
    return right == COUNT ? EXIT_SUCCESS : EXIT_FAILURE;
}
