#include <string.h>

#include "runtime/error.h"
#include "runtime/memory/mem.h"
#include "runtime/memory/sampler.h"
#include "runtime/memory/svm.h"
#include "runtime/program/kernel.h"
#include "runtime/queue/device_queue.h"

/* The argument that is being set. */
struct slot {
    struct kiln_kernel *kernel;
    cl_uint index;
    const struct kiln_argument_info *argument;
};

static cl_int refuse(struct slot slot, cl_int code, const char *complaint)
{
    return kiln_fail_in(slot.kernel->program->context, code, "argument %u of %s (%s) %s", slot.index,
                        slot.kernel->signature->name, slot.argument->type_name, complaint);
}

static cl_int check_size(struct slot slot, size_t size, size_t wanted)
{
    if (size == wanted)
        return CL_SUCCESS;
    struct kiln_reason complaint;
    kiln_refuse(&complaint, "takes %zu bytes, not %zu", wanted, size);
    return refuse(slot, CL_INVALID_ARG_SIZE, complaint.text);
}

/* A type that goes by another name, or by none, takes any image. */
static bool suits_type_name(const struct kiln_mem *image, const char *type_name)
{
    static const struct {
        const char *name;
        cl_mem_object_type type;
    } types[] = {
        {"image1d_t", CL_MEM_OBJECT_IMAGE1D},
        {"image1d_array_t", CL_MEM_OBJECT_IMAGE1D_ARRAY},
        {"image1d_buffer_t", CL_MEM_OBJECT_IMAGE1D_BUFFER},
        {"image2d_t", CL_MEM_OBJECT_IMAGE2D},
        {"image2d_depth_t", CL_MEM_OBJECT_IMAGE2D},
        {"image2d_array_t", CL_MEM_OBJECT_IMAGE2D_ARRAY},
        {"image2d_array_depth_t", CL_MEM_OBJECT_IMAGE2D_ARRAY},
        {"image3d_t", CL_MEM_OBJECT_IMAGE3D},
    };
    for (size_t i = 0; i < KILN_COUNT(types); i++)
        if (strcmp(types[i].name, type_name) == 0)
            return types[i].type == image->settings.type;
    return true;
}

static cl_int read_mem(struct slot slot, size_t size, const void *value, cl_mem *out_handle)
{
    cl_int error = check_size(slot, size, sizeof(cl_mem));
    if (error)
        return error;
    if (value)
        memcpy(out_handle, value, sizeof(cl_mem));
    static const char *const needs[] = {[KILN_A_BUFFER] = "needs a buffer or NULL",
                                        [KILN_AN_IMAGE] = "needs an image of that type",
                                        [KILN_A_PIPE] = "needs a pipe"};
    enum kiln_mem_kind kind = kiln_mem_kind_for(slot.argument);
    bool is_image = kind == KILN_AN_IMAGE;
    if (!*out_handle && kind == KILN_A_BUFFER)
        return CL_SUCCESS;

    const struct kiln_mem *mem = kiln_mem_from_handle(*out_handle);
    if (!mem || kiln_mem_kind_of(mem) != kind || (is_image && !suits_type_name(mem, slot.argument->type_name)))
        return refuse(slot, CL_INVALID_MEM_OBJECT, needs[kind]);
    if (mem->settings.context != slot.kernel->program->context)
        return refuse(slot, CL_INVALID_CONTEXT, "was given an object of another context");
    enum kiln_access access = slot.argument->access;
    if (is_image && ((access == KILN_ACCESS_READ && mem->settings.flags & CL_MEM_WRITE_ONLY) ||
                     (access == KILN_ACCESS_WRITE && mem->settings.flags & CL_MEM_READ_ONLY)))
        return refuse(slot, CL_INVALID_ARG_VALUE, "has an access qualifier that the image's flags forbid");
    return CL_SUCCESS;
}

static cl_int read_sampler(struct slot slot, size_t size, const void *value, struct kiln_sampling *out_sampling)
{
    cl_int error = check_size(slot, size, sizeof(cl_sampler));
    if (error)
        return error;
    cl_sampler handle = NULL;
    if (value)
        memcpy(&handle, value, sizeof(cl_sampler));
    const struct kiln_sampler *sampler = kiln_sampler_from_handle(handle);
    if (!sampler)
        return refuse(slot, CL_INVALID_SAMPLER, "needs a sampler");
    if (sampler->context != slot.kernel->program->context)
        return refuse(slot, CL_INVALID_CONTEXT, "was given a sampler of another context");
    *out_sampling = kiln_sampler_sampling(sampler);
    return CL_SUCCESS;
}

static cl_int read_queue(struct slot slot, size_t size, const void *value, cl_uint *out_bytes)
{
    cl_int error = check_size(slot, size, sizeof(cl_command_queue));
    if (error)
        return error;
    cl_command_queue handle = NULL;
    if (value)
        memcpy(&handle, value, sizeof(cl_command_queue));
    const struct kiln_device_queue *queue = kiln_device_queue_from_handle(handle);
    if (!queue || queue->context != slot.kernel->program->context)
        return refuse(slot, CL_INVALID_DEVICE_QUEUE, "needs a queue of its context that has CL_QUEUE_ON_DEVICE");
    *out_bytes = queue->settings.bytes;
    return CL_SUCCESS;
}

