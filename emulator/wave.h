/* A wavefront's state, and the steps that translated code applies to it. */
#pragma once

#include <stdalign.h>

#include "emulator/bits.h"
#include "emulator/emulator.h"
#include "emulator/isa/instruction.h"
#include "emulator/space.h"

enum {
    KILN_LANES = 64,       /* of the widest wave */
    KILN_TEAM_LANES = 256, /* more, and a kernel's registers would not stay in the host's first cache */
    /* From a lane of one register to that of the next. The gap spreads one wave's rows over all the cache's sets. */
    KILN_ROW_STRIDE = KILN_TEAM_LANES + 16,
    KILN_MAX_STEPS_PER_INSTRUCTION = 128,
    /* Past the real registers lie the ones that the steps of one instruction pass values in. Few are ever touched. */
    KILN_TEMPORARY_ROWS = KILN_MAX_STEPS_PER_INSTRUCTION,
    KILN_TEMPORARY_SGPRS = 32,
    /* And past those, rows that last for one step. */
    KILN_FIRST_SPARE_ROW = KILN_VGPR_COUNT + KILN_TEMPORARY_ROWS,
    KILN_SPARE_ROWS = 24,
    KILN_ROW_COUNT = KILN_FIRST_SPARE_ROW + KILN_SPARE_ROWS,
};

/* The MODE register. */
enum {
    KILN_MODE_ROUND_32 = 0, /* the positions of four 2-bit fields */
    KILN_MODE_ROUND_16_64 = 2,
    KILN_MODE_DENORMALS_32 = 4,
    KILN_MODE_DENORMALS_16_64 = 6,
    KILN_MODE_DX10_CLAMP = 1 << 8,
    KILN_MODE_IEEE = 1 << 9,
    KILN_MODE_SATURATES_HALVES = 1 << 23, /* FP16_OVFL; conversions to FP8 and BF8 heed it too */
    KILN_MODE_INDEXING = 1 << 27,
};

/* A word for each lane of a wave. */
typedef uint32_t kiln_row[KILN_LANES];
/* One vector register of several waves, side by side. */
typedef uint32_t kiln_team_row[KILN_ROW_STRIDE];

enum kiln_wave_status {
    KILN_WAVE_RUNNING,
    KILN_WAVE_YIELDED,
    KILN_WAVE_AT_BARRIER,
    KILN_WAVE_ENDED,
    KILN_WAVE_FAULTED,
};

/*
 * Neighbouring waves that stand at one instruction form a team, and take each step together. That pays for finding the
 * step and its operands once, however narrow the waves are. The first wave stands for the team.
 */
struct kiln_wave {
    alignas(64) uint32_t sgprs[KILN_SGPR_COUNT + KILN_TEMPORARY_SGPRS];

    /* Every block and every start touches these, so they lie together. */
    uint64_t pc; /* while a block runs, already the address after it */
    uint32_t mode;
    bool scc;
    enum kiln_wave_status status;
    unsigned width;                 /* 32 or 64 */
    uint64_t all_lanes;             /* a bit for each of those */
    uint32_t lasting_state;         /* its part of a block's key that never changes: see translate/code.h */
    uint32_t team_size, team_lanes; /* if it is a team's first */
    uint32_t largest_team;          /* that it may lead */
    uint32_t group_waves;           /* how many its group has; they lie in one array */
    uint64_t barriers_signalled;
    struct kiln_emu_calls calls;

    kiln_team_row *rows; /* from this wave's first lane. What lies past its width belongs to the next wave. */
    uint64_t *most_barriers_signalled; /* by any of its group */
    const struct kiln_instruction *last_barrier;
    uint32_t index, slot; /* in the work-group, and among the dispatch's resident waves */
    char *lds;
    uint32_t lds_bytes;
    char *own_scratch; /* NULL if scratch is in the address space */
    const struct kiln_generation *generation;
    const struct kiln_emu_environment *environment;
    struct kiln_view *view;
    struct kiln_emu_fault *fault; /* its own */
    unsigned faulting_lane;
    struct kiln_emu_watcher *watcher;  /* the environment's */
    struct kiln_watched_wave *watched; /* whatever that keeps with the wave */
};

