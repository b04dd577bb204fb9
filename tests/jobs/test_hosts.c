/* Jobs inside applications that do awkward things, and what is left when those applications end. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/environment.h"
#include "os/thread.h"
#include "tests/jobs/plan.h"
#include "tests/jobs/processes.h"
#include "tests/support/support.h"

/* With a job running: the supervisor, the runner, the spare runner and, unless the runner is the compiler, clang. */
static size_t busy_process_count(int way)
{
    return way == IN_WORKER ? 3 : 4;
}

static void kill_all_helpers(void)
{
    struct processes helpers = processes_find();
    ck_assert_uint_gt(helpers.count, 0);
    for (size_t i = 0; i < helpers.count; i++)
        kill(helpers.pids[i], SIGKILL);
}

START_TEST(a_host_that_ignores_sigchld)
{
    signal(SIGCHLD, SIG_IGN);
    expect_small_build(_i);
}
END_TEST

START_TEST(a_host_that_waits_for_all_its_children)
{
    expect_small_build(_i);
    ck_assert_int_eq(wait(NULL), -1);
    ck_assert_int_eq(errno, ECHILD);
}
END_TEST

START_TEST(a_host_without_standard_streams)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        close(fd);
    expect_small_build(_i);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        ck_assert_int_eq(fcntl(fd, F_GETFD), -1);
}
END_TEST

START_TEST(a_host_that_reuses_kilns_descriptor)
{
    int first_free = dup(STDERR_FILENO);
    close(first_free);
    expect_small_build(_i);
    int file = open(test_write("own", ""), O_WRONLY), last = first_free + 32;
    for (int fd = first_free; fd < last; fd++)
        dup2(file, fd);

    expect_small_build(_i);
    for (int fd = first_free; fd < last; fd++)
        ck_assert_int_eq(lseek(fd, 0, SEEK_END), 0);
}
END_TEST

START_TEST(a_hosts_pipe_is_not_held_open)
{
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    expect_small_build(_i);
    close(ends[1]);
    ck_assert_int_eq(poll(&(struct pollfd){.fd = ends[0], .events = POLLIN}, 1, 10000), 1);
}
END_TEST

START_TEST(a_host_with_foreign_libraries)
{
    test_write("lib/libc.so.6", "not a library");
    kiln_environment_set("LD_LIBRARY_PATH", test_path("lib"));
    kiln_environment_set("LD_PRELOAD", test_path("lib/libc.so.6"));
    ck_assert_uint_eq(expect_small_build(_i)->log.size, 0);
}
END_TEST

START_TEST(a_host_that_changes_folder)
{
    test_write("good/here.h", "");
    test_write("bad/here.h", "#error the second folder\n");
    static const char source[] = "#include <here.h>\n";
    for (int i = 0; i < 2; i++) {
        ck_assert_int_eq(chdir(test_path(i ? "bad" : "good")), 0);
        struct plan plan;
        plan_init(&plan, _i, source);
        plan_add_option(&plan, "-I.");
        plan_expect(&plan, i ? KILN_JOB_FAILED : KILN_JOB_SUCCEEDED);
    }

    ck_assert_int_eq(unlink("here.h"), 0);
    ck_assert_int_eq(rmdir(test_path("bad")), 0);
    expect_small_build(_i);
}
END_TEST

static void do_nothing(int signal)
{
    (void)signal;
}

START_TEST(a_host_with_a_busy_timer)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = do_nothing}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    expect_small_build(_i);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
}
END_TEST

START_TEST(a_host_that_blocks_every_signal)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    expect_small_build(_i);
}
END_TEST

START_TEST(a_host_with_a_limit_on_file_size)
{
    struct rlimit usual;
    ck_assert_int_eq(getrlimit(RLIMIT_FSIZE, &usual), 0);
    struct plan plan;
    plan_init(&plan, _i, small_kernel);
    struct kiln_job_result result;
    /* Check's assertions write to a file, so there are none while the limit holds. */
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){512, usual.rlim_max});
    kiln_job_run(&plan.job, &result);
    setrlimit(RLIMIT_FSIZE, &usual);
    ck_assert_int_eq(result.end, KILN_JOB_NOT_STARTED);
    ck_assert_contains(kiln_text_string(&result.log), "ulimit -f");
    kiln_job_result_finish(&result);
    plan_expect(&plan, KILN_JOB_SUCCEEDED);
}
END_TEST

