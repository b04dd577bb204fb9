#include "runtime/status.h"

#include "base/log.h"
#include "runtime/error.h"

cl_int kiln_backend_result(const struct kiln_context *context, enum kiln_status status,
                           const struct kiln_reason *reason)
{
    if (status == KILN_OK)
        return CL_SUCCESS;
    /* It belongs under several topics, but should be printed once. */
    bool is_asked_as_fault = status == KILN_FAULT && kiln_log_enabled(KILN_LOG_FAULT);
    if (!kiln_log_enabled(KILN_LOG_API))
        kiln_log(is_asked_as_fault ? KILN_LOG_FAULT : KILN_LOG_BACKEND, "%s", reason->text);
    cl_int code = status == KILN_OUT_OF_HOST_MEMORY ? CL_OUT_OF_HOST_MEMORY : CL_OUT_OF_RESOURCES;
    return kiln_fail_in(context, code, "%s", reason->text);
}
