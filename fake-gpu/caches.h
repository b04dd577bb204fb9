/*
 * The emulator runs one dispatch at a time in coherent memory, so a missing barrier or flush would never show in the
 * results. This follows what the caches and the overlap of dispatches on one ring could have done, and objects.
 */
#pragma once

#include <stdatomic.h>

#include "base/reason.h"
#include "fake-gpu/l2.h"

enum fake_cache {
    FAKE_CACHE_CODE = 1 << 0,
    FAKE_CACHE_SCALAR = 1 << 1,
    FAKE_CACHE_L1 = 1 << 2,
    FAKE_CACHE_L2 = 1 << 3,
    FAKE_CACHE_ALL = (1 << 4) - 1,
};

/* A dispatch for each line of memory. Lines that share a slot forget each other, so a hazard may be missed. */
struct fake_line_table {
    _Atomic uint64_t slots[1 << 16];
};

/* Dispatches are numbered from 1, and each mark below is the last one that it covers. Zero is the initial state. */
struct fake_caches {
    uint64_t issued;
    uint64_t finished;     /* the ring has waited for them */
    uint64_t in_l1;        /* L1 was invalidated after they finished */
    uint64_t written_back; /* from L2, for the host to see */
    uint64_t out_of_scalar_cache;
    _Atomic uint64_t last_writer;
    unsigned stale;     /* the caches that may not hold what the host has written */
    struct fake_l2 *l2; /* on an AQL queue, which follows L2 more closely than by `stale`; otherwise NULL */
    /* The lines that the last copy without CP_SYNC may still be writing. */
    uint64_t copy_start, copy_end;

    struct fake_line_table writers, scalar_readers;
    /* The first hazard of the running dispatch. */
    const char *_Atomic hazard;
    uint64_t hazard_address;
};

void fake_caches_wait_for(struct fake_caches *caches, uint64_t dispatch);
void fake_caches_invalidate(struct fake_caches *caches, unsigned which);
void fake_caches_write_back(struct fake_caches *caches);
bool fake_caches_are_written_back(const struct fake_caches *caches);
/* The next line that is not, or 0. `*cursor` starts at 0. */
uint64_t fake_caches_next_dirty(const struct fake_caches *caches, size_t *cursor);

/* A size of 0 says that all copies have ended. */
void fake_caches_note_copy(struct fake_caches *caches, uint64_t address, uint64_t size);

bool fake_caches_begin_dispatch(struct fake_caches *caches, struct kiln_reason *reason);
/* For kiln_emu_environment.observe: called by any of the emulator's threads. */
void fake_caches_observe(void *caches, uint64_t address, uint64_t size, enum kiln_emu_access access);
bool fake_caches_end_dispatch(struct fake_caches *caches, struct kiln_reason *reason);

/* Whether the command processor, which reads through L2, is sure to see what dispatches wrote to the range. */
bool fake_caches_have_settled(const struct fake_caches *caches, uint64_t address, uint64_t size);
