/* What the files of the HSA backend share. Functions named after a hook of struct kiln_backend are that hook. */
#pragma once

#include "backends/driver/gpu.h"
#include "backends/hsa/kfd.h"
#include "backends/hsa/rocr.h"

/*
 * From 6.1 on, ROCr never takes a destroyed queue off its agent's list, and walks that list when device memory runs
 * out. So a closed ring keeps its queue until the backend stops: for the next ring, unless it has failed.
 */
struct kiln_hsa_closed_rings {
    struct kiln_mutex lock;
    struct kiln_hsa_ring *idle, *failed;
};

struct kiln_hsa_gpu {
    struct kiln_driver_gpu driver;
    hsa_agent_t agent, cpu;
    struct kiln_kfd_node node;
    hsa_amd_memory_pool_t device_pool, shared_pool, atomic_pool, kernarg_pool;
    hsa_signal_t copied[KILN_COPY_LANES]; /* made on first use */
    struct kiln_hsa_closed_rings closed_rings;
};

static inline struct kiln_hsa_gpu *kiln_hsa_gpu(struct kiln_gpu *gpu)
{
    return KILN_CONTAINER_OF(gpu, struct kiln_hsa_gpu, driver.base);
}

/* agents.c */
bool kiln_hsa_find_gpus(struct kiln_gpu_list *out_list, struct kiln_reason *reason);

/* faults.c */
void kiln_hsa_faults_start(const struct kiln_gpu_list *list);
void kiln_hsa_faults_stop(void);
/*
 * When the kernel reports a memory fault on its queue, ROCr (5.2 to 6.3) drops that queue's handler. Destroying the
 * queue would wait for the handler for ever, so it is left to the end of the process, as is ROCr.
 */
bool kiln_hsa_may_have_a_stuck_queue(void);
/* Must come before any call that gives the GPU work: on a lost GPU, some of ROCr's would spin for ever. */
enum kiln_status kiln_hsa_ready(struct kiln_hsa_gpu *gpu, struct kiln_reason *reason);
/* Waits for `signal` to reach 0, unless the GPU is lost first or the optional `queue_error` is set. */
enum kiln_status kiln_hsa_await(struct kiln_hsa_gpu *gpu, hsa_signal_t signal, const _Atomic hsa_status_t *queue_error,
                                struct kiln_reason *reason);

/* memory.c */
extern const struct kiln_copy_engine kiln_hsa_copy_engine;
enum kiln_status kiln_hsa_alloc(struct kiln_gpu *gpu, size_t size, enum kiln_placement placement,
                                struct kiln_alloc **out_alloc, struct kiln_reason *reason);
enum kiln_status kiln_hsa_alloc_kernarg(struct kiln_gpu *gpu, size_t size, struct kiln_alloc **out_alloc,
                                        struct kiln_reason *reason);
enum kiln_status kiln_hsa_pin(struct kiln_gpu *gpu, void *host, size_t size, bool is_svm, struct kiln_alloc **out_alloc,
                              struct kiln_reason *reason);
void kiln_hsa_free(struct kiln_gpu *gpu, struct kiln_alloc *alloc);
void kiln_hsa_finish_copies(struct kiln_hsa_gpu *gpu);

/* module.c */
enum kiln_status kiln_hsa_load(struct kiln_gpu *gpu, const struct kiln_code_object *object,
                               struct kiln_module **out_module, struct kiln_reason *reason);
void kiln_hsa_unload(struct kiln_gpu *gpu, struct kiln_module *module);

/* ring.c */
enum kiln_status kiln_hsa_open_ring(struct kiln_gpu *gpu, struct kiln_ring **out_ring, struct kiln_reason *reason);
void kiln_hsa_close_ring(struct kiln_ring *ring);
void kiln_hsa_destroy_queues(struct kiln_hsa_gpu *gpu);
enum kiln_status kiln_hsa_submit(struct kiln_ring *ring, const struct kiln_launch *launch, uint64_t *out_ticket,
                                 struct kiln_reason *reason);
enum kiln_status kiln_hsa_wait(struct kiln_ring *ring, uint64_t ticket, struct kiln_interval *out_time,
                               struct kiln_reason *reason);
