/* bench_compile [SECTION...]: Kiln's build times beside comgr's and the clang driver's, with no cache unless named. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/compile/contenders.h"
#include "bench/compile/memory.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/path.h"
#include "os/process.h"
#include "os/thread.h"
#include "tests/jobs/processes.h"

enum { MAX_SAMPLES = 64, PIGLIT_STRIDE = 19 };

static struct corpus_program one_line;
static struct corpus piglit, hashcat;
static bool complete = true;

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(double *samples, size_t count)
{
    qsort(samples, count, sizeof *samples, ascending);
    return count ? samples[count / 2] : NAN;
}

/* Times two contenders in turns, on `count` programs `stride` apart. Programs that the peer fails on are left out. */
static void race(const char *what, contender *kiln, contender *peer, const char *peer_name,
                 const struct corpus_program *programs, size_t stride, size_t count, const char *goal)
{
    double ours[MAX_SAMPLES], theirs[MAX_SAMPLES], ratios[MAX_SAMPLES];
    size_t kept = 0;
    for (size_t i = 0; i < KILN_MIN(count, (size_t)MAX_SAMPLES); i++) {
        ours[kept] = kiln(&programs[i * stride]);
        theirs[kept] = peer(&programs[i * stride]);
        ratios[kept] = theirs[kept] / ours[kept];
        complete = complete && !isnan(ours[kept]);
        if (!isnan(ratios[kept]))
            kept++;
    }
    complete = complete && kept > 0;
    printf("%-28s %9.2f ms  %-9s %9.2f ms  %8.2fx  %s\n", what, median(ours, kept), peer_name, median(theirs, kept),
           median(ratios, kept), goal);
    fflush(stdout);
}

static void bench_small(void)
{
    race("one line, warm", by_kiln, by_comgr, "comgr", &one_line, 0, 31, "5x");
    race("one line, whole process", by_kiln_process, by_comgr_process, "comgr", &one_line, 0, 15, "1.5x");
    race("one line, whole process", by_kiln_process, by_driver, "driver", &one_line, 0, 9, "");
}

static void bench_piglit(void)
{
    size_t count = KILN_DIVIDE_UP(piglit.count, PIGLIT_STRIDE);
    race("piglit's median, warm", by_kiln, by_comgr, "comgr", piglit.programs, PIGLIT_STRIDE, count, "2x");
}

static void bench_large(void)
{
    race("hashcat, whole process", by_kiln_process, by_driver, "driver", hashcat.programs, 2, 3, "1x");
}

static void bench_parallel(void)
{
    race("eight targets, two jobs", by_kiln_two_jobs, by_kiln_one_job, "one job", hashcat.programs, 0, 1, "1.8x");
}

static void bench_cache(void)
{
    race("hashcat, cache miss", by_kiln_cache_miss, by_kiln, "no cache", hashcat.programs, 0, 9, "0.95x");
    race("hashcat, cache hit", by_kiln_cache_hit, by_comgr, "comgr", hashcat.programs, 0, 3, "100x");
}

static void bench_listing(void)
{
    double times[MAX_SAMPLES], sizes[MAX_SAMPLES];
    size_t count = 0;
    for (size_t i = 0; i < MAX_SAMPLES; i++) {
        struct kiln_process_result result;
        char *rest;
        if (kiln_process_run(&(struct kiln_process){.argv = (const char *[]){BENCH_LIST, NULL}}, &result) == 0 &&
            result.exit_code == 0) {
            times[count] = strtod(result.output, &rest);
            sizes[count++] = strtod(rest, NULL) / 1024;
        }
        kiln_process_result_finish(&result);
    }
    complete = complete && count == MAX_SAMPLES;
    printf("%-28s %9.2f ms, %.2f MiB (goal: 2 ms, 2 MiB)\n", "listing the platform", median(times, count),
           median(sizes, count));
}

static void bench_idle(void)
{
    kiln_thread_sleep(200 * KILN_NS_PER_MS);
    struct processes helpers = processes_find();
    long resident = 0, proportional = 0;
    for (size_t i = 0; i < helpers.count; i++) {
        char pid[16];
        snprintf(pid, sizeof pid, "%d", helpers.pids[i]);
        resident += memory_of(pid, "Rss:");
        proportional += memory_of(pid, "Pss:");
    }
    printf("%-28s %6ld MiB in %zu processes; %ld MiB if shared pages count once (goal: 200 MiB)\n", "idle worker",
           resident / 1024, helpers.count, proportional / 1024);
}

static const struct {
    const char *name;
    void (*run)(void);
} sections[] = {
    {"small", bench_small}, {"piglit", bench_piglit},   {"large", bench_large}, {"parallel", bench_parallel},
    {"cache", bench_cache}, {"listing", bench_listing}, {"idle", bench_idle},
};

static bool run_section(const char *name)
{
    bool known = false;
    for (size_t i = 0; i < KILN_COUNT(sections); i++) {
        if (!name || strcmp(name, sections[i].name) == 0) {
            sections[i].run();
            known = true;
        }
    }
    if (!known)
        fprintf(stderr, "there is no section \"%s\"\n", name);
    return known;
}

static bool prepare(const char *scratch)
{
    one_line.path = kiln_path_join(scratch, "one_line.cl");
    kiln_text_add(&one_line.source, "kernel void twice(global float *a) { a[get_global_id(0)] *= 2.0f; }\n");
    processes_mark();
    return kiln_file_write(one_line.path, one_line.source.data, one_line.source.size) == 0 &&
           corpus_add_piglit(&piglit) && corpus_add_hashcat(&hashcat) && contenders_init(scratch) &&
           !isnan(by_kiln(&one_line)) && !isnan(by_comgr(&one_line));
}

int main(int argc, char **argv)
{
    char *scratch;
    if (kiln_folder_create_temporary("kiln-bench-", &scratch) != 0)
        return EXIT_FAILURE;
    bool ready = prepare(scratch);
    if (ready)
        printf("%-28s %12s  %-22s  %9s  %s\n", "medians, gfx906", "Kiln", "peer", "speed", "goal");
    else
        fputs("this needs piglit, hashcat-data, and a Kiln and a comgr that can build for gfx906\n", stderr);

    if (ready && argc == 1)
        run_section(NULL);
    for (int i = 1; ready && i < argc; i++)
        ready = run_section(argv[i]);
    kiln_folder_remove(scratch);
    return ready && complete ? EXIT_SUCCESS : EXIT_FAILURE;
}
