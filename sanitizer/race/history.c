#include "sanitizer/race/history.h"

#include <string.h>

#include "os/memory.h"

enum { CHUNK_BYTES = 4 << 20, CACHE_LINE = 64, SPINS_BEFORE_YIELDING = 256 };

struct kiln_chunk_of_history {
    struct kiln_chunk_of_history *next;
    size_t capacity;
    atomic_size_t used;
    alignas(CACHE_LINE) char bytes[];
};

/* Only ever exchanged whole, which needs no lock that a fork could leave held. */
static struct kiln_chunk_of_history *_Atomic spare_chunks;

static void free_chunks(struct kiln_chunk_of_history *chunk)
{
    for (struct kiln_chunk_of_history *next; chunk; chunk = next) {
        next = chunk->next;
        kiln_pages_free(chunk, CHUNK_BYTES);
    }
}

/* Unless another thread has replaced the full one. */
static bool add_chunk(struct kiln_arena *arena, struct kiln_chunk_of_history *full)
{
    if (arena->chunk != full)
        return true;
    if (!arena->spares)
        arena->spares = atomic_exchange(&spare_chunks, NULL);
    struct kiln_chunk_of_history *chunk = arena->spares;
    if (chunk)
        arena->spares = chunk->next;
    else if (!(chunk = kiln_pages_alloc(CHUNK_BYTES)))
        return false;
    else if (full)
        kiln_pages_expect_full(chunk, CHUNK_BYTES);
    chunk->next = full;
    chunk->capacity = CHUNK_BYTES - sizeof *chunk;
    chunk->used = 0;
    arena->chunk = chunk;
    return true;
}

void *kiln_arena_take(struct kiln_arena *arena, size_t size)
{
    size = KILN_ROUND_UP(size, CACHE_LINE);
    while (!arena->has_failed) {
        struct kiln_chunk_of_history *chunk = arena->chunk;
        size_t start = chunk ? atomic_fetch_add_explicit(&chunk->used, size, memory_order_relaxed) : 0;
        if (chunk && start + size <= chunk->capacity)
            return memset(chunk->bytes + start, 0, size);
        kiln_mutex_lock(&arena->lock);
        if (!add_chunk(arena, chunk))
            arena->has_failed = true;
        kiln_mutex_unlock(&arena->lock);
    }
    return NULL;
}

void kiln_arena_finish(struct kiln_arena *arena)
{
    if (!arena->chunk)
        return;
    struct kiln_chunk_of_history *last = arena->chunk;
    while (last->next)
        last = last->next;
    last->next = arena->spares;
    free_chunks(atomic_exchange(&spare_chunks, arena->chunk));
}

void kiln_arena_free_spares(void)
{
    free_chunks(atomic_exchange(&spare_chunks, NULL));
}

/* Enough for every plane at every size of cell, so that its arena never needs another chunk. */
size_t kiln_local_history_bytes(uint32_t lds_bytes)
{
    size_t plane = 2 * lds_bytes * sizeof(struct kiln_stamp) + (KILN_COARSEST_SHIFT + 1) * CACHE_LINE;
    return sizeof(struct kiln_chunk_of_history) + lds_bytes + CACHE_LINE + KILN_ACCESS_KIND_COUNT * 2 * plane;
}

void kiln_local_history_init(struct kiln_local_history *history, void *memory, uint32_t lds_bytes)
{
    struct kiln_chunk_of_history *chunk = memory;
    chunk->capacity = kiln_local_history_bytes(lds_bytes) - sizeof *chunk;
    atomic_init(&chunk->used, 0);
    *history = (struct kiln_local_history){.arena.chunk = chunk, .page.bytes = lds_bytes};
}

KILN_INLINE void *child_at(struct kiln_arena *arena, void *_Atomic *link, size_t size)
{
    void *child = atomic_load_explicit(link, memory_order_acquire), *made;
    if (child || !(made = kiln_arena_take(arena, size)))
        return child;
    return atomic_compare_exchange_strong(link, &child, made) ? made : child;
}

struct kiln_page *kiln_page_lock(struct kiln_global_history *history, uint64_t address)
{
    void *_Atomic *link = &history->root;
    for (unsigned level = KILN_TABLE_LEVELS; level--;) {
        void *_Atomic *table = child_at(&history->arena, link, sizeof *table << KILN_TABLE_BITS);
        if (!table)
            return NULL;
        link = &table[kiln_field(address / KILN_PAGE_BYTES, level * KILN_TABLE_BITS, KILN_TABLE_BITS)];
    }
    struct kiln_page *page = child_at(&history->arena, link, sizeof *page);
    if (!page)
        return NULL;
    while (atomic_exchange_explicit(&page->is_locked, true, memory_order_acquire)) {
        for (unsigned spins = 1; atomic_load_explicit(&page->is_locked, memory_order_relaxed); spins++)
            if (spins % SPINS_BEFORE_YIELDING == 0)
                kiln_thread_yield();
    }
    page->bytes = KILN_PAGE_BYTES;
    return page;
}

static struct kiln_stamp *take_plane(const struct kiln_page *page, struct kiln_arena *arena, unsigned shift)
{
    return kiln_arena_take(arena, (page->bytes >> shift) * sizeof(struct kiln_stamp));
}

bool kiln_page_add_plane(struct kiln_page *page, struct kiln_arena *arena, enum kiln_access_kind kind, unsigned which)
{
    if (kind <= KILN_VOLATILE_STORE && !page->values && !(page->values = kiln_arena_take(arena, page->bytes)))
        return false;
    if (!(page->planes[kind][which] = take_plane(page, arena, page->grain.shift)))
        return false;
    page->kinds |= (uint8_t)(1U << kind);
    return true;
}

bool kiln_page_refine(struct kiln_page *page, struct kiln_arena *arena, unsigned shift)
{
    const struct kiln_grain old = page->grain;
    shift = page->kinds ? KILN_MIN(shift, old.lane_shift) : shift;
    if (shift == old.shift && shift == old.lane_shift)
        return true;
    struct kiln_page refined = {0};
    for (unsigned kind = 0; kind < KILN_ACCESS_KIND_COUNT; kind++) {
        for (unsigned which = 0; which < 2 && page->planes[kind][which]; which++) {
            struct kiln_stamp *plane = refined.planes[kind][which] = take_plane(page, arena, shift);
            if (!plane)
                return false;
            for (unsigned cell = 0; cell < page->bytes >> shift; cell++) {
                plane[cell] = page->planes[kind][which][cell >> (old.shift - shift)];
                plane[cell].where += (cell << shift) % (1U << old.shift) >> old.lane_shift;
            }
        }
    }
    memcpy(page->planes, refined.planes, sizeof page->planes);
    page->grain = (struct kiln_grain){(uint8_t)shift, (uint8_t)shift};
    return true;
}
