#include "runtime/queue/launch.h"

#include <stdlib.h>
#include <string.h>

#include "amdgpu/clues.h"
#include "amdgpu/pieces.h"
#include "base/log.h"
#include "runtime/error.h"
#include "runtime/memory/pixel.h"
#include "runtime/memory/svm.h"
#include "runtime/program/bindings.h"
#include "runtime/queue/device_queue.h"
#include "runtime/queue/stand_in.h"

static void finish_launch(struct kiln_command *command)
{
    struct kiln_launch_command *launch = (struct kiln_launch_command *)command;
    kiln_stand_ins_free(launch);
    for (size_t i = 0; i < launch->operand_count; i++) {
        const struct kiln_launch_operand *operand = &launch->operands[i];
        if (operand->mem && operand->use != KILN_USE_READ)
            kiln_mem_settle(operand->mem);
        kiln_mem_release(operand->mem);
    }
    kiln_kernel_release(launch->kernel);
    free(launch->arguments);
    free(launch->allocs);
    free(launch->grants);
}

static struct kiln_touch touch_operand(const struct kiln_command *command, size_t index)
{
    const struct kiln_launch_operand *operand = &((const struct kiln_launch_command *)command)->operands[index];
    struct kiln_mem *mem = operand->mem;
    enum kiln_use use = operand->argument->is_const && operand->argument->kind == KILN_ARGUMENT_GLOBAL_BUFFER
                            ? KILN_USE_READ
                            : operand->use;
    return mem ? (struct kiln_touch){mem, mem->layout, kiln_mem_extent(mem), use} : (struct kiln_touch){0};
}

static const struct kiln_command_kind launch_kind = {.finish = finish_launch, .touch = touch_operand};

struct kiln_launch_command *kiln_launch_of(struct kiln_command *command)
{
    return command->kind == &launch_kind ? (struct kiln_launch_command *)command : NULL;
}

static const struct kiln_descriptor_layout *descriptors_of(const struct kiln_queue *queue)
{
    return kiln_device_target(queue->device)->generation->descriptors;
}

static void bind_image(struct kiln_queue *queue, struct kiln_launch_command *launch,
                       struct kiln_launch_operand *operand, struct kiln_alloc *alloc)
{
    struct kiln_image_view view = kiln_image_view_of(operand->mem, alloc->address, operand->mem->layout);
    if (kiln_image_is_describable(descriptors_of(queue), &view)) {
        kiln_image_describe(descriptors_of(queue), &view, operand->descriptor);
        launch->allocs[launch->launch.alloc_count++] = alloc;
    } else {
        launch->has_stand_ins = operand->needs_stand_in = true;
    }
}

static struct kiln_launch_operand *add_operand(struct kiln_launch_command *launch,
                                               const struct kiln_argument_info *argument)
{
    struct kiln_launch_operand *operand = &launch->operands[launch->operand_count++];
    operand->argument = argument;
    launch->descriptor_count += kiln_has_descriptor(argument);
    return operand;
}

static bool checks_bounds(const struct kiln_queue *queue)
{
    return queue->device->gpu->clues & KILN_CLUES_OF_BOUNDS;
}

/* Not if its address may be known outside the launch: to the host, or to kernels that this one enqueues. */
static bool may_lie_apart(const struct kiln_queue *queue, const struct kiln_launch_command *launch,
                          const struct kiln_mem *mem)
{
    const struct kiln_mem *parent = mem->settings.parent;
    return checks_bounds(queue) && parent && kiln_mem_kind_of(mem) == KILN_A_BUFFER && !parent->settings.svm &&
           !launch->variant->code->has_helper_kernels;
}

static void grant_mem(struct kiln_queue *queue, struct kiln_launch_command *launch, uint32_t index,
                      const struct kiln_mem *mem)
{
    if (launch->grants)
        launch->grants[index] = (struct kiln_grant){.alloc = kiln_storage_alloc(mem->storage, queue->device),
                                                    .offset = mem->layout.offset,
                                                    .size = kiln_window_span(mem->layout, kiln_mem_extent(mem)),
                                                    .forbids_reads = mem->settings.flags & CL_MEM_WRITE_ONLY,
                                                    .forbids_writes = mem->settings.flags & CL_MEM_READ_ONLY,
                                                    .is_live = mem->storage->placement == KILN_PLACE_ATOMIC_SVM,
                                                    .is_sub_buffer = may_lie_apart(queue, launch, mem)};
}

