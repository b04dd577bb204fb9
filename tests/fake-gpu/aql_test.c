/* Right and wrong packets, through the real ROCr. */
#include <hsa/amd_hsa_queue.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tests/fake-gpu/hsa_client.h"

static void check_refused(const char *words)
{
    client_ring();
    WAIT_UNTIL(client.queue_error);
    ck_assert_int_eq(client.queue_error, HSA_STATUS_ERROR_INVALID_PACKET_FORMAT);
    ck_assert_violation(words);
}

static void check_faults(unsigned reason)
{
    client_ring();
    WAIT_UNTIL(client.fault_reasons);
    ck_assert_uint_eq(client.fault_reasons & reason, reason);
    ck_assert_int_eq(hsa_signal_load_scacquire(client.done), 1);
}

START_TEST(dependent_dispatches_run)
{
    struct fake_gpu_counters before = fake_gpu()->counters();
    client_dispatch("increment", client.b, client.a, ACQUIRE_SYSTEM);
    client_dispatch("increment", client.c, client.b, BARRIER | ACQUIRE_AGENT);
    client_barrier(HSA_PACKET_TYPE_BARRIER_AND, BARRIER | RELEASE_SYSTEM);
    client_run();
    check_indices_plus(client.c, 2);
    ck_assert_uint_eq(COUNTER(aql_packets) - before.aql_packets, 3);
    ck_assert_uint_eq(COUNTER(dispatches) - before.dispatches, 2);
    ck_assert_uint_eq(COUNTER(pm4_submissions), 0);
}

START_TEST(a_host_that_waited_needs_no_barrier_bit)
{
    for (int i = 0; i < 100; i++) { /* more than the ring holds */
        client_dispatch("increment", client.a, client.a, ACQUIRE_SYSTEM | RELEASE_SYSTEM);
        client_run();
    }
    check_indices_plus(client.a, 100);
}

START_TEST(rocr_copies_and_fills_with_its_own_kernels)
{
    uint32_t *device = client_allocate(client.device_pool, BUFFER_BYTES), plain[ITEMS];
    fill_with_indices(plain);
    ck_assert_hsa(hsa_memory_copy(device, plain, sizeof(plain)));
    client_dispatch("increment", device, device, FENCED);
    client_run();
    ck_assert_hsa(hsa_memory_copy(plain, device, sizeof(plain)));
    check_indices_plus(plain, 1);

    ck_assert_hsa(hsa_amd_memory_fill(device, 0x44332211, ITEMS));
    ck_assert_hsa(hsa_memory_copy(plain, (char *)device + 1, 4));
    ck_assert_uint_eq(plain[0], 0x11443322);
    ck_assert_no_violation();
}

START_TEST(scratch_is_asked_for_and_large_scratch_given_back)
{
    hsa_kernel_dispatch_packet_t *packet = client_dispatch("through_scratch", client.b, client.a, FENCED);
    if (_i)
        packet->private_segment_size = 65536;
    client_run();
    for (uint32_t i = 0; i < ITEMS; i++)
        ck_assert_uint_eq(client.b[i], i + i % GROUP_SIZE);
    bool has_scratch = ((const amd_queue_t *)client.queue)->scratch_wave64_lane_byte_size != 0;
    ck_assert_int_eq(has_scratch, !_i);
}

/* How often the other threads have blocked, as the fake's does after each look at a signal. */
static long others_pauses(void)
{
    struct rusage all, own;
    getrusage(RUSAGE_SELF, &all);
    getrusage(RUSAGE_THREAD, &own);
    return all.ru_nvcsw - own.ru_nvcsw;
}

START_TEST(a_barrier_waits_for_its_signals)
{
    static const hsa_packet_type_t types[] = {HSA_PACKET_TYPE_BARRIER_AND, HSA_PACKET_TYPE_BARRIER_OR,
                                              HSA_PACKET_TYPE_VENDOR_SPECIFIC};
    hsa_signal_t gate;
    ck_assert_hsa(hsa_signal_create(1, 0, NULL, &gate));
    hsa_barrier_and_packet_t *barrier = client_barrier(types[_i], 0);
    if (types[_i] == HSA_PACKET_TYPE_VENDOR_SPECIFIC) {
        hsa_amd_barrier_value_packet_t by_value = {.header.AmdFormat = HSA_AMD_PACKET_TYPE_BARRIER_VALUE,
                                                   .signal = gate,
                                                   .value = 1,
                                                   .mask = -1,
                                                   .cond = HSA_SIGNAL_CONDITION_LT};
        memcpy(barrier, &by_value, sizeof by_value);
    } else {
        barrier->dep_signal[1] = gate;
        ck_assert_hsa(hsa_signal_create(_i, 0, NULL, &barrier->dep_signal[3]));
    }
    barrier->completion_signal = client.done;
    uint64_t packets = COUNTER(aql_packets);
    client_ring();
    WAIT_UNTIL(COUNTER(aql_packets) > packets);
    long polls = others_pauses();
    WAIT_UNTIL(others_pauses() > polls + 10);
    ck_assert_int_eq(hsa_signal_load_scacquire(client.done), 1);
    hsa_signal_store_screlease(gate, 0);
    WAIT_UNTIL(hsa_signal_load_scacquire(client.done) == 0);
}

