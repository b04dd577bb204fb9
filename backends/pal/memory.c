/* Buffers, the copies between them, and code objects placed in them. */
#include <stdlib.h>

#include "backends/pal/pal.h"
#include "os/memory.h"

/* On failure it leaves whatever it got in `buffer`, for kiln_pal_free. */
static int create_buffer(const struct kiln_pal_gpu *gpu, bool on_host, uint64_t range_flags,
                         struct kiln_pal_buffer *buffer)
{
    /* A buffer that is aligned to whole fragments takes fewer entries of the address translation cache. */
    uint64_t size = KILN_ROUND_UP(buffer->base.size, gpu->address_alignment);
    uint64_t alignment = size >= gpu->fragment_bytes ? gpu->fragment_bytes : gpu->address_alignment;
    struct amdgpu_bo_alloc_request request = {
        .alloc_size = size,
        .phys_alignment = alignment,
        .preferred_heap = on_host ? AMDGPU_GEM_DOMAIN_GTT : AMDGPU_GEM_DOMAIN_VRAM,
        .flags = on_host ? 0 : AMDGPU_GEM_CREATE_NO_CPU_ACCESS,
    };
    int answer = kiln_drm.amdgpu_bo_alloc(gpu->device, &request, &buffer->object);
    if (!answer)
        answer = kiln_drm.amdgpu_bo_export(buffer->object, amdgpu_bo_handle_type_kms, &buffer->handle);
    if (!answer)
        answer = kiln_drm.amdgpu_va_range_alloc(gpu->device, amdgpu_gpu_va_range_general, size, alignment, 0,
                                                &buffer->base.address, &buffer->range, range_flags);
    if (!answer)
        answer = kiln_drm.amdgpu_bo_va_op(buffer->object, 0, size, buffer->base.address, 0, AMDGPU_VA_OP_MAP);
    if (!answer && on_host)
        answer = kiln_drm.amdgpu_bo_cpu_map(buffer->object, &buffer->base.host);
    return answer;
}

static enum kiln_status alloc_buffer(struct kiln_pal_gpu *gpu, size_t size, bool is_shared, uint64_t range_flags,
                                     struct kiln_alloc **out_alloc, struct kiln_reason *reason)
{
    enum kiln_status status = kiln_driver_check(&gpu->driver, reason);
    if (status)
        return status;
    struct kiln_pal_buffer *buffer = calloc(1, sizeof *buffer);
    if (!buffer)
        return kiln_out_of_host_memory(reason);

    buffer->base.size = size;
    bool on_host = is_shared || gpu->driver.lacks_own_memory;
    status = kiln_pal_result(gpu, create_buffer(gpu, on_host, range_flags, buffer),
                             on_host ? "allocate host memory for the GPU" : "allocate device memory", reason);
    if (status)
        kiln_pal_free(&gpu->driver.base, &buffer->base);
    else
        *out_alloc = &buffer->base;
    return status;
}

enum kiln_status kiln_pal_alloc(struct kiln_gpu *gpu, size_t size, enum kiln_placement placement,
                                struct kiln_alloc **out_alloc, struct kiln_reason *reason)
{
    if (kiln_placement_is_svm(placement))
        return kiln_pal_alloc_svm(gpu, size, out_alloc, reason);
    return alloc_buffer(kiln_pal_gpu(gpu), size, placement == KILN_PLACE_SHARED, 0, out_alloc, reason);
}

enum kiln_status kiln_pal_alloc_scratch(struct kiln_pal_gpu *gpu, size_t size, struct kiln_alloc **out_alloc,
                                        struct kiln_reason *reason)
{
    /* Such an offset has 32 bits, and counts from a base that Linux sets only for KFD's processes. */
    bool is_low = kiln_pal_generation(gpu)->flat_scratch == KILN_FLAT_SCRATCH_OFFSET;
    return alloc_buffer(gpu, size, false, is_low ? AMDGPU_VA_RANGE_32_BIT : 0, out_alloc, reason);
}

