/*
 * Finds races: two waves use the same bytes, one of them writes, and nothing orders the two. Each access is compared
 * with the history of its bytes and then added to it, so the order in which the waves happened to run does not matter.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sanitizer/names.h"
#include "sanitizer/race/history.h"
#include "sanitizer/race/spare_words.h"

#define BIT(kind) (1U << KILN_##kind)
#define STORES (BIT(PLAIN_STORE) | BIT(VOLATILE_STORE))
#define LOADS (BIT(PLAIN_LOAD) | BIT(COHERENT_LOAD))

/*
 * Two idioms that OpenCL C 1.2 has no other words for are let through: a plain load gives the first guess for a
 * compare-and-swap, and a volatile store raises a flag or frees a lock.
 */
static const uint8_t conflicts[KILN_ACCESS_KIND_COUNT] = {
    [KILN_PLAIN_STORE] = STORES | LOADS | BIT(ATOMIC_CHANGE) | BIT(ATOMIC_EXCHANGE),
    [KILN_VOLATILE_STORE] = STORES | BIT(PLAIN_LOAD) | BIT(ATOMIC_CHANGE),
    [KILN_ATOMIC_CHANGE] = STORES | BIT(PLAIN_LOAD),
    [KILN_ATOMIC_EXCHANGE] = BIT(PLAIN_STORE),
    [KILN_PLAIN_LOAD] = STORES | BIT(ATOMIC_CHANGE),
    [KILN_COHERENT_LOAD] = BIT(PLAIN_STORE),
};

/* A stamp's `where` has the lane, then whether more waves stored that value than have stamps, and then the place. */
enum { LANE_MASK = KILN_LANES - 1, CROWDED = KILN_LANES, PLACE_SHIFT = 7 };
enum { QUARTER = 16, LARGEST_ACCESS = 16 }; /* of one lane. A scalar load has more, and one lane. */

struct launch_state {
    struct kiln_global_history history;
    struct kiln_releases releases;
    struct kiln_spare_words spare_words;
    bool is_one_wave;
    bool may_hide_atomics; /* a store with neither a clue nor a scope may still be atomic */
    /* The buffers whose loads need no stamps. A store to one, past a cast, ends that. */
    size_t constant_count;
    const void *_Atomic constants[]; /* as the host sees them */
};

struct group_state {
    struct kiln_group_order order;
    struct kiln_local_history history;
    alignas(64) char memory[];
};

struct wave_state {
    struct kiln_wave_order order;
    enum kiln_clue clue;
};

/* One access on its way through the history. */
struct visit {
    const struct kiln_wave *wave;
    const struct kiln_lane_access *access;
    enum kiln_access_kind kind;
    struct kiln_stamp stamp;         /* with lane 0 */
    struct kiln_horizon horizons[2]; /* of plain stores, and of all else */
    const char *values;              /* what its lanes store, one after another; or NULL */
    uint32_t last_reported;          /* the place of the other access */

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
    return &visit->horizons[kind != KILN_PLAIN_STORE];
}

KILN_INLINE struct kiln_stamp with_lane(struct kiln_stamp stamp, struct touch touch)
{
    stamp.where += touch.lane;
    return stamp;
}

KILN_INLINE const char *value_of(const struct visit *visit, struct touch touch)
{
    return visit->values + touch.lane * visit->access->size + touch.byte;
}

struct party {
    struct kiln_stamp stamp;
    enum kiln_access_kind kind;
};

static uint64_t pc_of(const struct kiln_watch *watch, struct party party)
{
    return watch->launch->module->base + (uint64_t)(party.stamp.where >> PLACE_SHIFT) * 4;
}

static uint32_t item_of(const struct kiln_watch *watch, struct party party)
{
    return party.stamp.who % KILN_MAX_GROUP_WAVES * watch->wave_size + (party.stamp.where & LANE_MASK);
}

static struct kiln_name name_of(const struct kiln_watch *watch, struct party party)
{
    return kiln_name_item_at(watch, (party.stamp.who >> KILN_WAVE_BITS) - 1, item_of(watch, party));
}

static const char *verb_of(struct party party)
{
    return 1U << party.kind & LOADS ? "read" : 1U << party.kind & STORES ? "wrote" : "atomically changed";
}

