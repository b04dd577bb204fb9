/* The two ways in which a call names devices: by type, and by a list of handles. */
#pragma once

#include "runtime/context.h"
#include "runtime/platform.h"

/* Fails, with an empty list, if there is none of that type. */
cl_int kiln_devices_of_type(cl_device_type type, bool with_offline, struct kiln_device_list *out_list);

/* Each device comes out once, in the order of its first mention. */
cl_int kiln_devices_from_handles(cl_uint count, const cl_device_id *handles, struct kiln_device_list *out_list);
/* The same, and each must be one of the context's. */
cl_int kiln_devices_in_context(const struct kiln_context *context, cl_uint count, const cl_device_id *handles,
                               struct kiln_device_list *out_list);
