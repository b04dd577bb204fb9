/* Usage: application build|link OPTIONS. Builds a kernel with headers, runs it, and prints its result or the log. */
#include <CL/cl.h>
#include <stdio.h>
#include <string.h>

static cl_device_id device;
static cl_context context;

static cl_program from(const char *source)
{
    return clCreateProgramWithSource(context, 1, &source, NULL, NULL);
}

static cl_program in_steps(cl_program main_part, const char *options, cl_int *out_code)
{
    cl_program header = from("#define MORE 100\n"), part = from("#include \"sub/more.h\"\nint more() { return MORE; }");
    clCompileProgram(part, 0, NULL, "", 1, &header, &(const char *){"sub/more.h"}, NULL, NULL);
    cl_program parts[] = {main_part, clLinkProgram(context, 0, NULL, "-create-library", 1, &part, NULL, NULL, NULL)};
    *out_code = clCompileProgram(main_part, 0, NULL, options, 0, NULL, NULL, NULL, NULL);
    cl_program whole = *out_code ? NULL : clLinkProgram(context, 0, NULL, "", 2, parts, NULL, NULL, out_code);
    clReleaseProgram(parts[1]);
    clReleaseProgram(part);
    clReleaseProgram(header);
    if (whole)
        clReleaseProgram(main_part);
    return whole ? whole : main_part;
}

static int result_of(cl_program program)
{
    int result = -1;
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_mem out = clCreateBuffer(context, 0, sizeof result, NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&out);
    clEnqueueTask(queue, kernel, 0, NULL, NULL);
    clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof result, &result, 0, NULL, NULL);
    clReleaseKernel(kernel);
    clReleaseMemObject(out);
    clReleaseCommandQueue(queue);
    return result;
}

int main(int argc, char **argv)
{
    cl_bool has_compiler = CL_FALSE;
    if (argc != 3 || clGetDeviceIDs(NULL, CL_DEVICE_TYPE_GPU, 1, &device, NULL) ||
        clGetDeviceInfo(device, CL_DEVICE_COMPILER_AVAILABLE, sizeof has_compiler, &has_compiler, NULL) ||
        !has_compiler)
        return 2;
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_program program = from("#include <value.h>\nint more();\nkernel void k(global int *out) { *out = VALUE; }");
    cl_int code;
    if (strcmp(argv[1], "link") == 0)
        program = in_steps(program, argv[2], &code);
    else
        code = clBuildProgram(program, 0, NULL, argv[2], NULL, NULL);

    char log[8192] = "";
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
    printf("%d%s", code ? code : result_of(program), log);
    clReleaseProgram(program);
    clReleaseContext(context);
    return 0;
}
