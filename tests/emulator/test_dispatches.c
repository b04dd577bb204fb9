/* Starting waves, sharing them among threads, and living in somebody else's process. */
#include <fenv.h>
#include <sys/wait.h>
#include <unistd.h>

#include "amdgpu/descriptors/aql.h"
#include "emulator/device.h"
#include "tests/emulator/machine.h"
#include "tests/support/waiting.h"

#define COUNT_ITEMS "v_mov_b32 v3, 0\n v_mov_b32 v4, 1\n global_atomic_add v3, v4, s[0:1]\n"
/* Reads word 0 until it is at least s2. */
#define AWAIT_COUNT                                                                                                    \
    "s_mov_b64 exec, 1\n wait: v_mov_b32 v3, 0\n global_atomic_or v4, v3, v3, s[0:1] glc\n"                            \
    "v_cmp_gt_u32 vcc, s2, v4\n s_cbranch_vccnz wait\n"

/* With helpers, however many processors there are. */
static struct machine open_with_threads(const char *source)
{
    struct machine machine = machine_open(source);
    machine.emu->pool.thread_limit = 3;
    return machine;
}

START_TEST(every_item_of_a_ragged_grid_runs_once)
{
    /* data[x + 32 * (y + 16 * z)] += 1 */
    struct machine machine =
        open_with_threads("v_mad_u32_u24 v0, s16, 9, v0\n v_mad_u32_u24 v1, s17, 5, v1\n v_mad_u32_u24 v2, s18, 3, v2\n"
                          "v_lshl_add_u32 v1, v2, 4, v1\n v_lshl_add_u32 v0, v1, 5, v0\n v_lshlrev_b32 v0, 2, v0\n"
                          "v_mov_b32 v1, 1\n global_atomic_add v0, v1, s[0:1]");
    memcpy(machine.dispatch.group_size, (uint32_t[]){9, 5, 3}, sizeof(uint32_t[3]));
    memcpy(machine.dispatch.last_size, (uint32_t[]){2, 0, 1}, sizeof(uint32_t[3]));
    memcpy(machine.dispatch.group_count, (uint32_t[]){4, 3, 9}, sizeof(uint32_t[3]));
    machine.dispatch.first_group[2] = 1;
    machine_run(&machine);
    for (unsigned i = 0; i < DATA_WORDS; i++) {
        bool is_inside = i % 32 < 29 && i / 32 % 16 < 15 && i / 512 >= 3 && i / 512 < 28;
        if (machine.data[i] != is_inside)
            ck_abort_msg("item %u ran %u times", i, machine.data[i]);
    }
    machine_close(&machine);
}
END_TEST

START_TEST(a_barrier_orders_the_waves_of_the_largest_group)
{
    struct machine machine = machine_open("v_lshlrev_b32 v1, 2, v0\n ds_write_b32 v1, v0\n s_barrier\n"
                                          "v_sub_u32 v2, 4092, v1\n ds_read_b32 v2, v2\n"
                                          "global_store_dword v1, v2, s[0:1]");
    machine.dispatch.group_size[0] = 1024;
    machine_run(&machine);
    for (unsigned i = 0; i < 1024; i++)
        ck_assert_uint_eq(machine.data[i], 1023 - i);
    machine_close(&machine);
}
END_TEST

/* The last of 32 waves signals, and waits only once the first has passed the barrier and said so. */
START_TEST(a_split_barrier_counts_signals_and_not_waits)
{
    struct machine machine = machine_open_as(
        "gfx1200",
        "v_lshlrev_b32 v1, 2, v0\n ds_store_b32 v1, v0\n s_barrier_signal -1\n"
        "s_bfe_u32 s2, ttmp8, 0x50019\n s_cmp_lg_u32 s2, 31\n s_cbranch_scc1 wait\n"
        "poll: s_load_b32 s2, s[0:1], 0\n s_cmp_eq_u32 s2, 0\n s_cbranch_scc1 poll\n"
        "wait: s_barrier_wait -1\n v_sub_nc_u32 v2, 4092, v1\n ds_load_b32 v2, v2\n global_store_b32 v1, v2, s[0:1]");
    machine.dispatch.group_size[0] = 1024;
    machine_run(&machine);
    for (unsigned i = 0; i < 1024; i++)
        ck_assert_uint_eq(machine.data[i], 1023 - i);
    machine_close(&machine);
}
END_TEST

