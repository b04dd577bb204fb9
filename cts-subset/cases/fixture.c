#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "cts-subset/cases/spec.h"

cl_platform_id platform;
cl_device_id device;
cl_context context;

static struct made {
    enum { MEMORY, PROGRAM, KERNEL } kind;
    void *thing;
} made[1024];
static size_t made_count;

static void *keep(struct made item)
{
    ck_assert_ptr_nonnull(item.thing);
    ck_assert_uint_lt(made_count, KILN_COUNT(made));
    made[made_count++] = item;
    return item.thing;
}

void spec_set_up(void)
{
    expect_ok(clGetPlatformIDs(1, &platform, NULL));
    expect_ok(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_int code = 1;
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    expect_ok(code);
}

void spec_tear_down(void)
{
    while (made_count) {
        struct made item = made[--made_count];
        if (item.kind == MEMORY)
            free(item.thing);
        else
            expect_ok(item.kind == PROGRAM ? clReleaseProgram(item.thing) : clReleaseKernel(item.thing));
    }
    expect_ok(clReleaseContext(context));
}

void *scratch(size_t size)
{
    return keep((struct made){MEMORY, calloc(1, size + 1)});
}

const char *format(const char *pattern, ...)
{
    enum { CAPACITY = 4096 };
    char *text = scratch(CAPACITY);
    va_list arguments;
    va_start(arguments, pattern);
    int length = vsnprintf(text, CAPACITY, pattern, arguments);
    va_end(arguments);
    ck_assert_int_lt(length, CAPACITY);
    return text;
}

bool has_word(const char *list, const char *word)
{
    while (*list) {
        size_t length = strcspn(list, " ;");
        if (length == strlen(word) && strncmp(list, word, length) == 0)
            return true;
        list += length + strspn(list + length, " ;");
    }
    return false;
}

bool has_extension(const char *name)
{
    return has_word(query_string(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS), name);
}

void need_opencl_3(void)
{
    if (strcmp(query_string(clGetDeviceInfo, device, CL_DEVICE_VERSION), "OpenCL 3.0") < 0)
        skip("the device is older than OpenCL 3.0");
}

cl_program from_source(const char *source)
{
    cl_int code = 1;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &code);
    expect_ok(code);
    return keep((struct made){PROGRAM, program});
}

const char *log_of(cl_program program)
{
    return query_string(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
}

cl_program built(const char *source, const char *options)
{
    cl_program program = from_source(source);
    cl_int code = clBuildProgram(program, 0, NULL, options, NULL, NULL);
    ck_assert_msg(code == CL_SUCCESS, "the build gave %d:\n%.2000s", code, log_of(program));
    return program;
}

cl_program compiled(const char *source)
{
    cl_program program = from_source(source);
    cl_int code = clCompileProgram(program, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL);
    ck_assert_msg(code == CL_SUCCESS, "the compiler gave %d:\n%.2000s", code, log_of(program));
    return program;
}

cl_program link_programs(cl_int code, const char *options, cl_uint count, const cl_program *inputs)
{
    cl_int given = 1;
    cl_program program = clLinkProgram(context, 0, NULL, options, count, inputs, NULL, NULL, &given);
    ck_assert_msg(given == code, "the link gave %d, not %d:\n%.2000s", given, code, program ? log_of(program) : "");
    return program ? keep((struct made){PROGRAM, program}) : NULL;
}

unsigned char *binary_of(cl_program program, size_t *out_size)
{
    *out_size = query(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    ck_assert_uint_gt(*out_size, 0);
    unsigned char *binary = scratch(*out_size);
    expect_ok(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    return binary;
}

cl_program reloaded(cl_program program)
{
    size_t size;
    unsigned char *binary = binary_of(program, &size);
    cl_int status = 1, code = 1;
    cl_program copy =
        clCreateProgramWithBinary(context, 1, &device, &size, &(const unsigned char *){binary}, &status, &code);
    expect_ok(code);
    expect_ok(status);
    memset(binary, 0, size); /* the program must have a copy of its own */
    return keep((struct made){PROGRAM, copy});
}

cl_kernel kernel_of(cl_program program, const char *name)
{
    cl_int code = 1;
    cl_kernel kernel = clCreateKernel(program, name, &code);
    expect_ok(code);
    return keep((struct made){KERNEL, kernel});
}

cl_int result_of(cl_program program)
{
    cl_kernel kernel = kernel_of(program, "k");
    /* The mark that cl_amd_offline_devices puts on a device. */
    if (strstr(query_string(clGetDeviceInfo, device, CL_DRIVER_VERSION), "[Offline]"))
        skip("the device only compiles");

    cl_int code = 1, result = 0;
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &code);
    expect_ok(code);
    cl_mem out = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof result, NULL, &code);
    expect_ok(code);
    expect_ok(clSetKernelArg(kernel, 0, sizeof out, &out));
    expect_ok(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL));
    expect_ok(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof result, &result, 0, NULL, NULL));
    expect_ok(clReleaseMemObject(out));
    expect_ok(clReleaseCommandQueue(queue));
    return result;
}
