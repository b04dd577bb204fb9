/* The kernels are inside this program, which needs neither Kiln nor a compiler where it runs. */
#include "saxpy.h"
#include "saxpy_cl.h"

int main(void)
{
    cl_device_id device;
    cl_context context = open_first_gpu(&device);
    cl_program program;
    expect_success(saxpy_cl_build(context, device, NULL, &program), "saxpy_cl_build");

    int status = run_saxpy(context, device, program);
    clReleaseProgram(program);
    clReleaseContext(context);
    return status;
}
