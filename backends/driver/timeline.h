/* Puts the timestamps of one ring's launches on the host's clock. */
#pragma once

#include "backends/backend.h"

/* Zero but for the first three fields is the initial state. */
struct kiln_timeline {
    struct kiln_gpu *gpu;
    uint64_t (*read_ticks)(struct kiln_gpu *gpu);
    uint64_t hertz;
    uint64_t anchor_ticks, anchor_time; /* one moment on both clocks */
    uint64_t last_end;
};

/* Launches must come in the order in which they ran. */
struct kiln_interval kiln_timeline_place(struct kiln_timeline *timeline, uint64_t start_ticks, uint64_t end_ticks);
