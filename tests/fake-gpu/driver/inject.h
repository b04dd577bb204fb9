/* Faults on request. Needs no lock. */
#pragma once

#include <stdbool.h>

/* X(id, name, whether it takes ":N" and strikes once, at the Nth occasion) */
#define FAKE_FAULTS(X)                                                                                                 \
    X(FAILED_ALLOCATION, "allocation", true)                                                                           \
    X(MEMORY_FAULT, "fault", true)                                                                                     \
    X(LOST_DEVICE, "lost", true)                                                                                       \
    X(NO_PERMISSION, "no-permission", false)                                                                           \
    X(NO_DRIVER, "no-driver", false)                                                                                   \
    X(NO_KFD, "no-kfd", false)                                                                                         \
    X(UNKNOWN_GPU, "unknown-gpu", false)                                                                               \
    X(SKIP_KERNELS, "skip-kernels", false)

enum fake_fault {
#define ENUMERATOR(id, name, counted) FAKE_##id,
    FAKE_FAULTS(ENUMERATOR)
#undef ENUMERATOR
};

/* Replaces the faults with a list such as "no-kfd,allocation:3". False, changing nothing, if it cannot be read. */
bool fake_inject(const char *faults);
/* Whether the fault strikes now. Each call is one occasion. */
bool fake_injected(enum fake_fault fault);
