#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/path.h"
#include "os/thread.h"
#include "tests/support/scratch.h"
#include "tests/support/support.h"

static void add_name(void *text, const char *name)
{
    kiln_text_printf(text, "%s ", name);
}

static const char *names_in(const char *folder)
{
    struct kiln_text names = {0};
    ck_assert_int_eq(kiln_folder_list(folder, add_name, &names), 0);
    return test_keep(kiln_text_take(&names));
}

START_TEST(paths_split_and_join)
{
    ck_assert_str_eq(test_keep(kiln_path_parent("/a/b//c")), "/a/b");
    ck_assert_str_eq(test_keep(kiln_path_parent("/a")), "/");
    ck_assert_str_eq(test_keep(kiln_path_parent("a")), ".");
    ck_assert_str_eq(kiln_path_name("a/b.cl"), "b.cl");
    ck_assert_str_eq(test_keep(kiln_path_join("a/", "b")), "a/b");
    ck_assert_str_eq(test_keep(kiln_path_join("", "b")), "b");
}
END_TEST

START_TEST(reading_refuses_what_is_no_regular_file)
{
    char *data;
    size_t size;
    ck_assert_int_eq(mkfifo(test_path("pipe"), 0600), 0);
    ck_assert_int_eq(kiln_file_read(test_path("pipe"), 100, &data, &size), EINVAL);
    ck_assert_int_eq(kiln_file_read(test_path(""), 100, &data, &size), EISDIR);
    ck_assert_int_eq(kiln_file_read(test_path("absent"), 100, &data, &size), ENOENT);
    ck_assert_int_eq(kiln_file_read(test_write("five", "12345"), 4, &data, &size), EFBIG);
}
END_TEST

START_TEST(a_failed_write_keeps_the_old_file_and_leaves_no_draft)
{
    static const char large[1 << 20];
    const char *path = test_write("kept", "old");
    signal(SIGXFSZ, SIG_IGN);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){sizeof large / 2, sizeof large / 2}), 0);
    ck_assert_int_eq(kiln_file_write(path, large, sizeof large), EFBIG);
    ck_assert_str_eq(test_read(path, NULL), "old");
    ck_assert_str_eq(names_in(test_path("")), "kept ");
}
END_TEST

START_TEST(folders_are_made_listed_and_removed)
{
    ck_assert_int_eq(kiln_folder_create_private(test_path("a/b/c//")), 0);
    struct stat status;
    ck_assert_int_eq(stat(test_path("a/b/c"), &status), 0);
    ck_assert_uint_eq(status.st_mode & 0777, 0700);
    ck_assert_int_eq(kiln_folder_create(test_write("a/Z", "")), ENOTDIR);

    const char *outside = test_write("outside/file", "safe");
    ck_assert_int_eq(symlink(test_path("outside"), test_path("a/link")), 0);
    ck_assert_str_eq(names_in(test_path("a")), "Z b link ");
    ck_assert_int_eq(kiln_folder_remove(test_path("a")), 0);
    ck_assert_str_eq(names_in(test_path("")), "outside ");
    ck_assert_str_eq(test_read(outside, NULL), "safe");
}
END_TEST

START_TEST(a_process_gives_its_streams_and_status)
{
    struct kiln_process_result result;
    struct kiln_process process = {
        .argv = (const char *const[]){"sh", "-c", "echo \"$GREETING\"; ls >&2; exit 3", NULL},
        .environment = (const char *const[]){"GREETING=hello", NULL},
        .folder = test_path(""),
    };
    test_write("marker", "");
    setenv("GREETING", "inherited", 1);
    ck_assert_int_eq(kiln_process_run(&process, &result), 0);
    ck_assert_str_eq(result.output, "hello\n");
    ck_assert_str_eq(result.errors, "marker\n");
    ck_assert_int_eq(result.exit_code, 3);
    kiln_process_result_finish(&result);

    process.argv = (const char *const[]){"kiln-no-such-program", NULL};
    ck_assert_int_eq(kiln_process_run(&process, &result), ENOENT);
}
END_TEST

START_TEST(a_process_is_killed_at_its_time_limit)
{
    struct kiln_process_result result;
    struct kiln_process process = {.argv = (const char *const[]){"sleep", "1000", NULL}, .time_limit = KILN_NS_PER_MS};
    ck_assert_int_eq(kiln_process_run(&process, &result), 0);
    ck_assert(result.timed_out);
    ck_assert_int_eq(result.signal, SIGKILL);
    kiln_process_result_finish(&result);
}
END_TEST

static void read_signal_mask(void *mask)
{
    pthread_sigmask(SIG_BLOCK, NULL, mask);
}

START_TEST(threads_take_none_of_the_hosts_signals)
{
    sigset_t mask;
    struct kiln_thread thread;
    ck_assert(kiln_thread_start(&thread, read_signal_mask, &mask));
    kiln_thread_join(&thread);
    ck_assert(sigismember(&mask, SIGINT) && !sigismember(&mask, SIGSEGV));
    read_signal_mask(&mask);
    ck_assert(!sigismember(&mask, SIGINT));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("os");
    test_add_case(suite, "files", paths_split_and_join, reading_refuses_what_is_no_regular_file,
                  a_failed_write_keeps_the_old_file_and_leaves_no_draft, folders_are_made_listed_and_removed);
    test_add_case(suite, "processes", a_process_gives_its_streams_and_status, a_process_is_killed_at_its_time_limit,
                  threads_take_none_of_the_hosts_signals);
    return suite;
}
