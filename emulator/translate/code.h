/* Translated code: each run of instructions is decoded once for each state that a wave reaches it in. */
#pragma once

#include "emulator/fuse/fuse.h"
#include "emulator/operations/steps.h"

/* What a block's steps take for granted: the low bits of MODE, and these. */
enum {
    KILN_STATE_MODE = 0x3ff,
    KILN_STATE_ALL_LANES = 1 << 10,
    KILN_STATE_WAVE32 = 1 << 11,
    KILN_STATE_WATCHED = 1 << 12,
    KILN_STATE_SATURATES_HALVES = 1 << 13,
    KILN_STATE_M0_SHIFT = 16, /* while VGPRs are indexed, the index and the operands that it applies to */
};

struct kiln_block {
    uint64_t pc, end;
    uint32_t state, step_count;
    struct kiln_block *next_in_bucket;
    _Atomic(const struct kiln_step *) quickest; /* `steps`, or a fused copy of them */
    atomic_uint runs_until_fused;               /* roughly: threads lose counts, and pay for no lock */
    struct kiln_fused_code fused;
    struct kiln_block *fused_before;
    const void *notes; /* a watcher's */
    struct kiln_step steps[];
};

enum { KILN_CODE_BUCKETS = 1 << 14, KILN_CONSTANT_ROWS = 256 };

/* Blocks are only ever added, so finding one takes no lock. Invalidating code means starting a new one of these. */
struct kiln_code {
    atomic_uint references;
    struct kiln_isa isa;
    kiln_step_finder *find_vector_step;
    unsigned runs_before_fusing; /* 0 for never */
    _Atomic(struct kiln_block *) buckets[KILN_CODE_BUCKETS];

    struct kiln_mutex lock; /* for translating, and for what follows */
    struct kiln_chunk *chunks;
    struct kiln_builder *builder;
    struct kiln_block *last_fused;
    const uint32_t *constant_rows[KILN_CONSTANT_ROWS];
};

struct kiln_code *kiln_code_create(const struct kiln_target *target, kiln_step_finder *find_vector_step);
void kiln_code_release(struct kiln_code *code);
/* Memory that lasts as long as the code, aligned to a cache line if it fills one. NULL if there is none. */
void *kiln_code_alloc(struct kiln_code *code, size_t size);

/* NULL after faulting the wave. */
struct kiln_block *kiln_code_add(struct kiln_code *code, struct kiln_wave *wave, uint32_t state);
void kiln_code_fuse(struct kiln_code *code, struct kiln_block *block);

static inline size_t kiln_code_bucket(uint64_t pc)
{
    return pc / 4 % KILN_CODE_BUCKETS;
}

static inline struct kiln_block *kiln_code_find(struct kiln_code *code, uint64_t pc, uint32_t state)
{
    struct kiln_block *block = atomic_load_explicit(&code->buckets[kiln_code_bucket(pc)], memory_order_acquire);
    while (block && (block->pc != pc || block->state != state))
        block = block->next_in_bucket;
    return block;
}

/* Each one stands for `span` of the block's own. */
KILN_INLINE const struct kiln_step *kiln_quickest_steps(const struct kiln_block *block)
{
    return atomic_load_explicit(&block->quickest, memory_order_acquire);
}

KILN_INLINE void kiln_run_steps(struct kiln_wave *team, const struct kiln_block *block)
{
    for (const struct kiln_step *step = kiln_quickest_steps(block), *end = step + block->step_count; step != end;
         step += step->span)
        step->run(team, step);
}

static inline uint32_t kiln_state_of(const struct kiln_wave *wave)
{
    uint32_t state = (wave->mode & KILN_STATE_MODE) | (kiln_exec(wave) == wave->all_lanes ? KILN_STATE_ALL_LANES : 0) |
                     (wave->mode & KILN_MODE_SATURATES_HALVES ? KILN_STATE_SATURATES_HALVES : 0) | wave->lasting_state;
    return wave->mode & KILN_MODE_INDEXING ? state | wave->sgprs[KILN_M0] << KILN_STATE_M0_SHIFT : state;
}

/* The block that the wave runs next, or NULL after faulting it. */
static inline const struct kiln_block *kiln_code_next(struct kiln_code *code, struct kiln_wave *wave)
{
    uint32_t state = kiln_state_of(wave);
    struct kiln_block *block = kiln_code_find(code, wave->pc, state);
    if (!block && !(block = kiln_code_add(code, wave, state)))
        return NULL;
    unsigned runs_left = atomic_load_explicit(&block->runs_until_fused, memory_order_relaxed);
    if (runs_left)
        atomic_store_explicit(&block->runs_until_fused, runs_left - 1, memory_order_relaxed);
    if (runs_left == 1)
        kiln_code_fuse(code, block);
    return block;
}
