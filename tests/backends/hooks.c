/* The promises of backends/backend.h that the OpenCL API gives no way to aim at. They hold on real GPUs too. */
#include <stdlib.h>

#include "backends/choice.h"
#include "compiler/compiler.h"
#include "fake-gpu/fake_gpu.h"
#include "os/clock.h"
#include "tests/support/support.h"

static const char source[] =
    "kernel void add(global uint *sum, uint term) { sum[get_global_id(0)] += term; }\n"
    "kernel void spill(global uint *sum, uint count) {\n"
    "    volatile uint terms[64];\n"
    "    for (uint i = 0; i < count; i++) terms[i] = get_global_id(0);\n"
    "    for (uint i = 0; i < count; i++) sum[get_global_id(0)] += terms[i];\n"
    "}\n"
    "typedef struct { uint words[1000]; } Table;\n"
    "kernel void look_up(global uint *sum, uint unused, Table table) { *sum += table.words[999]; }\n";

enum { ITEMS = 200, GROUP = 64 }; /* so the last group is partial */

static struct kiln_choice choice;
static const struct kiln_backend *backend;
static struct kiln_gpu *gpu;
static struct kiln_code_object *object;
static struct kiln_module *module;
static struct kiln_ring *ring;
static struct kiln_alloc *sums;
static struct kiln_reason reason;

#define ck_assert_ok(call) ck_assert_msg((call) == KILN_OK, "%s: %s", #call, reason.text)

static void compile(void)
{
    struct kiln_build_request request = {.target = {.target = gpu->id.target}, .source = kiln_span_of(source)};
    struct kiln_build_result result;
    kiln_build(&request, 0, &result);
    ck_assert_msg(result.status == KILN_BUILD_OK, "%s", kiln_text_string(&result.log));
    object = kiln_code_object_read((struct kiln_span){result.binary.data, result.binary.size}, &reason);
    ck_assert_msg(object, "%s", reason.text);
    kiln_build_result_finish(&result);
}

static void start(void)
{
    kiln_backends_start(&choice);
    ck_assert_msg(choice.gpu_count, "%s; %s", choice.reports[KILN_ROUTE_HSA].reason.text,
                  choice.reports[KILN_ROUTE_PAL].reason.text);
    gpu = choice.gpus[0];
    backend = gpu->backend;
    compile();
    ck_assert_ok(backend->load(gpu, object, &module, &reason));
    ck_assert_ok(backend->open_ring(gpu, &ring, &reason));
    static const uint32_t zeros[ITEMS + 1];
    ck_assert_ok(backend->alloc(gpu, sizeof zeros, KILN_PLACE_DEVICE, &sums, &reason));
    ck_assert_ok(backend->write(gpu, sums, 0, zeros, sizeof zeros, &reason));
}

static void stop(void)
{
    backend->close_ring(ring);
    backend->free(gpu, sums);
    backend->unload(gpu, module);
    kiln_backends_stop(&choice);
    kiln_code_object_free(object);
    if (fake_gpu())
        ck_assert_msg(!fake_gpu()->counters().violations, "%s", fake_gpu()->last_violation());
}

struct arguments {
    uint64_t sums;
    uint32_t number, table[1000];
    uint8_t hidden[512];
};

static struct kiln_launch launch_of(const char *name, struct arguments *arguments)
{
    const struct kiln_kernel_info *kernel = object->kernels;
    while (strcmp(kernel->name, name) != 0)
        kernel++;
    arguments->sums = sums->address;
    return (struct kiln_launch){
        .module = module,
        .kernel = kernel,
        .arguments = arguments,
        .dimensions = 1,
        .grid = {ITEMS, 1, 1},
        .group = {GROUP, 1, 1},
        .scratch_bytes = kernel->scratch_bytes,
        .allocs = &sums,
        .alloc_count = 1,
    };
}

static uint64_t submit(struct kiln_launch launch)
{
    uint64_t ticket;
    ck_assert_ok(backend->submit(ring, &launch, &ticket, &reason));
    return ticket;
}

static struct kiln_interval wait_for(uint64_t ticket)
{
    struct kiln_interval time = {0};
    ck_assert_ok(backend->wait(ring, ticket, &time, &reason));
    return time;
}

static uint32_t sum_at(size_t index)
{
    uint32_t sum;
    ck_assert_ok(backend->read(gpu, sums, index * sizeof sum, &sum, sizeof sum, &reason));
    return sum;
}

START_TEST(transfers_keep_every_byte_across_staging_pieces)
{
    const size_t size = (3 << 20) + 77, offset = 13;
    uint8_t *sent = malloc(size), *received = calloc(1, size);
    uint64_t seed = 1;
    for (size_t i = 0; i < size; i++)
        sent[i] = (uint8_t)test_random(&seed);

    struct kiln_alloc *first, *second;
    ck_assert_ok(backend->alloc(gpu, size + offset, KILN_PLACE_DEVICE, &first, &reason));
    ck_assert_ok(backend->alloc(gpu, size + 1, KILN_PLACE_DEVICE, &second, &reason));
    ck_assert(!first->host || gpu->shares_host_memory);
    ck_assert_ok(backend->write(gpu, first, offset, sent, size, &reason));
    ck_assert_ok(backend->copy(gpu, second, 1, first, offset, size, &reason));
    ck_assert_ok(backend->read(gpu, second, 1, received, size, &reason));
    ck_assert_int_eq(memcmp(sent, received, size), 0);

    backend->free(gpu, first);
    backend->free(gpu, second);
    free(sent);
    free(received);
}
END_TEST

