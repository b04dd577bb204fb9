#pragma once

#include <CL/cl.h>
#include <string.h>

/* Gives `value` as the answer to an info query, whose last three parameters follow it. */
static inline cl_int kiln_answer(const void *value, size_t size, size_t capacity, void *out_value, size_t *out_size)
{
    if (out_value && capacity < size)
        return CL_INVALID_VALUE;
    if (out_value)
        memcpy(out_value, value, size);
    if (out_size)
        *out_size = size;
    return CL_SUCCESS;
}
