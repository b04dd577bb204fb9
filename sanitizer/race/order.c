#include "sanitizer/race/order.h"

#include <string.h>

#include "emulator/isa/layout.h"
#include "os/memory.h"

enum { MAX_RELEASES = 1 << 24, FIRST_TIME = 1, WAVES_AT_ONCE = 4 };

#define FOR_EVER UINT32_MAX

bool kiln_releases_init(struct kiln_releases *releases, const struct kiln_watch *watch)
{
    const struct kiln_launch *launch = watch->launch;
    uint64_t count = watch->waves_per_group;
    for (unsigned axis = 0; axis < 3; axis++)
        count = KILN_MIN(count * KILN_DIVIDE_UP((uint64_t)launch->grid[axis], launch->group[axis]), MAX_RELEASES);
    *releases = (struct kiln_releases){kiln_pages_alloc((size_t)count * sizeof *releases->waves), (uint32_t)count,
                                       watch->waves_per_group};
    return releases->waves;
}

void kiln_releases_finish(struct kiln_releases *releases)
{
    kiln_pages_free(releases->waves, releases->count * sizeof *releases->waves);
}

void kiln_group_order_init(struct kiln_group_order *order, const struct kiln_group *group,
                           struct kiln_releases *releases)
{
    uint32_t rsrc1 = kiln_watch_of(group)->launch->kernel->descriptor.rsrc1;
    *order = (struct kiln_group_order){.releases = releases,
                                       .name = (uint32_t)(group->index % (UINT32_MAX >> KILN_WAVE_BITS)) + 1,
                                       .wave_count = group->wave_count,
                                       .spans_caches = group->waves->generation->has_wgp_mode &&
                                                       kiln_bits(rsrc1, KILN_RSRC1_WGP_MODE)};
}

void kiln_wave_order_init(struct kiln_wave_order *order, struct kiln_group_order *group, uint32_t index)
{
    memset(order, 0, offsetof(struct kiln_wave_order, known));
    order->group = group;
    order->index = index;
    order->clock = FIRST_TIME;
    for (uint32_t first = 0; first < group->wave_count; first += WAVES_AT_ONCE) {
        static const uint32_t times[WAVES_AT_ONCE] = {FIRST_TIME, FIRST_TIME, FIRST_TIME, FIRST_TIME};
        memcpy(&order->visible[first], times, sizeof times);
        for (unsigned stage = 0; stage < KILN_STAGE_COUNT; stage++)
            memcpy(&order->known.at[stage][first], times, sizeof times);
    }
    order->visible[index] = FOR_EVER;
    for (unsigned stage = 0; stage < KILN_STAGE_COUNT; stage++)
        order->known.at[stage][index] = FOR_EVER;
}

/* The inner loop has a fixed length, so that it becomes vector code. */
static void learn(struct kiln_times *restrict known, const struct kiln_times *restrict times, size_t wave_count)
{
    for (size_t first = 0; first < wave_count; first += WAVES_AT_ONCE) {
        for (size_t stage = 0; stage < KILN_STAGE_COUNT; stage++) {
            for (size_t i = 0; i < WAVES_AT_ONCE; i++)
                known->at[stage][first + i] = KILN_MAX(known->at[stage][first + i], times->at[stage][first + i]);
        }
    }
}

/* Only the first wave to pass a barrier has anything to do here. */
static void consider_era(const struct kiln_wave_order *wave)
{
    struct kiln_group_order *group = wave->group;
    if (wave->barriers_awaited <= group->barriers_passed)
        return;
    group->barriers_passed = wave->barriers_awaited;
    group->has_order_in_era = (group->resting | group->ended) != kiln_field(UINT32_MAX, 0, group->wave_count);
    group->era += !group->has_order_in_era;
    group->resting = 0;
}

void kiln_order_pass_barrier(struct kiln_wave_order *wave)
{
    consider_era(wave);
    learn(&wave->known, wave->awaited, wave->group->wave_count);
    wave->awaited = NULL;
}

static uint32_t time_reached(const struct kiln_wave_order *wave, enum kiln_stage stage)
{
    return wave->is_storing[stage] ? wave->stored[stage] : wave->clock;
}

/* Waves that share a cache see each other's global stores in the order of their issue. */
static void tell_group(struct kiln_wave_order *wave, struct kiln_times *times)
{
    wave->clock++;
    times->at[KILN_ISSUED][wave->index] = wave->clock;
    times->at[KILN_STORED_LOCALLY][wave->index] = time_reached(wave, KILN_STORED_LOCALLY);
    times->at[KILN_STORED_GLOBALLY][wave->index] =
        wave->group->spans_caches ? time_reached(wave, KILN_STORED_GLOBALLY) : wave->clock;
}

static void raise_to(atomic_uint *place, uint32_t time)
{
    if (atomic_load_explicit(place, memory_order_relaxed) < time)
        atomic_store_explicit(place, time, memory_order_release);
}

/* What the wave knows of the rest of its group is released with its own. */
static void tell_launch(const struct kiln_wave_order *wave)
{
    const struct kiln_group_order *group = wave->group;
    for (uint32_t i = 0; i < group->wave_count; i++) {
        struct kiln_release *release = kiln_release_of(group->releases, group->name, i);
        bool is_own = i == wave->index;
        raise_to(&release->issued, is_own ? wave->clock : wave->known.at[KILN_ISSUED][i]);
        raise_to(&release->stored,
                 is_own ? time_reached(wave, KILN_STORED_GLOBALLY) : wave->known.at[KILN_STORED_GLOBALLY][i]);
    }
}

