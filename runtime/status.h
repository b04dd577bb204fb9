/* Turns a backend's answer into OpenCL's. */
#pragma once

#include "backends/backend.h"
#include "runtime/context.h"

/* Unless `status` is KILN_OK, the reason goes to KILN_LOG and to the context's callback. */
cl_int kiln_backend_result(const struct kiln_context *context, enum kiln_status status,
                           const struct kiln_reason *reason);
