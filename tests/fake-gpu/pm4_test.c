/* Right and wrong command streams, through the real libdrm. */
#include <errno.h>

#include "tests/fake-gpu/drm_client.h"

enum { INFO_GPUVM_FAULT = 0x23, BOTTOM_OF_PIPE = 0x528, WRITE_BACK = 1 << 15, INVALIDATE_L1 = 1 << 16 };
enum { SEND_VALUE = 1 << 29, SEND_CLOCK = 3 << 29, EQUAL_IN_MEMORY = 0x13, THROUGH_L2 = 3 << 29 | 3 << 20 };
#define FROM_PATTERN (2U << 29)
#define CP_SYNC (1U << 31)

static void check_succeeds(void)
{
    int result = client_run();
    ck_assert_no_violation();
    ck_assert_int_eq(result, 0);
}

static void check_refused(const char *words)
{
    ck_assert_int_eq(client_run(), -ECANCELED);
    ck_assert_violation(words);
    ck_assert(client_reset_flags(client.context) & AMDGPU_CTX_QUERY2_FLAGS_GUILTY);
}

static uint64_t faulting_page(void)
{
    uint64_t fault[2];
    ck_assert_int_eq(amdgpu_query_info(client.device, INFO_GPUVM_FAULT, sizeof(fault), fault), 0);
    return fault[0];
}

/* Leaves a dispatch running that writes a + 1 to b. */
static void begin_with_increment(void)
{
    client_invalidate(ALL_CACHES);
    client_dispatch("increment", client.b, client.a);
}

START_TEST(dependent_dispatches_run)
{
    begin_with_increment();
    client_partial_flush();
    client_invalidate(L1);
    client_dispatch("increment", client.c, client.b);
    check_succeeds();
    check_indices_plus(client.c->words, 2);
    ck_assert_uint_eq(COUNTER(dispatches), 2);
    ck_assert_uint_eq(COUNTER(pm4_submissions), 1);
    ck_assert_uint_eq(COUNTER(waits), 1);
}

START_TEST(independent_dispatches_need_no_barrier)
{
    begin_with_increment();
    client_dispatch("increment", client.c, client.a);
    check_succeeds();
    check_indices_plus(client.c->words, 1);
}

START_TEST(scratch_is_where_the_registers_say)
{
    client_invalidate(ALL_CACHES);
    client_dispatch("through_scratch", client.b, client.a);
    check_succeeds();
    for (uint32_t i = 0; i < ITEMS; i++)
        ck_assert_uint_eq(client.b->words[i], i + i % GROUP_SIZE);
}

START_TEST(each_shader_engine_needs_scratch_for_a_group)
{
    client_invalidate(ALL_CACHES);
    client_set_kernel("through_scratch", client.b, client.a);
    PUT(SET_SH_REG, 0x218, 3 | 32 << 12);
    PUT(DISPATCH_DIRECT, 1, 1, 1, 0x45);
    check_refused("too few slots");
}

START_TEST(the_last_group_may_be_partial)
{
    client_invalidate(ALL_CACHES);
    client_set_kernel("increment", client.b, client.a);
    if (_i == 0) {
        PUT(SET_SH_REG, 0x207, GROUP_SIZE | 6 << 16, 1 | 1 << 16, 1 | 1 << 16);
        PUT(DISPATCH_DIRECT, 2, 1, 1, 0x47);
    } else {
        PUT(DISPATCH_DIRECT, GROUP_SIZE + 6, 1, 1, 0x65);
    }
    check_succeeds();
    ck_assert_uint_eq(client.b->words[69], 70);
    ck_assert_uint_eq(client.b->words[70], 0);
}

START_TEST(the_command_processor_moves_data)
{
    uint64_t b = client.b->address, c = client.c->address;
    PUT(DMA_DATA, THROUGH_L2, ADDRESS(client.a->address), ADDRESS(b), ITEMS * 4);
    PUT(DMA_DATA, FROM_PATTERN | CP_SYNC, 7, 0, ADDRESS(c), 8);
    PUT(WRITE_DATA, 5 << 8, ADDRESS(c + 8), 8, 9);
    PUT(COPY_DATA, 2 | 5 << 8, ADDRESS(b + 40), ADDRESS(c + 16));
    struct buffer *called = client_allocate(BUFFER_BYTES, READ_WRITE);
    memcpy(called->words, (uint32_t[]){HEADER(WRITE_DATA, 4), 5 << 8, ADDRESS(c + 20), 11}, 20);
    PUT(INDIRECT_BUFFER, ADDRESS(called->address), 5 | 1 << 23);
    check_succeeds();
    check_indices_plus(client.b->words, 0);
    ck_assert_mem_eq(client.c->words, ((uint32_t[]){7, 7, 8, 9, 10, 11, 0}), 28);
}

