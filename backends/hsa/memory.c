#include <stdlib.h>

#include "backends/hsa/hsa.h"

static void *pointer_to(const struct kiln_alloc *alloc, size_t offset)
{
    return (void *)(uintptr_t)(alloc->address + offset);
}

static enum kiln_status alloc_from(struct kiln_hsa_gpu *gpu, hsa_amd_memory_pool_t pool, bool on_host, size_t size,
                                   struct kiln_alloc **out_alloc, struct kiln_reason *reason)
{
    enum kiln_status status = kiln_hsa_ready(gpu, reason);
    if (status)
        return status;
    struct kiln_alloc *alloc = malloc(sizeof *alloc);
    if (!alloc)
        return kiln_driver_out_of_host_memory(reason);

    void *memory = NULL;
    hsa_status_t answer = kiln_rocr.hsa_amd_memory_pool_allocate(pool, size, 0, &memory);
    if (!answer && on_host && (answer = kiln_rocr.hsa_amd_agents_allow_access(1, &gpu->agent, NULL, memory)))
        kiln_rocr.hsa_amd_memory_pool_free(memory);
    if (kiln_rocr_check(answer, on_host ? "allocate host memory for the GPU" : "allocate device memory", reason)) {
        free(alloc);
        return KILN_OUT_OF_DEVICE_MEMORY;
    }
    /* Even where the whole of device memory is mapped, reading it over the bus is far slower than a copy. */
    *alloc = (struct kiln_alloc){.address = (uintptr_t)memory, .host = on_host ? memory : NULL, .size = size};
    *out_alloc = alloc;
    return KILN_OK;
}

enum kiln_status kiln_hsa_alloc(struct kiln_gpu *gpu, size_t size, enum kiln_placement placement,
                                struct kiln_alloc **out_alloc, struct kiln_reason *reason)
{
    struct kiln_hsa_gpu *hsa = kiln_hsa_gpu(gpu);
    bool on_host = placement == KILN_PLACE_SHARED || kiln_driver_gpu(gpu)->lacks_own_memory;
    return alloc_from(hsa, on_host ? hsa->shared_pool : hsa->device_pool, on_host, size, out_alloc, reason);
}

enum kiln_status kiln_hsa_alloc_kernarg(struct kiln_gpu *gpu, size_t size, struct kiln_alloc **out_alloc,
                                        struct kiln_reason *reason)
{
    struct kiln_hsa_gpu *hsa = kiln_hsa_gpu(gpu);
    return alloc_from(hsa, hsa->kernarg_pool, true, size, out_alloc, reason);
}

void kiln_hsa_free(struct kiln_gpu *gpu, struct kiln_alloc *alloc)
{
    (void)gpu;
    if (!kiln_driver_in_child())
        kiln_rocr.hsa_amd_memory_pool_free(pointer_to(alloc, 0));
    free(alloc);
}

static hsa_agent_t owner_of(const struct kiln_hsa_gpu *gpu, const struct kiln_alloc *alloc)
{
    return alloc->host ? gpu->cpu : gpu->agent;
}

/* Not hsa_memory_copy, which never returns if the GPU is lost. */
static enum kiln_status start_copy(struct kiln_driver_gpu *driver, unsigned lane, const struct kiln_copy *copy,
                                   struct kiln_reason *reason)
{
    struct kiln_hsa_gpu *gpu = kiln_hsa_gpu(&driver->base);
    enum kiln_status status = kiln_hsa_ready(gpu, reason);
    if (status)
        return status;
    hsa_signal_t *copied = &gpu->copied[lane];
    hsa_status_t answer = copied->handle ? HSA_STATUS_SUCCESS : kiln_rocr.hsa_signal_create(1, 0, NULL, copied);
    if (!answer) {
        kiln_rocr.hsa_signal_silent_store_relaxed(*copied, 1);
        answer = kiln_rocr.hsa_amd_memory_async_copy(pointer_to(copy->to, copy->to_offset), owner_of(gpu, copy->to),
                                                     pointer_to(copy->from, copy->from_offset),
                                                     owner_of(gpu, copy->from), copy->size, 0, NULL, *copied);
    }
    return kiln_rocr_check(answer, "start a copy", reason);
}

static enum kiln_status finish_copy(struct kiln_driver_gpu *driver, unsigned lane, struct kiln_reason *reason)
{
    struct kiln_hsa_gpu *gpu = kiln_hsa_gpu(&driver->base);
    return kiln_hsa_await(gpu, gpu->copied[lane], NULL, reason);
}

const struct kiln_copy_engine kiln_hsa_copy_engine = {
    .largest_copy = 1 << 30,
    .start = start_copy,
    .finish = finish_copy,
};

void kiln_hsa_finish_copies(struct kiln_hsa_gpu *gpu)
{
    if (gpu->driver.staging)
        kiln_hsa_free(&gpu->driver.base, gpu->driver.staging);
    for (unsigned lane = 0; lane < KILN_COPY_LANES; lane++)
        if (gpu->copied[lane].handle)
            kiln_rocr.hsa_signal_destroy(gpu->copied[lane]);
}
