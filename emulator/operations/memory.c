/* The first half of a memory access: finding where each lane's address lies on the host, or that it lies nowhere. */
#include "emulator/operations/memory.h"

#include "emulator/operations/transfer.h"
#include "emulator/watcher.h"

/* Scratch interleaves the lanes word by word. */
enum { SCRATCH_WORD = 4, LARGEST_TRANSFER = 16 };

static const kiln_row zeros;

/* Reads give zero, and writes are dropped. */
static void access_nothing(struct kiln_wave *wave, const struct kiln_step *step, uint64_t lanes)
{
    for (; lanes; lanes &= lanes - 1) {
        alignas(8) char nothing[LARGEST_TRANSFER] = {0};
        kiln_transfer(wave, step, nothing, zeros, lanes & -lanes);
    }
}

__attribute__((cold)) static void refuse(struct kiln_wave *wave, const struct kiln_step *step, unsigned lane,
                                         enum kiln_emu_fault_kind kind, uint64_t address)
{
    struct kiln_bad_access access = {kind, address, kiln_type_bytes(step->type), step->transfer != KILN_OP_LOAD};
    if (wave->status != KILN_WAVE_FAULTED && kiln_wave_may_stray(wave, step, lane, access))
        access_nothing(wave, step, UINT64_C(1) << lane);
}

__attribute__((noinline)) static void announce(const struct kiln_wave *wave, const struct kiln_step *step,
                                               enum kiln_memory memory, const struct kiln_emu_mapping *mapping,
                                               uint64_t start, const uint32_t *offsets, uint64_t lanes)
{
    enum kiln_direction direction = step->transfer == KILN_OP_LOAD    ? KILN_READS
                                    : step->transfer == KILN_OP_STORE ? KILN_WRITES
                                                                      : KILN_UPDATES;
    kiln_announce(wave, &(struct kiln_lane_access){.step = step,
                                                   .memory = memory,
                                                   .direction = direction,
                                                   .size = kiln_type_bytes(step->type),
                                                   .lanes = lanes,
                                                   .mapping = mapping,
                                                   .start = start,
                                                   .offsets = offsets,
                                                   .data = kiln_source_row(wave, step, 1)});
}

static void observe(const struct kiln_wave *wave, const struct kiln_step *step, uint64_t base, const uint32_t *offsets,
                    uint64_t lanes)
{
    for (; lanes; lanes &= lanes - 1) {
        uint64_t address = base + offsets[kiln_first_lane(lanes)];
        if (step->transfer != KILN_OP_STORE)
            kiln_observe(wave, address, kiln_type_bytes(step->type), KILN_EMU_LOAD);
        if (step->transfer != KILN_OP_LOAD)
            kiln_observe(wave, address, kiln_type_bytes(step->type), KILN_EMU_STORE);
    }
}

/* Addresses are `displacement` plus high:low. Takes one mapping at a time, with every lane that falls in it. */
static void access_mapped(struct kiln_wave *wave, const struct kiln_step *step, const uint32_t *low,
                          const uint32_t *high, uint64_t displacement, uint64_t lanes)
{
    while (lanes && wave->status != KILN_WAVE_FAULTED) {
        unsigned first = kiln_first_lane(lanes);
        uint64_t address = kiln_join(low[first], high[first]) + displacement;
        struct kiln_window window;
        bool is_mapped = kiln_open_window(wave->view, step, address, &window);
        if (!is_mapped || kiln_is_forbidden(&window, step)) {
            refuse(wave, step, first, is_mapped ? KILN_EMU_READ_ONLY : KILN_EMU_BAD_ADDRESS,
                   address & KILN_EMU_ADDRESS_MASK);
            lanes &= lanes - 1;
            continue;
        }

        alignas(64) kiln_row offsets;
        uint64_t outside = 0;
        KILN_EACH_FLAGGED_LANE(outside, flag = kiln_find_offset(low[lane], high[lane], window.origin - displacement,
                                                                window.last_offset, &offsets[lane]));
        if (wave->environment->observe)
            observe(wave, step, window.mapping->address + window.skipped, offsets, lanes & ~outside);
        if (wave->watcher)
            announce(wave, step, KILN_MEMORY_GLOBAL, window.mapping, window.skipped, offsets, lanes & ~outside);
        kiln_transfer(wave, step, (char *)window.mapping->host + window.skipped, offsets, lanes & ~outside);
        lanes &= outside;
    }
}

