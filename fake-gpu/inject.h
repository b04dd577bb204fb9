/* Faults on request. Needs no lock. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* X(id, name, when it strikes): at the Nth occasion ONCE, from then ONWARD, past a LIMIT of N, or ALWAYS. */
#define FAKE_FAULTS(X)                                                                                                 \
    X(FAILED_ALLOCATION, "allocation", ONCE)                                                                           \
    X(EXHAUSTED_MEMORY, "exhausted", ONWARD)                                                                           \
    X(HOST_BUDGET, "host-kib", LIMIT)                                                                                  \
    X(DEVICE_BUDGET, "device-kib", LIMIT)                                                                              \
    X(MEMORY_FAULT, "fault", ONCE)                                                                                     \
    X(LOST_DEVICE, "lost", ONCE)                                                                                       \
    X(HUNG_DEVICE, "hang", ONCE)                                                                                       \
    X(NO_PERMISSION, "no-permission", ALWAYS)                                                                          \
    X(NO_DRIVER, "no-driver", ALWAYS)                                                                                  \
    X(NO_KFD, "no-kfd", ALWAYS)                                                                                        \
    X(UNKNOWN_GPU, "unknown-gpu", ALWAYS)                                                                              \
    X(NEW_KFD, "new-kfd", ALWAYS)                                                                                      \
    X(EMPTY_NODE, "empty-node", ALWAYS)                                                                                \
    X(SKIP_KERNELS, "skip-kernels", ALWAYS)

enum fake_fault {
#define ENUMERATOR(id, name, when) FAKE_##id,
    FAKE_FAULTS(ENUMERATOR)
#undef ENUMERATOR
};

/* Replaces the faults with a list such as "no-kfd,allocation:3". False, changing nothing, if it cannot be read. */
bool fake_inject(const char *faults);
/* Whether the fault strikes now. Each call is one occasion. */
bool fake_injected(enum fake_fault fault);
/* The N of a LIMIT, or 0 if there is none. */
uint64_t fake_injected_limit(enum fake_fault fault);
