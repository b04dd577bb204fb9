#include "emulator/space.h"

#include <stdlib.h>
#include <string.h>

static uint64_t end_of(const struct kiln_region *region)
{
    return region->mapping.address + region->mapping.size;
}

/* The place of the first region that ends after `address`. */
static size_t search(const struct kiln_space *space, uint64_t address)
{
    size_t low = 0, high = space->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (end_of(space->regions[middle]) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct kiln_region *find(const struct kiln_space *space, uint64_t address)
{
    size_t place = search(space, address);
    return place < space->count && space->regions[place]->mapping.address <= address ? space->regions[place] : NULL;
}

static bool insert(struct kiln_space *space, struct kiln_region *region)
{
    size_t place = search(space, region->mapping.address);
    if (place < space->count && space->regions[place]->mapping.address < end_of(region))
        return false;
    if (space->count == space->capacity) {
        size_t capacity = 2 * space->capacity + 16;
        struct kiln_region **regions = realloc(space->regions, capacity * sizeof *regions);
        if (!regions)
            return false;
        space->regions = regions;
        space->capacity = capacity;
    }
    memmove(&space->regions[place + 1], &space->regions[place], (space->count++ - place) * sizeof *space->regions);
    space->regions[place] = region;
    return true;
}

bool kiln_space_map(struct kiln_space *space, const struct kiln_emu_mapping *mapping)
{
    uint64_t address = mapping->address & KILN_EMU_ADDRESS_MASK;
    if (mapping->size == 0 || mapping->size - 1 > KILN_EMU_ADDRESS_MASK - address)
        return false;
    struct kiln_region *region = calloc(1, sizeof *region);
    if (!region)
        return false;
    region->mapping = *mapping;
    region->mapping.address = address;
    region->mapping.label[sizeof mapping->label - 1] = '\0';

    kiln_mutex_lock(&space->lock);
    bool inserted = insert(space, region);
    kiln_mutex_unlock(&space->lock);
    if (!inserted)
        free(region);
    return inserted;
}

static struct kiln_region *take_first_within(struct kiln_space *space, uint64_t address, uint64_t size)
{
    size_t place = search(space, address);
    if (place < space->count && space->regions[place]->mapping.address < address)
        place++;
    if (place == space->count || space->regions[place]->mapping.address - address >= size)
        return NULL;
    struct kiln_region *region = space->regions[place];
    memmove(&space->regions[place], &space->regions[place + 1], (--space->count - place) * sizeof *space->regions);
    return region;
}

bool kiln_space_unmap(struct kiln_space *space, uint64_t address, uint64_t size)
{
    bool held_code = false;
    kiln_mutex_lock(&space->lock);
    for (struct kiln_region *region; (region = take_first_within(space, address & KILN_EMU_ADDRESS_MASK, size));) {
        while (region->viewers) {
            space->waiting_unmappers++;
            kiln_condition_wait(&space->region_released, &space->lock);
            space->waiting_unmappers--;
        }
        held_code |= region->holds_code;
        free(region);
    }
    kiln_mutex_unlock(&space->lock);
    return held_code;
}

void *kiln_space_translate(struct kiln_space *space, uint64_t address, uint64_t size)
{
    address &= KILN_EMU_ADDRESS_MASK;
    kiln_mutex_lock(&space->lock);
    const struct kiln_region *region = find(space, address);
    bool is_whole = region && size <= end_of(region) - address;
    void *host = is_whole ? (char *)region->mapping.host + (address - region->mapping.address) : NULL;
    kiln_mutex_unlock(&space->lock);
    return host;
}

struct kiln_emu_mapping kiln_space_nearest(struct kiln_space *space, uint64_t address)
{
    kiln_mutex_lock(&space->lock);
    size_t place = search(space, address);
    const struct kiln_region *below = place ? space->regions[place - 1] : NULL;
    const struct kiln_region *nearest = place < space->count ? space->regions[place] : below;
    if (below && address < nearest->mapping.address && address - end_of(below) < nearest->mapping.address - address)
        nearest = below;
    struct kiln_emu_mapping mapping = nearest ? nearest->mapping : (struct kiln_emu_mapping){0};
    kiln_mutex_unlock(&space->lock);
    return mapping;
}

void kiln_space_forget_views(struct kiln_space *space)
{
    for (size_t i = 0; i < space->count; i++)
        space->regions[i]->viewers = 0;
    space->region_released = (struct kiln_condition){0};
    space->waiting_unmappers = 0;
}

void kiln_space_finish(struct kiln_space *space)
{
    for (size_t i = 0; i < space->count; i++)
        free(space->regions[i]);
    free(space->regions);
}

static void let_go(struct kiln_space *space, struct kiln_region *region)
{
    if (--region->viewers == 0 && space->waiting_unmappers)
        kiln_condition_wake_all(&space->region_released);
}

const struct kiln_emu_mapping *kiln_view_fill(struct kiln_view *view, uint64_t address)
{
    struct kiln_space *space = view->space;
    kiln_mutex_lock(&space->lock);
    struct kiln_region *region = find(space, address);
    if (region) {
        unsigned slot = view->count < KILN_VIEW_SIZE ? view->count : view->next_victim++ % KILN_VIEW_SIZE;
        if (slot == view->count)
            view->count++;
        else
            let_go(space, view->regions[slot]);
        view->regions[slot] = region;
        region->viewers++;
    }
    kiln_mutex_unlock(&space->lock);
    return region ? &region->mapping : NULL;
}

void kiln_view_clear(struct kiln_view *view)
{
    if (!view->count)
        return;
    kiln_mutex_lock(&view->space->lock);
    while (view->count)
        let_go(view->space, view->regions[--view->count]);
    kiln_mutex_unlock(&view->space->lock);
}