START_TEST(a_host_that_gives_up_root)
{
    enum { NOBODY = 65534 };
    const char *secret = test_write("secret.h", "");
    ck_assert_int_eq(chmod(secret, 0600), 0);
    struct plan before, after;
    plan_init(&before, _i, small_kernel);
    plan_add_option(&before, "-include");
    plan_add_option(&before, secret);
    plan_expect(&before, KILN_JOB_SUCCEEDED);

    plan_init(&after, _i, small_kernel);
    plan_add_option(&after, "-include");
    plan_add_option(&after, secret);
    ck_assert_int_eq(seteuid(NOBODY), 0);
    struct kiln_job_result result;
    kiln_job_run(&after.job, &result);
    ck_assert_int_eq(seteuid(0), 0);
    /* How it fails depends on whether that user may even run the helper. */
    ck_assert_int_ne(result.end, KILN_JOB_SUCCEEDED);
    kiln_job_result_finish(&result);
    plan_expect(&after, KILN_JOB_SUCCEEDED);
}
END_TEST

static void build_small(void *way)
{
    struct plan plan;
    plan_init(&plan, *(int *)way, "kernel void k(void) {}");
    struct kiln_job_result result;
    kiln_job_run(&plan.job, &result);
    ck_assert_msg(result.end == KILN_JOB_SUCCEEDED, "%s", kiln_text_string(&result.log));
    kiln_job_result_finish(&result);
    plan_finish(&plan);
}

START_TEST(a_host_with_more_threads_than_descriptors_allow)
{
    struct rlimit files;
    ck_assert_int_eq(getrlimit(RLIMIT_NOFILE, &files), 0);
    ck_assert_int_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){40, files.rlim_max}), 0);
    struct kiln_thread threads[8];
    for (size_t i = 0; i < KILN_COUNT(threads); i++)
        ck_assert(kiln_thread_start(&threads[i], build_small, &_i));
    for (size_t i = 0; i < KILN_COUNT(threads); i++)
        kiln_thread_join(&threads[i]);
}
END_TEST

START_TEST(a_host_that_forks)
{
    expect_small_build(_i);
    struct processes before = processes_find();
    pid_t child = fork();
    expect_small_build(_i);
    if (child == 0)
        exit(EXIT_SUCCESS);

    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
    expect_small_build(_i);
    /* The child's exit has taken its own supervisor, and not its parent's. */
    ck_assert(processes_await(2, 2));
    struct processes after = processes_find();
    bool survived = false;
    for (size_t i = 0; i < before.count; i++)
        survived |= before.pids[i] == after.pids[0] || before.pids[i] == after.pids[1];
    ck_assert(survived);
}
END_TEST

START_TEST(idle_helpers_are_killed)
{
    signal(SIGPIPE, SIG_DFL);
    for (int round = 0; round < 3; round++) {
        expect_small_build(_i);
        kill_all_helpers();
    }
}
END_TEST

/* An endless source that first includes a pipe, by which its compiler is seen to have started. */
static const char *announcing_source, *announcement;

static void prepare_announcement(void)
{
    announcement = test_path("started.h");
    ck_assert_int_eq(mkfifo(announcement, 0600), 0);
    announcing_source =
        test_format("#if !__INCLUDE_LEVEL__\n#include \"%s\"\n#endif\n%s", announcement, endless_source);
}

static void build_endlessly(void *way)
{
    struct plan plan;
    plan_init(&plan, *(int *)way, announcing_source);
    ck_assert_contains(kiln_text_string(&plan_expect(&plan, KILN_JOB_CRASHED)->log), "killed");
}

/* Once its first step runs, a job is not tried again. */
static void await_running_job(int way)
{
    ck_assert_int_eq(close(open(announcement, O_WRONLY | O_CLOEXEC)), 0);
    ck_assert(processes_await(busy_process_count(way), MAX_PROCESSES));
}

START_TEST(busy_helpers_are_killed)
{
    prepare_announcement();
    struct kiln_thread builder;
    ck_assert(kiln_thread_start(&builder, build_endlessly, &(int){_i}));
    await_running_job(_i);
    kill_all_helpers();
    kiln_thread_join(&builder);
    expect_small_build(_i);
}
END_TEST

static const int fatal_signals[] = {SIGKILL, SIGINT};

START_TEST(nothing_outlives_a_killed_host)
{
    int way = _i % ways_to_run();
    prepare_announcement();
    pid_t host = fork();
    if (host == 0) {
        signal(SIGINT, SIG_DFL);
        build_endlessly(&way);
        _exit(EXIT_FAILURE);
    }
    await_running_job(way);
    kill(host, fatal_signals[_i / ways_to_run()]);
    ck_assert_int_eq(waitpid(host, NULL, 0), host);
    ck_assert(processes_await(0, 0));
}
END_TEST

