/*
 * How pipes and device queues lie in memory. The layouts are those of AMD's runtime and device libraries, so that
 * either side can be AMD's or Kiln's. The compiler puts this file before the kernels' side, as OpenCL C.
 */
#pragma once

#ifndef __OPENCL_C_VERSION__
#include "amdgpu/descriptors/aql.h"
#endif

/* The packets follow it. Packet number n lies at the index n % capacity. */
struct kiln_pipe_header {
    uint64_t read_count, written_count, capacity, padding[13];
};

/* What a queue_t points to. The slots follow it. A mask has a bit for each slot or event that is taken. */
struct kiln_queue_header {
    uint32_t slot_count, event_count; /* multiples of 32 */
    uint64_t event_mask, events, slot_mask;
    uint32_t next_id, most_waits, most_argument_bytes;
    uint32_t search_stride; /* in words, between the places where AMD's work-items look for a slot */
    uint64_t reserved[2];
};

enum kiln_slot_state { KILN_SLOT_KERNEL = 2, KILN_SLOT_MARKER = 3 };

/* One command. The host sets `wait_list` and `packet.arguments`, to memory that is the slot's own. */
struct kiln_queue_slot {
    uint32_t state, flags, id, child_count;
    uint64_t event, parent, wait_list;
    uint32_t wait_count, reserved[5];
    struct kiln_aql_dispatch packet;
};

/* What a clk_event_t points to. */
struct kiln_queue_event {
    int32_t status;
    uint32_t references;
    uint64_t started_at, ended_at, completed_at;
    uint64_t times_wanted_at; /* by capture_event_profiling_info */
};

/* How a parent finds a block's kernel. The host fills it in once the program is loaded. */
struct kiln_block_handle {
    uint64_t descriptor;
    uint32_t scratch_bytes, lds_bytes;
};