/* The second of three waves signals and looks, while the others wait for what it saw. Then they do the same. */
START_TEST(a_barrier_says_how_many_waves_have_signalled_it)
{
    struct machine machine = machine_open_as(
        "gfx1200",
        "s_bfe_u32 s2, ttmp8, 0x50019\n s_cmp_eq_u32 s2, 1\n s_cbranch_scc1 signal\n"
        "poll: s_load_b32 s2, s[0:1], 128\n s_cmp_eq_u32 s2, 0\n s_cbranch_scc1 poll\n"
        "signal: s_barrier_signal -1\n s_get_barrier_state s3, -1\n v_lshlrev_b32 v1, 2, v0\n v_mov_b32 v2, s3\n"
        "global_store_b32 v1, v2, s[0:1]\n s_barrier_wait -1");
    machine.dispatch.group_size[0] = 96;
    machine_run(&machine);
    ck_assert_uint_eq(machine.data[32], 0x10031);
    ck_assert_uint_eq(KILN_MAX(machine.data[0], machine.data[64]), 0x20031);
    ck_assert_uint_eq(KILN_MIN(machine.data[0], machine.data[64]), 0x31);
    machine_close(&machine);
}
END_TEST

START_TEST(preloaded_arguments_follow_the_other_user_sgprs)
{
    /* The descriptor asks for the arguments' address, and then for two words from the third. */
    struct machine machine = machine_open_as(
        "gfx942",
        ".zero 16\n .quad 256\n .zero 24\n .long 0, 4 << 1\n .short 1 << 3, 2 | 2 << 7\n"
        ".balign 256\n s_trap 2\n .balign 256\n v_mov_b64 v[2:3], s[2:3]\n global_store_dwordx2 v0, v[2:3], s[0:1]");
    memcpy(machine.data, (uint32_t[]){10, 11, 12, 13}, sizeof(uint32_t[4]));
    *(struct kiln_aql_dispatch *)&machine.data[64] = (struct kiln_aql_dispatch){
        .group = {1, 1, 1}, .grid = {1, 1, 1}, .descriptor = CODE_ADDRESS, .arguments = DATA_ADDRESS};
    struct kiln_emu_launch launch = {.packet = DATA_ADDRESS + 4 * 64};
    ck_assert_msg(kiln_emu_launch(machine.emu, &launch, &machine.fault), "%s", machine.fault.what);
    ck_assert(machine.data[0] == 12 && machine.data[1] == 13);
    machine_close(&machine);
}
END_TEST

START_TEST(architected_scratch_interleaves_the_lanes_of_each_slot)
{
    enum { WAVE_WORDS = 256 };
    unsigned width = 32U << _i;
    struct machine machine = machine_open_sized(
        "gfx1100", width, "v_not_b32 v1, v0\n s_mov_b32 s2, 12\n scratch_store_b64 off, v[0:1], s2 offset:-4");
    machine.dispatch.rsrc2 |= 1;
    machine.dispatch.group_size[0] = 2 * width;
    machine.dispatch.environment = (struct kiln_emu_environment){
        .scratch_base = DATA_ADDRESS, .scratch_slots = 2, .scratch_wave_bytes = 4 * WAVE_WORDS};
    machine_run(&machine);
    for (uint32_t item = 0; item < 2 * width; item++) {
        const uint32_t *words = &machine.data[item / width * WAVE_WORDS + item % width];
        ck_assert(words[2 * width] == item && words[3 * width] == ~item);
    }
    machine_close(&machine);
}
END_TEST

