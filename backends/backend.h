/*
 * What a way of running kernels must provide. Events, wait lists, argument packing, images and code-object parsing
 * live once, above this line. A hook that can fail says why in `reason`. Hooks are thread-safe unless they say
 * otherwise.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "amdgpu/object/code_object.h"
#include "amdgpu/target.h"
#include "base/reason.h"
#include "base/stretches.h"

enum kiln_status {
    KILN_OK,
    KILN_OUT_OF_HOST_MEMORY,
    KILN_OUT_OF_DEVICE_MEMORY,
    KILN_REFUSED,     /* the driver will not take this request, but the GPU is fine */
    KILN_FAULT,       /* a kernel went wrong */
    KILN_DEVICE_LOST, /* nothing more will run on this GPU */
};

static inline enum kiln_status kiln_out_of_host_memory(struct kiln_reason *reason)
{
    kiln_refuse(reason, "out of host memory");
    return KILN_OUT_OF_HOST_MEMORY;
}

/* A backend may embed this struct, like an allocation, a module or a ring, in a larger one of its own. */
struct kiln_gpu {
    const struct kiln_backend *backend;
    struct kiln_target_id id;
    char board_name[64];
    uint32_t compute_units, clock_mhz, memory_bus_bits, l2_bytes;
    uint64_t memory_bytes, largest_alloc;
    bool shares_host_memory;
    bool has_host_atomics; /* see KILN_PLACE_ATOMIC_SVM */
    bool is_emulated;      /* so that a fault can be traced to its line */
    bool is_watched;       /* by a sanitizer, which wants `note_move` and a launch's `grants` */
    bool wants_hazards;    /* likewise: `note_hazard` */
    bool wants_references; /* likewise: a module's `reference` */
    unsigned clues;        /* that it wants builds to leave: see amdgpu/clues.h */
    struct {
        uint16_t id, domain;
        uint8_t bus, device, function;
    } pci;
    /* Empty if kernels can run here; otherwise why the GPU is compile-only. */
    struct kiln_reason cannot_run;
};

enum kiln_placement {
    KILN_PLACE_DEVICE, /* fastest for kernels; the host may be unable to see it */
    KILN_PLACE_SHARED, /* the host sees it, and sees a kernel's writes once its ticket has been waited for */
    KILN_PLACE_SVM, /* shared; `address` is `host`, which starts a page; and every launch reaches it, listed or not */
    KILN_PLACE_ATOMIC_SVM, /* the same, and with `has_host_atomics` a running kernel and the host see each other's */
};

struct kiln_alloc {
    uint64_t address; /* as kernels see it; a multiple of 256, or if pinned as far from one as `host` is */
    void *host;       /* NULL where only `read` and `write` reach it */
    size_t size;
};

static inline bool kiln_placement_is_svm(enum kiln_placement placement)
{
    return placement == KILN_PLACE_SVM || placement == KILN_PLACE_ATOMIC_SVM;
}

/* A program built again without optimisation. */
struct kiln_reference {
    const struct kiln_target *target;
    struct kiln_code_object *object; /* or NULL, and why */
    struct kiln_reason why_none;
    struct kiln_lines *lines; /* optional: for the types of its arguments */
    void *image;              /* placed for the module's own base, with its own copy of the variables */
};

/* A code object in GPU memory, with its own copy of the program's variables. */
struct kiln_module {
    uint64_t base;                         /* added to an ELF address, gives the GPU address */
    struct kiln_alloc *image;              /* from `base` on, for `write`. Launches need not list it. */
    const struct kiln_code_object *object; /* only where the GPU is emulated */
    /* Likewise. The runtime sets and owns these, and either may be NULL. */
    struct kiln_lines *lines;
    struct kiln_reference *reference;
};

/* Runs launches in order, each seeing the writes of those before it and the host's writes before its `submit`. */
struct kiln_ring {
    struct kiln_gpu *gpu;
};

/* What a pointer or an image among a kernel's arguments lets it do. All zero for any other argument. */
struct kiln_grant {
    const struct kiln_alloc *alloc; /* NULL for local memory */
    size_t offset, size;            /* within that, or within the group's LDS */
    bool forbids_reads, forbids_writes;
    bool is_live;       /* the host may change it while the kernel runs: SVM with atomics */
    bool is_sub_buffer; /* and the kernel is to find it apart from its parent, so that straying from it shows */
};

/* What a launch did to an allocation. */
struct kiln_footprint {
    const struct kiln_alloc *alloc; /* may be NULL. If it stands twice, the first has it all. */
    struct kiln_stretches read, written;
};

