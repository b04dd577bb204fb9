/*
 * Steps keep their rows in memory, and for integer arithmetic the loads and stores are most of the time. So in a block
 * that runs often, each run of such steps is fused into host code, which keeps 16 lanes in registers from first to
 * last.
 */
#pragma once

#include "emulator/wave.h"

/* Whether this host has the instructions: x86-64 with AVX-512. */
bool kiln_host_can_fuse(void);

/* Pages of host code. */
struct kiln_fused_code {
    void *pages;
    size_t size;
};

/*
 * Makes the first step of each run stand for all of it, through its `span`. False, with `steps` spoiled and nothing to
 * free, if there was no run, or the system will not give executable memory.
 */
bool kiln_fuse(struct kiln_step *steps, size_t count, unsigned wave_size, struct kiln_fused_code *out_code);
