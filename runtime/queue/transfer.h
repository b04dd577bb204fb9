/* The commands that move memory. Reads, writes and copies, of buffers and of images, are all copies of a box. */
#pragma once

#include "runtime/memory/mem.h"
#include "runtime/queue/queue.h"

/* A window on a memory object's storage, or without an object, on the memory at `host`. */
struct kiln_end {
    struct kiln_mem *mem;
    void *host;
    struct kiln_window window;
};

/* A copy has the first two flags. A map or an unmap may have either or none of those, and has one of the others. */
enum kiln_passage {
    KILN_PASS_BYTES = 1,   /* they must be moved */
    KILN_PASS_CONTENT = 2, /* the destination is to be trusted as far as the source was */
    KILN_PASS_READ_ONLY_MAP = 4,
    KILN_PASS_WRITABLE_MAP = 8,
};

/* A box of the object in its own layout. `origin` counts bytes, rows and slices. */
struct kiln_end kiln_mem_end(struct kiln_mem *mem, const size_t origin[3], struct kiln_extent extent);

cl_int kiln_enqueue_copy(const struct kiln_order *order, struct kiln_end to, struct kiln_end from,
                         struct kiln_extent extent);
cl_int kiln_enqueue_passage(const struct kiln_order *order, struct kiln_end to, struct kiln_end from,
                            struct kiln_extent extent, enum kiln_passage passage);
cl_int kiln_enqueue_fill(const struct kiln_order *order, struct kiln_end to, struct kiln_span pattern,
                         struct kiln_extent extent);
/* `mems` are valid handles. */
cl_int kiln_enqueue_migration(const struct kiln_order *order, const cl_mem *mems, cl_uint count,
                              cl_mem_migration_flags flags);
