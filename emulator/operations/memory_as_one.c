/* The short way through a memory access, for a whole team. */
#include "emulator/operations/memory.h"
#include "emulator/operations/transfer.h"
#include "emulator/watcher.h"

alignas(64) static const uint32_t zeros[KILN_TEAM_LANES];

/* Its waves must also agree in `shared_bits` of a pair of SGPRs. */
KILN_INLINE bool moves_as_one(struct kiln_wave *team, const struct kiln_step *step, uint64_t shared_bits,
                              unsigned shared_sgprs)
{
    if (team->environment->observe || (step->transfer != KILN_OP_LOAD && step->transfer != KILN_OP_STORE))
        return false;
    uint64_t differences = 0, shared = kiln_sgpr_pair(team, shared_sgprs), all_lanes = team->all_lanes;
    KILN_EACH_WAVE (wave, team) {
        differences |= (~kiln_sgpr_pair(wave, KILN_EXEC) & all_lanes) | (wave->status == KILN_WAVE_FAULTED);
        if (shared_bits)
            differences |= (kiln_sgpr_pair(wave, shared_sgprs) ^ shared) & shared_bits;
    }
    return !differences;
}

KILN_INLINE bool are_consecutive_words(const struct kiln_wave *team, const uint32_t *low, const uint32_t *high)
{
    if (low[team->team_lanes - 1] != *low + (team->team_lanes - UINT64_C(1)) * sizeof(uint32_t))
        return false;
    uint32_t differences[32] = {0}, first_low = *low, first_high = *high;
    KILN_EACH_OF_TEAM (team, lane)
        differences[lane - start] |= (low[lane] ^ (first_low + 4 * (uint32_t)lane)) | (high[lane] ^ first_high);
    return !kiln_nonzero_32(differences);
}

/* In pieces of a fixed size, since the C library may write a word twice, and these may be atomic stores. */
KILN_INLINE void move_words(struct kiln_wave *team, const struct kiln_step *step, char *words)
{
    bool is_load = step->transfer == KILN_OP_LOAD;
    const char *from = is_load ? words : (const char *)kiln_source_row(team, step, 1);
    char *to = is_load ? (char *)kiln_result_row(team, step) : words;
    KILN_EACH_HALF_OF_TEAM (team, start)
        memcpy(to + start * sizeof(uint32_t), from + start * sizeof(uint32_t), 32 * sizeof(uint32_t));
    /* The next team will probably want what follows, and the host cannot see a stream in such short bursts. */
    for (size_t bytes = team->team_lanes * sizeof(uint32_t), at = bytes; at < 2 * bytes; at += 64)
        __builtin_prefetch(words + at, 0, 2);
}

/* A watched wave is a team by itself. */
__attribute__((noinline)) static void announce_words(const struct kiln_wave *wave, const struct kiln_step *step,
                                                     const struct kiln_emu_mapping *mapping, uint64_t first)
{
    alignas(64) kiln_row offsets;
    KILN_EACH_OF (wave, lane)
        offsets[lane] = 4 * (uint32_t)lane;
    wave->watcher->access(
        wave, &(struct kiln_lane_access){.step = step,
                                         .direction = step->transfer == KILN_OP_LOAD ? KILN_READS : KILN_WRITES,
                                         .size = sizeof(uint32_t),
                                         .lanes = wave->all_lanes,
                                         .mapping = mapping,
                                         .start = first,
                                         .offsets = offsets,
                                         .data = kiln_source_row(wave, step, 1),
                                         .highest = 4 * (wave->width - 1),
                                         .is_one_run = true});
}

KILN_INLINE bool access_mapped_as_one(struct kiln_wave *team, const struct kiln_step *step, const uint32_t *low,
                                      const uint32_t *high, uint64_t displacement)
{
    struct kiln_window window;
    if (!kiln_open_window(team->view, step, kiln_join(*low, *high) + displacement, &window) ||
        kiln_is_forbidden(&window, step))
        return false;
    char *base = (char *)window.mapping->host + window.skipped;
    uint32_t first = *low - (uint32_t)(window.origin - displacement), bytes = team->team_lanes * sizeof(uint32_t);
    if (step->type == KILN_U32 && first + bytes - sizeof(uint32_t) <= window.last_offset &&
        are_consecutive_words(team, low, high)) {
        if (team->watcher)
            announce_words(team, step, window.mapping, window.skipped + first);
        move_words(team, step, base + first);
        return true;
    }
    if (team->watcher)
        return false;
    alignas(64) uint32_t offsets[KILN_TEAM_LANES], outside[32] = {0};
    KILN_EACH_OF_TEAM (team, lane)
        outside[lane - start] |=
            kiln_find_offset(low[lane], high[lane], window.origin - displacement, window.last_offset, &offsets[lane]);
    if (kiln_nonzero_32(outside))
        return false;
    kiln_transfer_all(team, step, base, offsets, team->team_lanes);
    return true;
}

bool kiln_access_global_as_one(struct kiln_wave *team, const struct kiln_step *step)
{
    const struct kiln_operand *base = &step->instruction->resource;
    const uint32_t *low = kiln_source_row(team, step, 0);
    uint64_t displacement = (uint64_t)step->offset + (base->kind ? kiln_sgpr_pair(team, base->number) : 0);
    return moves_as_one(team, step, base->kind ? UINT64_MAX : 0, base->number) &&
           access_mapped_as_one(team, step, low, base->kind ? zeros : low + KILN_ROW_STRIDE, displacement);
}

bool kiln_access_flat_as_one(struct kiln_wave *team, const struct kiln_step *step)
{
    const uint32_t *low = kiln_source_row(team, step, 0), *high = low + KILN_ROW_STRIDE;
    return *high != team->environment->shared_aperture >> 32 && *high != team->environment->private_aperture >> 32 &&
           moves_as_one(team, step, 0, 0) && access_mapped_as_one(team, step, low, high, (uint64_t)step->offset);
}

bool kiln_access_lds_as_one(struct kiln_wave *team, const struct kiln_step *step)
{
    if (team->watcher || !moves_as_one(team, step, team->generation->m0_bounds_lds ? UINT32_MAX : 0, KILN_M0))
        return false;
    const uint32_t *addresses = kiln_source_row(team, step, 0), displacement = (uint32_t)step->offset;
    uint32_t size = kiln_type_bytes(step->type), limit = kiln_lds_limit(team);
    alignas(64) uint32_t offsets[KILN_TEAM_LANES], highest[32] = {0};
    KILN_EACH_OF_TEAM (team, lane) {
        offsets[lane] = addresses[lane] + displacement;
        highest[lane - start] = KILN_MAX(highest[lane - start], offsets[lane]);
    }
    for (size_t i = 0; i < KILN_COUNT(highest); i++)
        highest[i] = highest[i] > limit - size;
    if (limit < size || kiln_nonzero_32(highest))
        return false;
    kiln_transfer_all(team, step, team->lds, offsets, team->team_lanes);
    return true;
}
