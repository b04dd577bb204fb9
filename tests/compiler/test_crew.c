/* Builds and their parts together use as many cores as they are allowed, and no more. */
#include <sys/stat.h>

#include "compiler/crew.h"
#include "tests/support/support.h"
#include "tests/support/waiting.h"

enum { PARTS = 6 };

static struct kiln_crew crew;
static atomic_uint running, done;
static atomic_bool was_full, was_overfull;
static unsigned allowed;

static void run_part(void *context, size_t index)
{
    (void)context, (void)index;
    unsigned now = ++running;
    if (now == allowed)
        was_full = true;
    WAIT_UNTIL(was_full);
    /* A thread too many would have to be seen here. */
    kiln_thread_sleep(1000000);
    if (now > allowed)
        was_overfull = true;
    running--;
    done++;
}

static void run_build(void *context, size_t index)
{
    (void)context, (void)index;
    kiln_crew_run(&crew, &(struct kiln_tasks){.count = PARTS, .run = run_part});
}

static const struct {
    unsigned places, builds, allowed;
    const char *tokens; /* NULL without make */
} cases[] = {{1, 3, 1, NULL}, {4, 1, 4, NULL},  {3, 5, 3, NULL}, {8, 1, 3, "ab"},
             {8, 5, 3, "ab"}, {2, 3, 2, "abc"}, {8, 3, 1, ""}};

START_TEST(places_and_tokens_bound_builds_and_parts_together)
{
    const char *tokens = cases[_i].tokens;
    struct kiln_job_server server;
    if (tokens) {
        test_write("beside", "");
        ck_assert_int_eq(mkfifo(test_path("jobs"), 0600), 0);
        ck_assert(kiln_job_server_open(test_format("fifo:%s", test_path("jobs")), &server));
        for (const char *token = tokens; *token; token++)
            kiln_job_server_give(&server, *token);
    }
    allowed = cases[_i].allowed;
    crew = (struct kiln_crew){.places = cases[_i].places, .server = tokens ? &server : NULL, .working = 1};
    kiln_crew_run(&crew, &(struct kiln_tasks){.count = cases[_i].builds, .run = run_build});
    kiln_text_finish(&crew.tokens);
    ck_assert_uint_eq(done, cases[_i].builds * PARTS);
    ck_assert(!was_overfull);

    int difference = 0;
    for (const char *token = tokens; token && *token; token++)
        difference += kiln_job_server_take(&server, 0) - *token;
    ck_assert_int_eq(difference, 0);
    ck_assert(!tokens || kiln_job_server_take(&server, 0) < 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("crew");
    TCase *tests = tcase_create("crew");
    tcase_add_loop_test(tests, places_and_tokens_bound_builds_and_parts_together, 0, KILN_COUNT(cases));
    suite_add_tcase(suite, tests);
    return suite;
}
