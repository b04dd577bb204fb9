#include "fake-gpu/aql.h"

#include <hsa/amd_hsa_signal.h>
#include <hsa/hsa_ext_amd.h>
#include <inttypes.h>

#include "amdgpu/descriptors/codec.h"
#include "fake-gpu/kfd.h"
#include "fake-gpu/pm4.h"
#include "os/clock.h"

/* The memory is shared with a client that declares it without _Atomic. */
#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)

#define HEADER_FIELD(header, name)                                                                                     \
    ((unsigned)(header) >> HSA_PACKET_HEADER_##name & ((1U << HSA_PACKET_HEADER_WIDTH_##name) - 1))

/* What the firmware puts in queue_inactive_signal. */
enum request {
    NEEDS_SCRATCH = 1,
    BAD_PACKET = 32,
    RETURNS_SCRATCH = 512,
    NEEDS_WAVE32_SCRATCH = 0x400,
    BAD_APERTURE = 0x20000000,
    BAD_INSTRUCTION = 0x40000000,
};
#define TRAPPED INT64_C(0x80000000)

enum { VENDOR_FORMAT_PM4 = 1, MAX_GROUP_SIZE = 1024, KERNARG_ALIGNMENT = 16 };

union fake_aql_packet {
    uint16_t header;
    uint32_t words[FAKE_AQL_PACKET_BYTES / sizeof(uint32_t)];
    hsa_kernel_dispatch_packet_t dispatch;
    hsa_barrier_and_packet_t barrier; /* barrier-OR has the same shape */
    hsa_amd_barrier_value_packet_t barrier_value;
    struct {
        uint16_t header, format;
        uint32_t jump[4];
    } vendor;
};

static union fake_aql_packet *packet_at(const struct fake_aql_queue *queue, uint64_t index)
{
    return &queue->ring[index % queue->capacity];
}

static bool is_published(const struct fake_aql_queue *queue, uint64_t index)
{
    return HEADER_FIELD(LOAD(packet_at(queue, index)->header), TYPE) != HSA_PACKET_TYPE_INVALID;
}

bool fake_aql_is_ready(const struct fake_aql_queue *queue)
{
    return is_published(queue, queue->shared->read_dispatch_id);
}

static amd_signal_t *reach_signal(struct fake_aql_queue *queue, hsa_signal_t signal)
{
    return fake_engine_reach(&queue->engine, signal.handle, sizeof(amd_signal_t), "a signal");
}

static void add_to_signal(amd_signal_t *signal, int64_t amount)
{
    /* The client may destroy the signal as soon as it changes. */
    struct kfd_ioctl_set_event_args event = {.event_id = signal->event_id};
    bool interrupts = signal->event_mailbox_ptr != 0;
    __atomic_fetch_add(&signal->value, amount, __ATOMIC_SEQ_CST);
    if (interrupts) {
        fake_lock();
        fake_kfd_set_event(fake_machine.kfd, &event);
        fake_unlock();
    }
}

/* Returns the signal, which ROCr sets back to 0 once it has served the request. */
static amd_signal_t *ask_runtime(struct fake_aql_queue *queue, int64_t request)
{
    amd_signal_t *signal = reach_signal(queue, queue->shared->queue_inactive_signal);
    if (signal)
        add_to_signal(signal, request);
    return signal;
}

void fake_aql_report_failure(struct fake_aql_queue *queue)
{
    static const int64_t codes[] = {
        [FAKE_FAILED_PACKET] = BAD_PACKET,
        [FAKE_FAILED_APERTURE] = BAD_APERTURE,
        [FAKE_FAILED_INSTRUCTION] = BAD_INSTRUCTION,
        [FAKE_FAILED_TRAP] = TRAPPED,
    };
    ask_runtime(queue, codes[queue->engine.failure]);
}

static bool obtain_scratch(struct fake_aql_queue *queue, uint64_t bytes_per_lane, uint32_t wave_size)
{
    while (bytes_per_lane * wave_size > LOAD(queue->shared->scratch_wave64_lane_byte_size) * UINT64_C(64)) {
        amd_signal_t *answer = ask_runtime(queue, wave_size == 32 ? NEEDS_WAVE32_SCRATCH : NEEDS_SCRATCH);
        if (!answer)
            return false;
        for (uint64_t since = kiln_clock_now(); LOAD(answer->value) != 0;)
            if (!fake_engine_pause(&queue->engine, since))
                return false;
    }
    return true;
}

/* ROCr describes one die's share of the memory. Dispatches take turns on the dies, so that every share is used. */
static void describe_scratch(const struct fake_aql_queue *queue, uint32_t wave_size, struct kiln_emu_launch *launch)
{
    const struct fake_device *device = queue->engine.device;
    const struct kiln_generation *generation = device->target->generation;
    const amd_queue_t *shared = queue->shared;
    fake_engine_describe_scratch(&queue->engine, shared->compute_tmpring_size, &launch->environment);
    launch->environment.scratch_base =
        generation->flat_scratch == KILN_FLAT_SCRATCH_OFFSET
            ? queue->gpu->scratch_base
            : shared->scratch_backing_memory_location +
                  launch->dispatch_id % device->dies * shared->scratch_backing_memory_byte_size;

    /* Where there are two sizes of wave, ROCr leaves the lanes to the firmware. */
    struct kiln_buffer_descriptor buffer =
        kiln_buffer_decode(generation->descriptors, shared->scratch_resource_descriptor);
    if (buffer.interleaved)
        buffer.interleaved = wave_size;
    kiln_buffer_encode(generation->descriptors, &buffer, launch->scratch_descriptor);
}

/* ROCr lends very large scratch for one dispatch only. */
static bool return_scratch(struct fake_aql_queue *queue)
{
    if (!(LOAD(queue->shared->queue_properties) & AMD_QUEUE_PROPERTIES_USE_SCRATCH_ONCE))
        return true;
    if (!ask_runtime(queue, RETURNS_SCRATCH))
        return false;
    uint64_t since = kiln_clock_now();
    while (LOAD(queue->shared->queue_properties) & AMD_QUEUE_PROPERTIES_USE_SCRATCH_ONCE)
        if (!fake_engine_pause(&queue->engine, since))
            return false;
    return true;
}

static const char *find_defect(const hsa_kernel_dispatch_packet_t *packet, const struct kiln_target *target)
{
    const uint32_t group[] = {packet->workgroup_size_x, packet->workgroup_size_y, packet->workgroup_size_z};
    const uint32_t grid[] = {packet->grid_size_x, packet->grid_size_y, packet->grid_size_z};
    if (packet->setup < 1 || packet->setup > 3)
        return "a number of dimensions outside 1 to 3";
    for (unsigned i = 0; i < 3; i++) {
        if (!group[i] || !grid[i])
            return "a size of 0";
        if (i >= packet->setup && (group[i] != 1 || grid[i] != 1))
            return "a size other than 1 in an unused dimension";
    }
    if ((uint64_t)group[0] * group[1] * group[2] > MAX_GROUP_SIZE)
        return "too large a work-group";
    if (packet->group_segment_size > target->generation->lds_bytes)
        return "more local memory than there is";
    if (!packet->kernel_object || packet->kernel_object % sizeof(struct kiln_kernel_descriptor))
        return "a null or misaligned kernel object";
    if ((uintptr_t)packet->kernarg_address % KERNARG_ALIGNMENT)
        return "misaligned arguments";
    return NULL;
}

static bool run_dispatch(struct fake_aql_queue *queue, uint64_t index, const hsa_kernel_dispatch_packet_t *packet)
{
    struct fake_engine *engine = &queue->engine;
    const char *defect = find_defect(packet, engine->device->target);
    if (defect)
        return fake_engine_fail(engine, FAKE_FAILED_PACKET, "a dispatch packet has %s", defect);
    const struct kiln_kernel_descriptor *descriptor =
        fake_engine_reach(engine, packet->kernel_object, sizeof(*descriptor), "the kernel descriptor");
    if (!descriptor || !obtain_scratch(queue, packet->private_segment_size, kiln_kernel_wave_size(descriptor)))
        return false;

    struct kiln_emu_launch launch = {
        .packet = queue->ring_address + index % queue->capacity * FAKE_AQL_PACKET_BYTES,
        .queue = queue->shared_address,
        .dispatch_id = index,
        .environment = {.shared_aperture = queue->gpu->shared_aperture,
                        .private_aperture = queue->gpu->private_aperture},
    };
    if (packet->private_segment_size)
        describe_scratch(queue, kiln_kernel_wave_size(descriptor), &launch);
    fake_l2_begin_dispatch(queue->gpu);
    bool ran = fake_engine_launch(engine, &launch);
    uint64_t stale = fake_l2_end_dispatch(queue->gpu);
    if (!ran)
        return false;
    if (stale)
        return fake_engine_fail(engine, FAKE_FAILED_PACKET,
                                "a dispatch reads %#" PRIx64 " from a stale L2 cache: the host has changed that "
                                "coarse-grained memory, and no system-scope acquire follows",
                                stale);
    /* The next dispatch has arguments of its own, fresh from the host. */
    engine->caches.stale |= FAKE_CACHE_SCALAR;
    return return_scratch(queue);
}

static bool run_barrier(struct fake_aql_queue *queue, const hsa_barrier_and_packet_t *packet, bool needs_all)
{
    amd_signal_t *signals[KILN_COUNT(packet->dep_signal)];
    unsigned count = 0;
    for (size_t i = 0; i < KILN_COUNT(signals); i++)
        if (packet->dep_signal[i].handle && !(signals[count++] = reach_signal(queue, packet->dep_signal[i])))
            return false;
    if (count)
        fake_caches_wait_for(&queue->engine.caches, queue->last_signalled);

    unsigned met = 0; /* a bit for each signal that has been seen at 0 */
    uint64_t since = kiln_clock_now();
    do {
        for (unsigned i = 0; i < count; i++)
            met |= (unsigned)(LOAD(signals[i]->value) == 0) << i;
        if (needs_all ? met == (1U << count) - 1 : met != 0)
            return true;
    } while (fake_engine_pause(&queue->engine, since));
    return false;
}

static bool run_barrier_value(struct fake_aql_queue *queue, const hsa_amd_barrier_value_packet_t *packet)
{
    if (!packet->signal.handle)
        return true;
    if (packet->cond > HSA_SIGNAL_CONDITION_GTE)
        return fake_engine_fail(&queue->engine, FAKE_FAILED_PACKET, "a barrier has the condition %u", packet->cond);
    const amd_signal_t *signal = reach_signal(queue, packet->signal);
    if (!signal)
        return false;
    fake_caches_wait_for(&queue->engine.caches, queue->last_signalled);

    uint64_t since = kiln_clock_now();
    do {
        int64_t value = LOAD(signal->value) & packet->mask;
        const bool met[] = {
            [HSA_SIGNAL_CONDITION_EQ] = value == packet->value,
            [HSA_SIGNAL_CONDITION_NE] = value != packet->value,
            [HSA_SIGNAL_CONDITION_LT] = value < packet->value,
            [HSA_SIGNAL_CONDITION_GTE] = value >= packet->value,
        };
        if (met[packet->cond])
            return true;
    } while (fake_engine_pause(&queue->engine, since));
    return false;
}

static void acquire(struct fake_caches *caches, unsigned scope)
{
    if (scope >= HSA_FENCE_SCOPE_AGENT)
        fake_caches_invalidate(caches, FAKE_CACHE_SCALAR | FAKE_CACHE_L1);
    if (scope == HSA_FENCE_SCOPE_SYSTEM)
        fake_caches_invalidate(caches, FAKE_CACHE_L2);
}

static bool execute(struct fake_aql_queue *queue, uint64_t index, const union fake_aql_packet *packet)
{
    struct fake_engine *engine = &queue->engine;
    unsigned type = HEADER_FIELD(packet->header, TYPE), scope = HEADER_FIELD(packet->header, SCACQUIRE_FENCE_SCOPE);
    if (KILN_MAX(scope, HEADER_FIELD(packet->header, SCRELEASE_FENCE_SCOPE)) > HSA_FENCE_SCOPE_SYSTEM)
        return fake_engine_fail(engine, FAKE_FAILED_PACKET, "the header %#x has an unknown fence scope",
                                packet->header);

    if (type == HSA_PACKET_TYPE_KERNEL_DISPATCH) {
        acquire(&engine->caches, scope);
        return run_dispatch(queue, index, &packet->dispatch);
    }
    bool passed, is_vendors = type == HSA_PACKET_TYPE_VENDOR_SPECIFIC;
    if (type == HSA_PACKET_TYPE_BARRIER_AND || type == HSA_PACKET_TYPE_BARRIER_OR)
        passed = run_barrier(queue, &packet->barrier, type == HSA_PACKET_TYPE_BARRIER_AND);
    else if (is_vendors && engine->device->commands->has_legacy_aql)
        return fake_pm4_run(&(struct fake_pm4){.engine = engine}, packet->words, KILN_COUNT(packet->words));
    else if (is_vendors && packet->vendor.format == HSA_AMD_PACKET_TYPE_BARRIER_VALUE)
        passed = run_barrier_value(queue, &packet->barrier_value);
    else if (is_vendors && packet->vendor.format == VENDOR_FORMAT_PM4)
        passed =
            fake_pm4_run(&(struct fake_pm4){.engine = engine}, packet->vendor.jump, KILN_COUNT(packet->vendor.jump));
    else
        return fake_engine_fail(engine, FAKE_FAILED_PACKET, "the header %#x is of no packet that a GPU runs",
                                packet->header);
    acquire(&engine->caches, scope);
    return passed;
}

/* An address in coarse-grained host memory whose new contents may still be in L2, or 0. */
static uint64_t find_unreleased_result(const struct fake_caches *caches)
{
    if (fake_caches_are_written_back(caches))
        return 0;
    uint64_t address;
    fake_lock();
    for (size_t cursor = 0; (address = fake_caches_next_dirty(caches, &cursor));) {
        const struct fake_buffer *buffer = fake_kfd_cached_buffer_at(address);
        if (buffer && buffer->heap != FAKE_HEAP_VRAM)
            break;
    }
    fake_unlock();
    return address;
}

/* A completion signal gives the results to the host. */
static bool hand_over(struct fake_aql_queue *queue, uint64_t index, uint64_t last_dispatch)
{
    uint64_t unreleased = find_unreleased_result(&queue->engine.caches);
    if (unreleased)
        return fake_engine_fail(&queue->engine, FAKE_FAILED_PACKET,
                                "a completion signal fires with no system-scope release after a kernel wrote "
                                "coarse-grained host memory near %#" PRIx64,
                                unreleased);

    uint64_t end = KILN_MIN(LOAD(queue->shared->write_dispatch_id), index + queue->capacity);
    queue->surveyed = KILN_MAX(queue->surveyed, index + 1);
    for (; queue->surveyed < end && is_published(queue, queue->surveyed); queue->surveyed++)
        queue->signalled_before[queue->surveyed % queue->capacity] = queue->last_signalled;
    queue->last_signalled = KILN_MAX(queue->last_signalled, last_dispatch);
    return true;
}

static bool release(struct fake_aql_queue *queue, uint64_t index, const union fake_aql_packet *packet)
{
    struct fake_caches *caches = &queue->engine.caches;
    unsigned type = HEADER_FIELD(packet->header, TYPE);
    uint64_t last_dispatch = type == HSA_PACKET_TYPE_KERNEL_DISPATCH ? caches->issued : caches->finished;
    if (HEADER_FIELD(packet->header, SCRELEASE_FENCE_SCOPE) == HSA_FENCE_SCOPE_SYSTEM)
        caches->written_back = KILN_MAX(caches->written_back, last_dispatch);
    bool is_pm4 = type == HSA_PACKET_TYPE_VENDOR_SPECIFIC && packet->vendor.format == VENDOR_FORMAT_PM4;
    return !packet->dispatch.completion_signal.handle || is_pm4 || hand_over(queue, index, last_dispatch);
}

bool fake_aql_run_packet(struct fake_aql_queue *queue)
{
    struct fake_caches *caches = &queue->engine.caches;
    uint64_t index = queue->shared->read_dispatch_id;
    union fake_aql_packet packet = *packet_at(queue, index);
    fake_machine.count.aql_packets++;
    fake_trace("AQL packet %llu, header %#x", (unsigned long long)index, packet.header);

    if (HEADER_FIELD(packet.header, BARRIER))
        fake_caches_wait_for(caches, caches->issued);
    else if (index < queue->surveyed)
        fake_caches_wait_for(caches, queue->signalled_before[index % queue->capacity]);
    else
        fake_caches_wait_for(caches, queue->last_signalled);

    uint64_t start = fake_gpu_clock();
    if (!execute(queue, index, &packet) || !release(queue, index, &packet))
        return false;
    amd_signal_t *signal = NULL;
    if (packet.dispatch.completion_signal.handle && !(signal = reach_signal(queue, packet.dispatch.completion_signal)))
        return false;

    STORE(packet_at(queue, index)->header, HSA_PACKET_TYPE_INVALID << HSA_PACKET_HEADER_TYPE);
    STORE(queue->shared->read_dispatch_id, index + 1);
    if (!signal)
        return true;
    if (LOAD(queue->shared->queue_properties) & AMD_QUEUE_PROPERTIES_ENABLE_PROFILING) {
        signal->start_ts = start;
        signal->end_ts = fake_gpu_clock();
    }
    add_to_signal(signal, -1);
    return true;
}
