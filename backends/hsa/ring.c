/*
 * A ring is an AQL queue, and a ticket is the index of a packet in it.
 *
 * Telling the host that a launch has finished costs the GPU a cache write-back and an interrupt, so only the last
 * launch of a batch does it. Which one that is shows only later: the newest packet is held back until another `submit`
 * or a `wait` settles it.
 */
#include <hsa/amd_hsa_queue.h>
#include <stdlib.h>
#include <string.h>

#include "amdgpu/object/occupancy.h"
#include "backends/driver/launch.h"
#include "backends/driver/slots.h"
#include "backends/driver/timeline.h"
#include "backends/hsa/hsa.h"

enum {
    /* The GPU may give a packet back later than it signals it. With room to spare, none is ever waited for. */
    QUEUE_PACKETS = 4 * KILN_RING_DEPTH,
    LONGEST_BATCH = 32,
    FULL_GPU_BYTES = 140 << 20, /* with more than this free, private memory is left to ROCr */
};

struct outstanding {
    hsa_signal_t signal; /* 0 unless the launch ends a batch */
    uint16_t dimensions;
    bool timed;
};

struct kiln_hsa_ring {
    struct kiln_ring base;
    struct kiln_hsa_gpu *gpu;
    struct kiln_hsa_ring *next_closed;
    hsa_queue_t *queue;
    _Atomic hsa_status_t queue_error; /* set by a thread of ROCr */
    struct kiln_slots arguments;
    struct kiln_timeline timeline;
    uint32_t scratch_per_wave; /* the most that a launch has had, which ROCr keeps for the queue */

    uint64_t retired, published, submitted; /* each counts tickets, and is at most the next */
    struct outstanding launches[KILN_RING_DEPTH];
    /* A process has only 4096 signals that can be slept on, so they are made as needed and reused. */
    hsa_signal_t spare[KILN_RING_DEPTH + 1];
    size_t spare_count;
};

static struct kiln_hsa_ring *ring_of(struct kiln_ring *base)
{
    return KILN_CONTAINER_OF(base, struct kiln_hsa_ring, base);
}

static struct outstanding *launch_at(struct kiln_hsa_ring *ring, uint64_t ticket)
{
    return &ring->launches[ticket % KILN_RING_DEPTH];
}

static hsa_kernel_dispatch_packet_t *packet_at(const struct kiln_hsa_ring *ring, uint64_t ticket)
{
    return (hsa_kernel_dispatch_packet_t *)ring->queue->base_address + ticket % ring->queue->size;
}

static void on_queue_error(hsa_status_t error, hsa_queue_t *queue, void *ring)
{
    (void)queue;
    ((struct kiln_hsa_ring *)ring)->queue_error = error;
}

static uint64_t read_ticks(struct kiln_gpu *gpu)
{
    (void)gpu;
    uint64_t ticks = 0;
    kiln_rocr.hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &ticks);
    return ticks;
}

static enum kiln_status create_ring(struct kiln_gpu *gpu, struct kiln_ring **out_ring, struct kiln_reason *reason)
{
    struct kiln_hsa_ring *ring = calloc(1, sizeof *ring);
    if (!ring)
        return kiln_out_of_host_memory(reason);
    ring->base.gpu = gpu;
    ring->gpu = kiln_hsa_gpu(gpu);
    ring->arguments = (struct kiln_slots){.gpu = gpu, .alloc = kiln_hsa_alloc_kernarg};
    ring->timeline = (struct kiln_timeline){.gpu = gpu, .read_ticks = read_ticks, .hertz = kiln_rocr.hertz};

    /* No size is promised for private memory: ROCr grows the queue's scratch when a packet asks for more. */
    hsa_status_t answer = kiln_rocr.hsa_queue_create(ring->gpu->agent, QUEUE_PACKETS, HSA_QUEUE_TYPE_SINGLE,
                                                     on_queue_error, ring, UINT32_MAX, UINT32_MAX, &ring->queue);
    if (answer) {
        free(ring);
        return kiln_rocr_check(answer, "create a queue", reason);
    }
    kiln_rocr.hsa_amd_profiling_set_profiler_enabled(ring->queue, true);
    *out_ring = &ring->base;
    return KILN_OK;
}