static cl_int read_value(struct slot slot, size_t size, const void *value)
{
    if (!value)
        return refuse(slot, CL_INVALID_ARG_VALUE, "needs a value, not NULL");
    cl_int error = check_size(slot, size, slot.argument->size);
    if (!error)
        memcpy(kiln_bindings_values(slot.kernel->bindings) + slot.argument->offset, value, size);
    return error;
}

static cl_int read_argument(struct slot slot, size_t size, const void *value, struct kiln_binding *binding)
{
    switch (slot.argument->kind) {
    case KILN_ARGUMENT_GLOBAL_BUFFER:
    case KILN_ARGUMENT_IMAGE:
    case KILN_ARGUMENT_PIPE:
        return read_mem(slot, size, value, &binding->mem);
    case KILN_ARGUMENT_SAMPLER:
        return read_sampler(slot, size, value, &binding->sampling);
    case KILN_ARGUMENT_LOCAL_POINTER:
        binding->local_bytes = size;
        if (value)
            return refuse(slot, CL_INVALID_ARG_VALUE, "is local, and takes a size with NULL");
        return size > 0 ? CL_SUCCESS : refuse(slot, CL_INVALID_ARG_SIZE, "is local, and needs a size above 0");
    case KILN_ARGUMENT_QUEUE:
        return read_queue(slot, size, value, &binding->queue_bytes);
    default:
        return read_value(slot, size, value);
    }
}

static cl_int find_slot(cl_kernel handle, cl_uint index, struct slot *out_slot)
{
    struct kiln_kernel *kernel = kiln_kernel_from_handle(handle);
    if (!kernel)
        return kiln_fail_handle(CL_INVALID_KERNEL, handle);
    const struct kiln_kernel_info *signature = kernel->signature;
    if (index >= signature->visible_count)
        return kiln_fail_in(kernel->program->context, CL_INVALID_ARG_INDEX, "%s has %u arguments, so none is number %u",
                            signature->name, signature->visible_count, index);
    *out_slot = (struct slot){kernel, index, &signature->arguments[index]};
    return CL_SUCCESS;
}

cl_int CL_API_CALL clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    struct slot slot;
    struct kiln_binding binding = {.is_set = true};
    cl_int error;
    if ((error = find_slot(kernel, index, &slot)) || (error = read_argument(slot, size, value, &binding)))
        return error;
    slot.kernel->bindings->items[index] = binding;
    return CL_SUCCESS;
}

static bool is_null_or_svm(const struct kiln_kernel *kernel, const void *pointer)
{
    struct kiln_mem *svm = kiln_svm_find_for_kernel(kernel->program->context, pointer);
    bool is_found = svm != NULL;
    kiln_mem_release(svm);
    return is_found || !pointer;
}

cl_int CL_API_CALL clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void *pointer)
{
    struct slot slot;
    cl_int error = find_slot(kernel, index, &slot);
    if (error)
        return error;
    if (slot.argument->kind != KILN_ARGUMENT_GLOBAL_BUFFER)
        return refuse(slot, CL_INVALID_ARG_VALUE, "is no global or constant pointer");
    if (!is_null_or_svm(slot.kernel, pointer))
        return refuse(slot, CL_INVALID_ARG_VALUE, "was given a pointer that " KILN_NO_SVM);
    slot.kernel->bindings->items[index] =
        (struct kiln_binding){.is_set = true, .is_svm = pointer != NULL, .svm_pointer = pointer};
    return CL_SUCCESS;
}

static cl_int set_svm_pointers(struct kiln_kernel *kernel, size_t size, const char *list)
{
    const struct kiln_context *context = kernel->program->context;
    const void *pointer;
    if (size % sizeof pointer != 0 || (size > 0 && !list))
        return kiln_fail_in(context, CL_INVALID_VALUE, "the list is NULL, or its %zu bytes are no whole pointers",
                            size);
    for (size_t offset = 0; offset < size; offset += sizeof pointer) {
        memcpy(&pointer, list + offset, sizeof pointer);
        if (!is_null_or_svm(kernel, pointer))
            return kiln_fail_in(context, CL_INVALID_VALUE, "%p " KILN_NO_SVM, pointer);
    }
    return kiln_kernel_set_svm_pointers(kernel, list, size / sizeof pointer);
}

cl_int CL_API_CALL clSetKernelExecInfo(cl_kernel handle, cl_kernel_exec_info name, size_t size, const void *value)
{
    struct kiln_kernel *kernel = kiln_kernel_from_handle(handle);
    if (!kernel)
        return kiln_fail_handle(CL_INVALID_KERNEL, handle);
    const struct kiln_context *context = kernel->program->context;
    if (name == CL_KERNEL_EXEC_INFO_SVM_PTRS)
        return set_svm_pointers(kernel, size, value);
    if (name != CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM)
        return kiln_fail_in(context, CL_INVALID_VALUE, "0x%x is nothing that can be set for a kernel", name);
    if (!value || size != sizeof(cl_bool))
        return kiln_fail_in(context, CL_INVALID_VALUE, "the value is NULL, or its %zu bytes are no cl_bool", size);
    if (memcmp(value, &(cl_bool){CL_FALSE}, size) != 0)
        return kiln_fail_in(context, CL_INVALID_OPERATION, "kernels share only the memory that clSVMAlloc gives");
    return CL_SUCCESS;
}
