/* Which bits of some memory have been given a value, and where each word that lacks one came from. */
#pragma once

#include "os/thread.h"
#include "sanitizer/uninitialized/origin.h"

/* Zeros in the two arrays mean fresh memory, so what no kernel touches costs nothing. */
struct kiln_shadow {
    size_t size;
    uint8_t *known;                             /* a bit for each bit */
    const struct kiln_origin *_Atomic *origins; /* for each word */

    /* A buffer's arrays are shared between threads, and do not count in a page that is known whole. */
    atomic_uchar *pages;
    atomic_size_t whole_pages;
    struct kiln_mutex lock; /* for making a whole page detailed again */

    /* Other memory has no pages. Its arrays come with any content, and are cleared as far as they are needed. */
    size_t cleared_known, cleared_origins;
    size_t known_start; /* so many bytes are all known */
};

/* For a buffer. NULL if memory ran out. */
struct kiln_shadow *kiln_shadow_create(size_t size);
void kiln_shadow_destroy(struct kiln_shadow *shadow);

/* For local and private memory: the room that the arrays take, and a fresh shadow in such room. */
size_t kiln_shadow_bytes(size_t size);
void kiln_shadow_init(struct kiln_shadow *shadow, void *room, size_t size);
/* The first so many bytes of those are about to be used. */
void kiln_shadow_reach(struct kiln_shadow *shadow, size_t end);
/* What lies past the memory that a kernel asked for counts as known, so that an overrun is only one mistake. */
void kiln_shadow_ignore_from(struct kiln_shadow *shadow, size_t start);

/* It is quick, and may say no to a range that is known. */
bool kiln_shadow_is_surely_known(struct kiln_shadow *shadow, size_t low, size_t high);

/* Each of the lanes has `size` bytes at `start + offsets[lane]`. */
struct kiln_spots {
    size_t start;
    const uint32_t *offsets;
    uint64_t lanes;
    uint32_t size;
    size_t low, high; /* they all lie from `low` up to `high` */
    bool fills_range; /* and leave no byte between those out */
};
/* The lanes that have any bit unknown. */
uint64_t kiln_shadow_doubts(struct kiln_shadow *shadow, const struct kiln_spots *spots);
/* Of lanes that have doubts and whole words, those that have no bit known. */
uint64_t kiln_shadow_voids(const struct kiln_shadow *shadow, const struct kiln_spots *spots);
void kiln_shadow_settle(struct kiln_shadow *shadow, const struct kiln_spots *spots);
void kiln_shadow_settle_range(struct kiln_shadow *shadow, size_t start, size_t size);

/* These two are for the unknown bits of bytes that lie in one word. */
uint32_t kiln_shadow_get(const struct kiln_shadow *shadow, size_t at, uint32_t size);
void kiln_shadow_put(struct kiln_shadow *shadow, size_t at, uint32_t size, uint32_t unknown,
                     const struct kiln_origin *origin);
/* Of a byte that has any. NULL if it is fresh. */
const struct kiln_origin *kiln_shadow_origin(const struct kiln_shadow *shadow, size_t at);

/* These two are for buffers. */
void kiln_shadow_copy(struct kiln_shadow *to, size_t to_start, struct kiln_shadow *from, size_t from_start,
                      size_t size);
/* Reports the unknown values that kernels have stored in the range, which the host now sees. */
void kiln_shadow_report(const struct kiln_shadow *shadow, size_t start, size_t size);
