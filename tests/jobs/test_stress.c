/* Mixed builds from eight threads while compilers and their supervisors are killed at random. */
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "compiler/compiler.h"
#include "os/clock.h"
#include "os/environment.h"
#include "os/file.h"
#include "os/thread.h"
#include "tests/jobs/processes.h"
#include "tests/support/support.h"

enum { THREADS = 8, BUILDS_PER_KILL = 5 };

static const char *const targets[] = {"gfx900", "gfx906", "gfx1030"};

static const struct recipe {
    enum kiln_build_action action;
    const char *options, *source;
} recipes[] = {
    {KILN_ACTION_BUILD, "", "kernel void k(global float *a) { a[get_global_id(0)] *= 2; }"},
    {KILN_ACTION_BUILD, "-cl-std=CL2.0 -D F=exp", "kernel void k(global float *a) { *a = F(*a); }"},
    {KILN_ACTION_BUILD, "-cl-opt-disable", "#warning noted\nkernel void k(global int *a) { atomic_inc(a); }"},
    {KILN_ACTION_BUILD, "", "kernel void k(void) { undeclared; }"},
    {KILN_ACTION_COMPILE, "", "int twice(int x) { return 2 * x; }"},
    {KILN_ACTION_ASSEMBLY, "", "kernel void k(global int *a) { *a = 7; }"},
};

enum { KINDS = KILN_COUNT(targets) * KILN_COUNT(recipes) };

static struct kiln_build_result references[KINDS];
static int build_count;
static atomic_int started, finished, interrupted, wrong;

static void build(size_t kind, struct kiln_build_result *out_result)
{
    const struct recipe *recipe = &recipes[kind % KILN_COUNT(recipes)];
    struct kiln_build_request request = {
        .action = recipe->action,
        .target = {.target = kiln_target_find(targets[kind / KILN_COUNT(recipes)])},
        .options = recipe->options,
        .source = kiln_span_of(recipe->source),
    };
    kiln_build(&request, 0, out_result);
}

static void build_and_judge(size_t kind)
{
    struct kiln_build_result result;
    build(kind, &result);
    const struct kiln_build_result *reference = &references[kind];
    const char *log = kiln_text_string(&result.log);
    if (result.status == KILN_BUILD_FAILED && result.binary.size == 0 &&
        (strstr(log, "crashed or was killed") || strstr(log, "cannot start"))) {
        interrupted++;
    } else if (result.status != reference->status ||
               !kiln_spans_equal(kiln_text_span(&result.binary), kiln_text_span(&reference->binary)) ||
               !kiln_spans_equal(kiln_text_span(&result.log), kiln_text_span(&reference->log))) {
        fprintf(stderr, "a build of kind %zu gave status %d and this log:\n%s\n", kind, result.status, log);
        wrong++;
    }
    kiln_build_result_finish(&result);
}

static void keep_building(void *unused)
{
    (void)unused;
    for (int number; (number = started++) < build_count; finished++)
        build_and_judge(test_random(&(uint64_t){(uint64_t)number}) % KINDS);
}

/* Paced by the builds and not by the clock, so that a slow machine sees the same mixture. */
static void keep_killing(void)
{
    uint64_t seed = 1;
    for (int next = 1; finished < build_count; kiln_thread_sleep(test_random(&seed) % (4 * KILN_NS_PER_MS))) {
        if (finished < next)
            continue;
        struct processes victims = processes_find();
        if (victims.count)
            kill(victims.pids[test_random(&seed) % victims.count], SIGKILL);
        next = finished + BUILDS_PER_KILL;
    }
}

/* A supervisor and its spare runner, and a second pair if a job fell back on spawning. */
static bool helpers_are_idle(void)
{
    struct processes helpers = processes_find();
    for (size_t i = 0; i < helpers.count; i++)
        if (count_descriptors(helpers.pids[i]) > 8)
            return false;
    return helpers.count == 2 || helpers.count == 4;
}

static void fail_on_file(void *unused, const char *name)
{
    (void)unused;
    ck_abort_msg("the temporary file %s was left behind", name);
}

static void stress(int builds, const char *use_worker)
{
    processes_mark();
    ck_assert_int_eq(kiln_folder_create(test_path("tmp")), 0);
    kiln_environment_set("TMPDIR", test_path("tmp"));
    kiln_environment_set("KILN_CACHE", "0");
    kiln_environment_set("KILN_JOBS", "4");
    kiln_environment_set("KILN_WORKER", use_worker);
    for (size_t kind = 0; kind < KINDS; kind++) {
        build(kind, &references[kind]);
        bool is_meant_to_fail = strstr(recipes[kind % KILN_COUNT(recipes)].source, "undeclared");
        ck_assert_int_eq(references[kind].status, is_meant_to_fail ? KILN_BUILD_FAILED : KILN_BUILD_OK);
    }
    size_t descriptors = count_descriptors(getpid());

    build_count = builds;
    struct kiln_thread threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        ck_assert(kiln_thread_start(&threads[i], keep_building, NULL));
    keep_killing();
    for (size_t i = 0; i < THREADS; i++)
        kiln_thread_join(&threads[i]);
    printf("%d builds, of which %d were interrupted\n", builds, interrupted);
    ck_assert_int_gt(interrupted, 0);
    ck_assert_int_lt(interrupted, builds / 2);

    interrupted = 0;
    build_and_judge(0);
    ck_assert_int_eq(interrupted, 0);
    ck_assert_int_eq(wrong, 0);

    for (int patience = 1000; !helpers_are_idle(); kiln_thread_sleep(10 * KILN_NS_PER_MS))
        ck_assert_msg(patience-- > 0, "a helper, or a descriptor of one, was leaked");
    ck_assert_uint_le(count_descriptors(getpid()), descriptors + 1);
    ck_assert_int_eq(kiln_folder_list(test_path("tmp"), fail_on_file, NULL), 0);
}

START_TEST(a_hundred_builds)
{
    stress(100, "1");
}
END_TEST

START_TEST(a_thousand_builds_in_the_worker)
{
    stress(1000, "1");
}
END_TEST

START_TEST(a_thousand_spawned_builds)
{
    stress(1000, "0");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("stress");
    test_add_case(suite, "quick", a_hundred_builds);
    tcase_set_timeout(test_add_case(suite, "worker", a_thousand_builds_in_the_worker), 1800);
    tcase_set_timeout(test_add_case(suite, "spawned", a_thousand_spawned_builds), 1800);
    return suite;
}
