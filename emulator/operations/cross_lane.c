/* Operations in which lanes see each other. Those with a row as their result write all of it, to a temporary. */
#include <string.h>

#include "emulator/operations/steps.h"

enum { NO_LANE = -1, ROW = 16 };

static bool is_active(const struct kiln_wave *wave, unsigned lane)
{
    return kiln_exec(wave) >> lane & 1;
}

static void read_lane(struct kiln_wave *wave, const struct kiln_step *step)
{
    wave->sgprs[step->result] = kiln_source_row(wave, step, 0)[*kiln_source_sgprs(wave, step, 1) % KILN_LANES];
}

static void read_first_lane(struct kiln_wave *wave, const struct kiln_step *step)
{
    wave->sgprs[step->result] = kiln_source_row(wave, step, 0)[kiln_first_lane(kiln_exec(wave))];
}

static void write_lane(struct kiln_wave *wave, const struct kiln_step *step)
{
    kiln_result_row(wave, step)[*kiln_source_sgprs(wave, step, 1) % KILN_LANES] = *kiln_source_sgprs(wave, step, 0);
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

/* The mask result says which lanes the instruction may write. */
static void dpp(struct kiln_wave *wave, const struct kiln_step *step)
{
    const struct kiln_instruction *instruction = step->instruction;
    enum kiln_dpp_pattern pattern = kiln_dpp_pattern(instruction->dpp_control);
    const uint32_t *in = kiln_source_row(wave, step, 0);
    uint32_t *out = kiln_result_row(wave, step);
    uint64_t enabled = 0;
    for (int lane = 0; lane < KILN_LANES; lane++) {
        int source = dpp_source(pattern, instruction->dpp_control, lane);
        bool exists = source != NO_LANE && is_active(wave, (unsigned)source);
        bool is_chosen = instruction->row_mask >> lane / ROW & instruction->bank_mask >> lane / 4 % 4 & 1;
        out[lane] = exists ? in[source] : 0;
        enabled |= (uint64_t)(is_chosen && (exists || instruction->bound_control)) << lane;
    }
    kiln_set_sgpr_pair(wave, step->mask_result, enabled & kiln_exec(wave));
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
    for (unsigned lane = 0; lane < KILN_LANES; lane++) {
        unsigned source = swizzle_source((unsigned)step->offset, lane);
        kiln_result_row(wave, step)[lane] = is_active(wave, source) ? in[source] : 0;
    }
}

static unsigned addressed_lane(const struct kiln_wave *wave, const struct kiln_step *step, unsigned lane)
{
    return (kiln_source_row(wave, step, 0)[lane] + (uint32_t)step->offset) / 4 % KILN_LANES;
}

static void push_to_lane(struct kiln_wave *wave, const struct kiln_step *step)
{
    uint32_t *out = memset(kiln_result_row(wave, step), 0, sizeof(kiln_row));
    for (unsigned lane = 0; lane < KILN_LANES; lane++) {
        if (is_active(wave, lane))
            out[addressed_lane(wave, step, lane)] = kiln_source_row(wave, step, 1)[lane];
    }
}

static void pull_from_lane(struct kiln_wave *wave, const struct kiln_step *step)
{
    for (unsigned lane = 0; lane < KILN_LANES; lane++) {
        unsigned source = addressed_lane(wave, step, lane);
        kiln_result_row(wave, step)[lane] = is_active(wave, source) ? kiln_source_row(wave, step, 1)[source] : 0;
    }
}

kiln_step_function *kiln_cross_lane_step(enum kiln_operation operation)
{
    switch (operation) {
    case KILN_OP_READ_LANE:
        return read_lane;
    case KILN_OP_READ_FIRST_LANE:
        return read_first_lane;
    case KILN_OP_WRITE_LANE:
        return write_lane;
    case KILN_OP_DPP:
        return dpp;
    case KILN_OP_SWIZZLE:
        return swizzle;
    case KILN_OP_PUSH_TO_LANE:
        return push_to_lane;
    case KILN_OP_PULL_FROM_LANE:
        return pull_from_lane;
    default:
        return NULL;
    }
}