START_TEST(timestamps_fall_within_the_hosts)
{
    uint64_t before, after, frequency;
    hsa_amd_profiling_dispatch_time_t time;
    ck_assert_hsa(hsa_amd_profiling_set_profiler_enabled(client.queue, 1));
    hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &frequency);
    hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &before);
    client_dispatch("increment", client.b, client.a, FENCED);
    client_run();
    hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &after);
    ck_assert_hsa(hsa_amd_profiling_get_dispatch_time(client.gpu, client.done, &time));
    uint64_t slack =
        frequency / 10; /* ROCr correlates two clocks, between whose readings a thread may be descheduled */
    ck_assert(before - slack <= time.start && time.start < time.end && time.end <= after + slack);
}

START_TEST(an_idle_queue_sleeps)
{
    kiln_thread_sleep(200 * KILN_NS_PER_MS);
    struct rusage before, after;
    getrusage(RUSAGE_SELF, &before);
    kiln_thread_sleep(200 * KILN_NS_PER_MS);
    getrusage(RUSAGE_SELF, &after);
    ck_assert_int_lt(after.ru_nvcsw - before.ru_nvcsw, 200);
}

START_TEST(a_missing_barrier_bit_is_seen)
{
    hsa_kernel_dispatch_packet_t *first = client_dispatch("increment", client.b, client.a, FENCED);
    if (_i)
        first->completion_signal = client.done; /* which the host does not wait for */
    client_dispatch("increment", client.c, client.b, ACQUIRE_SYSTEM);
    check_refused("barrier bit");
}

START_TEST(every_dispatch_needs_an_acquire_fence)
{
    client_dispatch("increment", client.b, client.a, FENCED);
    client_dispatch("increment", client.c, client.a, BARRIER);
    check_refused("stale scalar cache");
}

static uint32_t *coarse_buffer(void)
{
    uint32_t *words = client_allocate(client.coarse_host_pool, BUFFER_BYTES);
    fill_with_indices(words);
    return words;
}

static const struct {
    bool coarse, host_writes;
    unsigned acquire;
    bool stale;
} rereads[] = {
    {true, true, ACQUIRE_AGENT, true},
    {true, true, ACQUIRE_SYSTEM, false},
    {true, false, ACQUIRE_AGENT, false},
    {false, true, ACQUIRE_AGENT, false},
};

START_TEST(only_the_hosts_changes_to_what_l2_holds_need_a_system_acquire)
{
    uint32_t *input = rereads[_i].coarse ? coarse_buffer() : client.a;
    client_dispatch("increment", client.b, input, ACQUIRE_AGENT);
    client_run();
    for (uint32_t i = 0; i < ITEMS; i++)
        input[i] += rereads[_i].host_writes;
    client_dispatch("increment", client.c, input, rereads[_i].acquire);
    if (rereads[_i].stale) {
        check_refused("stale L2 cache");
    } else {
        client_run();
        check_indices_plus(client.c, 1U + rereads[_i].host_writes);
    }
}

START_TEST(a_kernels_changes_need_no_system_acquire)
{
    uint32_t *words = coarse_buffer();
    for (int i = 0; i < 3; i++) {
        client_dispatch("increment", words, words, ACQUIRE_AGENT | RELEASE_SYSTEM);
        client_run();
    }
    check_indices_plus(words, 3);
}

START_TEST(a_signal_needs_a_system_release_for_coarse_host_memory)
{
    client_dispatch("increment", client.b, client.a, ACQUIRE_AGENT | RELEASE_AGENT);
    client_dispatch("increment", client_allocate(client.device_pool, BUFFER_BYTES), client.a, ACQUIRE_AGENT);
    client_run();
    hsa_signal_store_relaxed(client.done, 1);
    client_dispatch("increment", coarse_buffer(), client.a, ACQUIRE_SYSTEM | RELEASE_AGENT)->completion_signal =
        client.done;
    check_refused("release");
    ck_assert_int_eq(hsa_signal_load_scacquire(client.done), 1);
}

START_TEST(a_release_covers_only_what_it_waited_for)
{
    client_dispatch("increment", coarse_buffer(), client.a, ACQUIRE_SYSTEM);
    client_barrier(HSA_PACKET_TYPE_BARRIER_AND, RELEASE_SYSTEM)->completion_signal = client.done;
    check_refused("release");
}

#define SPOIL(field, value, complaint) {offsetof(hsa_kernel_dispatch_packet_t, field), value, complaint}
static const struct {
    size_t offset;
    uint16_t value;
    const char *complaint;
} malformed[] = {
    SPOIL(header, 9, "no packet"),
    SPOIL(header, FENCED | ACQUIRE_AGENT | HSA_PACKET_TYPE_KERNEL_DISPATCH, "fence scope"),
    SPOIL(setup, 0, "dimensions"),
    SPOIL(grid_size_x, 0, "size of 0"),
    SPOIL(grid_size_y, 2, "unused dimension"),
    SPOIL(workgroup_size_x, 1025, "too large"),
    SPOIL(kernel_object, 4, "kernel object"),
    SPOIL(kernarg_address, 4, "misaligned arguments"),
};

