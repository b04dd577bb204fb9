/* A map points into the GPU's memory where the host can see that. Otherwise it and its unmap are copies. */
#pragma once

#include "runtime/queue/transfer.h"

/*
 * `origin` counts bytes, rows and slices from the object's start. `out_end` is where the application finds the box:
 * its `host` points at the first byte.
 */
cl_int kiln_enqueue_map(const struct kiln_order *order, struct kiln_mem *mem, cl_map_flags flags,
                        const size_t origin[3], struct kiln_extent extent, struct kiln_end *out_end);
cl_int kiln_enqueue_unmap(const struct kiln_order *order, struct kiln_mem *mem, void *pointer);
