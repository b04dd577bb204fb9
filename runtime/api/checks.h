/* Checks that the entry points for commands share. Each gives the specification's code. */
#pragma once

#include "runtime/queue/transfer.h"

cl_int kiln_check_order(cl_command_queue queue, cl_command_type type, cl_uint wait_count, const cl_event *wait_list,
                        cl_event *out_event, struct kiln_order *out_order);
/* `invalid` is the code for a handle that is no event. */
cl_int kiln_check_events(const struct kiln_context *context, cl_uint count, const cl_event *events, cl_int invalid);

/* That the order's queue can use the object. */
cl_int kiln_check_mem(const struct kiln_order *order, cl_mem handle, enum kiln_mem_kind kind,
                      struct kiln_mem **out_mem);
/* `access` is in the terms of a map: CL_MAP_READ, CL_MAP_WRITE and so on. */
cl_int kiln_check_host_access(const struct kiln_mem *mem, cl_map_flags access);
cl_int kiln_check_range(const struct kiln_mem *buffer, size_t offset, size_t size);
/* For a fill of `size` bytes at `offset`. */
cl_int kiln_check_pattern(const struct kiln_context *context, struct kiln_span pattern, size_t offset, size_t size);
cl_int kiln_check_migration(const struct kiln_context *context, cl_uint count, const void *list,
                            cl_mem_migration_flags flags);
/* That a copy's two boxes share no byte. */
cl_int kiln_check_apart(struct kiln_end to, struct kiln_end from, struct kiln_extent extent);
