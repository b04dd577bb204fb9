/* bench_compile [SECTION...]: Kiln's build times beside comgr's and the clang driver's, with no cache unless named. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "bench/compile/contenders.h"
#include "bench/compile/memory.h"
#include "bench/compile/quality.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/path.h"
#include "os/process.h"
#include "os/thread.h"
#include "tests/jobs/processes.h"

enum { MAX_SAMPLES = 64, PIGLIT_STRIDE = 11, EDITS = 8 };

static struct corpus_program one_line;
static struct corpus piglit, hashcat, darkroom; /* the last as it is, and then with each of its edits */
static bool complete = true;

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double quartile(double *samples, size_t count, size_t which)
{
    qsort(samples, count, sizeof *samples, ascending);
    return count ? samples[(count - 1) * which / 4] : NAN;
}

static double median(double *samples, size_t count)
{
    return quartile(samples, count, 2);
}

struct race {
    const char *what;
    contender *kiln, *peer;
    const char *peer_name;
    /* Each round moves on by `stride` programs. */
    const struct corpus_program *programs;
    size_t stride, rounds;
    double goal;
};

/*
 * The two run side by side and take turns to go first, so that a change in the machine's load falls on both. Rounds
 * that the peer fails are left out. Returns the peer's median.
 */
static double run_race(struct race race)
{
    double ours[MAX_SAMPLES], theirs[MAX_SAMPLES], ratios[MAX_SAMPLES];
    size_t kept = 0;
    for (size_t i = 0; i < KILN_MIN(race.rounds, (size_t)MAX_SAMPLES); i++) {
        const struct corpus_program *program = &race.programs[i * race.stride];
        if (i % 2)
            theirs[kept] = race.peer(program);
        ours[kept] = race.kiln(program);
        if (i % 2 == 0)
            theirs[kept] = race.peer(program);
        ratios[kept] = theirs[kept] / ours[kept];
        complete = complete && !isnan(ours[kept]);
        if (!isnan(ratios[kept]))
            kept++;
    }
    complete = complete && kept > 0;
    printf("%-26s %8.2f ms  %-8s %8.2f ms  %6zu  %7.2fx  %7.2f to %-7.2f", race.what, median(ours, kept),
           race.peer_name, median(theirs, kept), kept, median(ratios, kept), quartile(ratios, kept, 1),
           quartile(ratios, kept, 3));
    if (race.goal > 0)
        printf("  %gx", race.goal);
    putchar('\n');
    fflush(stdout);
    return median(theirs, kept);
}

static void bench_small(void)
{
    run_race((struct race){"one line, warm", by_kiln, by_comgr, "comgr", &one_line, 0, 61, 7});
    run_race(
        (struct race){"one line, whole process", by_kiln_process, by_comgr_process, "comgr", &one_line, 0, 21, 2.5});
    run_race((struct race){"one line, whole process", by_kiln_process, by_driver, "driver", &one_line, 0, 9, 0});
}

static void bench_piglit(void)
{
    size_t rounds = KILN_DIVIDE_UP(piglit.count, PIGLIT_STRIDE);
    run_race((struct race){"piglit, warm", by_kiln, by_comgr, "comgr", piglit.programs, PIGLIT_STRIDE, rounds, 3});
}

static void bench_large(void)
{
    run_race((struct race){"hashcat, whole process", by_kiln_process, by_driver, "driver", hashcat.programs, 2, 5, 1});
    run_race((struct race){"hashcat, whole process", by_kiln_process, by_kiln_undivided, "whole", hashcat.programs, 2,
                           5, 1});
}

/* With a core for each part, a build takes what comes before and after the parts, and the longest of them. */
static void bench_chain(double driver)
{
    enum { ROUNDS = 3, CORES = 16 };
    double serial[ROUNDS], longest[ROUNDS], spread[ROUNDS];
    size_t count = 0;
    for (size_t i = 0; i < ROUNDS; i++) {
        struct kiln_build_result result;
        double time = build_with_result(darkroom.programs, NULL, &result);
        double parts = (double)result.parts.took / KILN_NS_PER_MS;
        serial[i] = time - parts;
        longest[i] = (double)result.parts.longest / KILN_NS_PER_MS;
        spread[i] = serial[i] + fmax(longest[i], parts / (double)CORES);
        count = result.parts.count;
        kiln_build_result_finish(&result);
    }
    complete = complete && count > 1;
    printf(
        "%-26s %8.2f ms before and after %zu parts, and %.2f ms for the longest: expect %.1fx the driver on %d cores\n",
        "its longest chain", median(serial, ROUNDS), count, median(longest, ROUNDS), driver / median(spread, ROUNDS),
        CORES);
}

static void bench_parts(void)
{
    const struct corpus_program *program = darkroom.programs;
    double driver =
        run_race((struct race){"56 kernels, two cores", by_kiln_on_two_cores, by_driver, "driver", program, 0, 5, 1.6});
    bench_chain(driver);
}

