/* The HSA backend guards ROCr against a lack of memory. That must not stall or refuse work that can be done. */
#include "backends/choice.h"
#include "backends/hsa/hsa.h"
#include "compiler/compiler.h"
#include "fake-gpu/fake_gpu.h"
#include "tests/support/support.h"

static const char source[] = "kernel void spill(void) { volatile uint ids[8]; ids[get_local_id(0) % 8] = 1; }";

static struct kiln_choice choice;
static const struct kiln_backend *backend;
static struct kiln_gpu *gpu;
static struct kiln_code_object *object;
static struct kiln_module *module;
static struct kiln_reason reason;

static void start(void)
{
    kiln_backends_start(&choice);
    ck_assert_msg(choice.gpu_count, "%s", choice.reports[KILN_ROUTE_HSA].reason.text);
    gpu = choice.gpus[0];
    backend = gpu->backend;

    struct kiln_build_request request = {.target = {.target = gpu->id.target}, .source = kiln_span_of(source)};
    struct kiln_build_result result;
    kiln_build(&request, 0, &result);
    object = kiln_code_object_read((struct kiln_span){result.binary.data, result.binary.size}, &reason);
    ck_assert_msg(object, "%s", kiln_text_string(&result.log));
    kiln_build_result_finish(&result);
    ck_assert_int_eq(backend->load(gpu, object, &module, &reason), KILN_OK);
}

static void stop(void)
{
    backend->unload(gpu, module);
    kiln_backends_stop(&choice);
    kiln_code_object_free(object);
}

static enum kiln_status allocated = KILN_REFUSED;

static void allocate(void *unused)
{
    (void)unused;
    struct kiln_alloc *alloc;
    allocated = backend->alloc(gpu, 1, KILN_PLACE_DEVICE, &alloc, NULL);
    if (!allocated)
        backend->free(gpu, alloc);
}

static __typeof__(hsa_executable_freeze) *real_freeze;

static hsa_status_t allocate_and_freeze(hsa_executable_t executable, const char *options)
{
    allocate(NULL);
    return real_freeze(executable, options);
}

START_TEST(memory_can_be_had_while_a_later_load_waits_for_the_gpu)
{
    backend->unload(gpu, module);
    real_freeze = kiln_rocr.hsa_executable_freeze;
    kiln_rocr.hsa_executable_freeze = allocate_and_freeze;
    ck_assert_int_eq(backend->load(gpu, object, &module, &reason), KILN_OK);
    ck_assert_int_eq(allocated, KILN_OK);
}
END_TEST

START_TEST(a_thread_that_was_held_back_learns_of_a_loss_meanwhile)
{
    ck_assert_int_eq(kiln_hsa_lock_memory(kiln_hsa_gpu(gpu), 0, &reason), KILN_OK);
    struct kiln_thread waiter;
    ck_assert(kiln_thread_start(&waiter, allocate, NULL));
    kiln_thread_sleep(50 * KILN_NS_PER_MS);
    kiln_driver_lose(kiln_driver_gpu(gpu), &(struct kiln_reason){"the GPU was reset"});
    kiln_hsa_unlock_memory();
    kiln_thread_join(&waiter);
    ck_assert_int_eq(allocated, KILN_DEVICE_LOST);
}
END_TEST

/* In groups of three wavefronts, each of which takes 1 MiB. */
static enum kiln_status spill(struct kiln_ring *ring, uint32_t groups)
{
    static const char arguments[512];
    struct kiln_launch launch = {
        .module = module,
        .kernel = object->kernels,
        .arguments = arguments,
        .dimensions = 1,
        .grid = {groups * 192, 1, 1},
        .group = {192, 1, 1},
        .scratch_bytes = 16 << 10,
    };
    uint64_t ticket;
    enum kiln_status status = backend->submit(ring, &launch, &ticket, &reason);
    return status ? status : backend->wait(ring, ticket, NULL, &reason);
}

START_TEST(a_small_launch_needs_scratch_for_its_own_groups_only)
{
    struct kiln_ring *ring;
    ck_assert_int_eq(backend->open_ring(gpu, &ring, &reason), KILN_OK);
    ck_assert(fake_gpu()->inject("device-kib:32768"));
    ck_assert_msg(spill(ring, 1) == KILN_OK, "%s", reason.text);
    ck_assert_msg(spill(ring, 1) == KILN_OK, "%s", reason.text);
    ck_assert_int_eq(spill(ring, 1000), KILN_OUT_OF_DEVICE_MEMORY);
    backend->close_ring(ring);
}
END_TEST

/* 37 groups fit, but ROCr rounds them up to 40. */
START_TEST(scratch_that_almost_fits_does_not_hang)
{
    struct kiln_ring *ring;
    ck_assert_int_eq(backend->open_ring(gpu, &ring, &reason), KILN_OK);
    ck_assert(fake_gpu()->inject("device-kib:120000"));
    enum kiln_status status = spill(ring, 37);
    ck_assert_msg(status == KILN_OUT_OF_DEVICE_MEMORY || (status == KILN_OK && !kiln_rocr.is_old), "%s", reason.text);
    backend->close_ring(ring);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("guards");
    TCase *tests =
        test_add_case(suite, "guards", memory_can_be_had_while_a_later_load_waits_for_the_gpu,
                      a_thread_that_was_held_back_learns_of_a_loss_meanwhile,
                      a_small_launch_needs_scratch_for_its_own_groups_only, scratch_that_almost_fits_does_not_hang);
    tcase_add_checked_fixture(tests, start, stop);
    return suite;
}
