#include <search.h>
#include <stdlib.h>

#include "backends/choice.h"
#include "backends/hsa/hsa.h"

enum { PAGE_BYTES = 4096 }; /* or a multiple of it */

/* With neither pointer, it is another GPU's SVM. */
struct memory {
    struct kiln_alloc base;
    void *pooled, *locked; /* by which ROCr knows it */
};

struct agents {
    hsa_agent_t items[KILN_MAX_GPUS];
    uint32_t count;
};

/*
 * ROCr unlocks by address alone, so it would mistake two ranges with one start for each other. But it locks whole
 * pages, and any byte of the first will do as the start. This tree has those that are in use.
 */
static struct kiln_mutex starts_lock;
static void *starts;

static void *pointer_to(const struct kiln_alloc *alloc, size_t offset)
{
    return (void *)(uintptr_t)(alloc->address + offset);
}

static enum kiln_status create_memory(struct kiln_hsa_gpu *gpu, struct memory **out_memory, struct kiln_reason *reason)
{
    enum kiln_status status = kiln_hsa_ready(gpu, reason);
    if (!status && !(*out_memory = calloc(1, sizeof **out_memory)))
        status = kiln_out_of_host_memory(reason);
    return status;
}

static hsa_status_t add_if_gpu(hsa_agent_t agent, void *context)
{
    struct agents *agents = context;
    hsa_device_type_t type;
    if (!kiln_rocr.hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type) && type == HSA_DEVICE_TYPE_GPU &&
        agents->count < KILN_COUNT(agents->items))
        agents->items[agents->count++] = agent;
    return HSA_STATUS_SUCCESS;
}

/* A later call would replace the list, and unmap the memory meanwhile, so SVM is every GPU's from the start. */
static hsa_status_t allow_access(const struct kiln_hsa_gpu *gpu, enum kiln_placement placement, const void *memory)
{
    if (!kiln_placement_is_svm(placement))
        return kiln_rocr.hsa_amd_agents_allow_access(1, &gpu->agent, NULL, memory);
    struct agents all = {0};
    kiln_rocr.hsa_iterate_agents(add_if_gpu, &all);
    return kiln_rocr.hsa_amd_agents_allow_access(all.count, all.items, NULL, memory);
}

static enum kiln_status alloc_from(struct kiln_hsa_gpu *gpu, hsa_amd_memory_pool_t pool, enum kiln_placement placement,
                                   size_t size, struct kiln_alloc **out_alloc, struct kiln_reason *reason)
{
    struct memory *memory;
    enum kiln_status status = create_memory(gpu, &memory, reason);
    if (status)
        return status;

    bool on_host = placement != KILN_PLACE_DEVICE || gpu->driver.lacks_own_memory;
    hsa_status_t answer = kiln_rocr.hsa_amd_memory_pool_allocate(pool, size, 0, &memory->pooled);
    if (!answer && on_host && (answer = allow_access(gpu, placement, memory->pooled)))
        kiln_rocr.hsa_amd_memory_pool_free(memory->pooled);
    if (kiln_rocr_check(answer, on_host ? "allocate host memory for the GPU" : "allocate device memory", reason)) {
        free(memory);
        return KILN_OUT_OF_DEVICE_MEMORY;
    }
    /* Even where the whole of device memory is mapped, reading it over the bus is far slower than a copy. */
    memory->base = (struct kiln_alloc){(uintptr_t)memory->pooled, on_host ? memory->pooled : NULL, size};
    *out_alloc = &memory->base;
    return KILN_OK;
}

enum kiln_status kiln_hsa_alloc(struct kiln_gpu *gpu, size_t size, enum kiln_placement placement,
                                struct kiln_alloc **out_alloc, struct kiln_reason *reason)
{
    struct kiln_hsa_gpu *hsa = kiln_hsa_gpu(gpu);
    hsa_amd_memory_pool_t pool = placement == KILN_PLACE_DEVICE       ? hsa->device_pool
                                 : placement == KILN_PLACE_ATOMIC_SVM ? hsa->atomic_pool
                                                                      : hsa->shared_pool;
    return alloc_from(hsa, pool, placement, size, out_alloc, reason);
}

enum kiln_status kiln_hsa_alloc_kernarg(struct kiln_gpu *gpu, size_t size, struct kiln_alloc **out_alloc,
                                        struct kiln_reason *reason)
{
    struct kiln_hsa_gpu *hsa = kiln_hsa_gpu(gpu);
    return alloc_from(hsa, hsa->kernarg_pool, KILN_PLACE_SHARED, size, out_alloc, reason);
}

static int compare_starts(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

/* NULL if there is none left, or memory ran out. */
static char *take_start(char *page)
{
    kiln_mutex_lock(&starts_lock);
    char *start = page;
    while (start < page + PAGE_BYTES && tfind(start, &starts, compare_starts))
        start++;
    bool is_taken = start < page + PAGE_BYTES && tsearch(start, &starts, compare_starts);
    kiln_mutex_unlock(&starts_lock);
    return is_taken ? start : NULL;
}

static void return_start(const void *start)
{
    kiln_mutex_lock(&starts_lock);
    tdelete(start, &starts, compare_starts);
    kiln_mutex_unlock(&starts_lock);
}

static hsa_status_t lock(struct kiln_hsa_gpu *gpu, struct memory *memory)
{
    size_t lead = (uintptr_t)memory->base.host % PAGE_BYTES;
    char *page = (char *)memory->base.host - lead, *start = take_start(page);
    if (!start)
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    size_t skipped = (size_t)(start - page), size = KILN_ROUND_UP(lead + memory->base.size, PAGE_BYTES) - skipped;
    void *seen = NULL;
    hsa_status_t answer =
        kiln_rocr.hsa_amd_memory_lock_to_pool(start, size, &gpu->agent, 1, gpu->shared_pool, 0, &seen);
    if (answer)
        return_start(start);
    memory->locked = start;
    memory->base.address = (uintptr_t)seen - skipped + lead;
    return answer;
}

enum kiln_status kiln_hsa_pin(struct kiln_gpu *gpu, void *host, size_t size, bool is_svm, struct kiln_alloc **out_alloc,
                              struct kiln_reason *reason)
{
    struct memory *memory;
    enum kiln_status status = create_memory(kiln_hsa_gpu(gpu), &memory, reason);
    if (status)
        return status;
    memory->base = (struct kiln_alloc){(uintptr_t)host, host, size};
    if (!is_svm)
        status = kiln_rocr_check(lock(kiln_hsa_gpu(gpu), memory), "map host memory for the GPU", reason);
    if (status)
        free(memory);
    else
        *out_alloc = &memory->base;
    return status;
}

void kiln_hsa_free(struct kiln_gpu *gpu, struct kiln_alloc *alloc)
{
    (void)gpu;
    struct memory *memory = KILN_CONTAINER_OF(alloc, struct memory, base);
    if (memory->pooled && !kiln_driver_in_child())
        kiln_rocr.hsa_amd_memory_pool_free(memory->pooled);
    if (memory->locked && !kiln_driver_in_child()) {
        kiln_rocr.hsa_amd_memory_unlock(memory->locked);
        return_start(memory->locked);
    }
    free(memory);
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
