/* The state that waves start in: LLVM's "User Guide for AMDGPU Backend", "Initial Kernel Execution State". */
#include <string.h>

#include "emulator/group.h"
#include "emulator/watcher.h"
#include "os/memory.h"

enum { PACKED_ID_BITS = 10 };

/* Megabytes of registers and LDS, of which a kernel touches little. */
struct kiln_group *kiln_group_create(void)
{
    return kiln_pages_alloc(sizeof(struct kiln_group));
}

void kiln_group_destroy(struct kiln_group *group)
{
    kiln_pages_free(group->scratch, group->scratch_bytes);
    kiln_pages_free(group->watcher_memory, group->watcher_bytes);
    kiln_pages_free(group, sizeof *group);
}

static bool reserve(void **pages, size_t *capacity, size_t size)
{
    if (size <= *capacity)
        return true;
    kiln_pages_free(*pages, *capacity);
    *pages = kiln_pages_alloc(size);
    *capacity = *pages ? size : 0;
    return *pages;
}

static uint32_t item_count(const struct kiln_group *group)
{
    return group->size[0] * group->size[1] * group->size[2];
}

static void number_items(struct kiln_group *group)
{
    if (memcmp(group->numbered_size, group->size, sizeof group->size) == 0)
        return;
    memcpy(group->numbered_size, group->size, sizeof group->size);
    uint32_t id[3] = {0};
    for (uint32_t item = 0; item < KILN_ROUND_UP(item_count(group), KILN_LANES); item++) {
        for (unsigned axis = 0, packed = 0; axis < 3; axis++) {
            group->local_ids[axis][item] = id[axis];
            group->packed_ids[axis][item] = packed |= id[axis] << PACKED_ID_BITS * axis;
        }
        for (unsigned axis = 0; axis < 3 && ++id[axis] == group->size[axis]; axis++)
            id[axis] = 0;
    }
}

static uint32_t initial_mode(const struct kiln_generation *generation, uint32_t rsrc1)
{
    uint32_t mode = kiln_bits(rsrc1, KILN_RSRC1_FLOAT_MODE) |
                    (kiln_bits(rsrc1, KILN_RSRC1_FP16_OVFL) ? KILN_MODE_SATURATES_HALVES : 0);
    if (generation->lacks_ieee_mode)
        return mode | KILN_MODE_DX10_CLAMP;
    return mode | (kiln_bits(rsrc1, KILN_RSRC1_DX10_CLAMP) ? KILN_MODE_DX10_CLAMP : 0) |
           (kiln_bits(rsrc1, KILN_RSRC1_IEEE_MODE) ? KILN_MODE_IEEE : 0);
}

bool kiln_group_furnish(struct kiln_group *group, struct kiln_worker *worker)
{
    const struct kiln_emu_job *job = worker->job;
    const struct kiln_emu_dispatch *dispatch = &job->dispatch;
    size_t wave_scratch = job->supplies_scratch ? dispatch->environment.scratch_wave_bytes : 0;
    struct kiln_emu_watcher *watcher = dispatch->environment.watcher;
    if (!reserve(&group->scratch, &group->scratch_bytes, wave_scratch * job->waves_per_group) ||
        (watcher && !reserve(&group->watcher_memory, &group->watcher_bytes, watcher->group_bytes)))
        return false;

    for (uint32_t i = 0, width = kiln_dispatch_width(dispatch); i < job->waves_per_group; i++) {
        struct kiln_wave *wave = &group->waves[i];
        uint32_t first_item = i * width;
        wave->rows = (kiln_team_row *)&group->rows[first_item / KILN_TEAM_LANES][0][first_item % KILN_TEAM_LANES];
        wave->largest_team = watcher ? 1 : (KILN_TEAM_LANES - first_item % KILN_TEAM_LANES) / width;
        wave->width = width;
        wave->all_lanes = kiln_field(UINT64_MAX, 0, width);
        wave->most_barriers_signalled = &group->most_barriers_signalled;
        wave->index = i;
        wave->slot = group->seat * job->waves_per_group + i;
        wave->lds = group->lds;
        wave->lds_bytes = dispatch->lds_bytes;
        wave->own_scratch = wave_scratch ? (char *)group->scratch + i * wave_scratch : NULL;
        wave->generation = job->generation;
        wave->environment = &dispatch->environment;
        wave->view = &worker->view;
        wave->fault = &group->faults[i];
        wave->watcher = watcher;
        wave->lasting_state = (dispatch->is_wave32 ? KILN_STATE_WAVE32 : 0) | (watcher ? KILN_STATE_WATCHED : 0);
    }
    return true;
}

#define EACH_WAVE_OF(wave, group)                                                                                      \
    for (struct kiln_wave *wave = (group)->waves, *end = wave + (group)->wave_count; wave != end; wave++)

