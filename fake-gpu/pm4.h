/* The command processor of a compute ring. */
#pragma once

#include "fake-gpu/engine.h"

enum { FAKE_PM4_REGISTER_COUNT = 0x80 };

/* The state of one submission. Another process may use the ring in between, so no register outlives it. */
struct fake_pm4 {
    struct fake_engine *engine;
    const struct fake_mapping *resident;
    size_t resident_count;

    uint32_t registers[FAKE_PM4_REGISTER_COUNT]; /* from KILN_FIRST_COMPUTE_REGISTER on */
    bool is_set[FAKE_PM4_REGISTER_COUNT];
    unsigned depth; /* of indirect buffers */
    /* The last RELEASE_MEM. The ring does not stall for one, so it orders later work only once it is waited for. */
    struct {
        uint64_t address, last_dispatch;
        unsigned invalidates;
    } release;
};

bool fake_pm4_run(struct fake_pm4 *pm4, const uint32_t *words, size_t count);
bool fake_pm4_run_buffer(struct fake_pm4 *pm4, uint64_t address, size_t word_count);

/* pm4_dispatch.c. `body` is what follows a packet's header. */
bool fake_pm4_set_registers(struct fake_pm4 *pm4, const uint32_t *body, size_t count);
bool fake_pm4_dispatch(struct fake_pm4 *pm4, const uint32_t *body, size_t count);

#define FAKE_PM4_REFUSE(pm4, ...) fake_engine_fail((pm4)->engine, FAKE_FAILED_PACKET, __VA_ARGS__)
