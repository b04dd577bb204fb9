/* The flags, properties and sizes with which buffers and images are made. */
#pragma once

#include "runtime/memory/mem.h"

/* That each is known, and that none contradicts another. */
cl_int kiln_check_flag_values(const struct kiln_context *context, cl_mem_flags flags);
cl_int kiln_check_buffer_size(const struct kiln_context *context, size_t size);

/* Each sets what it has checked in `settings`, whose `context`, and for the last `parent`, must stand there. */
cl_int kiln_check_mem_properties(const cl_mem_properties *properties, struct kiln_mem_settings *settings);
cl_int kiln_check_mem_flags(cl_mem_flags flags, const void *host, struct kiln_mem_settings *settings);
cl_int kiln_check_inherited_flags(cl_mem_flags flags, struct kiln_mem_settings *settings);