static void reset_waves(struct kiln_group *group, const struct kiln_emu_job *job)
{
    const struct kiln_emu_dispatch *dispatch = &job->dispatch;
    const uint32_t mode = initial_mode(job->generation, dispatch->rsrc1);
    const uint64_t entry = dispatch->entry, all_lanes = group->waves->all_lanes;
    EACH_WAVE_OF (wave, group) {
        wave->status = KILN_WAVE_RUNNING;
        wave->pc = entry;
        wave->mode = mode;
        wave->scc = false;
        wave->calls.depth = 0;
        wave->barriers_signalled = 0;
        wave->group_waves = group->wave_count;
        memcpy(wave->sgprs, dispatch->user_sgprs, sizeof dispatch->user_sgprs);
        kiln_set_sgpr_pair(wave, KILN_EXEC, all_lanes);
    }
    struct kiln_wave *last = &group->waves[group->wave_count - 1];
    kiln_set_sgpr_pair(last, KILN_EXEC, kiln_field(UINT64_MAX, 0, item_count(group) - last->index * last->width));
}

/* They follow the user SGPRs. Gives the first that is left. */
static unsigned set_group_ids(struct kiln_group *group, const struct kiln_emu_job *job)
{
    uint32_t rsrc2 = job->dispatch.rsrc2, next = kiln_bits(rsrc2, KILN_RSRC2_USER_SGPRS);
    if (job->generation->has_group_ids_in_ttmps) {
        EACH_WAVE_OF (wave, group) {
            wave->sgprs[KILN_TTMP + 7] = kiln_pack(group->id[1], group->id[2]);
            wave->sgprs[KILN_TTMP + 8] = wave->index << 25;
            wave->sgprs[KILN_TTMP + 9] = group->id[0];
        }
    }
    for (unsigned axis = 0; axis < 3 && !job->generation->has_group_ids_in_ttmps; axis++) {
        if (!kiln_bits(rsrc2, KILN_RSRC2_HAS_GROUP_ID(axis)))
            continue;
        EACH_WAVE_OF (wave, group)
            wave->sgprs[next] = group->id[axis];
        next++;
    }
    if (!kiln_bits(rsrc2, KILN_RSRC2_HAS_GROUP_INFO))
        return next;
    /* Code for GCN finds the wave's number at bit 6, and later code at bit 20. */
    EACH_WAVE_OF (wave, group)
        wave->sgprs[next] =
            (wave->index ? 0 : KILN_SIGN_BIT) | wave->index << 20 | wave->index << 6 | group->wave_count;
    return next + 1;
}

static void set_scratch(struct kiln_group *group, const struct kiln_emu_job *job, unsigned offset_sgpr)
{
    const struct kiln_emu_environment *environment = &job->dispatch.environment;
    uint64_t slot_bytes = job->supplies_scratch ? 0 : environment->scratch_wave_bytes;
    if (job->generation->flat_scratch == KILN_FLAT_SCRATCH_ARCHITECTED) {
        EACH_WAVE_OF (wave, group)
            kiln_set_sgpr_pair(wave, KILN_FLAT_SCRATCH, environment->scratch_base + wave->slot * slot_bytes);
    } else if (kiln_bits(job->dispatch.rsrc2, KILN_RSRC2_HAS_SCRATCH)) {
        EACH_WAVE_OF (wave, group)
            wave->sgprs[offset_sgpr] = (uint32_t)(wave->slot * slot_bytes);
    }
}

static void fill_row(struct kiln_group *group, unsigned row, const uint32_t *values)
{
    for (uint32_t item = 0, end = group->wave_count * group->waves->width; item < end; item += 32)
        memcpy(&group->rows[item / KILN_TEAM_LANES][row][item % KILN_TEAM_LANES], values + item, 32 * sizeof *values);
}

static void set_item_ids(struct kiln_group *group, const struct kiln_emu_job *job)
{
    unsigned last_axis = KILN_MIN(kiln_bits(job->dispatch.rsrc2, KILN_RSRC2_LAST_LOCAL_ID), 2);
    number_items(group);
    if (job->generation->packs_item_ids)
        fill_row(group, 0, group->packed_ids[last_axis]);
    for (unsigned axis = 0; axis <= last_axis && !job->generation->packs_item_ids; axis++)
        fill_row(group, axis, group->local_ids[axis]);
}

void kiln_group_start(struct kiln_group *group, const struct kiln_emu_job *job, uint64_t index)
{
    const struct kiln_emu_dispatch *dispatch = &job->dispatch;
    group->index = index;
    for (unsigned axis = 0; axis < 3; axis++) {
        uint64_t count = dispatch->group_count[axis], rest = index < count ? 0 : index / count;
        uint32_t place = (uint32_t)(index - rest * count);
        index = rest;
        bool is_partial = place == count - 1 && dispatch->last_size[axis];
        group->id[axis] = dispatch->first_group[axis] + place;
        group->size[axis] = is_partial ? dispatch->last_size[axis] : dispatch->group_size[axis];
    }
    group->wave_count =
        dispatch->is_wave32 ? KILN_DIVIDE_UP(item_count(group), 32) : KILN_DIVIDE_UP(item_count(group), 64);
    group->long_rounds = 0;
    group->is_spinning = false;
    group->stuck_since = 0;
    group->most_barriers_signalled = 0;

    reset_waves(group, job);
    set_scratch(group, job, set_group_ids(group, job));
    set_item_ids(group, job);
    if (dispatch->environment.watcher)
        dispatch->environment.watcher->start_group(dispatch->environment.watcher, group);
}