START_TEST(a_malformed_packet_is_a_queue_error)
{
    char *packet = (char *)client_dispatch("increment", client.b, client.a, FENCED);
    memcpy(packet + malformed[_i].offset, &malformed[_i].value, sizeof(uint16_t));
    check_refused(malformed[_i].complaint);
}

START_TEST(a_trap_is_a_queue_error)
{
    client_dispatch("trap", client.b, client.a, FENCED);
    client_ring();
    WAIT_UNTIL(client.queue_error);
    ck_assert_int_eq(client.queue_error, HSA_STATUS_ERROR_EXCEPTION);
}

START_TEST(host_memory_that_is_not_locked_faults)
{
    static _Alignas(BUFFER_BYTES) uint32_t plain[ITEMS];
    client_dispatch("increment", plain, client.a, FENCED)->completion_signal = client.done;
    check_faults(HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT);
    ck_assert_uint_eq(client.fault_address, (uintptr_t)plain);
    ck_assert_uint_eq(COUNTER(violations), 1);
}

START_TEST(an_injected_failure_arrives_as_an_event)
{
    ck_assert(fake_gpu()->inject(_i ? "lost" : "fault"));
    client_dispatch("increment", client.b, client.a, FENCED)->completion_signal = client.done;
    check_faults(_i ? HSA_AMD_MEMORY_FAULT_IMPRECISE : HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT);
    ck_assert_no_violation();
}

START_TEST(destroying_a_queue_stops_its_kernel)
{
    uint64_t queues = COUNTER(live_queues);
    client_dispatch("spin", client.b, client.c, FENCED);
    client_ring();
    WAIT_UNTIL(__atomic_load_n(client.b, __ATOMIC_ACQUIRE));
    ck_assert_hsa(hsa_queue_destroy(client.queue));
    ck_assert_uint_eq(COUNTER(live_queues), queues - 1);
    ck_assert_hsa(hsa_signal_destroy(client.done));
    ck_assert_hsa(hsa_shut_down());
    ck_assert_uint_eq(COUNTER(live_queues), 0);
}

START_TEST(the_host_sees_device_memory_only_with_a_large_bar)
{
    setenv("FAKE_GPU_BAR", _i ? "large" : "small", 1);
    client_open();
    /* The system call reports what would otherwise be a segmentation fault. */
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    ck_assert_int_eq(write(ends[1], client_allocate(client.device_pool, BUFFER_BYTES), 1), _i ? 1 : -1);
}

START_TEST(the_second_gpu_runs_kernels)
{
    setenv("FAKE_GPU_TARGETS", "gfx900,gfx906", 1);
    client_open();
    client_dispatch("increment", client.b, client.a, FENCED);
    client_run();
    check_indices_plus(client.b, 1);
}

/* The emulator's helper threads work for an AQL queue here, but their stacks do not show it to tsan.supp. */
KILN_EXPORT const char *__tsan_default_suppressions(void)
{
    return "race:emulator/\n";
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("aql");
    TCase *tests = tcase_create("gfx906");
    tcase_add_checked_fixture(tests, client_open, NULL);
    tcase_add_test(tests, dependent_dispatches_run);
    tcase_add_test(tests, a_host_that_waited_needs_no_barrier_bit);
    tcase_add_test(tests, rocr_copies_and_fills_with_its_own_kernels);
    tcase_add_loop_test(tests, scratch_is_asked_for_and_large_scratch_given_back, 0, 2);
    tcase_add_loop_test(tests, a_barrier_waits_for_its_signals, 0, 3);
    tcase_add_test(tests, timestamps_fall_within_the_hosts);
    tcase_add_test(tests, an_idle_queue_sleeps);
    tcase_add_loop_test(tests, a_missing_barrier_bit_is_seen, 0, 2);
    tcase_add_test(tests, every_dispatch_needs_an_acquire_fence);
    tcase_add_loop_test(tests, only_the_hosts_changes_to_what_l2_holds_need_a_system_acquire, 0, KILN_COUNT(rereads));
    tcase_add_test(tests, a_kernels_changes_need_no_system_acquire);
    tcase_add_test(tests, a_signal_needs_a_system_release_for_coarse_host_memory);
    tcase_add_test(tests, a_release_covers_only_what_it_waited_for);
    tcase_add_loop_test(tests, a_malformed_packet_is_a_queue_error, 0, KILN_COUNT(malformed));
    tcase_add_test(tests, a_trap_is_a_queue_error);
    tcase_add_test(tests, host_memory_that_is_not_locked_faults);
    tcase_add_loop_test(tests, an_injected_failure_arrives_as_an_event, 0, 2);
    tcase_add_test(tests, destroying_a_queue_stops_its_kernel);
    suite_add_tcase(suite, tests);

    tests = tcase_create("other machines");
    tcase_add_loop_test(tests, the_host_sees_device_memory_only_with_a_large_bar, 0, 2);
    tcase_add_test(tests, the_second_gpu_runs_kernels);
    suite_add_tcase(suite, tests);
    return suite;
}
