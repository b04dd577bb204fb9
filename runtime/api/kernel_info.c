/* The queries of a kernel, all answered from its code object's metadata. */
#include <string.h>

#include "runtime/api/query.h"
#include "runtime/error.h"
#include "runtime/program/kernel.h"

static void add_group_attribute(struct kiln_text *text, const char *name, const uint32_t sizes[3])
{
    if (sizes[0])
        kiln_text_printf(text, "%s%s(%u,%u,%u)", text->size ? " " : "", name, sizes[0], sizes[1], sizes[2]);
}

static cl_int reply_attributes(const struct kiln_kernel *kernel, struct kiln_query query)
{
    if (kernel->program->origin == KILN_FROM_BINARIES)
        return kiln_reply_string(query, "");

    const struct kiln_kernel_info *info = kernel->signature;
    struct kiln_text text = {0};
    if (info->hinted_vector_type[0])
        kiln_text_printf(&text, "vec_type_hint(%s)", info->hinted_vector_type);
    add_group_attribute(&text, "work_group_size_hint", info->hinted_group);
    add_group_attribute(&text, "reqd_work_group_size", info->required_group);
    return kiln_reply_text(query, &text);
}

cl_int CL_API_CALL clGetKernelInfo(cl_kernel handle, cl_kernel_info name, size_t capacity, void *value,
                                   size_t *out_size)
{
    const struct kiln_kernel *kernel = kiln_kernel_from_handle(handle);
    if (!kernel)
        return kiln_fail_handle(CL_INVALID_KERNEL, handle);
    struct kiln_query query = {capacity, value, out_size};
    switch (name) {
    case CL_KERNEL_FUNCTION_NAME:
        return kiln_reply_string(query, kernel->signature->name);
    case CL_KERNEL_NUM_ARGS:
        return KILN_REPLY(query, cl_uint, kernel->signature->visible_count);
    case CL_KERNEL_REFERENCE_COUNT:
        return KILN_REPLY(query, cl_uint, kiln_object_references(&kernel->object));
    case CL_KERNEL_CONTEXT:
        return KILN_REPLY(query, cl_context, kiln_context_handle(kernel->program->context));
    case CL_KERNEL_PROGRAM:
        return KILN_REPLY(query, cl_program, kiln_program_handle(kernel->program));
    case CL_KERNEL_ATTRIBUTES:
        return reply_attributes(kernel, query);
    default:
        return kiln_reply_unknown(name);
    }
}

static cl_kernel_arg_address_qualifier address_qualifier(const struct kiln_argument_info *argument)
{
    static const cl_kernel_arg_address_qualifier by_space[] = {
        [KILN_SPACE_PRIVATE] = CL_KERNEL_ARG_ADDRESS_PRIVATE,
        [KILN_SPACE_GLOBAL] = CL_KERNEL_ARG_ADDRESS_GLOBAL,
        [KILN_SPACE_CONSTANT] = CL_KERNEL_ARG_ADDRESS_CONSTANT,
        [KILN_SPACE_LOCAL] = CL_KERNEL_ARG_ADDRESS_LOCAL,
    };
    /* For these, the metadata has the space of what they point to. */
    if (argument->kind == KILN_ARGUMENT_IMAGE)
        return CL_KERNEL_ARG_ADDRESS_GLOBAL;
    if (argument->kind == KILN_ARGUMENT_SAMPLER || argument->kind == KILN_ARGUMENT_PIPE ||
        argument->kind == KILN_ARGUMENT_QUEUE)
        return CL_KERNEL_ARG_ADDRESS_PRIVATE;
    return by_space[argument->space];
}

static cl_kernel_arg_access_qualifier access_qualifier(const struct kiln_argument_info *argument)
{
    static const cl_kernel_arg_access_qualifier by_access[] = {
        [KILN_ACCESS_NONE] = CL_KERNEL_ARG_ACCESS_NONE,
        [KILN_ACCESS_READ] = CL_KERNEL_ARG_ACCESS_READ_ONLY,
        [KILN_ACCESS_WRITE] = CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
        [KILN_ACCESS_READ_WRITE] = CL_KERNEL_ARG_ACCESS_READ_WRITE,
    };
    bool has_access = argument->kind == KILN_ARGUMENT_IMAGE || argument->kind == KILN_ARGUMENT_PIPE;
    return has_access ? by_access[argument->access] : CL_KERNEL_ARG_ACCESS_NONE;
}

