/* Shared virtual memory: its allocations and its commands. */
#include "runtime/memory/svm.h"

#include "os/memory.h"
#include "runtime/api/checks.h"
#include "runtime/api/mem_flags.h"
#include "runtime/error.h"
#include "runtime/queue/map.h"
#include "runtime/queue/svm_free.h"

static cl_int check_flags(const struct kiln_context *context, cl_svm_mem_flags flags)
{
    cl_svm_mem_flags access = flags & KILN_MEM_DEVICE_ACCESS, grain = flags & ~access;
    if (grain && grain != CL_MEM_SVM_FINE_GRAIN_BUFFER && grain != (CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS))
        return kiln_fail_in(context, CL_INVALID_VALUE,
                            "the SVM flags 0x%llx are unknown, or ask for atomics without a fine grain",
                            (unsigned long long)flags);
    bool has_atomics = false;
    for (cl_uint i = 0; i < context->device_count; i++)
        has_atomics |= context->devices[i]->facts.has_host_atomics;
    if (grain & CL_MEM_SVM_ATOMICS && !has_atomics)
        return kiln_fail_in(context, CL_INVALID_VALUE, "no device of the context has CL_DEVICE_SVM_ATOMICS");
    return kiln_check_flag_values(context, access);
}

static cl_int alloc(cl_context handle, cl_svm_mem_flags flags, size_t size, cl_uint alignment, void **out_pointer)
{
    struct kiln_context *context = kiln_context_from_handle(handle);
    if (!context)
        return kiln_fail_handle(CL_INVALID_CONTEXT, handle);
    cl_int error;
    if ((error = check_flags(context, flags)) || (error = kiln_check_buffer_size(context, size)))
        return error;
    if (alignment && KILN_SVM_ALIGNMENT % alignment != 0)
        return kiln_fail_in(context, CL_INVALID_VALUE, "the alignment %u is not one of 0, 1, 2, 4...%d", alignment,
                            KILN_SVM_ALIGNMENT);
    return kiln_svm_alloc(context, flags, size, out_pointer);
}

void *CL_API_CALL clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
    void *pointer = NULL;
    return alloc(context, flags, size, alignment, &pointer) ? NULL : pointer;
}

/* Gives the end at which a command finds the bytes. Its object is retained, even on failure. */
static cl_int check_svm(struct kiln_context *context, const void *pointer, size_t size, struct kiln_end *out_end)
{
    struct kiln_mem *svm = kiln_svm_find(context, pointer);
    *out_end = (struct kiln_end){.mem = svm};
    if (!svm)
        return kiln_fail_in(context, CL_INVALID_VALUE, "%p " KILN_NO_SVM, pointer);
    out_end->window.offset = kiln_svm_offset(svm, pointer);
    return kiln_check_range(svm, out_end->window.offset, size);
}

static cl_int check_start(struct kiln_context *context, const void *pointer, struct kiln_end *out_end)
{
    cl_int error = check_svm(context, pointer, 0, out_end);
    if (!error && out_end->window.offset != 0)
        return kiln_fail_in(context, CL_INVALID_VALUE, "%p is %zu bytes past what clSVMAlloc returned", pointer,
                            out_end->window.offset);
    return error;
}

void CL_API_CALL clSVMFree(cl_context handle, void *pointer)
{
    struct kiln_context *context = kiln_context_from_handle(handle);
    struct kiln_end end = {0};
    if (!context)
        (void)kiln_fail_handle(CL_INVALID_CONTEXT, handle);
    else if (pointer && check_start(context, pointer, &end) == CL_SUCCESS)
        kiln_svm_withdraw(end.mem);
    kiln_mem_release(end.mem);
}

cl_int CL_API_CALL clEnqueueSVMFree(cl_command_queue queue, cl_uint count, void *pointers[], kiln_svm_free callback,
                                    void *user_data, cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    struct kiln_order order;
    cl_int error = kiln_check_order(queue, CL_COMMAND_SVM_FREE, wait_count, wait_list, event, &order);
    if (error)
        return error;
    if ((count > 0) != (pointers != NULL))
        return kiln_fail_in(order.queue->context, CL_INVALID_VALUE, "the list of pointers is %s, but its length is %u",
                            pointers ? "given" : "NULL", count);
    for (cl_uint i = 0; i < count && !callback && !error; i++) {
        struct kiln_end end = {0};
        error = pointers[i] ? check_start(order.queue->context, pointers[i], &end) : CL_SUCCESS;
        kiln_mem_release(end.mem);
    }
    return error ? error : kiln_enqueue_svm_free(&order, pointers, count, callback, user_data);
}

