#pragma once

#include "amdgpu/aql.h"
#include "backends/backend.h"

/* All but the header and the signal. */
struct kiln_aql_dispatch kiln_aql_dispatch_of(const struct kiln_launch *launch, uint64_t arguments);

/* Refuses what the hardware's registers cannot express, which a driver would cut short or assert on. */
enum kiln_status kiln_launch_check(const struct kiln_launch *launch, struct kiln_reason *reason);
