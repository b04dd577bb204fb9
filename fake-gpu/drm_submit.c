/* The CS ioctl: checks a submission and turns it into a job. */
#include <errno.h>
#include <stdlib.h>

#include "fake-gpu/drm.h"

void fake_job_free(struct fake_job *job)
{
    for (size_t i = 0; i < job->resident_count; i++) {
        job->resident[i].buffer->submissions--;
        fake_buffer_release(job->resident[i].buffer);
    }
    if (job->user_fence)
        fake_buffer_release(job->user_fence);
    free(job->resident);
    free(job);
}

static int add_commands(struct fake_job *job, const struct drm_amdgpu_cs_chunk_ib *commands)
{
    if (commands->ip_type != AMDGPU_HW_IP_COMPUTE || commands->ip_instance || commands->ring >= FAKE_DRM_RINGS)
        return fake_violation("a submission is not for a compute ring");
    if (job->command_count == FAKE_JOB_MAX_BUFFERS)
        return fake_violation("a submission has more than %d command buffers", FAKE_JOB_MAX_BUFFERS);
    if ((commands->va_start | commands->ib_bytes) % FAKE_DRM_IB_ALIGNMENT)
        return fake_violation("a command buffer is not aligned and padded to %d bytes", FAKE_DRM_IB_ALIGNMENT);
    job->ring = commands->ring;
    job->commands[job->command_count++] = *commands;
    return 0;
}

static int add_user_fence(struct fake_file *file, struct fake_job *job, const struct drm_amdgpu_cs_chunk_fence *fence)
{
    struct fake_buffer *buffer = fake_table_get(&file->buffers, fence->handle);
    if (job->user_fence || !buffer || buffer->size != FAKE_PAGE_SIZE || buffer->heap == FAKE_HEAP_USER ||
        fence->offset >= FAKE_PAGE_SIZE || fence->offset % sizeof(uint64_t))
        return fake_violation("a user fence must lie in a buffer of one page");
    job->user_fence = fake_buffer_retain(buffer);
    job->user_fence_offset = fence->offset;
    return 0;
}

static int add_dependencies(struct fake_job *job, const struct drm_amdgpu_cs_chunk_dep *dependencies, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (job->dependency_count == FAKE_JOB_MAX_DEPENDENCIES || dependencies[i].ring >= FAKE_DRM_RINGS)
            return fake_violation("a submission has too many dependencies, or one on no ring");
        job->dependencies[job->dependency_count++] = dependencies[i];
    }
    return 0;
}

static int read_chunk(struct fake_file *file, const struct drm_amdgpu_cs_chunk *chunk, struct fake_job *job,
                      struct fake_buffer_list **own_list)
{
    const void *data = fake_pointer(chunk->chunk_data);
    size_t size = chunk->length_dw * sizeof(uint32_t);
    if (chunk->chunk_id == AMDGPU_CHUNK_ID_IB && size >= sizeof(struct drm_amdgpu_cs_chunk_ib))
        return add_commands(job, data);
    if (chunk->chunk_id == AMDGPU_CHUNK_ID_FENCE && size >= sizeof(struct drm_amdgpu_cs_chunk_fence))
        return add_user_fence(file, job, data);
    if (chunk->chunk_id == AMDGPU_CHUNK_ID_BO_HANDLES && size >= sizeof(struct drm_amdgpu_bo_list_in) && !*own_list)
        return fake_buffer_list_read(file, data, own_list);
    if (chunk->chunk_id == AMDGPU_CHUNK_ID_DEPENDENCIES)
        return add_dependencies(job, data, size / sizeof(struct drm_amdgpu_cs_chunk_dep));
    return fake_violation("a submission's chunk %u, of %zu bytes, is unknown, short or repeated", chunk->chunk_id,
                          size);
}

/* The kernel is free to evict whatever the list leaves out, so here it always has. */
static void make_resident(struct fake_file *file, const struct fake_buffer_list *list, struct fake_job *job)
{
    static uint64_t submission;
    submission++;
    for (uint32_t i = 0; list && i < list->count; i++)
        list->buffers[i]->listed_in = submission;

    job->resident = fake_new(file->mappings.capacity * sizeof(*job->resident));
    FAKE_TABLE_EACH (const struct fake_mapping, mapping, &file->mappings) {
        struct fake_buffer *buffer = mapping->buffer;
        if (buffer->listed_in == submission || buffer->flags & AMDGPU_GEM_CREATE_VM_ALWAYS_VALID) {
            fake_buffer_retain(buffer)->submissions++;
            job->resident[job->resident_count++] = *mapping;
        }
    }
}

static int read_job(struct fake_file *file, const struct drm_amdgpu_cs_in *in, struct fake_job *job)
{
    const uint64_t *chunks = fake_pointer(in->chunks);
    struct fake_buffer_list *own_list = NULL;
    int error = 0;
    for (uint32_t i = 0; i < in->num_chunks && !error; i++)
        error = read_chunk(file, fake_pointer(chunks[i]), job, &own_list);

    const struct fake_buffer_list *stored_list = fake_table_get(&file->buffer_lists, in->bo_list_handle);
    if (!error && in->bo_list_handle && (own_list || !stored_list))
        error = fake_violation("a submission has two buffer lists, or one that does not exist");
    if (!error && !job->command_count)
        error = fake_violation("a submission has no command buffer");
    if (!error)
        make_resident(file, own_list ? own_list : stored_list, job);
    fake_buffer_list_free(own_list);
    return error;
}

int fake_drm_submit(struct fake_file *file, union drm_amdgpu_cs *args)
{
    fake_machine.count.pm4_submissions++;
    struct fake_job *job = fake_new(sizeof(*job));
    int error = read_job(file, &args->in, job);
    if (!error)
        error = fake_drm_enqueue(file, args->in.ctx_id, job);
    if (error)
        fake_job_free(job);
    else
        args->out.handle = job->fence;
    return error;
}
