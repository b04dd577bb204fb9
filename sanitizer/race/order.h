/*
 * Which accesses of other waves come before a wave's next one, by the memory model in LLVM's "User Guide for AMDGPU
 * Backend". Each wave has a clock, which ticks wherever its accesses so far may become known to others.
 *
 * Barriers are followed exactly. Atomic operations are followed without their addresses: one that gives a value learns
 * of all that any other has released so far. That can hide a race, but never makes one up.
 */
#pragma once

#include "sanitizer/detector.h"

/* A plain store is known to others only once the wave has waited for it. Any other access needs only to be issued. */
enum kiln_stage { KILN_ISSUED, KILN_STORED_LOCALLY, KILN_STORED_GLOBALLY, KILN_STAGE_COUNT };

/* For each stage and each wave of a group: the time on that wave's clock before which all has reached the stage. */
struct kiln_times {
    uint32_t at[KILN_STAGE_COUNT][KILN_MAX_GROUP_WAVES];
};

/* For each wave of a launch, what it has released to other groups. Beyond a limit waves share an element. */
struct kiln_releases {
    struct kiln_release {
        atomic_uint issued, stored;
    } *waves;
    uint32_t count, waves_per_group;
};

struct kiln_group_order {
    struct kiln_releases *releases;
    uint32_t name; /* see kiln_stamp */
    uint32_t wave_count;
    bool spans_caches;             /* its waves may run on two compute units */
    bool has_observed;             /* some atomic operation has given it a value from global memory */
    bool has_acquired;             /* and its caches have been invalidated since */
    struct kiln_times barriers[2]; /* by the parity of their numbers, as a wave may be one ahead of another */
    struct kiln_times released;

    /* A barrier begins a new era if it puts all that the group has done to LDS before all that it will do. */
    uint64_t era;
    bool has_order_in_era;    /* some wave may know of what another has done in it */
    uint64_t barriers_passed; /* by the foremost wave */
    uint32_t resting, ended;  /* a bit for each wave. The first are at the next barrier, with nothing that it misses. */
};

struct kiln_wave_order {
    struct kiln_group_order *group;
    uint32_t index, clock;
    uint64_t barriers_signalled, barriers_awaited;
    bool escapes_barrier; /* some access to LDS is not ordered by the one that it last signalled */
    bool is_storing[KILN_STAGE_COUNT];
    uint32_t stored[KILN_STAGE_COUNT]; /* while it is, the time before which its stores have ended */
    const struct kiln_times *awaited;  /* a barrier's, once it has waited there and until it next needs to know */
    struct kiln_times known;
    uint32_t visible[KILN_MAX_GROUP_WAVES]; /* the global stores that it knew of when it last invalidated its cache */
};

/* An access as the history keeps it. All zero is none, and comes before everything. */
struct kiln_stamp {
    uint32_t who; /* the group's name, which is its number plus one, above the wave's index */
    uint32_t when;
    uint32_t where; /* the lane, then whether more waves stored that value than have stamps, and then the place */
};

enum { KILN_STAMP_LANES = KILN_LANES - 1, KILN_STAMP_CROWDED = KILN_LANES, KILN_STAMP_PLACE_SHIFT = 7 };

enum { KILN_WAVE_BITS = 5 };
_Static_assert(KILN_MAX_GROUP_WAVES == 1 << KILN_WAVE_BITS, "a stamp has room for a wave's index");

/* How far a wave knows of one kind of access. */
struct kiln_horizon {
    const uint32_t *own_group;
    uint32_t name;
    bool needs_stores;
    const struct kiln_releases *others; /* NULL if it knows nothing of other groups */
};

KILN_INLINE struct kiln_release *kiln_release_of(const struct kiln_releases *releases, uint32_t name, uint32_t wave)
{
    return &releases->waves[((name - 1) * releases->waves_per_group + wave) % releases->count];
}

KILN_INLINE bool kiln_comes_before_in_group(struct kiln_stamp stamp, const struct kiln_horizon *horizon)
{
    return stamp.when < horizon->own_group[stamp.who % KILN_MAX_GROUP_WAVES];
}

KILN_INLINE bool kiln_comes_before(struct kiln_stamp stamp, const struct kiln_horizon *horizon)
{
    uint32_t name = stamp.who >> KILN_WAVE_BITS, wave = stamp.who % KILN_MAX_GROUP_WAVES;
    if (name == horizon->name || !name)
        return kiln_comes_before_in_group(stamp, horizon);
    if (!horizon->others)
        return false;
    struct kiln_release *release = kiln_release_of(horizon->others, name, wave);
    return stamp.when <
           atomic_load_explicit(horizon->needs_stores ? &release->stored : &release->issued, memory_order_acquire);
}

/* `is_cached` is for a plain load, which may find old data in a cache. */
KILN_INLINE struct kiln_horizon kiln_horizon_of(const struct kiln_wave_order *wave, enum kiln_stage stage,
                                                bool is_cached)
{
    const struct kiln_group_order *group = wave->group;
    bool needs_stores = stage == KILN_STORED_GLOBALLY;
    is_cached &= needs_stores;
    return (struct kiln_horizon){is_cached && group->spans_caches ? wave->visible : wave->known.at[stage], group->name,
                                 needs_stores,
                                 (is_cached ? group->has_acquired : group->has_observed) ? group->releases : NULL};
}

/* False if memory ran out. */
bool kiln_releases_init(struct kiln_releases *releases, const struct kiln_watch *watch);
void kiln_releases_finish(struct kiln_releases *releases);
void kiln_group_order_init(struct kiln_group_order *order, const struct kiln_group *group,
                           struct kiln_releases *releases);
void kiln_wave_order_init(struct kiln_wave_order *order, struct kiln_group_order *group, uint32_t index);

void kiln_order_pass_barrier(struct kiln_wave_order *wave);
KILN_INLINE void kiln_order_catch_up(struct kiln_wave_order *wave)
{
    if (wave->awaited)
        kiln_order_pass_barrier(wave);
}

/* Due before the wave's clock and horizons are asked for. `stage` is that of a store to the same memory. */
KILN_INLINE void kiln_order_begin_access(struct kiln_wave_order *wave, enum kiln_stage stage, bool is_plain_store)
{
    kiln_order_catch_up(wave);
    wave->escapes_barrier |= stage == KILN_STORED_LOCALLY;
    if (is_plain_store && !wave->is_storing[stage]) {
        wave->stored[stage] = ++wave->clock;
        wave->is_storing[stage] = true;
    }
}

/* For an atomic operation, once it has been stamped. */
void kiln_order_release(struct kiln_wave_order *wave, enum kiln_memory memory);
void kiln_order_observe(struct kiln_wave_order *wave, enum kiln_memory memory);

/* Adds the steps that follow a barrier, a wait or a fence. Each wave's state must begin with its kiln_wave_order. */
void kiln_order_follow(struct kiln_builder *builder, const struct kiln_instruction *instruction);
