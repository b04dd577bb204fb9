/* The firmware's side of an AQL queue (HSA Platform System Architecture 1.2, section 2.9). */
#pragma once

#include <hsa/amd_hsa_queue.h>

#include "fake-gpu/engine.h"

union fake_aql_packet;

struct fake_aql_queue {
    struct fake_engine engine;
    struct fake_kfd_gpu *gpu;
    amd_queue_t *shared; /* with ROCr */
    union fake_aql_packet *ring;
    uint64_t shared_address, ring_address, capacity;

    /*
     * A host that has waited for a signal needs no barrier bit afterwards. So each packet before `surveyed` has, in
     * its slot of `signalled_before`, the last dispatch whose end the host could know of when it wrote that packet.
     */
    uint64_t last_signalled, surveyed, *signalled_before;
};

enum { FAKE_AQL_PACKET_BYTES = 64 };

/* Whether the packet at the read index has been given its header. */
bool fake_aql_is_ready(const struct fake_aql_queue *queue);
/* Carries out that packet. After a failure the queue must not run again. */
bool fake_aql_run_packet(struct fake_aql_queue *queue);
/* Tells ROCr of a failure that concerns this queue alone. */
void fake_aql_report_failure(struct fake_aql_queue *queue);
