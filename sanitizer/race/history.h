/*
 * What a launch has done to memory so far, kept for the pages that it has touched. A page is divided into cells as
 * coarse as its accesses allow, and has planes of stamps, one stamp for each cell, for the kinds of access it has had.
 * While all its accesses are runs, a cell holds the bytes of sixteen lanes, and its stamp names the first of them.
 */
#pragma once

#include "sanitizer/race/order.h"

enum kiln_access_kind {
    KILN_PLAIN_STORE,
    KILN_VOLATILE_STORE,
    KILN_ATOMIC_CHANGE,
    KILN_ATOMIC_EXCHANGE, /* with or without a comparison */
    KILN_PLAIN_LOAD,
    KILN_COHERENT_LOAD, /* atomic or volatile */
    KILN_ACCESS_KIND_COUNT,
};

/* Sets of kinds. */
enum {
    KILN_STORES = 1 << KILN_PLAIN_STORE | 1 << KILN_VOLATILE_STORE,
    KILN_LOADS = 1 << KILN_PLAIN_LOAD | 1 << KILN_COHERENT_LOAD,
};

enum { KILN_PAGE_BYTES = 1024, KILN_COARSEST_SHIFT = 4 };

/* The size of a cell, and that of one lane's part of it, as powers of two. */
struct kiln_grain {
    uint8_t shift, lane_shift;
};

struct kiln_page {
    atomic_bool is_locked;
    struct kiln_grain grain;
    uint8_t kinds; /* a bit for each that has a first plane */
    uint32_t bytes;
    char *values; /* what the last store left */
    /* The second holds accesses that nothing ordered with the first's. */
    struct kiln_stamp *planes[KILN_ACCESS_KIND_COUNT][2];
};

/* Hands out zeroed memory to any thread, and takes it all back at once. Zero is the empty one. */
struct kiln_arena {
    struct kiln_chunk_of_history *_Atomic chunk;
    struct kiln_chunk_of_history *spares;
    struct kiln_mutex lock; /* for changing those two */
    atomic_bool has_failed;
};

/* NULL if memory ran out. */
void *kiln_arena_take(struct kiln_arena *arena, size_t size);
/* Its memory is kept for later arenas, as fresh pages would cost more than all the checks. */
void kiln_arena_finish(struct kiln_arena *arena);
void kiln_arena_free_spares(void);

/* Of LDS, which is one page, and which one thread uses. */
struct kiln_local_history {
    struct kiln_arena arena;
    struct kiln_page page;
};

/* It is made in that many bytes at `memory`, of which it touches only what it needs. */
size_t kiln_local_history_bytes(uint32_t lds_bytes);
void kiln_local_history_init(struct kiln_local_history *history, void *memory, uint32_t lds_bytes);

enum { KILN_TABLE_BITS = 10, KILN_TABLE_LEVELS = 4 };

/* Of global memory: a tree by address. Zero is the empty one. */
struct kiln_global_history {
    struct kiln_arena arena;
    void *_Atomic root;
};

/* NULL if memory ran out. */
struct kiln_page *kiln_page_lock(struct kiln_global_history *history, uint64_t address);
KILN_INLINE void kiln_page_unlock(struct kiln_page *page)
{
    atomic_store_explicit(&page->is_locked, false, memory_order_release);
}

/* These two are false if memory ran out. */
bool kiln_page_add_plane(struct kiln_page *page, struct kiln_arena *arena, enum kiln_access_kind kind, unsigned which);
/* Gives each cell one lane, and makes it no coarser than `shift` says. */
bool kiln_page_refine(struct kiln_page *page, struct kiln_arena *arena, unsigned shift);
