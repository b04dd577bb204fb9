#include <stdatomic.h>
#include <string.h>

#include "base/text.h"
#include "emulator/operations/steps.h"
#include "emulator/watcher.h"

__attribute__((noinline)) static void announce(const struct kiln_wave *wave, const struct kiln_step *step,
                                               const struct kiln_emu_mapping *mapping, uint64_t offset, size_t size)
{
    kiln_announce(wave, &(struct kiln_lane_access){.step = step,
                                                   .direction = KILN_READS,
                                                   .size = (uint32_t)size,
                                                   .lanes = 1,
                                                   .mapping = mapping,
                                                   .start = offset,
                                                   .offsets = &(uint32_t){0},
                                                   .is_scalar = true});
}

/* Compilers widen scalar loads past the end of an object, so only the first byte has to be mapped. */
static struct kiln_span find_bytes(struct kiln_wave *wave, const struct kiln_step *step, uint64_t address, size_t size)
{
    address &= KILN_EMU_ADDRESS_MASK & -(uint64_t)KILN_MIN(kiln_type_bytes(step->type), 4);
    const struct kiln_emu_mapping *mapping = size ? kiln_view_find(wave->view, address) : NULL;
    if (size && !mapping)
        kiln_wave_may_stray(wave, step, kiln_first_lane(kiln_exec(wave)),
                            (struct kiln_bad_access){KILN_EMU_BAD_ADDRESS, address, size, false});
    if (!mapping)
        return (struct kiln_span){"", 0};
    uint64_t offset = address - mapping->address;
    size = KILN_MIN(size, mapping->size - offset);
    kiln_observe(wave, address, size, KILN_EMU_SCALAR_LOAD);
    if (wave->watcher)
        announce(wave, step, mapping, offset, size);
    return (struct kiln_span){(const char *)mapping->host + offset, size};
}

/* Zeros fill the result's `room`. A copy is much quicker if its size is a constant. */
KILN_INLINE void load_words(struct kiln_wave *wave, const struct kiln_step *step, uint64_t address, size_t size,
                            size_t room)
{
    struct kiln_span bytes = find_bytes(wave, step, address, size);
    if (bytes.size == room)
        memcpy(&wave->sgprs[step->result], bytes.data, room);
    else
        memcpy(memset(&wave->sgprs[step->result], 0, room), bytes.data, bytes.size);
}

KILN_INLINE uint64_t offset_of(const struct kiln_wave *wave, const struct kiln_step *step)
{
    return (uint64_t)step->offset + kiln_scalar_offset(wave, step->instruction);
}

/* A team's waves mostly load from one address, and then the first does so for all. */
KILN_INLINE void load(struct kiln_wave *team, const struct kiln_step *step, size_t room)
{
    const unsigned base = step->instruction->resource.number, result = step->result;
    const uint64_t first_base = kiln_sgpr_pair(team, base), offset = offset_of(team, step);
    const bool has_own_offsets = step->instruction->auxiliary.kind == KILN_SGPR;
    uint32_t words[16];
    load_words(team, step, first_base + offset, kiln_type_bytes(step->type), room);
    memcpy(words, &team->sgprs[result], room);
    for (struct kiln_wave *wave = team + 1, *end = team + team->team_size; wave < end; wave++) {
        uint64_t address = kiln_sgpr_pair(wave, base) + (has_own_offsets ? offset_of(wave, step) : offset);
        if (address == first_base + offset && team->status != KILN_WAVE_FAULTED)
            memcpy(&wave->sgprs[result], words, room);
        else
            load_words(wave, step, address, kiln_type_bytes(step->type), room);
    }
}

static void run_SCALAR_LOAD(struct kiln_wave *team, const struct kiln_step *step)
{
    switch (KILN_DIVIDE_UP(kiln_type_bytes(step->type), 4)) {
#define CASE(words)                                                                                                    \
    case words:                                                                                                        \
        load(team, step, words * sizeof(uint32_t));                                                                    \
        break
        CASE(1);
        CASE(2);
        CASE(3);
        CASE(4);
        CASE(8);
        CASE(16);
#undef CASE
    default:
        break;
    }
}

static void load_from_buffer(struct kiln_wave *wave, const struct kiln_step *step)
{
    struct kiln_buffer_descriptor buffer = kiln_buffer_of(wave, step->instruction);
    uint64_t offset = offset_of(wave, step), limit = (uint64_t)buffer.records * KILN_MAX(buffer.stride, 1);
    uint64_t left = offset < limit ? limit - offset : 0, size = kiln_type_bytes(step->type);
    load_words(wave, step, buffer.address + offset, KILN_MIN(left, size), KILN_MAX(size, sizeof(uint32_t)));
}

KILN_STEP_BY_WAVES(SCALAR_BUFFER_LOAD, load_from_buffer)

static void run_FENCE(struct kiln_wave *team, const struct kiln_step *step)
{
    (void)team, (void)step;
    atomic_thread_fence(memory_order_seq_cst);
}

kiln_step_function *kiln_scalar_memory_step(enum kiln_operation operation)
{
    switch (operation) {
        KILN_STEP_CASE(SCALAR_LOAD, )
        KILN_STEP_CASE(SCALAR_BUFFER_LOAD, )
        KILN_STEP_CASE(FENCE, )
    default:
        return NULL;
    }
}
