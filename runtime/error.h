/* Every refusal has the specification's code and a reason, which KILN_LOG=api prints. */
#pragma once

#include <CL/cl.h>

#include "base/macros.h"

struct kiln_context;

/* The reason also goes to the callback of `context`, which may be NULL. That may call OpenCL, so hold no lock. */
void kiln_report(const struct kiln_context *context, cl_int code, const char *format, ...) KILN_PRINTF(3);

/* These report, and give `code`. As macros, which name it twice, they let the compiler see that it is no success. */
#define kiln_fail_in(context, code, ...) (kiln_report((context), (code), __VA_ARGS__), (code))
#define kiln_fail(code, ...) kiln_fail_in(NULL, code, __VA_ARGS__)
#define kiln_fail_memory() kiln_fail(CL_OUT_OF_HOST_MEMORY, "out of memory")
/* For a handle that is no object of the kind that `code` names, such as CL_INVALID_KERNEL. */
#define kiln_fail_handle(code, handle) kiln_fail(code, "%p is no such object of this platform", (const void *)(handle))

/* Ends an entry point that returns a handle: stores `code` where the caller asked, and gives NULL unless it is 0. */
static inline void *kiln_created(void *object, cl_int code, cl_int *errcode_ret)
{
    if (errcode_ret)
        *errcode_ret = code;
    return code == CL_SUCCESS ? object : NULL;
}