/* Gives the highest. One loop of a known length ends in one reduction, where KILN_EACH_OF has one for each half. */
KILN_INLINE uint32_t displace(const uint32_t *addresses, uint32_t displacement, size_t width,
                              uint32_t *restrict offsets)
{
    uint32_t highest = 0;
    for (size_t lane = 0; lane < width; lane++) {
        offsets[lane] = addresses[lane] + displacement;
        highest = KILN_MAX(highest, offsets[lane]);
    }
    return highest;
}

/* Refuses the lanes that begin at `starts` or later, and gives the rest. */
__attribute__((noinline)) static uint64_t screen(struct kiln_wave *wave, const struct kiln_step *step,
                                                 enum kiln_memory memory, const uint32_t *offsets, uint32_t starts,
                                                 uint64_t lanes)
{
    enum kiln_emu_fault_kind kind = memory == KILN_MEMORY_LOCAL ? KILN_EMU_BAD_LDS_ADDRESS : KILN_EMU_SCRATCH_OVERFLOW;
    uint64_t outside = 0;
    KILN_EACH_FLAGGED_LANE(outside, flag = offsets[lane] >= starts);
    for (uint64_t rest = outside & lanes; rest; rest &= rest - 1)
        refuse(wave, step, kiln_first_lane(rest), kind, offsets[kiln_first_lane(rest)]);
    return wave->status == KILN_WAVE_FAULTED ? 0 : lanes & ~outside;
}

/* Adds the step's offset and `displacement`. Gives the lanes that go on, which end within `limit`. */
KILN_INLINE uint64_t bounded_offsets(struct kiln_wave *wave, const struct kiln_step *step, enum kiln_memory memory,
                                     uint32_t displacement, uint32_t limit, uint64_t lanes, uint32_t *offsets)
{
    const uint32_t *addresses = kiln_source_row(wave, step, 0);
    uint32_t size = kiln_type_bytes(step->type), starts = limit < size ? 0 : limit - size + 1;
    displacement += (uint32_t)step->offset;
    uint32_t highest = wave->width == 32 ? displace(addresses, displacement, 32, offsets)
                                         : displace(addresses, displacement, 64, offsets);
    if (__builtin_expect(highest >= starts, 0))
        lanes = screen(wave, step, memory, offsets, starts, lanes);
    if (__builtin_expect(wave->watcher != NULL, 0))
        announce(wave, step, memory, NULL, 0, offsets, lanes);
    return lanes;
}

KILN_INLINE void access_local(struct kiln_wave *wave, const struct kiln_step *step, uint32_t limit, uint64_t lanes)
{
    alignas(64) kiln_row offsets;
    lanes = bounded_offsets(wave, step, KILN_MEMORY_LOCAL, 0, limit, lanes, offsets);
    kiln_transfer(wave, step, wave->lds, offsets, lanes);
}

KILN_INLINE uint32_t interleaved(uint32_t offset, size_t lane, uint32_t width)
{
    return (offset / SCRATCH_WORD * width + (uint32_t)lane) * SCRATCH_WORD + offset % SCRATCH_WORD;
}

/* For accesses that span words, and so are not contiguous in scratch. */
static void transfer_scattered(struct kiln_wave *wave, const struct kiln_step *step, char *slot,
                               const uint32_t *offsets, uint64_t lanes)
{
    alignas(8) char staging[KILN_LANES][LARGEST_TRANSFER];
    kiln_row places;
    uint32_t size = kiln_type_bytes(step->type);
    for (uint64_t rest = lanes; rest; rest &= rest - 1) {
        unsigned lane = kiln_first_lane(rest);
        places[lane] = lane * LARGEST_TRANSFER;
        for (uint32_t i = 0; i < size; i++)
            staging[lane][i] = slot[interleaved(offsets[lane] + i, lane, wave->width)];
    }
    kiln_transfer(wave, step, (char *)staging, places, lanes);
    for (uint64_t rest = step->transfer == KILN_OP_LOAD ? 0 : lanes; rest; rest &= rest - 1) {
        unsigned lane = kiln_first_lane(rest);
        for (uint32_t i = 0; i < size; i++)
            slot[interleaved(offsets[lane] + i, lane, wave->width)] = staging[lane][i];
    }
}