START_TEST(timestamps_come_from_the_gpu_clock)
{
    uint64_t before, after, stamp;
    amdgpu_query_info(client.device, AMDGPU_INFO_TIMESTAMP, sizeof(before), &before);
    PUT(RELEASE_MEM, BOTTOM_OF_PIPE, SEND_CLOCK, ADDRESS(client.c->address), 0, 0, 0);
    check_succeeds();
    amdgpu_query_info(client.device, AMDGPU_INFO_TIMESTAMP, sizeof(after), &after);
    memcpy(&stamp, client.c->words, sizeof(stamp));
    ck_assert(before > 0 && before <= stamp && stamp <= after);
}

static const struct {
    uint32_t cache;
    const char *words;
} caches[] = {{CODE_CACHE, "stale instruction"}, {SCALAR_CACHE, "stale scalar"}, {L1, "stale L1"}, {L2, "stale L2"}};

START_TEST(each_submission_must_invalidate_each_cache)
{
    begin_with_increment();
    check_succeeds();
    client_invalidate(ALL_CACHES & ~caches[_i].cache);
    client_dispatch("increment", client.c, client.a);
    check_refused(caches[_i].words);
}

START_TEST(a_missing_partial_flush_is_seen)
{
    begin_with_increment();
    client_invalidate(ALL_CACHES);
    client_dispatch("increment", client.c, client.b);
    check_refused("partial flush");
}

START_TEST(a_missing_partial_flush_is_seen_across_submissions)
{
    uint32_t *gate = &client.c->words[ITEMS];
    PUT(WAIT_REG_MEM, EQUAL_IN_MEMORY, ADDRESS(client.c->address + ITEMS * 4), 1, UINT32_MAX, 4);
    begin_with_increment();
    ck_assert_int_eq(client_submit(), 0);
    client_invalidate(ALL_CACHES);
    client_dispatch("increment", client.c, client.b);
    ck_assert_int_eq(client_submit(), 0);
    __atomic_store_n(gate, 1, __ATOMIC_RELEASE);
    ck_assert_int_eq(client_wait(), -ECANCELED);
    ck_assert_violation("partial flush");
}

START_TEST(waiting_for_the_fence_orders_submissions)
{
    begin_with_increment();
    check_succeeds();
    client_invalidate(ALL_CACHES);
    client_dispatch("increment", client.c, client.b);
    check_succeeds();
}

START_TEST(an_invalidation_before_the_flush_is_too_early)
{
    begin_with_increment();
    client_invalidate(L1);
    client_partial_flush();
    client_dispatch("increment", client.c, client.b);
    check_refused("invalidation of L1");
}

START_TEST(a_stale_scalar_cache_is_seen)
{
    client_invalidate(ALL_CACHES);
    client_dispatch("broadcast", client.c, client.b);
    client_partial_flush();
    client_dispatch("increment", client.b, client.a);
    client_partial_flush();
    client_invalidate(_i ? L1 | SCALAR_CACHE : L1);
    client_dispatch("broadcast", client.c, client.b);
    if (_i)
        check_succeeds();
    else
        check_refused("scalar cache");
}

START_TEST(a_copy_must_wait_for_the_kernel)
{
    begin_with_increment();
    PUT(DMA_DATA, THROUGH_L2, ADDRESS(client.b->address), ADDRESS(client.c->address), 4);
    check_refused("partial flush");
}

START_TEST(a_copy_must_be_waited_for)
{
    PUT(DMA_DATA, THROUGH_L2, ADDRESS(client.c->address), ADDRESS(client.a->address), 4);
    if (_i)
        begin_with_increment();
    check_refused(_i ? "CP_SYNC on that copy" : "CP_SYNC after its last copy");
}

START_TEST(a_fence_needs_a_write_back)
{
    begin_with_increment();
    PUT(RELEASE_MEM, BOTTOM_OF_PIPE, SEND_VALUE, ADDRESS(client.c->address), 1, 0, 0);
    check_refused("still in L2");
    ck_assert_uint_eq(client.c->words[0], 0);
}

START_TEST(a_release_orders_work_once_it_is_waited_for)
{
    uint64_t fence = client.c->address + ITEMS * 4;
    begin_with_increment();
    PUT(RELEASE_MEM, BOTTOM_OF_PIPE | WRITE_BACK | INVALIDATE_L1, SEND_VALUE, ADDRESS(fence), 1, 0, 0);
    if (_i)
        PUT(WAIT_REG_MEM, EQUAL_IN_MEMORY, ADDRESS(fence), 1, UINT32_MAX, 4);
    client_dispatch("increment", client.c, client.b);
    if (_i)
        check_succeeds();
    else
        check_refused("partial flush");
}