static const char *relation(const struct kiln_watch *watch, struct party one, struct party other)
{
    if (one.stamp.who >> KILN_WAVE_BITS != other.stamp.who >> KILN_WAVE_BITS)
        return "of another group";
    return item_of(watch, one) / 64 == item_of(watch, other) / 64 ? "of another 32-wide wave" : "of another wave";
}

/* The finding stands at the load if there is one, or else at the later instruction, whichever of the two ran first. */
static void report(struct visit *visit, struct kiln_stamp own, struct party earlier, uint32_t cell)
{
    if (visit->last_reported == earlier.stamp.where >> PLACE_SHIFT)
        return;
    struct kiln_watch *watch = visit->wave->watched->watch;
    struct launch_state *launch = watch->state[KILN_DETECTOR_RACE];
    struct party later = {own, visit->kind};
    bool leads = 1U << later.kind & LOADS;
    if (!((1U << later.kind | 1U << earlier.kind) & LOADS))
        leads = pc_of(watch, later) >= pc_of(watch, earlier);
    struct party first = leads ? later : earlier, second = leads ? earlier : later;
    uint64_t address = visit->page_start + (cell << visit->page->shift);
    if (1U << first.kind & LOADS &&
        kiln_is_spare(&launch->spare_words, watch, pc_of(watch, first), address, 1U << visit->page->shift))
        return;
    visit->last_reported = earlier.stamp.where >> PLACE_SHIFT;

    struct kiln_finding finding = {.kind = KILN_FINDING_RACE,
                                   .pc = pc_of(watch, first),
                                   .related_pc = pc_of(watch, second),
                                   .wave = leads ? visit->wave : NULL};
    if (kiln_finding_repeats(&watch->reporter, &finding))
        return;

    const struct kiln_emu_mapping *mapping = visit->access->mapping;
    struct kiln_name memory = mapping ? kiln_name_mapping(watch, mapping) : (struct kiln_name){"local memory"};
    struct kiln_reason related;
    kiln_refuse(&related, "work-item %s %s it here", name_of(watch, second).text, verb_of(second));
    finding.related = related.text;
    kiln_finding_add(&watch->reporter, &finding,
                     "work-item %s %s byte %" PRIu64 " of %s, which %s %s %s, and nothing orders the two%s",
                     name_of(watch, first).text, verb_of(first), address - (mapping ? (uintptr_t)mapping->host : 0),
                     memory.text, name_of(watch, second).text, relation(watch, first, second), verb_of(second),
                     launch->may_hide_atomics ? " (unless atomics do, which this binary may not show)" : "");
}

/* Several waves have stored one value. A wave that is among them, or knows of one, gets that whatever the order. */
static bool is_settled(const struct visit *visit, enum kiln_access_kind kind, uint32_t cell)
{
    struct kiln_stamp *const *planes = visit->page->planes[kind];
    return planes[1] && planes[1][cell].who &&
           (planes[0][cell].where & CROWDED || kiln_comes_before(planes[0][cell], horizon_of(visit, kind)) ||
            kiln_comes_before(planes[1][cell], horizon_of(visit, kind)));
}

/* Reports what the access conflicts with in one cell, unless it makes no difference which came first. */
static void judge(struct visit *visit, struct touch touch)
{
    const struct kiln_page *page = visit->page;
    uint32_t cell = touch.cell;
    bool repeats_value =
        visit->values && page->values &&
        memcmp(value_of(visit, touch), page->values + (cell << page->shift), (size_t)1 << page->shift) == 0;
    for (enum kiln_access_kind kind = 0; kind < KILN_ACCESS_KIND_COUNT; kind++) {
        bool is_store = 1U << kind & STORES;
        if (!(conflicts[visit->kind] >> kind & 1) || (is_store && !visit->values && is_settled(visit, kind, cell)))
            continue;
        for (unsigned which = 0; which < 2 && page->planes[kind][which]; which++) {
            struct kiln_stamp earlier = page->planes[kind][which][cell];
            if (kiln_comes_before(earlier, horizon_of(visit, kind)))
                continue;
            if (is_store && repeats_value)
                return;
            report(visit, with_lane(visit->stamp, touch), (struct party){earlier, kind}, cell);
        }
    }
}