START_TEST(waves_and_groups_that_wait_for_each_other_finish)
{
    struct machine machine = machine_open("s_mov_b64 exec, 1\n" COUNT_ITEMS AWAIT_COUNT);
    machine.emu->pool.thread_limit = (unsigned)_i;
    machine.dispatch.group_size[0] = 128;
    machine.dispatch.group_count[0] = 12;
    machine.dispatch.user_sgprs[2] = 24;
    machine_run(&machine);
    ck_assert_uint_eq(machine.data[0], 24);
    machine_close(&machine);
}
END_TEST

/*
 * A descriptor that asks for the scratch descriptor, the arguments and flat scratch, then code as LLVM would begin it.
 * Each item writes unaligned scratch one way and reads it back two others.
 */
static const char scratch_kernel[] =
    ".zero 16\n .quad 256\n .zero 24\n .long 0, 1 | 8 << 1 | 1 << 7, 1 | 1 << 3 | 1 << 5\n .balign 256\n"
    "s_add_u32 flat_scratch_lo, s6, s9\n s_addc_u32 flat_scratch_hi, s7, 0\n"
    "s_add_u32 s0, s0, s9\n s_addc_u32 s1, s1, 0\n"
    "v_lshl_add_u32 v0, s8, 7, v0\n v_not_b32 v1, v0\n s_movk_i32 s10, 16 * 64\n"
    "buffer_store_dwordx2 v[0:1], off, s[0:3], s10 offset:2\n s_barrier\n"
    "s_mov_b64 s[12:13], src_private_base\n v_mov_b32 v2, 18\n v_mov_b32 v3, s13\n flat_load_dwordx2 v[4:5], v[2:3]\n"
    "scratch_load_ushort v6, v2, off\n v_sub_u32 v4, v4, v5\n v_add_u32 v4, v4, v6\n"
    "v_lshlrev_b32 v0, 2, v0\n global_store_dword v0, v4, s[4:5]";

START_TEST(a_packet_launches_with_scratch_from_either_side)
{
    enum { ITEMS = 8000, PACKET_WORD = 8192, SCRATCH_WORD = 8192 + 1024, WAVE_BYTES = 2048 };
    struct machine machine = open_with_threads(scratch_kernel);
    struct kiln_aql_dispatch *packet = (struct kiln_aql_dispatch *)&machine.data[PACKET_WORD];
    *packet = (struct kiln_aql_dispatch){.group = {128, 1, 1},
                                         .grid = {ITEMS, 1, 1},
                                         .scratch_bytes = 26,
                                         .descriptor = CODE_ADDRESS,
                                         .arguments = DATA_ADDRESS};
    uint64_t scratch = DATA_ADDRESS + 4 * SCRATCH_WORD;
    struct kiln_emu_launch launch = {
        .packet = DATA_ADDRESS + 4 * PACKET_WORD,
        .scratch_descriptor = {(uint32_t)scratch, (uint32_t)(scratch >> 32) | KILN_SIGN_BIT, UINT32_MAX, 0x00ea4fac},
        .environment = {.scratch_slots = _i ? 5 : 0, .scratch_wave_bytes = WAVE_BYTES}};
    ck_assert_msg(kiln_emu_launch(machine.emu, &launch, &machine.fault), "%s", machine.fault.what);
    for (uint32_t i = 0; i < PACKET_WORD; i++) {
        if (machine.data[i] != (i < ITEMS ? 3 * i + 1 : 0))
            ck_abort_msg("item %u gave %u", i, machine.data[i]);
    }
    ck_assert_uint_eq(machine.data[SCRATCH_WORD + 5 * 64] != 0, (unsigned)_i);

    packet->descriptor = 0;
    ck_assert(!kiln_emu_launch(machine.emu, &launch, &machine.fault));
    ck_assert_contains(machine.fault.what, "descriptor at 0x0");
    machine_close(&machine);
}
END_TEST

