/* libdrm_amdgpu, with the libdrm that it links. It is loaded at run time and never linked. */
#pragma once

#include <amdgpu.h>
#include <amdgpu_drm.h>
#include <xf86drm.h>

#include "base/reason.h"

#define KILN_DRM_FUNCTIONS(X)                                                                                          \
    X(drmGetDevices2)                                                                                                  \
    X(drmFreeDevices)                                                                                                  \
    X(drmGetVersion)                                                                                                   \
    X(drmFreeVersion)                                                                                                  \
    X(amdgpu_device_initialize)                                                                                        \
    X(amdgpu_device_deinitialize)                                                                                      \
    X(amdgpu_get_marketing_name)                                                                                       \
    X(amdgpu_query_info)                                                                                               \
    X(amdgpu_query_hw_ip_info)                                                                                         \
    X(amdgpu_bo_alloc)                                                                                                 \
    X(amdgpu_create_bo_from_user_mem)                                                                                  \
    X(amdgpu_bo_export)                                                                                                \
    X(amdgpu_bo_cpu_map)                                                                                               \
    X(amdgpu_bo_va_op)                                                                                                 \
    X(amdgpu_bo_free)                                                                                                  \
    X(amdgpu_va_range_alloc)                                                                                           \
    X(amdgpu_va_range_free)                                                                                            \
    X(amdgpu_cs_ctx_create)                                                                                            \
    X(amdgpu_cs_ctx_free)                                                                                              \
    X(amdgpu_cs_submit_raw2)                                                                                           \
    X(amdgpu_cs_query_fence_status)                                                                                    \
    X(amdgpu_cs_query_reset_state2)

struct kiln_drm {
#define FIELD(name) __typeof__(name) *name;
    KILN_DRM_FUNCTIONS(FIELD)
#undef FIELD
};

/* Valid from a successful kiln_drm_load until kiln_drm_unload. */
extern struct kiln_drm kiln_drm;

bool kiln_drm_load(struct kiln_reason *reason);
void kiln_drm_unload(void);