enum kiln_status kiln_hsa_open_ring(struct kiln_gpu *gpu, struct kiln_ring **out_ring, struct kiln_reason *reason)
{
    enum kiln_status status = kiln_hsa_ready(kiln_hsa_gpu(gpu), reason);
    if (status)
        return status;
    struct kiln_hsa_closed_rings *closed = &kiln_hsa_gpu(gpu)->closed_rings;
    kiln_mutex_lock(&closed->lock);
    struct kiln_hsa_ring *ring = closed->idle;
    if (ring)
        closed->idle = ring->next_closed;
    kiln_mutex_unlock(&closed->lock);
    if (!ring)
        return create_ring(gpu, out_ring, reason);
    *out_ring = &ring->base;
    return KILN_OK;
}

static void retire_before(struct kiln_hsa_ring *ring, uint64_t end)
{
    for (; ring->retired < end; ring->retired++) {
        hsa_signal_t signal = launch_at(ring, ring->retired)->signal;
        if (signal.handle)
            ring->spare[ring->spare_count++] = signal;
    }
}

void kiln_hsa_close_ring(struct kiln_ring *base)
{
    struct kiln_hsa_ring *ring = ring_of(base);
    if (kiln_driver_in_child()) {
        kiln_slots_finish(&ring->arguments);
        free(ring);
        return;
    }
    bool has_failed = ring->retired < ring->submitted || ring->queue_error;
    if (has_failed)
        kiln_rocr.hsa_queue_inactivate(ring->queue);
    retire_before(ring, ring->submitted);
    while (ring->spare_count > 0)
        kiln_rocr.hsa_signal_destroy(ring->spare[--ring->spare_count]);
    kiln_slots_finish(&ring->arguments);

    struct kiln_hsa_closed_rings *closed = &ring->gpu->closed_rings;
    struct kiln_hsa_ring **list = has_failed ? &closed->failed : &closed->idle;
    kiln_mutex_lock(&closed->lock);
    ring->next_closed = *list;
    *list = ring;
    kiln_mutex_unlock(&closed->lock);
}

static void destroy_all(struct kiln_hsa_ring *ring)
{
    for (struct kiln_hsa_ring *next; ring; ring = next) {
        next = ring->next_closed;
        kiln_rocr.hsa_queue_destroy(ring->queue);
        free(ring);
    }
}

void kiln_hsa_destroy_queues(struct kiln_hsa_gpu *gpu)
{
    if (kiln_hsa_may_have_a_stuck_queue())
        return;
    destroy_all(gpu->closed_rings.idle);
    destroy_all(gpu->closed_rings.failed);
}

/* Hands the packet that was held back to the GPU. */
static void publish(struct kiln_hsa_ring *ring, bool ends_batch)
{
    uint64_t ticket = ring->published++;
    hsa_kernel_dispatch_packet_t *packet = packet_at(ring, ticket);
    if (ends_batch) {
        packet->completion_signal = launch_at(ring, ticket)->signal = ring->spare[--ring->spare_count];
        kiln_rocr.hsa_signal_silent_store_relaxed(packet->completion_signal, 1);
    }

    /* Every launch acquires from the system, because the host has written its arguments at the least. */
    unsigned release = ends_batch ? HSA_FENCE_SCOPE_SYSTEM : HSA_FENCE_SCOPE_AGENT;
    unsigned header = HSA_PACKET_TYPE_KERNEL_DISPATCH << HSA_PACKET_HEADER_TYPE | 1 << HSA_PACKET_HEADER_BARRIER |
                      HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
                      release << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
    uint32_t first_word = header | (uint32_t)launch_at(ring, ticket)->dimensions << 16;
    __atomic_store_n((uint32_t *)packet, first_word, __ATOMIC_RELEASE);
    kiln_rocr.hsa_queue_store_write_index_screlease(ring->queue, ticket + 1);
    kiln_rocr.hsa_signal_store_screlease(ring->queue->doorbell_signal, (hsa_signal_value_t)ticket);
}

/* All but the first word, which HSA wants written last and in one piece. */
static void write_packet(hsa_kernel_dispatch_packet_t *packet, const struct kiln_launch *launch, uint64_t arguments)
{
    struct kiln_aql_dispatch body = kiln_aql_dispatch_of(launch, arguments);
    _Static_assert(sizeof body == sizeof *packet, "two declarations of one packet");
    memcpy((char *)packet + sizeof(uint32_t), (char *)&body + sizeof(uint32_t), sizeof body - sizeof(uint32_t));
}