void kiln_order_release(struct kiln_wave_order *wave, enum kiln_memory memory)
{
    tell_group(wave, &wave->group->released);
    if (memory == KILN_MEMORY_GLOBAL)
        tell_launch(wave);
    else /* LDS does one wave's accesses in turn */
        wave->group->released.at[KILN_STORED_LOCALLY][wave->index] = wave->clock;
}

void kiln_order_observe(struct kiln_wave_order *wave, enum kiln_memory memory)
{
    learn(&wave->known, &wave->group->released, wave->group->wave_count);
    wave->group->has_order_in_era = true;
    wave->group->has_observed |= memory == KILN_MEMORY_GLOBAL;
}

static struct kiln_wave_order *order_of(const struct kiln_wave *wave)
{
    return wave->watched->state[KILN_DETECTOR_RACE];
}

static void signal_barrier(struct kiln_wave *wave, const struct kiln_step *step)
{
    (void)step;
    struct kiln_wave_order *order = order_of(wave);
    kiln_order_catch_up(order);
    order->barriers_signalled++;
    order->escapes_barrier = order->is_storing[KILN_STORED_LOCALLY];
    tell_group(order, &order->group->barriers[order->barriers_signalled % 2]);
}

static void await_barrier(struct kiln_wave *wave, const struct kiln_step *step)
{
    if (step->instruction->opcode->operation == KILN_OP_S_BARRIER)
        signal_barrier(wave, step);
    struct kiln_wave_order *order = order_of(wave);
    order->barriers_awaited = order->barriers_signalled;
    order->awaited = &order->group->barriers[order->barriers_awaited % 2];
    if (!order->escapes_barrier && order->barriers_awaited > order->group->barriers_passed)
        order->group->resting |= 1U << order->index;
}

/* To the barrier that the others may still reach, it is as if the wave had. */
static void end_wave(struct kiln_wave *wave, const struct kiln_step *step)
{
    (void)step;
    struct kiln_wave_order *order = order_of(wave);
    consider_era(order);
    if (order->barriers_awaited == order->barriers_signalled)
        order->group->ended |= 1U << order->index;
    for (unsigned stage = 0; stage < KILN_STAGE_COUNT; stage++)
        order->group->barriers[(order->barriers_signalled + 1) % 2].at[stage][order->index] = FOR_EVER;
}

static void finish_stores(struct kiln_wave *wave, const struct kiln_step *step)
{
    struct kiln_wave_order *order = order_of(wave);
    for (unsigned stage = KILN_STORED_LOCALLY; stage < KILN_STAGE_COUNT; stage++)
        order->is_storing[stage] &= !(step->condition >> stage & 1);
}

static void invalidate(struct kiln_wave *wave, const struct kiln_step *step)
{
    struct kiln_wave_order *order = order_of(wave);
    kiln_order_catch_up(order);
    memcpy(order->visible, order->known.at[KILN_STORED_GLOBALLY], sizeof order->visible);
    order->group->has_acquired |= step->condition == KILN_INVALIDATES_DEVICE && order->group->has_observed;
}

/* A bit for each stage that all stores have reached after the instruction. */
static unsigned stages_awaited(const struct kiln_instruction *instruction)
{
    enum { COUNT_MASK = 63, SECOND_COUNT = 8 };
    const struct kiln_layout *layout = instruction->layout;
    unsigned bits = (unsigned)instruction->offset, awaits = instruction->opcode->awaits;
    bool for_local = awaits & KILN_AWAITS_LDS && !(bits & COUNT_MASK);
    bool for_global =
        awaits & KILN_AWAITS_STORES && !((awaits & KILN_AWAITS_LDS ? bits >> SECOND_COUNT : bits) & COUNT_MASK);
    if (instruction->opcode->immediate == KILN_IMMEDIATE_COUNTERS) {
        for_local = !kiln_part_of(bits, layout->counters.scalar);
        for_global = !layout->counts_stores_apart && !kiln_vector_count(layout, bits);
    }
    return (unsigned)for_local << KILN_STORED_LOCALLY | (unsigned)for_global << KILN_STORED_GLOBALLY;
}

static enum kiln_invalidation invalidation_of(const struct kiln_instruction *instruction)
{
    if (instruction->opcode->invalidates != KILN_INVALIDATES_ITS_SCOPE)
        return instruction->opcode->invalidates;
    return instruction->dlc || instruction->scope >= KILN_SCOPE_DEVICE ? KILN_INVALIDATES_DEVICE
                                                                       : KILN_INVALIDATES_GROUP;
}

void kiln_order_follow(struct kiln_builder *builder, const struct kiln_instruction *instruction)
{
    enum kiln_operation operation = instruction->opcode->operation;
    if (operation == KILN_OP_S_BARRIER || operation == KILN_OP_S_AWAIT_BARRIER)
        kiln_emit_call(builder, await_barrier);
    else if (kiln_signals_barrier(instruction))
        kiln_emit_call(builder, signal_barrier);
    else if (operation == KILN_OP_S_END)
        kiln_emit_call(builder, end_wave);
    else if (instruction->opcode->invalidates)
        kiln_emit_call(builder, invalidate)->condition = (uint8_t)invalidation_of(instruction);
    else if (stages_awaited(instruction))
        kiln_emit_call(builder, finish_stores)->condition = (uint8_t)stages_awaited(instruction);
}
