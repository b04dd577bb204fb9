/*
 * Kiln's loader beside the one that ORACLE names: the system's, and any in -DKILN_ORACLE_LOADER=PATH. They may differ
 * only in the ways that are written here. Against Khronos' loader 3.1 and ocl-icd 2.3.1, the known ones are:
 *
 *   Case                                          Kiln                  Khronos               ocl-icd
 *   .icd with CRLF, BOM, spaces, comment; .ICD    loads                 vendor lost           vendor lost
 *   .icd with more lines                          loads                 vendor lost           loads
 *   empty .icd or list item; names the loader     passed over           hangs                 passed over
 *   a FIFO named .icd                             passed over           passed over           hangs
 *   one library named twice                       listed once           listed once           listed twice
 *   order                                         name, then GPUs       the file system's     by device counts
 *   OCL_ICD_FILENAMES                             read                  read                  ignored
 *   OCL_ICD_VENDORS is a file or a library        loads it              no platform           loads it
 *   OCL_ICD_VENDORS is a list                     reads each            no platform           no platform
 *   OCL_ICD_VENDORS is empty                      as if unset           no platform           as if unset
 *   secure execution ignores                      every variable        paths                 nothing
 *   no cl_khr_icd, no clGetPlatformInfo by name   listed                listed                dropped
 *   vendor with an unused unresolved function     listed                dropped               listed
 *   vendor calls clGetPlatformIDs as it starts    -1001                 hangs                 -1001
 *   clGetPlatformIDs with no platform             first entry NULL      zeroes the array      leaves it
 *   empty slot, or past a short table's end       INVALID_OPERATION     crashes               crashes
 *   slot bound to the loader's own export         reaches the vendor    loops                 loops or crashes
 *   NULL platform                                 the default           INVALID_PLATFORM      the default
 *   clGetGLContextInfoKHR, NULL properties        the default           the default           INVALID_PLATFORM
 *   OCL_ICD_DEFAULT_PLATFORM out of range         the first             ignored               may crash
 *   clCreateContext, unknown platform             the device's vendor   the device's vendor   INVALID_PLATFORM
 *   clCreateContextFromType, unknown platform     INVALID_PLATFORM      followed              INVALID_PLATFORM
 *   extension function by suffix                  asks each match       asks the first        asks the first
 *   look-up of a clIcd function                   asks the vendor       NULL                  asks the vendor
 *   layer with only clInitLayer                   loads                 passed over           loads
 *   only ...WithProperties; layers, no vendor     load                  load                  do not load
 *   call after the loader's destructor            works, no layers      INVALID_OPERATION     works
 *   dlclose closes                                unloadable vendors    unloadable vendors    none
 */
#include <stdlib.h>

#include "base/text.h"
#include "os/clock.h"
#include "tests/icd/fixtures.h"

static const char *oracle;

/* Lines of icd_caller that an oracle may print in place of Kiln's. */
static const char *const other_answers[] = {
    /* Khronos' loader has no default platform here... */
    "clGetPlatformInfo with NULL: gave -32",
    "clGetDeviceIDs with NULL: gave -32",
    "clUnloadPlatformCompiler with NULL: gave -32",
    "clGetExtensionFunctionAddressForPlatform with NULL: gave 0x0",
    /* ...and ocl-icd has none here. */
    "clGetGLContextInfoKHR with NULL: gave -32",
};

static bool is_other_answer(const char *line)
{
    for (size_t i = 0; i < KILN_COUNT(other_answers); i++)
        if (strcmp(line, other_answers[i]) == 0)
            return true;
    return false;
}

static int count_lines(const char *text)
{
    int count = 0;
    for (; (text = strchr(text, '\n')); text++)
        count++;
    return count;
}

static const char *calls_through(const char *loader, const char *vendor)
{
    return test_expect_exit(0, test_run(TEST_CALLER, loader, vendor))->output;
}

START_TEST(every_call_arrives_and_returns_alike)
{
    const char *vendor = register_vendor("a.icd", "good");
    const char *ours = calls_through(TEST_LOADER, vendor), *theirs = calls_through(oracle, vendor);

    /* Two lines for each export but clGetPlatformIDs, found by its version node. The smallest peer has 123. */
    ck_assert_int_eq(count_lines(ours), 2 * (134 - 1));
    ck_assert_int_ge(count_lines(theirs), 2 * (123 - 1));
    ck_assert_msg(!strchr(ours, '?'), "an argument was changed on its way");

    const char *cursor = theirs, *our_lines = test_format("\n%s", ours);
    for (struct kiln_span item; kiln_next_item(&cursor, "\n", &item);) {
        const char *line = test_format("%.*s", (int)item.size, (const char *)item.data);
        ck_assert_msg(strstr(our_lines, test_format("\n%s\n", line)) || is_other_answer(line),
                      "only the oracle has: %s", line);
    }
}
END_TEST

START_TEST(calls_to_a_2_0_vendor_go_as_the_others_do)
{
    const char *classic = calls_through(TEST_LOADER, register_vendor("a.icd", "good"));
    ck_assert_contains(classic, "reached clFinish");
    ck_assert(strcmp(calls_through(TEST_LOADER, register_vendor("a.icd", "icd2")), classic) == 0);
}
END_TEST

