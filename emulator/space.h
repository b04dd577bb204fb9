/* The GPU's address space, and each worker's unlocked view of the part that it is using. */
#pragma once

#include "emulator/emulator.h"
#include "os/thread.h"

struct kiln_region {
    struct kiln_emu_mapping mapping; /* first, so that it leads back to the region */
    unsigned viewers;                /* under the space's lock */
    atomic_bool holds_code;
};

/* Zero is the empty one. */
struct kiln_space {
    struct kiln_mutex lock;
    struct kiln_condition region_released;
    struct kiln_region **regions; /* in order of address */
    size_t count, capacity;
    atomic_uint waiting_unmappers;
};

bool kiln_space_map(struct kiln_space *space, const struct kiln_emu_mapping *mapping);
/* Waits until no view holds what it removes. True if code was translated from any of that. */
bool kiln_space_unmap(struct kiln_space *space, uint64_t address, uint64_t size);
void *kiln_space_translate(struct kiln_space *space, uint64_t address, uint64_t size);
/* All zero if nothing is mapped. */
struct kiln_emu_mapping kiln_space_nearest(struct kiln_space *space, uint64_t address);
/* In the child of a fork, where the views' threads are gone. */
void kiln_space_forget_views(struct kiln_space *space);
void kiln_space_finish(struct kiln_space *space);

enum { KILN_VIEW_SIZE = 32 };

/* A translation buffer. The regions in it stay mapped until it lets go of them. */
struct kiln_view {
    struct kiln_space *space;
    unsigned count, next_victim;
    struct kiln_region *regions[KILN_VIEW_SIZE];
};

const struct kiln_emu_mapping *kiln_view_fill(struct kiln_view *view, uint64_t address);
void kiln_view_clear(struct kiln_view *view);

/* The mapping that holds `address`, or NULL. It may be used until the next call. */
static inline const struct kiln_emu_mapping *kiln_view_find(struct kiln_view *view, uint64_t address)
{
    for (unsigned i = view->count; i--;) {
        const struct kiln_emu_mapping *mapping = &view->regions[i]->mapping;
        if (address - mapping->address < mapping->size)
            return mapping;
    }
    return kiln_view_fill(view, address);
}

/* For a mapping that a view gave. */
static inline void kiln_note_code_in(const struct kiln_emu_mapping *mapping)
{
    atomic_store_explicit(&((struct kiln_region *)mapping)->holds_code, true, memory_order_relaxed);
}

/* A worker calls this often, so that unmapping never waits long. */
static inline void kiln_view_give_way(struct kiln_view *view)
{
    if (atomic_load_explicit(&view->space->waiting_unmappers, memory_order_relaxed))
        kiln_view_clear(view);
}
