/* Operations in which lanes see each other. Most that have a row as their result write all of it, to a temporary. */
#include <string.h>

#include "emulator/operations/steps.h"

enum { NO_LANE = -1, ROW = 16 };

static bool is_active(const struct kiln_wave *wave, unsigned lane)
{
    return kiln_exec(wave) >> lane & 1;
}

static void read_lane(struct kiln_wave *wave, const struct kiln_step *step)
{
    wave->sgprs[step->result] = kiln_source_row(wave, step, 0)[*kiln_source_sgprs(wave, step, 1) & (wave->width - 1)];
}

static void read_first_lane(struct kiln_wave *wave, const struct kiln_step *step)
{
    wave->sgprs[step->result] = kiln_source_row(wave, step, 0)[kiln_first_lane(kiln_exec(wave))];
}

static void write_lane(struct kiln_wave *wave, const struct kiln_step *step)
{
    kiln_result_row(wave, step)[*kiln_source_sgprs(wave, step, 1) & (wave->width - 1)] =
        *kiln_source_sgprs(wave, step, 0);
}

/* M0 is added to a VGPR's number. One that goes past the last becomes v0. */
static uint32_t *relative_row(struct kiln_wave *wave, unsigned first)
{
    uint32_t number = first + wave->sgprs[KILN_M0];
    return wave->rows[number < KILN_FIRST_AGPR ? number : 0];
}

static void read_relative(struct kiln_wave *wave, const struct kiln_step *step)
{
    memcpy(kiln_result_row(wave, step), relative_row(wave, step->sources[0]), wave->width * sizeof(uint32_t));
}

static void write_relative(struct kiln_wave *wave, const struct kiln_step *step)
{
    uint32_t *out = relative_row(wave, step->result);
    for (uint64_t lanes = kiln_exec(wave); lanes; lanes &= lanes - 1)
        out[kiln_first_lane(lanes)] = kiln_source_row(wave, step, 0)[kiln_first_lane(lanes)];
}

static int within_quad(int lane, unsigned selectors)
{
    return (lane & ~3) | (int)(selectors >> 2 * (lane & 3) & 3);
}

static int dpp_source(enum kiln_dpp_pattern pattern, unsigned control, int lane)
{
    int place = lane % ROW, row_start = lane - place, distance = (int)control % ROW;
    switch (pattern) {
    case KILN_DPP_QUAD_PERMUTE:
        return within_quad(lane, control);
    case KILN_DPP_OCTET_PERMUTE:
        return (lane & ~7) | (int)(control >> 3 * (lane & 7) & 7);
    case KILN_DPP_ROW_SHARE:
        return row_start + distance;
    case KILN_DPP_ROW_XOR:
        return lane ^ distance;
    case KILN_DPP_ROW_SHIFT_LEFT:
        return place + distance < ROW ? lane + distance : NO_LANE;
    case KILN_DPP_ROW_SHIFT_RIGHT:
        return place >= distance ? lane - distance : NO_LANE;
    case KILN_DPP_ROW_ROTATE_RIGHT:
        return row_start + (place + ROW - distance) % ROW;
    case KILN_DPP_WAVE_SHIFT_LEFT:
        return lane + 1 < KILN_LANES ? lane + 1 : NO_LANE;
    case KILN_DPP_WAVE_ROTATE_LEFT:
        return (lane + 1) % KILN_LANES;
    case KILN_DPP_WAVE_SHIFT_RIGHT:
        return lane ? lane - 1 : NO_LANE;
    case KILN_DPP_WAVE_ROTATE_RIGHT:
        return (lane + KILN_LANES - 1) % KILN_LANES;
    case KILN_DPP_ROW_MIRROR:
        return lane ^ 15;
    case KILN_DPP_ROW_HALF_MIRROR:
        return lane ^ 7;
    case KILN_DPP_BROADCAST_15:
        return row_start ? row_start - 1 : NO_LANE;
    default:
        return lane >= 32 ? 31 : NO_LANE;
    }
}

/* Gives the lane's bit of the mask that says where the instruction may write. */
static uint64_t fetch(struct kiln_wave *wave, const struct kiln_step *step, const struct kiln_dpp *dpp, unsigned lane,
                      int source)
{
    bool exists = source != NO_LANE && (dpp->fetches_inactive || is_active(wave, (unsigned)source));
    kiln_result_row(wave, step)[lane] = exists ? kiln_source_row(wave, step, 0)[source] : 0;
    return (uint64_t)(exists || dpp->bound_control) << lane;
}

static void dpp(struct kiln_wave *wave, const struct kiln_step *step)
{
    const struct kiln_dpp *dpp = &step->instruction->dpp;
    uint64_t enabled = 0;
    for (unsigned lane = 0; lane < wave->width; lane++) {
        uint64_t bit = fetch(wave, step, dpp, lane, dpp_source(dpp->pattern, dpp->control, (int)lane));
        enabled |= dpp->row_mask >> lane / ROW & dpp->bank_mask >> lane / 4 % 4 & 1 ? bit : 0;
    }
    kiln_set_mask(wave, step->mask_result, enabled & kiln_exec(wave));
}

