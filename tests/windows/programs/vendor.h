/* One DLL, copied under many names. As a vendor it has a platform of that name; as a layer it prints that name. */
#pragma once

#include "base/entry_points.h"

#define VENDOR_RESULT(slot) (0x7000 + (slot))

/* Exported as `vendor_state`. */
struct vendor_state {
    int records_everything; /* otherwise clGetPlatformInfo and clGetDeviceIDs give real answers */
    int slot;               /* of the last call, as are the arguments */
    uint64_t arguments[KILN_MAX_PARAMETERS];
    /* Each can pass for any kind of object. The first is the platform. */
    const void *objects[KILN_MAX_PARAMETERS + 1];
};

/* On x64 each of OpenCL's parameters takes one integer register or stack slot, so this type can stand for all calls. */
#define ANY_PARAMETERS                                                                                                 \
    uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, uint64_t f, uint64_t g, uint64_t h, uint64_t i,        \
        uint64_t j, uint64_t k, uint64_t l, uint64_t m, uint64_t n
typedef uint64_t (*any_function)(ANY_PARAMETERS);
