/* The descriptor and the initial registers are those of "Kernel Descriptor" in LLVM's AMDGPU user guide. */
#include "backends/pal/dispatch.h"

#include <string.h>

#include "backends/driver/launch.h"

struct descriptor {
    uint32_t lds_bytes, scratch_bytes, kernarg_bytes, reserved_0;
    int64_t entry_offset;
    uint32_t reserved_1[5], rsrc3, rsrc1, rsrc2;
    uint16_t properties, reserved_2[3];
};

/* In the order of their bits in `properties`, which is also their order in the registers. */
enum user_input { SCRATCH_RESOURCE, PACKET, QUEUE, ARGUMENTS, DISPATCH_ID, FLAT_SCRATCH, SCRATCH_SIZE, INPUT_COUNT };
static const uint32_t input_words[INPUT_COUNT] = {4, 2, 2, 2, 2, 2, 1};

enum {
    WAVE_SIZE = 64,
    MAX_USER_SGPRS = 16,
    RSRC2_USES_SCRATCH = 1 << 0,
    RSRC2_LDS_SHIFT = 15,
    RSRC2_LDS_MASK = 0x1ff << RSRC2_LDS_SHIFT,
    LDS_GRANULE = 512,
    SCRATCH_BUDGET = 256 << 20, /* past this, fewer wavefronts run at once */
};

static struct descriptor descriptor_of(const struct kiln_kernel_info *kernel)
{
    struct descriptor descriptor;
    _Static_assert(sizeof descriptor == sizeof kernel->descriptor, "a descriptor has 64 bytes");
    memcpy(&descriptor, kernel->descriptor, sizeof descriptor);
    return descriptor;
}

bool kiln_pal_check_descriptor(const struct kiln_kernel_info *kernel, struct kiln_reason *reason)
{
    struct descriptor descriptor = descriptor_of(kernel);
    uint32_t wanted = 0, declared = descriptor.rsrc2 >> 1 & 31;
    for (unsigned input = 0; input < INPUT_COUNT; input++)
        if (descriptor.properties >> input & 1)
            wanted += input_words[input];
    if (declared < wanted || declared > MAX_USER_SGPRS)
        return kiln_refuse(reason, "%s asks for %u user SGPRs but declares %u", kernel->name, wanted, declared);
    if ((kernel->descriptor_address + (uint64_t)descriptor.entry_offset) % 256)
        return kiln_refuse(reason, "the code of %s is not aligned to 256 bytes", kernel->name);
    return true;
}

struct kiln_pal_scratch kiln_pal_plan_scratch(const struct kiln_launch *launch, uint32_t compute_units,
                                              uint32_t shader_engines)
{
    if (!(descriptor_of(launch->kernel).rsrc2 & RSRC2_USES_SCRATCH))
        return (struct kiln_pal_scratch){0};
    uint32_t wave_bytes = kiln_launch_scratch_per_wave(launch);

    uint32_t limit = KILN_MIN(compute_units * KILN_SCRATCH_WAVES_PER_UNIT, SCRATCH_BUDGET / wave_bytes);
    uint32_t waves = kiln_launch_waves(launch, limit);

    /* The slots are shared out evenly among the engines, and one with too few for a whole group would hang. */
    uint32_t round = kiln_launch_waves_per_group(launch) * shader_engines;
    return (struct kiln_pal_scratch){.waves = KILN_ROUND_UP(waves, round), .wave_bytes = wave_bytes};
}

static void write_user_sgprs(struct kiln_pm4 *stream, uint16_t properties, uint64_t dispatch_id,
                             struct kiln_pal_scratch scratch, const struct kiln_pal_addresses *addresses)
{
    /* A buffer resource that interleaves the 64 lanes dword by dword, and has no bound. */
    const uint64_t swizzled = UINT64_C(1) << 63, add_lane_index = UINT64_C(1) << 55, lanes_64 = UINT64_C(3) << 53;

    /* Code for gfx9 has registers for all that older code read from the queue, so that pointer stays null. */
    const uint64_t values[INPUT_COUNT][2] = {
        [SCRATCH_RESOURCE] = {addresses->scratch | swizzled, UINT32_MAX | add_lane_index | lanes_64},
        [PACKET] = {addresses->packet},
        [ARGUMENTS] = {addresses->arguments},
        [DISPATCH_ID] = {dispatch_id},
        [FLAT_SCRATCH] = {addresses->scratch},
        [SCRATCH_SIZE] = {scratch.wave_bytes / WAVE_SIZE},
    };
    uint32_t words[MAX_USER_SGPRS], count = 0;
    for (unsigned input = 0; input < INPUT_COUNT; input++) {
        if (properties >> input & 1) {
            memcpy(words + count, values[input], input_words[input] * sizeof *words);
            count += input_words[input];
        }
    }
    if (count)
        kiln_pm4_set_registers(stream, KILN_PM4_USER_DATA_0, words, count);
}

static void write_grid(struct kiln_pm4 *stream, const struct kiln_launch *launch)
{
    uint32_t groups[3], sizes[3];
    bool partial = false;
    for (int axis = 0; axis < 3; axis++) {
        uint32_t full = launch->group[axis], last = (launch->grid[axis] - 1) % full + 1;
        groups[axis] = kiln_launch_groups_along(launch, axis);
        sizes[axis] = full | last << 16;
        partial |= last != full;
    }
    kiln_pm4_set_registers(stream, KILN_PM4_NUM_THREAD_X, sizes, 3);
    kiln_pm4_dispatch(stream, groups, partial);
}

void kiln_pal_write_dispatch(struct kiln_pm4 *stream, const struct kiln_launch *launch, uint64_t dispatch_id,
                             struct kiln_pal_scratch scratch, const struct kiln_pal_addresses *addresses)
{
    struct descriptor descriptor = descriptor_of(launch->kernel);
    uint64_t entry = launch->module->base + launch->kernel->descriptor_address + (uint64_t)descriptor.entry_offset;
    KILN_PM4_SET(stream, KILN_PM4_PGM_LO, (uint32_t)(entry >> 8), (uint32_t)(entry >> 40));

    uint32_t lds = KILN_DIVIDE_UP(launch->lds_bytes, LDS_GRANULE) << RSRC2_LDS_SHIFT;
    KILN_PM4_SET(stream, KILN_PM4_PGM_RSRC1, descriptor.rsrc1, (descriptor.rsrc2 & ~(uint32_t)RSRC2_LDS_MASK) | lds);
    KILN_PM4_SET(stream, KILN_PM4_TMPRING_SIZE, scratch.waves | scratch.wave_bytes / KILN_SCRATCH_GRANULE << 12);

    /*
     * On gfx9, high-priority compute needs "no limit" spelled as all the wavefronts that a shader array can hold,
     * and not as 0. A group that divides evenly among a unit's four SIMDs is spread over them.
     */
    const uint32_t all_waves = 16 * 40, spread_over_simds = 1 << 22;
    KILN_PM4_SET(stream, KILN_PM4_RESOURCE_LIMITS,
                 all_waves | (kiln_launch_waves_per_group(launch) % 4 == 0 ? spread_over_simds : 0));

    write_user_sgprs(stream, descriptor.properties, dispatch_id, scratch, addresses);
    write_grid(stream, launch);
}
