/* Where the numbers lie in a type, and so where its padding does. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct kiln_scalar {
    enum __attribute__((packed)) { KILN_UNTYPED, KILN_SIGNED_INTEGER, KILN_UNSIGNED_INTEGER, KILN_REAL } kind;
    uint8_t size;
};

struct kiln_shape {
    size_t size;                 /* 0 if the type is not known */
    struct kiln_scalar *scalars; /* for each byte, the one that begins there; elsewhere their size is 0 */
};