static bool has_room_for_gaps(const struct kiln_queue *queue, const struct kiln_launch_command *launch)
{
    const struct kiln_kernel_info *info = launch->launch.kernel;
    uint64_t needed = kiln_bindings_lds_bytes(launch->kernel->bindings, info);
    for (uint32_t i = 0; i < info->visible_count; i++)
        if (info->arguments[i].kind == KILN_ARGUMENT_LOCAL_POINTER)
            needed += KILN_ROUND_UP(KILN_LOCAL_GAP_BYTES, KILN_MAX(info->arguments[i].pointee_align, 1));
    return needed <= kiln_device_target(queue->device)->generation->lds_bytes;
}

static void bind_local(const struct kiln_queue *queue, struct kiln_launch_command *launch, uint32_t index, size_t size,
                       uint64_t *lds_used)
{
    const struct kiln_argument_info *argument = &launch->launch.kernel->arguments[index];
    if (checks_bounds(queue) && has_room_for_gaps(queue, launch))
        *lds_used += KILN_LOCAL_GAP_BYTES;
    uint64_t offset = kiln_lds_place(argument, size, lds_used);
    kiln_argument_store(argument, offset, launch->arguments);
    if (launch->grants)
        launch->grants[index] = (struct kiln_grant){.offset = (size_t)offset, .size = size};
}

/* Takes the reference. */
static cl_int add_svm(struct kiln_queue *queue, struct kiln_launch_command *launch,
                      const struct kiln_argument_info *argument, struct kiln_mem *svm)
{
    struct kiln_launch_operand *operand = add_operand(launch, argument);
    bool is_only_read = svm->settings.flags & CL_MEM_READ_ONLY || argument->space == KILN_SPACE_CONSTANT;
    operand->mem = svm;
    operand->use = is_only_read ? KILN_USE_READ : KILN_USE_MODIFY;
    launch->allocs[launch->launch.alloc_count++] = kiln_storage_alloc(svm->storage, queue->device);
    return kiln_storage_reserve(svm->storage, queue->device);
}

static cl_int bind_svm(struct kiln_queue *queue, struct kiln_launch_command *launch, uint32_t index,
                       const void *pointer)
{
    const struct kiln_argument_info *argument = &launch->launch.kernel->arguments[index];
    struct kiln_mem *svm = kiln_svm_find_for_kernel(queue->context, pointer);
    if (!svm)
        return kiln_fail_in(queue->context, CL_INVALID_KERNEL_ARGS, "argument %u of %s has been freed", index,
                            launch->launch.kernel->name);
    kiln_argument_store(argument, (uintptr_t)pointer, launch->arguments);
    grant_mem(queue, launch, index, svm);
    return add_svm(queue, launch, argument, svm);
}

/* A kernel reaches all SVM anyway. What is listed stays until it has ended, and takes the marks of a fault. */
static cl_int bind_listed_svm(struct kiln_queue *queue, struct kiln_launch_command *launch)
{
    static const struct kiln_argument_info unnamed = {.kind = KILN_ARGUMENT_GLOBAL_BUFFER, .space = KILN_SPACE_GLOBAL};
    cl_int error = CL_SUCCESS;
    for (size_t i = 0; i < launch->kernel->svm_pointer_count && !error; i++) {
        struct kiln_mem *svm = kiln_svm_find_for_kernel(queue->context, launch->kernel->svm_pointers[i]);
        error = svm ? add_svm(queue, launch, &unnamed, svm) : CL_SUCCESS;
    }
    return error;
}

static cl_int bind_mem(struct kiln_queue *queue, struct kiln_launch_command *launch, uint32_t index, cl_mem handle)
{
    struct kiln_mem *mem = kiln_mem_from_handle(handle);
    const struct kiln_argument_info *argument = &launch->launch.kernel->arguments[index];
    bool is_image = argument->kind == KILN_ARGUMENT_IMAGE;
    if (!mem || mem->settings.context != queue->context || kiln_mem_kind_of(mem) != kiln_mem_kind_for(argument))
        return kiln_fail_in(queue->context, CL_INVALID_KERNEL_ARGS, "argument %u of %s has been released", index,
                            launch->launch.kernel->name);
    if (is_image && argument->access != KILN_ACCESS_READ && !kiln_format_is_writable(mem->settings.image.format))
        return kiln_fail_in(queue->context, CL_IMAGE_FORMAT_NOT_SUPPORTED,
                            "argument %u of %s is an sRGB image, which a kernel can only take as read_only", index,
                            launch->launch.kernel->name);
    cl_int error = kiln_storage_reserve(mem->storage, queue->device);
    if (error)
        return error;

    struct kiln_launch_operand *operand = add_operand(launch, argument);
    bool is_only_read = mem->settings.flags & CL_MEM_READ_ONLY ||
                        (is_image ? argument->access == KILN_ACCESS_READ : argument->space == KILN_SPACE_CONSTANT);
    kiln_object_retain(&mem->object);
    operand->mem = mem;
    operand->use = is_only_read ? KILN_USE_READ : KILN_USE_MODIFY;
    grant_mem(queue, launch, index, mem);

    struct kiln_alloc *alloc = kiln_storage_alloc(mem->storage, queue->device);
    if (is_image) {
        bind_image(queue, launch, operand, alloc);
    } else {
        launch->allocs[launch->launch.alloc_count++] = alloc;
        kiln_argument_store(argument, alloc->address + mem->layout.offset, launch->arguments);
    }
    return CL_SUCCESS;
}

