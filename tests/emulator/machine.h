/* An emulator with a program and one buffer mapped, for tests that are written in assembly. */
#pragma once

#include "emulator/bits.h"
#include "emulator/emulator.h"
#include "tests/support/support.h"

#define CODE_ADDRESS UINT64_C(0x10000)
#define DATA_ADDRESS UINT64_C(0x7fffff000) /* straddles a multiple of 4 GiB */
enum { DATA_WORDS = 1 << 14 };

struct machine {
    struct kiln_emu *emu;
    uint32_t *data; /* DATA_WORDS zeros at first */
    char *code;
    /* One wave with denormals kept and 4 KiB of LDS. s[0:1] is DATA_ADDRESS, s16 to s18 the group, v0 to v2 the item.
     */
    struct kiln_emu_dispatch dispatch;
    struct kiln_emu_fault fault;
};

/* Call from test_suite(). */
void machine_require_assembler(void);

/* llvm-mc assembles `source`, and S_ENDPGM follows it. */
struct machine machine_open_sized(const char *target, unsigned wave_size, const char *source);
struct machine machine_open_as(const char *target, const char *source);
struct machine machine_open(const char *source);
void machine_close(struct machine *machine);
void machine_fuse_at_once(struct machine *machine);
void machine_use_portable_steps(struct machine *machine);

/* The test fails if the dispatch does. */
void machine_run(struct machine *machine);
/* The test fails unless the dispatch does, in that way. Gives the report on it. */
struct kiln_reason machine_run_to_fault(struct machine *machine, enum kiln_emu_fault_kind kind);

/* Cases that files other than a program's main one supply. */
TCase *arithmetic_tests(void);
TCase *lane_tests(void);
TCase *image_tests(void);
TCase *sharing_tests(void);
TCase *fault_tests(void);
TCase *team_tests(void);
