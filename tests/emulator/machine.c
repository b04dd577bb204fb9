#include "tests/emulator/machine.h"

#include <stdlib.h>

#include "base/text.h"
#include "emulator/device.h"
#include "emulator/isa/layout.h"

enum {
    SIXTEEN_VGPRS = 3,
    KEEP_DENORMALS = 0xf0 << 12,
    DX10_CLAMP = 1 << 21,
    IEEE_MODE = 1 << 23,

    SIXTEEN_USER_SGPRS = 16 << 1,
    GROUP_IDS = 7 << 7,
    ITEM_IDS = 2 << 11,
};

void machine_require_assembler(void)
{
    if (strstr(TEST_MC TEST_OBJCOPY, "NOTFOUND"))
        test_skip("llvm-mc-22 and llvm-objcopy");
}

static char *assemble(const struct kiln_target *target, unsigned wave_size, const char *source, size_t *out_size)
{
    char *whole = kiln_format("%s\ns_endpgm\n", source);
    const char *features = test_format("-mattr=+wavefrontsize%u%s", wave_size,
                                       kiln_layout_of(target->generation)->has_true16 ? ",+real-true16" : "");
    const char *object = test_path("program.o"), *binary = test_path("program.bin");
    test_expect_exit(0, test_run(TEST_MC, "-triple=amdgcn-amd-amdhsa", "-mcpu", target->name, features, "-filetype=obj",
                                 "-o", object, test_write("program.s", whole)));
    test_expect_exit(0, test_run(TEST_OBJCOPY, "-O", "binary", "--only-section=.text", object, binary));
    free(whole);
    const char *code = test_read(binary, out_size);
    return memcpy(malloc(*out_size), code, *out_size);
}

struct machine machine_open_sized(const char *name, unsigned wave_size, const char *source)
{
    const struct kiln_target *target = kiln_target_find(name);
    size_t size;
    struct machine machine = {
        .emu = kiln_emu_create(target),
        .data = calloc(DATA_WORDS, sizeof(uint32_t)),
        .code = assemble(target, wave_size, source, &size),
        .dispatch = {.entry = CODE_ADDRESS,
                     .rsrc1 = SIXTEEN_VGPRS | KEEP_DENORMALS | DX10_CLAMP | IEEE_MODE,
                     .rsrc2 = SIXTEEN_USER_SGPRS | GROUP_IDS | ITEM_IDS,
                     .user_sgprs = {(uint32_t)DATA_ADDRESS, DATA_ADDRESS >> 32},
                     .lds_bytes = 4096,
                     .group_size = {wave_size, 1, 1},
                     .group_count = {1, 1, 1},
                     .is_wave32 = wave_size == 32},
    };
    const struct kiln_emu_mapping code = {CODE_ADDRESS, size, machine.code, true, "the code", NULL};
    const struct kiln_emu_mapping data = {DATA_ADDRESS, DATA_WORDS * sizeof(uint32_t), machine.data, false, "the data",
                                          NULL};
    ck_assert(kiln_emu_map(machine.emu, &code) && kiln_emu_map(machine.emu, &data));
    return machine;
}

struct machine machine_open_as(const char *target, const char *source)
{
    return machine_open_sized(target, kiln_target_find(target)->generation->wave_size, source);
}

struct machine machine_open(const char *source)
{
    return machine_open_as("gfx906", source);
}

void machine_close(struct machine *machine)
{
    kiln_emu_destroy(machine->emu);
    free(machine->data);
    free(machine->code);
}

void machine_fuse_at_once(struct machine *machine)
{
    struct kiln_emu *emu = machine->emu;
    kiln_emu_invalidate_code(emu);
    emu->code = kiln_code_create(emu->target, emu->find_vector_step);
    emu->code->runs_before_fusing = kiln_host_can_fuse();
}

void machine_use_portable_steps(struct machine *machine)
{
    machine->emu->find_vector_step = kiln_vector_step_portable;
    kiln_emu_invalidate_code(machine->emu);
}

static struct kiln_reason describe(const struct machine *machine)
{
    struct kiln_reason reason;
    kiln_emu_fault_describe(&machine->fault, "sample", &reason);
    return reason;
}

void machine_run(struct machine *machine)
{
    if (!kiln_emu_dispatch(machine->emu, &machine->dispatch, &machine->fault))
        ck_abort_msg("%s", describe(machine).text);
}

struct kiln_reason machine_run_to_fault(struct machine *machine, enum kiln_emu_fault_kind kind)
{
    ck_assert(!kiln_emu_dispatch(machine->emu, &machine->dispatch, &machine->fault));
    ck_assert_msg(machine->fault.kind == kind, "%s", describe(machine).text);
    return describe(machine);
}
