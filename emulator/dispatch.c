/* From a dispatch's registers to a job. */
#include <inttypes.h>

#include "emulator/device.h"
#include "os/clock.h"

#define REFUSE(fault, ...) kiln_fault(fault, KILN_EMU_BAD_DISPATCH, "was dispatched with " __VA_ARGS__)

enum { MAX_SCRATCH_WAVE_BYTES = 8191 << 10, MAX_GROUPS_PER_CLAIM = 16, CLAIMS_PER_THREAD = 64 };

static bool plan_groups(struct kiln_emu_job *job, unsigned thread_count)
{
    const struct kiln_emu_dispatch *dispatch = &job->dispatch;
    const uint32_t *size = dispatch->group_size;
    uint64_t items = 1;
    job->group_count = 1;
    for (unsigned axis = 0; axis < 3; axis++) {
        items *= size[axis];
        if (items == 0 || items > KILN_MAX_GROUP_ITEMS || dispatch->last_size[axis] > size[axis])
            return REFUSE(job->fault, "groups of %" PRIu32 " x %" PRIu32 " x %" PRIu32 ", not 1 to %d work-items",
                          size[0], size[1], size[2], KILN_MAX_GROUP_ITEMS);
        if (__builtin_mul_overflow(job->group_count, dispatch->group_count[axis], &job->group_count) ||
            job->group_count > INT64_MAX)
            return REFUSE(job->fault, "more than 2^63 groups");
        uint64_t end = (uint64_t)dispatch->first_group[axis] + dispatch->group_count[axis];
        if (axis && job->generation->has_group_ids_in_ttmps && end > UINT16_MAX + 1)
            return REFUSE(job->fault, "%" PRIu64 " groups along %c, and this GPU numbers them in 16 bits", end,
                          "XYZ"[axis]);
    }
    job->waves_per_group = (uint32_t)KILN_DIVIDE_UP(items, kiln_dispatch_width(dispatch));
    job->groups_per_claim = KILN_MIN(job->group_count / CLAIMS_PER_THREAD / thread_count + 1, MAX_GROUPS_PER_CLAIM);
    return true;
}

static uint64_t aperture(uint64_t given, uint64_t usual)
{
    return given >> 32 ? given >> 32 << 32 : usual;
}

static bool plan_resources(struct kiln_emu_job *job)
{
    struct kiln_emu_dispatch *dispatch = &job->dispatch;
    struct kiln_emu_environment *environment = &dispatch->environment;
    if (kiln_bits(dispatch->rsrc2, KILN_RSRC2_USER_SGPRS) > KILN_MAX_USER_SGPRS)
        return REFUSE(job->fault, "more than %d user SGPRs", KILN_MAX_USER_SGPRS);
    if (dispatch->is_wave32 && job->generation->wave_size != 32)
        return REFUSE(job->fault, "waves of 32 work-items, which this GPU does not have");
    if (dispatch->lds_bytes > job->generation->lds_bytes)
        return REFUSE(job->fault, "%" PRIu32 " bytes of local memory, and a group can have %" PRIu32,
                      dispatch->lds_bytes, job->generation->lds_bytes);
    if (environment->scratch_wave_bytes > MAX_SCRATCH_WAVE_BYTES)
        return REFUSE(job->fault, "more than %u bytes of private memory for each work-item",
                      MAX_SCRATCH_WAVE_BYTES / kiln_dispatch_width(dispatch));

    bool uses_slots =
        !job->supplies_scratch && environment->scratch_wave_bytes && kiln_bits(dispatch->rsrc2, KILN_RSRC2_HAS_SCRATCH);
    job->seat_count = uses_slots ? environment->scratch_slots / job->waves_per_group : INT32_MAX;
    if (!job->seat_count)
        return REFUSE(job->fault, "%" PRIu32 " scratch slots for groups of %" PRIu32 " waves",
                      environment->scratch_slots, job->waves_per_group);
    dispatch->entry &= KILN_EMU_ADDRESS_MASK;
    dispatch->lds_bytes =
        KILN_DIVIDE_UP(dispatch->lds_bytes, job->generation->lds_granule) * job->generation->lds_granule;
    environment->shared_aperture = aperture(environment->shared_aperture, KILN_EMU_SHARED_APERTURE);
    environment->private_aperture = aperture(environment->private_aperture, KILN_EMU_PRIVATE_APERTURE);
    return true;
}

static struct kiln_code *retain_code(struct kiln_emu *emu)
{
    kiln_mutex_lock(&emu->pool.lock);
    if (!emu->code)
        emu->code = kiln_code_create(emu->target, emu->find_vector_step);
    struct kiln_code *code = emu->code;
    if (code)
        code->references++;
    kiln_mutex_unlock(&emu->pool.lock);
    return code;
}

bool kiln_emu_run(struct kiln_emu *emu, const struct kiln_emu_dispatch *dispatch, bool supplies_scratch,
                  struct kiln_emu_fault *out_fault)
{
    struct kiln_emu_job job = {.dispatch = *dispatch,
                               .generation = emu->target->generation,
                               .supplies_scratch = supplies_scratch,
                               .fault = out_fault};
    if (dispatch->environment.time_limit)
        job.deadline = kiln_clock_now() + dispatch->environment.time_limit;
    if (!plan_groups(&job, emu->pool.thread_limit + 1) || !plan_resources(&job))
        return false;
    if (!(job.code = retain_code(emu)))
        return kiln_fault(out_fault, KILN_EMU_OUT_OF_MEMORY, "ran out of host memory for translated code");
    bool succeeded = kiln_pool_run(&emu->pool, &job);
    kiln_code_release(job.code);
    return succeeded;
}

bool kiln_emu_dispatch(struct kiln_emu *emu, const struct kiln_emu_dispatch *dispatch, struct kiln_emu_fault *out_fault)
{
    return kiln_emu_run(emu, dispatch, false, out_fault);
}
