#include "runtime/api/checks.h"
#include "runtime/api/mem_flags.h"
#include "runtime/api/query.h"
#include "runtime/error.h"
#include "runtime/memory/svm.h"
#include "runtime/queue/map.h"

static cl_int create_buffer(cl_context handle, const cl_mem_properties *properties, cl_mem_flags flags, size_t size,
                            void *host, struct kiln_mem **out_mem)
{
    struct kiln_context *context = kiln_context_from_handle(handle);
    if (!context)
        return kiln_fail_handle(CL_INVALID_CONTEXT, handle);
    struct kiln_mem_settings settings = {.context = context, .type = CL_MEM_OBJECT_BUFFER, .size = size};
    cl_int error;
    if ((error = kiln_check_mem_properties(properties, &settings)) ||
        (error = kiln_check_mem_flags(flags, host, &settings)) || (error = kiln_check_buffer_size(context, size)))
        return error;

    struct kiln_mem *svm = settings.svm = flags & CL_MEM_USE_HOST_PTR ? kiln_svm_find(context, host) : NULL;
    size_t room = svm ? svm->settings.size - kiln_svm_offset(svm, host) : SIZE_MAX;
    if (size > room)
        error = kiln_fail_in(context, CL_INVALID_BUFFER_SIZE, "the SVM at %p has %zu bytes, not %zu", host, room, size);
    else
        error = kiln_mem_create(&settings, host, out_mem);
    kiln_mem_release(svm);
    return error;
}

cl_mem CL_API_CALL clCreateBufferWithProperties(cl_context context, const cl_mem_properties *properties,
                                                cl_mem_flags flags, size_t size, void *host, cl_int *errcode_ret)
{
    struct kiln_mem *mem = NULL;
    cl_int error = create_buffer(context, properties, flags, size, host, &mem);
    return kiln_created(mem, error, errcode_ret);
}

cl_mem CL_API_CALL clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *errcode_ret)
{
    return clCreateBufferWithProperties(context, NULL, flags, size, host, errcode_ret);
}

static cl_int create_sub_buffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type,
                                const cl_buffer_region *region, struct kiln_mem **out_mem)
{
    struct kiln_mem *parent = kiln_mem_from_handle(handle);
    if (!parent)
        return kiln_fail_handle(CL_INVALID_MEM_OBJECT, handle);
    struct kiln_context *context = parent->settings.context;
    if (kiln_mem_kind_of(parent) != KILN_A_BUFFER || parent->settings.parent)
        return kiln_fail_in(context, CL_INVALID_MEM_OBJECT, "an image, a pipe or a sub-buffer cannot have sub-buffers");
    if (type != CL_BUFFER_CREATE_TYPE_REGION || !region)
        return kiln_fail_in(context, CL_INVALID_VALUE, "a sub-buffer needs CL_BUFFER_CREATE_TYPE_REGION and a region");

    struct kiln_mem_settings settings = {
        .context = context,
        .type = CL_MEM_OBJECT_BUFFER,
        .parent = parent,
        .origin = region->origin,
        .size = region->size,
    };
    cl_int error;
    if ((error = kiln_check_inherited_flags(flags, &settings)) ||
        (error = kiln_check_range(parent, region->origin, region->size)))
        return error;
    if (region->size == 0)
        return kiln_fail_in(context, CL_INVALID_BUFFER_SIZE, "the region is empty");
    if (region->origin % KILN_BUFFER_ALIGN != 0)
        return kiln_fail_in(context, CL_MISALIGNED_SUB_BUFFER_OFFSET, "the origin %zu is no multiple of %d",
                            region->origin, KILN_BUFFER_ALIGN);
    return kiln_mem_create(&settings, NULL, out_mem);
}

cl_mem CL_API_CALL clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type, const void *region,
                                     cl_int *errcode_ret)
{
    struct kiln_mem *mem = NULL;
    cl_int error = create_sub_buffer(buffer, flags, type, region, &mem);
    return kiln_created(mem, error, errcode_ret);
}

cl_int CL_API_CALL clSetMemObjectDestructorCallback(cl_mem handle, kiln_mem_notify notify, void *user_data)
{
    struct kiln_mem *mem = kiln_mem_from_handle(handle);
    if (!mem)
        return kiln_fail_handle(CL_INVALID_MEM_OBJECT, handle);
    if (!notify)
        return kiln_fail_in(mem->settings.context, CL_INVALID_VALUE, "the callback is NULL");
    return kiln_object_add_destructor(&mem->object, (kiln_function)notify, user_data);
}

cl_int CL_API_CALL clGetMemObjectInfo(cl_mem handle, cl_mem_info name, size_t capacity, void *value, size_t *out_size)
{
    struct kiln_mem *mem = kiln_mem_from_handle(handle);
    if (!mem)
        return kiln_fail_handle(CL_INVALID_MEM_OBJECT, handle);
    const struct kiln_mem_settings *settings = &mem->settings;
    struct kiln_query query = {capacity, value, out_size};
    switch (name) {
    case CL_MEM_TYPE:
        return KILN_REPLY(query, cl_mem_object_type, settings->type);
    case CL_MEM_FLAGS:
        return KILN_REPLY(query, cl_mem_flags, settings->flags);
    case CL_MEM_SIZE:
        return KILN_REPLY(query, size_t, settings->size);
    case CL_MEM_HOST_PTR:
        return KILN_REPLY(query, void *, mem->host_pointer);
    case CL_MEM_MAP_COUNT:
        return KILN_REPLY(query, cl_uint, kiln_mappings_count(mem));
    case CL_MEM_REFERENCE_COUNT:
        return KILN_REPLY(query, cl_uint, kiln_object_references(&mem->object));
    case CL_MEM_CONTEXT:
        return KILN_REPLY(query, cl_context, kiln_context_handle(settings->context));
    case CL_MEM_ASSOCIATED_MEMOBJECT:
        return KILN_REPLY(query, cl_mem, kiln_mem_handle(settings->parent));
    case CL_MEM_OFFSET:
        return KILN_REPLY(query, size_t, settings->origin);
    case CL_MEM_USES_SVM_POINTER:
        return KILN_REPLY(query, cl_bool, kiln_placement_is_svm(mem->storage->placement));
    case CL_MEM_PROPERTIES:
        return kiln_reply(query, &(cl_mem_properties){0}, settings->has_property_list ? sizeof(cl_mem_properties) : 0);
    default:
        return kiln_reply_unknown(name);
    }
}

cl_int CL_API_CALL clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem handle, void *pointer, cl_uint wait_count,
                                           const cl_event *wait_list, cl_event *event)
{
    struct kiln_order order;
    struct kiln_mem *mem;
    cl_int error;
    if ((error = kiln_check_order(queue, CL_COMMAND_UNMAP_MEM_OBJECT, wait_count, wait_list, event, &order)) ||
        (error = kiln_check_mem(&order, handle, KILN_ANY_MEM, &mem)))
        return error;
    return kiln_enqueue_unmap(&order, mem, pointer);
}

cl_int CL_API_CALL clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem *mems,
                                              cl_mem_migration_flags flags, cl_uint wait_count,
                                              const cl_event *wait_list, cl_event *event)
{
    struct kiln_order order;
    cl_int error = kiln_check_order(queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, wait_count, wait_list, event, &order);
    if (error)
        return error;
    error = kiln_check_migration(order.queue->context, count, mems, flags);
    for (cl_uint i = 0; i < count && !error; i++)
        error = kiln_check_mem(&order, mems[i], KILN_ANY_MEM, &(struct kiln_mem *){NULL});
    return error ? error : kiln_enqueue_migration(&order, mems, count, flags);
}
