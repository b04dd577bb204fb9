/* Which backends the settings choose, and which of their GPUs the platform shows. */
#pragma once

#include "backends/backend.h"

enum kiln_route { KILN_ROUTE_HSA, KILN_ROUTE_PAL, KILN_ROUTE_EMU, KILN_ROUTE_COUNT };

enum kiln_backend_state { KILN_BACKEND_NOT_BUILT, KILN_BACKEND_NOT_CHOSEN, KILN_BACKEND_FAILED, KILN_BACKEND_STARTED };

enum { KILN_MAX_GPUS = 64 };

struct kiln_backend_report {
    const char *name; /* as KILN_BACKEND spells it */
    enum kiln_backend_state state;
    unsigned gpu_count;        /* how many of the choice's GPUs are its */
    struct kiln_reason reason; /* why none is, or why a GPU was passed over */
};

struct kiln_choice {
    struct kiln_backend_report reports[KILN_ROUTE_COUNT];
    struct kiln_gpu *gpus[KILN_MAX_GPUS];
    size_t gpu_count;
    uint32_t offline_flags; /* a target with any of these kiln_target_flag bits has an offline device; 0 for all */
    bool emulated;
};

/* Starts the chosen backends, so a process calls it once. One that cannot start leaves only its reason. */
void kiln_backends_start(struct kiln_choice *out_choice);
/* None of the GPUs may be in use, or be used again. */
void kiln_backends_stop(const struct kiln_choice *choice);
