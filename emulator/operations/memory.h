/* What an access may reach. */
#pragma once

#include "emulator/operations/lanes.h"

KILN_INLINE uint64_t kiln_active_lanes(const struct kiln_wave *wave)
{
    return wave->status == KILN_WAVE_FAULTED ? 0 : kiln_exec(wave);
}

KILN_INLINE uint32_t kiln_lds_limit(const struct kiln_wave *wave)
{
    return KILN_MIN(wave->lds_bytes, wave->generation->m0_bounds_lds ? wave->sgprs[KILN_M0] : UINT32_MAX);
}

/* The part of a mapping that an access may use, around one address. Of a huge one, it is what 31-bit offsets reach. */
struct kiln_window {
    const struct kiln_emu_mapping *mapping;
    uint64_t skipped;     /* of the mapping */
    uint64_t origin;      /* the address that would reach its first byte */
    uint32_t last_offset; /* at which an access may begin */
};

/* False if `address` is not mapped. A load may finish a mapping's last word, as compilers widen short loads. */
KILN_INLINE bool kiln_open_window(struct kiln_view *view, const struct kiln_step *step, uint64_t address,
                                  struct kiln_window *out)
{
    uint64_t size = kiln_type_bytes(step->type), slack = step->transfer == KILN_OP_LOAD ? sizeof(uint32_t) - 1 : 0;
    const struct kiln_emu_mapping *mapping = kiln_view_find(view, address & KILN_EMU_ADDRESS_MASK & ~slack);
    if (!mapping)
        return false;
    uint64_t offset = (address & KILN_EMU_ADDRESS_MASK) - mapping->address, extent = (mapping->size + slack) & ~slack;
    uint64_t skipped = KILN_MAX(offset, INT32_MAX / 2) - INT32_MAX / 2;
    *out = (struct kiln_window){mapping, skipped, address - offset + skipped,
                                (uint32_t)KILN_MIN(extent - skipped - size, INT32_MAX)};
    return offset + size <= extent;
}

KILN_INLINE bool kiln_is_forbidden(const struct kiln_window *window, const struct kiln_step *step)
{
    return window->mapping->read_only && step->transfer != KILN_OP_LOAD;
}

/* Not zero if high:low lies outside the window that begins at `origin`. */
KILN_INLINE uint32_t kiln_find_offset(uint32_t low, uint32_t high, uint64_t origin, uint32_t last_offset,
                                      uint32_t *out_offset)
{
    *out_offset = low - (uint32_t)origin;
    uint32_t offset_high = high - (uint32_t)(origin >> 32) - (low < (uint32_t)origin);
    return offset_high | (KILN_MAX(*out_offset, last_offset) ^ last_offset);
}

/*
 * Nearly always, every lane of a team makes a good load or store in one mapping, and these do that in one go. They
 * leave anything else undone, and give false.
 */
#define kiln_access_global_as_one KILN_OF_VARIANT(kiln_access_global_as_one)
#define kiln_access_flat_as_one KILN_OF_VARIANT(kiln_access_flat_as_one)
#define kiln_access_lds_as_one KILN_OF_VARIANT(kiln_access_lds_as_one)
bool kiln_access_global_as_one(struct kiln_wave *team, const struct kiln_step *step);
bool kiln_access_flat_as_one(struct kiln_wave *team, const struct kiln_step *step);
bool kiln_access_lds_as_one(struct kiln_wave *team, const struct kiln_step *step);

#define kiln_access_buffer KILN_OF_VARIANT(kiln_access_buffer)
/* For one wave. */
void kiln_access_buffer(struct kiln_wave *wave, const struct kiln_step *step);
