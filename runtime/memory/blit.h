/* Moves and fills bytes anywhere: in the host's memory, or in a GPU's, whether or not the host can see it. */
#pragma once

#include "backends/backend.h"

enum { KILN_MAX_PATTERN_BYTES = 128 };

/* A box of bytes. */
struct kiln_extent {
    size_t bytes, rows, slices;
};

/* Where a box lies in some memory. */
struct kiln_window {
    size_t offset, row_pitch, slice_pitch;
    bool has_padding;       /* nobody owns what lies between its rows */
    bool has_slice_padding; /* nor what lies between its slices */
};

/* A window on an allocation, or without one on the memory at `host`. */
struct kiln_site {
    struct kiln_gpu *gpu;
    struct kiln_alloc *alloc;
    void *host;
    struct kiln_window window;
};

static inline struct kiln_extent kiln_line(size_t bytes)
{
    return (struct kiln_extent){bytes, 1, 1};
}

/* `origin` counts bytes, rows and slices. */
static inline struct kiln_window kiln_window_at(struct kiln_window window, const size_t origin[3])
{
    window.offset += origin[0] + origin[1] * window.row_pitch + origin[2] * window.slice_pitch;
    return window;
}

/* From the box's first byte to its last. */
static inline size_t kiln_window_span(struct kiln_window window, struct kiln_extent extent)
{
    return (extent.slices - 1) * window.slice_pitch + (extent.rows - 1) * window.row_pitch + extent.bytes;
}

enum kiln_status kiln_blit_copy(struct kiln_site to, struct kiln_site from, struct kiln_extent extent,
                                struct kiln_reason *reason);
/* A pattern's size is a power of two up to KILN_MAX_PATTERN_BYTES, and divides that of a row. */
enum kiln_status kiln_blit_fill(struct kiln_site to, struct kiln_span pattern, struct kiln_extent extent,
                                struct kiln_reason *reason);
