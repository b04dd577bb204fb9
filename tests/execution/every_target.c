/* Every GPU in the table runs every_target.cl, and the first of each generation runs it built in every other way. */
#include <stdlib.h>

#include "amdgpu/target.h"
#include "tests/execution/fixture.h"

enum { ITEMS = 7 * 5 * 3, GROUPS = 2 * 3 * 2, WORDS = 8, MAX_RUNS = 256 };

static struct run {
    const struct kiln_target *gpu;
    const char *options, *generic;
} runs[MAX_RUNS];
static int run_count;

static void expect_words(unsigned group, unsigned item, const cl_uint *words)
{
    unsigned x = group % 2 * 7 + item % 7, y = group / 2 % 3 * 5 + item / 7 % 5, z = group / 6 * 3 + item / 35;
    unsigned added_privately = item % 3 == 0 ? 1000 : 0;
    float quotient = (float)(item / 3.0);
    cl_uint expected[WORDS] = {x | y << 8 | z << 16,
                               item + (item % 3 == 2 ? 1000 : 0),
                               2 * item + item % 40 + 1 + added_privately * (item % 40 == 1 ? 2 : 1),
                               group + ((ITEMS - 1 - item) % 3 == 1 ? 1000 : 0),
                               [5] = item % 32 * 3 + group,
                               (cl_uint)(UINT64_C(0x123456789) * item >> 12) / (group + 1),
                               group % 16 * item};
    memcpy(&expected[4], &quotient, sizeof quotient);
    for (unsigned i = 0; i < WORDS; i++) {
        if (words[i] != expected[i])
            ck_abort_msg("%s: word %u of item %u in group %u is %u, not %u", getenv("KILN_TARGETS"), i, item, group,
                         words[i], expected[i]);
    }
}

static cl_kernel build(const struct run *run)
{
    const char *options = test_format("-cl-std=CL2.0 %s", run->options), *binary = test_path("generic.co");
    if (!run->generic)
        return make_kernel(test_read(KERNEL_FILE, NULL), options);
    test_expect_exit(0,
                     test_run(KILN_COMMAND, "compile", "-t", run->generic, "-cl-std=CL2.0", "-o", binary, KERNEL_FILE));
    return kernel_from(binary, "k");
}

START_TEST(a_kernel_gives_the_hosts_answers)
{
    const struct run *run = &runs[_i];
    setenv("KILN_TARGETS", run->gpu->name, true);
    set_up_one_device();

    static cl_uint words[GROUPS][ITEMS][WORDS], sum;
    cl_kernel kernel = build(run);
    cl_mem out = make_buffer(0, sizeof words, NULL),
           counter = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof sum, &(cl_uint){0});
    SET_ARGUMENT(kernel, 0, cl_mem, out);
    SET_ARGUMENT(kernel, 1, cl_mem, counter);
    SET_ARGUMENT(kernel, 2, cl_uint, 3);
    OK(clEnqueueNDRangeKernel(queue, kernel, 3, NULL, XYZ(2 * 7, 3 * 5, 2 * 3), XYZ(7, 5, 3), NO_EVENTS));
    read_buffer(out, words, sizeof words);
    read_buffer(counter, &sum, sizeof sum);
    for (unsigned i = 0; i < GROUPS * ITEMS; i++)
        expect_words(i / ITEMS, i % ITEMS, words[i / ITEMS][i % ITEMS]);
    ck_assert_uint_eq(sum, GROUPS * ITEMS * (ITEMS - 1) / 2);
    tear_down();
}
END_TEST

static void add_runs(const struct kiln_target *gpu, bool is_first_of_generation)
{
    const struct kiln_generation *generation = gpu->generation;
    runs[run_count++] = (struct run){gpu, "", NULL};
    if (!is_first_of_generation)
        return;
    runs[run_count++] = (struct run){gpu, "-cl-opt-disable -mcode-object-version=5", NULL};
    if (generation->generic)
        runs[run_count++] = (struct run){gpu, "", generation->generic};
    if (generation->has_wgp_mode)
        runs[run_count++] = (struct run){gpu, "-mwavefrontsize64 -mcumode", NULL};
    if (generation->preloads_arguments)
        runs[run_count++] = (struct run){gpu, "-mllvm -amdgpu-kernarg-preload-count=3", NULL};
}

Suite *test_suite(void)
{
    if (strstr(NEWER_CLANG, "NOTFOUND"))
        test_skip("clang-22, for the newest GPUs");
    const struct kiln_generation *previous = NULL;
    for (const struct kiln_target *gpu = kiln_targets; gpu < kiln_targets + kiln_target_count; gpu++) {
        bool is_first = gpu->generation != previous && !(gpu->flags & KILN_TARGET_PROTOTYPE);
        previous = is_first ? gpu->generation : previous;
        add_runs(gpu, is_first);
    }
    Suite *suite = suite_create("every target");
    TCase *tests = tcase_create("targets");
    tcase_add_loop_test(tests, a_kernel_gives_the_hosts_answers, 0, run_count);
    tcase_set_timeout(tests, 120);
    suite_add_tcase(suite, tests);
    return suite;
}
