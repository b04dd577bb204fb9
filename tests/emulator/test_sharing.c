/* Kernels that race on purpose, as atomic loads and stores may. That keeps them out of the suites that TSan runs. */
#include "emulator/device.h"
#include "tests/emulator/machine.h"

/* Two groups write equal halves to words 0 and 1 and read them back. Word 2 gathers how those differed. */
START_TEST(a_64_bit_load_or_store_is_never_torn)
{
    struct machine machine =
        machine_open("v_mov_b32 v2, 0\n v_mov_b32 v6, 0\n s_mov_b32 s2, 100000\n"
                     "again: v_not_b32 v2, v2\n v_mov_b32 v3, v2\n global_store_dwordx2 v1, v[2:3], s[0:1]\n"
                     "global_load_dwordx2 v[4:5], v1, s[0:1] glc\n v_xor_b32 v4, v4, v5\n v_or_b32 v6, v6, v4\n"
                     "s_sub_u32 s2, s2, 1\n s_cbranch_scc0 again\n global_atomic_or v1, v6, s[0:1] offset:8");
    machine.emu->pool.thread_limit = 1;
    machine.dispatch.group_count[0] = 2;
    machine.dispatch.group_size[0] = _i ? 64 : 1;
    machine_run(&machine);
    ck_assert_uint_eq(machine.data[0], UINT32_MAX);
    ck_assert_uint_eq(machine.data[2], 0);
    machine_close(&machine);
}
END_TEST

TCase *sharing_tests(void)
{
    TCase *tests = tcase_create("sharing");
    tcase_add_loop_test(tests, a_64_bit_load_or_store_is_never_torn, 0, 2);
    return tests;
}
