#include "sanitizer/race/backlog.h"

#include <string.h>

/* It is followed by the offsets of the wave's lanes, and then by a store's values. */
struct entry {
    const struct kiln_wave *wave;
    uint64_t lanes;
    struct kiln_stamp stamp;
    uint8_t size;
    bool is_store;
    alignas(16) uint32_t offsets[];
};

static size_t bytes_of(const struct entry *entry)
{
    return sizeof *entry + entry->wave->width * (sizeof *entry->offsets + (entry->is_store ? entry->size : 0));
}

void kiln_backlog_init(struct kiln_backlog *backlog, uint32_t lds_bytes)
{
    backlog->era = UINT64_MAX;
    backlog->map_count = KILN_DIVIDE_UP(lds_bytes, KILN_MAP_BYTES);
}

static void begin_era(struct kiln_backlog *backlog, uint64_t era)
{
    backlog->era = era;
    backlog->is_open = true;
    backlog->wave = NULL;
    backlog->size = 0;
    memset(backlog->maps, 0, backlog->map_count * sizeof *backlog->maps);
}

static void change_wave(struct kiln_backlog *backlog, const struct kiln_wave *wave)
{
    backlog->wave = wave;
    for (struct kiln_zone_map *map = backlog->maps; map < backlog->maps + backlog->map_count; map++)
        *map = (struct kiln_zone_map){0, 0, map->read | map->own_read, map->written | map->own_written};
}

/* False if another wave may have used the same bytes, and one of the two writes. */
static bool claim_zones(struct kiln_backlog *backlog, const struct kiln_lane_access *access, bool is_store)
{
    uint32_t first = access->lowest / KILN_ZONE_BYTES, last = (access->highest + access->size - 1) / KILN_ZONE_BYTES;
    for (uint64_t zones = UINT64_MAX << first % KILN_ZONES_PER_MAP; first <= last; zones = UINT64_MAX) {
        struct kiln_zone_map *map = &backlog->maps[first / KILN_ZONES_PER_MAP];
        first = (first / KILN_ZONES_PER_MAP + 1) * KILN_ZONES_PER_MAP;
        zones &= first > last ? UINT64_MAX >> (first - 1 - last) : UINT64_MAX;
        if (zones & (is_store ? map->read | map->written : map->written))
            return false;
        *(is_store ? &map->own_written : &map->own_read) |= zones;
    }
    return true;
}

/* False if the list is full. */
static bool add_entry(struct kiln_backlog *backlog, const struct kiln_visitor *visitor)
{
    enum { LARGEST_ENTRY = sizeof(struct entry) + KILN_LANES * (sizeof(uint32_t) + KILN_LARGEST_ACCESS), HALF = 32 };
    if (backlog->size + LARGEST_ENTRY > sizeof backlog->list)
        return false;
    const struct kiln_lane_access *access = visitor->access;
    uint32_t width = visitor->wave->width;
    struct entry *entry = (struct entry *)(backlog->list + backlog->size);
    *entry = (struct entry){visitor->wave, access->lanes, visitor->stamp, (uint8_t)access->size, visitor->values};
    for (uint32_t lane = 0; lane < width; lane += HALF)
        memcpy(entry->offsets + lane, access->offsets + lane, HALF * sizeof *entry->offsets);
    if (visitor->values)
        memcpy(entry->offsets + width, visitor->values, (size_t)width * access->size);
    backlog->size += bytes_of(entry);
    return true;
}

/* Each wave knew of all that came before another's first entry, and of nothing since. */
static void stamp_entries(const struct kiln_backlog *backlog, struct kiln_local_history *history)
{
    uint32_t known[KILN_MAX_GROUP_WAVES];
    memset(known, UINT8_MAX, sizeof known);
    const struct kiln_horizons horizons = {{.own_group = known}, {.own_group = known}};
    for (size_t at = 0; at < backlog->size;) {
        const struct entry *entry = (const struct entry *)(backlog->list + at);
        const struct kiln_wave *wave = entry->wave;
        struct kiln_lane_access access = {.size = entry->size, .lanes = entry->lanes, .offsets = entry->offsets};
        struct kiln_visitor visitor = {wave, &access, entry->is_store ? KILN_PLAIN_STORE : KILN_PLAIN_LOAD,
                                       entry->stamp,
                                       entry->is_store ? (const char *)(entry->offsets + wave->width) : NULL};
        uint32_t first_time = KILN_MIN(known[wave->index], entry->stamp.when);
        known[wave->index] = UINT32_MAX;
        kiln_visit_local(history, &visitor, &horizons);
        known[wave->index] = first_time;
        at += bytes_of(entry);
    }
}

bool kiln_backlog_take(struct kiln_backlog *backlog, struct kiln_local_history *history,
                       const struct kiln_group_order *order, const struct kiln_visitor *visitor)
{
    if (backlog->era != order->era)
        begin_era(backlog, order->era);
    if (!backlog->is_open)
        return false;
    if (backlog->wave != visitor->wave)
        change_wave(backlog, visitor->wave);
    bool is_store = visitor->kind == KILN_PLAIN_STORE;
    backlog->is_open = (is_store || visitor->kind == KILN_PLAIN_LOAD) && !order->has_order_in_era &&
                       claim_zones(backlog, visitor->access, is_store) && add_entry(backlog, visitor);
    if (!backlog->is_open)
        stamp_entries(backlog, history);
    return backlog->is_open;
}
