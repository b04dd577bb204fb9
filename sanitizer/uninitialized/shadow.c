#include "sanitizer/uninitialized/shadow.h"

#include <stdlib.h>
#include <string.h>

#include "os/memory.h"

/* An access may end a little past the size, and the largest type is aligned to 128 bytes. */
enum { WORD = 4, PAGE = 4096, SLACK = 64, LARGEST_ALIGNMENT = 128 };
/* Of a range that is quicker to look at whole than lane by lane. */
enum { SHORT_RANGE = 1024 };

enum { DETAILED, WHOLE, HAS_ORIGINS /* and is detailed */ };

static size_t padded(size_t size)
{
    return KILN_ROUND_UP(size, SLACK) + SLACK;
}

size_t kiln_shadow_bytes(size_t size)
{
    return padded(size) + padded(size) / WORD * sizeof(struct kiln_origin *);
}

void kiln_shadow_init(struct kiln_shadow *shadow, void *room, size_t size)
{
    *shadow = (struct kiln_shadow){.size = size, .known = room, .origins = (void *)((char *)room + padded(size))};
}

void kiln_shadow_reach(struct kiln_shadow *shadow, size_t end)
{
    if (end > shadow->cleared_known) {
        memset(shadow->known + shadow->cleared_known, 0, end - shadow->cleared_known);
        shadow->cleared_known = end;
    }
}

void kiln_shadow_ignore_from(struct kiln_shadow *shadow, size_t start)
{
    if (start < shadow->size)
        memset(shadow->known + start, UINT8_MAX, shadow->size - start);
}

static size_t page_count(const struct kiln_shadow *shadow)
{
    return KILN_DIVIDE_UP(shadow->size, PAGE);
}

struct kiln_shadow *kiln_shadow_create(size_t size)
{
    struct kiln_shadow *shadow = calloc(1, sizeof *shadow + padded(size) / PAGE + 1);
    void *room = shadow ? kiln_pages_alloc(kiln_shadow_bytes(size)) : NULL;
    if (!room) {
        free(shadow);
        return NULL;
    }
    kiln_shadow_init(shadow, room, size);
    shadow->pages = (atomic_uchar *)(shadow + 1);
    shadow->cleared_origins = SIZE_MAX;
    return shadow;
}

void kiln_shadow_destroy(struct kiln_shadow *shadow)
{
    if (shadow)
        kiln_pages_free(shadow->known, kiln_shadow_bytes(shadow->size));
    free(shadow);
}

static bool is_in_whole_page(const struct kiln_shadow *shadow, size_t at)
{
    return shadow->pages && shadow->pages[at / PAGE] == WHOLE;
}

static bool is_all_known(const struct kiln_shadow *shadow)
{
    return shadow->pages ? shadow->whole_pages == page_count(shadow) : shadow->known_start >= shadow->size;
}

/* A load may finish the last word, and what it finds there counts as known. */
static uint32_t size_within(const struct kiln_shadow *shadow, size_t at, uint32_t size)
{
    return at < shadow->size ? (uint32_t)KILN_MIN(size, shadow->size - at) : 0;
}

/* Only what is asked for, as other threads may be using the rest of the word. */
static void move_bytes(void *to, const void *from, uint32_t size)
{
    if (size == WORD)
        memcpy(to, from, WORD);
    else
        memcpy(to, from, size);
}

uint32_t kiln_shadow_get(const struct kiln_shadow *shadow, size_t at, uint32_t size)
{
    uint32_t known = UINT32_MAX;
    if ((size = size_within(shadow, at, size)) && !is_in_whole_page(shadow, at))
        move_bytes(&known, shadow->known + at, size);
    return ~known;
}

const struct kiln_origin *kiln_shadow_origin(const struct kiln_shadow *shadow, size_t at)
{
    bool has_one = shadow->pages ? shadow->pages[at / PAGE] == HAS_ORIGINS : at / WORD < shadow->cleared_origins;
    return has_one ? shadow->origins[at / WORD] : NULL;
}

