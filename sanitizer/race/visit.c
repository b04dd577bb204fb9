#include "sanitizer/race/visit.h"

#include <string.h>

#include "sanitizer/race/verdict.h"

/* Sixteen lanes are often a row of a work-group. They are a run if each one's bytes follow those of the last. */
enum { QUARTER = KILN_LANES / 4 };

#define BIT(kind) (1U << KILN_##kind)

/*
 * Two idioms that OpenCL C 1.2 has no other words for are let through: a plain load gives the first guess for a
 * compare-and-swap, and a volatile store raises a flag or frees a lock.
 */
static const uint8_t conflicts[KILN_ACCESS_KIND_COUNT] = {
    [KILN_PLAIN_STORE] = KILN_STORES | KILN_LOADS | BIT(ATOMIC_CHANGE) | BIT(ATOMIC_EXCHANGE),
    [KILN_VOLATILE_STORE] = KILN_STORES | BIT(PLAIN_LOAD) | BIT(ATOMIC_CHANGE),
    [KILN_ATOMIC_CHANGE] = KILN_STORES | BIT(PLAIN_LOAD),
    [KILN_ATOMIC_EXCHANGE] = BIT(PLAIN_STORE),
    [KILN_PLAIN_LOAD] = KILN_STORES | BIT(ATOMIC_CHANGE),
    [KILN_COHERENT_LOAD] = BIT(PLAIN_STORE),
};

/* One access on its way through the history. */
struct visit {
    const struct kiln_visitor *visitor;
    const struct kiln_horizons *horizons;
    uint32_t last_reported; /* the place of the other access */

    struct kiln_arena *arena;
    struct kiln_page *page;
    uint64_t page_start;
    /* The cells of that page that are still to be checked and stamped. */
    uint32_t count;
    struct touch {
        uint32_t cell;
        uint16_t lane, byte; /* within the lane's */
    } *touches;
};

KILN_INLINE const struct kiln_horizon *horizon_of(const struct visit *visit, enum kiln_access_kind kind)
{
    return kind == KILN_PLAIN_STORE ? &visit->horizons->stores : &visit->horizons->others;
}

KILN_INLINE struct kiln_stamp with_lane(struct kiln_stamp stamp, struct touch touch)
{
    stamp.where += touch.lane;
    return stamp;
}

KILN_INLINE const char *value_of(const struct visit *visit, struct touch touch)
{
    return visit->visitor->values + touch.lane * visit->visitor->access->size + touch.byte;
}

static void report(struct visit *visit, struct touch touch, struct kiln_party earlier)
{
    uint32_t place = earlier.stamp.where >> KILN_STAMP_PLACE_SHIFT, shift = visit->page->grain.shift;
    struct kiln_conflict conflict = {earlier,
                                     {with_lane(visit->visitor->stamp, touch), visit->visitor->kind},
                                     visit->visitor->access->mapping,
                                     visit->page_start + (touch.cell << shift),
                                     1U << shift};
    if (visit->last_reported != place && kiln_report_conflict(visit->visitor->wave, &conflict))
        visit->last_reported = place;
}

/* Several waves have stored one value. A wave that is among them, or knows of one, gets that whatever the order. */
static bool is_settled(const struct visit *visit, enum kiln_access_kind kind, uint32_t cell)
{
    struct kiln_stamp *const *planes = visit->page->planes[kind];
    return planes[1] && planes[1][cell].who &&
           (planes[0][cell].where & KILN_STAMP_CROWDED || kiln_comes_before(planes[0][cell], horizon_of(visit, kind)) ||
            kiln_comes_before(planes[1][cell], horizon_of(visit, kind)));
}

/* Reports what the access conflicts with in one cell, unless it makes no difference which came first. */
static void judge(struct visit *visit, struct touch touch)
{
    const struct kiln_page *page = visit->page;
    uint32_t cell = touch.cell;
    bool repeats_value =
        visit->visitor->values && page->values &&
        memcmp(value_of(visit, touch), page->values + (cell << page->grain.shift), (size_t)1 << page->grain.shift) == 0;
    for (enum kiln_access_kind kind = 0; kind < KILN_ACCESS_KIND_COUNT; kind++) {
        bool is_store = 1U << kind & KILN_STORES;
        if (!(conflicts[visit->visitor->kind] >> kind & 1) ||
            (is_store && !visit->visitor->values && is_settled(visit, kind, cell)))
            continue;
        for (unsigned which = 0; which < 2 && page->planes[kind][which]; which++) {
            struct kiln_stamp earlier = page->planes[kind][which][cell];
            if (kiln_comes_before(earlier, horizon_of(visit, kind)))
                continue;
            if (is_store && repeats_value)
                return;
            report(visit, touch, (struct kiln_party){earlier, kind});
        }
    }
}

