/*
 * The hooks through which a dispatch is watched, as the sanitizer does it. Watched code is translated apart from the
 * rest, so a dispatch without a watcher pays nothing for them. A group's hooks all come on the thread that runs it.
 */
#pragma once

#include "emulator/wave.h"

struct kiln_block;
struct kiln_builder;
struct kiln_group;

enum kiln_memory { KILN_MEMORY_GLOBAL, KILN_MEMORY_LOCAL, KILN_MEMORY_PRIVATE };
enum kiln_direction { KILN_READS = 1, KILN_WRITES = 2, KILN_UPDATES = KILN_READS | KILN_WRITES };

/*
 * What some lanes of a wave are about to do to memory that exists. One instruction makes several of these if it has
 * two offsets, goes word by word (see translate/memory.c), filters texels, or has lanes in different mappings.
 */
struct kiln_lane_access {
    const struct kiln_step *step; /* with the instruction, and the registers that the data goes to or comes from */
    enum kiln_memory memory;
    enum kiln_direction direction; /* an atomic operation updates */
    uint32_t size;                 /* for each lane */
    uint64_t lanes;                /* never none */
    /* A lane's bytes begin `start + offsets[lane]` into the mapping, the group's LDS or its own private memory. */
    const struct kiln_emu_mapping *mapping; /* NULL unless the memory is global */
    uint64_t start;
    const uint32_t *offsets;
    const uint32_t *data; /* of a store: a row for each word */
    bool is_scalar;       /* `lanes` is 1 and stands for the wave. Only that lane has an offset. */
    bool is_texel;        /* the data is converted on its way */

    /* kiln_announce() sets these. */
    uint32_t lowest, highest; /* of the lanes' offsets */
    bool is_one_run;          /* the lanes are the first 32 or 64, and each one's bytes follow those of the last */
};

/* All are required. */
struct kiln_emu_watcher {
    /* Calls kiln_translate(), and may add KILN_WATCHER_STEPS around it. They serve every later watcher of the GPU. */
    void (*translate)(struct kiln_builder *builder, const struct kiln_instruction *instruction);
    /* Gives the notes of a block that has just been translated, in the code's memory; or NULL if there is none. */
    const void *(*study)(const struct kiln_builder *builder, const struct kiln_block *block);
    /* Runs each of its steps once. */
    void (*run_block)(struct kiln_wave *wave, const struct kiln_block *block);
    /* The waves are ready to run, and `group->watcher_memory` has `group_bytes`: zeros, or what a watcher left. */
    void (*start_group)(struct kiln_emu_watcher *watcher, struct kiln_group *group);
    /* All its waves have ended. A dispatch that fails leaves groups without this. */
    void (*end_group)(struct kiln_group *group);
    void (*access)(const struct kiln_wave *wave, const struct kiln_lane_access *access);
    /* True spares the wave a fault: the lane reads zeros, and writes nothing. */
    bool (*excuse)(const struct kiln_wave *wave, const struct kiln_step *step, unsigned lane,
                   struct kiln_bad_access access);
    size_t group_bytes;
};

enum { KILN_WATCHER_STEPS = 32 };

/* Of the first `count` lanes, or else of `lanes`. */
KILN_INLINE void kiln_survey_offsets(struct kiln_lane_access *access, uint64_t lanes, size_t count)
{
    uint32_t lowest = UINT32_MAX, highest = 0;
    for (size_t lane = 0; lane < count; lane++) {
        lowest = KILN_MIN(lowest, access->offsets[lane]);
        highest = KILN_MAX(highest, access->offsets[lane]);
    }
    for (; lanes; lanes &= lanes - 1) {
        lowest = KILN_MIN(lowest, access->offsets[kiln_first_lane(lanes)]);
        highest = KILN_MAX(highest, access->offsets[kiln_first_lane(lanes)]);
    }
    access->lowest = lowest;
    access->highest = highest;
    access->is_one_run = false;
    if (!count || highest - lowest != (count - 1) * access->size)
        return;

    uint32_t gaps = 0;
    for (uint32_t lane = 0; lane < count; lane++)
        gaps |= access->offsets[lane] ^ (lowest + lane * access->size);
    access->is_one_run = !gaps;
}

/* It is inline so that it has the widest vectors of the host, as its callers do. */
KILN_INLINE void kiln_announce(const struct kiln_wave *wave, struct kiln_lane_access *access)
{
    if (!access->lanes)
        return;
    if (access->lanes == UINT64_MAX)
        kiln_survey_offsets(access, 0, 64);
    else if (access->lanes == UINT32_MAX)
        kiln_survey_offsets(access, 0, 32);
    else
        kiln_survey_offsets(access, access->lanes, 0);
    wave->watcher->access(wave, access);
}

/* Faults the wave, unless its watcher has an excuse. */
bool kiln_wave_may_stray(struct kiln_wave *wave, const struct kiln_step *step, unsigned lane,
                         struct kiln_bad_access access);
