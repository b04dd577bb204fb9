/* A render node's contexts. Each has a thread that runs its jobs in order, in an address space of its own. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "fake-gpu/drm.h"
#include "fake-gpu/pm4.h"
#include "os/clock.h"

/* VM_L2_PROTECTION_FAULT_STATUS for a page that the texture cache could not reach. */
enum { PROTECTION_FAULT_STATUS = 0x00801031 };

struct context {
    struct fake_file *file;
    struct kiln_thread thread;
    struct kiln_condition has_job;
    struct fake_job *first_job, *last_job;
    struct ring {
        uint64_t submitted, ended, succeeded; /* fences */
    } rings[FAKE_DRM_RINGS];
    uint64_t reset_flags; /* AMDGPU_CTX_QUERY2_FLAGS_*. A context that has any takes no more jobs. */
    struct fake_engine engine;
};

bool fake_drm_sleep(uint64_t deadline)
{
    if (deadline <= INT64_MAX)
        return deadline && kiln_condition_wait_until(&fake_machine.progress, &fake_machine.lock, deadline);
    kiln_condition_wait(&fake_machine.progress, &fake_machine.lock);
    return true;
}

static void reset(struct context *context, uint64_t flags)
{
    context->reset_flags |= AMDGPU_CTX_QUERY2_FLAGS_RESET | flags;
    context->engine.stop = true;
}

static void reset_device(const struct fake_device *device)
{
    FAKE_TABLE_EACH (struct fake_file, file, &fake_machine.files)
        FAKE_TABLE_EACH (struct context, context, &file->contexts)
            if (file->device == device)
                reset(context, AMDGPU_CTX_QUERY2_FLAGS_VRAMLOST);
}

static bool run_commands(struct fake_engine *engine, const struct fake_job *job)
{
    struct fake_caches *caches = &engine->caches;
    if (job->follows_idle_ring || job->dependency_count) {
        fake_caches_wait_for(caches, caches->issued);
        fake_caches_write_back(caches);
    }
    engine->fault_is_in_kernel = false;
    caches->stale = FAKE_CACHE_ALL;
    if (job->commands[0].flags & AMDGPU_IB_FLAG_EMIT_MEM_SYNC) {
        fake_caches_invalidate(caches, FAKE_CACHE_ALL);
        kiln_emu_invalidate_code(engine->emu);
    }
    struct fake_pm4 pm4 = {.engine = engine, .resident = job->resident, .resident_count = job->resident_count};
    for (unsigned i = 0; i < job->command_count; i++)
        if (!fake_pm4_run_buffer(&pm4, job->commands[i].va_start, job->commands[i].ib_bytes / sizeof(uint32_t)))
            return false;

    /* The kernel's own fence writes L2 back, but does not wait for copies. */
    if (caches->copy_end)
        return FAKE_PM4_REFUSE(&pm4, "a submission ends with no CP_SYNC after its last copy");
    caches->written_back = caches->issued;
    return true;
}

static bool run_job(struct fake_engine *engine, const struct fake_job *job)
{
    for (size_t i = 0; i < job->resident_count; i++)
        if (!fake_address_space_map(engine->emu, &job->resident[i]))
            fake_give_up("the emulator cannot map a buffer");
    bool succeeded = run_commands(engine, job);
    kiln_emu_unmap(engine->emu, 0, KILN_EMU_ADDRESS_MASK);
    return succeeded;
}

static bool is_pending(const struct fake_file *file, const struct drm_amdgpu_cs_chunk_dep *fence)
{
    const struct context *context = fake_table_get(&file->contexts, fence->ctx_id);
    const struct ring *ring = context ? &context->rings[fence->ring] : NULL;
    return ring && ring->ended < KILN_MIN(fence->handle, ring->submitted);
}

/* Returns whether the job seems to succeed. On hardware a kernel that faults reads zeros, and its fence signals. */
static bool note_page_fault(struct context *context)
{
    const struct fake_engine *engine = &context->engine;
    context->file->last_fault = (struct fake_page_fault){
        .address = engine->fault_address / FAKE_PAGE_SIZE * FAKE_PAGE_SIZE,
        .status = PROTECTION_FAULT_STATUS,
    };
    return engine->fault_is_in_kernel;
}

static void serve_job(struct context *context, const struct fake_job *job)
{
    struct fake_engine *engine = &context->engine;
    for (unsigned i = 0; i < job->dependency_count; i++)
        while (!engine->stop && is_pending(context->file, &job->dependencies[i]))
            kiln_condition_wait(&fake_machine.progress, &fake_machine.lock);
    if (engine->stop)
        return;

    fake_unlock();
    bool succeeded = run_job(engine, job);
    fake_lock();
    if (succeeded || (engine->failure == FAKE_FAILED_MEMORY && note_page_fault(context))) {
        context->rings[job->ring].succeeded = job->fence;
        if (job->user_fence)
            __atomic_store_n((uint64_t *)(job->user_fence->bytes + job->user_fence_offset), job->fence,
                             __ATOMIC_RELEASE);
    } else if (engine->failure == FAKE_FAILED_HANG || engine->failure == FAKE_FAILED_ECC) {
        reset_device(engine->device);
    } else if (engine->failure != FAKE_FAILED_STOPPED) {
        reset(context, AMDGPU_CTX_QUERY2_FLAGS_GUILTY);
    }
}