static void add_queue(struct kiln_launch_command *launch, cl_uint bytes)
{
    launch->queue_bytes = KILN_MIN(launch->queue_bytes + bytes, KILN_MAX_DEVICE_QUEUE_BYTES);
}

static cl_int bind(struct kiln_queue *queue, struct kiln_launch_command *launch, uint32_t index, uint64_t *lds_used)
{
    const struct kiln_kernel *kernel = launch->kernel;
    const struct kiln_binding *binding = &kernel->bindings->items[index];
    const struct kiln_argument_info *argument = &launch->launch.kernel->arguments[index];
    const struct kiln_argument_info *declared = &kernel->signature->arguments[index];
    if (!binding->is_set)
        return kiln_fail_in(queue->context, CL_INVALID_KERNEL_ARGS, "argument %u of %s has not been set", index,
                            kernel->signature->name);
    if (kiln_has_descriptor(argument) && !kiln_device_has_images(queue->device))
        return kiln_fail_in(queue->context, CL_INVALID_OPERATION, "the queue's device has no images");
    if (binding->is_svm)
        return bind_svm(queue, launch, index, binding->svm_pointer);

    switch (argument->kind) {
    case KILN_ARGUMENT_GLOBAL_BUFFER:
    case KILN_ARGUMENT_IMAGE:
    case KILN_ARGUMENT_PIPE:
        return binding->mem ? bind_mem(queue, launch, index, binding->mem) : CL_SUCCESS;
    case KILN_ARGUMENT_SAMPLER:
        kiln_sampler_describe(descriptors_of(queue), binding->sampling, add_operand(launch, argument)->descriptor);
        return CL_SUCCESS;
    case KILN_ARGUMENT_QUEUE:
        add_queue(launch, binding->queue_bytes);
        return CL_SUCCESS;
    case KILN_ARGUMENT_LOCAL_POINTER:
        bind_local(queue, launch, index, binding->local_bytes, lds_used);
        return CL_SUCCESS;
    default:
        memcpy(launch->arguments + argument->offset, kiln_bindings_values(kernel->bindings) + declared->offset,
               KILN_MIN(argument->size, declared->size));
        return CL_SUCCESS;
    }
}

static cl_int bind_all(struct kiln_queue *queue, struct kiln_launch_command *launch, const struct kiln_range *range)
{
    const struct kiln_kernel_info *info = launch->launch.kernel;
    uint64_t lds_used = info->lds_bytes;
    for (uint32_t i = 0; i < info->visible_count; i++) {
        cl_int error = bind(queue, launch, i, &lds_used);
        if (error)
            return error;
    }
    if (info->wants_default_queue)
        add_queue(launch, kiln_default_queue_of(queue->context, queue->device).bytes);
    if (info->wants_default_queue && !launch->queue_bytes && launch->variant->code->has_helper_kernels)
        kiln_log(KILN_LOG_API, "%s has no queue on the device, so any enqueue_kernel in it will fail", info->name);
    uint32_t lds_limit = kiln_device_target(queue->device)->generation->lds_bytes;
    if (lds_used > lds_limit)
        return kiln_fail_in(queue->context, CL_OUT_OF_RESOURCES,
                            "%s needs %llu bytes of local memory, and the device has %u", info->name,
                            (unsigned long long)lds_used, lds_limit);
    if (launch->descriptor_count > KILN_STREAM_DESCRIPTORS)
        return kiln_fail_in(queue->context, CL_OUT_OF_RESOURCES, "%s takes more than %d images and samplers",
                            info->name, KILN_STREAM_DESCRIPTORS);
    launch->launch.lds_bytes = (uint32_t)lds_used;
    kiln_hidden_arguments_store(info, range, (uint32_t)lds_used - info->lds_bytes, launch->arguments);
    return CL_SUCCESS;
}

