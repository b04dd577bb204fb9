/* The firmware's part: from an AQL packet and a kernel descriptor to a dispatch's registers. */
#include <inttypes.h>
#include <string.h>

#include "amdgpu/aql.h"
#include "emulator/device.h"

/* The fields that a kernel descriptor and an amd_kernel_code_t have in the same places. */
struct descriptor {
    uint8_t before_entry[16];
    uint64_t entry_offset;
    uint8_t before_registers[24];
    uint32_t rsrc1, rsrc2;
    uint16_t properties;
    uint8_t rest[6];
};
_Static_assert(sizeof(struct descriptor) == 64, "the hardware's layout");

enum { SCRATCH_WAVE_GRANULE = 1024 };

/* Swizzled, with the lane added to the index, and based at 0: the start of whatever scratch the wave was given. */
static const uint32_t supplied_scratch_descriptor[4] = {0, KILN_SIGN_BIT, UINT32_MAX, 0x00e00000};

static bool read_memory(struct kiln_emu *emu, uint64_t address, void *out, size_t size, const char *what,
                        struct kiln_emu_fault *fault)
{
    const void *host = kiln_emu_translate(emu, address, size);
    if (host) {
        memcpy(out, host, size);
        return true;
    }
    kiln_fault(fault, KILN_EMU_BAD_ADDRESS, "has its %s at 0x%" PRIx64 ", outside every allocation", what, address);
    fault->address = address & KILN_EMU_ADDRESS_MASK;
    fault->nearest = kiln_space_nearest(&emu->space, fault->address);
    return false;
}

static void fill_user_sgprs(uint32_t *sgprs, unsigned properties, const struct kiln_emu_launch *launch,
                            const struct kiln_aql_dispatch *packet, const uint32_t scratch_descriptor[4])
{
    uint64_t scratch_base = kiln_join(scratch_descriptor[0], scratch_descriptor[1] & 0xffff);
    uint32_t scratch_bytes = KILN_ROUND_UP(packet->scratch_bytes, 4);
    /* In the order of the properties' bits. */
    const struct {
        const void *value;
        size_t count;
    } offers[] = {{scratch_descriptor, 4},   {&launch->packet, 2}, {&launch->queue, 2}, {&packet->arguments, 2},
                  {&launch->dispatch_id, 2}, {&scratch_base, 2},   {&scratch_bytes, 1}};
    for (unsigned i = 0; i < KILN_COUNT(offers); i++) {
        if (properties >> i & 1) {
            memcpy(sgprs, offers[i].value, offers[i].count * sizeof *sgprs);
            sgprs += offers[i].count;
        }
    }
}

bool kiln_emu_launch(struct kiln_emu *emu, const struct kiln_emu_launch *launch, struct kiln_emu_fault *out_fault)
{
    struct kiln_aql_dispatch packet;
    struct descriptor descriptor;
    if (!read_memory(emu, launch->packet, &packet, sizeof packet, "dispatch packet", out_fault) ||
        !read_memory(emu, packet.descriptor, &descriptor, sizeof descriptor, "descriptor", out_fault))
        return false;

    struct kiln_emu_dispatch dispatch = {.entry = packet.descriptor + descriptor.entry_offset,
                                         .rsrc1 = descriptor.rsrc1,
                                         .rsrc2 = descriptor.rsrc2,
                                         .lds_bytes = packet.lds_bytes,
                                         .environment = launch->environment};
    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t divisor = KILN_MAX(packet.group[axis], 1U);
        dispatch.group_size[axis] = packet.group[axis];
        dispatch.last_size[axis] = packet.grid[axis] % divisor;
        dispatch.group_count[axis] = packet.grid[axis] / divisor + (dispatch.last_size[axis] != 0);
    }
    bool supplies_scratch = launch->environment.scratch_slots == 0;
    if (supplies_scratch) {
        uint64_t wave_bytes = KILN_ROUND_UP((uint64_t)packet.scratch_bytes * KILN_LANES, SCRATCH_WAVE_GRANULE);
        dispatch.environment.scratch_wave_bytes = (uint32_t)KILN_MIN(wave_bytes, UINT32_MAX);
    }
    fill_user_sgprs(dispatch.user_sgprs, descriptor.properties, launch, &packet,
                    supplies_scratch ? supplied_scratch_descriptor : launch->scratch_descriptor);
    return kiln_emu_run(emu, &dispatch, supplies_scratch, out_fault);
}