/* `is_local` is a constant from here on, so that LDS gets loops without branches. */
KILN_INLINE bool comes_before(struct kiln_stamp stamp, const struct kiln_horizon *horizon, bool is_local)
{
    return is_local ? kiln_comes_before_in_group(stamp, horizon) : kiln_comes_before(stamp, horizon);
}

/* Whether all that the access could conflict with comes before it. */
KILN_INLINE bool is_in_order(const struct visit *visit, bool is_local)
{
    const struct kiln_page *page = visit->page;
    const struct touch *end = visit->touches + visit->count;
    bool is_ordered = true;
    for (unsigned kinds = page->kinds & conflicts[visit->visitor->kind]; kinds; kinds &= kinds - 1) {
        enum kiln_access_kind kind = (enum kiln_access_kind)__builtin_ctz(kinds);
        const struct kiln_horizon horizon = *horizon_of(visit, kind);
        for (unsigned which = 0; which < 2 && page->planes[kind][which]; which++) {
            const struct kiln_stamp *plane = page->planes[kind][which];
            for (const struct touch *touch = visit->touches; touch < end; touch++)
                is_ordered &= comes_before(plane[touch->cell], &horizon, is_local);
        }
    }
    return is_ordered;
}

/*
 * A stamp replaces one that comes before it. Two that do not are enough to keep, if they are of two groups whenever
 * there were two: whoever comes next is a stranger to one of them.
 */
KILN_INLINE void record(struct visit *visit, bool is_local)
{
    struct kiln_stamp **planes = visit->page->planes[visit->visitor->kind];
    if (!planes[0] && !kiln_page_add_plane(visit->page, visit->arena, visit->visitor->kind, 0))
        return;
    const struct kiln_horizon horizon = *horizon_of(visit, visit->visitor->kind);
    const struct kiln_stamp own = visit->visitor->stamp;
    const struct touch *touch = visit->touches, *end = touch + visit->count;
    for (; !planes[1] && touch < end && comes_before(planes[0][touch->cell], &horizon, is_local); touch++)
        planes[0][touch->cell] = with_lane(own, *touch);
    if (touch == end || (!planes[1] && !kiln_page_add_plane(visit->page, visit->arena, visit->visitor->kind, 1)))
        return;

    for (struct kiln_stamp unwanted; touch < end; touch++) {
        struct kiln_stamp *first = &planes[0][touch->cell], *second = &planes[1][touch->cell];
        bool frees_first = comes_before(*first, &horizon, is_local),
             frees_second = comes_before(*second, &horizon, is_local);
        uint32_t name = first->who >> KILN_WAVE_BITS;
        bool adds_group = !is_local && name != horizon.name && name == second->who >> KILN_WAVE_BITS;
        if (visit->visitor->values && frees_first && frees_second)
            *second = (struct kiln_stamp){0};
        else if (visit->visitor->values && !frees_first && !frees_second)
            first->where |= KILN_STAMP_CROWDED;
        struct kiln_stamp *const places[] = {&unwanted, first, second, first};
        *places[frees_first | (frees_second | adds_group) << 1] = with_lane(own, *touch);
    }
}

static void keep_values(const struct visit *visit)
{
    char *kept = visit->visitor->values ? visit->page->values : NULL;
    size_t size = (size_t)1 << visit->page->grain.shift;
    for (const struct touch *touch = visit->touches; kept && touch < visit->touches + visit->count; touch++) {
        if (size == sizeof(uint32_t))
            memcpy(kept + touch->cell * size, value_of(visit, *touch), sizeof(uint32_t));
        else
            memcpy(kept + touch->cell * size, value_of(visit, *touch), size);
    }
}

KILN_INLINE void finish_page(struct visit *visit, bool is_local)
{
    if (!is_in_order(visit, is_local)) {
        for (uint32_t i = 0; i < visit->count; i++)
            judge(visit, visit->touches[i]);
    }
    record(visit, is_local);
    keep_values(visit);
}