static void make_detailed(struct kiln_shadow *shadow, size_t page)
{
    kiln_mutex_lock(&shadow->lock);
    if (shadow->pages[page] == WHOLE) {
        size_t size = KILN_MIN(PAGE, shadow->size - page * PAGE);
        memset(shadow->known + page * PAGE, UINT8_MAX, size);
        for (size_t word = 0; word < KILN_DIVIDE_UP(size, WORD); word++)
            atomic_init(&shadow->origins[page * PAGE / WORD + word], NULL);
        shadow->whole_pages--;
        shadow->pages[page] = DETAILED;
    }
    kiln_mutex_unlock(&shadow->lock);
}

static void set_origin(struct kiln_shadow *shadow, size_t at, const struct kiln_origin *origin)
{
    while (shadow->cleared_origins <= at / WORD)
        atomic_init(&shadow->origins[shadow->cleared_origins++], NULL);
    atomic_store_explicit(&shadow->origins[at / WORD], origin, memory_order_release);
    if (shadow->pages && shadow->pages[at / PAGE] != HAS_ORIGINS)
        shadow->pages[at / PAGE] = HAS_ORIGINS;
}

void kiln_shadow_put(struct kiln_shadow *shadow, size_t at, uint32_t size, uint32_t unknown,
                     const struct kiln_origin *origin)
{
    size = size_within(shadow, at, size);
    unknown &= (uint32_t)((UINT64_C(1) << 8 * size) - 1);
    uint32_t before = kiln_shadow_get(shadow, at, size), known = ~unknown;
    if (!(unknown | before))
        return;
    if (is_in_whole_page(shadow, at))
        make_detailed(shadow, at / PAGE);
    if (unknown != before) /* threads that update one word atomically then leave it alone */
        move_bytes(shadow->known + at, &known, size);
    if (unknown && origin != kiln_shadow_origin(shadow, at))
        set_origin(shadow, at, origin);
    if (unknown && at < shadow->known_start)
        shadow->known_start = at;
}

/* Without regard to pages. */
KILN_INLINE bool are_known(const uint8_t *known, uint32_t size)
{
    uint32_t all = UINT32_MAX;
    for (uint32_t at = 0; at < size; at += WORD) {
        uint32_t word = UINT32_MAX;
        memcpy(&word, known + at, size % WORD ? KILN_MIN(size - at, WORD) : WORD);
        all &= word;
    }
    return all == UINT32_MAX;
}

KILN_INLINE uint64_t doubts_of_size(const uint8_t *known, const uint32_t *offsets, uint64_t lanes, uint32_t size)
{
    uint64_t doubts = 0;
    for (uint64_t rest = lanes; rest; rest &= rest - 1) {
        if (__builtin_expect(!are_known(known + offsets[__builtin_ctzll(rest)], size), false))
            doubts |= rest & -rest;
    }
    return doubts;
}

KILN_INLINE void settle_of_size(uint8_t *known, const uint32_t *offsets, uint64_t lanes, uint32_t size)
{
    for (uint64_t rest = lanes; rest; rest &= rest - 1)
        memset(known + offsets[__builtin_ctzll(rest)], UINT8_MAX, size);
}

/* A loop for each common size, in which the compiler knows it. */
#define FOR_SIZE(size, loop, ...)                                                                                      \
    ((size) == 4    ? loop(__VA_ARGS__, 4)                                                                             \
     : (size) == 8  ? loop(__VA_ARGS__, 8)                                                                             \
     : (size) == 16 ? loop(__VA_ARGS__, 16)                                                                            \
     : (size) == 1  ? loop(__VA_ARGS__, 1)                                                                             \
     : (size) == 2  ? loop(__VA_ARGS__, 2)                                                                             \
                    : loop(__VA_ARGS__, size))

