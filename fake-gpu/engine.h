/* What the AQL and PM4 processors share. An engine belongs to one thread, which runs it without the machine's lock. */
#pragma once

#include "fake-gpu/caches.h"
#include "fake-gpu/memory.h"

/* Part of a buffer, at a GPU address. */
struct fake_mapping {
    struct fake_buffer *buffer;
    uint64_t address, size, offset;
    bool writable, executable;
};

struct kiln_emu *fake_address_space_create(const struct fake_device *device);
bool fake_address_space_map(struct kiln_emu *emu, const struct fake_mapping *mapping);

enum fake_failure {
    FAKE_FAILED_PACKET,
    FAKE_FAILED_MEMORY,
    FAKE_FAILED_APERTURE, /* an address outside the kernel's LDS or scratch */
    FAKE_FAILED_INSTRUCTION,
    FAKE_FAILED_TRAP,
    FAKE_FAILED_HANG, /* these two reset the GPU */
    FAKE_FAILED_ECC,
    FAKE_FAILED_STOPPED, /* by `stop` */
};

struct fake_engine {
    const struct fake_device *device;
    struct kiln_emu *emu;
    atomic_bool stop; /* any thread may set it */
    struct fake_caches caches;

    /* Why a function that was given the engine returned false or NULL. */
    enum fake_failure failure;
    uint64_t fault_address;
    bool fault_is_read_only, fault_is_in_kernel;
};

/* Reports a mistake of the client, and returns false. */
bool fake_engine_fail(struct fake_engine *engine, enum fake_failure failure, const char *format, ...) KILN_PRINTF(3);
/* Where the command processor finds `what`. A memory fault if the GPU cannot reach all of it. */
void *fake_engine_reach(struct fake_engine *engine, uint64_t address, uint64_t size, const char *what);

void fake_engine_describe_scratch(const struct fake_engine *engine, uint32_t tmpring_size,
                                  struct kiln_emu_environment *environment);
bool fake_engine_dispatch(struct fake_engine *engine, struct kiln_emu_dispatch *dispatch);
bool fake_engine_launch(struct fake_engine *engine, struct kiln_emu_launch *launch);

/* How long to sleep before looking again at memory that has not changed since `since`, a time of kiln_clock_now(). */
uint64_t fake_poll_interval(uint64_t since);
/* Sleeps that long. False once the engine is stopped. */
bool fake_engine_pause(struct fake_engine *engine, uint64_t since);
