/*
 * What a GPU's L2 may still hold of memory that the host writes. An acquire of agent scope leaves L2 alone, which is
 * right unless the host has changed something that L2 holds. So this keeps a sample of the bytes that kernels loaded,
 * and objects when one is loaded again with a value that no kernel gave it. A mistake may be missed, not made up.
 */
#pragma once

#include <stdatomic.h>

#include "emulator/emulator.h"

enum { FAKE_LINE_BYTES = 64 };

/* Shared by the AQL queues of one GPU. Zero is the initial state. */
struct fake_l2 {
    struct fake_l2_sample {
        _Atomic uint64_t held, loaded; /* addresses, by earlier dispatches and by this one; 0 for none */
        uint8_t value;                 /* at `held` */
    } samples[256];
    unsigned running; /* dispatches */
};

/* Any thread may call these two. */
void fake_l2_invalidate(struct fake_l2 *l2);
void fake_l2_observe(struct fake_l2 *l2, uint64_t address, bool is_store);

struct fake_kfd_gpu;

/* These two take the machine's lock. The second gives an address that the dispatch may have read stale, or 0. */
void fake_l2_begin_dispatch(struct fake_kfd_gpu *gpu);
uint64_t fake_l2_end_dispatch(struct fake_kfd_gpu *gpu);