static void aim(struct kiln_launch_command *launch, const struct kiln_kernel_info *info, const struct kiln_range *range)
{
    launch->printf_argument = kiln_printf_argument(info);
    launch->has_pieces = kiln_needs_pieces(launch->variant->code->target.target->generation, range->grid, range->group);
    launch->launch = (struct kiln_launch){
        .kernel = info,
        .arguments = launch->arguments,
        .dimensions = range->dimensions,
        .lds_bytes = info->lds_bytes,
        .scratch_bytes = kiln_kernel_scratch_bytes(info),
        .allocs = launch->allocs,
        .grants = launch->grants,
    };
    memcpy(launch->launch.grid, range->grid, sizeof range->grid);
    memcpy(launch->launch.group, range->group, sizeof range->group);
}

struct kiln_launch_command kiln_launch_beside(const struct kiln_launch_command *launch,
                                              const struct kiln_kernel_info *info, const struct kiln_range *range,
                                              char *arguments)
{
    struct kiln_launch_command other = {.variant = launch->variant, .allocs = launch->allocs};
    other.arguments = arguments;
    aim(&other, info, range);
    other.launch.module = launch->launch.module;
    other.launch.alloc_count = launch->launch.alloc_count;
    return other;
}

static cl_int prepare(struct kiln_queue *queue, struct kiln_launch_command *launch, size_t operand_limit,
                      const struct kiln_range *range)
{
    const struct kiln_kernel_info *info = kiln_kernel_info_for(launch->kernel, queue->device);
    struct kiln_variant *variant = launch->variant = kiln_program_variant(launch->kernel->program, queue->device);
    launch->arguments = calloc(1, KILN_MAX(info->kernarg_bytes, 1));
    launch->allocs = calloc(operand_limit + KILN_STREAM_ALLOCS, sizeof *launch->allocs);
    bool is_watched = queue->device->gpu->is_watched;
    launch->grants = is_watched ? calloc(info->visible_count + 1, sizeof *launch->grants) : NULL;
    if (!launch->arguments || !launch->allocs || (is_watched && !launch->grants))
        return kiln_fail_memory();

    aim(launch, info, range);
    struct kiln_reason reason;
    if (launch->has_pieces && !kiln_range_is_empty(range) && !kiln_kernel_takes_pieces(info, &reason))
        return kiln_fail_in(queue->context, CL_INVALID_GLOBAL_WORK_SIZE, "%s", reason.text);
    cl_int error = bind_all(queue, launch, range);
    if (!error)
        error = bind_listed_svm(queue, launch);
    launch->command.touch_count = launch->operand_count;
    launch->command.variables = variant->code->variable_bytes > 0 ? &variant->variable_marks : NULL;
    launch->command.has_hidden_output = queue->context->svm.count > 0;
    return error ? error : kiln_program_load(launch->kernel->program, variant, &launch->launch.module);
}

cl_int kiln_enqueue_launch(const struct kiln_order *order, struct kiln_kernel *kernel, const struct kiln_range *range)
{
    size_t operand_limit = kernel->svm_pointer_count;
    for (uint32_t i = 0; i < kernel->signature->visible_count; i++)
        operand_limit += kernel->signature->arguments[i].kind != KILN_ARGUMENT_BY_VALUE;
    struct kiln_launch_command *launch =
        kiln_command_create(&launch_kind, sizeof *launch + operand_limit * sizeof *launch->operands);
    if (!launch)
        return kiln_fail_memory();
    kiln_object_retain(&kernel->object);
    launch->kernel = kernel;

    cl_int error = prepare(order->queue, launch, operand_limit, range);
    if (!error && !kiln_range_is_empty(range))
        return kiln_enqueue(order, &launch->command);
    kiln_command_discard(&launch->command);
    return error ? error : kiln_enqueue(order, kiln_command_create_empty());
}

static uint32_t largest_divisor(uint32_t number, uint32_t limit)
{
    uint32_t divisor = KILN_MIN(number, limit);
    while (number % divisor != 0)
        divisor--;
    return divisor;
}

void kiln_choose_group(const struct kiln_kernel_info *info, bool must_divide, struct kiln_range *range)
{
    uint32_t limit = KILN_MAX(KILN_MIN(info->max_group_size, KILN_DEFAULT_GROUP_SIZE), 1), items = 1;
    for (size_t i = 0; i < 3; i++) {
        range->group[i] = (uint16_t)largest_divisor(range->grid[i], limit / items);
        items *= range->group[i];
    }
    if (must_divide || items >= info->wave_size)
        return;

    /* A partial group at the edge idles fewer lanes than a grid of groups that fill no wavefront. */
    items = 1;
    for (size_t i = 0; i < 3; i++) {
        range->group[i] = (uint16_t)KILN_MIN(range->grid[i], limit / items);
        items *= range->group[i];
    }
}
