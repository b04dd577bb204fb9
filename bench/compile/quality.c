#include "bench/compile/quality.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "amdgpu/object/elf.h"
#include "amdgpu/object/occupancy.h"
#include "bench/compile/contenders.h"
#include "os/path.h"

struct tally {
    const char *peer;
    size_t programs, kernels, lower_occupancy, more_spills;
    uint64_t bytes, peers_bytes;
};

/* With the functions that kernels call. */
static uint64_t instruction_bytes(const struct kiln_code_object *object)
{
    struct kiln_elf elf;
    kiln_elf_open(object->elf, &elf, NULL);
    for (size_t i = 0; i < elf.header.section_count; i++)
        if (strcmp(kiln_elf_section_name(&elf, kiln_elf_section_at(&elf, i)), ".text") == 0)
            return kiln_elf_section_at(&elf, i).size;
    return 0;
}

static void compare_kernels(struct tally *tally, const char *path, const struct kiln_target *target,
                            const struct kiln_kernel_info *ours, const struct kiln_kernel_info *theirs)
{
    uint32_t waves = kiln_occupancy_of(target, ours).waves, their_waves = kiln_occupancy_of(target, theirs).waves;
    uint32_t spills = ours->vgpr_spills + ours->sgpr_spills, their_spills = theirs->vgpr_spills + theirs->sgpr_spills;
    tally->kernels++;
    tally->lower_occupancy += waves < their_waves;
    tally->more_spills += spills > their_spills;
    if (waves < their_waves || spills > their_spills)
        printf("  %s of %s: %u waves and %u spills; %s, %u and %u\n", ours->name, kiln_path_name(path), waves, spills,
               tally->peer, their_waves, their_spills);
}

static void compare(struct tally *tally, const char *path, const struct kiln_text *binary,
                    const struct kiln_text *peers)
{
    struct kiln_code_object *ours = kiln_code_object_read(kiln_text_span(binary), NULL);
    struct kiln_code_object *theirs = kiln_code_object_read(kiln_text_span(peers), NULL);
    if (ours && theirs) {
        tally->programs++;
        tally->bytes += instruction_bytes(ours);
        tally->peers_bytes += instruction_bytes(theirs);
        for (size_t i = 0; i < ours->kernel_count; i++)
            for (size_t j = 0; j < theirs->kernel_count; j++)
                if (strcmp(ours->kernels[i].name, theirs->kernels[j].name) == 0)
                    compare_kernels(tally, path, ours->target.target, &ours->kernels[i], &theirs->kernels[j]);
    }
    kiln_code_object_free(ours);
    kiln_code_object_free(theirs);
}

static void print(const char *what, const char *which, const struct tally *tally)
{
    if (tally->programs)
        printf("%-10s %-15s %zu programs beside %s: of %zu kernels, %zu lose occupancy and %zu gain spills; code size "
               "%+.2f%% (goal: 0, 0, 1%%)\n",
               what, which, tally->programs, tally->peer, tally->kernels, tally->lower_occupancy, tally->more_spills,
               100 * ((double)tally->bytes / (double)tally->peers_bytes - 1));
    fflush(stdout);
}

/* Kiln's repairs change code too, so what division does is also shown by itself. */
bool compare_code(const char *what, const struct corpus_program *programs, size_t count)
{
    struct tally all = {.peer = "the driver"}, divided = {.peer = "a whole build"};
    bool is_complete = true;
    for (const struct corpus_program *program = programs; program < programs + count; program++) {
        struct kiln_build_result ours, whole = {0};
        struct kiln_text drivers;
        is_complete &= !isnan(build_with_result(program, NULL, &ours));
        if (build_by_driver(program, &drivers))
            compare(&all, program->path, &ours.binary, &drivers);
        if (ours.parts.count && !isnan(build_with_result(program, "-kiln-undivided", &whole)))
            compare(&divided, program->path, &ours.binary, &whole.binary);
        kiln_text_finish(&drivers);
        kiln_build_result_finish(&whole);
        kiln_build_result_finish(&ours);
    }
    print(what, "code", &all);
    print(what, "divided code", &divided);
    return is_complete && all.programs;
}
