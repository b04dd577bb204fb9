#pragma once

#ifndef __OPENCL_C_VERSION__ /* see amdgpu/queues.h */
#include <stdint.h>
#endif

/* HSA's kernel dispatch packet. Kernels read their sizes from it, whichever way they were launched. */
struct kiln_aql_dispatch {
    uint16_t header, dimensions;
    uint16_t group[3], reserved_0;
    uint32_t grid[3];
    uint32_t scratch_bytes, lds_bytes;
    uint64_t descriptor, arguments, reserved_1, signal;
};

/* The start of an amd_queue_t: as much as a kernel reads. */
struct kiln_aql_queue {
    uint32_t reserved[16];
    uint32_t shared_aperture, private_aperture; /* the high halves */
};
