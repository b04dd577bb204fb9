#pragma once

#include <CL/cl_half.h>
#include <stddef.h>
#include <stdint.h>

/* The half, float or double that lies in the low `bytes` of `bits`. */
static inline double kiln_real_of(uint64_t bits, size_t bytes)
{
    union {
        uint64_t bits;
        float single;
        double wide;
    } as = {bits};
    if (bytes != sizeof(cl_half))
        return bytes == sizeof as.single ? as.single : as.wide;
    /* Khronos' routine shifts a sign bit into an int's own, which C leaves undefined. */
    double magnitude = cl_half_to_float((cl_half)(bits & 0x7fff));
    return bits & 0x8000 ? -magnitude : magnitude;
}
