/* Notes the bytes that a launch reads and writes, so that the runtime can tell whether two commands conflict. */
#include <stdlib.h>

#include "os/memory.h"
#include "sanitizer/detector.h"

enum { WORD_BITS = 64 };

/* A bit for each byte of an allocation, in pages that cost nothing until they are touched. */
struct bitmap {
    _Atomic uint64_t *words;
    size_t word_count;
    atomic_size_t first, end; /* no word outside these has a bit */
};

struct tracks {
    struct bitmap read, written;
};

static bool is_wanted(void)
{
    return kiln_sanitizer_wants(KILN_FINDING_HOST);
}

static bool open_bitmap(struct bitmap *bitmap, size_t bytes)
{
    bitmap->first = bitmap->word_count = bytes / WORD_BITS + 1;
    bitmap->words = kiln_pages_alloc(bitmap->word_count * sizeof *bitmap->words);
    return bitmap->words;
}

static bool start_launch(struct kiln_watch *watch)
{
    const struct kiln_launch *launch = watch->launch;
    kiln_watch_ignore(watch, KILN_DETECTOR_FOOTPRINT, KILN_MEMORY_LOCAL);
    kiln_watch_ignore(watch, KILN_DETECTOR_FOOTPRINT, KILN_MEMORY_PRIVATE);
    if (!launch->footprint_count) {
        kiln_watch_ignore(watch, KILN_DETECTOR_FOOTPRINT, KILN_MEMORY_GLOBAL);
        return true;
    }
    struct tracks *tracks = watch->state[KILN_DETECTOR_FOOTPRINT] = calloc(launch->footprint_count, sizeof *tracks);
    for (size_t i = 0; tracks && i < launch->footprint_count; i++) {
        const struct kiln_alloc *alloc = launch->footprints[i].alloc;
        if (alloc && !(open_bitmap(&tracks[i].read, alloc->size) && open_bitmap(&tracks[i].written, alloc->size)))
            return false;
    }
    return tracks;
}

static void widen(struct bitmap *bitmap, size_t word)
{
    for (size_t first = bitmap->first; word < first && !atomic_compare_exchange_weak(&bitmap->first, &first, word);)
        continue;
    for (size_t end = bitmap->end; word >= end && !atomic_compare_exchange_weak(&bitmap->end, &end, word + 1);)
        continue;
}

static void set_bits(struct bitmap *bitmap, uint64_t start, uint64_t end)
{
    while (start < end && start / WORD_BITS < bitmap->word_count) {
        size_t word = (size_t)(start / WORD_BITS);
        uint64_t count = KILN_MIN(end - start, WORD_BITS - start % WORD_BITS);
        uint64_t bits = UINT64_MAX >> (WORD_BITS - count) << start % WORD_BITS;
        if (bits & ~atomic_load_explicit(&bitmap->words[word], memory_order_relaxed) &&
            !atomic_fetch_or_explicit(&bitmap->words[word], bits, memory_order_relaxed))
            widen(bitmap, word);
        start += count;
    }
}

/* Atomic updates count as reads: kernels that share a counter do not conflict over it. */
static void note_access(const struct kiln_wave *wave, const struct kiln_lane_access *access)
{
    const struct kiln_watch *watch = wave->watched->watch;
    struct tracks *tracks = watch->state[KILN_DETECTOR_FOOTPRINT];
    const struct kiln_footprint *footprint = watch->launch->footprints;
    for (; !footprint->alloc || footprint->alloc->host != access->mapping->watched->host; footprint++, tracks++)
        if (footprint + 1 == watch->launch->footprints + watch->launch->footprint_count)
            return;

    struct bitmap *bitmap = access->direction == KILN_WRITES ? &tracks->written : &tracks->read;
    uint64_t start = 0, end = 0;
    for (uint64_t lanes = access->lanes; lanes; lanes &= lanes - 1) {
        uint64_t offset = access->start + access->offsets[kiln_first_lane(lanes)];
        if (offset != end) {
            set_bits(bitmap, start, end);
            start = offset;
        }
        end = offset + access->size;
    }
    set_bits(bitmap, start, end);
}

static void close_bitmap(struct bitmap *bitmap, struct kiln_stretches *stretches)
{
    for (size_t word = bitmap->first; word < bitmap->end; word++) {
        for (uint64_t bits = bitmap->words[word]; bits;) {
            uint64_t carried = bits + (bits & -bits); /* the lowest run of ones becomes the bit above it */
            size_t end = carried ? (size_t)__builtin_ctzll(carried) : WORD_BITS;
            kiln_stretches_add(stretches, word * WORD_BITS + (size_t)__builtin_ctzll(bits), word * WORD_BITS + end);
            bits &= carried;
        }
    }
    kiln_pages_free((void *)bitmap->words, bitmap->word_count * sizeof *bitmap->words);
}

static void end_launch(struct kiln_watch *watch)
{
    struct tracks *tracks = watch->state[KILN_DETECTOR_FOOTPRINT];
    for (size_t i = 0; tracks && i < watch->launch->footprint_count; i++) {
        close_bitmap(&tracks[i].read, &watch->launch->footprints[i].read);
        close_bitmap(&tracks[i].written, &watch->launch->footprints[i].written);
    }
    free(tracks);
}

const struct kiln_detector kiln_detector_footprint = {
    .is_wanted = is_wanted, .start_launch = start_launch, .end_launch = end_launch, .access = note_access};
