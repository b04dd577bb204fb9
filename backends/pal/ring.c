/*
 * A ring is a context of the kernel driver. A job costs a system call and a flush of every cache, so launches gather in
 * one until it is full or somebody waits. Ticket N owns step N of the command buffer, and a job starts at the step of
 * its first launch.
 */
#include <stdlib.h>

#include "backends/driver/launch.h"
#include "backends/driver/slots.h"
#include "backends/driver/timeline.h"
#include "backends/pal/dispatch.h"
#include "backends/pal/pal.h"

/* The kernel resets the GPU when a job runs for seconds, so only launches that look short are put together. */
enum { JOB_LAUNCHES = 32, JOB_WORK_ITEMS = 1 << 18 };
_Static_assert(KILN_RING_DEPTH % JOB_LAUNCHES == 0, "a job must not run off the end of the command buffer");

/* How a launch's slot begins. The arguments follow. */
struct record {
    _Alignas(256) struct kiln_aql_dispatch packet;
    uint64_t start_ticks, end_ticks;
    struct kiln_aql_queue queue;
};

struct outstanding {
    uint64_t fence;                      /* of its job, once that has started */
    const struct record *timed;          /* NULL unless it is */
    struct kiln_alloc *outgrown_scratch; /* which the launches before it may still use */
};

struct ring {
    struct kiln_ring base;
    struct kiln_pal_gpu *gpu;
    amdgpu_context_handle context;
    struct kiln_alloc *commands, *scratch;
    struct kiln_slots slots;
    struct kiln_timeline timeline;

    uint64_t retired, started, submitted; /* each counts tickets, and is at most the next */
    uint64_t started_fence, finished_fence;
    struct outstanding launches[KILN_RING_DEPTH];

    /* The job that is being gathered: the launches from `started` on. */
    struct kiln_pm4 stream;
    double work_items;
    struct drm_amdgpu_bo_list_entry *buffers;
    size_t buffer_count, buffer_capacity;
};

static struct ring *ring_of(struct kiln_ring *base)
{
    return KILN_CONTAINER_OF(base, struct ring, base);
}

static struct outstanding *launch_at(struct ring *ring, uint64_t ticket)
{
    return &ring->launches[ticket % KILN_RING_DEPTH];
}

static size_t job_offset(const struct ring *ring)
{
    return ring->started % KILN_RING_DEPTH * KILN_PM4_STEP_BYTES;
}

static enum kiln_status alloc_shared(struct kiln_gpu *gpu, size_t size, struct kiln_alloc **out_alloc,
                                     struct kiln_reason *reason)
{
    return kiln_pal_alloc(gpu, size, KILN_PLACE_SHARED, out_alloc, reason);
}

static uint64_t read_ticks(struct kiln_gpu *gpu)
{
    uint64_t ticks = 0;
    kiln_drm.amdgpu_query_info(kiln_pal_gpu(gpu)->device, AMDGPU_INFO_TIMESTAMP, sizeof ticks, &ticks);
    return ticks;
}

enum kiln_status kiln_pal_open_ring(struct kiln_gpu *gpu, struct kiln_ring **out_ring, struct kiln_reason *reason)
{
    /* A new context would not know of an earlier reset, and would run whatever that left of the code. */
    struct kiln_pal_gpu *pal = kiln_pal_gpu(gpu);
    enum kiln_status status = kiln_pal_check(pal, reason);
    if (status)
        return status;
    struct ring *ring = calloc(1, sizeof *ring);
    if (!ring)
        return kiln_out_of_host_memory(reason);
    ring->base.gpu = gpu;
    ring->gpu = pal;
    ring->slots = (struct kiln_slots){.gpu = gpu, .alloc = alloc_shared};
    ring->timeline = (struct kiln_timeline){.gpu = gpu, .read_ticks = read_ticks, .hertz = pal->clock_hertz};

    status =
        kiln_pal_result(pal, kiln_drm.amdgpu_cs_ctx_create(pal->device, &ring->context), "create a context", reason);
    if (!status)
        status = alloc_shared(gpu, KILN_RING_DEPTH * KILN_PM4_STEP_BYTES, &ring->commands, reason);
    if (status)
        kiln_pal_close_ring(&ring->base);
    else
        *out_ring = &ring->base;
    return status;
}

