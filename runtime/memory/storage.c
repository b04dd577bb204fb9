#include "runtime/memory/storage.h"

#include <stdlib.h>
#include <string.h>

#include "base/log.h"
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

static cl_int create_bare(struct kiln_context *context, size_t size, enum kiln_placement placement,
                          struct kiln_storage **out_storage)
{
    size_t count;
    cl_int error = check_runners(context, &count);
    if (error)
        return error;
    struct kiln_storage *storage = *out_storage = calloc(1, sizeof *storage + count * sizeof *storage->replicas);
    if (!storage)
        return kiln_fail_memory();
    static atomic_uint_fast64_t made_count;
    storage->serial = ++made_count;
    storage->context = context;
    storage->size = size;
    storage->placement = placement;
    storage->generation = kiln_process_generation();
    for (cl_uint i = 0; i < context->device_count; i++)
        if (kiln_device_can_run(context->devices[i]))
            storage->replicas[storage->replica_count++].device = context->devices[i];
    return CL_SUCCESS;
}

static cl_int allocation_result(const struct kiln_storage *storage, enum kiln_status status,
                                const struct kiln_reason *reason)
{
    if (status == KILN_OUT_OF_DEVICE_MEMORY)
        return kiln_fail_in(storage->context, CL_MEM_OBJECT_ALLOCATION_FAILURE, "%s", reason->text);
    return kiln_backend_result(storage->context, status, reason);
}

/* Gives every GPU the memory at `host`; or with NULL, new SVM of that placement. */
static enum kiln_status share(struct kiln_storage *storage, void *host, enum kiln_placement placement,
                              struct kiln_reason *reason)
{
    bool is_svm = !host;
    for (size_t i = 0; i < storage->replica_count; i++) {
        struct kiln_gpu *gpu = storage->replicas[i].device->gpu;
        struct kiln_alloc *made;
        enum kiln_status status = host ? gpu->backend->pin(gpu, host, storage->size, is_svm, &made, reason)
                                       : gpu->backend->alloc(gpu, storage->size, placement, &made, reason);
        if (status)
            return status;
        storage->replicas[i].alloc = made;
        host = made->host;
    }
    return KILN_OK;
}

cl_int kiln_storage_create(struct kiln_context *context, size_t size, enum kiln_placement placement,
                           struct kiln_storage **out_storage)
{
    cl_int error = create_bare(context, size, placement, out_storage);
    if (error)
        return error;
    struct kiln_storage *storage = *out_storage;
    if (kiln_placement_is_svm(placement)) {
        struct kiln_reason reason;
        error = allocation_result(storage, share(storage, NULL, placement, &reason), &reason);
        storage->in_place = error ? NULL : storage->replicas[0].alloc->host;
        return error;
    }

    /* With one GPU a lack of memory can be told at once. With several, it is not yet known which will need any. */
    if (storage->replica_count == 1)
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

/* The first goes last, as it may own what the others map. */
static void free_replicas(struct kiln_storage *storage)
{
    for (size_t i = storage->replica_count; i-- > 0;) {
        struct kiln_device *device = storage->replicas[i].device;
        struct kiln_alloc *alloc = atomic_exchange(&storage->replicas[i].alloc, NULL);
        if (alloc) {
            device->gpu->backend->free(device->gpu, alloc);
            device->bytes_in_use -= device_bytes(storage);
        }
    }
}

static cl_int create_mirror(struct kiln_storage *storage)
{
    struct kiln_reason reason;
    cl_int error = allocation_result(storage, share(storage, NULL, KILN_PLACE_SVM, &reason), &reason);
    if (error)
        return error;
    char *agreed = kiln_pages_alloc(storage->size);
    if (!agreed)
        return kiln_fail_memory();
    storage->mirror = (struct kiln_mirror){storage->in_place, storage->replicas[0].alloc->host, agreed};
    memcpy(agreed, storage->in_place, storage->size);
    memcpy(storage->mirror.copy, agreed, storage->size);
    return CL_SUCCESS;
}

cl_int kiln_storage_create_over(struct kiln_context *context, void *host, size_t size,
                                struct kiln_storage **out_storage)
{
    cl_int error = create_bare(context, size, KILN_PLACE_SHARED, out_storage);
    if (error)
        return error;
    struct kiln_storage *storage = *out_storage;
    storage->in_place = host;
    /* A GPU's scalar loads drop the two lowest bits of an address. */
    struct kiln_reason reason = {"it starts at no multiple of 4"};
    if ((uintptr_t)host % 4 == 0 && share(storage, host, KILN_PLACE_SHARED, &reason) == KILN_OK)
        return CL_SUCCESS;
    kiln_log(KILN_LOG_BACKEND, "kernels will use a copy of the memory at %p: %s", host, reason.text);
    free_replicas(storage);
    return create_mirror(storage);
}

void kiln_storage_free(struct kiln_storage *storage)
{
    if (!storage)
        return;
    free_replicas(storage);
    kiln_pages_free(storage->mirror.agreed, storage->size);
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
    if (status)
        return allocation_result(storage, status, &reason);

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
    if (storage->mirror.copy) {
        kiln_mutex_lock(&storage->lock);
        kiln_mirror_take(&storage->mirror, offset, size);
        kiln_mutex_unlock(&storage->lock);
    }
    if (storage->replica_count == 1 || storage->in_place)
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

void kiln_storage_settle(struct kiln_storage *storage, size_t offset, size_t size)
{
    if (!storage->mirror.copy || storage->generation != kiln_process_generation())
        return;
    kiln_mutex_lock(&storage->lock);
    kiln_mirror_give_back(&storage->mirror, offset, size);
    kiln_mutex_unlock(&storage->lock);
}

cl_int kiln_storage_open(struct kiln_storage *storage, struct kiln_device *device, struct kiln_window window,
                         struct kiln_extent extent, enum kiln_use use, struct kiln_site *out_site)
{
    if (storage->in_place) {
        *out_site = (struct kiln_site){.host = storage->in_place, .window = window};
        return CL_SUCCESS;
    }
    size_t span = kiln_window_span(window, extent);
    if (use == KILN_USE_REPLACE && span != extent.bytes * extent.rows * extent.slices)
        use = KILN_USE_MODIFY; /* what lies between the rows must stay */
    *out_site = site_of(storage, replica_index(storage, device), window);
    return kiln_storage_acquire(storage, device, window.offset, span, use);
}

void *kiln_storage_direct(const struct kiln_storage *storage)
{
    if (storage->in_place)
        return storage->in_place;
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
