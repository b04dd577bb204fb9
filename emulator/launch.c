/* The firmware's part: from an AQL packet and a kernel descriptor to a dispatch's registers. */
#include <inttypes.h>
#include <string.h>

#include "amdgpu/descriptors/aql.h"
#include "amdgpu/descriptors/codec.h"
#include "emulator/device.h"

enum { SCRATCH_WAVE_GRANULE = 1024, PRELOAD_PROLOGUE_BYTES = 256 };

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

/* Arguments follow the `used` user SGPRs, and the wave skips the code that would have loaded them. */
static bool preload(struct kiln_emu *emu, uint32_t request, uint64_t arguments, uint32_t used,
                    struct kiln_emu_dispatch *dispatch, struct kiln_emu_fault *fault)
{
    uint32_t count = kiln_bits(request, KILN_PRELOAD_WORDS);
    if (!count || !emu->target->generation->preloads_arguments)
        return true;
    if (used + count > KILN_MAX_USER_SGPRS)
        return kiln_fault(fault, KILN_EMU_BAD_DISPATCH, "asks for more preloaded arguments than there are user SGPRs");
    dispatch->entry += PRELOAD_PROLOGUE_BYTES;
    return read_memory(emu, arguments + sizeof(uint32_t) * kiln_bits(request, KILN_PRELOAD_FIRST_WORD),
                       dispatch->user_sgprs + used, count * sizeof(uint32_t), "arguments", fault);
}

/* What a kernel's prologue makes FLAT_SCRATCH from. */
static uint64_t flat_scratch_input(const struct kiln_emu *emu, const struct kiln_emu_launch *launch,
                                   const struct kiln_user_inputs *inputs)
{
    uint64_t address = kiln_join(inputs->scratch_resource[0], inputs->scratch_resource[1] & 0xffff);
    if (emu->target->generation->flat_scratch != KILN_FLAT_SCRATCH_OFFSET)
        return address;
    return kiln_join((uint32_t)(address - launch->environment.scratch_base), inputs->scratch_bytes);
}

bool kiln_emu_launch(struct kiln_emu *emu, const struct kiln_emu_launch *launch, struct kiln_emu_fault *out_fault)
{
    struct kiln_aql_dispatch packet;
    struct kiln_kernel_descriptor descriptor;
    if (!read_memory(emu, launch->packet, &packet, sizeof packet, "dispatch packet", out_fault) ||
        !read_memory(emu, packet.descriptor, &descriptor, sizeof descriptor, "descriptor", out_fault))
        return false;

    struct kiln_emu_dispatch dispatch = {.entry = packet.descriptor + descriptor.entry_offset,
                                         .rsrc1 = descriptor.rsrc1,
                                         .rsrc2 = descriptor.rsrc2,
                                         .rsrc3 = descriptor.rsrc3,
                                         .is_wave32 = kiln_kernel_wave_size(&descriptor) == 32,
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
        uint64_t wave_bytes =
            KILN_ROUND_UP((uint64_t)packet.scratch_bytes * kiln_dispatch_width(&dispatch), SCRATCH_WAVE_GRANULE);
        dispatch.environment.scratch_wave_bytes = (uint32_t)KILN_MIN(wave_bytes, UINT32_MAX);
    }
    struct kiln_user_inputs inputs = {.packet = launch->packet,
                                      .queue = launch->queue,
                                      .arguments = packet.arguments,
                                      .dispatch_id = launch->dispatch_id,
                                      .scratch_bytes = KILN_ROUND_UP(packet.scratch_bytes, 4)};
    if (supplies_scratch) /* at the start of whatever scratch the wave was given */
        kiln_scratch_encode(emu->target->generation->descriptors, 0, kiln_dispatch_width(&dispatch),
                            inputs.scratch_resource);
    else
        memcpy(inputs.scratch_resource, launch->scratch_descriptor, sizeof inputs.scratch_resource);
    inputs.flat_scratch = flat_scratch_input(emu, launch, &inputs);
    uint32_t used = kiln_user_sgprs_fill(&descriptor, &inputs, dispatch.user_sgprs);
    return preload(emu, descriptor.preload, packet.arguments, used, &dispatch, out_fault) &&
           kiln_emu_run(emu, &dispatch, supplies_scratch, out_fault);
}
