/*
 * The bytes of a buffer or an image, with a replica on each GPU of the context that has used them. What is current
 * where is kept by range, so that several GPUs can write sub-buffers of one buffer at once.
 *
 * SVM and the application's own memory lie in place instead: there is one copy, the host's, and every GPU maps it.
 */
#pragma once

#include "os/thread.h"
#include "runtime/context.h"
#include "runtime/fault.h"
#include "runtime/memory/blit.h"
#include "runtime/memory/mirror.h"

struct kiln_replica {
    struct kiln_device *device;
    struct kiln_alloc *_Atomic alloc; /* from its first use on */
};

/* It ends where the next begins. */
struct kiln_run {
    size_t start;
    uint64_t holders; /* a bit for each replica that is current */
};

struct kiln_storage {
    struct kiln_context *context;
    size_t size;
    enum kiln_placement placement;
    unsigned generation;
    uint64_t serial;         /* unlike its address, never used again */
    struct kiln_marks marks; /* under the scheduler's lock */
    char *in_place;          /* NULL unless it lies so */

    struct kiln_mutex lock;
    struct kiln_run *runs; /* only with several replicas */
    size_t run_count, run_capacity;
    void *shadow;              /* what maps return where the host cannot see a replica */
    struct kiln_mirror mirror; /* zeros unless the GPUs map that instead of `in_place` */

    size_t replica_count;
    struct kiln_replica replicas[];
};

enum kiln_use {
    KILN_USE_READ,
    KILN_USE_MODIFY,
    KILN_USE_REPLACE, /* nothing of the range's old content is needed */
};

cl_int kiln_storage_create(struct kiln_context *context, size_t size, enum kiln_placement placement,
                           struct kiln_storage **out_storage);
/* The bytes are the application's. */
cl_int kiln_storage_create_over(struct kiln_context *context, void *host, size_t size,
                                struct kiln_storage **out_storage);
void kiln_storage_free(struct kiln_storage *storage);

/* Gives the device its replica, if it has none yet. The device must be one that runs kernels. */
cl_int kiln_storage_reserve(struct kiln_storage *storage, struct kiln_device *device);
/* The replica's memory, once it has been reserved. */
struct kiln_alloc *kiln_storage_alloc(const struct kiln_storage *storage, const struct kiln_device *device);
/* Makes a range current on the device, which has its replica, and unless it is only read, stale on the others. */
cl_int kiln_storage_acquire(struct kiln_storage *storage, struct kiln_device *device, size_t offset, size_t size,
                            enum kiln_use use);
/* For a range that a launch, which has ended, may have written. */
void kiln_storage_settle(struct kiln_storage *storage, size_t offset, size_t size);
/* Acquires a box for a transfer, giving the site at which to reach it. */
cl_int kiln_storage_open(struct kiln_storage *storage, struct kiln_device *device, struct kiln_window window,
                         struct kiln_extent extent, enum kiln_use use, struct kiln_site *out_site);

/* The one and only copy, if the host can see it; else NULL. */
void *kiln_storage_direct(const struct kiln_storage *storage);
/* As much host memory, which is made on the first call. NULL if memory ran out. */
void *kiln_storage_shadow(struct kiln_storage *storage);
