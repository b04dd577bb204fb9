/* Host-visible memory for what each outstanding launch of a ring reads: its arguments, above all. */
#pragma once

#include "backends/backend.h"

/* Zero but for the first two fields is the empty one. */
struct kiln_slots {
    struct kiln_gpu *gpu;
    enum kiln_status (*alloc)(struct kiln_gpu *gpu, size_t size, struct kiln_alloc **out_alloc,
                              struct kiln_reason *reason);
    struct kiln_alloc *block;
    struct kiln_alloc *oversized[KILN_RING_DEPTH];
};

struct kiln_slot {
    struct kiln_alloc *alloc;
    char *host;
    uint64_t address; /* a multiple of 256 */
};

/* The memory is the ticket's until KILN_RING_DEPTH tickets later. */
enum kiln_status kiln_slots_take(struct kiln_slots *slots, uint64_t ticket, size_t size, struct kiln_slot *out_slot,
                                 struct kiln_reason *reason);
void kiln_slots_finish(struct kiln_slots *slots);