/* Ends once the engine is stopped and the jobs that were left have been cancelled. */
static void serve(void *argument)
{
    struct context *context = argument;
    fake_lock();
    while (context->first_job || !context->engine.stop) {
        struct fake_job *job = context->first_job;
        if (!job) {
            kiln_condition_wait(&context->has_job, &fake_machine.lock);
            continue;
        }
        serve_job(context, job);
        context->rings[job->ring].ended = job->fence;
        context->first_job = job->next;
        fake_job_free(job);
        kiln_condition_wake_all(&fake_machine.progress);
    }
    fake_unlock();
}

int fake_drm_enqueue(struct fake_file *file, uint32_t context_id, struct fake_job *job)
{
    struct context *context = fake_table_get(&file->contexts, context_id);
    if (!context || context->reset_flags)
        return context ? ECANCELED : EINVAL;
    struct ring *ring = &context->rings[job->ring];
    job->follows_idle_ring = ring->ended == ring->submitted;
    job->fence = ++ring->submitted;
    *(context->first_job ? &context->last_job->next : &context->first_job) = job;
    context->last_job = job;
    kiln_condition_wake_one(&context->has_job);
    return 0;
}

int fake_drm_wait_for_fence(struct fake_file *file, union drm_amdgpu_wait_cs *args)
{
    const struct drm_amdgpu_wait_cs_in in = args->in;
    fake_machine.count.waits += in.timeout != 0;
    for (bool in_time = true;; in_time = fake_drm_sleep(in.timeout)) {
        /* Looked up each time, because another thread may free it meanwhile. */
        const struct context *context = fake_table_get(&file->contexts, in.ctx_id);
        if (!context || in.ip_type != AMDGPU_HW_IP_COMPUTE || in.ring >= FAKE_DRM_RINGS)
            return EINVAL;
        const struct ring *ring = &context->rings[in.ring];
        uint64_t fence = in.handle == UINT64_MAX ? ring->submitted : in.handle;
        if (fence > ring->submitted)
            return EINVAL;
        bool busy = fence > ring->ended;
        if (!busy || !in_time) {
            args->out.status = busy;
            return busy || fence <= ring->succeeded ? 0 : ECANCELED;
        }
    }
}

static uint32_t create_context(struct fake_file *file)
{
    struct context *context = fake_new(sizeof(*context));
    context->file = file;
    context->engine.device = file->device;
    context->engine.emu = fake_address_space_create(file->device);
    if (!kiln_thread_start(&context->thread, serve, context))
        fake_give_up("cannot start a context's thread");
    fake_machine.count.live_queues++;
    return fake_table_add(&file->contexts, context);
}

static void destroy_context(struct context *context)
{
    context->engine.stop = true;
    kiln_condition_wake_one(&context->has_job);
    kiln_condition_wake_all(&fake_machine.progress);
    fake_unlock();
    kiln_thread_join(&context->thread);
    kiln_emu_destroy(context->engine.emu);
    free(context);
    fake_lock();
    fake_machine.count.live_queues--;
}

int fake_drm_change_context(struct fake_file *file, union drm_amdgpu_ctx *args)
{
    const struct drm_amdgpu_ctx_in in = args->in;
    memset(&args->out, 0, sizeof(args->out));
    if (in.op == AMDGPU_CTX_OP_ALLOC_CTX) {
        args->out.alloc.ctx_id = create_context(file);
        return 0;
    }
    const struct context *context = fake_table_get(&file->contexts, in.ctx_id);
    if (!context)
        return EINVAL;
    switch (in.op) {
    case AMDGPU_CTX_OP_FREE_CTX:
        destroy_context(fake_table_take(&file->contexts, in.ctx_id));
        return 0;
    case AMDGPU_CTX_OP_QUERY_STATE:
        args->out.state.reset_status = context->reset_flags ? AMDGPU_CTX_UNKNOWN_RESET : AMDGPU_CTX_NO_RESET;
        return 0;
    case AMDGPU_CTX_OP_QUERY_STATE2:
        args->out.state.flags = context->reset_flags;
        return 0;
    default:
        return EINVAL;
    }
}

void fake_drm_close_contexts(struct fake_file *file)
{
    FAKE_TABLE_EACH (struct context, context, &file->contexts)
        destroy_context(fake_table_take(&file->contexts, context_handle));
    fake_table_finish(&file->contexts);
}
