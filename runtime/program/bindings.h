/* The values that clSetKernelArg has given a kernel. */
#pragma once

#include <CL/cl.h>

#include "amdgpu/descriptors/image.h"
#include "amdgpu/object/code_object.h"

struct kiln_binding {
    bool is_set, is_svm;
    union {
        cl_mem mem; /* not retained, as the specification demands. NULL is a null pointer. */
        struct kiln_sampling sampling;
        size_t local_bytes;
        const void *svm_pointer; /* never NULL */
        cl_uint queue_bytes;     /* all that a launch needs of a queue on the device */
    };
};

/* One block of `size` bytes. The by-value arguments follow `items`, at their offsets in the kernel's signature. */
struct kiln_bindings {
    size_t size;
    uint32_t count;
    struct kiln_binding items[];
};

/* Both are for the caller to free, and NULL when memory runs out. */
struct kiln_bindings *kiln_bindings_create(const struct kiln_kernel_info *signature);
struct kiln_bindings *kiln_bindings_clone(const struct kiln_bindings *bindings);

static inline char *kiln_bindings_values(const struct kiln_bindings *bindings)
{
    return (char *)&bindings->items[bindings->count];
}

/* Where a `local` argument of that size begins, if LDS is taken up to `*used`, which it advances. */
uint64_t kiln_lds_place(const struct kiln_argument_info *argument, size_t size, uint64_t *used);
/* The LDS that a group takes: the kernel's own, and that of the `local` arguments set so far. */
uint64_t kiln_bindings_lds_bytes(const struct kiln_bindings *bindings, const struct kiln_kernel_info *info);
