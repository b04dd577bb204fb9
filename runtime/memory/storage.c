#include "runtime/memory/storage.h"

#include <stdlib.h>
#include <string.h>

#include "os/memory.h"
#include "runtime/error.h"
#include "runtime/scheduler.h"
#include "runtime/status.h"

enum { MAX_REPLICAS = 64 }; /* the bits of `holders` */

static cl_int check_runners(struct kiln_context *context, size_t *out_count)
{
    *out_count = 0;
    for (cl_uint i = 0; i < context->device_count; i++)
        *out_count += kiln_device_can_run(context->devices[i]);
    if (*out_count == 0)
        return kiln_fail_in(context, CL_MEM_OBJECT_ALLOCATION_FAILURE, "no device of the context has memory: %s",
                            context->devices[0]->facts.cannot_run.text);
    if (*out_count > MAX_REPLICAS)
        return kiln_fail_in(context, CL_OUT_OF_RESOURCES, "at most %d GPUs can share memory objects", MAX_REPLICAS);
    return CL_SUCCESS;
}

static bool make_room_for_runs(struct kiln_storage *storage, size_t more)
{
    if (storage->run_count + more <= storage->run_capacity)
        return true;
    size_t capacity = 2 * (storage->run_count + more);
    struct kiln_run *runs = realloc(storage->runs, capacity * sizeof *runs);
    if (!runs)
        return false;
    storage->runs = runs;
    storage->run_capacity = capacity;
    return true;
}

cl_int kiln_storage_create(struct kiln_context *context, size_t size, enum kiln_placement placement,
                           struct kiln_storage **out_storage)
{
    size_t count;
    cl_int error = check_runners(context, &count);
    if (error)
        return error;
    struct kiln_storage *storage = *out_storage = calloc(1, sizeof *storage + count * sizeof *storage->replicas);
    if (!storage)
        return kiln_fail_memory();
    storage->context = context;
    storage->size = size;
    storage->placement = placement;
    storage->generation = kiln_process_generation();
    for (cl_uint i = 0; i < context->device_count; i++)
        if (kiln_device_can_run(context->devices[i]))
            storage->replicas[storage->replica_count++].device = context->devices[i];

    /* With one GPU a lack of memory can be told at once. With several, it is not yet known which will need any. */
    if (count == 1)
        return kiln_storage_reserve(storage, storage->replicas[0].device);
    if (!make_room_for_runs(storage, 1))
        return kiln_fail_memory();
    storage->runs[storage->run_count++] = (struct kiln_run){.holders = UINT64_MAX};
    return CL_SUCCESS;
}

static size_t device_bytes(const struct kiln_storage *storage)
{
    return storage->placement == KILN_PLACE_DEVICE ? storage->size : 0;
}

void kiln_storage_free(struct kiln_storage *storage)
{
    if (!storage)
        return;
    for (size_t i = 0; i < storage->replica_count; i++) {
        struct kiln_device *device = storage->replicas[i].device;
        if (storage->replicas[i].alloc) {
            device->gpu->backend->free(device->gpu, storage->replicas[i].alloc);
            device->bytes_in_use -= device_bytes(storage);
        }
    }
    kiln_pages_free(storage->shadow, storage->size);
    kiln_marks_finish(&storage->marks);
    free(storage->runs);
    free(storage);
}

static size_t replica_index(const struct kiln_storage *storage, const struct kiln_device *device)
{
    size_t index = 0;
    while (storage->replicas[index].device != device)
        index++;
    return index;
}

cl_int kiln_storage_reserve(struct kiln_storage *storage, struct kiln_device *device)
{
    if (storage->generation != kiln_process_generation())
        return kiln_fail_in(storage->context, CL_OUT_OF_RESOURCES,
                            "the memory object was made before fork() and stays with the parent");
    struct kiln_replica *replica = &storage->replicas[replica_index(storage, device)];
    if (replica->alloc)
        return CL_SUCCESS;

    struct kiln_gpu *gpu = device->gpu;
    struct kiln_alloc *made;
    struct kiln_reason reason;
    enum kiln_status status = gpu->backend->alloc(gpu, storage->size, storage->placement, &made, &reason);
    if (status == KILN_OUT_OF_DEVICE_MEMORY)
        return kiln_fail_in(storage->context, CL_MEM_OBJECT_ALLOCATION_FAILURE, "%s", reason.text);
    if (status)
        return kiln_backend_result(storage->context, status, &reason);

    struct kiln_alloc *none = NULL;
    if (atomic_compare_exchange_strong(&replica->alloc, &none, made))
        device->bytes_in_use += device_bytes(storage);
    else
        gpu->backend->free(gpu, made); /* another thread was first */
    return CL_SUCCESS;
}

