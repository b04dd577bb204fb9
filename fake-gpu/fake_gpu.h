/*
 * How a test or a benchmark that runs under scripts/with-fake-gpu talks to the fake; that script's --help describes it.
 * The variables are read when a process first looks for a device, so a test may set them, and FAKE_GPU_TARGETS, before
 * that. Each process has GPUs of its own, and a forked child has to open them again.
 */
#pragma once

#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>

#define FAKE_GPU_COUNTERS(X)                                                                                           \
    X(allocations)      /* requests for memory, refused ones included */                                               \
    X(live_allocations) /* not freed yet */                                                                            \
    X(live_queues)      /* KFD queues and DRM contexts */                                                              \
    X(pm4_submissions)  /* through the render node */                                                                  \
    X(aql_packets)                                                                                                     \
    X(dispatches)  /* by either route, ROCr's own kernels included */                                                  \
    X(waits)       /* calls that ask the driver to sleep until one event or fence */                                   \
    X(violations)  /* mistakes of the client, each named on standard error */                                          \
    X(next_budget) /* the least N in host-kib:N or device-kib:N that would have spared a refusal, or 0 */

struct fake_gpu_counters {
#define FIELD(name) uint64_t name;
    FAKE_GPU_COUNTERS(FIELD)
#undef FIELD
};

struct fake_gpu_control {
    /* For this process and all its GPUs. */
    struct fake_gpu_counters (*counters)(void);
    /* Replaces what FAKE_GPU_INJECT asked for, counting from now; "" injects nothing. False if it cannot be read. */
    bool (*inject)(const char *faults);
    /* A copy for the calling thread, good until its next call. Empty if there was none. */
    const char *(*last_violation)(void);
};

/* NULL unless the fake is preloaded. */
static inline const struct fake_gpu_control *fake_gpu(void)
{
    return dlsym(RTLD_DEFAULT, "fake_gpu_control");
}
