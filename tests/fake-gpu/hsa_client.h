/* A small client of ROCr that writes whatever AQL it is told to. One for each test's process. */
#pragma once

#include <hsa/hsa_ext_amd.h>
#include <stdatomic.h>

#include "tests/fake-gpu/client.h"

#define ck_assert_hsa(call) ck_assert_int_eq(call, HSA_STATUS_SUCCESS)

/* For a packet's header. */
enum {
    BARRIER = 1 << HSA_PACKET_HEADER_BARRIER,
    ACQUIRE_AGENT = HSA_FENCE_SCOPE_AGENT << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE,
    ACQUIRE_SYSTEM = HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE,
    RELEASE_AGENT = HSA_FENCE_SCOPE_AGENT << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE,
    RELEASE_SYSTEM = HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE,
    FENCED = BARRIER | ACQUIRE_SYSTEM | RELEASE_SYSTEM,
};

extern struct client {
    hsa_agent_t cpu, gpu; /* the last of each */
    /* The first is fine-grained. */
    hsa_amd_memory_pool_t host_pool, coarse_host_pool, device_pool;
    hsa_queue_t *queue;
    hsa_signal_t done;   /* starts at 1 */
    uint32_t *a, *b, *c; /* in host memory; `a` starts with its indices */
    _Atomic hsa_status_t queue_error;
    _Atomic uint64_t fault_address;
    atomic_uint fault_reasons;
} client;

void client_open(void);
void *client_allocate(hsa_amd_memory_pool_t pool, size_t size);

/* A packet is written to the queue by the next client_ring(), so a test may spoil it first. */
hsa_kernel_dispatch_packet_t *client_dispatch(const char *kernel, void *to, const void *from, unsigned header);
hsa_barrier_and_packet_t *client_barrier(hsa_packet_type_t type, unsigned header);
void client_ring(void);
/* Puts `done` on the last packet, rings, and sleeps until that packet has completed. */
void client_run(void);
