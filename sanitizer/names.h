/* What findings call work-items and memory: as the application knows them. */
#pragma once

#include "sanitizer/detector.h"

struct kiln_name {
    char text[96];
};

/* "(64, 0, 0)", as get_global_id() has it. `item` counts within the group, and `group` within the launch. */
struct kiln_name kiln_name_item_at(const struct kiln_watch *watch, uint64_t group, uint32_t item);
struct kiln_name kiln_name_item(const struct kiln_wave *wave, unsigned lane);

/* Whether the kernel reaches what was granted through this mapping. A sub-buffer has one to itself. */
static inline bool kiln_grant_is_for(const struct kiln_grant *grant, const struct kiln_emu_mapping *mapping)
{
    if (!grant->alloc || !grant->is_sub_buffer)
        return grant->alloc && grant->alloc->address == mapping->address;
    return mapping->host == (char *)grant->alloc->host + grant->offset && mapping->size == grant->size;
}

/* "argument 1 (out)" */
struct kiln_name kiln_name_argument(const struct kiln_watch *watch, uint32_t index);
/* "the buffer of argument 1 (out)", or else the mapping's label. */
struct kiln_name kiln_name_mapping(const struct kiln_watch *watch, const struct kiln_emu_mapping *mapping);

/* Of a lane's access to global memory, from the start of its mapping. */
static inline uint64_t kiln_offset_in_mapping(const struct kiln_lane_access *access, unsigned lane)
{
    const struct kiln_emu_mapping *mapping = access->mapping;
    return access->start + access->offsets[lane] - (uint64_t)((char *)mapping->host - mapping->watched->host);
}
