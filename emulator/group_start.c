/* The state that waves start in: LLVM's "User Guide for AMDGPU Backend", "Initial Kernel Execution State". */
#include <string.h>

#include "emulator/group.h"
#include "emulator/watcher.h"
#include "os/memory.h"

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
        for (unsigned axis = 0; axis < 3; axis++)
            group->local_ids[axis][item] = id[axis];
        for (unsigned axis = 0; axis < 3 && ++id[axis] == group->size[axis]; axis++)
            id[axis] = 0;
    }
}

static uint32_t initial_mode(const struct kiln_generation *generation, uint32_t rsrc1)
{
    uint32_t mode = kiln_bits(rsrc1, KILN_RSRC1_FLOAT_MODE);
    if (generation->lacks_ieee_mode)
        return mode | KILN_MODE_DX10_CLAMP;
    return mode | (kiln_bits(rsrc1, KILN_RSRC1_DX10_CLAMP) ? KILN_MODE_DX10_CLAMP : 0) |
           (kiln_bits(rsrc1, KILN_RSRC1_IEEE_MODE) ? KILN_MODE_IEEE : 0);
}

static void set_sgprs(struct kiln_wave *wave, const struct kiln_group *group, const struct kiln_emu_job *job)
{
    const struct kiln_emu_dispatch *dispatch = &job->dispatch;
    uint32_t *next = &wave->sgprs[kiln_bits(dispatch->rsrc2, KILN_RSRC2_USER_SGPRS)], *ttmps = &wave->sgprs[KILN_TTMP];
    memcpy(wave->sgprs, dispatch->user_sgprs, sizeof dispatch->user_sgprs);
    if (job->generation->has_group_ids_in_ttmps) {
        ttmps[7] = kiln_pack(group->id[1], group->id[2]);
        ttmps[8] = wave->index << 25;
        ttmps[9] = group->id[0];
    }
    for (unsigned axis = 0; axis < 3 && !job->generation->has_group_ids_in_ttmps; axis++) {
        if (kiln_bits(dispatch->rsrc2, KILN_RSRC2_HAS_GROUP_ID(axis)))
            *next++ = group->id[axis];
    }
    /* Code for GCN finds the wave's number at bit 6, and later code at bit 20. */
    if (kiln_bits(dispatch->rsrc2, KILN_RSRC2_HAS_GROUP_INFO))
        *next++ = (wave->index == 0 ? KILN_SIGN_BIT : 0) | wave->index << 20 | wave->index << 6 | group->wave_count;

    uint64_t scratch_offset =
        job->supplies_scratch ? 0 : (uint64_t)wave->slot * dispatch->environment.scratch_wave_bytes;
    if (job->generation->flat_scratch == KILN_FLAT_SCRATCH_ARCHITECTED)
        kiln_set_sgpr_pair(wave, KILN_FLAT_SCRATCH, dispatch->environment.scratch_base + scratch_offset);
    else if (kiln_bits(dispatch->rsrc2, KILN_RSRC2_HAS_SCRATCH))
        *next = (uint32_t)scratch_offset;

    uint32_t items_left = item_count(group) - wave->index * wave->width;
    kiln_set_sgpr_pair(wave, KILN_EXEC, kiln_field(UINT64_MAX, 0, KILN_MIN(items_left, wave->width)));
}

static void set_item_ids(struct kiln_wave *wave, const struct kiln_group *group, uint32_t rsrc2)
{
    enum { PACKED_ID_BITS = 10 };
    for (unsigned axis = 0; axis <= KILN_MIN(kiln_bits(rsrc2, KILN_RSRC2_LAST_LOCAL_ID), 2); axis++) {
        const uint32_t *ids = &group->local_ids[axis][wave->index * wave->width];
        if (!axis || !wave->generation->packs_item_ids) {
            memcpy(wave->rows[axis], ids, wave->width * sizeof *ids);
            continue;
        }
        for (unsigned lane = 0; lane < wave->width; lane++)
            wave->rows[0][lane] |= ids[lane] << PACKED_ID_BITS * axis;
    }
}

bool kiln_group_start(struct kiln_group *group, struct kiln_worker *worker, uint64_t index)
{
    const struct kiln_emu_job *job = worker->job;
    const struct kiln_emu_dispatch *dispatch = &job->dispatch;
    size_t wave_scratch = job->supplies_scratch ? dispatch->environment.scratch_wave_bytes : 0;
    struct kiln_emu_watcher *watcher = dispatch->environment.watcher;
    if (!reserve(&group->scratch, &group->scratch_bytes, wave_scratch * job->waves_per_group) ||
        (watcher && !reserve(&group->watcher_memory, &group->watcher_bytes, watcher->group_bytes)))
        return false;

    group->index = index;
    for (unsigned axis = 0; axis < 3; index /= dispatch->group_count[axis++]) {
        uint32_t place = (uint32_t)(index % dispatch->group_count[axis]);
        bool is_partial = place == dispatch->group_count[axis] - 1 && dispatch->last_size[axis];
        group->id[axis] = dispatch->first_group[axis] + place;
        group->size[axis] = is_partial ? dispatch->last_size[axis] : dispatch->group_size[axis];
    }
    group->wave_count = KILN_DIVIDE_UP(item_count(group), kiln_dispatch_width(dispatch));
    group->long_rounds = 0;
    group->is_spinning = false;
    group->stuck_since = 0;
    group->most_barriers_signalled = 0;
    number_items(group);

    for (uint32_t i = 0; i < group->wave_count; i++) {
        struct kiln_wave *wave = &group->waves[i];
        wave->status = KILN_WAVE_RUNNING;
        wave->pc = dispatch->entry;
        wave->mode = initial_mode(job->generation, dispatch->rsrc1);
        wave->scc = false;
        wave->calls.depth = 0;
        wave->width = kiln_dispatch_width(dispatch);
        wave->all_lanes = kiln_field(UINT64_MAX, 0, wave->width);
        wave->barriers_signalled = 0;
        wave->most_barriers_signalled = &group->most_barriers_signalled;
        wave->index = i;
        wave->slot = group->seat * job->waves_per_group + i;
        wave->lds = group->lds;
        wave->lds_bytes = dispatch->lds_bytes;
        wave->own_scratch = wave_scratch ? (char *)group->scratch + i * wave_scratch : NULL;
        wave->generation = job->generation;
        wave->environment = &dispatch->environment;
        wave->view = &worker->view;
        wave->fault = &worker->fault;
        wave->watcher = watcher;
        wave->lasting_state = (dispatch->is_wave32 ? KILN_STATE_WAVE32 : 0) | (watcher ? KILN_STATE_WATCHED : 0);
        set_sgprs(wave, group, job);
        set_item_ids(wave, group, dispatch->rsrc2);
    }
    if (watcher)
        watcher->start_group(watcher, group);
    return true;
}