/* Whether a quarter's offsets go from `first` in steps of `stride`. */
KILN_INLINE bool has_stride(const uint32_t *offsets, uint32_t first, uint32_t stride)
{
    uint32_t differences = 0;
#pragma GCC unroll 1 /* gcc would unroll it first, and then not vectorise it */
    for (uint32_t i = 0; i < QUARTER; i++, first += stride)
        differences |= offsets[i] ^ first;
    return !differences;
}

/* A quarter tends to load from one place, or what the quarter before did. */
static uint64_t without_repeats(const struct kiln_visitor *visitor)
{
    const struct kiln_lane_access *access = visitor->access;
    uint64_t lanes = access->lanes, quarter = UINT16_MAX;
    if (visitor->values || access->is_one_run)
        return lanes;
    for (const uint32_t *offsets = access->offsets; quarter; quarter <<= QUARTER, offsets += QUARTER) {
        if (~access->lanes & quarter)
            continue;
        if (quarter != UINT16_MAX && !(~access->lanes & quarter >> QUARTER) &&
            memcmp(offsets, offsets - QUARTER, QUARTER * sizeof *offsets) == 0)
            lanes &= ~quarter;
        else if (has_stride(offsets, *offsets, 0))
            lanes &= ~(quarter & quarter << 1);
    }
    return lanes;
}

/* That of the largest cells which every lane fills whole. */
static unsigned shift_for(const struct kiln_lane_access *access, uint64_t base)
{
    uint32_t bits = access->size | 1U << KILN_COARSEST_SHIFT;
    const uint32_t *offsets = access->offsets;
    uint64_t lanes = access->lanes;
    for (; (uint16_t)lanes == UINT16_MAX; lanes >>= QUARTER, offsets += QUARTER) {
        for (size_t i = 0; i < QUARTER; i++)
            bits |= (uint32_t)base + offsets[i];
    }
    for (; lanes; lanes &= lanes - 1)
        bits |= (uint32_t)base + offsets[kiln_first_lane(lanes)];
    return (unsigned)__builtin_ctz(bits);
}

void kiln_visit_local(struct kiln_local_history *history, const struct kiln_visitor *visitor,
                      const struct kiln_horizons *horizons)
{
    const struct kiln_lane_access *access = visitor->access;
    struct touch touches[KILN_LANES * KILN_LARGEST_ACCESS], *next = touches;
    struct visit visit = {visitor, horizons, .arena = &history->arena, .page = &history->page, .touches = touches};
    uint64_t lanes = without_repeats(visitor);
    kiln_page_refine(visit.page, visit.arena, shift_for(access, 0));
    for (uint32_t byte = 0, shift = visit.page->grain.shift; byte < access->size; byte += 1U << shift) {
        for (uint64_t rest = lanes; rest; rest &= rest - 1) {
            unsigned lane = kiln_first_lane(rest);
            *next++ = (struct touch){(access->offsets[lane] + byte) >> shift, (uint16_t)lane, (uint16_t)byte};
        }
    }
    visit.count = (uint32_t)(next - touches);
    finish_page(&visit, true);
}

static void leave_global_page(struct visit *visit)
{
    if (!visit->page)
        return;
    if (visit->count)
        finish_page(visit, false);
    kiln_page_unlock(visit->page);
    visit->page = NULL;
    visit->count = 0;
}

static void visit_lanes(struct visit *visit, struct kiln_global_history *history, uint64_t base, uint64_t lanes)
{
    const struct kiln_lane_access *access = visit->visitor->access;
    unsigned shift = shift_for(access, base), page_shift = 0;
    for (; lanes; lanes &= lanes - 1) {
        unsigned lane = kiln_first_lane(lanes);
        for (uint32_t byte = 0; byte < access->size; byte += 1U << page_shift) {
            uint64_t address = base + access->offsets[lane] + byte;
            if (!visit->page || address - visit->page_start >= KILN_PAGE_BYTES) {
                leave_global_page(visit);
                visit->page_start = address - address % KILN_PAGE_BYTES;
                visit->page = kiln_page_lock(history, address);
                if (!visit->page || !kiln_page_refine(visit->page, visit->arena, shift)) {
                    leave_global_page(visit);
                    return;
                }
                page_shift = visit->page->grain.shift;
            }
            visit->touches[visit->count++] =
                (struct touch){(uint32_t)(address % KILN_PAGE_BYTES) >> page_shift, (uint16_t)lane, (uint16_t)byte};
        }
    }
    leave_global_page(visit);
}

