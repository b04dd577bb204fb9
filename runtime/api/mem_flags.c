#include "runtime/api/mem_flags.h"

#include "runtime/error.h"

/* It asks for device memory that maps cheaply, and is taken as a hint. Only some releases of the headers have it. */
enum { USE_PERSISTENT_MEM_AMD = 1 << 6 };

cl_int kiln_check_mem_properties(const cl_mem_properties *properties, struct kiln_mem_settings *settings)
{
    if (properties && properties[0] != 0)
        return kiln_fail_in(settings->context, CL_INVALID_PROPERTY, "0x%llx is no property of a memory object",
                            (unsigned long long)properties[0]);
    settings->has_property_list = properties != NULL;
    return CL_SUCCESS;
}

static bool has_several(cl_mem_flags flags)
{
    return (flags & (flags - 1)) != 0;
}

cl_int kiln_check_flag_values(const struct kiln_context *context, cl_mem_flags flags)
{
    cl_mem_flags known = KILN_MEM_DEVICE_ACCESS | KILN_MEM_HOST_ACCESS | KILN_MEM_HOST_POINTER |
                         CL_MEM_KERNEL_READ_AND_WRITE | USE_PERSISTENT_MEM_AMD;
    if (flags & ~known)
        return kiln_fail_in(context, CL_INVALID_VALUE, "unknown memory flags 0x%llx",
                            (unsigned long long)(flags & ~known));
    if (has_several(flags & KILN_MEM_DEVICE_ACCESS) || has_several(flags & KILN_MEM_HOST_ACCESS) ||
        (flags & CL_MEM_USE_HOST_PTR && has_several(flags & KILN_MEM_HOST_POINTER)))
        return kiln_fail_in(context, CL_INVALID_VALUE, "the memory flags 0x%llx contradict each other",
                            (unsigned long long)flags);
    return CL_SUCCESS;
}

cl_int kiln_check_buffer_size(const struct kiln_context *context, size_t size)
{
    uint64_t limit = kiln_context_largest_alloc(context);
    if (size == 0 || size > limit)
        return kiln_fail_in(context, CL_INVALID_BUFFER_SIZE, "the size %zu is outside 1..%llu", size,
                            (unsigned long long)limit);
    return CL_SUCCESS;
}

cl_int kiln_check_mem_flags(cl_mem_flags flags, const void *host, struct kiln_mem_settings *settings)
{
    cl_int error = kiln_check_flag_values(settings->context, flags);
    if (error)
        return error;
    if ((host != NULL) != ((flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0))
        return kiln_fail_in(settings->context, CL_INVALID_HOST_PTR,
                            "a host pointer goes with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, and only with them");
    settings->flags = flags ? flags : CL_MEM_READ_WRITE;
    return CL_SUCCESS;
}

cl_int kiln_check_inherited_flags(cl_mem_flags flags, struct kiln_mem_settings *settings)
{
    cl_int error = kiln_check_flag_values(settings->context, flags);
    if (error)
        return error;
    if (flags & KILN_MEM_HOST_POINTER)
        return kiln_fail_in(settings->context, CL_INVALID_VALUE, "host pointer flags are the parent's to give");

    cl_mem_flags parent = settings->parent->settings.flags;
    cl_mem_flags device = (flags & KILN_MEM_DEVICE_ACCESS ? flags : parent) & KILN_MEM_DEVICE_ACCESS;
    cl_mem_flags host = (flags & KILN_MEM_HOST_ACCESS ? flags : parent) & KILN_MEM_HOST_ACCESS;
    if ((parent & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY) && !(parent & device)) ||
        (parent & KILN_MEM_HOST_ACCESS && !(parent & host) && host != CL_MEM_HOST_NO_ACCESS))
        return kiln_fail_in(settings->context, CL_INVALID_VALUE, "the flags 0x%llx allow more than the parent's 0x%llx",
                            (unsigned long long)flags, (unsigned long long)parent);
    settings->flags = device | host | (parent & KILN_MEM_HOST_POINTER);
    return CL_SUCCESS;
}
