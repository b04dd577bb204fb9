#include "runtime/queue/launch.h"

#include "runtime/api/checks.h"
#include "runtime/error.h"

/* A kernel as it stands for one queue's device. */
struct built_kernel {
    struct kiln_kernel *kernel;
    const struct kiln_context *context;
    const struct kiln_kernel_info *info;
    bool uniform_groups;
};

static cl_int check_kernel(const struct kiln_queue *queue, cl_kernel handle, struct built_kernel *out_built)
{
    struct kiln_kernel *kernel = kiln_kernel_from_handle(handle);
    if (!kernel)
        return kiln_fail_handle(CL_INVALID_KERNEL, handle);
    if (kernel->program->context != queue->context)
        return kiln_fail_in(queue->context, CL_INVALID_CONTEXT, "the kernel belongs to another context");
    const struct kiln_kernel_info *info = kiln_kernel_info_for(kernel, queue->device);
    if (!info)
        return kiln_fail_in(queue->context, CL_INVALID_PROGRAM_EXECUTABLE, "%s was not built for the queue's device",
                            kernel->signature->name);
    bool uniform_groups = info->uniform_groups || kiln_program_variant(kernel->program, queue->device)->uniform_groups;
    *out_built = (struct built_kernel){kernel, queue->context, info, uniform_groups};
    return CL_SUCCESS;
}

static cl_int check_grid(struct built_kernel built, cl_uint dimensions, const size_t *offset, const size_t *global,
                         struct kiln_range *out_range)
{
    if (dimensions < 1 || dimensions > 3)
        return kiln_fail_in(built.context, CL_INVALID_WORK_DIMENSION, "%u dimensions are not 1, 2 or 3", dimensions);
    *out_range = (struct kiln_range){.dimensions = dimensions, .grid = {1, 1, 1}, .group = {1, 1, 1}};
    for (cl_uint i = 0; i < dimensions; i++) {
        size_t size = global ? global[i] : 0;
        if (size > UINT32_MAX)
            return kiln_fail_in(built.context, CL_INVALID_GLOBAL_WORK_SIZE,
                                "the global size %zu is more than the %u work-items that a GPU counts in a dimension",
                                size, UINT32_MAX);
        if (offset && offset[i] > SIZE_MAX - size)
            return kiln_fail_in(built.context, CL_INVALID_GLOBAL_OFFSET, "the offset %zu and the size %zu overflow",
                                offset[i], size);
        out_range->grid[i] = (uint32_t)size;
        out_range->offset[i] = offset ? offset[i] : 0;
    }
    return CL_SUCCESS;
}

static cl_int check_group(struct built_kernel built, const size_t group[3], struct kiln_range *range)
{
    const struct kiln_kernel_info *info = built.info;
    const uint32_t *required = info->required_group;
    for (size_t i = 0; i < 3; i++)
        if (group[i] > KILN_MAX_GROUP_SIZE)
            return kiln_fail_in(built.context, CL_INVALID_WORK_ITEM_SIZE, "the local size %zu is above the limit of %d",
                                group[i], KILN_MAX_GROUP_SIZE);
    if (required[0] != 0 && (group[0] != required[0] || group[1] != required[1] || group[2] != required[2]))
        return kiln_fail_in(built.context, CL_INVALID_WORK_GROUP_SIZE, "%s requires a local size of %u x %u x %u",
                            info->name, required[0], required[1], required[2]);
    size_t items = group[0] * group[1] * group[2];
    if (items == 0 || items > info->max_group_size)
        return kiln_fail_in(built.context, CL_INVALID_WORK_GROUP_SIZE,
                            "%s takes 1 to %u work-items in a group, not %zu; reqd_work_group_size allows up to %d",
                            info->name, info->max_group_size, items, KILN_MAX_GROUP_SIZE);
    for (size_t i = 0; i < 3; i++) {
        if (built.uniform_groups && range->grid[i] % group[i] != 0)
            return kiln_fail_in(
                built.context, CL_INVALID_WORK_GROUP_SIZE,
                "the local size %zu does not divide the global size %u, which needs -cl-std=CL2.0 or later", group[i],
                range->grid[i]);
        range->group[i] = (uint16_t)group[i];
    }
    return CL_SUCCESS;
}

static cl_int settle_group(struct built_kernel built, const size_t *local, struct kiln_range *range)
{
    const uint32_t *required = built.info->required_group;
    if (!local && required[0] == 0) {
        if (!kiln_range_is_empty(range))
            kiln_choose_group(built.info, built.uniform_groups, range);
        return CL_SUCCESS;
    }
    size_t group[3] = {1, 1, 1};
    for (uint32_t i = 0; i < range->dimensions; i++)
        group[i] = local ? local[i] : required[i];
    /* An application that scales both sizes by its data gives two zeros when it has none. */
    if (kiln_range_is_empty(range) && group[0] * group[1] * group[2] == 0)
        return CL_SUCCESS;
    return check_group(built, group, range);
}

static cl_int launch(const struct kiln_order *order, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                     const size_t *global, const size_t *local)
{
    struct built_kernel built;
    struct kiln_range range;
    cl_int error;
    if ((error = check_kernel(order->queue, kernel, &built)) ||
        (error = check_grid(built, dimensions, offset, global, &range)) || (error = settle_group(built, local, &range)))
        return error;
    return kiln_enqueue_launch(order, built.kernel, &range);
}

cl_int CL_API_CALL clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                          const size_t *offset, const size_t *global, const size_t *local,
                                          cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    struct kiln_order order;
    cl_int error = kiln_check_order(queue, CL_COMMAND_NDRANGE_KERNEL, wait_count, wait_list, event, &order);
    return error ? error : launch(&order, kernel, dimensions, offset, global, local);
}

cl_int CL_API_CALL clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                                 const cl_event *wait_list, cl_event *event)
{
    static const size_t one = 1;
    struct kiln_order order;
    cl_int error = kiln_check_order(queue, CL_COMMAND_TASK, wait_count, wait_list, event, &order);
    return error ? error : launch(&order, kernel, 1, NULL, &one, &one);
}

cl_int CL_API_CALL clGetKernelSuggestedLocalWorkSize(cl_command_queue handle, cl_kernel kernel, cl_uint dimensions,
                                                     const size_t *offset, const size_t *global, size_t *out_local)
{
    struct kiln_queue *queue = kiln_queue_from_handle(handle);
    if (!queue)
        return kiln_fail_handle(CL_INVALID_COMMAND_QUEUE, handle);
    struct built_kernel built;
    struct kiln_range range;
    cl_int error;
    if ((error = check_kernel(queue, kernel, &built)) ||
        (error = check_grid(built, dimensions, offset, global, &range)))
        return error;
    if (kiln_range_is_empty(&range))
        return kiln_fail_in(queue->context, CL_INVALID_GLOBAL_WORK_SIZE, "the global size is NULL or empty");
    if (!out_local)
        return kiln_fail_in(queue->context, CL_INVALID_VALUE, "there is nowhere to put the local size");
    error = settle_group(built, NULL, &range);
    for (cl_uint i = 0; i < dimensions && !error; i++)
        out_local[i] = range.group[i];
    return error;
}