static void write_arguments(void *segment, const struct kiln_launch *launch, const amd_queue_t *queue)
{
    struct kiln_apertures apertures = {queue->group_segment_aperture_base_hi, queue->private_segment_aperture_base_hi,
                                       (uintptr_t)queue};
    kiln_launch_write_arguments(launch, apertures, segment);
}

/* The held-back packet always has a signal in reserve, so that publishing it cannot fail. */
static enum kiln_status reserve_signal(struct kiln_hsa_ring *ring, struct kiln_reason *reason)
{
    if (ring->spare_count)
        return KILN_OK;
    hsa_status_t answer = kiln_rocr.hsa_signal_create(1, 0, NULL, &ring->spare[0]);
    ring->spare_count = !answer;
    return kiln_rocr_check(answer, "create a signal", reason);
}

/* ROCr 5.2 never stops looking for scratch on a GPU so full that not even one group for each compute unit fits. */
static enum kiln_status check_scratch(struct kiln_hsa_ring *ring, const struct kiln_launch *launch,
                                      struct kiln_reason *reason)
{
    uint32_t per_wave = kiln_launch_scratch_per_wave(launch);
    if (!kiln_rocr.is_old || per_wave <= ring->scratch_per_wave)
        return KILN_OK;
    const struct kiln_gpu *gpu = ring->base.gpu;
    uint32_t units = gpu->compute_units * kiln_units_per_group(gpu->id.target->generation);
    uint64_t least = (uint64_t)per_wave * kiln_launch_waves_per_group(launch) * units;
    if (kiln_kfd_available_bytes(ring->gpu->node) < KILN_MIN(least, FULL_GPU_BYTES))
        return kiln_rocr_check(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "allocate the kernel's private memory", reason);
    ring->scratch_per_wave = per_wave;
    return KILN_OK;
}

enum kiln_status kiln_hsa_submit(struct kiln_ring *base, const struct kiln_launch *launch, uint64_t *out_ticket,
                                 struct kiln_reason *reason)
{
    struct kiln_hsa_ring *ring = ring_of(base);
    uint64_t ticket = ring->submitted;
    struct kiln_slot slot;
    enum kiln_status status = kiln_driver_check(&ring->gpu->driver, reason);
    if (!status)
        status = kiln_launch_check(launch, reason);
    if (!status)
        status = check_scratch(ring, launch, reason);
    if (!status)
        status = kiln_slots_take(&ring->arguments, ticket, launch->kernel->kernarg_bytes, &slot, reason);
    if (!status)
        status = reserve_signal(ring, reason);
    if (status)
        return status;

    if (ring->published < ticket)
        publish(ring, false);
    write_arguments(slot.host, launch, (const amd_queue_t *)ring->queue);
    write_packet(packet_at(ring, ticket), launch, slot.address);
    *launch_at(ring, ticket) = (struct outstanding){.dimensions = (uint16_t)launch->dimensions, .timed = launch->timed};
    *out_ticket = ring->submitted++;

    /* Timestamps are kept in the signal. */
    if (launch->timed || ring->submitted % LONGEST_BATCH == 0)
        publish(ring, true);
    return KILN_OK;
}

enum kiln_status kiln_hsa_wait(struct kiln_ring *base, uint64_t ticket, struct kiln_interval *out_time,
                               struct kiln_reason *reason)
{
    struct kiln_hsa_ring *ring = ring_of(base);
    enum kiln_status status = kiln_driver_check(&ring->gpu->driver, reason);
    if (status || ticket < ring->retired)
        return status;
    if (ring->published < ring->submitted)
        publish(ring, true);

    uint64_t last = ticket;
    while (!launch_at(ring, last)->signal.handle)
        last++;
    const struct outstanding *launch = launch_at(ring, last);
    status = kiln_hsa_await(ring->gpu, launch->signal, &ring->queue_error, reason);
    if (status)
        return status;

    /* A later launch that is timed keeps its signal for its own `wait`. */
    if (last == ticket && launch->timed) {
        hsa_amd_profiling_dispatch_time_t ticks = {0};
        kiln_rocr.hsa_amd_profiling_get_dispatch_time(ring->gpu->agent, launch->signal, &ticks);
        *out_time = kiln_timeline_place(&ring->timeline, ticks.start, ticks.end);
    }
    retire_before(ring, last > ticket && launch->timed ? last : last + 1);
    return KILN_OK;
}
