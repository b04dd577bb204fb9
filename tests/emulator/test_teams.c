/* Waves that take their steps together still have their own scalars, masks, paths and faults. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "os/memory.h"
#include "tests/emulator/machine.h"

enum { ITEMS = 600, ROUNDS = 300 }; /* more than one team holds, with a ragged end; and enough for blocks to be fused */

/* v1 is four times the item's number, s4 the number of the wave's first item, and v2 is stored for each. */
static struct machine open_team(int is_wave32, const char *body)
{
    const char *source = test_format("v_lshlrev_b32 v1, 2, v0\n v_readfirstlane_b32 s4, v0\n %s\n"
                                     "global_store_dword v1, v2, s[0:1]",
                                     body);
    struct machine machine = machine_open_sized("gfx1030", is_wave32 ? 32 : 64, source);
    machine.dispatch.group_size[0] = ITEMS;
    for (uint32_t i = ITEMS; i < DATA_WORDS; i++)
        machine.data[i] = i;
    return machine;
}

#define EXPECT_OF_EACH_ITEM(is_wave32, body, expected)                                                                 \
    do {                                                                                                               \
        struct machine machine = open_team(is_wave32, body);                                                           \
        machine_run(&machine);                                                                                         \
        for (uint32_t item = 0, width = (is_wave32) ? 32 : 64; item < ITEMS; item++) {                                 \
            uint32_t first = item - item % width;                                                                      \
            ck_assert_uint_eq(machine.data[item], expected);                                                           \
        }                                                                                                              \
        machine_close(&machine);                                                                                       \
    } while (0)

START_TEST(each_wave_loads_scalars_from_its_own_address)
{
    EXPECT_OF_EACH_ITEM(
        _i,
        "s_andn2_b32 s5, s4, 64\n s_lshl_b32 s5, s5, 2\n s_load_dwordx2 s[6:7], s[0:1], s5 offset:4000\n"
        "v_mov_b32 v2, s7",
        1001 + (first & ~64U));
}
END_TEST

START_TEST(each_wave_has_its_own_base_for_vector_loads)
{
    EXPECT_OF_EACH_ITEM(_i,
                        "s_lshl_b32 s5, s4, 2\n s_add_u32 s5, s5, 4000\n s_add_u32 s6, s0, s5\n s_addc_u32 s7, s1, 0\n"
                        "global_load_dword v2, v1, s[6:7]",
                        1000 + first + item);
}
END_TEST

START_TEST(lanes_are_numbered_within_each_wave)
{
    EXPECT_OF_EACH_ITEM(
        _i, _i ? "v_mbcnt_lo_u32_b32 v2, -1, 0" : "v_mbcnt_lo_u32_b32 v2, -1, 0\n v_mbcnt_hi_u32_b32 v2, -1, v2",
        item - first);
}
END_TEST

/* Each goes round a different number of times, and the loop's two steps are fused on the way. */
START_TEST(waves_part_ways_and_meet_again_at_a_barrier)
{
    EXPECT_OF_EACH_ITEM(
        _i,
        test_format(
            "v_mov_b32 v2, 0\n s_xor_b32 s5, s4, 64\n s_add_u32 s5, s5, %d\n"
            "again: v_add3_u32 v2, v2, v0, s4\n v_add_nc_u32 v2, 1, v2\n s_sub_u32 s5, s5, 1\n s_cbranch_scc0 again\n"
            "s_barrier\n v_add_nc_u32 v2, s4, v2",
            ROUNDS - 1),
        ((first ^ 64) + ROUNDS) * (item + first + 1) + first);
}
END_TEST

/* As systemd's MemoryDenyWriteExecute does, for the rest of this test's process. */
static void forbid_making_pages_executable(void)
{
    struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_mprotect, 0, 3),
                                  BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ, PROT_READ | PROT_EXEC, 0, 1),
                                  BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EPERM),
                                  BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
    ck_assert_int_eq(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    ck_assert_int_eq(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){KILN_COUNT(rules), rules}), 0);
    ck_assert_ptr_null(kiln_pages_of_code("", 1));
}

START_TEST(a_hot_loop_goes_on_where_the_system_forbids_new_code)
{
    struct machine machine =
        open_team(true, test_format("v_mov_b32 v2, 0\n s_mov_b32 s5, %d\n again: v_add_nc_u32 v2, v2, v0\n"
                                    "v_add_nc_u32 v2, 1, v2\n s_sub_u32 s5, s5, 1\n s_cbranch_scc0 again",
                                    ROUNDS - 1));
    forbid_making_pages_executable();
    machine_run(&machine);
    for (uint32_t item = 0; item < ITEMS; item++)
        ck_assert_uint_eq(machine.data[item], ROUNDS * (item + 1));
    machine_close(&machine);
}
END_TEST

START_TEST(the_first_of_several_waves_to_fault_is_blamed)
{
    /* Items from 130 store past the end. */
    struct machine machine =
        open_team(_i, test_format("v_add_nc_u32 v1, %d, v1\n v_mov_b32 v2, 7", 4 * (DATA_WORDS - 130)));
    machine_run_to_fault(&machine, KILN_EMU_BAD_ADDRESS);
    ck_assert_uint_eq(machine.fault.local_id[0], 130);
    ck_assert_uint_eq(machine.fault.address, DATA_ADDRESS + sizeof(uint32_t) * DATA_WORDS);
    machine_close(&machine);
}
END_TEST

START_TEST(no_wave_stores_after_a_scalar_load_that_failed_for_all)
{
    struct machine machine = open_team(_i, "s_load_dword s5, s[2:3], 0\n v_add_nc_u32 v2, 7, s5");
    machine_run_to_fault(&machine, KILN_EMU_BAD_ADDRESS);
    for (uint32_t item = 0; item < ITEMS; item++)
        ck_assert_uint_eq(machine.data[item], 0);
    machine_close(&machine);
}
END_TEST

TCase *team_tests(void)
{
    TCase *tests = tcase_create("teams");
    tcase_add_loop_test(tests, each_wave_loads_scalars_from_its_own_address, 0, 2);
    tcase_add_loop_test(tests, each_wave_has_its_own_base_for_vector_loads, 0, 2);
    tcase_add_loop_test(tests, lanes_are_numbered_within_each_wave, 0, 2);
    tcase_add_loop_test(tests, waves_part_ways_and_meet_again_at_a_barrier, 0, 2);
    tcase_add_test(tests, a_hot_loop_goes_on_where_the_system_forbids_new_code);
    tcase_add_loop_test(tests, the_first_of_several_waves_to_fault_is_blamed, 0, 2);
    tcase_add_loop_test(tests, no_wave_stores_after_a_scalar_load_that_failed_for_all, 0, 2);
    return tests;
}
