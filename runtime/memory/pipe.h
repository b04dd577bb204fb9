/* A pipe is a memory object that only kernels read and write. */
#pragma once

#include "amdgpu/queues.h"
#include "runtime/memory/mem.h"

static inline uint64_t kiln_pipe_bytes(struct kiln_pipe pipe)
{
    return sizeof(struct kiln_pipe_header) + (uint64_t)pipe.packet_bytes * pipe.capacity;
}

/* Makes an empty one. */
cl_int kiln_pipe_create(struct kiln_context *context, struct kiln_pipe pipe, struct kiln_mem **out_mem);