static const struct {
    uint32_t words[8];
    size_t count;
    const char *complaint;
} malformed[] = {
    {{0x12345678}, 1, "not the header"},
    {{HEADER(0x2d, 2), 3, 2}, 3, "not the header"},
    {{HEADER(DISPATCH_DIRECT, 3), 1, 1, 1}, 4, "has 3 words"},
    {{HEADER(ACQUIRE_MEM, 7)}, 8, "has 7 words"},
    {{HEADER(NOP, 100)}, 1, "past the end"},
    {{HEADER(SET_SH_REG, 2), 0x100, 0}, 3, "not a compute register"},
    {{HEADER(EVENT_WRITE, 1), 0x007}, 2, "index 4"},
    {{HEADER(ACQUIRE_MEM, 6), ALL_CACHES}, 7, "all of memory"},
    {{HEADER(RELEASE_MEM, 6), BOTTOM_OF_PIPE}, 7, "has 6 words"},
    {{HEADER(RELEASE_MEM, 7), 0x14}, 8, "unknown event"},
    {{HEADER(DISPATCH_DIRECT, 4), 1, 1, 1, 0x44}, 5, "does not enable"},
    {{HEADER(DISPATCH_DIRECT, 4), 1, 1, 1, 0x41}, 5, "register 0x204"},
    {{HEADER(SET_SH_REG, 2), 0x207, 1025, HEADER(DISPATCH_DIRECT, 4), 1, 1, 1, 0x45}, 8, "1025 items"},
    {{HEADER(DISPATCH_DIRECT, 4), 1, 1, 1, 0x47}, 5, "last group has 0"},
    {{HEADER(WRITE_DATA, 4), 5 << 8, 0x1000}, 5, "not mapped"},
};

START_TEST(a_malformed_packet_resets_the_context)
{
    client_invalidate(ALL_CACHES);
    client_set_kernel("increment", client.b, client.a);
    client_put(malformed[_i].words, malformed[_i].count);
    check_refused(malformed[_i].complaint);
    PUT(NOP, 0);
    ck_assert_int_eq(client_submit(), -ECANCELED);
}

START_TEST(registers_do_not_outlive_a_submission)
{
    begin_with_increment();
    check_succeeds();
    client_invalidate(ALL_CACHES);
    PUT(DISPATCH_DIRECT, 1, 1, 1, 0x45);
    check_refused("has not set");
}

START_TEST(a_kernel_faults_on_memory_that_it_may_not_write)
{
    begin_with_increment();
    check_succeeds();
    if (_i == 0)
        client.b->listed = false;
    else
        client_remap(client.b, _i == 1 ? 0 : AMDGPU_VM_PAGE_READABLE);
    begin_with_increment();
    ck_assert_int_eq(client_run(), 0);
    ck_assert_uint_eq(COUNTER(violations), 1);
    ck_assert_uint_eq(faulting_page(), client.b->address & 0xffffffffffff);
}

START_TEST(the_command_buffer_must_be_resident)
{
    client.commands->listed = false;
    PUT(NOP, 0);
    check_refused("not resident");
}

START_TEST(code_must_be_executable)
{
    client_remap(client.code, READ_WRITE);
    begin_with_increment();
    check_refused("not executable");
}

START_TEST(an_injected_fault_strikes_the_nth_dispatch)
{
    ck_assert(fake_gpu()->inject("fault:2"));
    begin_with_increment();
    check_succeeds();
    ck_assert_uint_eq(faulting_page(), 0);
    begin_with_increment();
    check_succeeds();
    ck_assert_uint_ne(faulting_page(), 0);
}

START_TEST(a_lost_device_resets_every_context)
{
    amdgpu_context_handle bystander;
    ck_assert_int_eq(amdgpu_cs_ctx_create(client.device, &bystander), 0);
    ck_assert(fake_gpu()->inject(_i ? "hang" : "lost"));
    begin_with_increment();
    ck_assert_int_eq(client_run(), -ECANCELED);
    ck_assert_uint_eq(client_reset_flags(bystander), AMDGPU_CTX_QUERY2_FLAGS_RESET | AMDGPU_CTX_QUERY2_FLAGS_VRAMLOST);
    ck_assert_no_violation();
    amdgpu_cs_ctx_free(bystander);
}

START_TEST(kernels_can_be_skipped)
{
    ck_assert(fake_gpu()->inject("skip-kernels"));
    begin_with_increment();
    check_succeeds();
    ck_assert_uint_eq(COUNTER(dispatches), 1);
    ck_assert_uint_eq(client.b->words[0], 0);
}

