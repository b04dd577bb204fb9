/* Writes PM4 packets for a compute ring. */
#pragma once

#include "amdgpu/commands.h"

/* The caller provides the room. */
struct kiln_pm4 {
    const struct kiln_commands *commands;
    uint32_t *words;
    uint32_t count;
};

enum {
    /* Room for the beginning of a job, one launch, and the padding. A job starts at a multiple of it. */
    KILN_PM4_STEP_BYTES = 768,
    /* The same for a copy, which may take a thousand packets. */
    KILN_PM4_COPY_BYTES = 32 << 10,
    KILN_PM4_LARGEST_COPY = 1 << 25,
};

void kiln_pm4_set_registers(struct kiln_pm4 *stream, uint32_t first, const uint32_t *values, uint32_t count);
#define KILN_PM4_SET(stream, first, ...)                                                                               \
    kiln_pm4_set_registers(stream, first, (const uint32_t[]){__VA_ARGS__},                                             \
                           sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))

/* Starts a job. Other programs use the ring in between, so it assumes nothing of registers or caches. */
void kiln_pm4_begin(struct kiln_pm4 *stream);
/* `flags` adds to the initiator. With partial groups, the last has the size in the upper half of NUM_THREAD. */
void kiln_pm4_dispatch(struct kiln_pm4 *stream, const uint32_t groups[3], uint32_t flags);
/* Waits for the dispatches so far, and lets later ones see what they wrote. */
void kiln_pm4_barrier(struct kiln_pm4 *stream);
/* Writes the GPU's 64-bit clock to `address` once all earlier work has finished. */
void kiln_pm4_timestamp(struct kiln_pm4 *stream, uint64_t address);
/* Returns to the ring when the bytes have moved. */
void kiln_pm4_copy(struct kiln_pm4 *stream, uint64_t to, uint64_t from, uint32_t size);
/* Ends a job. The kernel's fence follows it, and writes the L2 cache back. */
void kiln_pm4_pad(struct kiln_pm4 *stream);
