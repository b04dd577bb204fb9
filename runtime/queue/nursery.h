/*
 * The memory in which a launch and its descendants leave the commands that they enqueue. Every queue_t of the launch
 * leads here. The host reads it only while no kernel runs, and trusts none of it.
 */
#pragma once

#include "amdgpu/queues.h"
#include "runtime/device.h"

enum {
    KILN_SLOT_WAITS = 32,
    KILN_SLOT_ARGUMENT_BYTES = 1280, /* 1 KiB for a block's captures, as with AMD's runtime, and the hidden arguments */
};

/* What a slot points to. */
struct kiln_slot_data {
    char arguments[KILN_SLOT_ARGUMENT_BYTES];
    uint64_t wait_list[KILN_SLOT_WAITS];
};

/* Zero is a nursery with no memory yet. */
struct kiln_nursery {
    struct kiln_alloc *alloc;
    uint32_t slot_count;
    /* These lie in `alloc`. One more slot stands for the launch itself. */
    struct kiln_queue_header *header;
    struct kiln_queue_slot *slots;
    struct kiln_slot_data *data;
    struct kiln_queue_event *events;
    uint32_t *slot_mask, *event_mask;
};

/* Empties it for a launch whose device queues have that size in all. */
enum kiln_status kiln_nursery_open(struct kiln_nursery *nursery, struct kiln_gpu *gpu, uint32_t queue_bytes,
                                   struct kiln_reason *reason);
/* Leaves it zero. */
void kiln_nursery_finish(struct kiln_nursery *nursery, struct kiln_gpu *gpu);

/* Gives a launch's queue_t and hidden arguments their values. */
void kiln_nursery_store_arguments(const struct kiln_nursery *nursery, const struct kiln_kernel_info *kernel,
                                  void *segment);

/* NULL unless the address is that of an event which is in use. */
struct kiln_queue_event *kiln_nursery_event(const struct kiln_nursery *nursery, uint64_t address);
bool kiln_nursery_has_spare_event(const struct kiln_nursery *nursery);
void kiln_nursery_release_event(struct kiln_nursery *nursery, struct kiln_queue_event *event);

static inline bool kiln_mask_has(const uint32_t *mask, size_t index)
{
    return mask[index / 32] >> index % 32 & 1;
}

static inline void kiln_mask_flip(uint32_t *mask, size_t index)
{
    mask[index / 32] ^= UINT32_C(1) << index % 32;
}
