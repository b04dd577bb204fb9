/* What the files of the PAL backend share. Functions named after a hook of struct kiln_backend are that hook. */
#pragma once

#include "backends/driver/gpu.h"
#include "backends/pal/libdrm.h"
#include "backends/pal/pm4.h"

/* The last page fault in this process's address space, as AMDGPU_INFO_GPUVM_FAULT gives it from Linux 6.7 on. */
struct kiln_pal_fault {
    uint64_t address;
    uint32_t status, hub;
};

/* A kernel may follow a pointer into any of it, so every job of launches lists it all. */
struct kiln_pal_svm {
    struct kiln_mutex lock;
    struct kiln_pal_buffer **buffers;
    atomic_size_t count;
    size_t capacity;
};

struct kiln_pal_gpu {
    struct kiln_driver_gpu driver;
    amdgpu_device_handle device;
    uint32_t shader_engines;
    uint64_t clock_hertz, address_end, address_alignment, fragment_bytes;

    /* NULL on a compile-only GPU. It carries the copies and, being older than any buffer, knows of every reset. */
    amdgpu_context_handle context;
    struct kiln_pal_fault earlier_fault; /* Mesa may share the address space, and have left one */
    struct kiln_alloc *copy_commands;    /* made on first use */
    uint64_t copy_fences[KILN_COPY_LANES];
    struct kiln_pal_svm svm;
};

struct kiln_pal_buffer {
    struct kiln_alloc base;
    amdgpu_bo_handle object;
    amdgpu_va_handle range;
    uint32_t handle; /* the kernel's, for a submission's list */
    bool is_svm, owns_pages;
    size_t svm_index; /* under the SVM's lock */
};

static inline struct kiln_pal_gpu *kiln_pal_gpu(struct kiln_gpu *gpu)
{
    return KILN_CONTAINER_OF(gpu, struct kiln_pal_gpu, driver.base);
}

static inline struct kiln_pal_buffer *kiln_pal_buffer(struct kiln_alloc *alloc)
{
    return KILN_CONTAINER_OF(alloc, struct kiln_pal_buffer, base);
}

static inline const struct kiln_generation *kiln_pal_generation(const struct kiln_pal_gpu *gpu)
{
    return gpu->driver.base.id.target->generation;
}

/* An empty stream at `offset` of a buffer that the host sees. */
static inline struct kiln_pm4 kiln_pal_stream(const struct kiln_pal_gpu *gpu, struct kiln_alloc *alloc, size_t offset)
{
    return (struct kiln_pm4){kiln_pal_generation(gpu)->commands, (void *)((char *)alloc->host + offset), 0};
}

static inline struct drm_amdgpu_bo_list_entry kiln_pal_list_entry(struct kiln_alloc *alloc)
{
    return (struct drm_amdgpu_bo_list_entry){kiln_pal_buffer(alloc)->handle, 0};
}

/* nodes.c */
bool kiln_pal_open_gpus(struct kiln_gpu_list *out_list, struct kiln_reason *reason);
void kiln_pal_close_gpu(struct kiln_pal_gpu *gpu);

/* context.c */
struct kiln_pal_job {
    uint64_t address; /* of the commands, which are padded */
    uint32_t words;
    /* Only these are kept in place while it runs. They include the one that holds the commands. */
    const struct drm_amdgpu_bo_list_entry *buffers;
    size_t buffer_count;
};
struct kiln_pal_fault kiln_pal_last_fault(const struct kiln_pal_gpu *gpu);
/* Like kiln_driver_check, but asks the kernel about resets and page faults first. */
enum kiln_status kiln_pal_check(struct kiln_pal_gpu *gpu, struct kiln_reason *reason);
/* Translates libdrm's answer, 0 or a negated errno value. A failure's reason reads "cannot ACTION: why". */
enum kiln_status kiln_pal_result(struct kiln_pal_gpu *gpu, int answer, const char *action, struct kiln_reason *reason);
enum kiln_status kiln_pal_start_job(struct kiln_pal_gpu *gpu, amdgpu_context_handle context,
                                    const struct kiln_pal_job *job, uint64_t *out_fence, struct kiln_reason *reason);
/* When it succeeds, the host sees what the job wrote. */
enum kiln_status kiln_pal_finish_job(struct kiln_pal_gpu *gpu, amdgpu_context_handle context, uint64_t fence,
                                     struct kiln_reason *reason);

/* memory.c */
extern const struct kiln_copy_engine kiln_pal_copy_engine;
enum kiln_status kiln_pal_alloc(struct kiln_gpu *gpu, size_t size, enum kiln_placement placement,
                                struct kiln_alloc **out_alloc, struct kiln_reason *reason);
enum kiln_status kiln_pal_alloc_scratch(struct kiln_pal_gpu *gpu, size_t size, struct kiln_alloc **out_alloc,
                                        struct kiln_reason *reason);
/* Takes NULL too. */
void kiln_pal_free(struct kiln_gpu *gpu, struct kiln_alloc *alloc);
enum kiln_status kiln_pal_load(struct kiln_gpu *gpu, const struct kiln_code_object *object,
                               struct kiln_module **out_module, struct kiln_reason *reason);
void kiln_pal_unload(struct kiln_gpu *gpu, struct kiln_module *module);

/* host_memory.c */
enum kiln_status kiln_pal_pin(struct kiln_gpu *gpu, void *host, size_t size, bool is_svm, struct kiln_alloc **out_alloc,
                              struct kiln_reason *reason);
enum kiln_status kiln_pal_alloc_svm(struct kiln_gpu *gpu, size_t size, struct kiln_alloc **out_alloc,
                                    struct kiln_reason *reason);
void kiln_pal_remove_svm(struct kiln_pal_svm *svm, const struct kiln_pal_buffer *buffer);
/* As kiln_pal_start_job, for a job that lists no SVM itself. */
enum kiln_status kiln_pal_start_job_with_svm(struct kiln_pal_gpu *gpu, amdgpu_context_handle context,
                                             const struct kiln_pal_job *job, uint64_t *out_fence,
                                             struct kiln_reason *reason);

/* ring.c */
enum kiln_status kiln_pal_open_ring(struct kiln_gpu *gpu, struct kiln_ring **out_ring, struct kiln_reason *reason);
void kiln_pal_close_ring(struct kiln_ring *ring);
enum kiln_status kiln_pal_submit(struct kiln_ring *ring, const struct kiln_launch *launch, uint64_t *out_ticket,
                                 struct kiln_reason *reason);
enum kiln_status kiln_pal_wait(struct kiln_ring *ring, uint64_t ticket, struct kiln_interval *out_time,
                               struct kiln_reason *reason);