/* Depths and strides that do not divide a batch, so that waits fall at every place in one. */
START_TEST(a_full_ring_wraps_while_tickets_are_passed_over)
{
    enum { LAUNCHES = 2 * KILN_RING_DEPTH + 90, STRIDE = 37 };
    uint64_t tickets[LAUNCHES];
    struct arguments arguments = {0};
    size_t finished = 0;
    for (size_t i = 0; i < LAUNCHES; i++) {
        if (i - finished == KILN_RING_DEPTH)
            wait_for(tickets[(finished += i % 2 ? 1 : STRIDE) - 1]);
        arguments.number = (uint32_t)i;
        tickets[i] = submit(launch_of("add", &arguments));
    }
    wait_for(tickets[LAUNCHES - 1]);
    ck_assert_uint_eq(sum_at(ITEMS - 1), LAUNCHES * (LAUNCHES - 1) / 2);
    ck_assert_uint_eq(sum_at(ITEMS), 0);
}
END_TEST

START_TEST(timed_launches_follow_each_other_on_the_hosts_clock)
{
    struct arguments arguments = {0};
    uint64_t tickets[6], earliest = kiln_clock_now();
    for (size_t i = 0; i < KILN_COUNT(tickets); i++) {
        struct kiln_launch launch = launch_of("add", &arguments);
        launch.timed = i % 2;
        tickets[i] = submit(launch);
    }
    for (size_t i = 0; i < KILN_COUNT(tickets); i++) {
        struct kiln_interval time = wait_for(tickets[i]);
        if (i % 2) {
            ck_assert_uint_ge(time.start, earliest);
            ck_assert_uint_gt(time.end, time.start);
            earliest = time.end;
        }
    }
    ck_assert_uint_le(earliest, kiln_clock_now());
}
END_TEST

START_TEST(scratch_grows_under_outstanding_launches)
{
    struct arguments arguments = {.number = 64};
    struct kiln_launch launch = launch_of("spill", &arguments);
    ck_assert_uint_ge(launch.scratch_bytes, 256);
    uint64_t last = 0;
    for (int i = 0; i < 3; i++, launch.scratch_bytes *= 3)
        last = submit(launch);
    wait_for(last);
    for (size_t i = 0; i < ITEMS; i += 33)
        ck_assert_uint_eq(sum_at(i), i * 64 * 3);
}
END_TEST

/* A kernel in assembly states its wave size twice, and nothing makes the two agree. */
START_TEST(scratch_is_sized_by_the_descriptors_wave)
{
    struct arguments arguments = {.number = 64};
    struct kiln_launch launch = launch_of("spill", &arguments);
    struct kiln_kernel_info kernel = *launch.kernel;
    kernel.wave_size = kernel.wave_size == 64 ? 32 : 64;
    launch.kernel = &kernel;
    wait_for(submit(launch));
    for (size_t i = 0; i < ITEMS; i += 33)
        ck_assert_uint_eq(sum_at(i), i * 64);
}
END_TEST

START_TEST(too_much_scratch_is_refused_and_the_ring_goes_on)
{
    struct arguments arguments = {.number = 1};
    struct kiln_launch launch = launch_of("spill", &arguments);
    launch.scratch_bytes = 256 * 1024;
    uint64_t ticket;
    ck_assert_int_eq(backend->submit(ring, &launch, &ticket, &reason), KILN_REFUSED);
    ck_assert_contains(reason.text, "262144 bytes of private memory");
    wait_for(submit(launch_of("add", &arguments)));
    ck_assert_uint_eq(sum_at(0), 1);
}
END_TEST

START_TEST(arguments_may_be_larger_than_a_slot)
{
    struct arguments arguments = {0};
    struct kiln_launch launch = launch_of("look_up", &arguments);
    launch.grid[0] = 1;
    uint64_t last = 0;
    for (uint32_t i = 1; i <= 3; i++) {
        arguments.table[999] = i;
        last = submit(launch);
    }
    wait_for(last);
    ck_assert_uint_eq(sum_at(0), 6);
}
END_TEST

/* Only code for gfx8 asks for these, so here the term of a sum passes for one. */
START_TEST(hsa_gives_the_apertures_to_code_that_asks)
{
    struct arguments arguments = {0};
    struct kiln_launch launch = launch_of("add", &arguments);
    struct kiln_kernel_info kernel = *launch.kernel;
    struct kiln_argument_info term = kernel.arguments[1];
    kernel.arguments = &term;
    kernel.visible_count = 0;
    kernel.argument_count = 1;
    launch.kernel = &kernel;

    term.kind = KILN_ARGUMENT_HIDDEN_SHARED_BASE;
    wait_for(submit(launch));
    uint32_t shared_base = sum_at(0);
    term.kind = KILN_ARGUMENT_HIDDEN_PRIVATE_BASE;
    wait_for(submit(launch));
    uint32_t private_base = sum_at(0) - shared_base;
    ck_assert_uint_ne(shared_base, 0);
    ck_assert_uint_ne(private_base, 0);
    ck_assert_uint_ne(private_base, shared_base);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("hooks");
    TCase *tests = test_add_case(suite, "hooks", transfers_keep_every_byte_across_staging_pieces,
                                 a_full_ring_wraps_while_tickets_are_passed_over,
                                 timed_launches_follow_each_other_on_the_hosts_clock,
                                 scratch_grows_under_outstanding_launches, scratch_is_sized_by_the_descriptors_wave,
                                 too_much_scratch_is_refused_and_the_ring_goes_on, arguments_may_be_larger_than_a_slot);
    const char *chosen = getenv("KILN_BACKEND");
    if (chosen && strcmp(chosen, "hsa") == 0)
        tcase_add_test(tests, hsa_gives_the_apertures_to_code_that_asks);
    tcase_add_checked_fixture(tests, start, stop);
    return suite;
}