/* `is_local` is a constant from here on, so that LDS gets loops without branches. */
KILN_INLINE bool comes_before(struct kiln_stamp stamp, const struct kiln_horizon *horizon, bool is_local)
{
    return is_local ? kiln_comes_before_in_group(stamp, horizon) : kiln_comes_before(stamp, horizon);
}

KILN_INLINE void check(struct visit *visit, bool is_local)
{
    const struct kiln_page *page = visit->page;
    const struct touch *end = visit->touches + visit->count;
    bool is_ordered = true;
    for (unsigned kinds = page->kinds & conflicts[visit->kind]; kinds; kinds &= kinds - 1) {
        enum kiln_access_kind kind = (enum kiln_access_kind)__builtin_ctz(kinds);
        const struct kiln_horizon horizon = *horizon_of(visit, kind);
        for (unsigned which = 0; which < 2 && page->planes[kind][which]; which++) {
            const struct kiln_stamp *plane = page->planes[kind][which];
            for (const struct touch *touch = visit->touches; touch < end; touch++)
                is_ordered &= comes_before(plane[touch->cell], &horizon, is_local);
        }
    }
    for (const struct touch *touch = visit->touches; !is_ordered && touch < end; touch++)
        judge(visit, *touch);
}

/*
 * A stamp replaces one that comes before it. Two that do not are enough to keep, if they are of two groups whenever
 * there were two: whoever comes next is a stranger to one of them.
 */
KILN_INLINE void record(struct visit *visit, bool is_local)
{
    struct kiln_stamp **planes = visit->page->planes[visit->kind];
    if (!planes[0] && !kiln_page_add_plane(visit->page, visit->arena, visit->kind, 0))
        return;
    const struct kiln_horizon horizon = *horizon_of(visit, visit->kind);
    const struct kiln_stamp own = visit->stamp;
    const struct touch *touch = visit->touches, *end = touch + visit->count;
    for (; !planes[1] && touch < end && comes_before(planes[0][touch->cell], &horizon, is_local); touch++)
        planes[0][touch->cell] = with_lane(own, *touch);
    if (touch == end || (!planes[1] && !kiln_page_add_plane(visit->page, visit->arena, visit->kind, 1)))
        return;

    for (struct kiln_stamp unwanted; touch < end; touch++) {
        struct kiln_stamp *first = &planes[0][touch->cell], *second = &planes[1][touch->cell];
        bool frees_first = comes_before(*first, &horizon, is_local),
             frees_second = comes_before(*second, &horizon, is_local);
        uint32_t name = first->who >> KILN_WAVE_BITS;
        bool adds_group = !is_local && name != horizon.name && name == second->who >> KILN_WAVE_BITS;
        if (visit->values && frees_first && frees_second)
            *second = (struct kiln_stamp){0};
        else if (visit->values && !frees_first && !frees_second)
            first->where |= CROWDED;
        struct kiln_stamp *const places[] = {&unwanted, first, second, first};
        *places[frees_first | (frees_second | adds_group) << 1] = with_lane(own, *touch);
    }
}

static void keep_values(const struct visit *visit)
{
    char *kept = visit->page->values;
    size_t size = (size_t)1 << visit->page->shift;
    for (const struct touch *touch = visit->touches; kept && touch < visit->touches + visit->count; touch++) {
        if (size == sizeof(uint32_t))
            memcpy(kept + touch->cell * size, value_of(visit, *touch), sizeof(uint32_t));
        else
            memcpy(kept + touch->cell * size, value_of(visit, *touch), size);
    }
}

KILN_INLINE void finish_page(struct visit *visit, bool is_local)
{
    check(visit, is_local);
    record(visit, is_local);
    if (visit->values)
        keep_values(visit);
}

KILN_INLINE bool are_equal(const uint32_t *offsets, const uint32_t *others, size_t step)
{
    uint32_t differences = 0;
    if (offsets[QUARTER - 1] != others[(QUARTER - 1) * step])
        return false;
    for (size_t i = 0; i < QUARTER; i++)
        differences |= offsets[i] ^ others[i * step];
    return !differences;
}