/* Gives the lanes that do not lie in whole pages. */
static uint64_t in_detailed_pages(const struct kiln_shadow *shadow, const struct kiln_spots *spots)
{
    uint64_t lanes = spots->lanes;
    if (!shadow->whole_pages)
        return lanes;
    if (spots->low / PAGE == (spots->high - 1) / PAGE)
        return is_in_whole_page(shadow, spots->low) ? 0 : lanes;
    for (uint64_t rest = lanes; rest; rest &= rest - 1) {
        size_t at = spots->start + spots->offsets[kiln_first_lane(rest)];
        if (is_in_whole_page(shadow, at) && is_in_whole_page(shadow, at + spots->size - 1))
            lanes &= ~(rest & -rest);
    }
    return lanes;
}

static bool are_all(const uint8_t *bytes, size_t size, uint8_t value)
{
    return *bytes == value && memcmp(bytes, bytes + 1, size - 1) == 0;
}

/* Local memory is usually filled and then read many times over, and those reads then cost nothing. */
static void extend_known_start(struct kiln_shadow *shadow)
{
    size_t at = shadow->known_start;
    while (at + SLACK <= shadow->cleared_known && are_known(shadow->known + at, SLACK))
        at += SLACK;
    while (at + SLACK > shadow->cleared_known && at < shadow->cleared_known && shadow->known[at] == UINT8_MAX)
        at++;
    shadow->known_start = at;
}

bool kiln_shadow_is_surely_known(struct kiln_shadow *shadow, size_t low, size_t high)
{
    if (shadow->pages)
        return is_all_known(shadow);
    if (high > shadow->known_start && shadow->known[shadow->known_start] == UINT8_MAX)
        extend_known_start(shadow);
    return high <= shadow->known_start ||
           (high - low <= SHORT_RANGE && are_all(shadow->known + low, high - low, UINT8_MAX));
}

uint64_t kiln_shadow_doubts(struct kiln_shadow *shadow, const struct kiln_spots *spots)
{
    if (kiln_shadow_is_surely_known(shadow, spots->low, spots->high))
        return 0;
    uint64_t lanes = in_detailed_pages(shadow, spots);
    if (lanes && spots->fills_range && are_all(shadow->known + spots->low, spots->high - spots->low, UINT8_MAX))
        return 0;
    return FOR_SIZE(spots->size, doubts_of_size, shadow->known + spots->start, spots->offsets, lanes);
}

uint64_t kiln_shadow_voids(const struct kiln_shadow *shadow, const struct kiln_spots *spots)
{
    uint64_t voids = 0;
    for (uint64_t rest = spots->lanes; rest; rest &= rest - 1) {
        size_t start = spots->start + spots->offsets[kiln_first_lane(rest)], end = start + spots->size;
        uint32_t known = end > shadow->size || is_in_whole_page(shadow, start) || is_in_whole_page(shadow, end - 1);
        for (uint32_t word; start < end; start += WORD, known |= word)
            memcpy(&word, shadow->known + start, WORD);
        voids |= known ? 0 : rest & -rest;
    }
    return voids;
}

void kiln_shadow_settle(struct kiln_shadow *shadow, const struct kiln_spots *spots)
{
    if (spots->high <= shadow->known_start || is_all_known(shadow))
        return;
    uint64_t lanes = in_detailed_pages(shadow, spots);
    if (lanes == spots->lanes && spots->fills_range)
        memset(shadow->known + spots->low, UINT8_MAX, spots->high - spots->low);
    else
        FOR_SIZE(spots->size, settle_of_size, shadow->known + spots->start, spots->offsets, lanes);
}

/* How much of a range lies in the page that it starts in. */
static size_t within_page(size_t start, size_t size)
{
    return KILN_MIN(size, PAGE - start % PAGE);
}

void kiln_shadow_settle_range(struct kiln_shadow *shadow, size_t start, size_t size)
{
    for (size_t part; size && !is_all_known(shadow); start += part, size -= part) {
        part = within_page(start, size);
        if (start % PAGE == 0 && (part == PAGE || start + part == shadow->size))
            shadow->whole_pages += atomic_exchange(&shadow->pages[start / PAGE], WHOLE) != WHOLE;
        else if (!is_in_whole_page(shadow, start))
            memset(shadow->known + start, UINT8_MAX, part);
    }
}