/* `address` is that of the wave's slot. NULL, with a fault, if the slot is not there. */
static char *scratch_slot(struct kiln_wave *wave, const struct kiln_step *step, uint64_t address, uint64_t lanes)
{
    if (wave->own_scratch)
        return wave->own_scratch;
    address &= KILN_EMU_ADDRESS_MASK;
    uint32_t size = wave->environment->scratch_wave_bytes;
    const struct kiln_emu_mapping *mapping = kiln_view_find(wave->view, address);
    if (mapping && !mapping->read_only && address - mapping->address + size <= mapping->size)
        return (char *)mapping->host + (address - mapping->address);
    kiln_wave_fault_at(wave, step->instruction, kiln_first_lane(lanes),
                       (struct kiln_bad_access){KILN_EMU_BAD_ADDRESS, address, size, step->transfer != KILN_OP_LOAD});
    return NULL;
}

KILN_INLINE uint32_t per_lane(const struct kiln_wave *wave, uint32_t bytes)
{
    return wave->width == 32 ? bytes / 32 : bytes / 64;
}

/* The address of the wave's slot. */
static uint64_t flat_scratch(const struct kiln_wave *wave)
{
    if (wave->generation->flat_scratch == KILN_FLAT_SCRATCH_OFFSET)
        return wave->environment->scratch_base + ((uint64_t)wave->sgprs[KILN_FLAT_SCRATCH + 1] << 8);
    return kiln_sgpr_pair(wave, KILN_FLAT_SCRATCH);
}

static void access_private(struct kiln_wave *wave, const struct kiln_step *step, uint64_t slot_address,
                           uint32_t displacement, uint64_t lanes)
{
    alignas(64) kiln_row offsets, places;
    uint32_t width = wave->width,
             lane_bytes = per_lane(wave, wave->environment->scratch_wave_bytes) & ~(SCRATCH_WORD - 1U);
    if (!lanes || !(lanes = bounded_offsets(wave, step, KILN_MEMORY_PRIVATE, displacement, lane_bytes, lanes, offsets)))
        return;
    char *slot = scratch_slot(wave, step, slot_address, lanes);
    if (!slot)
        return;
    uint32_t size = kiln_type_bytes(step->type);
    uint64_t spanning = 0;
    KILN_EACH_FLAGGED_LANE(spanning, {
        places[lane] = interleaved(offsets[lane], lane, width);
        flag = offsets[lane] % SCRATCH_WORD + size > SCRATCH_WORD;
    });
    if (spanning & lanes)
        transfer_scattered(wave, step, slot, offsets, lanes);
    else
        kiln_transfer(wave, step, slot, places, lanes);
}

static void access_lds(struct kiln_wave *wave, const struct kiln_step *step)
{
    access_local(wave, step, kiln_lds_limit(wave), kiln_active_lanes(wave));
}

static void access_global(struct kiln_wave *wave, const struct kiln_step *step)
{
    const struct kiln_operand *base = &step->instruction->resource;
    const uint32_t *low = kiln_source_row(wave, step, 0);
    uint64_t displacement = (uint64_t)step->offset + (base->kind ? kiln_sgpr_pair(wave, base->number) : 0);
    access_mapped(wave, step, low, base->kind ? zeros : low + KILN_ROW_STRIDE, displacement, kiln_active_lanes(wave));
}

static void access_scratch(struct kiln_wave *wave, const struct kiln_step *step)
{
    const struct kiln_operand *base = &step->instruction->resource;
    access_private(wave, step, flat_scratch(wave), base->kind ? wave->sgprs[base->number] : 0, kiln_active_lanes(wave));
}

static void access_flat(struct kiln_wave *wave, const struct kiln_step *step)
{
    const uint32_t *low = kiln_source_row(wave, step, 0), *high = low + KILN_ROW_STRIDE;
    uint32_t shared_aperture = (uint32_t)(wave->environment->shared_aperture >> 32);
    uint32_t private_aperture = (uint32_t)(wave->environment->private_aperture >> 32);
    uint64_t shared = 0, private = 0;
    KILN_EACH_FLAGGED_LANE(shared, flag = high[lane] == shared_aperture);
    KILN_EACH_FLAGGED_LANE(private, flag = high[lane] == private_aperture);
    if (shared)
        access_local(wave, step, wave->lds_bytes, kiln_active_lanes(wave) & shared);
    access_private(wave, step, flat_scratch(wave), 0, kiln_active_lanes(wave) & private & ~shared);
    access_mapped(wave, step, low, high, (uint64_t)step->offset, kiln_active_lanes(wave) & ~shared & ~private);
}