static cl_kernel_arg_type_qualifier type_qualifier(const struct kiln_argument_info *argument)
{
    return (argument->is_const ? CL_KERNEL_ARG_TYPE_CONST : 0U) |
           (argument->is_restrict ? CL_KERNEL_ARG_TYPE_RESTRICT : 0U) |
           (argument->is_volatile ? CL_KERNEL_ARG_TYPE_VOLATILE : 0U) |
           (argument->kind == KILN_ARGUMENT_PIPE ? CL_KERNEL_ARG_TYPE_PIPE : 0U);
}

cl_int CL_API_CALL clGetKernelArgInfo(cl_kernel handle, cl_uint index, cl_kernel_arg_info name, size_t capacity,
                                      void *value, size_t *out_size)
{
    const struct kiln_kernel *kernel = kiln_kernel_from_handle(handle);
    if (!kernel)
        return kiln_fail_handle(CL_INVALID_KERNEL, handle);
    const struct kiln_kernel_info *info = kernel->signature;
    if (index >= info->visible_count)
        return kiln_fail_in(kernel->program->context, CL_INVALID_ARG_INDEX, "%s has %u arguments, so none at index %u",
                            info->name, info->visible_count, index);

    const struct kiln_argument_info *argument = &info->arguments[index];
    struct kiln_query query = {capacity, value, out_size};
    switch (name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
        return KILN_REPLY(query, cl_kernel_arg_address_qualifier, address_qualifier(argument));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
        return KILN_REPLY(query, cl_kernel_arg_access_qualifier, access_qualifier(argument));
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
        return KILN_REPLY(query, cl_kernel_arg_type_qualifier, type_qualifier(argument));
    case CL_KERNEL_ARG_TYPE_NAME:
    case CL_KERNEL_ARG_NAME: {
        const char *text = name == CL_KERNEL_ARG_NAME ? argument->name : argument->type_name;
        if (!text[0])
            return kiln_fail_in(kernel->program->context, CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
                                "%s was built without -cl-kernel-arg-info", info->name);
        return kiln_reply_string(query, text);
    }
    default:
        return kiln_reply_unknown(name);
    }
}

/* The device may be left out if the kernel has only one. */
static cl_int find_info(cl_kernel handle, cl_device_id device, const struct kiln_kernel_info **out_info)
{
    const struct kiln_kernel *kernel = kiln_kernel_from_handle(handle);
    if (!kernel)
        return kiln_fail_handle(CL_INVALID_KERNEL, handle);
    const struct kiln_program *program = kernel->program;
    if (!device && program->variant_count > 1)
        return kiln_fail_in(program->context, CL_INVALID_DEVICE, "the kernel has several devices, and none is named");
    *out_info = device ? kiln_kernel_info_for(kernel, kiln_device_from_handle(device)) : kernel->signature;
    if (!*out_info)
        return kiln_fail_in(program->context, CL_INVALID_DEVICE, "%p is no device that %s was built for",
                            (void *)device, kernel->signature->name);
    return CL_SUCCESS;
}

cl_int CL_API_CALL clGetKernelWorkGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_work_group_info name,
                                            size_t capacity, void *value, size_t *out_size)
{
    const struct kiln_kernel_info *info = NULL;
    cl_int code = find_info(handle, device, &info);
    if (code)
        return code;

    struct kiln_query query = {capacity, value, out_size};
    switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE:
        return KILN_REPLY(query, size_t, info->max_group_size);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
        return KILN_REPLY_ARRAY(query, size_t, info->required_group[0], info->required_group[1],
                                info->required_group[2]);
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return KILN_REPLY(query, size_t, info->wave_size);
    case CL_KERNEL_LOCAL_MEM_SIZE:
        return KILN_REPLY(query, cl_ulong, kiln_bindings_lds_bytes(kiln_kernel_from_handle(handle)->bindings, info));
    case CL_KERNEL_PRIVATE_MEM_SIZE:
        return KILN_REPLY(query, cl_ulong, info->scratch_bytes);
    case CL_KERNEL_GLOBAL_WORK_SIZE:
        return kiln_fail(CL_INVALID_VALUE, "CL_KERNEL_GLOBAL_WORK_SIZE is for custom devices and built-in kernels");
    default:
        return kiln_reply_unknown(name);
    }
}