static void retire_before(struct ring *ring, uint64_t end)
{
    for (; ring->retired < end; ring->retired++)
        kiln_pal_free(ring->base.gpu, launch_at(ring, ring->retired)->outgrown_scratch);
}

void kiln_pal_close_ring(struct kiln_ring *base)
{
    struct ring *ring = ring_of(base);
    /* A job cannot be called back. If this wait fails, the kernel keeps the job's buffers until it has ended. */
    if (ring->finished_fence < ring->started_fence)
        kiln_pal_finish_job(ring->gpu, ring->context, ring->started_fence, NULL);
    if (ring->context && !kiln_driver_in_child())
        kiln_drm.amdgpu_cs_ctx_free(ring->context);

    retire_before(ring, ring->submitted);
    kiln_slots_finish(&ring->slots);
    kiln_pal_free(base->gpu, ring->scratch);
    kiln_pal_free(base->gpu, ring->commands);
    free(ring->buffers);
    free(ring);
}

static int compare_buffers(const void *a, const void *b)
{
    const struct drm_amdgpu_bo_list_entry *left = a, *right = b;
    return (left->bo_handle > right->bo_handle) - (left->bo_handle < right->bo_handle);
}

static void drop_repeated_buffers(struct ring *ring)
{
    qsort(ring->buffers, ring->buffer_count, sizeof *ring->buffers, compare_buffers);
    size_t kept = 1;
    for (size_t i = 1; i < ring->buffer_count; i++)
        if (ring->buffers[i].bo_handle != ring->buffers[kept - 1].bo_handle)
            ring->buffers[kept++] = ring->buffers[i];
    ring->buffer_count = kept;
}

/* After a failure the job is still there, and can be started again. */
static enum kiln_status start_job(struct ring *ring, struct kiln_reason *reason)
{
    if (ring->started == ring->submitted)
        return KILN_OK;
    struct kiln_pm4 padded = ring->stream;
    kiln_pm4_pad(&padded);
    drop_repeated_buffers(ring);
    struct kiln_pal_job job = {ring->commands->address + job_offset(ring), padded.count, ring->buffers,
                               ring->buffer_count};
    uint64_t fence;
    enum kiln_status status = kiln_pal_start_job_with_svm(ring->gpu, ring->context, &job, &fence, reason);
    if (status)
        return status;
    for (; ring->started < ring->submitted; ring->started++)
        launch_at(ring, ring->started)->fence = fence;
    ring->started_fence = fence;
    return KILN_OK;
}

static void begin_job(struct ring *ring)
{
    ring->stream = kiln_pal_stream(ring->gpu, ring->commands, job_offset(ring));
    kiln_pm4_begin(&ring->stream);
    ring->work_items = 0;
    ring->buffer_count = 0;
}

enum { OWN_BUFFERS = 4 }; /* the commands, the slot, the code and the scratch */

static enum kiln_status reserve_buffers(struct ring *ring, const struct kiln_launch *launch, struct kiln_reason *reason)
{
    size_t needed = ring->buffer_count + launch->alloc_count + OWN_BUFFERS;
    if (needed <= ring->buffer_capacity)
        return KILN_OK;
    struct drm_amdgpu_bo_list_entry *buffers = realloc(ring->buffers, 2 * needed * sizeof *buffers);
    if (!buffers)
        return kiln_out_of_host_memory(reason);
    ring->buffers = buffers;
    ring->buffer_capacity = 2 * needed;
    return KILN_OK;
}

static void list_buffers(struct ring *ring, struct kiln_alloc *const *allocs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (allocs[i] && !kiln_pal_buffer(allocs[i])->is_svm)
            ring->buffers[ring->buffer_count++] = kiln_pal_list_entry(allocs[i]);
}

/* Launches never overlap, so they all share one buffer, whatever the size of their wavefronts' slots. */
static enum kiln_status reserve_scratch(struct ring *ring, struct kiln_scratch_ring scratch,
                                        struct kiln_alloc **out_outgrown, struct kiln_reason *reason)
{
    size_t size = (size_t)scratch.waves * scratch.wave_bytes;
    struct kiln_alloc *old = ring->scratch;
    if (size <= (old ? old->size : 0))
        return KILN_OK;
    enum kiln_status status = kiln_pal_alloc_scratch(ring->gpu, size, &ring->scratch, reason);
    if (!status)
        *out_outgrown = old;
    return status;
}

