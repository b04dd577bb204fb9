/*
 * Between two barriers, waves mostly read LDS that none of them writes, or keep to parts of their own. A coarse map
 * shows that at little cost, and such accesses are only listed. They are stamped if one comes that the map cannot
 * clear, and forgotten when a barrier begins a new era.
 */
#pragma once

#include "sanitizer/race/visit.h"

enum {
    KILN_ZONE_BYTES = 64,
    KILN_ZONES_PER_MAP = 64,
    KILN_MAP_BYTES = KILN_ZONE_BYTES * KILN_ZONES_PER_MAP,
    KILN_BACKLOG_BYTES = 256 << 10,
};

struct kiln_backlog {
    uint64_t era;
    bool is_open; /* the list has every access of that era */
    uint32_t map_count;
    const struct kiln_wave *wave; /* the last to make one */
    /* A bit for each zone: what that wave has done since the others last did anything, and all that was done before. */
    struct kiln_zone_map {
        uint64_t own_read, own_written, read, written;
    } maps[KILN_MAX_LDS_BYTES / KILN_MAP_BYTES];
    size_t size;
    alignas(64) char list[KILN_BACKLOG_BYTES];
};

void kiln_backlog_init(struct kiln_backlog *backlog, uint32_t lds_bytes);
/* False if the access is for the history, which then has all the earlier ones too. */
bool kiln_backlog_take(struct kiln_backlog *backlog, struct kiln_local_history *history,
                       const struct kiln_group_order *order, const struct kiln_visitor *visitor);
