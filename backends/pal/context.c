/* Jobs on a context's compute ring, and what the kernel says when they go wrong. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "backends/pal/pal.h"

#ifndef AMDGPU_INFO_GPUVM_FAULT
#define AMDGPU_INFO_GPUVM_FAULT 0x23
#endif

struct kiln_pal_fault kiln_pal_last_fault(const struct kiln_pal_gpu *gpu)
{
    struct kiln_pal_fault fault = {0}; /* as an older kernel leaves it */
    kiln_drm.amdgpu_query_info(gpu->device, AMDGPU_INFO_GPUVM_FAULT, sizeof fault, &fault);
    return fault;
}

/*
 * A job that faults reads zeros and ends as if all were well, so the kernel has to be asked. It keeps only the last
 * fault, and a second one at the same address would go unnoticed: that is why the first one loses the GPU.
 */
static bool has_failed(const struct kiln_pal_gpu *gpu, struct kiln_reason *cause)
{
    struct kiln_pal_fault fault = kiln_pal_last_fault(gpu);
    uint64_t flags = 0;
    int answer = kiln_drm.amdgpu_cs_query_reset_state2(gpu->context, &flags);

    if (memcmp(&fault, &gpu->earlier_fault, sizeof fault) != 0)
        kiln_refuse(cause, "a kernel caused a memory fault at 0x%" PRIx64, fault.address);
    else if (answer == -ENODEV)
        kiln_refuse(cause, "the GPU was removed");
    else if (flags & (AMDGPU_CTX_QUERY2_FLAGS_RESET | AMDGPU_CTX_QUERY2_FLAGS_VRAMLOST))
        kiln_refuse(cause, "the GPU was reset (the kernel does that when a job runs for 10 to 60 seconds)");
    else
        return false;
    return true;
}

enum kiln_status kiln_pal_check(struct kiln_pal_gpu *gpu, struct kiln_reason *reason)
{
    struct kiln_reason cause;
    if (!kiln_driver_in_child() && has_failed(gpu, &cause))
        kiln_driver_lose(&gpu->driver, &cause);
    return kiln_driver_check(&gpu->driver, reason);
}

enum kiln_status kiln_pal_result(struct kiln_pal_gpu *gpu, int answer, const char *action, struct kiln_reason *reason)
{
    if (!answer)
        return KILN_OK;
    enum kiln_status status = kiln_pal_check(gpu, reason);
    if (status)
        return status;

    kiln_refuse(reason, "cannot %s: %s", action, strerror(-answer));
    switch (-answer) {
    case ENOMEM:
    case ENOSPC:
        return KILN_OUT_OF_DEVICE_MEMORY;
    case ECANCELED:
    case ENODATA:
    case ETIME:
        /* The kernel killed this context's job and spared the rest of the GPU. */
        kiln_refuse(reason, "cannot %s: the driver stopped a job that hung or ran for too long", action);
        return KILN_FAULT;
    default:
        return KILN_REFUSED;
    }
}

enum kiln_status kiln_pal_start_job(struct kiln_pal_gpu *gpu, amdgpu_context_handle context,
                                    const struct kiln_pal_job *job, uint64_t *out_fence, struct kiln_reason *reason)
{
    struct drm_amdgpu_bo_list_in list = {
        .operation = UINT32_MAX,
        .list_handle = UINT32_MAX,
        .bo_number = (uint32_t)job->buffer_count,
        .bo_info_size = sizeof *job->buffers,
        .bo_info_ptr = (uintptr_t)job->buffers,
    };
    struct drm_amdgpu_cs_chunk_ib commands = {
        .ip_type = AMDGPU_HW_IP_COMPUTE,
        .va_start = job->address,
        .ib_bytes = job->words * (uint32_t)sizeof(uint32_t),
    };
    struct drm_amdgpu_cs_chunk chunks[] = {
        {AMDGPU_CHUNK_ID_BO_HANDLES, sizeof list / sizeof(uint32_t), (uintptr_t)&list},
        {AMDGPU_CHUNK_ID_IB, sizeof commands / sizeof(uint32_t), (uintptr_t)&commands},
    };
    int answer = kiln_drm.amdgpu_cs_submit_raw2(gpu->device, context, 0, KILN_COUNT(chunks), chunks, out_fence);
    return kiln_pal_result(gpu, answer, "submit commands", reason);
}

enum kiln_status kiln_pal_finish_job(struct kiln_pal_gpu *gpu, amdgpu_context_handle context, uint64_t fence,
                                     struct kiln_reason *reason)
{
    struct amdgpu_cs_fence query = {.context = context, .ip_type = AMDGPU_HW_IP_COMPUTE, .fence = fence};
    enum kiln_status status = kiln_driver_check(&gpu->driver, reason);
    for (uint32_t finished = false; !status && !finished;) {
        int answer = kiln_drm.amdgpu_cs_query_fence_status(&query, KILN_WAIT_SLICE, 0, &finished);
        status = answer ? kiln_pal_result(gpu, answer, "finish the commands", reason) : kiln_pal_check(gpu, reason);
    }
    return status;
}
