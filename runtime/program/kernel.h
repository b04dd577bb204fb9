#pragma once

#include "base/strings.h"
#include "runtime/program/bindings.h"
#include "runtime/program/program.h"

struct kiln_kernel {
    struct kiln_object object;
    struct kiln_program *program;
    struct kiln_bindings *bindings;
    const void **svm_pointers; /* CL_KERNEL_EXEC_INFO_SVM_PTRS */
    size_t svm_pointer_count;
    /* The first of `infos` that is not NULL. The name and the visible arguments' kinds are the same in all. */
    const struct kiln_kernel_info *signature;
    /* One for each of the program's variants; NULL where that has no such kernel. */
    const struct kiln_kernel_info *infos[];
};

KILN_DEFINE_HANDLE(kernel, cl_kernel, KILN_TAG_KERNEL)

cl_int kiln_kernel_create(struct kiln_program *program, const char *name, struct kiln_kernel **out_kernel);
/* The kernels that every executable variant defines alike. Fails if the program has no executable. */
cl_int kiln_kernel_list(struct kiln_program *program, struct kiln_strings *out_names);
cl_int kiln_kernel_clone(const struct kiln_kernel *kernel, struct kiln_kernel **out_kernel);
void kiln_kernel_release(struct kiln_kernel *kernel);
cl_int kiln_kernel_set_svm_pointers(struct kiln_kernel *kernel, const void *pointers, size_t count);

/* NULL if the kernel was not built for that device. */
const struct kiln_kernel_info *kiln_kernel_info_for(const struct kiln_kernel *kernel, const struct kiln_device *device);
