/* The render node. Functions here need the machine's lock, and return 0 or an errno value. */
#pragma once

#include <amdgpu_drm.h>

#include "fake-gpu/engine.h"

/* GPU addresses of 48 bits are sign-extended. */
#define FAKE_DRM_FIRST_ADDRESS (2 * FAKE_MIB)
#define FAKE_DRM_HOLE_END (~UINT64_C(0) << 47)

enum { FAKE_DRM_RINGS = 4, FAKE_DRM_IB_ALIGNMENT = 32 };

int fake_drm_ioctl(struct fake_file *file, unsigned long request, void *argument);

/* drm_memory.c */
int fake_drm_create_buffer(struct fake_file *file, union drm_amdgpu_gem_create *args);
int fake_drm_lock_user_memory(struct fake_file *file, struct drm_amdgpu_gem_userptr *args);
int fake_drm_close_buffer(struct fake_file *file, const struct drm_gem_close *args);
int fake_drm_get_mmap_offset(struct fake_file *file, union drm_amdgpu_gem_mmap *args);
int fake_drm_change_mapping(struct fake_file *file, const struct drm_amdgpu_gem_va *args);
int fake_drm_wait_for_buffer(struct fake_file *file, union drm_amdgpu_gem_wait_idle *args);
int fake_drm_change_list(struct fake_file *file, union drm_amdgpu_bo_list *args);
void fake_drm_close_buffers(struct fake_file *file);

struct fake_buffer_list {
    uint32_t count;
    struct fake_buffer *buffers[]; /* retained */
};

int fake_buffer_list_read(struct fake_file *file, const struct drm_amdgpu_bo_list_in *description,
                          struct fake_buffer_list **out_list);
void fake_buffer_list_free(struct fake_buffer_list *list);

/* drm_submit.c */
int fake_drm_submit(struct fake_file *file, union drm_amdgpu_cs *args);

enum { FAKE_JOB_MAX_BUFFERS = 4, FAKE_JOB_MAX_DEPENDENCIES = 32 };

struct fake_job {
    struct fake_job *next;
    uint32_t ring;
    uint64_t fence;
    struct drm_amdgpu_cs_chunk_ib commands[FAKE_JOB_MAX_BUFFERS];
    struct drm_amdgpu_cs_chunk_dep dependencies[FAKE_JOB_MAX_DEPENDENCIES];
    unsigned command_count, dependency_count;
    bool follows_idle_ring; /* otherwise it overlaps the job before it, as on hardware */
    struct fake_buffer *user_fence;
    uint64_t user_fence_offset;
    /* All that the GPU can reach meanwhile, with the buffers retained. */
    struct fake_mapping *resident;
    size_t resident_count;
};

void fake_job_free(struct fake_job *job);

/* drm_contexts.c */
int fake_drm_change_context(struct fake_file *file, union drm_amdgpu_ctx *args);
/* Takes the job, and gives it its fence, unless it fails. */
int fake_drm_enqueue(struct fake_file *file, uint32_t context_id, struct fake_job *job);
int fake_drm_wait_for_fence(struct fake_file *file, union drm_amdgpu_wait_cs *args);
void fake_drm_close_contexts(struct fake_file *file);
/* Sleeps until some job ends. `deadline` is as the ioctls give it; false once it has passed. */
bool fake_drm_sleep(uint64_t deadline);