/* Sixteen lanes are often a row of a work-group, and then tend to load from one place, or what the row before did. */
static uint64_t without_repeats(const struct kiln_lane_access *access)
{
    uint64_t lanes = access->lanes, quarter = UINT16_MAX;
    for (const uint32_t *offsets = access->offsets; quarter; quarter <<= QUARTER, offsets += QUARTER) {
        if (~access->lanes & quarter)
            continue;
        if (quarter != UINT16_MAX && !(~access->lanes & quarter >> QUARTER) && are_equal(offsets, offsets - QUARTER, 1))
            lanes &= ~quarter;
        else if (are_equal(offsets, offsets, 0))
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

static void visit_local(struct visit *visit, uint64_t lanes)
{
    const struct kiln_lane_access *access = visit->access;
    kiln_page_refine(visit->page, visit->arena, shift_for(access, 0));
    struct touch *next = visit->touches;
    for (uint32_t byte = 0, shift = visit->page->shift; byte < access->size; byte += 1U << shift) {
        for (uint64_t rest = lanes; rest; rest &= rest - 1) {
            unsigned lane = kiln_first_lane(rest);
            *next++ = (struct touch){(access->offsets[lane] + byte) >> shift, (uint16_t)lane, (uint16_t)byte};
        }
    }
    visit->count = (uint32_t)(next - visit->touches);
    finish_page(visit, true);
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

static void visit_global(struct visit *visit, uint64_t lanes, struct kiln_global_history *history)
{
    const struct kiln_lane_access *access = visit->access;
    uint64_t base = (uintptr_t)access->mapping->watched->host + access->start;
    unsigned shift = shift_for(access, base), page_shift = 0;
    for (; lanes; lanes &= lanes - 1) {
        unsigned lane = kiln_first_lane(lanes);
        for (uint32_t byte = 0; byte < access->size; byte += 1U << page_shift) {
            uint64_t address = base + access->offsets[lane] + byte;
            if (address - visit->page_start >= KILN_PAGE_BYTES) {
                leave_global_page(visit);
                visit->page_start = address - address % KILN_PAGE_BYTES;
                visit->page = kiln_page_lock(history, address);
                if (!visit->page || !kiln_page_refine(visit->page, visit->arena, shift)) {
                    leave_global_page(visit);
                    return;
                }
                page_shift = visit->page->shift;
            }
            visit->touches[visit->count++] =
                (struct touch){(uint32_t)(address % KILN_PAGE_BYTES) >> page_shift, (uint16_t)lane, (uint16_t)byte};
        }
    }
    leave_global_page(visit);
}

/* Gives what the lanes store, one after another. */
static const char *gather_values(const struct kiln_wave *wave, const struct kiln_lane_access *access, char *room)
{
    if (access->size == sizeof(uint32_t))
        return (const char *)access->data;
    for (uint32_t at = 0; at < access->size; at += sizeof(uint32_t)) {
        const uint32_t *row = access->data + at / sizeof(uint32_t) * KILN_LANES;
        for (uint32_t lane = 0; lane < wave->width; lane++) /* a short one's other bytes are overwritten in turn */
            memcpy(room + lane * access->size + at, &row[lane], sizeof *row);
    }
    return room;
}

static enum kiln_access_kind kind_of(const struct kiln_lane_access *access, enum kiln_clue clue, bool may_hide_atomics)
{
    const struct kiln_instruction *instruction = access->step->instruction;
    enum kiln_operation transfer = access->step->transfer;
    bool is_global = access->memory == KILN_MEMORY_GLOBAL && !access->is_texel;
    bool has_scope = is_global && (instruction->scope || ((instruction->glc || instruction->dlc) && !instruction->slc));
    if (access->direction == KILN_READS)
        return has_scope || clue == KILN_CLUE_ATOMIC ? KILN_COHERENT_LOAD : KILN_PLAIN_LOAD;
    if (access->direction == KILN_UPDATES)
        return transfer == KILN_OP_ATOMIC_SWAP || transfer == KILN_OP_ATOMIC_COMPARE_SWAP ||
                       transfer == KILN_OP_ATOMIC_COMPARE_SWAP_FLOAT
                   ? KILN_ATOMIC_EXCHANGE
                   : KILN_ATOMIC_CHANGE;
    if (clue == KILN_CLUE_ATOMIC || (has_scope && may_hide_atomics))
        return KILN_ATOMIC_CHANGE;
    return clue == KILN_CLUE_VOLATILE || has_scope || (is_global && may_hide_atomics) ? KILN_VOLATILE_STORE
                                                                                      : KILN_PLAIN_STORE;
}

static bool needs_stamps(struct launch_state *launch, const struct kiln_wave *wave,
                         const struct kiln_lane_access *access)
{
    if (access->memory == KILN_MEMORY_LOCAL)
        return wave->watched->group->wave_count > 1;
    const struct kiln_watched_buffer *buffer = access->mapping->watched;
    if (buffer->role == KILN_BUFFER_INTERNAL)
        return false;
    if (buffer->role == KILN_BUFFER_PROGRAM)
        return wave->watched->watch->launch->module->object->variable_bytes;
    for (size_t i = 0; i < launch->constant_count; i++) {
        if (atomic_load_explicit(&launch->constants[i], memory_order_relaxed) != buffer->host)
            continue;
        if (access->direction == KILN_READS)
            return false;
        launch->constants[i] = NULL;
    }
    return true;
}

static void stamp(struct launch_state *launch, const struct kiln_wave *wave, const struct kiln_lane_access *access,
                  enum kiln_access_kind kind)
{
    struct group_state *group = wave->watched->group_state[KILN_DETECTOR_RACE];
    struct kiln_wave_order *order = wave->watched->state[KILN_DETECTOR_RACE];
    bool is_global = access->memory == KILN_MEMORY_GLOBAL;
    enum kiln_stage stage = is_global ? KILN_STORED_GLOBALLY : KILN_STORED_LOCALLY;
    if (kind == KILN_PLAIN_STORE)
        kiln_order_begin_store(order, stage);

    uint64_t place = (access->step->instruction->pc - wave->watched->watch->launch->module->base) / 4;
    char room[KILN_LANES * LARGEST_ACCESS];
    struct touch touches[KILN_LANES * LARGEST_ACCESS];
    struct visit visit; /* an initialiser would zero it first, which takes as long as a short visit */
    visit.wave = wave;
    visit.access = access;
    visit.kind = kind;
    visit.stamp = (struct kiln_stamp){group->order.name << KILN_WAVE_BITS | wave->index, order->clock,
                                      (uint32_t)place << PLACE_SHIFT |
                                          (access->is_scalar ? kiln_first_lane(kiln_exec(wave)) : 0)};
    visit.horizons[0] = kiln_horizon_of(order, stage, kind == KILN_PLAIN_LOAD);
    visit.horizons[1] = kiln_horizon_of(order, KILN_ISSUED, false);
    visit.values = 1U << kind & STORES ? gather_values(wave, access, room) : NULL;
    visit.arena = is_global ? &launch->history.arena : &group->history.arena;
    visit.page = is_global ? NULL : &group->history.page;
    visit.page_start = visit.count = visit.last_reported = 0;
    visit.touches = touches;
    uint64_t lanes = visit.values ? access->lanes : without_repeats(access);
    if (is_global)
        visit_global(&visit, lanes, &launch->history);
    else
        visit_local(&visit, lanes);
}

static void follow_access(const struct kiln_wave *wave, const struct kiln_lane_access *access)
{
    struct launch_state *launch = wave->watched->watch->state[KILN_DETECTOR_RACE];
    struct wave_state *state = wave->watched->state[KILN_DETECTOR_RACE];
    if (access->memory == KILN_MEMORY_PRIVATE || launch->is_one_wave || !needs_stamps(launch, wave, access))
        return;
    enum kiln_access_kind kind = kind_of(access, state->clue, launch->may_hide_atomics);
    kiln_order_catch_up(&state->order);
    stamp(launch, wave, access, kind);

    if (kind == KILN_COHERENT_LOAD || (access->direction == KILN_UPDATES && access->step->instruction->result.kind))
        kiln_order_observe(&state->order, access->memory);
    if (kind != KILN_PLAIN_STORE && access->direction & KILN_WRITES)
        kiln_order_release(&state->order, access->memory);
}

static void follow_clue(struct kiln_wave *wave, const struct kiln_step *step)
{
    struct wave_state *state = wave->watched->state[KILN_DETECTOR_RACE];
    state->clue = kiln_clue_of(step->instruction);
}

static void before(struct kiln_builder *builder, const struct kiln_instruction *instruction)
{
    enum kiln_clue clue = kiln_clue_of(instruction);
    if (clue >= KILN_CLUE_PLAIN && clue <= KILN_CLUE_ATOMIC)
        kiln_emit_call(builder, follow_clue);
    kiln_order_follow(builder, instruction);
}

static uint32_t lds_bytes_of(const struct kiln_watch *watch)
{
    return KILN_ROUND_UP(KILN_MIN(watch->launch->lds_bytes, KILN_MAX_LDS_BYTES),
                         watch->target->generation->lds_granule);
}

static void start_group(struct kiln_group *group)
{
    const struct kiln_watch *watch = kiln_watch_of(group);
    struct launch_state *launch = watch->state[KILN_DETECTOR_RACE];
    struct group_state *state = group->waves->watched->group_state[KILN_DETECTOR_RACE];
    kiln_group_order_init(&state->order, group, &launch->releases);
    kiln_local_history_init(&state->history, state->memory, lds_bytes_of(watch));
    for (uint32_t i = 0; i < group->wave_count; i++) {
        struct wave_state *wave = group->waves[i].watched->state[KILN_DETECTOR_RACE];
        kiln_wave_order_init(&wave->order, &state->order, i);
        wave->clue = KILN_CLUE_PLAIN;
    }
}

/* Whether the kernel has no way to write that memory but a cast. */
static bool is_constant(const struct kiln_launch *launch, const struct kiln_alloc *alloc)
{
    for (uint32_t i = 0; i < launch->kernel->visible_count; i++) {
        const struct kiln_argument_info *argument = &launch->kernel->arguments[i];
        bool only_reads = launch->grants[i].forbids_writes || argument->space == KILN_SPACE_CONSTANT ||
                          (argument->kind == KILN_ARGUMENT_IMAGE ? argument->access == KILN_ACCESS_READ
                                                                 : argument->is_const && !argument->is_volatile);
        if (launch->grants[i].alloc == alloc && !only_reads)
            return false;
    }
    return true;
}

static bool start_launch(struct kiln_watch *watch)
{
    const struct kiln_launch *launch = watch->launch;
    struct launch_state *state = calloc(1, sizeof *state + launch->kernel->visible_count * sizeof *state->constants);
    if (!(watch->state[KILN_DETECTOR_RACE] = state) || !kiln_releases_init(&state->releases, watch))
        return false;
    state->is_one_wave = state->releases.count == 1;
    state->may_hide_atomics = launch->kernel->language[0] != 1 && !launch->module->object->has_clues;
    for (uint32_t i = 0; launch->grants && i < launch->kernel->visible_count; i++)
        if (launch->grants[i].alloc && is_constant(launch, launch->grants[i].alloc))
            state->constants[state->constant_count++] = launch->grants[i].alloc->host;

    watch->group_bytes[KILN_DETECTOR_RACE] = sizeof(struct group_state) + kiln_local_history_bytes(lds_bytes_of(watch));
    watch->wave_bytes[KILN_DETECTOR_RACE] = sizeof(struct wave_state);
    return true;
}

static void end_launch(struct kiln_watch *watch)
{
    struct launch_state *state = watch->state[KILN_DETECTOR_RACE];
    if (!state)
        return;
    if (state->history.arena.has_failed)
        kiln_finding_add(&watch->reporter, &(struct kiln_finding){.kind = KILN_FINDING_RACE},
                         "the host ran out of memory, so a launch was only partly checked for races");
    kiln_arena_finish(&state->history.arena);
    kiln_releases_finish(&state->releases);
    free(state);
}

static bool is_wanted(void)
{
    return kiln_sanitizer_wants(KILN_FINDING_RACE);
}

const struct kiln_detector kiln_detector_race = {.is_wanted = is_wanted,
                                                 .clues = KILN_CLUES_OF_ORDER,
                                                 .stop = kiln_arena_free_spares,
                                                 .start_launch = start_launch,
                                                 .end_launch = end_launch,
                                                 .start_group = start_group,
                                                 .before = before,
                                                 .access = follow_access};
