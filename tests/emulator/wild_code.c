#include "tests/emulator/wild_code.h"

#include <string.h>

#include "emulator/device.h"
#include "emulator/group.h"

enum { MEMORY_BYTES = 4096, GUARD_BYTES = 256, CODE_ADDRESS = 1 << 20, ROUNDS = 4 };

/* Takes the place of a worker's loop, which would wait for an endless kernel to end. */
static void run_briefly(struct kiln_emu *emu, struct kiln_emu_job *job)
{
    static struct kiln_group *group;
    if (!group)
        group = kiln_group_create();
    struct kiln_worker worker = {.view.space = &emu->space, .job = job};
    job->code = kiln_code_create(emu->target, emu->find_vector_step);
    job->code->runs_before_fusing = kiln_host_can_fuse();
    kiln_group_furnish(group, &worker);
    kiln_group_start(group, job, 0);
    for (int round = 0; round < ROUNDS && kiln_group_advance(group, &worker) == KILN_GROUP_BUSY;)
        round++;
    kiln_view_clear(&worker.view);
    kiln_code_release(job->code);
}

const struct kiln_target *wild_target(const uint8_t *bytes)
{
    return &kiln_targets[bytes[3] % kiln_target_count];
}

unsigned wild_wave_size(const uint8_t *bytes)
{
    return bytes[2] & 2 ? 64 : wild_target(bytes)->generation->wave_size;
}

bool run_wild_code(const uint8_t *bytes, size_t size)
{
    static const char untouched[GUARD_BYTES];
    static alignas(8) char memory[GUARD_BYTES + MEMORY_BYTES + GUARD_BYTES];
    if (size <= WILD_REGISTER_BYTES)
        return true;
    const struct kiln_target *target = wild_target(bytes);
    struct kiln_emu *emu = kiln_emu_create(target);
    kiln_emu_map(emu, &(struct kiln_emu_mapping){.size = MEMORY_BYTES, .host = memory + GUARD_BYTES});
    kiln_emu_map(emu, &(struct kiln_emu_mapping){.address = CODE_ADDRESS,
                                                 .size = size - WILD_REGISTER_BYTES,
                                                 .host = (void *)(bytes + WILD_REGISTER_BYTES),
                                                 .read_only = true});
    struct kiln_emu_job job = {.dispatch = {.entry = CODE_ADDRESS,
                                            .rsrc1 = (uint32_t)bytes[0] << 12 | (uint32_t)bytes[1] << 20,
                                            .rsrc2 = 16 << 1,
                                            .lds_bytes = 512,
                                            .group_size = {100, 1, 1},
                                            .group_count = {1, 1, 1},
                                            .is_wave32 = wild_wave_size(bytes) == 32,
                                            .environment = {.shared_aperture = UINT64_C(1) << 32,
                                                            .private_aperture = UINT64_C(2) << 32,
                                                            .scratch_wave_bytes = 2048}},
                               .supplies_scratch = bytes[2] & 1,
                               .generation = target->generation,
                               .waves_per_group = 128 / wild_wave_size(bytes)};
    memcpy(job.dispatch.user_sgprs, bytes, WILD_REGISTER_BYTES);
    run_briefly(emu, &job);
    kiln_emu_destroy(emu);
    return memcmp(memory, untouched, GUARD_BYTES) == 0 &&
           memcmp(memory + GUARD_BYTES + MEMORY_BYTES, untouched, GUARD_BYTES) == 0;
}
