/* The state that waves start in: LLVM's "User Guide for AMDGPU Backend", "Initial Kernel Execution State". */
#include <string.h>

#include "emulator/group.h"
#include "os/memory.h"

/* Megabytes of registers and LDS, of which a kernel touches little. */
struct kiln_group *kiln_group_create(void)
{
    return kiln_pages_alloc(sizeof(struct kiln_group));
}

void kiln_group_destroy(struct kiln_group *group)
{
    kiln_pages_free(group->scratch, group->scratch_bytes);
    kiln_pages_free(group, sizeof *group);
}

static bool reserve_scratch(struct kiln_group *group, size_t size)
{
    if (size <= group->scratch_bytes)
        return true;
    kiln_pages_free(group->scratch, group->scratch_bytes);
    group->scratch = kiln_pages_alloc(size);
    group->scratch_bytes = group->scratch ? size : 0;
    return group->scratch;
}

static void number_items(struct kiln_group *group)
{
    if (memcmp(group->numbered_size, group->size, sizeof group->size) == 0)
        return;
    memcpy(group->numbered_size, group->size, sizeof group->size);
    uint32_t id[3] = {0};
    for (uint32_t item = 0; item < group->wave_count * KILN_LANES; item++) {
        for (unsigned axis = 0; axis < 3; axis++)
            group->local_ids[axis][item] = id[axis];
        for (unsigned axis = 0; axis < 3 && ++id[axis] == group->size[axis]; axis++)
            id[axis] = 0;
    }
}

static uint32_t initial_mode(uint32_t rsrc1)
{
    return kiln_bits(rsrc1, KILN_RSRC1_FLOAT_MODE) |
           (kiln_bits(rsrc1, KILN_RSRC1_DX10_CLAMP) ? KILN_MODE_DX10_CLAMP : 0) |
           (kiln_bits(rsrc1, KILN_RSRC1_IEEE_MODE) ? KILN_MODE_IEEE : 0);
}

static void set_registers(struct kiln_wave *wave, const struct kiln_group *group, const struct kiln_emu_job *job)
{
    const struct kiln_emu_dispatch *dispatch = &job->dispatch;
    uint32_t *next = &wave->sgprs[kiln_bits(dispatch->rsrc2, KILN_RSRC2_USER_SGPRS)];
    memcpy(wave->sgprs, dispatch->user_sgprs, sizeof dispatch->user_sgprs);
    for (unsigned axis = 0; axis < 3; axis++) {
        if (kiln_bits(dispatch->rsrc2, KILN_RSRC2_HAS_GROUP_ID(axis)))
            *next++ = group->id[axis];
    }
    if (kiln_bits(dispatch->rsrc2, KILN_RSRC2_HAS_GROUP_INFO))
        *next++ = (wave->index == 0 ? KILN_SIGN_BIT : 0) | wave->index << 6 | group->wave_count;
    if (kiln_bits(dispatch->rsrc2, KILN_RSRC2_HAS_SCRATCH))
        *next = job->supplies_scratch ? 0 : wave->slot * dispatch->environment.scratch_wave_bytes;

    for (unsigned axis = 0; axis <= KILN_MIN(kiln_bits(dispatch->rsrc2, KILN_RSRC2_LAST_LOCAL_ID), 2); axis++)
        memcpy(wave->rows[axis], &group->local_ids[axis][wave->index * KILN_LANES], sizeof(kiln_row));
    uint32_t items_left = group->size[0] * group->size[1] * group->size[2] - wave->index * KILN_LANES;
    kiln_set_sgpr_pair(wave, KILN_EXEC, kiln_field(KILN_ALL_LANES, 0, KILN_MIN(items_left, KILN_LANES)));
    wave->pc = dispatch->entry;
    wave->mode = initial_mode(dispatch->rsrc1);
    wave->scc = false;
}

bool kiln_group_start(struct kiln_group *group, struct kiln_worker *worker, uint64_t index)
{
    const struct kiln_emu_job *job = worker->job;
    const struct kiln_emu_dispatch *dispatch = &job->dispatch;
    size_t wave_scratch = job->supplies_scratch ? dispatch->environment.scratch_wave_bytes : 0;
    if (!reserve_scratch(group, wave_scratch * job->waves_per_group))
        return false;

    for (unsigned axis = 0; axis < 3; index /= dispatch->group_count[axis++]) {
        uint32_t place = (uint32_t)(index % dispatch->group_count[axis]);
        bool is_partial = place == dispatch->group_count[axis] - 1 && dispatch->last_size[axis];
        group->id[axis] = dispatch->first_group[axis] + place;
        group->size[axis] = is_partial ? dispatch->last_size[axis] : dispatch->group_size[axis];
    }
    group->wave_count = KILN_DIVIDE_UP(group->size[0] * group->size[1] * group->size[2], KILN_LANES);
    group->long_rounds = 0;
    group->is_spinning = false;
    group->stuck_since = 0;
    number_items(group);

    for (uint32_t i = 0; i < group->wave_count; i++) {
        struct kiln_wave *wave = &group->waves[i];
        wave->status = KILN_WAVE_RUNNING;
        wave->index = i;
        wave->slot = group->seat * job->waves_per_group + i;
        wave->lds = group->lds;
        wave->lds_bytes = dispatch->lds_bytes;
        wave->own_scratch = wave_scratch ? group->scratch + i * wave_scratch : NULL;
        wave->environment = &dispatch->environment;
        wave->view = &worker->view;
        wave->fault = &worker->fault;
        set_registers(wave, group, job);
    }
    return true;
}
