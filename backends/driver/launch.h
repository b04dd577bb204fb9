#pragma once

#include "amdgpu/descriptors/aql.h"
#include "backends/backend.h"

enum { KILN_SCRATCH_GRANULE = 1024, KILN_SCRATCH_WAVES_PER_UNIT = 32 };

/* All but the header and the signal. */
struct kiln_aql_dispatch kiln_aql_dispatch_of(const struct kiln_launch *launch, uint64_t arguments);

uint32_t kiln_launch_groups_along(const struct kiln_launch *launch, int axis);
uint32_t kiln_launch_waves_per_group(const struct kiln_launch *launch);
/* Of the whole launch, or `limit` if that is fewer. */
uint32_t kiln_launch_waves(const struct kiln_launch *launch, uint32_t limit);
/* In whole granules, and at least one. */
uint32_t kiln_launch_scratch_per_wave(const struct kiln_launch *launch);

/* Refuses what the hardware's registers cannot express, which a driver would cut short or assert on. */
enum kiln_status kiln_launch_check(const struct kiln_launch *launch, struct kiln_reason *reason);
