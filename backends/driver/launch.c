#include "backends/driver/launch.h"

#include <string.h>

#include "amdgpu/arguments.h"

/* All that TMPRING_SIZE holds up to gfx10, and all that ROCr gives on any GPU. */
enum { MAX_SCRATCH_GRANULES_PER_WAVE = 8191 };

struct kiln_aql_dispatch kiln_aql_dispatch_of(const struct kiln_launch *launch, uint64_t arguments)
{
    return (struct kiln_aql_dispatch){
        .dimensions = (uint16_t)launch->dimensions,
        .group = {launch->group[0], launch->group[1], launch->group[2]},
        .grid = {launch->grid[0], launch->grid[1], launch->grid[2]},
        .scratch_bytes = launch->scratch_bytes,
        .lds_bytes = launch->lds_bytes,
        .descriptor = launch->module->base + launch->kernel->descriptor_address,
        .arguments = arguments,
    };
}

void kiln_launch_write_arguments(const struct kiln_launch *launch, struct kiln_apertures apertures, void *segment)
{
    const struct kiln_kernel_info *kernel = launch->kernel;
    if (kernel->kernarg_bytes)
        memcpy(segment, launch->arguments, kernel->kernarg_bytes);
    for (uint32_t i = kernel->visible_count; i < kernel->argument_count; i++) {
        const struct kiln_argument_info *argument = &kernel->arguments[i];
        if (argument->kind == KILN_ARGUMENT_HIDDEN_SHARED_BASE)
            kiln_argument_store(argument, apertures.shared, segment);
        else if (argument->kind == KILN_ARGUMENT_HIDDEN_PRIVATE_BASE)
            kiln_argument_store(argument, apertures.private, segment);
        else if (argument->kind == KILN_ARGUMENT_HIDDEN_QUEUE_PTR)
            kiln_argument_store(argument, apertures.queue, segment);
    }
}

/* The GPU obeys the descriptor, whatever the metadata says. */
static uint32_t wave_size(const struct kiln_launch *launch)
{
    return kiln_kernel_wave_size(&launch->kernel->descriptor);
}

uint32_t kiln_launch_groups_along(const struct kiln_launch *launch, int axis)
{
    return (launch->grid[axis] - 1) / launch->group[axis] + 1;
}

uint32_t kiln_launch_waves_per_group(const struct kiln_launch *launch)
{
    return KILN_DIVIDE_UP((uint32_t)launch->group[0] * launch->group[1] * launch->group[2], wave_size(launch));
}

uint32_t kiln_launch_waves(const struct kiln_launch *launch, uint32_t limit)
{
    uint64_t waves = kiln_launch_waves_per_group(launch);
    for (int axis = 0; axis < 3; axis++)
        waves = KILN_MIN(waves * kiln_launch_groups_along(launch, axis), limit);
    return (uint32_t)waves;
}

uint32_t kiln_launch_scratch_per_wave(const struct kiln_launch *launch)
{
    return KILN_ROUND_UP(KILN_MAX(launch->scratch_bytes, 1) * wave_size(launch), KILN_SCRATCH_GRANULE);
}

enum kiln_status kiln_launch_check(const struct kiln_launch *launch, struct kiln_reason *reason)
{
    uint32_t limit = MAX_SCRATCH_GRANULES_PER_WAVE * KILN_SCRATCH_GRANULE / wave_size(launch);
    if (launch->scratch_bytes <= limit)
        return KILN_OK;
    kiln_refuse(reason, "%s needs %u bytes of private memory for each work-item, and the GPU can give %u",
                launch->kernel->name, launch->scratch_bytes, limit);
    return KILN_REFUSED;
}
