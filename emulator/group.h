/* A work-group's waves, which take turns on one thread. */
#pragma once

#include "emulator/job.h"

struct kiln_group {
    struct kiln_group *next;
    uint64_t index; /* in the job */
    uint32_t id[3], size[3], wave_count;
    uint32_t seat;        /* which of the job's scratch slots it uses */
    bool has_seat;        /* it keeps one for the whole job */
    uint32_t long_rounds; /* rounds that ended with a wave still wanting to run */
    bool is_spinning;     /* then its waves go only once round their loops in each round */
    uint64_t stuck_since; /* 0 unless it has been spinning with a wave at a barrier */
    uint64_t progress_seen;
    uint64_t most_barriers_signalled;

    void *scratch, *watcher_memory;
    size_t scratch_bytes, watcher_bytes;
    uint32_t numbered_size[3]; /* the group size that the two below were worked out for */
    alignas(64) uint32_t local_ids[3][KILN_MAX_GROUP_ITEMS];
    uint32_t packed_ids[3][KILN_MAX_GROUP_ITEMS]; /* in one word, up to each axis */
    char lds[KILN_MAX_LDS_BYTES];
    struct kiln_wave waves[KILN_MAX_GROUP_WAVES];
    kiln_team_row rows[KILN_MAX_GROUP_ITEMS / KILN_TEAM_LANES][KILN_ROW_COUNT]; /* a team stays within one set */
    struct kiln_emu_fault faults[KILN_MAX_GROUP_WAVES];
};

enum kiln_group_outcome {
    KILN_GROUP_BUSY,
    KILN_GROUP_WAITING, /* for memory to change, it seems, so another group may need to run */
    KILN_GROUP_DONE,
    KILN_GROUP_FAULTED, /* the worker has the record */
};

struct kiln_group *kiln_group_create(void);
void kiln_group_destroy(struct kiln_group *group);
/* Sets up what lasts for the whole job, once the group has a seat. False if memory ran out. */
bool kiln_group_furnish(struct kiln_group *group, struct kiln_worker *worker);
/* Sets the waves up as the job's group number `index`. */
void kiln_group_start(struct kiln_group *group, const struct kiln_emu_job *job, uint64_t index);
/* Gives each wave that can run one turn. */
enum kiln_group_outcome kiln_group_advance(struct kiln_group *group, struct kiln_worker *worker);