START_TEST(lanes_may_reach_more_buffers_than_a_view_holds)
{
    static uint32_t words[64];
    struct machine machine = machine_open("v_lshlrev_b32 v2, 20, v0\n v_mov_b32 v3, 0xffff8000\n"
                                          "global_store_dword v[2:3], v0, off");
    struct kiln_emu_mapping mapping = {.size = sizeof *words};
    for (unsigned i = 0; i < 64; i++) {
        mapping.address = 0x800000000000 + (i << 20);
        mapping.host = &words[63 - i];
        ck_assert(kiln_emu_map(machine.emu, &mapping));
    }
    ck_assert(!kiln_emu_map(machine.emu, &mapping));
    machine_run(&machine);
    for (unsigned i = 0; i < 64; i++)
        ck_assert_uint_eq(words[i], 63 - i);

    kiln_emu_unmap(machine.emu, 0x800000000001, 2 << 20);
    ck_assert_ptr_eq(kiln_emu_translate(machine.emu, 0xffff800000000000, 4), &words[63]);
    ck_assert_ptr_null(kiln_emu_translate(machine.emu, 0x800000000000, 5));
    ck_assert_ptr_null(kiln_emu_translate(machine.emu, 0x800000200000, 4));
    ck_assert_ptr_eq(kiln_emu_translate(machine.emu, 0x800000300000, 4), &words[60]);
    machine_close(&machine);
}
END_TEST

START_TEST(changed_code_runs_once_it_is_invalidated_or_mapped_again)
{
    struct machine machine = machine_open("v_mov_b32 v0, 0x1100\n global_store_dword v1, v0, s[0:1]");
    machine_run(&machine);
    machine.code[4] = 1;
    kiln_emu_invalidate_code(machine.emu);
    machine_run(&machine);
    ck_assert_uint_eq(machine.data[0], 0x1101);

    kiln_emu_unmap(machine.emu, CODE_ADDRESS, 1);
    machine.code[4] = 2;
    ck_assert(kiln_emu_map(machine.emu, &(struct kiln_emu_mapping){.address = CODE_ADDRESS, 20, machine.code}));
    machine_run(&machine);
    ck_assert_uint_eq(machine.data[0], 0x1102);
    machine_close(&machine);
}
END_TEST

struct background {
    struct kiln_thread thread;
    struct machine machine;
    bool succeeded;
};

static void dispatch_in_background(void *argument)
{
    struct background *run = argument;
    run->succeeded = kiln_emu_dispatch(run->machine.emu, &run->machine.dispatch, &run->machine.fault);
}

static void start(struct background *run, const struct machine *machine)
{
    run->machine = *machine;
    ck_assert(kiln_thread_start(&run->thread, dispatch_in_background, run));
}

START_TEST(dispatches_run_side_by_side)
{
    struct background runs[4];
    struct machine machine = open_with_threads(COUNT_ITEMS);
    machine.dispatch.group_count[0] = 300;
    for (size_t i = 0; i < KILN_COUNT(runs); i++) {
        start(&runs[i], &machine);
        kiln_emu_invalidate_code(machine.emu);
    }
    for (size_t i = 0; i < KILN_COUNT(runs); i++) {
        kiln_thread_join(&runs[i].thread);
        ck_assert(runs[i].succeeded);
    }
    ck_assert_uint_eq(machine.data[0], KILN_COUNT(runs) * 300 * 64);
    machine_close(&machine);
}
END_TEST

/* Returns once the kernel is running. */
static struct machine start_endless(struct background *run, const atomic_bool *cancel)
{
    struct machine machine = open_with_threads(COUNT_ITEMS AWAIT_COUNT);
    machine.dispatch.group_count[0] = 3;
    machine.dispatch.user_sgprs[2] = UINT32_MAX;
    machine.dispatch.environment.cancel = cancel;
    start(run, &machine);
    WAIT_UNTIL(__atomic_load_n(&machine.data[0], __ATOMIC_RELAXED) >= 3 * 64);
    return machine;
}

START_TEST(unmapping_under_a_kernel_faults_it)
{
    struct background run;
    struct machine machine = start_endless(&run, NULL);
    kiln_emu_unmap(machine.emu, DATA_ADDRESS, 1);
    machine.data[0] = 0; /* a race, if the kernel could still reach it */
    kiln_thread_join(&run.thread);
    ck_assert(!run.succeeded && run.machine.fault.kind == KILN_EMU_BAD_ADDRESS);
    machine_close(&machine);
}
END_TEST

