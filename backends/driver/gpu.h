/* What the backends for real hardware share: a GPU that can be lost, and whose memory the host may not see. */
#pragma once

#include <stdatomic.h>

#include "backends/backend.h"
#include "os/clock.h"
#include "os/thread.h"

/* A wait sleeps this long at a time, and then looks whether the GPU is still there. */
#define KILN_WAIT_SLICE (50 * KILN_NS_PER_MS)

enum { KILN_COPY_LANES = 2 };

struct kiln_driver_gpu;

struct kiln_copy {
    struct kiln_alloc *to, *from;
    size_t to_offset, from_offset, size;
};

/* A lane holds one copy at a time. Calls for one GPU never overlap. */
struct kiln_copy_engine {
    size_t largest_copy;
    enum kiln_status (*start)(struct kiln_driver_gpu *gpu, unsigned lane, const struct kiln_copy *copy,
                              struct kiln_reason *reason);
    enum kiln_status (*finish)(struct kiln_driver_gpu *gpu, unsigned lane, struct kiln_reason *reason);
};

struct kiln_driver_gpu {
    struct kiln_gpu base;
    bool lacks_own_memory; /* so that every allocation lies in the host's */

    struct kiln_mutex loss_lock;
    struct kiln_reason loss; /* written once, before `lost` is set */
    atomic_bool lost;

    const struct kiln_copy_engine *engine;
    struct kiln_mutex copy_lock; /* guards the engine and `staging` */
    struct kiln_alloc *staging;
};

static inline struct kiln_driver_gpu *kiln_driver_gpu(struct kiln_gpu *gpu)
{
    return KILN_CONTAINER_OF(gpu, struct kiln_driver_gpu, base);
}

/* Zero is the empty list. It owns the GPUs, each a block from malloc that begins with its struct kiln_driver_gpu. */
struct kiln_gpu_list {
    struct kiln_gpu **gpus;
    size_t count;
};

/* Appends a zeroed GPU of `size` bytes. NULL if memory ran out. */
struct kiln_gpu *kiln_gpu_list_add(struct kiln_gpu_list *list, size_t size, struct kiln_reason *reason);
void kiln_gpu_list_finish(struct kiln_gpu_list *list);

/* Sets `memory_bytes`, and `largest_alloc` to what leaves room for the driver and a desktop. */
void kiln_driver_set_memory(struct kiln_gpu *gpu, uint64_t total, uint64_t drivers_limit);

/* KILN_OK, or KILN_DEVICE_LOST if the GPU is lost or the process is a forked child. */
enum kiln_status kiln_driver_check(struct kiln_driver_gpu *gpu, struct kiln_reason *reason);
/* The first cause is the one that is kept. */
void kiln_driver_lose(struct kiln_driver_gpu *gpu, const struct kiln_reason *cause);

/* A forked child shares its parent's driver objects but not its threads, so it must neither use nor free them. */
void kiln_driver_watch_forks(void);
bool kiln_driver_in_child(void);

/* The hooks of these names in struct kiln_backend. */
enum kiln_status kiln_driver_read(struct kiln_gpu *gpu, struct kiln_alloc *alloc, size_t offset, void *host,
                                  size_t size, struct kiln_reason *reason);
enum kiln_status kiln_driver_write(struct kiln_gpu *gpu, struct kiln_alloc *alloc, size_t offset, const void *host,
                                   size_t size, struct kiln_reason *reason);
enum kiln_status kiln_driver_copy(struct kiln_gpu *gpu, struct kiln_alloc *to, size_t to_offset,
                                  struct kiln_alloc *from, size_t from_offset, size_t size, struct kiln_reason *reason);

/* Says what to do about the errno value from opening a driver's node. Returns false. */
bool kiln_driver_explain_node(const char *path, int error, struct kiln_reason *reason);
