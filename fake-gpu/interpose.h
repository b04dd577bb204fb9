/* Replacing functions of the C library. */
#pragma once

#include <dlfcn.h>
#include <stdatomic.h>

#include "base/macros.h"

/* The function that `name` would be without the fake. */
#define FAKE_REAL(name)                                                                                                \
    (__extension__({                                                                                                   \
        static __typeof__(name) *_Atomic real;                                                                         \
        if (!real)                                                                                                     \
            real = (__typeof__(name) *)dlsym(RTLD_NEXT, #name);                                                        \
        atomic_load(&real);                                                                                            \
    }))

/* On a 64-bit system the large-file functions are the plain ones under a second name. */
_Static_assert(sizeof(long) == 8, "the fake GPU needs a 64-bit system");
#define FAKE_ALIAS(name, plain) KILN_EXPORT __typeof__(name) name __attribute__((alias(#plain)))
