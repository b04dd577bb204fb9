/* What a detector is, and what it is told. Each is one file, with a row in detectors.def. */
#pragma once

#include "amdgpu/clues.h"
#include "emulator/group.h"
#include "emulator/translate/builder.h"
#include "emulator/watcher.h"
#include "sanitizer/report.h"
#include "sanitizer/sanitizer.h"

enum kiln_detector_id {
#define DETECTOR(id, name) KILN_DETECTOR_##id,
#include "sanitizer/detectors.def"
#undef DETECTOR
    KILN_DETECTOR_COUNT
};

/* In this struct and the next two, each detector has one element of an array for its own use. */
struct kiln_watched_buffer {
    char *host;
    size_t size; /* as kernels may reach it */
    enum kiln_buffer_role role;
    void *state[KILN_DETECTOR_COUNT];
};

/* One launch while it runs. Its groups run on several threads, and other launches may run beside it. */
struct kiln_watch {
    struct kiln_emu_watcher watcher;
    const struct kiln_launch *launch;
    const struct kiln_target *target;
    uint64_t number;                     /* among the process's launches, from 1 */
    uint64_t global_offset[3];           /* of its work-items' ids */
    uint32_t wave_size, waves_per_group; /* at most */
    uint32_t lds_bytes;                  /* that a group can reach, which is more than the launch asked for */
    struct kiln_emu_environment *environment;
    struct kiln_reporter reporter;
    bool has_succeeded; /* for `end_launch` */

    /* Set by `start_launch`. */
    void *state[KILN_DETECTOR_COUNT];
    size_t group_bytes[KILN_DETECTOR_COUNT], wave_bytes[KILN_DETECTOR_COUNT];
    unsigned listeners[KILN_MEMORY_PRIVATE + 1]; /* for each memory, a bit for each detector: see kiln_watch_ignore() */
};

/* `wave->watched`. The states are as large as `start_launch` asked, and start a cache line. */
struct kiln_watched_wave {
    struct kiln_watch *watch;
    struct kiln_group *group;
    bool is_reused; /* its states are as a wave of this launch left them. Otherwise they begin with any content. */
    void *group_state[KILN_DETECTOR_COUNT], *state[KILN_DETECTOR_COUNT];
};

/* Only `is_wanted` is required. Those that give a bool give false when memory ran out, unless they say otherwise. */
struct kiln_detector {
    /* Asked once. Unless it says yes, no other hook is called. */
    bool (*is_wanted)(void);
    void (*stop)(void);
    unsigned clues; /* that it wants builds to leave */

    /* `remove_buffer` is called even if `add_buffer` failed or was not reached. The state is NULL then. */
    bool (*add_buffer)(struct kiln_watched_buffer *buffer);
    void (*remove_buffer)(struct kiln_watched_buffer *buffer);
    void (*note_move)(const struct kiln_buffer_move *move);

    /* The same holds for `end_launch`. It is also called after a fault. */
    bool (*start_launch)(struct kiln_watch *watch);
    void (*end_launch)(struct kiln_watch *watch);
    /* A wave starts with its group, and ends at its KILN_OP_S_END. */
    void (*start_group)(struct kiln_group *group);
    void (*end_group)(struct kiln_group *group);

    /*
     * An instruction is being translated, once for all launches. These may add steps with kiln_emit_call(), to run
     * before and after its own. Where the block ends, the wave's status may already have changed for the second.
     */
    void (*before)(struct kiln_builder *builder, const struct kiln_instruction *instruction);
    void (*after)(struct kiln_builder *builder, const struct kiln_instruction *instruction);

    /* As in struct kiln_emu_watcher. Each of the three hooks after it needs it, and is given the detector's notes. */
    const void *(*study)(const struct kiln_builder *builder, const struct kiln_block *block);
    void (*enter_block)(struct kiln_wave *wave, const void *notes);
    /* At most one detector has this, and then it is what runs the steps. */
    void (*run_block)(struct kiln_wave *wave, const struct kiln_block *block, const void *notes);
    void (*leave_block)(struct kiln_wave *wave, const void *notes);

    /*
     * As in struct kiln_emu_watcher, but `start` counts from that of the watched buffer, where a sub-buffer's mapping
     * may not begin. An excuse is for the detector that has made a finding of the access.
     */
    void (*access)(const struct kiln_wave *wave, const struct kiln_lane_access *access);
    bool (*excuse)(const struct kiln_wave *wave, const struct kiln_step *step, unsigned lane,
                   struct kiln_bad_access access);
};

#define DETECTOR(id, name) extern const struct kiln_detector kiln_detector_##name;
#include "sanitizer/detectors.def"
#undef DETECTOR

static inline struct kiln_watch *kiln_watch_of(const struct kiln_group *group)
{
    return group->waves[0].watched->watch;
}

/* For `start_launch`: the detector is not told of accesses to that memory. */
static inline void kiln_watch_ignore(struct kiln_watch *watch, enum kiln_detector_id detector, enum kiln_memory memory)
{
    watch->listeners[memory] &= ~(1U << detector);
}

static inline bool kiln_signals_barrier(const struct kiln_instruction *instruction)
{
    enum kiln_operation operation = instruction->opcode->operation;
    return operation == KILN_OP_S_BARRIER || operation == KILN_OP_S_SIGNAL_BARRIER ||
           operation == KILN_OP_S_SIGNAL_BARRIER_TESTED;
}

static inline enum kiln_clue kiln_clue_of(const struct kiln_instruction *instruction)
{
    const struct kiln_opcode *opcode = instruction->opcode;
    bool is_idle = opcode->operation == KILN_OP_NOTHING && opcode->immediate == KILN_IMMEDIATE_UNSIGNED;
    for (enum kiln_clue clue = KILN_CLUE_PLAIN; is_idle && clue < KILN_CLUE_COUNT; clue++)
        if ((uint32_t)instruction->offset == kiln_clue_operand(clue))
            return clue;
    return KILN_CLUE_NONE;
}
