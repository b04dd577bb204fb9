/* KFD's queues. Each has a thread that watches its doorbell and runs its packets. */
#include <errno.h>
#include <stdlib.h>

#include "fake-gpu/aql.h"
#include "fake-gpu/kfd.h"
#include "os/clock.h"

#define NOT_RUNG UINT32_MAX

/* How a queue's context-save area begins. */
struct save_area {
    uint32_t layout[6];
    uint64_t exceptions; /* the address of a word with a bit for each kind */
    uint32_t exception_event;
};
enum { EXCEPTION_MEMORY_VIOLATION = 1 << 4 };

struct queue {
    struct fake_kfd *kfd;
    struct kiln_thread thread;
    _Atomic uint32_t *doorbell; /* its low half, where it has 64 bits */
    const struct save_area *save_area;
    uint64_t rung_up_to; /* the write index when the doorbell was last found rung */
    atomic_bool suspended;
    struct fake_aql_queue aql;
};

static bool has_work(struct queue *queue)
{
    const amd_queue_t *shared = queue->aql.shared;
    /* Of several rings only the last can be seen, and its value need not be the highest. So ask the queue. */
    if (*queue->doorbell != NOT_RUNG) {
        *queue->doorbell = NOT_RUNG;
        queue->rung_up_to = __atomic_load_n(&shared->write_dispatch_id, __ATOMIC_SEQ_CST);
    }
    return !queue->suspended && shared->read_dispatch_id < queue->rung_up_to && fake_aql_is_ready(&queue->aql);
}

/* A doorbell is a plain store, so it has to be polled. A client that goes to sleep cuts the interval short. */
static bool wait_for_work(struct queue *queue)
{
    const atomic_bool *stop = &queue->aql.engine.stop;
    if (*stop || has_work(queue))
        return !*stop;
    fake_lock();
    for (uint64_t since = kiln_clock_now(); !*stop && !has_work(queue);)
        kiln_condition_wait_until(&queue->kfd->look_at_doorbells, &fake_machine.lock,
                                  kiln_clock_now() + fake_poll_interval(since));
    fake_unlock();
    return !*stop;
}

static void raise_exception(const struct queue *queue, uint64_t kind)
{
    __atomic_fetch_or((uint64_t *)fake_pointer(queue->save_area->exceptions), kind, __ATOMIC_SEQ_CST);
    fake_kfd_set_event(queue->kfd, &(struct kfd_ioctl_set_event_args){.event_id = queue->save_area->exception_event});
}

/* KFD takes all of a process's queues off a GPU on which it has faulted. */
static void halt_gpu(struct queue *culprit)
{
    const struct fake_engine *engine = &culprit->aql.engine;
    struct fake_kfd *kfd = culprit->kfd;
    fake_lock();
    culprit->aql.gpu->halted = true;
    FAKE_TABLE_EACH (struct queue, queue, &kfd->queues)
        if (queue->aql.gpu == culprit->aql.gpu)
            queue->aql.engine.stop = true;

    struct kfd_hsa_memory_exception_data fault = {
        .failure = {.NotPresent = !engine->fault_is_read_only, .ReadOnly = engine->fault_is_read_only},
        .va = engine->fault_address / FAKE_PAGE_SIZE * FAKE_PAGE_SIZE,
        .gpu_id = engine->device->kfd_id,
    };
    if (engine->failure == FAKE_FAILED_MEMORY && kfd->runtime_enabled)
        raise_exception(culprit, EXCEPTION_MEMORY_VIOLATION);
    if (engine->failure == FAKE_FAILED_MEMORY)
        fake_kfd_announce_memory_fault(kfd, fault);
    else
        fake_kfd_announce_reset(kfd, fault.gpu_id, engine->failure == FAKE_FAILED_ECC);
    fake_unlock();
}

static void serve(void *argument)
{
    struct queue *queue = argument;
    do {
        if (!wait_for_work(queue))
            return;
    } while (fake_aql_run_packet(&queue->aql));

    enum fake_failure failure = queue->aql.engine.failure;
    if (failure == FAKE_FAILED_MEMORY || failure == FAKE_FAILED_HANG || failure == FAKE_FAILED_ECC)
        halt_gpu(queue);
    else if (failure != FAKE_FAILED_STOPPED)
        fake_aql_report_failure(&queue->aql);
}

