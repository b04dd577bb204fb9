/* The calls that belong to no vendor. */
#pragma once

#include "base/entry_points.h"

cl_int CL_API_CALL kiln_icd_get_platform_ids(cl_uint capacity, cl_platform_id *out_platforms, cl_uint *out_count);
cl_int CL_API_CALL kiln_icd_unload_compiler(void);
void *CL_API_CALL kiln_icd_get_extension_function(const char *name);
void *CL_API_CALL kiln_icd_get_platform_extension_function(cl_platform_id id, const char *name);
