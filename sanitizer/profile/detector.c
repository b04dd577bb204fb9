/* Counts what each instruction of a launch does. */
#include <stdlib.h>
#include <string.h>

#include "base/settings.h"
#include "sanitizer/profile/banks.h"
#include "sanitizer/profile/totals.h"

enum { SELF = KILN_DETECTOR_PROFILE };

/* A running group has one to itself, and then leaves it to the next. */
struct tally {
    struct tally *next, *next_free;
    struct kiln_sheet sheet;

    /* A wave's access may be told in parts, which count each cache line once between them. */
    const struct kiln_instruction *accessing;
    size_t line_count;
    uint64_t lines[2 * KILN_LANES];
};

struct launch_state {
    struct kiln_mutex lock;
    struct tally *tallies, *free_tallies;
    uint64_t wave_count;
    bool failed;
};

struct notes {
    size_t count;
    struct note {
        uint64_t pc;
        enum kiln_count kind;
        bool has_lanes;
    } instructions[];
};

static bool is_wanted(void)
{
    return kiln_setting_value(KILN_SETTING_EMU_PROFILE);
}

static enum kiln_count kind_of(const struct kiln_opcode *opcode)
{
    enum kiln_operation operation = opcode->operation;
    if (operation == KILN_OP_NOTHING || operation == KILN_OP_FENCE || operation == KILN_OP_S_SIGNAL_BARRIER ||
        operation == KILN_OP_S_SIGNAL_BARRIER_TESTED)
        return KILN_COUNT_OTHER;
    if (opcode->immediate == KILN_IMMEDIATE_TARGET || operation == KILN_OP_S_JUMP || operation == KILN_OP_S_CALL)
        return KILN_COUNT_BRANCH;
    switch (opcode->encoding) {
    case KILN_SOPP:
        return KILN_COUNT_OTHER;
    case KILN_SMEM:
        return KILN_COUNT_SCALAR_MEMORY;
    case KILN_VALU:
    case KILN_VOPD:
        return KILN_COUNT_VECTOR_ALU;
    case KILN_DS:
        return KILN_COUNT_LDS;
    default:
        return kiln_encoding_is_scalar(opcode->encoding) ? KILN_COUNT_SCALAR_ALU : KILN_COUNT_VECTOR_MEMORY;
    }
}

static const void *study(const struct kiln_builder *builder, const struct kiln_block *block)
{
    (void)block;
    struct notes *notes =
        kiln_code_alloc(builder->code, sizeof *notes + builder->instruction_count * sizeof(struct note));
    if (!notes)
        return NULL;
    notes->count = builder->instruction_count;
    for (size_t i = 0; i < notes->count; i++) {
        enum kiln_count kind = kind_of(builder->instructions[i]->opcode);
        bool has_lanes = kind == KILN_COUNT_VECTOR_ALU || kind == KILN_COUNT_VECTOR_MEMORY || kind == KILN_COUNT_LDS;
        notes->instructions[i] = (struct note){builder->instructions[i]->pc, kind, has_lanes};
    }
    return notes;
}

/* NULL if memory ran out. */
static struct tally **tally_of(const struct kiln_wave *wave)
{
    return wave->watched->group_state[SELF];
}

/* No vector instruction of a block follows a change of EXEC. */
static void enter_block(struct kiln_wave *wave, const void *block_notes)
{
    const struct notes *notes = block_notes;
    struct tally *tally = *tally_of(wave);
    if (!tally)
        return;
    tally->accessing = NULL;
    uint64_t active = (uint64_t)__builtin_popcountll(kiln_exec(wave));
    for (const struct note *note = notes->instructions; note < notes->instructions + notes->count; note++) {
        uint64_t *counts = kiln_sheet_at(&tally->sheet, note->pc)->of;
        counts[KILN_COUNT_INSTRUCTIONS]++;
        counts[note->kind]++;
        counts[KILN_COUNT_LANES] += note->has_lanes ? wave->width : 0;
        counts[KILN_COUNT_ACTIVE_LANES] += note->has_lanes ? active : 0;
    }
}

static bool is_new_line(struct tally *tally, uint64_t line)
{
    for (size_t i = tally->line_count; i--;) {
        if (tally->lines[i] == line)
            return false;
    }
    if (tally->line_count < KILN_COUNT(tally->lines))
        tally->lines[tally->line_count++] = line;
    return true;
}

