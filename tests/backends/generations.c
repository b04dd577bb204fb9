/*
 * A quick slice on every GPU that the route has: whatever a backend or the fake does differently by generation.
 * ROCM_VERSION, as major * 100 + minor, says which GPUs an HSA route has.
 */
#include <stdlib.h>

#include "amdgpu/target.h"
#include "base/macros.h"
#include "tests/backends/workload.h"

/* Three ids, local memory of both kinds, scratch, and a generic pointer to each address space. */
static const char *source = "__attribute__((noinline)) void add(uint *sum, uint term) { *sum += term; }\n"
                            "kernel void mix(global uint *words, local uint *more, uint step) {\n"
                            "    local uint fixed[96];\n"
                            "    uint own[40], i = get_global_linear_id(), lane = get_local_linear_id();\n"
                            "    for (uint k = 0; k < 40; k++)\n"
                            "        own[k] = k * i;\n"
                            "    fixed[lane] = more[lane] = step;\n"
                            "    add(&own[i % 40], 1);\n"
                            "    add(&fixed[lane], own[i % 40]);\n"
                            "    add(&more[lane], fixed[lane]);\n"
                            "    add(&words[i], more[lane]);\n"
                            "}\n";

enum { WIDTH = 19, HEIGHT = 7, DEPTH = 5, ITEMS = WIDTH * HEIGHT * DEPTH }; /* the last groups are partial */
enum { WORDS = 10000 };                                                     /* more than one packet may copy */

#define OK(call) ck_assert_msg((call) == CL_SUCCESS, "%s: %s: %s", target->name, #call, workload.notice)

static const struct kiln_target *target;
static struct workload workload;

static void launch_mix(const char *options, cl_mem words, cl_uint step)
{
    cl_program program = clCreateProgramWithSource(workload.context, 1, &source, NULL, NULL);
    OK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "mix", NULL);
    OK(clSetKernelArg(kernel, 0, sizeof words, &words));
    OK(clSetKernelArg(kernel, 1, 96 * sizeof(cl_uint), NULL));
    OK(clSetKernelArg(kernel, 2, sizeof step, &step));
    const size_t grid[] = {WIDTH, HEIGHT, DEPTH}, group[] = {8, 4, 3};
    cl_event event;
    OK(clEnqueueNDRangeKernel(workload.queue, kernel, 3, NULL, grid, group, 0, NULL, &event));
    OK(clWaitForEvents(1, &event));

    cl_ulong start, end;
    OK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL));
    OK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
    ck_assert_uint_gt(end, start);
    clReleaseEvent(event);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
}

START_TEST(kernels_run)
{
    target = &kiln_targets[_i];
    setenv("FAKE_GPU_TARGETS", target->name, true);
    cl_device_id gpus[MAX_GPUS];
    ck_assert_msg(find_gpus(gpus) == 1, "%s is not found", target->name);
    ck_assert_contains(device_text(gpus[0], CL_DEVICE_NAME), target->name);
    OK(workload_connect(&workload, gpus[0], CL_QUEUE_PROFILING_ENABLE));

    static cl_uint words[WORDS];
    for (cl_uint i = 0; i < WORDS; i++)
        words[i] = i;
    workload.buffer = clCreateBuffer(workload.context, CL_MEM_COPY_HOST_PTR, sizeof words, words, NULL);
    /* The second launch needs larger slots of scratch, and on gfx8 it finds the apertures in its arguments. */
    launch_mix("-cl-std=CL2.0 -mcode-object-version=4", workload.buffer, 100);
    launch_mix("-cl-std=CL2.0 -mcode-object-version=5 -mwavefrontsize64", workload.buffer, 20);
    memset(words, 0, sizeof words);
    OK(clEnqueueReadBuffer(workload.queue, workload.buffer, CL_TRUE, 0, sizeof words, words, 0, NULL, NULL));
    for (cl_uint i = 0; i < WORDS; i++)
        if (words[i] != i + (i < ITEMS ? 2 * (100 + 20 + i % 40 * i + 1) : 0))
            ck_abort_msg("%s: word %u is %u", target->name, i, words[i]);
    workload_close(&workload);
    ck_assert_str_eq(fake_gpu()->last_violation(), "");
}
END_TEST

START_TEST(a_gpu_that_pal_lacks_is_listed_but_runs_nothing)
{
    setenv("FAKE_GPU_TARGETS", kiln_targets[_i].name, true);
    ck_assert_contains(device_text(first_gpu(), CL_DEVICE_NAME), kiln_targets[_i].name);
    ck_assert_contains(device_text(first_gpu(), CL_DEVICE_WHY_NO_EXECUTION_KILN), "the HSA backend runs them");
    ck_assert_int_ne(workload_connect(&workload, first_gpu(), 0), CL_SUCCESS);
    workload_close(&workload);
    ck_assert_uint_eq(fake_gpu()->counters().pm4_submissions, 0);
}
END_TEST

Suite *test_suite(void)
{
    const char *rocm = getenv("ROCM_VERSION");
    Suite *suite = suite_create("generations");
    for (int i = 0; i < (int)kiln_target_count; i++) {
        const struct kiln_target *gpu = &kiln_targets[i];
        TCase *tests = tcase_create(gpu->name);
        if (rocm ? gpu->first_rocm <= strtoul(rocm, NULL, 10) : gpu->flags & KILN_TARGET_PAL)
            tcase_add_loop_test(tests, kernels_run, i, i + 1);
        else if (!rocm && !(gpu->flags & KILN_TARGET_PROTOTYPE))
            tcase_add_loop_test(tests, a_gpu_that_pal_lacks_is_listed_but_runs_nothing, i, i + 1);
        suite_add_tcase(suite, tests);
    }
    return suite;
}