START_TEST(a_child_of_fork_can_dispatch_and_the_parent_can_cancel)
{
    static atomic_bool cancel;
    struct background run;
    struct machine machine = start_endless(&run, &cancel);
    pid_t child = fork();
    if (child == 0) {
        machine.emu->pool.thread_limit = 0; /* TSan allows no new thread here */
        machine.dispatch.user_sgprs[2] = 0;
        bool succeeded = kiln_emu_dispatch(machine.emu, &machine.dispatch, &machine.fault);
        kiln_emu_unmap(machine.emu, DATA_ADDRESS, 1);
        kiln_emu_destroy(machine.emu);
        _exit(!succeeded);
    }
    cancel = true;
    kiln_thread_join(&run.thread);
    ck_assert(!run.succeeded && run.machine.fault.kind == KILN_EMU_CANCELLED);
    int status;
    ck_assert(waitpid(child, &status, 0) == child && status == 0);
    machine_close(&machine);
}
END_TEST

START_TEST(the_hosts_floating_point_environment_neither_applies_nor_changes)
{
    struct machine machine = machine_open("v_rcp_f32 v2, 0\n v_mov_b32 v2, 1.0\n v_add_f32 v2, 0x30000000, v2\n"
                                          "global_store_dword v1, v2, s[0:1]");
    feclearexcept(FE_ALL_EXCEPT);
    fesetround(FE_UPWARD);
    feenableexcept(FE_DIVBYZERO);
    machine_run(&machine);
    ck_assert(fegetround() == FE_UPWARD && !fetestexcept(FE_ALL_EXCEPT));
    fesetenv(FE_DFL_ENV);
    ck_assert_uint_eq(machine.data[0], kiln_f32_bits(1));
    machine_close(&machine);
}
END_TEST

START_TEST(a_dispatch_may_ask_for_halves_to_saturate)
{
    struct machine machine = machine_open("v_cvt_f16_f32 v2, 1e6\n global_store_dword v1, v2, s[0:1]");
    machine_run(&machine);
    ck_assert_uint_eq(machine.data[0], 0x7c00);
    machine.dispatch.rsrc1 |= 1 << 26;
    machine_run(&machine);
    ck_assert_uint_eq(machine.data[0], 0x7bff);
    machine_close(&machine);
}
END_TEST

Suite *test_suite(void)
{
    machine_require_assembler();
    Suite *suite = suite_create("dispatches");
    TCase *tests = tcase_create("dispatches");
    tcase_add_test(tests, every_item_of_a_ragged_grid_runs_once);
    tcase_add_test(tests, a_barrier_orders_the_waves_of_the_largest_group);
    tcase_add_test(tests, a_split_barrier_counts_signals_and_not_waits);
    tcase_add_test(tests, a_barrier_says_how_many_waves_have_signalled_it);
    tcase_add_test(tests, preloaded_arguments_follow_the_other_user_sgprs);
    tcase_add_loop_test(tests, architected_scratch_interleaves_the_lanes_of_each_slot, 0, 2);
    tcase_add_loop_test(tests, waves_and_groups_that_wait_for_each_other_finish, 0, 3);
    tcase_add_loop_test(tests, a_packet_launches_with_scratch_from_either_side, 0, 2);
    tcase_add_test(tests, lanes_may_reach_more_buffers_than_a_view_holds);
    tcase_add_test(tests, changed_code_runs_once_it_is_invalidated_or_mapped_again);
    tcase_add_test(tests, dispatches_run_side_by_side);
    tcase_add_test(tests, unmapping_under_a_kernel_faults_it);
    tcase_add_test(tests, a_child_of_fork_can_dispatch_and_the_parent_can_cancel);
    tcase_add_test(tests, the_hosts_floating_point_environment_neither_applies_nor_changes);
    tcase_add_test(tests, a_dispatch_may_ask_for_halves_to_saturate);
    suite_add_tcase(suite, tests);
    suite_add_tcase(suite, fault_tests());
    suite_add_tcase(suite, team_tests());
    return suite;
}
