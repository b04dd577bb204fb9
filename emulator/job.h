/* One dispatch while it runs, and the workers that share its work-groups. */
#pragma once

#include "emulator/translate/code.h"

enum { KILN_MAX_GROUP_ITEMS = 1024, KILN_MAX_GROUP_WAVES = KILN_MAX_GROUP_ITEMS / 32, KILN_MAX_LDS_BYTES = 160 << 10 };

struct kiln_emu_job {
    struct kiln_emu_dispatch dispatch;
    const struct kiln_generation *generation;
    struct kiln_code *code;
    bool supplies_scratch;
    uint64_t group_count, groups_per_claim;
    uint64_t deadline; /* 0 for none */
    uint32_t waves_per_group;
    uint32_t seat_count; /* how many groups may be resident, as far as scratch goes */

    atomic_uint_fast64_t next_group;
    atomic_uint next_seat;
    atomic_uint signs_of_life; /* counts the times that a long-running group was seen to get somewhere */
    atomic_bool failed;
    struct kiln_emu_fault *fault; /* written by whoever sets `failed` */

    /* The pool's, under its lock. */
    struct kiln_pool *pool;
    struct kiln_emu_job *next_open;
    unsigned helper_count;
};

static inline unsigned kiln_dispatch_width(const struct kiln_emu_dispatch *dispatch)
{
    return dispatch->is_wave32 ? 32 : 64;
}

/* Returns false. */
bool kiln_fault(struct kiln_emu_fault *fault, enum kiln_emu_fault_kind kind, const char *format, ...) KILN_PRINTF(3);

/* Registers, LDS and scratch for one thread to run groups in. It is kept from job to job. */
struct kiln_worker {
    struct kiln_worker *next_idle;
    struct kiln_group *resident, *spare;
    struct kiln_view view;
    struct kiln_emu_fault fault;

    struct kiln_emu_job *job;
    uint64_t next_group, end_group; /* claimed, and not yet started */
    uint64_t steps_run;
};

struct kiln_worker *kiln_worker_create(struct kiln_space *space);
void kiln_worker_destroy(struct kiln_worker *worker);
/* Runs groups until none is left to claim. The job's owner calls for help once there proves to be enough to share. */
void kiln_worker_run(struct kiln_worker *worker, struct kiln_emu_job *job, bool is_owner);
