#include "fake-gpu/caches.h"

#include <inttypes.h>

enum { DISPATCH_BITS = 36 };

#define SLOT_COUNT KILN_COUNT(((struct fake_line_table *)NULL)->slots)

/* 0 if none is remembered. */
static uint64_t look_up(const struct fake_line_table *table, uint64_t line)
{
    uint64_t slot = atomic_load_explicit(&table->slots[line % SLOT_COUNT], memory_order_relaxed);
    return slot >> DISPATCH_BITS == line / SLOT_COUNT ? slot % (UINT64_C(1) << DISPATCH_BITS) : 0;
}

static void remember(struct fake_line_table *table, uint64_t line, uint64_t dispatch)
{
    uint64_t slot = line / SLOT_COUNT << DISPATCH_BITS | dispatch;
    atomic_store_explicit(&table->slots[line % SLOT_COUNT], slot, memory_order_relaxed);
}

void fake_caches_wait_for(struct fake_caches *caches, uint64_t dispatch)
{
    caches->finished = KILN_MAX(caches->finished, dispatch);
}

void fake_caches_invalidate(struct fake_caches *caches, unsigned which)
{
    caches->stale &= ~which;
    if (which & FAKE_CACHE_L1)
        caches->in_l1 = caches->finished;
    if (which & FAKE_CACHE_SCALAR)
        caches->out_of_scalar_cache = caches->issued;
    if (which & FAKE_CACHE_L2 && caches->l2)
        fake_l2_invalidate(caches->l2);
}

void fake_caches_write_back(struct fake_caches *caches)
{
    caches->written_back = KILN_MAX(caches->written_back, caches->finished);
}

bool fake_caches_are_written_back(const struct fake_caches *caches)
{
    return caches->last_writer <= caches->written_back;
}

uint64_t fake_caches_next_dirty(const struct fake_caches *caches, size_t *cursor)
{
    while (*cursor < SLOT_COUNT) {
        size_t index = (*cursor)++;
        uint64_t line = (caches->writers.slots[index] >> DISPATCH_BITS) * SLOT_COUNT + index;
        if (look_up(&caches->writers, line) > caches->written_back)
            return line * FAKE_LINE_BYTES;
    }
    return 0;
}

void fake_caches_note_copy(struct fake_caches *caches, uint64_t address, uint64_t size)
{
    address &= KILN_EMU_ADDRESS_MASK;
    caches->copy_start = address / FAKE_LINE_BYTES;
    caches->copy_end = size ? KILN_DIVIDE_UP(address + size, FAKE_LINE_BYTES) : 0;
}

bool fake_caches_begin_dispatch(struct fake_caches *caches, struct kiln_reason *reason)
{
    static const char *const names[] = {"instruction", "scalar", "L1", "L2"};
    if (caches->stale)
        return kiln_refuse(reason, "a dispatch starts with a stale %s cache: no invalidation follows the host's writes",
                           names[__builtin_ctz(caches->stale)]);
    caches->issued++;
    caches->hazard = NULL;
    return true;
}

/* Why a load may miss an earlier store, or NULL. */
static const char *find_hazard(struct fake_caches *caches, uint64_t line, enum kiln_emu_access access)
{
    if (line >= caches->copy_start && line < caches->copy_end)
        return "without CP_SYNC on that copy";
    uint64_t cached_by = 0;
    if (access == KILN_EMU_SCALAR_LOAD) {
        cached_by = look_up(&caches->scalar_readers, line);
        if (cached_by <= caches->out_of_scalar_cache)
            remember(&caches->scalar_readers, line, cached_by = caches->issued);
    }
    uint64_t writer = look_up(&caches->writers, line);
    if (writer == caches->issued)
        return NULL;
    if (writer > caches->finished)
        return "without a barrier bit or a partial flush to wait for it";
    if (access == KILN_EMU_SCALAR_LOAD)
        return writer >= cached_by ? "without an invalidation of the scalar cache" : NULL;
    return writer > caches->in_l1 ? "without an invalidation of L1 after it ended" : NULL;
}

void fake_caches_observe(void *observer, uint64_t address, uint64_t size, enum kiln_emu_access access)
{
    struct fake_caches *caches = observer;
    address &= KILN_EMU_ADDRESS_MASK;
    for (uint64_t line = address / FAKE_LINE_BYTES; line * FAKE_LINE_BYTES < address + size; line++) {
        if (caches->l2)
            fake_l2_observe(caches->l2, KILN_MAX(address, line * FAKE_LINE_BYTES), access == KILN_EMU_STORE);
        if (access == KILN_EMU_STORE) {
            if (look_up(&caches->writers, line) == caches->issued)
                continue;
            remember(&caches->writers, line, caches->issued);
            atomic_store_explicit(&caches->last_writer, caches->issued, memory_order_relaxed);
            continue;
        }
        const char *hazard = find_hazard(caches, line, access);
        if (hazard && atomic_compare_exchange_strong(&caches->hazard, &(const char *){NULL}, hazard))
            caches->hazard_address = line * FAKE_LINE_BYTES;
    }
}

bool fake_caches_end_dispatch(struct fake_caches *caches, struct kiln_reason *reason)
{
    const char *hazard = caches->hazard;
    return !hazard || kiln_refuse(reason, "a dispatch reads what earlier work wrote near %#" PRIx64 ", %s",
                                  caches->hazard_address, hazard);
}

bool fake_caches_have_settled(const struct fake_caches *caches, uint64_t address, uint64_t size)
{
    if (caches->last_writer <= caches->finished)
        return true;
    address &= KILN_EMU_ADDRESS_MASK;
    for (uint64_t line = address / FAKE_LINE_BYTES; line * FAKE_LINE_BYTES < address + size; line++)
        if (look_up(&caches->writers, line) > caches->finished)
            return false;
    return true;
}
