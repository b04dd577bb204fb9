/* The host's own pages, used in place: the application's, and those of SVM. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "backends/pal/pal.h"
#include "os/memory.h"

/* On failure it leaves whatever it got in `buffer`, for kiln_pal_free. */
static int map_pages(const struct kiln_pal_gpu *gpu, bool is_svm, struct kiln_pal_buffer *buffer)
{
    uint64_t lead = (uintptr_t)buffer->base.host % gpu->address_alignment, address = 0;
    uint64_t size = KILN_ROUND_UP(lead + buffer->base.size, gpu->address_alignment);
    char *pages = (char *)buffer->base.host - lead;
    int answer = kiln_drm.amdgpu_create_bo_from_user_mem(gpu->device, pages, size, &buffer->object);
    if (!answer)
        answer = kiln_drm.amdgpu_bo_export(buffer->object, amdgpu_bo_handle_type_kms, &buffer->handle);
    /* libdrm hands out addresses from the bottom, and Linux maps pages from the top, so the host's own is free. */
    if (!answer)
        answer = kiln_drm.amdgpu_va_range_alloc(gpu->device, amdgpu_gpu_va_range_general, size, gpu->address_alignment,
                                                is_svm ? (uintptr_t)pages : 0, &address, &buffer->range, 0);
    if (!answer)
        answer = kiln_drm.amdgpu_bo_va_op(buffer->object, 0, size, address, 0, AMDGPU_VA_OP_MAP);
    buffer->base.address = address + lead;
    return answer;
}

static bool add_svm(struct kiln_pal_svm *svm, struct kiln_pal_buffer *buffer)
{
    kiln_mutex_lock(&svm->lock);
    if (svm->count == svm->capacity) {
        size_t capacity = 2 * svm->capacity + 16;
        struct kiln_pal_buffer **buffers = realloc(svm->buffers, capacity * sizeof *buffers);
        if (buffers) {
            svm->buffers = buffers;
            svm->capacity = capacity;
        }
    }
    buffer->is_svm = svm->count < svm->capacity;
    if (buffer->is_svm)
        svm->buffers[buffer->svm_index = svm->count++] = buffer;
    kiln_mutex_unlock(&svm->lock);
    return buffer->is_svm;
}

void kiln_pal_remove_svm(struct kiln_pal_svm *svm, const struct kiln_pal_buffer *buffer)
{
    kiln_mutex_lock(&svm->lock);
    struct kiln_pal_buffer *last = svm->buffers[--svm->count];
    svm->buffers[last->svm_index = buffer->svm_index] = last;
    if (svm->count == 0) {
        free(svm->buffers);
        svm->buffers = NULL;
        svm->capacity = 0;
    }
    kiln_mutex_unlock(&svm->lock);
}

enum kiln_status kiln_pal_pin(struct kiln_gpu *gpu, void *host, size_t size, bool is_svm, struct kiln_alloc **out_alloc,
                              struct kiln_reason *reason)
{
    struct kiln_pal_gpu *pal = kiln_pal_gpu(gpu);
    enum kiln_status status = kiln_driver_check(&pal->driver, reason);
    if (status)
        return status;
    struct kiln_pal_buffer *buffer = calloc(1, sizeof *buffer);
    if (!buffer)
        return kiln_out_of_host_memory(reason);

    buffer->base = (struct kiln_alloc){.host = host, .size = size};
    status = kiln_pal_result(pal, map_pages(pal, is_svm, buffer), "map host memory for the GPU", reason);
    if (!status && is_svm && !add_svm(&pal->svm, buffer))
        status = kiln_out_of_host_memory(reason);
    if (status)
        kiln_pal_free(gpu, &buffer->base);
    else
        *out_alloc = &buffer->base;
    return status;
}

/* gfx8's addresses end far below those that Linux picks, so it is asked for one in the upper half of the GPU's. */
static void *alloc_reachable_pages(const struct kiln_pal_gpu *gpu, size_t size)
{
    enum { TRIES = 64 };
    const uint64_t half = gpu->address_end / 2, scatter = UINT64_C(0x9e3779b97f4a7c15);
    void *pages = kiln_pages_alloc(size);
    for (unsigned tried = 0; pages && (uintptr_t)pages + size > gpu->address_end; tried++) {
        kiln_pages_free(pages, size);
        if (tried == TRIES || size >= half)
            return NULL;
        uintptr_t hint = half + (kiln_clock_now() + tried) * scatter % (half - size);
        pages = mmap((void *)hint, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (pages == MAP_FAILED)
            return NULL;
    }
    return pages;
}

enum kiln_status kiln_pal_alloc_svm(struct kiln_gpu *gpu, size_t size, struct kiln_alloc **out_alloc,
                                    struct kiln_reason *reason)
{
    void *pages = alloc_reachable_pages(kiln_pal_gpu(gpu), size);
    if (!pages)
        return kiln_out_of_host_memory(reason);
    enum kiln_status status = kiln_pal_pin(gpu, pages, size, true, out_alloc, reason);
    if (status)
        kiln_pages_free(pages, size);
    else
        kiln_pal_buffer(*out_alloc)->owns_pages = true;
    return status;
}

enum kiln_status kiln_pal_start_job_with_svm(struct kiln_pal_gpu *gpu, amdgpu_context_handle context,
                                             const struct kiln_pal_job *job, uint64_t *out_fence,
                                             struct kiln_reason *reason)
{
    struct kiln_pal_svm *svm = &gpu->svm;
    if (svm->count == 0)
        return kiln_pal_start_job(gpu, context, job, out_fence, reason);

    /* Held throughout, as no handle may be closed before the kernel has read the list. */
    kiln_mutex_lock(&svm->lock);
    struct drm_amdgpu_bo_list_entry *buffers = malloc((job->buffer_count + svm->count) * sizeof *buffers);
    enum kiln_status status;
    if (buffers) {
        struct kiln_pal_job wider = *job;
        wider.buffers = memcpy(buffers, job->buffers, job->buffer_count * sizeof *buffers);
        for (size_t i = 0; i < svm->count; i++)
            buffers[wider.buffer_count++] = kiln_pal_list_entry(&svm->buffers[i]->base);
        status = kiln_pal_start_job(gpu, context, &wider, out_fence, reason);
    } else {
        status = kiln_out_of_host_memory(reason);
    }
    kiln_mutex_unlock(&svm->lock);
    free(buffers);
    return status;
}
