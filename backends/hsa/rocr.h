/* AMD's HSA runtime, ROCr, which is loaded at run time and never linked. */
#pragma once

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include "backends/backend.h"

#define KILN_ROCR_FUNCTIONS(X)                                                                                         \
    X(hsa_init)                                                                                                        \
    X(hsa_shut_down)                                                                                                   \
    X(hsa_status_string)                                                                                               \
    X(hsa_system_get_info)                                                                                             \
    X(hsa_amd_register_system_event_handler)                                                                           \
    X(hsa_iterate_agents)                                                                                              \
    X(hsa_agent_get_info)                                                                                              \
    X(hsa_isa_get_info_alt)                                                                                            \
    X(hsa_amd_agent_iterate_memory_pools)                                                                              \
    X(hsa_amd_memory_pool_get_info)                                                                                    \
    X(hsa_amd_memory_pool_allocate)                                                                                    \
    X(hsa_amd_memory_pool_free)                                                                                        \
    X(hsa_amd_agents_allow_access)                                                                                     \
    X(hsa_amd_agent_memory_pool_get_info)                                                                              \
    X(hsa_amd_memory_lock_to_pool)                                                                                     \
    X(hsa_amd_memory_unlock)                                                                                           \
    X(hsa_amd_memory_async_copy)                                                                                       \
    X(hsa_code_object_reader_create_from_memory)                                                                       \
    X(hsa_code_object_reader_destroy)                                                                                  \
    X(hsa_executable_create_alt)                                                                                       \
    X(hsa_executable_load_agent_code_object)                                                                           \
    X(hsa_executable_freeze)                                                                                           \
    X(hsa_executable_get_symbol_by_name)                                                                               \
    X(hsa_executable_symbol_get_info)                                                                                  \
    X(hsa_executable_destroy)                                                                                          \
    X(hsa_queue_create)                                                                                                \
    X(hsa_queue_store_write_index_screlease)                                                                           \
    X(hsa_queue_inactivate)                                                                                            \
    X(hsa_queue_destroy)                                                                                               \
    X(hsa_signal_create)                                                                                               \
    X(hsa_signal_silent_store_relaxed)                                                                                 \
    X(hsa_signal_store_screlease)                                                                                      \
    X(hsa_signal_wait_scacquire)                                                                                       \
    X(hsa_signal_destroy)                                                                                              \
    X(hsa_amd_profiling_set_profiler_enabled)                                                                          \
    X(hsa_amd_profiling_get_dispatch_time)

struct kiln_rocr {
#define FIELD(name) __typeof__(name) *name;
    KILN_ROCR_FUNCTIONS(FIELD)
#undef FIELD
    uint64_t hertz; /* of timestamps and time-outs */
    bool is_old;    /* it cannot tell the version of its extensions, as 5.2 cannot and 6.3 can */
};

/* Valid from a successful kiln_rocr_start until kiln_rocr_stop. */
extern struct kiln_rocr kiln_rocr;

bool kiln_rocr_start(struct kiln_reason *reason);
void kiln_rocr_stop(void);

/* Translates ROCr's answer. A failure's reason reads "cannot ACTION: ROCr's first sentence". */
enum kiln_status kiln_rocr_check(hsa_status_t answer, const char *action, struct kiln_reason *reason);
