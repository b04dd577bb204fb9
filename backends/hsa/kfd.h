/* What Kiln asks the kernel driver itself, because ROCr 5 does not pass it on. */
#pragma once

#include "backends/backend.h"

#define KILN_KFD_PATH "/dev/kfd"

struct kiln_kfd_node {
    uint32_t gpu_id;           /* 0 if the node was not found */
    bool reports_queue_faults; /* or may: it has the debugger's interface, as in Linux 6.5 and AMD's own module */
};

struct kiln_kfd_node kiln_kfd_find_node(const struct kiln_gpu *gpu);

/* A failure is silent, and leaves the two questions below with their hopeful answers. */
void kiln_kfd_open(void);
void kiln_kfd_close(void);
bool kiln_kfd_was_reset(void);
/* Of device memory, in whole steps of 2 MiB. UINT64_MAX before Linux 6.0. */
uint64_t kiln_kfd_available_bytes(struct kiln_kfd_node node);
