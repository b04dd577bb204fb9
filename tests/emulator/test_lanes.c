/* Instructions that move data between lanes. */
#include "base/text.h"
#include "tests/emulator/machine.h"

enum { KEPT = -1, ZERO = -2, FIRST_VALUE = 100, CASE_BYTES = 128 };

/* v1 is FIRST_VALUE plus the lane's number, v2 is four times (lane + 5), and lane 9 is off. */
static const struct {
    const char *instruction;
    int sources[8]; /* which lane's v1 each of `probed_lanes` gets in v3 */
} cases[] = {
    {"v_mov_b32_dpp v3, v1 quad_perm:[3,2,1,0]", {3, 2, KEPT, 12, 19, 28, 35, 60}},
    {"v_mov_b32_dpp v3, v1 row_shl:1", {1, 2, 11, KEPT, 17, KEPT, 33, KEPT}},
    {"v_mov_b32_dpp v3, v1 row_shr:1", {KEPT, 0, KEPT, 14, KEPT, 30, KEPT, 62}},
    {"v_mov_b32_dpp v3, v1 row_shr:1 bound_ctrl:1", {ZERO, 0, ZERO, 14, ZERO, 30, ZERO, 62}},
    {"v_mov_b32_dpp v3, v1 row_ror:2", {14, 15, 8, 13, 30, 29, 46, 61}},
    {"v_mov_b32_dpp v3, v1 wave_shl:1", {1, 2, 11, 16, 17, 32, 33, KEPT}},
    {"v_mov_b32_dpp v3, v1 wave_rol:1", {1, 2, 11, 16, 17, 32, 33, 0}},
    {"v_mov_b32_dpp v3, v1 wave_shr:1", {KEPT, 0, KEPT, 14, 15, 30, 31, 62}},
    {"v_mov_b32_dpp v3, v1 wave_ror:1", {63, 0, KEPT, 14, 15, 30, 31, 62}},
    {"v_mov_b32_dpp v3, v1 row_mirror", {15, 14, 5, 0, 31, 16, 47, 48}},
    {"v_mov_b32_dpp v3, v1 row_half_mirror bank_mask:0x5", {7, 6, 13, KEPT, 23, KEPT, 39, KEPT}},
    {"v_mov_b32_dpp v3, v1 row_bcast:15 row_mask:0xa", {KEPT, KEPT, KEPT, KEPT, 15, 15, KEPT, 47}},
    {"v_max_u32_dpp v3, v1, v0 row_bcast:31 row_mask:0xc", {KEPT, KEPT, KEPT, KEPT, KEPT, KEPT, 31, 31}},
    {"ds_swizzle_b32 v3, v1 offset:swizzle(QUAD_PERM,1,1,1,0)", {1, 1, ZERO, 12, 17, 28, 33, 60}},
    {"ds_swizzle_b32 v3, v1 offset:swizzle(SWAP,16)", {16, 17, 26, 31, 0, 15, 48, 47}},
    {"ds_swizzle_b32 v3, v1 offset:swizzle(BROADCAST,8,2)", {2, 2, 10, 10, 18, 26, 34, 58}},
    {"ds_bpermute_b32 v3, v2, v1", {5, 6, 15, 20, 21, 36, 37, 4}},
    {"ds_bpermute_b32 v3, v2, v1 offset:12", {8, ZERO, 18, 23, 24, 39, 40, 7}},
    {"ds_permute_b32 v3, v2, v1 offset:4", {58, 59, 4, ZERO, 10, 25, 26, 57}},
};
static const unsigned probed_lanes[] = {0, 1, 10, 15, 16, 31, 32, 63};

START_TEST(each_lane_gets_the_right_neighbour)
{
    struct kiln_text source = {0};
    for (size_t i = 0; i < KILN_COUNT(cases); i++)
        kiln_text_printf(&source,
                         ".balign %d\n v_add_u32 v1, %d, v0\n v_add_lshl_u32 v2, v0, 5, 2\n v_mov_b32 v3, %d\n"
                         "v_lshlrev_b32 v4, 2, v0\n s_bitset0_b32 exec_lo, 9\n %s\n"
                         "global_store_dword v4, v3, s[0:1]\n s_endpgm\n",
                         CASE_BYTES, FIRST_VALUE, FIRST_VALUE + KEPT, cases[i].instruction);
    struct machine machine = machine_open(kiln_text_string(&source));
    for (size_t i = 0; i < KILN_COUNT(cases); i++) {
        machine.dispatch.entry = CODE_ADDRESS + i * CASE_BYTES;
        machine_run(&machine);
        for (size_t probe = 0; probe < KILN_COUNT(probed_lanes); probe++) {
            int from = cases[i].sources[probe], actual = (int)machine.data[probed_lanes[probe]];
            ck_assert_msg(actual == (from == ZERO ? 0 : FIRST_VALUE + from), "%s gave lane %u %d", cases[i].instruction,
                          probed_lanes[probe], actual);
        }
    }
    machine_close(&machine);
    kiln_text_finish(&source);
}
END_TEST

TCase *lane_tests(void)
{
    TCase *tests = tcase_create("lanes");
    tcase_add_test(tests, each_lane_gets_the_right_neighbour);
    return tests;
}