static void write_launch(struct ring *ring, const struct kiln_launch *launch, const struct kiln_slot *slot,
                         struct kiln_scratch_ring scratch)
{
    struct kiln_pal_addresses addresses = {
        .packet = slot->address + offsetof(struct record, packet),
        .queue = slot->address + offsetof(struct record, queue),
        .arguments = slot->address + sizeof(struct record),
        .scratch = scratch.waves ? ring->scratch->address : 0,
    };
    struct record *record = (void *)slot->host;
    record->packet = kiln_aql_dispatch_of(launch, addresses.arguments);
    struct kiln_apertures apertures = {
        .shared = KILN_DRM_SHARED_APERTURE >> 32,
        .private = (uint32_t)(kiln_drm_private_aperture(ring->stream.commands) >> 32),
        .queue = addresses.queue,
    };
    record->queue = (struct kiln_aql_queue){.shared_aperture = apertures.shared, .private_aperture = apertures.private};
    kiln_launch_write_arguments(launch, apertures, record + 1);

    if (launch->timed)
        kiln_pm4_timestamp(&ring->stream, slot->address + offsetof(struct record, start_ticks));
    kiln_pal_write_dispatch(&ring->stream, ring->gpu, launch, ring->submitted, scratch, &addresses);
    kiln_pm4_barrier(&ring->stream);
    if (launch->timed)
        kiln_pm4_timestamp(&ring->stream, slot->address + offsetof(struct record, end_ticks));

    struct kiln_alloc *own[OWN_BUFFERS] = {ring->commands, slot->alloc, launch->module->image,
                                           scratch.waves ? ring->scratch : NULL};
    list_buffers(ring, own, OWN_BUFFERS);
    list_buffers(ring, launch->allocs, launch->alloc_count);
}

enum kiln_status kiln_pal_submit(struct kiln_ring *base, const struct kiln_launch *launch, uint64_t *out_ticket,
                                 struct kiln_reason *reason)
{
    struct ring *ring = ring_of(base);
    uint64_t ticket = ring->submitted;
    double work_items = (double)launch->grid[0] * launch->grid[1] * launch->grid[2];
    enum kiln_status status = kiln_driver_check(&ring->gpu->driver, reason);
    if (!status)
        status = kiln_pal_check_descriptor(launch->kernel, reason) ? kiln_launch_check(launch, reason) : KILN_REFUSED;
    if (!status && (ticket % JOB_LAUNCHES == 0 || ring->work_items + work_items > (double)JOB_WORK_ITEMS))
        status = start_job(ring, reason);
    if (status)
        return status;

    struct kiln_scratch_ring scratch = kiln_pal_plan_scratch(ring->gpu, launch);
    struct outstanding outstanding = {0};
    struct kiln_slot slot;
    status =
        kiln_slots_take(&ring->slots, ticket, sizeof(struct record) + launch->kernel->kernarg_bytes, &slot, reason);
    if (!status)
        status = reserve_buffers(ring, launch, reason);
    if (!status)
        status = reserve_scratch(ring, scratch, &outstanding.outgrown_scratch, reason);
    if (status)
        return status;

    if (ring->started == ticket)
        begin_job(ring);
    write_launch(ring, launch, &slot, scratch);
    ring->work_items += work_items;
    outstanding.timed = launch->timed ? (void *)slot.host : NULL;
    *launch_at(ring, ticket) = outstanding;
    *out_ticket = ring->submitted++;
    return KILN_OK;
}

enum kiln_status kiln_pal_wait(struct kiln_ring *base, uint64_t ticket, struct kiln_interval *out_time,
                               struct kiln_reason *reason)
{
    struct ring *ring = ring_of(base);
    const struct outstanding *launch = launch_at(ring, ticket);
    enum kiln_status status = kiln_driver_check(&ring->gpu->driver, reason);
    if (!status && (ticket >= ring->started || launch->fence > ring->finished_fence)) {
        /* Whatever has gathered goes now, so that the GPU has work while this thread sleeps. */
        status = start_job(ring, reason);
        if (!status)
            status = kiln_pal_finish_job(ring->gpu, ring->context, launch->fence, reason);
        if (!status)
            ring->finished_fence = launch->fence;
    }
    if (status)
        return status;

    if (launch->timed)
        *out_time = kiln_timeline_place(&ring->timeline, launch->timed->start_ticks, launch->timed->end_ticks);
    retire_before(ring, ticket + 1);
    return KILN_OK;
}