#define HANGS "hangs"

/* In `file` and `value`, %s is the path of the vendor `subject`. A vendor called "gpu" is registered beside it. */
static const struct discovery_case {
    const char *subject, *file, *variable, *value;
    const char *kiln, *others[2]; /* the platforms listed; an oracle gives Kiln's or one of the others */
} cases[] = {
    {"a", "%s\n", .kiln = "a gpu"},
    {"a", "%s", .kiln = "a gpu"},
    {"twins", "%s\n", .kiln = "gpu twins twins"},
    {"none", "%s\n", .kiln = "gpu"},
    {"nosuffix", "%s\n", .kiln = "gpu"},
    {"a", "/absent%s\n", .kiln = "gpu"},
    {"a", TEST_NEEDY_LIBRARY "\n", .kiln = "gpu"},
    {"a", TEST_LATE_LIBRARY "\n", .kiln = "gpu"},
    {"a", "%s\r\n", .kiln = "a gpu", .others = {"gpu"}},
    {"a", "\xef\xbb\xbf%s\n", .kiln = "a gpu", .others = {"gpu"}},
    {"a", " %s \n", .kiln = "a gpu", .others = {"gpu"}},
    {"a", "\n%s\n", .kiln = "a gpu", .others = {"gpu"}},
    {"a", "%s\n\n", .kiln = "a gpu", .others = {"gpu"}},
    {"a", "", .kiln = "gpu", .others = {HANGS}},
    {"lax", "%s\n", .kiln = "gpu lax", .others = {"gpu"}},
    {"gpu", "%s\n", .kiln = "gpu", .others = {"gpu gpu"}},
    {"reentrant", "%s\n", .kiln = "gpu reentrant", .others = {HANGS}},
    {"a", NULL, "OCL_ICD_FILENAMES", "%s", .kiln = "a gpu", .others = {"gpu"}},
    {"a", NULL, "OCL_ICD_FILENAMES", ":%s", .kiln = "a gpu", .others = {"gpu", HANGS}},
    {"a", NULL, "OCL_ICD_VENDORS", "%s", .kiln = "a", .others = {"-1001"}},
    {"a", NULL, "OCL_ICD_VENDORS", "/absent", .kiln = "-1001"},
};

static const char *fill(const char *pattern, const char *path)
{
    const char *mark = strstr(pattern, "%s");
    return mark ? test_format("%.*s%s%s", (int)(mark - pattern), pattern, path, mark + 2) : pattern;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* In alphabetical order, because the peers' order is the file system's. */
static const char *listed_by(const char *loader, unsigned seconds)
{
    const char *const argv[] = {TEST_CLIENT, loader, "list", NULL};
    struct kiln_process_result result;
    struct kiln_process process = {.argv = argv, .time_limit = seconds * KILN_NS_PER_SECOND};
    ck_assert_int_eq(kiln_process_run(&process, &result), 0);

    const char *names[8], *cursor = result.output, *line = "";
    size_t count = 0;
    for (struct kiln_span name; count < KILN_COUNT(names) && kiln_next_item(&cursor, " \n", &name);)
        names[count++] = test_format("%.*s", (int)name.size, (const char *)name.data);
    qsort(names, count, sizeof *names, by_text);
    for (size_t i = 0; i < count; i++)
        line = test_format("%s%s%s", line, i ? " " : "", names[i]);
    line = result.timed_out ? HANGS : line;
    kiln_process_result_finish(&result);
    return line;
}

START_TEST(discovery_differs_only_as_documented)
{
    const struct discovery_case *one = &cases[_i];
    register_vendor("gpu.icd", "gpu");
    const char *subject = make_vendor(one->subject);
    if (one->file)
        test_write("vendors/subject.icd", fill(one->file, subject));
    if (one->variable)
        set(one->variable, fill(one->value, subject));

    ck_assert_str_eq(listed_by(TEST_LOADER, 60), one->kiln);
    const char *first = one->others[0] ? one->others[0] : one->kiln, *second = one->others[1] ? one->others[1] : first;
    const char *theirs = listed_by(oracle, strcmp(second, HANGS) == 0 ? 2 : 60);
    ck_assert_msg(strcmp(theirs, one->kiln) == 0 || strcmp(theirs, first) == 0 || strcmp(theirs, second) == 0,
                  "the oracle lists \"%s\", and Kiln \"%s\"", theirs, one->kiln);
}
END_TEST

Suite *test_suite(void)
{
    oracle = getenv("ORACLE");
    if (!oracle || kiln_ends_with(oracle, "-NOTFOUND"))
        test_skip("another OpenCL loader, such as ocl-icd");
    Suite *suite = suite_create(oracle);
    TCase *tests = add_case(suite, "oracle");
    tcase_add_test(tests, every_call_arrives_and_returns_alike);
    tcase_add_test(tests, calls_to_a_2_0_vendor_go_as_the_others_do);
    tcase_add_loop_test(tests, discovery_differs_only_as_documented, 0, KILN_COUNT(cases));
    return suite;
}
