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
enum { QUARTER = 16, LARGEST_STORE = 16 };

struct launch_state {
    struct kiln_global_history history;
    struct kiln_releases releases;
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
    struct kiln_stamp stamp;            /* with lane 0 */
    struct kiln_horizon horizons[2];    /* of plain stores, and of all else */
    uint32_t lanes_per_byte;            /* times 2^16 */
    uint32_t last_reported;             /* the place of the other access */
    struct kiln_global_history *global; /* NULL for LDS */
    struct kiln_arena *arena;
    uint64_t base, page_number;
    struct kiln_page *page; /* locked, or NULL */
};

/* Neighbouring cells of one page. The first begins `skipped` bytes after the place of `lane`. */
struct cells {
    uint32_t first, count, lane, skipped;
    const char *values; /* if it is a store */
};

KILN_INLINE const struct kiln_horizon *horizon_of(const struct visit *visit, enum kiln_access_kind kind)
{
    return &visit->horizons[kind != KILN_PLAIN_STORE];
}

KILN_INLINE struct kiln_stamp stamp_at(const struct visit *visit, struct cells cells, uint32_t index, unsigned shift)
{
    struct kiln_stamp stamp = visit->stamp;
    stamp.where += cells.lane + ((cells.skipped + (index << shift)) * visit->lanes_per_byte >> 16);
    return stamp;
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
    visit->last_reported = earlier.stamp.where >> PLACE_SHIFT;

    struct kiln_watch *watch = visit->wave->watched->watch;
    struct party later = {own, visit->kind};
    bool leads = 1U << later.kind & LOADS;
    if (!((1U << later.kind | 1U << earlier.kind) & LOADS))
        leads = pc_of(watch, later) >= pc_of(watch, earlier);
    struct party first = leads ? later : earlier, second = leads ? earlier : later;
    struct kiln_finding finding = {.kind = KILN_FINDING_RACE,
                                   .pc = pc_of(watch, first),
                                   .related_pc = pc_of(watch, second),
                                   .wave = leads ? visit->wave : NULL};
    if (kiln_finding_repeats(&watch->reporter, &finding))
        return;

    const struct kiln_emu_mapping *mapping = visit->access->mapping;
    uint64_t address = visit->page_number * KILN_PAGE_BYTES + (cell << visit->page->shift);
    struct kiln_name memory = mapping ? kiln_name_mapping(watch, mapping) : (struct kiln_name){"local memory"};
    struct kiln_reason related;
    kiln_refuse(&related, "work-item %s %s it here", name_of(watch, second).text, verb_of(second));
    finding.related = related.text;
    kiln_finding_add(&watch->reporter, &finding,
                     "work-item %s %s byte %" PRIu64 " of %s, which %s %s %s, and nothing orders the two",
                     name_of(watch, first).text, verb_of(first), address - (mapping ? (uintptr_t)mapping->host : 0),
                     memory.text, name_of(watch, second).text, relation(watch, first, second), verb_of(second));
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
static void judge(struct visit *visit, struct cells cells, uint32_t index)
{
    const struct kiln_page *page = visit->page;
    uint32_t cell = cells.first + index;
    bool repeats_value = cells.values && page->values &&
                         memcmp(cells.values + (index << page->shift), page->values + (cell << page->shift),
                                (size_t)1 << page->shift) == 0;
    for (enum kiln_access_kind kind = 0; kind < KILN_ACCESS_KIND_COUNT; kind++) {
        bool is_store = 1U << kind & STORES;
        if (!(conflicts[visit->kind] >> kind & 1) || (is_store && !cells.values && is_settled(visit, kind, cell)))
            continue;
        for (unsigned which = 0; which < 2 && page->planes[kind][which]; which++) {
            struct kiln_stamp earlier = page->planes[kind][which][cell];
            if (kiln_comes_before(earlier, horizon_of(visit, kind)))
                continue;
            if (is_store && repeats_value)
                return;
            report(visit, stamp_at(visit, cells, index, page->shift), (struct party){earlier, kind}, cell);
        }
    }
}

KILN_INLINE bool all_come_before(const struct kiln_stamp *plane, struct cells cells, const struct kiln_horizon *horizon)
{
    for (uint32_t i = 0; i < cells.count; i++)
        if (!kiln_comes_before(plane[cells.first + i], horizon))
            return false;
    return true;
}

KILN_INLINE void check(struct visit *visit, struct cells cells)
{
    const struct kiln_page *page = visit->page;
    for (unsigned kinds = page->kinds & conflicts[visit->kind]; kinds; kinds &= kinds - 1) {
        enum kiln_access_kind kind = (enum kiln_access_kind)__builtin_ctz(kinds);
        struct kiln_stamp *const *planes = page->planes[kind];
        if (all_come_before(planes[0], cells, horizon_of(visit, kind)) &&
            (!planes[1] || all_come_before(planes[1], cells, horizon_of(visit, kind))))
            continue;
        for (uint32_t i = 0; i < cells.count; i++)
            judge(visit, cells, i);
        return;
    }
}

/*
 * A stamp replaces one that comes before it. Two that do not are enough to keep, if they are of two groups whenever
 * there were two: whoever comes next is a stranger to one of them.
 */
KILN_INLINE void record(struct visit *visit, struct cells cells)
{
    struct kiln_page *page = visit->page;
    if (!page->planes[visit->kind][0] && !kiln_page_add_plane(page, visit->arena, visit->kind, 0))
        return;
    const struct kiln_horizon horizon = *horizon_of(visit, visit->kind);
    struct kiln_stamp *first = page->planes[visit->kind][0], *second = page->planes[visit->kind][1];
    for (uint32_t i = 0, cell = cells.first, shift = page->shift; i < cells.count; i++, cell++) {
        if (kiln_comes_before(first[cell], &horizon)) {
            first[cell] = stamp_at(visit, cells, i, shift);
            if (cells.values && second && kiln_comes_before(second[cell], &horizon))
                second[cell] = (struct kiln_stamp){0};
            continue;
        }
        if (!second && !kiln_page_add_plane(page, visit->arena, visit->kind, 1))
            return;
        second = page->planes[visit->kind][1];
        uint32_t name = first[cell].who >> KILN_WAVE_BITS;
        if (kiln_comes_before(second[cell], &horizon)) {
            second[cell] = stamp_at(visit, cells, i, shift);
            continue;
        }
        if (name != horizon.name && name == second[cell].who >> KILN_WAVE_BITS)
            second[cell] = stamp_at(visit, cells, i, shift);
        if (cells.values)
            first[cell].where |= CROWDED;
    }
    if (cells.values)
        memcpy(page->values + (cells.first << page->shift), cells.values, cells.count << page->shift);
}

static void leave_page(const struct visit *visit)
{
    if (visit->global && visit->page)
        kiln_page_unlock(visit->page);
}

KILN_INLINE void turn_to_page(struct visit *visit, uint64_t number)
{
    leave_page(visit);
    const struct group_state *group = visit->wave->watched->group_state[KILN_DETECTOR_RACE];
    visit->page_number = number;
    visit->page =
        visit->global ? kiln_page_lock(visit->global, number * KILN_PAGE_BYTES) : &group->history.pages[number];
}

/* `count` lanes from `lane` on, whose bytes follow one another. */
KILN_INLINE void visit_run(struct visit *visit, uint32_t lane, uint32_t count, const char *values)
{
    uint32_t size = visit->access->size;
    uint64_t start = visit->base + visit->access->offsets[lane];
    unsigned shift = (unsigned)__builtin_ctzll(start | size | 1U << KILN_COARSEST_SHIFT);
    for (uint32_t done = 0, part; done < count * size; done += part) {
        uint32_t offset = (uint32_t)((start + done) % KILN_PAGE_BYTES);
        part = KILN_MIN(count * size - done, KILN_PAGE_BYTES - offset);
        if ((start + done) / KILN_PAGE_BYTES != visit->page_number)
            turn_to_page(visit, (start + done) / KILN_PAGE_BYTES);
        struct kiln_page *page = visit->page;
        if (!page || ((!page->kinds || page->shift > shift) && !kiln_page_refine(page, visit->arena, shift)))
            return;
        struct cells cells = {offset >> page->shift, part >> page->shift, lane, done,
                              values ? values + lane * size + done : NULL};
        check(visit, cells);
        record(visit, cells);
    }
}

KILN_INLINE bool have_stride(const uint32_t *offsets, uint32_t stride)
{
    if (offsets[QUARTER - 1] - offsets[0] != stride * (QUARTER - 1))
        return false;
    uint32_t differences = 0, expected = offsets[0];
    for (uint32_t i = 0; i < QUARTER; i++, expected += stride)
        differences |= offsets[i] ^ expected;
    return !differences;
}

/* Sixteen lanes are often a row of a work-group, and then tend to use one place, one run, or what the row before did.
 */
KILN_INLINE void visit_lanes(struct visit *visit, const char *values)
{
    const struct kiln_lane_access *access = visit->access;
    const uint32_t *offsets = access->offsets;
    for (uint64_t rest = access->lanes; rest;) {
        uint32_t lane = kiln_first_lane(rest), count = 1, passed = 1;
        bool follows_quarter = lane >= QUARTER && (uint16_t)(access->lanes >> (lane - QUARTER)) == UINT16_MAX;
        if (lane % QUARTER == 0 && (uint16_t)(rest >> lane) == UINT16_MAX) {
            if (!values && follows_quarter &&
                memcmp(offsets + lane, offsets + lane - QUARTER, QUARTER * sizeof *offsets) == 0) {
                count = 0;
                passed = QUARTER;
            } else if (have_stride(offsets + lane, access->size)) {
                count = passed = QUARTER;
            } else if (!values && have_stride(offsets + lane, 0)) {
                passed = QUARTER;
            }
        }
        if (count)
            visit_run(visit, lane, count, values);
        rest &= ~(((UINT64_C(1) << passed) - 1) << lane);
    }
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
    struct visit visit = {
        .wave = wave,
        .access = access,
        .kind = kind,
        .stamp = {group->order.name << KILN_WAVE_BITS | wave->index, order->clock,
                  (uint32_t)place << PLACE_SHIFT | (access->is_scalar ? kiln_first_lane(kiln_exec(wave)) : 0)},
        .horizons = {kiln_horizon_of(order, stage, kind == KILN_PLAIN_LOAD),
                     kiln_horizon_of(order, KILN_ISSUED, false)},
        .lanes_per_byte = access->is_scalar ? 0 : (1U << 16) / access->size + 1,
        .global = is_global ? &launch->history : NULL,
        .arena = is_global ? &launch->history.arena : &group->history.arena,
        .base = is_global ? (uintptr_t)access->mapping->watched->host + access->start : 0,
        .page_number = UINT64_MAX,
    };
    char room[KILN_LANES * LARGEST_STORE];
    if (1U << kind & STORES)
        visit_lanes(&visit, gather_values(wave, access, room));
    else
        visit_lanes(&visit, NULL);
    leave_page(&visit);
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
