/* Writes PM4 packets for a gfx9 compute ring. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The caller provides the room. */
struct kiln_pm4 {
    uint32_t *words;
    uint32_t count;
};

enum {
    /* Room for the beginning of a job, one launch or copy, and the padding. Also a job's alignment. */
    KILN_PM4_STEP_BYTES = 512,
    KILN_PM4_LARGEST_COPY = 1 << 25,
};

/* The COMPUTE_* registers, as offsets from the first shader register. */
enum kiln_pm4_register {
    KILN_PM4_NUM_THREAD_X = 0x207, /* then Y and Z */
    KILN_PM4_PERFCOUNT_ENABLE = 0x20b,
    KILN_PM4_PGM_LO = 0x20c,    /* then HI */
    KILN_PM4_PGM_RSRC1 = 0x212, /* then RSRC2 */
    KILN_PM4_RESOURCE_LIMITS = 0x215,
    KILN_PM4_STATIC_THREAD_MGMT_SE0 = 0x216, /* then SE1 */
    KILN_PM4_TMPRING_SIZE = 0x218,
    KILN_PM4_STATIC_THREAD_MGMT_SE2 = 0x219, /* then SE3 */
    KILN_PM4_THREAD_TRACE_ENABLE = 0x21e,
    KILN_PM4_USER_DATA_0 = 0x240,
};

void kiln_pm4_set_registers(struct kiln_pm4 *stream, enum kiln_pm4_register first, const uint32_t *values,
                            uint32_t count);
#define KILN_PM4_SET(stream, first, ...)                                                                               \
    kiln_pm4_set_registers(stream, first, (const uint32_t[]){__VA_ARGS__},                                             \
                           sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))

/* Starts a job. Other programs use the ring in between, so it assumes nothing of registers or caches. */
void kiln_pm4_begin(struct kiln_pm4 *stream);
/* With `partial`, the last group in each dimension has the size in the upper half of NUM_THREAD. */
void kiln_pm4_dispatch(struct kiln_pm4 *stream, const uint32_t groups[3], bool partial);
/* Waits for the dispatches so far, and lets later ones see what they wrote. */
void kiln_pm4_barrier(struct kiln_pm4 *stream);
/* Writes the GPU's 64-bit clock to `address` once all earlier work has finished. */
void kiln_pm4_timestamp(struct kiln_pm4 *stream, uint64_t address);
/* Returns to the ring when the bytes have moved. */
void kiln_pm4_copy(struct kiln_pm4 *stream, uint64_t to, uint64_t from, uint32_t size);
/* Ends a job. The kernel's fence follows it, and writes the L2 cache back. */
void kiln_pm4_pad(struct kiln_pm4 *stream);
