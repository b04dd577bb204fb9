#include "runtime/program/kernel.h"

#include "runtime/error.h"

cl_kernel CL_API_CALL clCreateKernel(cl_program handle, const char *name, cl_int *errcode_ret)
{
    struct kiln_program *program = kiln_program_from_handle(handle);
    if (!program)
        return kiln_created(NULL, kiln_fail_handle(CL_INVALID_PROGRAM, handle), errcode_ret);
    if (!name)
        return kiln_created(NULL, kiln_fail_in(program->context, CL_INVALID_VALUE, "the name is NULL"), errcode_ret);
    struct kiln_kernel *kernel = NULL;
    cl_int code = kiln_kernel_create(program, name, &kernel);
    return kiln_created(kernel, code, errcode_ret);
}

/* Makes all of them, or none. */
static cl_int create_each(struct kiln_program *program, const struct kiln_strings *names, cl_kernel *out_kernels)
{
    for (size_t made = 0; made < names->count; made++) {
        struct kiln_kernel *kernel = NULL;
        cl_int code = kiln_kernel_create(program, names->items[made], &kernel);
        if (code) {
            while (made--)
                clReleaseKernel(out_kernels[made]);
            return code;
        }
        out_kernels[made] = kiln_kernel_handle(kernel);
    }
    return CL_SUCCESS;
}

cl_int CL_API_CALL clCreateKernelsInProgram(cl_program handle, cl_uint capacity, cl_kernel *kernels, cl_uint *out_count)
{
    struct kiln_program *program = kiln_program_from_handle(handle);
    if (!program)
        return kiln_fail_handle(CL_INVALID_PROGRAM, handle);

    struct kiln_strings names = {0};
    cl_int code = kiln_kernel_list(program, &names);
    if (!code && kernels && capacity < names.count)
        code = kiln_fail_in(program->context, CL_INVALID_VALUE, "the program has %zu kernels, and there is room for %u",
                            names.count, capacity);
    if (!code && kernels)
        code = create_each(program, &names, kernels);
    if (!code && out_count)
        *out_count = (cl_uint)names.count;
    kiln_strings_finish(&names);
    return code;
}

cl_kernel CL_API_CALL clCloneKernel(cl_kernel handle, cl_int *errcode_ret)
{
    const struct kiln_kernel *kernel = kiln_kernel_from_handle(handle);
    struct kiln_kernel *clone = NULL;
    cl_int code = kernel ? kiln_kernel_clone(kernel, &clone) : kiln_fail_handle(CL_INVALID_KERNEL, handle);
    return kiln_created(clone, code, errcode_ret);
}