#define KILN_EACH_WAVE(wave, team)                                                                                     \
    for (struct kiln_wave *wave = (team), *team_end = wave + (team)->team_size; wave != team_end; wave++)

struct kiln_step;
typedef void kiln_step_function(struct kiln_wave *team, const struct kiln_step *step);

/*
 * One operation with its operands. Arithmetic on rows ignores EXEC and the mode, and writes every lane: the
 * translator adds steps where those matter. A fault does not cut a block short, but no later step touches memory.
 */
struct kiln_step {
    kiln_step_function *run;
    const uint32_t *constants[3]; /* each, unless NULL, stands for that source */
    uint16_t result, sources[3];  /* rows or SGPRs, as the operation has it */
    uint8_t mask_source, mask_result;
    uint8_t condition;
    enum kiln_type type; /* this and the next two are a memory access's */
    enum kiln_operation transfer;
    bool starts_instruction;
    int32_t offset;
    uint16_t span;                              /* how many steps it stands for: 1, unless it is fused */
    enum kiln_operation operation;              /* what `run` does */
    const struct kiln_instruction *instruction; /* for steps that may fault, need more of it, or are watched */
};

KILN_INLINE void kiln_lead(struct kiln_wave *wave, uint32_t team_size)
{
    wave->team_size = team_size;
    wave->team_lanes = team_size * wave->width;
}

KILN_INLINE const uint32_t *kiln_source_row(const struct kiln_wave *wave, const struct kiln_step *step, unsigned index)
{
    return step->constants[index] ? step->constants[index] : (const uint32_t *)(wave->rows + step->sources[index]);
}

KILN_INLINE const uint32_t *kiln_source_sgprs(const struct kiln_wave *wave, const struct kiln_step *step,
                                              unsigned index)
{
    return step->constants[index] ? step->constants[index] : wave->sgprs + step->sources[index];
}

KILN_INLINE uint32_t *kiln_result_row(struct kiln_wave *wave, const struct kiln_step *step)
{
    return (uint32_t *)(wave->rows + step->result);
}

KILN_INLINE uint64_t kiln_sgpr_pair(const struct kiln_wave *wave, unsigned first)
{
    return kiln_join(wave->sgprs[first], wave->sgprs[first + 1]);
}

KILN_INLINE uint64_t kiln_set_sgpr_pair(struct kiln_wave *wave, unsigned first, uint64_t value)
{
    __builtin_memcpy(&wave->sgprs[first], &value, sizeof value);
    return value;
}

/* A mask has a bit for each lane, and so takes one SGPR or two. */
KILN_INLINE uint64_t kiln_mask(const struct kiln_wave *wave, unsigned first)
{
    return wave->width == 32 ? wave->sgprs[first] : kiln_sgpr_pair(wave, first);
}

KILN_INLINE void kiln_set_mask(struct kiln_wave *wave, unsigned first, uint64_t lanes)
{
    if (wave->width == 32)
        wave->sgprs[first] = (uint32_t)lanes;
    else
        kiln_set_sgpr_pair(wave, first, lanes);
}

KILN_INLINE uint64_t kiln_exec(const struct kiln_wave *wave)
{
    return kiln_mask(wave, KILN_EXEC);
}

/* Lane 0 if there is none. */
KILN_INLINE unsigned kiln_first_lane(uint64_t lanes)
{
    return lanes ? (unsigned)__builtin_ctzll(lanes) : 0;
}

KILN_INLINE void kiln_observe(const struct kiln_wave *wave, uint64_t address, uint64_t size,
                              enum kiln_emu_access access)
{
    if (wave->environment->observe)
        wave->environment->observe(wave->environment->observer, address, size, access);
}

/* Both stop the wave, and do nothing if it has already faulted. `instruction` may be NULL. */
void kiln_wave_fault(struct kiln_wave *wave, const struct kiln_instruction *instruction, unsigned lane,
                     enum kiln_emu_fault_kind kind, const char *format, ...) KILN_PRINTF(5);

struct kiln_bad_access {
    enum kiln_emu_fault_kind kind;
    uint64_t address, size;
    bool is_write;
};
void kiln_wave_fault_at(struct kiln_wave *wave, const struct kiln_instruction *instruction, unsigned lane,
                        struct kiln_bad_access access);