/* False if the page has finer cells, or a conflict that only finer cells can place. */
static bool stamp_runs(struct visit *visit, struct kiln_grain grain)
{
    struct kiln_page *page = visit->page;
    if (!page->kinds)
        page->grain = grain;
    if (page->grain.shift != grain.shift || page->grain.lane_shift != grain.lane_shift || !is_in_order(visit, false))
        return false;
    record(visit, false);
    keep_values(visit);
    return true;
}

/* Gives each quarter one stamp, for as long as they are aligned runs. Gives the lanes that are left. */
static uint64_t visit_runs(struct visit *visit, struct kiln_global_history *history, uint64_t base, uint64_t lanes)
{
    const struct kiln_lane_access *access = visit->visitor->access;
    const uint32_t *offsets = access->offsets, size = access->size;
    const struct kiln_grain grain = {(uint8_t)__builtin_ctz(size * QUARTER), (uint8_t)__builtin_ctz(size)};
    while (lanes && size == 1U << grain.lane_shift) {
        unsigned lane = kiln_first_lane(lanes) / QUARTER * QUARTER;
        uint64_t page_start = (base + offsets[kiln_first_lane(lanes)]) / KILN_PAGE_BYTES * KILN_PAGE_BYTES,
                 rest = lanes;
        for (visit->count = 0; rest && (uint16_t)(rest >> lane) == UINT16_MAX; lane += QUARTER) {
            uint64_t in_page = base + offsets[lane] - page_start;
            if (in_page >= KILN_PAGE_BYTES || in_page & (size * QUARTER - 1) ||
                !(access->is_one_run || has_stride(offsets + lane, offsets[lane], size)))
                break;
            visit->touches[visit->count++] = (struct touch){(uint32_t)in_page >> grain.shift, (uint16_t)lane, 0};
            rest &= ~((uint64_t)UINT16_MAX << lane);
        }
        if (!visit->count || !(visit->page = kiln_page_lock(history, page_start)))
            break;
        bool is_stamped = stamp_runs(visit, grain);
        kiln_page_unlock(visit->page);
        if (!is_stamped)
            break;
        lanes = rest;
    }
    visit->page = NULL;
    visit->count = 0;
    return lanes;
}

void kiln_visit_global(struct kiln_global_history *history, const struct kiln_visitor *visitor,
                       const struct kiln_horizons *horizons)
{
    struct touch touches[KILN_LANES * KILN_LARGEST_ACCESS];
    struct visit visit = {visitor, horizons, .arena = &history->arena, .touches = touches};
    uint64_t base = (uintptr_t)visitor->access->mapping->watched->host + visitor->access->start;
    uint64_t lanes = visit_runs(&visit, history, base, without_repeats(visitor));
    if (lanes)
        visit_lanes(&visit, history, base, lanes);
}

void kiln_compare_lanes(const struct kiln_visitor *visitor)
{
    const struct kiln_lane_access *access = visitor->access;
    const uint32_t *offsets = access->offsets;
    uint8_t holders[UINT8_MAX + 1] = {0}; /* a table by offset, of lanes counted from 1 */
    for (uint64_t lanes = access->lanes; lanes; lanes &= lanes - 1) {
        unsigned lane = kiln_first_lane(lanes);
        uint8_t slot = (uint8_t)(offsets[lane] * 0x9e3779b9 >> 24);
        while (holders[slot] && offsets[holders[slot] - 1] != offsets[lane])
            slot++;
        holders[slot] = holders[slot] ? holders[slot] : (uint8_t)(lane + 1);
        unsigned other = holders[slot] - 1U;
        if (other == lane ||
            memcmp(visitor->values + lane * access->size, visitor->values + other * access->size, access->size) == 0)
            continue;
        struct kiln_party party = {visitor->stamp, visitor->kind};
        uint64_t base = access->mapping ? (uintptr_t)access->mapping->watched->host + access->start : 0;
        struct kiln_conflict conflict = {party, party, access->mapping, base + offsets[lane], access->size};
        conflict.earlier.stamp.where += other;
        conflict.later.stamp.where += lane;
        kiln_report_conflict(visitor->wave, &conflict);
        return;
    }
}
