/* Does for one launch what the firmware does with an AQL packet: turns the kernel's descriptor into registers. */
#pragma once

#include "backends/backend.h"
#include "backends/pal/pm4.h"

/* Private memory: a slot for each wavefront that may be running. */
struct kiln_pal_scratch {
    uint32_t waves, wave_bytes; /* both 0 if the kernel uses none */
};

struct kiln_pal_addresses {
    uint64_t packet, arguments, scratch;
};

/* Refuses a descriptor that does not agree with itself, since the GPU would run the kernel with wrong registers. */
bool kiln_pal_check_descriptor(const struct kiln_kernel_info *kernel, struct kiln_reason *reason);
struct kiln_pal_scratch kiln_pal_plan_scratch(const struct kiln_launch *launch, uint32_t compute_units,
                                              uint32_t shader_engines);
void kiln_pal_write_dispatch(struct kiln_pm4 *stream, const struct kiln_launch *launch, uint64_t dispatch_id,
                             struct kiln_pal_scratch scratch, const struct kiln_pal_addresses *addresses);
