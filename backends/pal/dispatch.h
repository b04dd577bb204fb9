/* Does for one launch what the firmware does with an AQL packet: turns the kernel's descriptor into registers. */
#pragma once

#include "backends/pal/pal.h"

struct kiln_pal_addresses {
    uint64_t packet, queue, arguments, scratch;
};

/* Refuses a descriptor that does not agree with itself, since the GPU would run the kernel with wrong registers. */
bool kiln_pal_check_descriptor(const struct kiln_kernel_info *kernel, struct kiln_reason *reason);
/* All zeros if the kernel uses no private memory. */
struct kiln_scratch_ring kiln_pal_plan_scratch(const struct kiln_pal_gpu *gpu, const struct kiln_launch *launch);
void kiln_pal_write_dispatch(struct kiln_pm4 *stream, const struct kiln_pal_gpu *gpu, const struct kiln_launch *launch,
                             uint64_t dispatch_id, struct kiln_scratch_ring scratch,
                             const struct kiln_pal_addresses *addresses);