/* As check_svm(), but it may be any memory of the host's. */
static cl_int check_memory(struct kiln_context *context, const void *pointer, size_t size, struct kiln_end *out_end)
{
    struct kiln_mem *svm = kiln_svm_find(context, pointer);
    if (svm) {
        *out_end = (struct kiln_end){.mem = svm, .window.offset = kiln_svm_offset(svm, pointer)};
        return kiln_check_range(svm, out_end->window.offset, size);
    }
    *out_end = (struct kiln_end){.host = (void *)pointer};
    if (!pointer || (size > 0 && !kiln_pages_exist(pointer, size)))
        return kiln_fail_in(context, CL_INVALID_VALUE, "there are no %zu bytes at %p: it is NULL, or has been freed",
                            size, pointer);
    return CL_SUCCESS;
}

cl_int CL_API_CALL clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocking, void *target, const void *source,
                                      size_t size, cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    struct kiln_order order;
    cl_int error = kiln_check_order(queue, CL_COMMAND_SVM_MEMCPY, wait_count, wait_list, event, &order);
    if (error)
        return error;
    order.is_blocking = blocking;
    struct kiln_context *context = order.queue->context;
    struct kiln_end to = {0}, from = {0};
    if (!(error = check_memory(context, target, size, &to)) && !(error = check_memory(context, source, size, &from))) {
        bool overlap = (uintptr_t)target - (uintptr_t)source < size || (uintptr_t)source - (uintptr_t)target < size;
        error = overlap ? kiln_fail_in(context, CL_MEM_COPY_OVERLAP, "source and destination overlap")
                        : kiln_enqueue_copy(&order, to, from, kiln_line(size));
    }
    kiln_mem_release(to.mem);
    kiln_mem_release(from.mem);
    return error;
}

cl_int CL_API_CALL clEnqueueSVMMemFill(cl_command_queue queue, void *pointer, const void *pattern, size_t pattern_size,
                                       size_t size, cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    struct kiln_order order;
    struct kiln_end to = {0};
    struct kiln_span span = {pattern, pattern_size};
    cl_int error;
    if (!(error = kiln_check_order(queue, CL_COMMAND_SVM_MEMFILL, wait_count, wait_list, event, &order)) &&
        !(error = check_svm(order.queue->context, pointer, size, &to)) &&
        !(error = kiln_check_pattern(order.queue->context, span, to.window.offset, size)))
        error = kiln_enqueue_fill(&order, to, span, kiln_line(size));
    kiln_mem_release(to.mem);
    return error;
}

cl_int CL_API_CALL clEnqueueSVMMap(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void *pointer,
                                   size_t size, cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    struct kiln_order order;
    cl_int error = kiln_check_order(queue, CL_COMMAND_SVM_MAP, wait_count, wait_list, event, &order);
    if (error)
        return error;
    if (size == 0)
        return kiln_fail_in(order.queue->context, CL_INVALID_VALUE, "the region is empty");
    order.is_blocking = blocking;
    struct kiln_end end, mapped;
    if (!(error = check_svm(order.queue->context, pointer, size, &end)) &&
        !(error = kiln_check_host_access(end.mem, flags)))
        error = kiln_enqueue_map(&order, end.mem, flags, (size_t[]){end.window.offset, 0, 0}, kiln_line(size), &mapped);
    kiln_mem_release(end.mem);
    return error;
}

cl_int CL_API_CALL clEnqueueSVMUnmap(cl_command_queue queue, void *pointer, cl_uint wait_count,
                                     const cl_event *wait_list, cl_event *event)
{
    struct kiln_order order;
    struct kiln_end end = {0};
    cl_int error;
    if (!(error = kiln_check_order(queue, CL_COMMAND_SVM_UNMAP, wait_count, wait_list, event, &order)) &&
        !(error = check_svm(order.queue->context, pointer, 0, &end)))
        error = kiln_enqueue_unmap(&order, end.mem, pointer);
    kiln_mem_release(end.mem);
    return error;
}

cl_int CL_API_CALL clEnqueueSVMMigrateMem(cl_command_queue queue, cl_uint count, const void **pointers,
                                          const size_t *sizes, cl_mem_migration_flags flags, cl_uint wait_count,
                                          const cl_event *wait_list, cl_event *event)
{
    struct kiln_order order;
    cl_int error;
    if ((error = kiln_check_order(queue, CL_COMMAND_SVM_MIGRATE_MEM, wait_count, wait_list, event, &order)) ||
        (error = kiln_check_migration(order.queue->context, count, pointers, flags)))
        return error;
    for (cl_uint i = 0; i < count && !error; i++) {
        struct kiln_end end;
        error = check_svm(order.queue->context, pointers[i], sizes ? sizes[i] : 0, &end);
        kiln_mem_release(end.mem);
    }
    /* Every device has it where it is. */
    return error ? error : kiln_enqueue(&order, kiln_command_create_empty());
}
