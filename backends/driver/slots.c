#include "backends/driver/slots.h"

enum {
    SLOT_BYTES = 2048,
    OVERREAD_BYTES = 64, /* the compiler widens loads of the last arguments, up to the widest scalar load */
};

static void release(struct kiln_slots *slots, struct kiln_alloc **alloc)
{
    if (*alloc)
        slots->gpu->backend->free(slots->gpu, *alloc);
    *alloc = NULL;
}

enum kiln_status kiln_slots_take(struct kiln_slots *slots, uint64_t ticket, size_t size, struct kiln_slot *out_slot,
                                 struct kiln_reason *reason)
{
    size_t index = ticket % KILN_RING_DEPTH;
    size += OVERREAD_BYTES;
    bool fits = size <= SLOT_BYTES;

    struct kiln_alloc **home = fits ? &slots->block : &slots->oversized[index];
    if (*home && (*home)->size < size)
        release(slots, home);
    if (!*home) {
        enum kiln_status status = slots->alloc(slots->gpu, fits ? KILN_RING_DEPTH * SLOT_BYTES : size, home, reason);
        if (status)
            return status;
    }
    size_t offset = fits ? index * SLOT_BYTES : 0;
    *out_slot = (struct kiln_slot){*home, (char *)(*home)->host + offset, (*home)->address + offset};
    return KILN_OK;
}

void kiln_slots_finish(struct kiln_slots *slots)
{
    release(slots, &slots->block);
    for (size_t i = 0; i < KILN_RING_DEPTH; i++)
        release(slots, &slots->oversized[i]);
}