START_TEST(nothing_outlives_a_host_whose_child_lives_on)
{
    int gate[2];
    ck_assert_int_eq(pipe(gate), 0);
    pid_t host = fork();
    if (host == 0) {
        close(gate[1]);
        expect_small_build(_i);
        _exit(fork() == 0 ? (int)read(gate[0], &(char){0}, 1) : 0);
    }
    ck_assert_int_eq(waitpid(host, NULL, 0), host);
    ck_assert(processes_await(0, 0));
    close(gate[1]);
}
END_TEST

START_TEST(nothing_outlives_a_host_that_becomes_another_program)
{
    int gate[2];
    ck_assert_int_eq(pipe2(gate, O_CLOEXEC), 0);
    pid_t host = fork();
    if (host == 0) {
        expect_small_build(_i);
        execle("/bin/sleep", "sleep", "100", NULL, (char *[]){NULL});
        _exit(EXIT_FAILURE);
    }
    close(gate[1]);
    ck_assert_int_eq(read(gate[0], &(char){0}, 1), 0);
    ck_assert(processes_await(0, 0));
    ck_assert_int_eq(waitpid(host, NULL, WNOHANG), 0);
    kill(host, SIGKILL);
}
END_TEST

START_TEST(a_stopped_job_leaves_no_process)
{
    struct plan plan;
    plan_init(&plan, _i, endless_source);
    plan.job.limits.seconds = 1;
    plan_expect(&plan, KILN_JOB_OVER_LIMIT);
    ck_assert(processes_await(2, 2));
}
END_TEST

START_TEST(a_worker_that_cannot_start_is_done_without)
{
    const char *kiln = test_copy_program(TEST_KILN, "bin/kiln");
    test_copy_program(TEST_BUILD_DIR "/" TEST_HELPER_DIR "/kiln-supervisor", TEST_HELPER_DIR "/kiln-supervisor");
    test_copy_program("/bin/false", TEST_HELPER_DIR "/kiln-worker");
    kiln_environment_set("KILN_CACHE", "0");
    kiln_environment_set("KILN_LOG", "compiler");
    kiln_environment_set("KILN_DEVICE_LIBS", TEST_DEVICE_LIBS);
    const struct kiln_process_result *run =
        test_run(kiln, "compile", "-t", "gfx906", "--out-dir", test_path("out"), test_write("k.cl", small_kernel));
    ck_assert_msg(run->exit_code == 0, "%s", run->errors);
    ck_assert_contains(run->errors, "kiln-worker ended");
    ck_assert(kiln_starts_with(test_read(test_path("out/k.gfx906.co"), NULL), "\177ELF"));
}
END_TEST

Suite *test_suite(void)
{
    const TTest *const tests[] = {
        a_host_that_ignores_sigchld,
        a_host_that_waits_for_all_its_children,
        a_host_without_standard_streams,
        a_host_that_reuses_kilns_descriptor,
        a_hosts_pipe_is_not_held_open,
        a_host_with_foreign_libraries,
        a_host_that_changes_folder,
        a_host_with_a_busy_timer,
        a_host_that_blocks_every_signal,
        a_host_with_a_limit_on_file_size,
        a_host_with_more_threads_than_descriptors_allow,
        a_host_that_forks,
        idle_helpers_are_killed,
        busy_helpers_are_killed,
        nothing_outlives_a_host_whose_child_lives_on,
        nothing_outlives_a_host_that_becomes_another_program,
        a_stopped_job_leaves_no_process,
    };
    TCase *cases = tcase_create("hosts");
    tcase_add_checked_fixture(cases, processes_mark, NULL);
    for (size_t i = 0; i < KILN_COUNT(tests); i++)
        tcase_add_loop_test(cases, tests[i], 0, ways_to_run());
    tcase_add_loop_test(cases, nothing_outlives_a_killed_host, 0, ways_to_run() * (int)KILN_COUNT(fatal_signals));
    if (kiln_worker_find())
        tcase_add_test(cases, a_worker_that_cannot_start_is_done_without);
    Suite *suite = suite_create("hosts");
    suite_add_tcase(suite, cases);

    const char *chosen = kiln_environment_get("CK_RUN_CASE");
    if (chosen && strcmp(chosen, "root") == 0) {
        if (geteuid() != 0)
            test_skip("the rights of root");
        cases = tcase_create("root");
        tcase_add_loop_test(cases, a_host_that_gives_up_root, 0, ways_to_run());
        suite_add_tcase(suite, cases);
    }
    return suite;
}
