#include "backends/pal/dispatch.h"

#include "amdgpu/descriptors/codec.h"
#include "amdgpu/object/occupancy.h"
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

struct kiln_scratch_ring kiln_pal_plan_scratch(const struct kiln_pal_gpu *gpu, const struct kiln_launch *launch)
{
    if (!kiln_bits(launch->kernel->descriptor.rsrc2, KILN_RSRC2_HAS_SCRATCH))
        return (struct kiln_scratch_ring){0};
    uint32_t wave_bytes = kiln_launch_scratch_per_wave(launch);

    uint32_t units = gpu->driver.base.compute_units * kiln_units_per_group(kiln_pal_generation(gpu));
    uint32_t limit = KILN_MIN(units * KILN_SCRATCH_WAVES_PER_UNIT, SCRATCH_BUDGET / wave_bytes);
    uint32_t waves = kiln_launch_waves(launch, limit);

    /* The slots are shared out evenly among the engines, and one with too few for a whole group would hang. */
    uint32_t round = kiln_launch_waves_per_group(launch) * gpu->shader_engines;
    return (struct kiln_scratch_ring){.waves = KILN_ROUND_UP(waves, round), .wave_bytes = wave_bytes};
}

static void set_address(struct kiln_pm4 *stream, enum kiln_register low_half, uint64_t address)
{
    KILN_PM4_SET(stream, low_half, (uint32_t)(address >> 8), (uint32_t)(address >> 40));
}

static void write_program(struct kiln_pm4 *stream, const struct kiln_generation *generation,
                          const struct kiln_launch *launch)
{
    const struct kiln_kernel_descriptor *descriptor = &launch->kernel->descriptor;
    set_address(stream, KILN_REGISTER_PGM_LO, launch->module->base + launch->kernel->code_address);
    uint32_t lds = KILN_DIVIDE_UP(launch->lds_bytes, generation->lds_granule);
    KILN_PM4_SET(stream, KILN_REGISTER_PGM_RSRC1, descriptor->rsrc1,
                 kiln_with_bits(descriptor->rsrc2, KILN_RSRC2_LDS_GRANULES, lds));
    if (stream->commands->rsrc3)
        KILN_PM4_SET(stream, stream->commands->rsrc3, descriptor->rsrc3);

    /* A group that divides evenly among four SIMDs is spread over them. */
    uint32_t spread_over_simds = kiln_launch_waves_per_group(launch) % 4 == 0 ? 1 << 22 : 0;
    KILN_PM4_SET(stream, KILN_REGISTER_RESOURCE_LIMITS, stream->commands->no_wave_limit | spread_over_simds);
}

static void write_user_sgprs(struct kiln_pm4 *stream, const struct kiln_generation *generation,
                             const struct kiln_kernel_descriptor *descriptor, uint64_t dispatch_id,
                             struct kiln_scratch_ring scratch, const struct kiln_pal_addresses *addresses)
{
    uint32_t wave_size = kiln_kernel_wave_size(descriptor);
    struct kiln_user_inputs inputs = {
        .packet = addresses->packet,
        .queue = addresses->queue,
        .arguments = addresses->arguments,
        .dispatch_id = dispatch_id,
        .flat_scratch = addresses->scratch,
        .scratch_bytes = scratch.wave_bytes / wave_size,
    };
    if (generation->flat_scratch == KILN_FLAT_SCRATCH_OFFSET)
        inputs.flat_scratch |= (uint64_t)inputs.scratch_bytes << 32;
    kiln_scratch_encode(generation->descriptors, addresses->scratch, wave_size, inputs.scratch_resource);
    uint32_t words[KILN_MAX_USER_SGPRS], count = kiln_user_sgprs_fill(descriptor, &inputs, words);
    if (count)
        kiln_pm4_set_registers(stream, KILN_REGISTER_USER_DATA_0, words, count);
}

static void write_grid(struct kiln_pm4 *stream, const struct kiln_launch *launch)
{
    uint32_t groups[3], sizes[3];
    uint32_t flags = kiln_kernel_wave_size(&launch->kernel->descriptor) == 32 ? KILN_INITIATOR_WAVE32 : 0;
    for (int axis = 0; axis < 3; axis++) {
        uint32_t full = launch->group[axis], last = (launch->grid[axis] - 1) % full + 1;
        groups[axis] = kiln_launch_groups_along(launch, axis);
        sizes[axis] = full | last << 16;
        if (last != full)
            flags |= KILN_INITIATOR_PARTIAL_GROUPS;
    }
    kiln_pm4_set_registers(stream, KILN_REGISTER_NUM_THREAD_X, sizes, 3);
    kiln_pm4_dispatch(stream, groups, flags);
}

void kiln_pal_write_dispatch(struct kiln_pm4 *stream, const struct kiln_pal_gpu *gpu, const struct kiln_launch *launch,
                             uint64_t dispatch_id, struct kiln_scratch_ring scratch,
                             const struct kiln_pal_addresses *addresses)
{
    const struct kiln_generation *generation = kiln_pal_generation(gpu);
    write_program(stream, generation, launch);
    KILN_PM4_SET(stream, KILN_REGISTER_TMPRING_SIZE,
                 kiln_scratch_ring_encode(stream->commands, scratch, gpu->shader_engines));
    if (generation->flat_scratch == KILN_FLAT_SCRATCH_ARCHITECTED)
        set_address(stream, KILN_REGISTER_SCRATCH_BASE_LO, addresses->scratch);
    write_user_sgprs(stream, generation, &launch->kernel->descriptor, dispatch_id, scratch, addresses);
    write_grid(stream, launch);
}
