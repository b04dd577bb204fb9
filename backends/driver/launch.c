#include "backends/driver/launch.h"

enum { MAX_SCRATCH_KIB_PER_WAVE = 8191 };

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

enum kiln_status kiln_launch_check(const struct kiln_launch *launch, struct kiln_reason *reason)
{
    uint32_t limit = MAX_SCRATCH_KIB_PER_WAVE * 1024 / (launch->kernel->wave_size == 32 ? 32U : 64U);
    if (launch->scratch_bytes <= limit)
        return KILN_OK;
    kiln_refuse(reason, "%s needs %u bytes of private memory for each work-item, and the GPU can give %u",
                launch->kernel->name, launch->scratch_bytes, limit);
    return KILN_REFUSED;
}