static void free_queue(struct queue *queue)
{
    free(queue->aql.signalled_before);
    free(queue);
}

static struct queue *new_queue(struct fake_kfd *kfd, struct fake_kfd_gpu *gpu,
                               const struct kfd_ioctl_create_queue_args *args)
{
    struct queue *queue = fake_new(sizeof(*queue));
    queue->kfd = kfd;
    queue->save_area = fake_pointer(args->ctx_save_restore_address);

    struct fake_aql_queue *aql = &queue->aql;
    aql->engine.device = gpu->device;
    aql->engine.emu = gpu->emu;
    aql->engine.stop = gpu->halted;
    aql->engine.caches.stale = FAKE_CACHE_SCALAR | FAKE_CACHE_L1;
    aql->engine.caches.l2 = &gpu->l2;
    aql->gpu = gpu;
    aql->shared_address = args->read_pointer_address - offsetof(amd_queue_t, read_dispatch_id);
    aql->shared = kiln_emu_translate(gpu->emu, aql->shared_address, sizeof(amd_queue_t));
    aql->ring_address = args->ring_base_address;
    uint32_t ring_bytes = gpu->device->commands->has_legacy_aql ? args->ring_size / 2 : args->ring_size;
    aql->ring = kiln_emu_translate(gpu->emu, aql->ring_address, ring_bytes);
    aql->capacity = ring_bytes / FAKE_AQL_PACKET_BYTES;
    aql->signalled_before = fake_new(aql->capacity * sizeof(*aql->signalled_before));
    return queue;
}

int fake_kfd_create_queue(struct fake_kfd *kfd, struct kfd_ioctl_create_queue_args *args)
{
    /* With no SDMA queue to be had, ROCr copies with kernels of its own. */
    struct fake_kfd_gpu *gpu = fake_kfd_find_gpu(kfd, args->gpu_id);
    if (!gpu || args->queue_type != KFD_IOC_QUEUE_TYPE_COMPUTE_AQL || args->ring_size < 2 * FAKE_AQL_PACKET_BYTES)
        return EINVAL;
    struct queue *queue = new_queue(kfd, gpu, args);
    if (!queue->aql.shared || !queue->aql.ring) {
        free_queue(queue);
        return fake_violation("a queue's ring or read pointer is not mapped to its GPU");
    }
    uint32_t handle = fake_table_add(&kfd->queues, queue);
    if (handle > FAKE_KFD_DOORBELLS) {
        free_queue(fake_table_take(&kfd->queues, handle));
        return ENOMEM;
    }
    args->queue_id = handle - 1;
    /* The client finds a legacy doorbell in its page by the queue's id. */
    bool is_legacy = gpu->device->commands->has_legacy_aql;
    args->doorbell_offset = FAKE_KFD_DOORBELL_OFFSET(gpu->device) + (is_legacy ? 0 : args->queue_id * sizeof(uint64_t));
    queue->doorbell = &gpu->doorbells[is_legacy ? args->queue_id : 2 * args->queue_id];
    *queue->doorbell = NOT_RUNG;
    if (!kiln_thread_start(&queue->thread, serve, queue))
        fake_give_up("cannot start a queue's thread");
    fake_machine.count.live_queues++;
    return 0;
}

int fake_kfd_update_queue(struct fake_kfd *kfd, const struct kfd_ioctl_update_queue_args *args)
{
    struct queue *queue = fake_table_get(&kfd->queues, args->queue_id + 1);
    if (!queue)
        return EINVAL;
    queue->suspended = args->queue_percentage == 0;
    return 0;
}

int fake_kfd_destroy_queue(struct fake_kfd *kfd, const struct kfd_ioctl_destroy_queue_args *args)
{
    struct queue *queue = fake_table_get(&kfd->queues, args->queue_id + 1);
    if (!queue)
        return EINVAL;
    queue->aql.engine.stop = true;
    kiln_condition_wake_all(&kfd->look_at_doorbells);
    fake_unlock();
    kiln_thread_join(&queue->thread);
    fake_lock();
    /* Only now may another queue have its doorbell. */
    free_queue(fake_table_take(&kfd->queues, args->queue_id + 1));
    fake_machine.count.live_queues--;
    return 0;
}
