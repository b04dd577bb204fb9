#include "fake-gpu/engine.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "fake-gpu/inject.h"
#include "os/clock.h"

#define SHORTEST_POLL (KILN_NS_PER_MS / 50)
#define LONGEST_POLL (20 * KILN_NS_PER_MS)
#define INJECTED_FAULT_ADDRESS UINT64_C(0xdead000)

struct kiln_emu *fake_address_space_create(const struct fake_device *device)
{
    struct kiln_emu *emu = kiln_emu_create(device->target);
    if (!emu)
        fake_give_up("cannot create an emulator");
    return emu;
}

bool fake_address_space_map(struct kiln_emu *emu, const struct fake_mapping *mapping)
{
    struct kiln_emu_mapping range = {
        .address = mapping->address,
        .size = mapping->size,
        .host = mapping->buffer->bytes + mapping->offset,
        .read_only = !mapping->writable,
    };
    snprintf(range.label, sizeof(range.label), "%s", fake_buffer_label(mapping->buffer));
    return kiln_emu_map(emu, &range);
}

static bool fail_quietly(struct fake_engine *engine, enum fake_failure failure)
{
    engine->failure = failure;
    return false;
}

bool fake_engine_fail(struct fake_engine *engine, enum fake_failure failure, const char *format, ...)
{
    struct kiln_reason reason;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason.text, sizeof(reason.text), format, arguments);
    va_end(arguments);
    fake_violation("%s", reason.text);
    return fail_quietly(engine, failure);
}

void *fake_engine_reach(struct fake_engine *engine, uint64_t address, uint64_t size, const char *what)
{
    void *bytes = kiln_emu_translate(engine->emu, address, size);
    if (!bytes) {
        engine->fault_address = address;
        fake_engine_fail(engine, FAKE_FAILED_MEMORY, "%s at %#" PRIx64 " is not mapped, or not resident", what,
                         address);
    }
    return bytes;
}

void fake_engine_describe_scratch(const struct fake_engine *engine, uint32_t tmpring_size,
                                  struct kiln_emu_environment *environment)
{
    const struct fake_device *device = engine->device;
    struct kiln_scratch_ring ring = kiln_scratch_ring_decode(device->commands, tmpring_size, device->shader_engines);
    environment->scratch_slots = ring.waves;
    environment->scratch_wave_bytes = ring.wave_bytes;
}

static bool begin(struct fake_engine *engine, struct kiln_emu_environment *environment)
{
    fake_machine.count.dispatches++;
    bool faults = fake_injected(FAKE_MEMORY_FAULT), hangs = fake_injected(FAKE_HUNG_DEVICE);
    if (fake_injected(FAKE_LOST_DEVICE) || hangs)
        return fail_quietly(engine, hangs ? FAKE_FAILED_HANG : FAKE_FAILED_ECC);
    if (faults) {
        engine->fault_address = INJECTED_FAULT_ADDRESS;
        engine->fault_is_in_kernel = true;
        return fail_quietly(engine, FAKE_FAILED_MEMORY);
    }
    struct kiln_reason reason;
    if (!fake_caches_begin_dispatch(&engine->caches, &reason))
        return fake_engine_fail(engine, FAKE_FAILED_PACKET, "%s", reason.text);

    environment->cancel = &engine->stop;
    environment->observe = fake_caches_observe;
    environment->observer = &engine->caches;
    return true;
}

static enum fake_failure classify(enum kiln_emu_fault_kind kind)
{
    switch (kind) {
    case KILN_EMU_BAD_ADDRESS:
    case KILN_EMU_READ_ONLY:
        return FAKE_FAILED_MEMORY;
    case KILN_EMU_MISALIGNED:
    case KILN_EMU_BAD_LDS_ADDRESS:
    case KILN_EMU_SCRATCH_OVERFLOW:
        return FAKE_FAILED_APERTURE;
    case KILN_EMU_BAD_INSTRUCTION:
        return FAKE_FAILED_INSTRUCTION;
    case KILN_EMU_TRAP:
        return FAKE_FAILED_TRAP;
    case KILN_EMU_BAD_DISPATCH:
        return FAKE_FAILED_PACKET;
    default:
        return FAKE_FAILED_HANG;
    }
}

static bool end(struct fake_engine *engine, bool ran, const struct kiln_emu_fault *fault)
{
    struct kiln_reason reason;
    if (ran)
        return fake_caches_end_dispatch(&engine->caches, &reason) ||
               fake_engine_fail(engine, FAKE_FAILED_PACKET, "%s", reason.text);
    if (fault->kind == KILN_EMU_CANCELLED)
        return fail_quietly(engine, FAKE_FAILED_STOPPED);

    engine->fault_address = fault->address;
    engine->fault_is_in_kernel = true;
    engine->fault_is_read_only = fault->kind == KILN_EMU_READ_ONLY;
    kiln_emu_fault_describe(fault, NULL, &reason);
    return fake_engine_fail(engine, classify(fault->kind), "%s", reason.text);
}

bool fake_engine_dispatch(struct fake_engine *engine, struct kiln_emu_dispatch *dispatch)
{
    struct kiln_emu_fault fault;
    return begin(engine, &dispatch->environment) &&
           (fake_injected(FAKE_SKIP_KERNELS) || end(engine, kiln_emu_dispatch(engine->emu, dispatch, &fault), &fault));
}

bool fake_engine_launch(struct fake_engine *engine, struct kiln_emu_launch *launch)
{
    struct kiln_emu_fault fault;
    return begin(engine, &launch->environment) &&
           (fake_injected(FAKE_SKIP_KERNELS) || end(engine, kiln_emu_launch(engine->emu, launch, &fault), &fault));
}

/* A fixed share of the time already spent waiting: quick in a busy spell, and nearly free when idle. */
uint64_t fake_poll_interval(uint64_t since)
{
    uint64_t share = (kiln_clock_now() - since) / 8;
    return KILN_MIN(KILN_MAX(share, SHORTEST_POLL), LONGEST_POLL);
}

bool fake_engine_pause(struct fake_engine *engine, uint64_t since)
{
    kiln_thread_sleep(fake_poll_interval(since));
    return !engine->stop || fail_quietly(engine, FAKE_FAILED_STOPPED);
}
