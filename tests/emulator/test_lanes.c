/* Instructions that move data between lanes. */
#include "base/text.h"
#include "tests/emulator/machine.h"

enum { KEPT = -1, ZERO = -2, FIRST_VALUE = 100, CASE_BYTES = 128 };

/* v1 is FIRST_VALUE plus the lane's number, v2 is four times (lane + 5), and lane 9 is off. */
struct move {
    const char *instruction;
    int sources[8]; /* which lane's v1 each of `probed_lanes` gets in v3 */
};

static const struct move gfx9_moves[] = {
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

static const struct move gfx950_moves[] = {
    {"v_mov_b32_dpp v3, v1 row_newbcast:2", {2, 2, 2, 2, 18, 18, 34, 50}},
    {"v_permlane16_swap_b32 v3, v1", {KEPT, KEPT, KEPT, KEPT, 0, 15, KEPT, 47}},
    {"v_mov_b32 v0, v1\n v_permlane32_swap_b32 v0, v3", {32, 33, 42, 47, 48, 63, KEPT, KEPT}},
};

static const struct move rdna_moves[] = {
    {"v_mov_b32_dpp v3, v1 dpp8:[7,6,1,4,3,2,1,0]", {7, 6, ZERO, 8, 23, 24, 39, 56}},
    {"v_mov_b32_dpp v3, v1 dpp8:[7,6,1,4,3,2,1,0] fi:1", {7, 6, 9, 8, 23, 24, 39, 56}},
    {"v_mov_b32_dpp v3, v1 row_share:2", {2, 2, 2, 2, 18, 18, 34, 50}},
    {"v_mov_b32_dpp v3, v1 row_xmask:3", {3, 2, KEPT, 12, 19, 28, 35, 60}},
    {"v_max3_u32_e64_dpp v3, v1, v0, v0 row_xmask:3 fi:1", {3, 2, 9, 12, 19, 28, 35, 60}},
    {"s_mov_b32 s4, 0x95\n v_permlane16_b32 v3, v1, s4, -1", {5, KEPT, 15, 15, 21, 31, 37, 63}},
    {"s_mov_b32 s4, 0x95\n v_permlanex16_b32 v3, v1, s4, 0", {21, 25, 16, 16, 5, 0, 53, 32}},
    {"v_permlanex16_b32 v3, v1, 9, 9 op_sel:[0,1]", {25, 16, 16, 16, ZERO, 0, 57, 32}},
    {"v_permlane64_b32 v3, v1", {32, 33, 42, 47, 48, 63, 0, 31}},
    {"ds_bpermute_b32 v3, v2, v1", {5, 6, 15, 20, 21, 4, 37, 36}},
};

static const struct move gfx12_moves[] = {
    {"ds_bpermute_b32 v3, v2, v1", {5, 6, 15, 20, 21, 36, 37, 4}},
    {"ds_bpermute_fi_b32 v3, v2, v1 offset:12", {8, 9, 18, 23, 24, 39, 40, 7}},
    {"v_permlanex16_var_b32 v3, v1, v2", {20, 24, 28, 16, 4, 0, 52, 32}},
};

static const struct move wave32_moves[] = {
    {"ds_bpermute_b32 v3, v2, v1", {5, 6, 15, 20, 21, 4}},
    {"v_permlane64_b32 v3, v1", {KEPT, KEPT, KEPT, KEPT, KEPT, KEPT}},
};

#define MOVES(list) list, KILN_COUNT(list)
static const struct {
    const char *target;
    unsigned wave_size;
    const struct move *moves;
    size_t count;
} machines[] = {{"gfx906", 64, MOVES(gfx9_moves)},
                {"gfx950", 64, MOVES(gfx950_moves)},
                {"gfx1100", 64, MOVES(rdna_moves)},
                {"gfx1200", 64, MOVES(gfx12_moves)},
                {"gfx1200", 32, MOVES(wave32_moves)}};
static const unsigned probed_lanes[] = {0, 1, 10, 15, 16, 31, 32, 63};

START_TEST(each_lane_gets_the_right_neighbour)
{
    const struct move *cases = machines[_i].moves;
    struct kiln_text source = {0};
    for (size_t i = 0; i < machines[_i].count; i++)
        kiln_text_printf(&source,
                         ".balign %d\n v_add3_u32 v1, v0, %d, %d\n v_add_lshl_u32 v2, v0, 5, 2\n v_mov_b32 v3, %d\n"
                         "v_lshlrev_b32 v4, 2, v0\n s_bitset0_b32 exec_lo, 9\n %s\n"
                         "global_store_dword v4, v3, s[0:1]\n s_endpgm\n",
                         CASE_BYTES, FIRST_VALUE / 2, FIRST_VALUE / 2, FIRST_VALUE + KEPT, cases[i].instruction);
    struct machine machine = machine_open_sized(machines[_i].target, machines[_i].wave_size, kiln_text_string(&source));
    for (size_t i = 0; i < machines[_i].count; i++) {
        machine.dispatch.entry = CODE_ADDRESS + i * CASE_BYTES;
        machine_run(&machine);
        for (size_t probe = 0; probe < KILN_COUNT(probed_lanes) && probed_lanes[probe] < machines[_i].wave_size;
             probe++) {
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
    tcase_add_loop_test(tests, each_lane_gets_the_right_neighbour, 0, KILN_COUNT(machines));
    return tests;
}
