/* Kernels that go wrong: each is stopped and named, and the emulator carries on. */
#include <stdio.h>

#include "tests/emulator/machine.h"

START_TEST(an_overrun_names_work_item_instruction_and_buffer)
{
    struct machine machine = machine_open("v_lshl_add_u32 v0, s16, 6, v0\n v_lshlrev_b32 v1, 2, v0\n"
                                          "global_store_dword v1, v0, s[0:1] offset:8");
    machine.dispatch.group_count[0] = DATA_WORDS / 64;
    ck_assert_str_eq(machine_run_to_fault(&machine, KILN_EMU_BAD_ADDRESS).text,
                     "kernel sample: work-item (16382, 0, 0) wrote 4 bytes at 0x80000f000, outside every allocation, "
                     "in `global_store_dword v1, v0, s[0:1] offset:8` at entry+0xc; the address is 0 bytes past the "
                     "end of the data (65536 bytes at 0x7fffff000)");
    machine.dispatch.group_count[0]--;
    machine_run(&machine);
    ck_assert_uint_eq(machine.data[102], 100);
    machine_close(&machine);
}
END_TEST

static const struct {
    const char *source;
    enum kiln_emu_fault_kind kind;
    const char *report;
} mistakes[] = {
    {"global_load_dword v0, v0, s[0:1] offset:-4", KILN_EMU_BAD_ADDRESS, "4 bytes before the start of the data"},
    {"v_mov_b32 v0, 0xfffe\n global_load_dword v0, v0, s[0:1]", KILN_EMU_BAD_ADDRESS, "65534 bytes into the data"},
    {"v_mov_b32 v0, 0\n flat_load_ubyte v0, v[0:1]", KILN_EMU_BAD_ADDRESS, "read 1 byte at 0x0,"},
    {"s_load_dword s4, s[2:3], 8", KILN_EMU_BAD_ADDRESS, "at 0x8, outside every allocation, in `s_load_dword"},
    {"s_setpc_b64 s[2:3]", KILN_EMU_BAD_ADDRESS, "jumped to 0x0"},
    {"s_getpc_b64 s[2:3]\n global_store_byte v1, v0, s[2:3]", KILN_EMU_READ_ONLY, "4 bytes into the code"},
    {"global_atomic_add v0, v0, s[0:1]", KILN_EMU_MISALIGNED, "work-item (1, 0, 0)"},
    {"ds_write_b32 v0, v0 offset:4090", KILN_EMU_BAD_LDS_ADDRESS, "(3, 0, 0) wrote 4 bytes at 0xffd, outside its 4096"},
    {"scratch_load_dword v0, v0, off", KILN_EMU_SCRATCH_OVERFLOW, "outside its 0 bytes of private memory"},
    {"s_nop 0\n .long 0xffffffff, 1", KILN_EMU_BAD_INSTRUCTION, "instruction (0xffffffff 0x00000001) at entry+0x4"},
    {"s_sendmsg sendmsg(MSG_INTERRUPT)\n s_sendmsghalt 0", KILN_EMU_TRAP, "`s_sendmsghalt sendmsg(0, 0, 0)`"},
    {"s_mov_b64 exec, 16\n s_trap 2", KILN_EMU_TRAP, "work-item (4, 0, 0) trapped, in `s_trap 2`"},
};

START_TEST(a_mistake_is_reported_and_nothing_after_it_is_stored)
{
    char source[256];
    snprintf(source, sizeof source, "%s\n v_mov_b32 v1, 64\n global_store_dword v1, v1, s[0:1]", mistakes[_i].source);
    struct machine machine = machine_open(source);
    struct kiln_reason report = machine_run_to_fault(&machine, mistakes[_i].kind);
    ck_assert_contains(report.text, mistakes[_i].report);
    ck_assert_uint_eq(machine.data[16], 0);
    machine_close(&machine);
}
END_TEST

START_TEST(gfx900_lacks_what_gfx906_added)
{
    struct machine machine = machine_open_as("gfx900", ".long 0x76000000"); /* v_fmac_f32 */
    machine_run_to_fault(&machine, KILN_EMU_BAD_INSTRUCTION);
    machine_close(&machine);
}
END_TEST

START_TEST(m0_bounds_local_memory_on_gfx8)
{
    struct machine machine = machine_open_as("gfx803", "s_mov_b32 m0, 64\n ds_write_b32 v0, v0");
    struct kiln_reason report = machine_run_to_fault(&machine, KILN_EMU_BAD_LDS_ADDRESS);
    ck_assert_contains(report.text, "work-item (61, 0, 0)");
    machine_close(&machine);
}
END_TEST

#define SECOND_WAVE_TO(label) "v_cmp_lt_u32 vcc, 63, v0\n s_cbranch_vccnz " label "\n"

START_TEST(a_barrier_that_a_wave_skips_is_a_fault_only_if_asked)
{
    struct machine machine = machine_open(SECOND_WAVE_TO("end") "s_barrier\n end:");
    machine.dispatch.group_size[0] = 128;
    machine_run(&machine);
    machine.dispatch.environment.strict_barriers = true;
    struct kiln_reason report = machine_run_to_fault(&machine, KILN_EMU_STUCK_BARRIER);
    ck_assert_contains(report.text,
                       "have ended without reaching it (undefined, though a GPU lets it pass), in `s_barrier`");
    machine_close(&machine);
}
END_TEST

START_TEST(a_barrier_behind_an_endless_wait_is_a_fault)
{
    struct machine machine =
        machine_open(SECOND_WAVE_TO("wait") "s_barrier\n s_endpgm\n"
                                            "wait: global_load_dword v2, v1, s[0:1] glc\n v_cmp_eq_u32 vcc, 0, v2\n"
                                            "s_cbranch_vccnz wait");
    machine.dispatch.group_size[0] = 128;
    struct kiln_reason report = machine_run_to_fault(&machine, KILN_EMU_STUCK_BARRIER);
    ck_assert_contains(report.text, "endless loop");
    machine_close(&machine);
}
END_TEST

START_TEST(impossible_dispatches_are_refused)
{
    struct machine machine = machine_open("");
    struct kiln_emu_dispatch wrong[6];
    for (size_t i = 0; i < KILN_COUNT(wrong); i++)
        wrong[i] = machine.dispatch;
    wrong[0].group_size[1] = 17;
    wrong[1].group_size[2] = 0;
    wrong[2].lds_bytes = 65537;
    wrong[3].rsrc2 |= 17 << 1;
    wrong[4].rsrc2 |= 1;
    wrong[4].environment.scratch_wave_bytes = 1024;
    wrong[5].is_wave32 = true;
    for (size_t i = 0; i < KILN_COUNT(wrong); i++) {
        machine.dispatch = wrong[i];
        machine_run_to_fault(&machine, KILN_EMU_BAD_DISPATCH);
    }
    machine_close(&machine);
}
END_TEST

TCase *fault_tests(void)
{
    TCase *tests = tcase_create("faults");
    tcase_add_test(tests, an_overrun_names_work_item_instruction_and_buffer);
    tcase_add_loop_test(tests, a_mistake_is_reported_and_nothing_after_it_is_stored, 0, KILN_COUNT(mistakes));
    tcase_add_test(tests, gfx900_lacks_what_gfx906_added);
    tcase_add_test(tests, m0_bounds_local_memory_on_gfx8);
    tcase_add_test(tests, a_barrier_that_a_wave_skips_is_a_fault_only_if_asked);
    tcase_add_test(tests, a_barrier_behind_an_endless_wait_is_a_fault);
    tcase_add_test(tests, impossible_dispatches_are_refused);
    return tests;
}