struct kiln_alloc *kiln_storage_alloc(const struct kiln_storage *storage, const struct kiln_device *device)
{
    return storage->replicas[replica_index(storage, device)].alloc;
}

static struct kiln_site site_of(struct kiln_storage *storage, size_t index, struct kiln_window window)
{
    return (struct kiln_site){storage->replicas[index].device->gpu, storage->replicas[index].alloc, NULL, window};
}

/* Returns the index of the run that now starts at `offset`, which at the very end is one past the last. */
static size_t split_runs(struct kiln_storage *storage, size_t offset)
{
    size_t index = 0;
    for (size_t end = storage->run_count; index < end;) {
        size_t middle = index + (end - index) / 2;
        if (storage->runs[middle].start < offset)
            index = middle + 1;
        else
            end = middle;
    }
    if (offset == storage->size || (index < storage->run_count && storage->runs[index].start == offset))
        return index;
    memmove(&storage->runs[index], &storage->runs[index - 1], (storage->run_count - index + 1) * sizeof *storage->runs);
    storage->runs[index].start = offset;
    storage->run_count++;
    return index;
}

/* Only the runs from `first` up to `end` have changed. */
static void join_runs(struct kiln_storage *storage, size_t first, size_t end)
{
    struct kiln_run *runs = storage->runs;
    size_t kept = KILN_MAX(first, 1), next = kept;
    for (; next <= end && next < storage->run_count; next++)
        if (runs[next].holders != runs[kept - 1].holders)
            runs[kept++] = runs[next];
    memmove(&runs[kept], &runs[next], (storage->run_count - next) * sizeof *runs);
    storage->run_count -= next - kept;
}

static enum kiln_status acquire_run(struct kiln_storage *storage, size_t index, size_t replica, enum kiln_use use,
                                    struct kiln_reason *reason)
{
    struct kiln_run *run = &storage->runs[index];
    uint64_t bit = UINT64_C(1) << replica;
    if (!(run->holders & bit) && use != KILN_USE_REPLACE) {
        size_t end = index + 1 < storage->run_count ? run[1].start : storage->size;
        struct kiln_window window = {.offset = run->start};
        struct kiln_site holder = site_of(storage, (size_t)__builtin_ctzll(run->holders), window);
        enum kiln_status status =
            kiln_blit_copy(site_of(storage, replica, window), holder, kiln_line(end - run->start), reason);
        if (status)
            return status;
    }
    run->holders = use == KILN_USE_READ ? run->holders | bit : bit;
    return KILN_OK;
}

cl_int kiln_storage_acquire(struct kiln_storage *storage, struct kiln_device *device, size_t offset, size_t size,
                            enum kiln_use use)
{
    if (storage->replica_count == 1)
        return CL_SUCCESS;

    struct kiln_reason reason;
    enum kiln_status status = KILN_OK;
    kiln_mutex_lock(&storage->lock);
    bool has_room = make_room_for_runs(storage, 2);
    if (has_room) {
        size_t first = split_runs(storage, offset), end = split_runs(storage, offset + size);
        for (size_t i = first; i < end && !status; i++)
            status = acquire_run(storage, i, replica_index(storage, device), use, &reason);
        join_runs(storage, first, end);
    }
    kiln_mutex_unlock(&storage->lock);
    return has_room ? kiln_backend_result(storage->context, status, &reason) : kiln_fail_memory();
}

cl_int kiln_storage_open(struct kiln_storage *storage, struct kiln_device *device, struct kiln_window window,
                         struct kiln_extent extent, enum kiln_use use, struct kiln_site *out_site)
{
    size_t span = kiln_window_span(window, extent);
    if (use == KILN_USE_REPLACE && span != extent.bytes * extent.rows * extent.slices)
        use = KILN_USE_MODIFY; /* what lies between the rows must stay */
    *out_site = site_of(storage, replica_index(storage, device), window);
    return kiln_storage_acquire(storage, device, window.offset, span, use);
}

void *kiln_storage_direct(const struct kiln_storage *storage)
{
    return storage->replica_count == 1 ? storage->replicas[0].alloc->host : NULL;
}

void *kiln_storage_shadow(struct kiln_storage *storage)
{
    kiln_mutex_lock(&storage->lock);
    if (!storage->shadow)
        storage->shadow = kiln_pages_alloc(storage->size);
    void *shadow = storage->shadow;
    kiln_mutex_unlock(&storage->lock);
    return shadow;
}