START_TEST(freeing_a_context_stops_its_kernel)
{
    client_invalidate(ALL_CACHES);
    client_dispatch("spin", client.b, client.c);
    ck_assert_int_eq(client_submit(), 0);
    WAIT_UNTIL(__atomic_load_n(client.b->words, __ATOMIC_ACQUIRE));
    ck_assert_int_eq(amdgpu_cs_ctx_free(client.context), 0);
    ck_assert_uint_eq(COUNTER(live_queues), 0);
}

enum { GLI = 1 << 0, GLK = 1 << 7, GLV = 1 << 8, GL1 = 1 << 9, GL2 = 1 << 14, RSRC3 = 0x228 };

/* Each is refused before the kernel, which is for gfx906, would run. */
static const struct {
    const char *target;
    uint32_t caches, written_register;
    const char *complaint;
} rdna_mistakes[] = {
    {"gfx1030", GLI | GLK | GLV | GL2, RSRC3, "stale scalar"},
    {"gfx1030", GLI | GLK | GL1 | GL2, RSRC3, "stale L1"},
    {"gfx1030", GLI | GLK | GLV | GL1, RSRC3, "stale L2"},
    {"gfx1030", GLI | GLK | GLV | GL1 | GL2, 0x224, "register 0x228"},
    {"gfx1100", GLI | GLK | GLV | GL1 | GL2, RSRC3, "register 0x210"},
};

START_TEST(rdna_has_more_caches_and_registers)
{
    setenv("FAKE_GPU_TARGETS", rdna_mistakes[_i].target, 1);
    client_open();
    PUT(ACQUIRE_MEM, 0, UINT32_MAX, 0xffffff, 0, 0, 10, rdna_mistakes[_i].caches);
    PUT(SET_SH_REG, rdna_mistakes[_i].written_register, 0);
    client_dispatch("through_scratch", client.b, client.a);
    check_refused(rdna_mistakes[_i].complaint);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("pm4");
    TCase *tests = tcase_create("gfx906");
    tcase_add_checked_fixture(tests, client_open, NULL);
    tcase_add_test(tests, dependent_dispatches_run);
    tcase_add_test(tests, independent_dispatches_need_no_barrier);
    tcase_add_test(tests, scratch_is_where_the_registers_say);
    tcase_add_test(tests, each_shader_engine_needs_scratch_for_a_group);
    tcase_add_loop_test(tests, the_last_group_may_be_partial, 0, 2);
    tcase_add_test(tests, the_command_processor_moves_data);
    tcase_add_test(tests, timestamps_come_from_the_gpu_clock);
    tcase_add_loop_test(tests, each_submission_must_invalidate_each_cache, 0, KILN_COUNT(caches));
    tcase_add_test(tests, a_missing_partial_flush_is_seen);
    tcase_add_test(tests, a_missing_partial_flush_is_seen_across_submissions);
    tcase_add_test(tests, waiting_for_the_fence_orders_submissions);
    tcase_add_test(tests, an_invalidation_before_the_flush_is_too_early);
    tcase_add_loop_test(tests, a_stale_scalar_cache_is_seen, 0, 2);
    tcase_add_test(tests, a_copy_must_wait_for_the_kernel);
    tcase_add_loop_test(tests, a_copy_must_be_waited_for, 0, 2);
    tcase_add_test(tests, a_fence_needs_a_write_back);
    tcase_add_loop_test(tests, a_release_orders_work_once_it_is_waited_for, 0, 2);
    tcase_add_loop_test(tests, a_malformed_packet_resets_the_context, 0, KILN_COUNT(malformed));
    tcase_add_test(tests, registers_do_not_outlive_a_submission);
    tcase_add_loop_test(tests, a_kernel_faults_on_memory_that_it_may_not_write, 0, 3);
    tcase_add_test(tests, the_command_buffer_must_be_resident);
    tcase_add_test(tests, code_must_be_executable);
    tcase_add_test(tests, an_injected_fault_strikes_the_nth_dispatch);
    tcase_add_loop_test(tests, a_lost_device_resets_every_context, 0, 2);
    tcase_add_test(tests, kernels_can_be_skipped);
    tcase_add_test(tests, freeing_a_context_stops_its_kernel);
    suite_add_tcase(suite, tests);

    tests = tcase_create("other targets");
    tcase_add_loop_test(tests, rdna_has_more_caches_and_registers, 0, KILN_COUNT(rdna_mistakes));
    suite_add_tcase(suite, tests);
    return suite;
}