static void access_records(struct kiln_wave *wave, const struct kiln_step *step, struct kiln_buffer_descriptor buffer)
{
    const struct kiln_instruction *instruction = step->instruction;
    const uint32_t *address = kiln_source_row(wave, step, 0);
    const uint32_t *indices = instruction->idxen ? address : zeros;
    const uint32_t *offsets = instruction->offen ? address + (instruction->idxen ? KILN_ROW_STRIDE : 0) : zeros;
    uint32_t size = kiln_type_bytes(step->type), scalar_offset = kiln_scalar_offset(wave, instruction);
    enum kiln_range_check check = buffer.check;
    if (check == KILN_CHECK_EITHER)
        check = buffer.stride && (instruction->idxen || buffer.adds_lane) ? KILN_CHECK_INDEX : KILN_CHECK_BYTES;
    /* What the index, the end within its record and the end within the buffer must not pass. */
    uint64_t index_limit =
        check == KILN_CHECK_INDEX_AND_STRIDE || check == KILN_CHECK_INDEX ? buffer.records : UINT64_MAX;
    uint64_t record_limit = check == KILN_CHECK_INDEX_AND_STRIDE ? buffer.stride : UINT64_MAX;
    uint64_t buffer_limit = check == KILN_CHECK_BYTES || !buffer.records ? buffer.records : UINT64_MAX;

    alignas(64) kiln_row low, high;
    uint64_t in_range = 0, lanes = kiln_active_lanes(wave);
    KILN_EACH_FLAGGED_LANE(in_range, {
        uint32_t index = indices[lane] + (buffer.adds_lane ? (uint32_t)lane : 0);
        uint64_t within = offsets[lane] + (uint32_t)step->offset;
        uint64_t offset = (uint64_t)index * buffer.stride + within + scalar_offset;
        low[lane] = (uint32_t)offset;
        high[lane] = (uint32_t)(offset >> 32);
        flag = (index < index_limit) & (within + size <= record_limit) & (offset + size <= buffer_limit);
    });
    access_mapped(wave, step, low, high, buffer.address, lanes & in_range);
    access_nothing(wave, step, lanes & ~in_range); /* past the buffer's last record */
}

void kiln_access_buffer(struct kiln_wave *wave, const struct kiln_step *step)
{
    const struct kiln_instruction *instruction = step->instruction;
    uint64_t slot;
    if (kiln_scratch_decode(wave->generation->descriptors, &wave->sgprs[instruction->resource.number], &slot) &&
        !instruction->idxen) {
        /* The scalar offset is a stack pointer, for the whole wave. */
        access_private(wave, step, slot, per_lane(wave, kiln_scalar_offset(wave, instruction)),
                       kiln_active_lanes(wave));
        return;
    }
    struct kiln_buffer_descriptor buffer = kiln_buffer_of(wave, instruction);
    if (!buffer.interleaved)
        access_records(wave, step, buffer);
    else
        kiln_wave_fault(wave, instruction, kiln_first_lane(kiln_exec(wave)), KILN_EMU_BAD_INSTRUCTION,
                        "used a swizzled buffer that is not scratch, which the emulator does not implement");
}

#define STEP(name, as_one, by_waves)                                                                                   \
    static void run_##name(struct kiln_wave *team, const struct kiln_step *step)                                       \
    {                                                                                                                  \
        if (as_one(team, step))                                                                                        \
            return;                                                                                                    \
        KILN_EACH_WAVE (wave, team)                                                                                    \
            by_waves(wave, step);                                                                                      \
    }
STEP(ACCESS_GLOBAL, kiln_access_global_as_one, access_global)
STEP(ACCESS_FLAT, kiln_access_flat_as_one, access_flat)
STEP(ACCESS_LDS, kiln_access_lds_as_one, access_lds)
KILN_STEP_BY_WAVES(ACCESS_SCRATCH, access_scratch)
KILN_STEP_BY_WAVES(ACCESS_BUFFER, kiln_access_buffer)

kiln_step_function *kiln_memory_step(enum kiln_operation operation)
{
    switch (operation) {
        KILN_STEP_CASE(ACCESS_GLOBAL, )
        KILN_STEP_CASE(ACCESS_FLAT, )
        KILN_STEP_CASE(ACCESS_SCRATCH, )
        KILN_STEP_CASE(ACCESS_BUFFER, )
        KILN_STEP_CASE(ACCESS_LDS, )
    default:
        return NULL;
    }
}
