#include "fake-gpu/l2.h"

#include "fake-gpu/kfd.h"

#define GET(place) atomic_load_explicit(&(place), memory_order_relaxed)
#define SET(place, value) atomic_store_explicit(&(place), value, memory_order_relaxed)

void fake_l2_invalidate(struct fake_l2 *l2)
{
    for (size_t i = 0; i < KILN_COUNT(l2->samples); i++)
        SET(l2->samples[i].held, 0);
}

void fake_l2_observe(struct fake_l2 *l2, uint64_t address, bool is_store)
{
    uint64_t line = address / FAKE_LINE_BYTES;
    struct fake_l2_sample *sample = &l2->samples[line % KILN_COUNT(l2->samples)];
    if (is_store && GET(sample->held) / FAKE_LINE_BYTES == line)
        SET(sample->held, 0);
    else if (!is_store && (!GET(sample->loaded) || GET(sample->held) == address))
        SET(sample->loaded, address);
}

void fake_l2_begin_dispatch(struct fake_kfd_gpu *gpu)
{
    fake_lock();
    gpu->l2.running++;
    fake_unlock();
}

uint64_t fake_l2_end_dispatch(struct fake_kfd_gpu *gpu)
{
    struct fake_l2 *l2 = &gpu->l2;
    uint64_t stale = 0;
    fake_lock();
    /* A kernel of another queue may be about to store what it has announced. */
    if (--l2->running)
        fake_l2_invalidate(l2);
    for (size_t i = 0; i < KILN_COUNT(l2->samples) && !l2->running; i++) {
        struct fake_l2_sample *sample = &l2->samples[i];
        uint64_t address = GET(sample->loaded);
        const uint8_t *byte = address ? kiln_emu_translate(gpu->emu, address, 1) : NULL;
        SET(sample->loaded, 0);
        if (!byte)
            continue;
        if (GET(sample->held) == address && sample->value != *byte && fake_kfd_cached_buffer_at(address))
            stale = address;
        SET(sample->held, address);
        sample->value = *byte;
    }
    fake_unlock();
    return stale;
}
