#pragma once

#include "amdgpu/descriptors/aql.h"
#include "backends/backend.h"

enum { KILN_SCRATCH_GRANULE = 1024, KILN_SCRATCH_WAVES_PER_UNIT = 32 };

/* All but the header and the signal. */
struct kiln_aql_dispatch kiln_aql_dispatch_of(const struct kiln_launch *launch, uint64_t arguments);

/* Before gfx9, no register tells a generic pointer to local or private memory from a global one. */
struct kiln_apertures {
    uint32_t shared, private; /* the high halves of their flat addresses */
    uint64_t queue;           /* the address of an amd_queue_t that has them too */
};

/* Copies the arguments, and adds the hidden ones that only a backend knows. */
void kiln_launch_write_arguments(const struct kiln_launch *launch, struct kiln_apertures apertures, void *segment);

uint32_t kiln_launch_groups_along(const struct kiln_launch *launch, int axis);
uint32_t kiln_launch_waves_per_group(const struct kiln_launch *launch);
/* Of the whole launch, or `limit` if that is fewer. */
uint32_t kiln_launch_waves(const struct kiln_launch *launch, uint32_t limit);
/* In whole granules, and at least one. */
uint32_t kiln_launch_scratch_per_wave(const struct kiln_launch *launch);

/* Refuses what the hardware's registers cannot express, which a driver would cut short or assert on. */
enum kiln_status kiln_launch_check(const struct kiln_launch *launch, struct kiln_reason *reason);