static void count_lines(struct tally *tally, const struct kiln_wave *wave, const struct kiln_lane_access *access,
                        uint64_t *counts)
{
    if (!tally->accessing || tally->accessing->pc != access->step->instruction->pc) {
        tally->accessing = access->step->instruction;
        tally->line_count = 0;
        counts[KILN_COUNT_GLOBAL_ACCESSES]++;
    }
    /* The host's address tells buffers apart, and lies in its page as the GPU's does. */
    uint64_t start = (uintptr_t)access->mapping->watched->host + access->start;
    int shift = __builtin_ctz(kiln_vector_line_bytes(wave->generation));
    for (uint64_t lanes = access->lanes; lanes; lanes &= lanes - 1) {
        uint64_t first = start + access->offsets[kiln_first_lane(lanes)];
        for (uint64_t line = first >> shift; line <= (first + access->size - 1) >> shift; line++)
            counts[KILN_COUNT_CACHE_LINES] += is_new_line(tally, line);
    }
}

/* Scalar loads have a cache of their own, and a GPU lays images out in tiles, which the emulator does not. */
static void count_access(const struct kiln_wave *wave, const struct kiln_lane_access *access)
{
    struct tally *tally = *tally_of(wave);
    if (!tally || access->is_scalar || access->is_texel)
        return;
    uint64_t *counts = kiln_sheet_at(&tally->sheet, access->step->instruction->pc)->of;
    uint64_t bytes = (uint64_t)__builtin_popcountll(access->lanes) * access->size;
    if (access->memory == KILN_MEMORY_LOCAL) {
        counts[KILN_COUNT_LDS_BANK_CONFLICTS] += kiln_bank_conflicts(wave, access);
    } else if (access->memory == KILN_MEMORY_PRIVATE) {
        counts[KILN_COUNT_SCRATCH_BYTES_READ] += access->direction & KILN_READS ? bytes : 0;
        counts[KILN_COUNT_SCRATCH_BYTES_WRITTEN] += access->direction & KILN_WRITES ? bytes : 0;
    } else {
        counts[KILN_COUNT_GLOBAL_BYTES] += bytes;
        count_lines(tally, wave, access, counts);
    }
}

static void start_group(struct kiln_group *group)
{
    struct launch_state *state = kiln_watch_of(group)->state[SELF];
    kiln_mutex_lock(&state->lock);
    struct tally *tally = state->free_tallies;
    if (tally) {
        state->free_tallies = tally->next_free;
    } else if ((tally = calloc(1, sizeof *tally))) {
        tally->next = state->tallies;
        state->tallies = tally;
    }
    state->failed |= !tally;
    state->wave_count += group->wave_count;
    kiln_mutex_unlock(&state->lock);
    *tally_of(group->waves) = tally;
}

static void end_group(struct kiln_group *group)
{
    struct launch_state *state = kiln_watch_of(group)->state[SELF];
    struct tally *tally = *tally_of(group->waves);
    if (!tally)
        return;
    kiln_mutex_lock(&state->lock);
    tally->next_free = state->free_tallies;
    state->free_tallies = tally;
    kiln_mutex_unlock(&state->lock);
}

static bool start_launch(struct kiln_watch *watch)
{
    watch->group_bytes[SELF] = sizeof(struct tally *);
    return (watch->state[SELF] = calloc(1, sizeof(struct launch_state)));
}

static void end_launch(struct kiln_watch *watch)
{
    struct launch_state *state = watch->state[SELF];
    if (!state)
        return;
    struct kiln_sheet sum = {.failed = state->failed};
    for (struct tally *tally; (tally = state->tallies); free(tally)) {
        state->tallies = tally->next;
        for (size_t i = 0; i < tally->sheet.capacity; i++) {
            const struct kiln_sheet_row *row = &tally->sheet.rows[i];
            if (row->key)
                kiln_counts_add(kiln_sheet_at(&sum, row->key), &row->counts);
        }
        sum.failed |= tally->sheet.failed;
        kiln_sheet_finish(&tally->sheet);
    }
    kiln_totals_add(watch->launch, watch->target, &sum, state->wave_count);
    kiln_sheet_finish(&sum);
    free(state);
}

const struct kiln_detector kiln_detector_profile = {
    .is_wanted = is_wanted,
    .stop = kiln_totals_free,
    .start_launch = start_launch,
    .end_launch = end_launch,
    .start_group = start_group,
    .end_group = end_group,
    .study = study,
    .enter_block = enter_block,
    .access = count_access,
};