/* Whether the bytes, all of one page, are all as `known` has it. */
static bool are_alike(const struct kiln_shadow *shadow, size_t start, size_t size, uint8_t known)
{
    if (is_in_whole_page(shadow, start))
        return known == UINT8_MAX;
    return are_all(shadow->known + start, size, known);
}

static bool is_known_throughout(const struct kiln_shadow *shadow, size_t start, size_t size)
{
    for (size_t part; size; start += part, size -= part) {
        if (!are_alike(shadow, start, part = within_page(start, size), UINT8_MAX))
            return false;
    }
    return true;
}

static bool is_fresh(const struct kiln_shadow *shadow, size_t start, size_t size)
{
    return within_page(start, size) == size && shadow->pages[start / PAGE] == DETAILED &&
           are_alike(shadow, start, size, 0);
}

void kiln_shadow_copy(struct kiln_shadow *to, size_t to_start, struct kiln_shadow *from, size_t from_start, size_t size)
{
    for (size_t part; size; to_start += part, from_start += part, size -= part) {
        part = within_page(to_start, size);
        if (is_known_throughout(from, from_start, part)) {
            kiln_shadow_settle_range(to, to_start, part);
        } else if (!is_fresh(from, from_start, part) || !is_fresh(to, to_start, part)) {
            uint32_t piece = (to_start | from_start | part) % WORD ? 1 : WORD;
            for (size_t i = 0; i < part; i += piece)
                kiln_shadow_put(to, to_start + i, piece, kiln_shadow_get(from, from_start + i, piece),
                                kiln_shadow_origin(from, from_start + i));
        }
    }
}

static bool is_copied_gap(const struct kiln_shadow *shadow, size_t at)
{
    const struct kiln_origin *origin =
        kiln_shadow_get(shadow, at, 1) == UINT8_MAX ? kiln_shadow_origin(shadow, at) : NULL;
    return origin && origin->may_be_padding;
}

/* Padding ends at a multiple of some alignment, and is shorter than that. A byte that is set in part has bit fields. */
static bool looks_like_padding(const struct kiln_shadow *shadow, size_t at)
{
    const struct kiln_origin *origin = kiln_shadow_origin(shadow, at);
    if (origin->triple_bytes)
        return at % origin->triple_bytes >= origin->triple_bytes / 4 * 3;
    if (!is_copied_gap(shadow, at))
        return origin->may_be_padding;
    size_t start = at, end = at;
    while (start && at - start < LARGEST_ALIGNMENT && is_copied_gap(shadow, start - 1))
        start--;
    while (end - at < LARGEST_ALIGNMENT && is_copied_gap(shadow, end))
        end++;
    return end - start < KILN_MIN(end & -end, LARGEST_ALIGNMENT);
}

void kiln_shadow_report(const struct kiln_shadow *shadow, size_t start, size_t size)
{
    /* Values of a few origins often alternate, and one report of each is enough. */
    const struct kiln_origin *reported[16] = {0};
    size_t report_count = 0;
    for (size_t part; size; start += part, size -= part) {
        part = within_page(start, size);
        for (size_t at = start; at < start + part && shadow->pages[start / PAGE] == HAS_ORIGINS; at++) {
            const struct kiln_origin *origin = kiln_shadow_get(shadow, at, 1) ? kiln_shadow_origin(shadow, at) : NULL;
            for (size_t i = 0; origin && i < KILN_MIN(report_count, KILN_COUNT(reported)); i++)
                origin = origin == reported[i] ? NULL : origin;
            if (origin && !looks_like_padding(shadow, at))
                kiln_origin_report_result(reported[report_count++ % KILN_COUNT(reported)] = origin, at);
        }
    }
}