static void bench_one_core(void)
{
    run_race((struct race){"56 kernels, one core", by_kiln_on_one_core, by_kiln_undivided_on_one_core, "whole",
                           darkroom.programs, 0, 5, 0.87});
}

static void bench_edit(void)
{
    by_kiln_from_cached_parts(darkroom.programs);
    run_race((struct race){"one of 56 kernels edited", by_kiln_from_cached_parts, by_driver, "driver",
                           darkroom.programs + 1, 1, EDITS, 3});
}

static void bench_targets(void)
{
    run_race((struct race){"fifteen targets, one core", by_one_command, by_fifteen_commands, "singly",
                           darkroom.programs, 0, 1, 2});
}

static void bench_quality(void)
{
    complete = compare_code("56 kernels", darkroom.programs, 1) && complete;
    complete = compare_code("hashcat", hashcat.programs, hashcat.count) && complete;
    complete = compare_code("piglit", piglit.programs, piglit.count) && complete;
}

static void bench_parallel(void)
{
    run_race((struct race){"eight targets, two jobs", by_kiln_two_jobs, by_kiln_one_job, "one job",
                           &hashcat.programs[1], 0, 5, 1.8});
    run_race((struct race){"two drivers at once", by_two_drivers_at_once, by_two_drivers_in_turn, "in turn",
                           &hashcat.programs[1], 0, 9, 0});
}

static double processor_time(contender *build, const struct corpus_program *program)
{
    clock_t start = clock();
    build(program);
    return (double)(clock() - start) * 1000 / CLOCKS_PER_SEC;
}

/* A miss costs less than builds vary by. All of it is spent in this process, where it can be timed apart. */
static void bench_miss(void)
{
    enum { ROUNDS = 9, TIMED_APART = 3 };
    double build = run_race((struct race){"hashcat, cache miss", by_kiln_cache_miss, by_kiln, "no cache",
                                          hashcat.programs, 0, ROUNDS, 0.95});
    double extra[TIMED_APART];
    for (size_t i = 0; i < TIMED_APART; i++)
        extra[i] = processor_time(by_kiln_cache_miss, hashcat.programs) - processor_time(by_kiln, hashcat.programs);
    printf("%-26s %8.2f ms of the caller's processor time, or %.2f%% of the build (goal: 5%%)\n", "a miss's own work",
           median(extra, TIMED_APART), 100 * median(extra, TIMED_APART) / build);
}

static void bench_hit(void)
{
    by_kiln_cache_miss(hashcat.programs);
    run_race((struct race){"hashcat, cache hit", by_kiln_cache_hit, by_comgr, "comgr", hashcat.programs, 0, 7, 100});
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
    printf("%-26s %8.2f ms, %.2f MiB (goal: 2 ms, 2 MiB)\n", "listing the platform", median(times, count),
           median(sizes, count));
}

/* The worker keeps something for each GPU that it has met, so it is first made to meet them all. */
static void bench_idle(void)
{
    complete = build_for_every_device(&one_line) && complete;
    kiln_thread_sleep(200 * KILN_NS_PER_MS);
    struct processes helpers = processes_find();
    long resident = 0, proportional = 0;
    for (size_t i = 0; i < helpers.count; i++) {
        char pid[16];
        snprintf(pid, sizeof pid, "%d", helpers.pids[i]);
        resident += memory_of(pid, "Rss:");
        proportional += memory_of(pid, "Pss:");
    }
    printf("%-26s %8ld MiB in %zu processes; %ld MiB if shared pages count once (goal: 200 MiB)\n", "idle worker",
           resident / 1024, helpers.count, proportional / 1024);
}

static const struct {
    const char *name;
    void (*run)(void);
} sections[] = {
    {"small", bench_small},     {"piglit", bench_piglit},     {"large", bench_large}, {"parallel", bench_parallel},
    {"parts", bench_parts},     {"one-core", bench_one_core}, {"edit", bench_edit},   {"targets", bench_targets},
    {"quality", bench_quality}, {"miss", bench_miss},         {"hit", bench_hit},     {"listing", bench_listing},
    {"idle", bench_idle},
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
    /* The edits are to the fourth kernel of each kind. */
    for (unsigned i = 0; i <= EDITS; i++)
        if (!corpus_add_darkroom(&darkroom, i ? 7 * i - 3 : 0))
            return false;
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
        printf("%-26s %11s  %-20s  %6s  %8s  %-18s  %s\n", "medians, gfx906", "Kiln", "peer", "rounds", "speed",
               "   middle half", "goal");
    else
        fputs("this needs piglit, hashcat-data, and a Kiln and a comgr that can build for gfx906\n", stderr);

    if (ready && argc == 1)
        run_section(NULL);
    for (int i = 1; ready && i < argc; i++)
        ready = run_section(argv[i]);
    double load;
    if (ready && getloadavg(&load, 1) == 1 && load > kiln_processor_count())
        printf("The load average is %.1f: other work has blurred these figures.\n", load);
    kiln_folder_remove(scratch);
    return ready && complete ? EXIT_SUCCESS : EXIT_FAILURE;
}