/* Borrowed for the call to `submit`. The module and the allocations stay alive until the launch has finished. */
struct kiln_launch {
    struct kiln_module *module;
    const struct kiln_kernel_info *kernel;
    const void *arguments; /* the whole kernarg segment, hidden arguments included */
    uint32_t dimensions;
    uint32_t grid[3];                 /* in work-items; the last group may be partial */
    uint16_t group[3];                /* 1 in unused dimensions, as in `grid` */
    uint32_t lds_bytes;               /* static and dynamic, for each group */
    uint32_t scratch_bytes;           /* for each work-item */
    struct kiln_alloc *const *allocs; /* all that it may reach besides SVM; one may stand twice */
    size_t alloc_count;
    const struct kiln_grant *grants;   /* for each visible argument. NULL unless the GPU is watched, and for blocks. */
    struct kiln_footprint *footprints; /* for a GPU that wants hazards to add to */
    size_t footprint_count;
    bool timed;
};

/* On the clock of kiln_clock_now(). */
struct kiln_interval {
    uint64_t start, end;
};

struct kiln_backend {
    const char *name; /* as CL_DRIVER_VERSION shows it: "HSA" */

    /*
     * Called at most once. The list is the backend's own until `stop`. Finding no GPU is a failure. `reason` comes
     * empty, and stays so after a success unless a GPU had to be passed over.
     */
    bool (*start)(struct kiln_gpu *const **out_gpus, size_t *out_count, struct kiln_reason *reason);
    void (*stop)(void);

    enum kiln_status (*alloc)(struct kiln_gpu *gpu, size_t size, enum kiln_placement placement,
                              struct kiln_alloc **out_alloc, struct kiln_reason *reason);
    /*
     * Makes host memory, which starts at a multiple of 4, an allocation in place. It is as KILN_PLACE_SHARED, and
     * `free` leaves it to its owner. A driver may refuse some kinds of page, such as those of a file. With `is_svm` it
     * is all of another GPU's SVM, which is freed later, and becomes SVM here too.
     */
    enum kiln_status (*pin)(struct kiln_gpu *gpu, void *host, size_t size, bool is_svm, struct kiln_alloc **out_alloc,
                            struct kiln_reason *reason);
    void (*free)(struct kiln_gpu *gpu, struct kiln_alloc *alloc);
    /* These two return when the bytes have moved. Optional if every allocation has a `host` pointer. */
    enum kiln_status (*read)(struct kiln_gpu *gpu, struct kiln_alloc *alloc, size_t offset, void *host, size_t size,
                             struct kiln_reason *reason);
    enum kiln_status (*write)(struct kiln_gpu *gpu, struct kiln_alloc *alloc, size_t offset, const void *host,
                              size_t size, struct kiln_reason *reason);
    /* Optional: the same between disjoint ranges of one GPU's memory. Without it the bytes pass through the host. */
    enum kiln_status (*copy)(struct kiln_gpu *gpu, struct kiln_alloc *to, size_t to_offset, struct kiln_alloc *from,
                             size_t from_offset, size_t size, struct kiln_reason *reason);
    /* If the GPU is watched: the host is about to move bytes by itself. A NULL allocation is its own memory. */
    void (*note_move)(struct kiln_alloc *to, size_t to_offset, struct kiln_alloc *from, size_t from_offset,
                      size_t size);
    /* If the GPU wants hazards: the application's commands have one. `kernel` may be empty. */
    void (*note_hazard)(const char *kernel, const char *message);

    /* `object` outlives the module. */
    enum kiln_status (*load)(struct kiln_gpu *gpu, const struct kiln_code_object *object,
                             struct kiln_module **out_module, struct kiln_reason *reason);
    void (*unload)(struct kiln_gpu *gpu, struct kiln_module *module);

    enum kiln_status (*open_ring)(struct kiln_gpu *gpu, struct kiln_ring **out_ring, struct kiln_reason *reason);
    /* Either the last ticket has been waited for, or a `wait` has failed. Nothing of the ring runs afterwards. */
    void (*close_ring)(struct kiln_ring *ring);
    /*
     * Calls for one ring never overlap, though they come from any thread, and at most KILN_RING_DEPTH tickets are
     * outstanding. A `wait` always follows soon, so `submit` may leave it to that to hand a batch to the GPU.
     */
    enum kiln_status (*submit)(struct kiln_ring *ring, const struct kiln_launch *launch, uint64_t *out_ticket,
                               struct kiln_reason *reason);
    /*
     * Returns when that launch and all before it have finished. Tickets come in rising order and may be passed over,
     * but never a timed one, for which it fills `out_time`. A failure fails every outstanding launch, and the ring is
     * closed next. Optional if `submit` itself runs the launch to its end.
     */
    enum kiln_status (*wait)(struct kiln_ring *ring, uint64_t ticket, struct kiln_interval *out_time,
                             struct kiln_reason *reason);
};

enum { KILN_RING_DEPTH = 256 };

extern const struct kiln_backend kiln_backend_hsa, kiln_backend_pal, kiln_backend_emu;