/* The second source has each lane's choice among 16. */
static void permute_rows(struct kiln_wave *wave, const struct kiln_step *step)
{
    const struct kiln_instruction *instruction = step->instruction;
    const struct kiln_dpp flags = {.fetches_inactive = instruction->sources[0].op_sel,
                                   .bound_control = instruction->sources[1].op_sel};
    unsigned other_row = instruction->opcode->operation == KILN_OP_PERMUTE_OTHER_ROW ? ROW : 0;
    uint64_t enabled = 0;
    for (unsigned lane = 0; lane < wave->width; lane++) {
        uint32_t place = lane % ROW, choice = kiln_source_row(wave, step, 1)[lane];
        if (instruction->sources[2].kind) /* the two scalars list the choices of a row */
            choice = kiln_source_row(wave, step, 1 + place / 8)[lane] >> 4 * (place % 8);
        enabled |= fetch(wave, step, &flags, lane, (int)(((lane - place) ^ other_row) + choice % ROW));
    }
    kiln_set_mask(wave, step->mask_result, enabled & kiln_exec(wave));
}

static void swap_halves(struct kiln_wave *wave, const struct kiln_step *step)
{
    for (unsigned lane = 0; lane < KILN_LANES; lane++)
        kiln_result_row(wave, step)[lane] = kiln_source_row(wave, step, 0)[lane ^ 32];
}

/* Lanes of the result that have the bit `offset` trade places with lanes of the source that lack it. */
static void exchange_rows(struct kiln_wave *wave, const struct kiln_step *step)
{
    uint32_t *first = kiln_result_row(wave, step), *second = wave->rows[step->sources[0]];
    for (unsigned lane = 0, distance = (unsigned)step->offset; lane < wave->width; lane++) {
        if (!(lane & distance))
            continue;
        uint32_t up = second[lane - distance], down = first[lane];
        first[lane] = is_active(wave, lane) ? up : down;
        second[lane - distance] = is_active(wave, lane - distance) ? down : up;
    }
}

static unsigned swizzle_source(unsigned pattern, unsigned lane)
{
    unsigned keep = pattern & 31, half = lane & 32, place = lane & 31;
    if (pattern >= 0xe000) { /* FFT */
        unsigned reversed = kiln_reverse_bits(place) >> 27 >> kiln_count_ones(keep);
        return half | reversed | (place & keep);
    }
    if (pattern >= 0xc000) { /* rotation */
        unsigned distance = pattern >> 5 & 31;
        return half | (place & keep) | ((pattern >> 10 & 1 ? place - distance : place + distance) & ~keep & 31);
    }
    if (pattern >= 0x8000)
        return (unsigned)within_quad((int)lane, pattern);
    return half | (((place & keep) | (pattern >> 5 & 31)) ^ pattern >> 10);
}

static void swizzle(struct kiln_wave *wave, const struct kiln_step *step)
{
    const uint32_t *in = kiln_source_row(wave, step, 0);
    for (unsigned lane = 0; lane < wave->width; lane++) {
        unsigned source = swizzle_source((unsigned)step->offset, lane);
        kiln_result_row(wave, step)[lane] = is_active(wave, source) ? in[source] : 0;
    }
}

static unsigned addressed_lane(const struct kiln_wave *wave, const struct kiln_step *step, unsigned lane)
{
    unsigned reach = (wave->generation->permutes_within_32_lanes ? 32 : wave->width) - 1;
    return (lane & ~reach) | ((kiln_source_row(wave, step, 0)[lane] + (uint32_t)step->offset) / 4 & reach);
}

static void push_to_lane(struct kiln_wave *wave, const struct kiln_step *step)
{
    uint32_t *out = memset(kiln_result_row(wave, step), 0, wave->width * sizeof(uint32_t));
    for (unsigned lane = 0; lane < wave->width; lane++) {
        if (is_active(wave, lane))
            out[addressed_lane(wave, step, lane)] = kiln_source_row(wave, step, 1)[lane];
    }
}

static void pull_from_lane(struct kiln_wave *wave, const struct kiln_step *step)
{
    for (unsigned lane = 0; lane < wave->width; lane++) {
        unsigned source = addressed_lane(wave, step, lane);
        kiln_result_row(wave, step)[lane] = is_active(wave, source) ? kiln_source_row(wave, step, 1)[source] : 0;
    }
}

static void pull_from_any_lane(struct kiln_wave *wave, const struct kiln_step *step)
{
    for (unsigned lane = 0; lane < wave->width; lane++)
        kiln_result_row(wave, step)[lane] = kiln_source_row(wave, step, 1)[addressed_lane(wave, step, lane)];
}

/* clang-format off */
#define STEPS(X)                                                                                                       \
    X(READ_LANE, read_lane)                                                                                            \
    X(READ_FIRST_LANE, read_first_lane)                                                                                \
    X(WRITE_LANE, write_lane)                                                                                          \
    X(DPP, dpp)                                                                                                        \
    X(READ_RELATIVE, read_relative)                                                                                    \
    X(WRITE_RELATIVE, write_relative)                                                                                  \
    X(PERMUTE_ROW, permute_rows)                                                                                       \
    X(PERMUTE_OTHER_ROW, permute_rows)                                                                                 \
    X(SWAP_HALVES, swap_halves)                                                                                        \
    X(EXCHANGE_ROWS, exchange_rows)                                                                                    \
    X(SWIZZLE, swizzle)                                                                                                \
    X(PUSH_TO_LANE, push_to_lane)                                                                                      \
    X(PULL_FROM_LANE, pull_from_lane)                                                                                  \
    X(PULL_FROM_ANY_LANE, pull_from_any_lane)
/* clang-format on */
STEPS(KILN_STEP_BY_WAVES)

kiln_step_function *kiln_cross_lane_step(enum kiln_operation operation)
{
    switch (operation) {
        STEPS(KILN_STEP_CASE)
    default:
        return NULL;
    }
}