static bool counts_dimensions(size_t bytes)
{
    return bytes == sizeof(size_t) || bytes == 2 * sizeof(size_t) || bytes == 3 * sizeof(size_t);
}

/* A sub-group is a wavefront. */
static cl_int reply_for_local_size(const struct kiln_kernel_info *info, cl_kernel_sub_group_info name,
                                   struct kiln_span input, struct kiln_query query)
{
    if (!input.data || !counts_dimensions(input.size))
        return kiln_fail(CL_INVALID_VALUE, "the input must be a local size of 1 to 3 dimensions");
    size_t local[3] = {1, 1, 1};
    memcpy(local, input.data, input.size);
    /* A size within CL_DEVICE_MAX_WORK_ITEM_SIZES may be more than this kernel takes. */
    size_t items = KILN_MIN(local[0] * local[1] * local[2], info->max_group_size);
    if (name == CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE)
        return KILN_REPLY(query, size_t, KILN_DIVIDE_UP(items, info->wave_size));
    return KILN_REPLY(query, size_t, KILN_MIN(items, info->wave_size));
}

/* The answer has as many dimensions as there is room for, and is all 0 if no group has that many sub-groups. */
static cl_int reply_local_size(const struct kiln_kernel_info *info, struct kiln_span input, struct kiln_query query)
{
    size_t count, local[3] = {0};
    size_t bytes = query.value || query.capacity ? query.capacity : sizeof local;
    if (!input.data || input.size != sizeof count)
        return kiln_fail(CL_INVALID_VALUE, "the input must be a number of sub-groups");
    if (!counts_dimensions(bytes))
        return kiln_fail(CL_INVALID_VALUE, "the answer must have room for 1 to 3 dimensions");
    memcpy(&count, input.data, sizeof count);

    const uint32_t *required = info->required_group;
    if (required[0]) {
        if (count == KILN_DIVIDE_UP(required[0] * required[1] * required[2], info->wave_size))
            for (size_t i = 0; i < 3; i++)
                local[i] = required[i];
    } else if (count && count <= info->max_group_size / info->wave_size) {
        local[0] = count * info->wave_size;
        local[1] = local[2] = 1;
    }
    return kiln_reply(query, local, bytes);
}

cl_int CL_API_CALL clGetKernelSubGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_sub_group_info name,
                                           size_t input_size, const void *input, size_t capacity, void *value,
                                           size_t *out_size)
{
    const struct kiln_kernel_info *info = NULL;
    cl_int code = find_info(handle, device, &info);
    if (code)
        return code;

    struct kiln_query query = {capacity, value, out_size};
    switch (name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
        return reply_for_local_size(info, name, (struct kiln_span){input, input_size}, query);
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
        return reply_local_size(info, (struct kiln_span){input, input_size}, query);
    case CL_KERNEL_MAX_NUM_SUB_GROUPS:
        return KILN_REPLY(query, size_t, KILN_DIVIDE_UP(info->max_group_size, info->wave_size));
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS:
        return KILN_REPLY(query, size_t, 0);
    default:
        return kiln_reply_unknown(name);
    }
}

cl_int CL_API_CALL clGetKernelSubGroupInfoKHR(cl_kernel kernel, cl_device_id device, cl_kernel_sub_group_info name,
                                              size_t input_size, const void *input, size_t capacity, void *value,
                                              size_t *out_size)
{
    return clGetKernelSubGroupInfo(kernel, device, name, input_size, input, capacity, value, out_size);
}
