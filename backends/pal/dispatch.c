#include "backends/pal/dispatch.h"

#include "amdgpu/descriptors/descriptors.h"
#include "backends/driver/launch.h"

enum { SCRATCH_BUDGET = 256 << 20 }; /* past this, fewer wavefronts run at once */

bool kiln_pal_check_descriptor(const struct kiln_kernel_info *kernel, struct kiln_reason *reason)
{
    uint32_t words[KILN_MAX_USER_SGPRS];
    uint32_t wanted = kiln_user_sgprs_fill(&kernel->descriptor, &(struct kiln_user_inputs){0}, words);
    uint32_t declared = kiln_bits(kernel->descriptor.rsrc2, KILN_RSRC2_USER_SGPRS);
    if (declared < wanted || declared > KILN_MAX_USER_SGPRS)
        return kiln_refuse(reason, "%s asks for %u user SGPRs but declares %u", kernel->name, wanted, declared);
    if (kernel->code_address % 256)
        return kiln_refuse(reason, "the code of %s is not aligned to 256 bytes", kernel->name);
    return true;
}

struct kiln_pal_scratch kiln_pal_plan_scratch(const struct kiln_launch *launch, uint32_t compute_units,
                                              uint32_t shader_engines)
{
    if (!kiln_bits(launch->kernel->descriptor.rsrc2, KILN_RSRC2_HAS_SCRATCH))
        return (struct kiln_pal_scratch){0};
    uint32_t wave_bytes = kiln_launch_scratch_per_wave(launch);

    uint32_t limit = KILN_MIN(compute_units * KILN_SCRATCH_WAVES_PER_UNIT, SCRATCH_BUDGET / wave_bytes);
    uint32_t waves = kiln_launch_waves(launch, limit);

    /* The slots are shared out evenly among the engines, and one with too few for a whole group would hang. */
    uint32_t round = kiln_launch_waves_per_group(launch) * shader_engines;
    return (struct kiln_pal_scratch){.waves = KILN_ROUND_UP(waves, round), .wave_bytes = wave_bytes};
}

static void write_user_sgprs(struct kiln_pm4 *stream, const struct kiln_kernel_info *kernel, uint64_t dispatch_id,
                             struct kiln_pal_scratch scratch, const struct kiln_pal_addresses *addresses)
{
    enum { WAVE_SIZE = 64 };
    /* Code for gfx9 has registers for all that older code read from the queue, so that pointer stays null. */
    struct kiln_user_inputs inputs = {
        .packet = addresses->packet,
        .arguments = addresses->arguments,
        .dispatch_id = dispatch_id,
        .flat_scratch = addresses->scratch,
        .scratch_bytes = scratch.wave_bytes / WAVE_SIZE,
    };
    kiln_gfx9_describe_scratch(addresses->scratch, inputs.scratch_resource);
    uint32_t words[KILN_MAX_USER_SGPRS], count = kiln_user_sgprs_fill(&kernel->descriptor, &inputs, words);
    if (count)
        kiln_pm4_set_registers(stream, KILN_PM4_USER_DATA_0, words, count);
}

static void write_grid(struct kiln_pm4 *stream, const struct kiln_launch *launch)
{
    uint32_t groups[3], sizes[3];
    bool partial = false;
    for (int axis = 0; axis < 3; axis++) {
        uint32_t full = launch->group[axis], last = (launch->grid[axis] - 1) % full + 1;
        groups[axis] = kiln_launch_groups_along(launch, axis);
        sizes[axis] = full | last << 16;
        partial |= last != full;
    }
    kiln_pm4_set_registers(stream, KILN_PM4_NUM_THREAD_X, sizes, 3);
    kiln_pm4_dispatch(stream, groups, partial);
}

void kiln_pal_write_dispatch(struct kiln_pm4 *stream, const struct kiln_launch *launch, uint64_t dispatch_id,
                             struct kiln_pal_scratch scratch, const struct kiln_pal_addresses *addresses)
{
    const struct kiln_kernel_info *kernel = launch->kernel;
    uint64_t entry = launch->module->base + kernel->code_address;
    KILN_PM4_SET(stream, KILN_PM4_PGM_LO, (uint32_t)(entry >> 8), (uint32_t)(entry >> 40));

    uint32_t lds = KILN_DIVIDE_UP(launch->lds_bytes, KILN_LDS_GRANULE);
    KILN_PM4_SET(stream, KILN_PM4_PGM_RSRC1, kernel->descriptor.rsrc1,
                 kiln_with_bits(kernel->descriptor.rsrc2, KILN_RSRC2_LDS_GRANULES, lds));
    KILN_PM4_SET(stream, KILN_PM4_TMPRING_SIZE, scratch.waves | scratch.wave_bytes / KILN_SCRATCH_GRANULE << 12);

    /*
     * On gfx9, high-priority compute needs "no limit" spelled as all the wavefronts that a shader array can hold,
     * and not as 0. A group that divides evenly among a unit's four SIMDs is spread over them.
     */
    const uint32_t all_waves = 16 * 40, spread_over_simds = 1 << 22;
    KILN_PM4_SET(stream, KILN_PM4_RESOURCE_LIMITS,
                 all_waves | (kiln_launch_waves_per_group(launch) % 4 == 0 ? spread_over_simds : 0));

    write_user_sgprs(stream, kernel, dispatch_id, scratch, addresses);
    write_grid(stream, launch);
}
