#include <stdlib.h>

#include "backends/hsa/hsa.h"

enum {
    /* Most of a queue is the area to which the kernel saves a compute unit's registers and LDS: 600 KiB at most. */
    QUEUE_BYTES_PER_UNIT = 768 << 10,
    OTHER_SETUP_BYTES = 2 << 20, /* an SDMA ring of 1 MiB, and a few pages */
    SMALL_COPY_BYTES = 1 << 20,  /* ROCr gives a smaller copy within the GPU to its download engine */
};

static struct kiln_mutex memory_lock;

static void *pointer_to(const struct kiln_alloc *alloc, size_t offset)
{
    return (void *)(uintptr_t)(alloc->address + offset);
}

/* NULL if there is no room. */
static void *allocate(const struct kiln_hsa_gpu *gpu, hsa_amd_memory_pool_t pool, bool on_host, size_t size,
                      struct kiln_reason *reason)
{
    void *memory = NULL;
    hsa_status_t answer = kiln_rocr.hsa_amd_memory_pool_allocate(pool, size, 0, &memory);
    if (!answer && on_host && (answer = kiln_rocr.hsa_amd_agents_allow_access(1, &gpu->agent, NULL, memory)))
        kiln_rocr.hsa_amd_memory_pool_free(memory);
    kiln_rocr_check(answer, on_host ? "allocate host memory for the GPU" : "allocate device memory", reason);
    return answer ? NULL : memory;
}

static enum kiln_status probe(const struct kiln_hsa_gpu *gpu, size_t size, struct kiln_reason *reason)
{
    void *memory = allocate(gpu, gpu->kernarg_pool, true, size, reason);
    if (!memory)
        return KILN_OUT_OF_DEVICE_MEMORY;
    kiln_rocr.hsa_amd_memory_pool_free(memory);
    return KILN_OK;
}

enum kiln_status kiln_hsa_lock_memory(struct kiln_hsa_gpu *gpu, size_t headroom, struct kiln_reason *reason)
{
    /* A forked child may have inherited the lock held. Anyone else may have waited for it while the GPU was lost. */
    enum kiln_status status = kiln_driver_check(&gpu->driver, reason);
    if (status)
        return status;
    kiln_mutex_lock(&memory_lock);
    status = kiln_hsa_ready(gpu, reason);
    if (!status && headroom)
        status = probe(gpu, headroom, reason);
    if (status)
        kiln_hsa_unlock_memory();
    return status;
}

void kiln_hsa_unlock_memory(void)
{
    kiln_mutex_unlock(&memory_lock);
}

/* The first queue of any kind brings ROCr's utility queue with it, which is sure to exist once the copy kernel does. */
size_t kiln_hsa_setup_bytes(const struct kiln_hsa_gpu *gpu, bool with_own_queue)
{
    size_t queues = (size_t)with_own_queue + !gpu->has_engine[KILN_HSA_COPY_KERNEL];
    return queues * gpu->driver.base.compute_units * QUEUE_BYTES_PER_UNIT + OTHER_SETUP_BYTES;
}

static enum kiln_status alloc_from(struct kiln_hsa_gpu *gpu, hsa_amd_memory_pool_t pool, bool on_host, size_t size,
                                   struct kiln_alloc **out_alloc, struct kiln_reason *reason)
{
    enum kiln_status status = kiln_hsa_lock_memory(gpu, 0, reason);
    if (status)
        return status;
    struct kiln_alloc *alloc = malloc(sizeof *alloc);
    void *memory = alloc ? allocate(gpu, pool, on_host, size, reason) : NULL;
    kiln_hsa_unlock_memory();
    if (!alloc)
        return kiln_driver_out_of_host_memory(reason);
    if (!memory) {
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
    bool on_host = placement == KILN_PLACE_SHARED || gpu->shares_host_memory;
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
static enum kiln_status submit_copy(struct kiln_hsa_gpu *gpu, hsa_signal_t *copied, const struct kiln_copy *copy,
                                    struct kiln_reason *reason)
{
    hsa_status_t answer = copied->handle ? HSA_STATUS_SUCCESS : kiln_rocr.hsa_signal_create(1, 0, NULL, copied);
    if (!answer) {
        kiln_rocr.hsa_signal_silent_store_relaxed(*copied, 1);
        answer = kiln_rocr.hsa_amd_memory_async_copy(pointer_to(copy->to, copy->to_offset), owner_of(gpu, copy->to),
                                                     pointer_to(copy->from, copy->from_offset),
                                                     owner_of(gpu, copy->from), copy->size, 0, NULL, *copied);
    }
    return kiln_rocr_check(answer, "start a copy", reason);
}

static enum kiln_hsa_engine engine_for(const struct kiln_copy *copy)
{
    if (copy->from->host)
        return KILN_HSA_UPLOAD;
    return copy->to->host || copy->size < SMALL_COPY_BYTES ? KILN_HSA_DOWNLOAD : KILN_HSA_COPY_KERNEL;
}

static enum kiln_status start_copy(struct kiln_driver_gpu *driver, unsigned lane, const struct kiln_copy *copy,
                                   struct kiln_reason *reason)
{
    struct kiln_hsa_gpu *gpu = kiln_hsa_gpu(&driver->base);
    enum kiln_hsa_engine engine = engine_for(copy);
    bool is_new = !gpu->has_engine[engine];
    enum kiln_status status =
        is_new ? kiln_hsa_lock_memory(gpu, kiln_hsa_setup_bytes(gpu, engine == KILN_HSA_UPLOAD), reason)
               : kiln_hsa_ready(gpu, reason);
    if (status)
        return status;
    status = submit_copy(gpu, &gpu->copied[lane], copy, reason);
    if (is_new) {
        gpu->has_engine[engine] = !status;
        kiln_hsa_unlock_memory();
    }
    return status;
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