void kiln_pal_free(struct kiln_gpu *gpu, struct kiln_alloc *alloc)
{
    if (!alloc)
        return;
    struct kiln_pal_buffer *buffer = kiln_pal_buffer(alloc);
    if (!kiln_driver_in_child()) {
        if (buffer->is_svm)
            kiln_pal_remove_svm(&kiln_pal_gpu(gpu)->svm, buffer);
        /* Closing the object ends both of its mappings, and only then may its addresses go to another. */
        if (buffer->object)
            kiln_drm.amdgpu_bo_free(buffer->object);
        if (buffer->range)
            kiln_drm.amdgpu_va_range_free(buffer->range);
    }
    if (buffer->owns_pages)
        kiln_pages_free(alloc->host, alloc->size);
    free(buffer);
}

static enum kiln_status start_copy(struct kiln_driver_gpu *driver, unsigned lane, const struct kiln_copy *copy,
                                   struct kiln_reason *reason)
{
    struct kiln_pal_gpu *gpu = kiln_pal_gpu(&driver->base);
    if (!gpu->copy_commands) {
        enum kiln_status status = kiln_pal_alloc(&driver->base, KILN_COPY_LANES * KILN_PM4_COPY_BYTES,
                                                 KILN_PLACE_SHARED, &gpu->copy_commands, reason);
        if (status)
            return status;
    }

    size_t offset = (size_t)lane * KILN_PM4_COPY_BYTES;
    struct kiln_pm4 stream = kiln_pal_stream(gpu, gpu->copy_commands, offset);
    kiln_pm4_begin(&stream);
    kiln_pm4_copy(&stream, copy->to->address + copy->to_offset, copy->from->address + copy->from_offset,
                  (uint32_t)copy->size);
    kiln_pm4_pad(&stream);

    struct drm_amdgpu_bo_list_entry buffers[] = {
        kiln_pal_list_entry(gpu->copy_commands),
        kiln_pal_list_entry(copy->to),
        kiln_pal_list_entry(copy->from),
    };
    struct kiln_pal_job job = {gpu->copy_commands->address + offset, stream.count, buffers, KILN_COUNT(buffers)};
    return kiln_pal_start_job(gpu, gpu->context, &job, &gpu->copy_fences[lane], reason);
}

static enum kiln_status finish_copy(struct kiln_driver_gpu *driver, unsigned lane, struct kiln_reason *reason)
{
    struct kiln_pal_gpu *gpu = kiln_pal_gpu(&driver->base);
    return kiln_pal_finish_job(gpu, gpu->context, gpu->copy_fences[lane], reason);
}

const struct kiln_copy_engine kiln_pal_copy_engine = {
    .largest_copy = KILN_PM4_LARGEST_COPY,
    .start = start_copy,
    .finish = finish_copy,
};

static enum kiln_status upload(struct kiln_gpu *gpu, const struct kiln_code_object *object, struct kiln_alloc *image,
                               struct kiln_reason *reason)
{
    void *bytes = calloc(1, image->size);
    if (!bytes)
        return kiln_out_of_host_memory(reason);
    enum kiln_status status = kiln_code_object_place(object, image->address, bytes, reason)
                                  ? kiln_driver_write(gpu, image, 0, bytes, image->size, reason)
                                  : KILN_REFUSED;
    free(bytes);
    return status;
}

enum kiln_status kiln_pal_load(struct kiln_gpu *gpu, const struct kiln_code_object *object,
                               struct kiln_module **out_module, struct kiln_reason *reason)
{
    struct kiln_module *module = calloc(1, sizeof *module);
    if (!module)
        return kiln_out_of_host_memory(reason);
    enum kiln_status status =
        kiln_pal_alloc(gpu, kiln_code_object_image_size(object), KILN_PLACE_DEVICE, &module->image, reason);
    if (!status)
        status = upload(gpu, object, module->image, reason);
    if (status) {
        kiln_pal_unload(gpu, module);
        return status;
    }
    module->base = module->image->address;
    *out_module = module;
    return KILN_OK;
}

void kiln_pal_unload(struct kiln_gpu *gpu, struct kiln_module *module)
{
    kiln_pal_free(gpu, module->image);
    free(module);
}
