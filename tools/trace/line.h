#pragma once

#include "base/text.h"
#include "tools/trace/signatures.h"

/* A call that has returned. */
struct kiln_traced_call {
    const struct kiln_signature *signature;
    void *const *arguments; /* as libffi gives them */
    const void *returned;   /* the result, if that is a pointer */
    cl_int status;          /* CL_SUCCESS for a call that gives none */
    uint64_t nanoseconds;
};

/* Appends the call's line, with its line feed. */
void kiln_trace_describe(struct kiln_text *line, const struct kiln_traced_call *call);
