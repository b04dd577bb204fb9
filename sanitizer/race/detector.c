/*
 * Finds races: two waves use the same bytes, one of them writes, and nothing orders the two. Each access is compared
 * with the history of its bytes and then added to it, so the order in which the waves happened to run does not matter.
 */
#include <stdlib.h>
#include <string.h>

#include "sanitizer/race/backlog.h"
#include "sanitizer/race/kept_words.h"
#include "sanitizer/race/verdict.h"

struct launch_state {
    struct kiln_race_case race_case;
    struct kiln_global_history history;
    struct kiln_releases releases;
    bool is_one_wave;
    /* The buffers whose loads need no stamps. A store to one, past a cast, ends that. */
    size_t constant_count;
    const void *_Atomic constants[]; /* as the host sees them */
};

struct group_state {
    struct kiln_group_order order;
    struct kiln_local_history history;
    struct kiln_backlog backlog;
    alignas(64) char memory[];
};

struct wave_state {
    struct kiln_wave_order order;
    enum kiln_clue clue;
};

static const uint32_t *row_of(const struct kiln_lane_access *store, uint32_t word)
{
    return store->data + word * KILN_ROW_STRIDE;
}

/* Gives what the lanes store, one after another. */
static const char *gather_values(const struct kiln_wave *wave, const struct kiln_lane_access *access, char *room)
{
    if (access->size == sizeof(uint32_t))
        return (const char *)access->data;
    for (uint32_t at = 0; at < access->size; at += sizeof(uint32_t)) {
        const uint32_t *row = row_of(access, at / sizeof(uint32_t));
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

/* Whether another wave could do anything to that memory that conflicts with the access. */
static bool is_shared_by_waves(struct launch_state *launch, const struct kiln_wave *wave,
                               const struct kiln_lane_access *access)
{
    if (access->memory == KILN_MEMORY_LOCAL)
        return wave->watched->group->wave_count > 1;
    if (launch->is_one_wave)
        return false;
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

static enum kiln_stage stage_of(const struct kiln_lane_access *access)
{
    return access->memory == KILN_MEMORY_GLOBAL ? KILN_STORED_GLOBALLY : KILN_STORED_LOCALLY;
}

static struct kiln_stamp stamp_of(const struct kiln_wave *wave, const struct kiln_wave_order *order,
                                  const struct kiln_lane_access *access)
{
    uint32_t place = (uint32_t)((access->step->instruction->pc - wave->watched->watch->launch->module->base) / 4);
    uint32_t lane = access->is_scalar ? kiln_first_lane(kiln_exec(wave)) : 0;
    return (struct kiln_stamp){order->group->name << KILN_WAVE_BITS | wave->index, order->clock,
                               place << KILN_STAMP_PLACE_SHIFT | lane};
}

static void visit(struct launch_state *launch, const struct kiln_wave_order *order, const struct kiln_visitor *visitor)
{
    struct group_state *group = visitor->wave->watched->group_state[KILN_DETECTOR_RACE];
    bool is_local = visitor->access->memory == KILN_MEMORY_LOCAL;
    if (is_local && kiln_backlog_take(&group->backlog, &group->history, &group->order, visitor))
        return;
    struct kiln_horizons horizons = {
        kiln_horizon_of(order, stage_of(visitor->access), visitor->kind == KILN_PLAIN_LOAD),
        kiln_horizon_of(order, KILN_ISSUED, false)};
    if (is_local)
        kiln_visit_local(&group->history, visitor, &horizons);
    else
        kiln_visit_global(&launch->history, visitor, &horizons);
}

static void follow_access(const struct kiln_wave *wave, const struct kiln_lane_access *access)
{
    struct launch_state *launch = wave->watched->watch->state[KILN_DETECTOR_RACE];
    struct wave_state *state = wave->watched->state[KILN_DETECTOR_RACE];
    bool is_shared = is_shared_by_waves(launch, wave, access);
    if (!is_shared && access->direction != KILN_WRITES)
        return;
    enum kiln_access_kind kind = kind_of(access, state->clue, launch->race_case.may_hide_atomics);
    if (is_shared)
        kiln_order_begin_access(&state->order, stage_of(access), kind == KILN_PLAIN_STORE);

    char room[KILN_LANES * KILN_LARGEST_ACCESS];
    const struct kiln_visitor visitor = {wave, access, kind, stamp_of(wave, &state->order, access),
                                         1U << kind & KILN_STORES ? gather_values(wave, access, room) : NULL};
    if (kind == KILN_PLAIN_STORE && !launch->race_case.may_hide_atomics && !access->is_one_run)
        kiln_compare_lanes(&visitor);
    if (!is_shared)
        return;

    visit(launch, &state->order, &visitor);
    if (kind == KILN_COHERENT_LOAD || (access->direction == KILN_UPDATES && access->step->instruction->result.kind))
        kiln_order_observe(&state->order, access->memory);
    if (kind != KILN_PLAIN_STORE && access->direction & KILN_WRITES)
        kiln_order_release(&state->order, access->memory);
}

static void follow_word(const struct kiln_wave *wave, struct kiln_lane_access access, uint32_t word)
{
    kiln_row offsets;
    uint32_t start = word * sizeof(uint32_t);
    for (uint32_t lane = 0; lane < wave->width; lane++)
        offsets[lane] = access.offsets[lane] + start;
    access.size = sizeof(uint32_t);
    access.offsets = offsets;
    access.is_one_run = false;
    access.lowest += start;
    access.highest += start;
    access.data = row_of(&access, word);
    follow_access(wave, &access);
}

/* A store that puts some words back counts as one store for each of the others. */
static void watch_access(const struct kiln_wave *wave, const struct kiln_lane_access *access)
{
    const struct wave_state *state = wave->watched->state[KILN_DETECTOR_RACE];
    unsigned kept = access->direction == KILN_WRITES && state->clue == KILN_CLUE_PLAIN ? access->step->condition : 0;
    if (!kept) {
        follow_access(wave, access);
        return;
    }
    for (uint32_t word = 0; word < access->size / sizeof(uint32_t); word++) {
        if (!(kept >> word & 1))
            follow_word(wave, *access, word);
    }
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

static void start_group(struct kiln_group *group)
{
    const struct kiln_watch *watch = kiln_watch_of(group);
    struct launch_state *launch = watch->state[KILN_DETECTOR_RACE];
    struct group_state *state = group->waves->watched->group_state[KILN_DETECTOR_RACE];
    kiln_group_order_init(&state->order, group, &launch->releases);
    kiln_local_history_init(&state->history, state->memory, watch->lds_bytes);
    kiln_backlog_init(&state->backlog, watch->lds_bytes);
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
    state->race_case.may_hide_atomics = launch->kernel->language[0] != 1 && !launch->module->object->has_clues;
    for (uint32_t i = 0; launch->grants && i < launch->kernel->visible_count; i++)
        if (launch->grants[i].alloc && is_constant(launch, launch->grants[i].alloc))
            state->constants[state->constant_count++] = launch->grants[i].alloc->host;

    kiln_watch_ignore(watch, KILN_DETECTOR_RACE, KILN_MEMORY_PRIVATE);
    watch->group_bytes[KILN_DETECTOR_RACE] = sizeof(struct group_state) + kiln_local_history_bytes(watch->lds_bytes);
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
                                                 .after = kiln_mark_kept_words,
                                                 .access = watch_access};
