#include "runtime/memory/mem.h"

#include <stdlib.h>

#include "base/entry_points.h"
#include "runtime/error.h"
#include "runtime/memory/image.h"
#include "runtime/status.h"

struct kiln_extent kiln_mem_extent(const struct kiln_mem *mem)
{
    const struct kiln_image *image = &mem->settings.image;
    if (!kiln_mem_is_image(mem))
        return kiln_line(mem->settings.size);
    return (struct kiln_extent){image->width * image->pixel_bytes, image->height, image->depth};
}

cl_uint kiln_mappings_count(struct kiln_mem *mem)
{
    kiln_mutex_lock(&mem->lock);
    cl_uint count = (cl_uint)mem->mappings.count;
    kiln_mutex_unlock(&mem->lock);
    return count;
}

/* An object may be released while it is mapped. */
static void drop_mappings(struct kiln_mappings *table)
{
    for (size_t i = 0; i < table->bucket_count; i++)
        for (struct kiln_link *link = table->buckets[i].next, *next; link != &table->buckets[i]; link = next) {
            next = link->next;
            free(link);
        }
    free(table->buckets);
}

static void share_parent_storage(struct kiln_mem *mem)
{
    struct kiln_mem *parent = mem->settings.parent;
    kiln_object_retain(&parent->object);
    mem->storage = parent->storage;
    mem->layout = kiln_mem_is_image(parent) ? parent->layout : mem->settings.host_layout;
    mem->layout.offset = parent->layout.offset + mem->settings.origin;
    if (parent->host_pointer)
        mem->host_pointer = (char *)parent->host_pointer + mem->settings.origin;
}

static void share_svm_storage(struct kiln_mem *mem)
{
    struct kiln_mem *svm = mem->settings.svm;
    kiln_object_retain(&svm->object);
    mem->storage = svm->storage;
    mem->layout.offset = (size_t)((char *)mem->host_pointer - svm->storage->in_place);
}

static cl_int create_svm_storage(struct kiln_mem *mem)
{
    enum kiln_placement placement = mem->settings.flags & CL_MEM_SVM_ATOMICS ? KILN_PLACE_ATOMIC_SVM : KILN_PLACE_SVM;
    cl_int error = kiln_storage_create(mem->settings.context, mem->settings.size, placement, &mem->storage);
    mem->host_pointer = error ? NULL : mem->storage->in_place;
    return error;
}

/* An image lies alike on every GPU of the context, in the way that suits the first which can use it. */
static const struct kiln_target *likeliest_target(const struct kiln_context *context)
{
    for (cl_uint i = 0; i < context->device_count; i++)
        if (kiln_device_can_run(context->devices[i]) && kiln_device_has_images(context->devices[i]))
            return kiln_device_target(context->devices[i]);
    return kiln_device_target(context->devices[0]);
}

static cl_int create_storage(struct kiln_mem *mem)
{
    size_t size = mem->settings.size;
    if (kiln_mem_is_image(mem)) {
        mem->layout = kiln_image_native_window(mem, likeliest_target(mem->settings.context));
        size = mem->layout.slice_pitch * mem->settings.image.depth;
    }
    enum kiln_placement placement = mem->settings.flags & CL_MEM_ALLOC_HOST_PTR ? KILN_PLACE_SHARED : KILN_PLACE_DEVICE;
    return kiln_storage_create(mem->settings.context, size, placement, &mem->storage);
}

cl_int kiln_mem_preset(struct kiln_mem *mem, void *host, struct kiln_extent extent)
{
    struct kiln_device *device = mem->storage->replicas[0].device;
    struct kiln_site to, from = {.host = host, .window = mem->settings.host_layout};
    cl_int error = kiln_storage_reserve(mem->storage, device);
    if (!error)
        error = kiln_storage_open(mem->storage, device, mem->layout, extent, KILN_USE_REPLACE, &to);
    if (error)
        return error;
    struct kiln_reason reason;
    return kiln_backend_result(mem->settings.context, kiln_blit_copy(to, from, extent, &reason), &reason);
}

cl_int kiln_mem_create(const struct kiln_mem_settings *settings, void *host, struct kiln_mem **out_mem)
{
    struct kiln_mem *mem = calloc(1, sizeof *mem);
    if (!mem)
        return kiln_fail_memory();
    kiln_object_init(&mem->object, KILN_TAG_MEM);
    kiln_object_retain(&settings->context->object);
    mem->settings = *settings;
    mem->host_pointer = settings->flags & CL_MEM_USE_HOST_PTR ? host : NULL;

    cl_int error = CL_SUCCESS;
    if (settings->parent)
        share_parent_storage(mem);
    else if (settings->svm)
        share_svm_storage(mem);
    else if (settings->is_svm)
        error = create_svm_storage(mem);
    else if (mem->host_pointer && !kiln_mem_is_image(mem))
        error = kiln_storage_create_over(settings->context, host, settings->size, &mem->storage);
    else
        error = create_storage(mem);
    if (!error && host && !mem->storage->in_place)
        error = kiln_mem_preset(mem, host, kiln_mem_extent(mem));
    if (error)
        kiln_mem_release(mem);
    else
        *out_mem = mem;
    return error;
}

static void call_destructor(kiln_function callback, void *handle, void *user_data)
{
    ((kiln_mem_notify)callback)(handle, user_data);
}

void kiln_mem_release(struct kiln_mem *mem)
{
    if (!mem || !kiln_object_release(&mem->object))
        return;
    /* The GPUs let go of the application's memory first, since a destructor may free that. */
    struct kiln_mem *owner = mem->settings.parent ? mem->settings.parent : mem->settings.svm;
    if (!owner)
        kiln_storage_free(mem->storage);
    kiln_object_finish(&mem->object, call_destructor);
    drop_mappings(&mem->mappings);
    kiln_mem_release(owner);
    kiln_context_release(mem->settings.context);
    free(mem);
}

cl_int kiln_mem_acquire(struct kiln_mem *mem, struct kiln_device *device, enum kiln_use use)
{
    return kiln_storage_acquire(mem->storage, device, mem->layout.offset,
                                kiln_window_span(mem->layout, kiln_mem_extent(mem)), use);
}

void kiln_mem_settle(struct kiln_mem *mem)
{
    kiln_storage_settle(mem->storage, mem->layout.offset, kiln_window_span(mem->layout, kiln_mem_extent(mem)));
}
