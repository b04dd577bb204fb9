/* Whatever goes wrong below a backend must end as an OpenCL error, with no hang, crash or leak. */
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/macros.h"
#include "tests/backends/workload.h"

static void inject_at(const char *fault, uint64_t occurrence)
{
    char text[64];
    snprintf(text, sizeof text, "%s:%llu", fault, (unsigned long long)occurrence);
    ck_assert(fake_gpu()->inject(text));
}

static void expect_no_violation(void)
{
    ck_assert_msg(!fake_gpu()->counters().violations, "%s", fake_gpu()->last_violation());
}

static bool is_hsa(void)
{
    return strcmp(getenv("KILN_BACKEND"), "hsa") == 0;
}

/* Injects `fault:n`. Returns the next N that will make a difference, or 0 if this one made none. */
typedef uint64_t trial(const char *fault, uint64_t n);

/* Counts the trials that met their fault. Each has a process of its own, since the drivers do some things once only. */
static unsigned survive_each(trial *try, const char *fault)
{
    uint64_t *next = mmap(NULL, sizeof *next, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    ck_assert_ptr_ne(next, MAP_FAILED);
    unsigned trials = 0;
    for (uint64_t n = 1; n; n = *next, trials++) {
        pid_t child = check_fork();
        if (!child) {
            *next = try(fault, n);
            exit(EXIT_SUCCESS);
        }
        int status;
        waitpid(child, &status, 0);
        ck_assert_msg(!status, "%s:%d: wait status 0x%x", fault, (int)n, status);
    }
    return trials - 1;
}

/* A driver may do without an allocation, so there need not be an error. The GPU must be whole in any case. */
static void expect_recovery(cl_device_id gpu)
{
    fake_gpu()->inject("");
    ck_assert_int_eq(workload_run(gpu), CL_SUCCESS);
    expect_no_violation();
}

static uint64_t fail_allocation(const char *fault, uint64_t occurrence)
{
    expect_all_given_back_at_exit();
    cl_device_id gpu = first_gpu();
    uint64_t before = fake_gpu()->counters().allocations;
    inject_at(fault, occurrence);
    cl_int error = workload_run(gpu);
    bool reached = fake_gpu()->counters().allocations - before >= occurrence;
    ck_assert_msg(reached || !error, "error %d with nothing injected", error);
    expect_recovery(gpu);
    return reached ? occurrence + 1 : 0;
}

START_TEST(memory_may_run_out_at_each_allocation)
{
    /* The Nth allocation alone, or every one from it on. ROCr's own set-up does not survive the latter. */
    ck_assert_uint_ge(survive_each(fail_allocation, is_hsa() ? "allocation" : "exhausted"), 5);
}
END_TEST

static uint64_t run_on_budget(const char *memory, uint64_t kib)
{
    expect_all_given_back_at_exit();
    cl_device_id gpu = first_gpu();
    inject_at(memory, kib);

    /* The first use sets the driver up. The second, beside it, has to make do with what is left. */
    struct workload first;
    cl_int error = workload_open(&first, gpu);
    if (!error)
        error = workload_launch(&first, NULL);
    if (!error)
        error = clFinish(first.queue);
    if (!error)
        error = workload_run(gpu);
    workload_close(&first);
    uint64_t next = fake_gpu()->counters().next_budget;
    expect_recovery(gpu);

    /* A backend that asks how much is left may give up with no request refused. */
    return error && !next ? kib + 512 : next;
}

START_TEST(any_budget_of_memory_gives_results_or_an_error)
{
    ck_assert_uint_ge(survive_each(run_on_budget, _i ? "device-kib" : "host-kib"), 3);
}
END_TEST

START_TEST(memory_may_be_gone_before_the_first_launch)
{
    struct workload workload;
    ck_assert_int_eq(workload_open(&workload, first_gpu()), CL_SUCCESS);
    inject_at("exhausted", 1);
    ck_assert_int_ne(workload_run(first_gpu()), CL_SUCCESS);
    ck_assert_int_eq(workload_launch(&workload, NULL), CL_OUT_OF_RESOURCES);
    workload_close(&workload);

    fake_gpu()->inject("");
    ck_assert_int_eq(workload_run(first_gpu()), CL_SUCCESS);
}
END_TEST

static void run_illegal_instruction(const struct workload *workload)
{
    const char *source = "kernel void illegal(void) { __asm volatile(\".long 0xffffffff\"); }";
    cl_program program = clCreateProgramWithSource(workload->context, 1, &source, NULL, NULL);
    ck_assert_int_eq(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_SUCCESS);
    cl_kernel kernel = clCreateKernel(program, "illegal", NULL);
    cl_event failed;
    ck_assert_int_eq(clEnqueueTask(workload->queue, kernel, 0, NULL, &failed), CL_SUCCESS);
    ck_assert_int_eq(clWaitForEvents(1, &failed), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    clReleaseEvent(failed);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
}

/* The second time the queue has failed. */
START_TEST(device_memory_may_run_out_after_a_queue_is_released)
{
    expect_all_given_back_at_exit();
    mallopt(M_PERTURB, 1); /* so that a use of the freed queue shows */
    cl_device_id gpu = first_gpu();
    struct workload workload;
    ck_assert_int_eq(workload_open(&workload, gpu), CL_SUCCESS);
    if (_i)
        run_illegal_instruction(&workload);
    else
        ck_assert_int_eq(workload_run(gpu), CL_SUCCESS);
    inject_at("exhausted", 1);
    cl_int error;
    ck_assert_ptr_null(clCreateBuffer(workload.context, 0, 64 << 20, NULL, &error));
    ck_assert_int_eq(error, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    workload_close(&workload);
    fake_gpu()->inject("");
    ck_assert_int_eq(workload_run(gpu), CL_SUCCESS);
}
END_TEST

/* Leaves what the backend and its driver keep for the life of the process. */
static struct fake_gpu_counters warm_up(cl_device_id gpu)
{
    ck_assert_int_eq(workload_run(gpu), CL_SUCCESS);
    return fake_gpu()->counters();
}

static void expect_no_leak(struct fake_gpu_counters before)
{
    struct fake_gpu_counters after = fake_gpu()->counters();
    ck_assert_uint_le(after.live_allocations, before.live_allocations);
    ck_assert_uint_le(after.live_queues, before.live_queues);
}

START_TEST(a_failed_allocation_leaks_nothing)
{
    cl_device_id gpu = first_gpu();
    struct fake_gpu_counters before = warm_up(gpu);
    uint64_t allocations = warm_up(gpu).allocations - before.allocations, errors = 0;
    for (uint64_t occurrence = 1; occurrence <= allocations; occurrence++) {
        inject_at("exhausted", occurrence);
        errors += workload_run(gpu) != CL_SUCCESS;
    }
    ck_assert_uint_gt(errors, 0);
    expect_no_leak(before);
}
END_TEST

START_TEST(memory_that_the_driver_will_not_map_still_gets_results)
{
    cl_device_id gpu = first_gpu();
    struct fake_gpu_counters before = warm_up(gpu);
    struct workload workload;
    ck_assert_int_eq(workload_open(&workload, gpu), CL_SUCCESS);
    cl_uint words[WORKLOAD_ITEMS] = {0};
    if (_i)
        inject_at("allocation", 1);
    cl_mem buffer = clCreateBuffer(workload.context, CL_MEM_USE_HOST_PTR, sizeof words, words, NULL);
    ck_assert_int_eq(clSetKernelArg(workload.kernel, 0, sizeof buffer, &buffer), CL_SUCCESS);
    words[7] = 100;
    ck_assert_int_eq(workload_launch(&workload, NULL), CL_SUCCESS);
    ck_assert_int_eq(clFinish(workload.queue), CL_SUCCESS);
    ck_assert_uint_eq(words[7], 107);

    inject_at("exhausted", 1);
    cl_int error;
    ck_assert_ptr_null(clCreateBuffer(workload.context, CL_MEM_USE_HOST_PTR, sizeof words, words, &error));
    ck_assert_int_eq(error, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    ck_assert_ptr_null(clSVMAlloc(workload.context, 0, sizeof words, 0));
    clReleaseMemObject(buffer);
    workload_close(&workload);
    expect_no_leak(before);
}
END_TEST

static const struct {
    const char *fault, *notice;
} disasters[] = {{"fault", "memory fault"}, {"lost", "reset"}, {"hang", "reset"}};

START_TEST(a_stopped_gpu_fails_its_commands_and_all_later_ones)
{
    expect_all_given_back_at_exit();
    cl_device_id gpu = first_gpu();
    struct fake_gpu_counters before = warm_up(gpu);
    struct workload workload;
    ck_assert_int_eq(workload_open(&workload, gpu), CL_SUCCESS);
    ck_assert_int_eq(workload_launch(&workload, NULL), CL_SUCCESS);
    ck_assert_int_eq(workload_check(&workload), CL_SUCCESS);

    inject_at(disasters[_i].fault, 2);
    cl_event last = NULL;
    workload_launch(&workload, NULL);
    ck_assert_int_eq(workload_launch(&workload, &last), CL_SUCCESS);
    ck_assert_int_eq(clWaitForEvents(1, &last), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    clReleaseEvent(last);
    ck_assert_int_ne(workload_check(&workload), CL_SUCCESS);
    workload_close(&workload);
    ck_assert_contains(workload.notice, disasters[_i].notice);

    ck_assert_int_ne(workload_run(gpu), CL_SUCCESS);
    expect_no_leak(before);
}
END_TEST

/* ROCr spins for ever if the GPU stops while it loads code, so this does all of a workload but that. */
static cl_int stop_gpu_after_load(cl_device_id gpu, const char *fault, uint64_t dispatch, uint64_t *out_before)
{
    struct workload loaded, other;
    ck_assert(!workload_open(&loaded, gpu) && !workload_launch(&loaded, NULL) && !clFinish(loaded.queue));
    *out_before = fake_gpu()->counters().dispatches;
    inject_at(fault, dispatch);
    cl_int error = workload_open(&other, gpu);
    if (!error)
        error = workload_launch(&loaded, NULL);
    if (!error)
        error = workload_check(&loaded);
    workload_close(&other);
    workload_close(&loaded);
    return error;
}

/* The drivers' own dispatches count too, such as those with which ROCr copies. */
static uint64_t stop_gpu(const char *fault, uint64_t dispatch)
{
    cl_device_id gpu = first_gpu();
    uint64_t before = 0;
    if (!is_hsa())
        inject_at(fault, dispatch);
    cl_int error = is_hsa() ? stop_gpu_after_load(gpu, fault, dispatch, &before) : workload_run(gpu);
    bool reached = fake_gpu()->counters().dispatches - before >= dispatch;
    ck_assert_msg(reached == (error != CL_SUCCESS), "error %d with %s:%d", error, fault, (int)dispatch);
    return reached ? dispatch + 1 : 0;
}

START_TEST(the_gpu_may_stop_at_each_dispatch)
{
    ck_assert_uint_gt(survive_each(stop_gpu, disasters[_i].fault), 0);
}
END_TEST

/* The second time on a kernel under which ROCr would never finish destroying the queue. */
START_TEST(a_kernel_that_strays_gives_an_error)
{
    setenv("FAKE_GPU_INJECT", _i ? "new-kfd" : "", true);
    struct workload workload;
    ck_assert_int_eq(workload_open(&workload, first_gpu()), CL_SUCCESS);
    size_t far_away = (size_t)1 << 31, one = 1;
    cl_event strayed;
    ck_assert_int_eq(
        clEnqueueNDRangeKernel(workload.queue, workload.kernel, 1, &far_away, &one, NULL, 0, NULL, &strayed),
        CL_SUCCESS);
    ck_assert_int_eq(clWaitForEvents(1, &strayed), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    clReleaseEvent(strayed);
    workload_close(&workload);
    ck_assert_contains(workload.notice, "memory fault at 0x");
}
END_TEST

START_TEST(an_illegal_instruction_spares_later_commands)
{
    struct workload workload;
    ck_assert_int_eq(workload_open(&workload, first_gpu()), CL_SUCCESS);
    run_illegal_instruction(&workload);
    ck_assert_int_eq(workload_launch(&workload, NULL), CL_SUCCESS);
    ck_assert_int_eq(workload_check(&workload), CL_SUCCESS);
    workload_close(&workload);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("faults");
    TCase *memory = test_add_case(suite, "memory", memory_may_run_out_at_each_allocation,
                                  memory_may_be_gone_before_the_first_launch, a_failed_allocation_leaks_nothing);
    /* ROCr aborts if it finds no host memory for a queue or a copy engine, so only device memory is rationed. */
    tcase_add_loop_test(memory, any_budget_of_memory_gives_results_or_an_error, is_hsa() ? 1 : 0, 2);
    tcase_add_loop_test(memory, device_memory_may_run_out_after_a_queue_is_released, 0, 2);
    tcase_add_loop_test(memory, memory_that_the_driver_will_not_map_still_gets_results, 0, 2);
    TCase *loss = test_add_case(suite, "loss", an_illegal_instruction_spares_later_commands);
    tcase_add_loop_test(loss, a_kernel_that_strays_gives_an_error, 0, 2);
    tcase_add_loop_test(loss, a_stopped_gpu_fails_its_commands_and_all_later_ones, 0, KILN_COUNT(disasters));
    tcase_add_loop_test(loss, the_gpu_may_stop_at_each_dispatch, 0, KILN_COUNT(disasters));
    return suite;
}
