/* What a person or a CI job gets from `kiln run --emulate`, with `play` as the program. */
#include <cjson/cJSON.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "os/environment.h"
#include "tests/support/scratch.h"
#include "tests/support/support.h"

#define RUN(...) test_run(KILN_COMMAND, "run", "--emulate", "gfx906", __VA_ARGS__)
#define PLAY(file) "--", PLAYER, "wrong", file

#define RACY "caf\xc3\xa9 #1.cl"
static const char racy[] = "//! buffer out int 128\n"
                           "//! launch swap 128/128 out\n"
                           "//! launch swap 128/128 out\n"
                           "int peek(local int *slots, int i) { return slots[i]; } // \x1b[2J \xff\n"
                           "kernel void swap(global int *out) {\n"
                           "    local int slots[128];\n"
                           "    slots[get_local_id(0)] = get_local_id(0);\n"
                           "    out[get_local_id(0)] = peek(slots, 127 - get_local_id(0));\n"
                           "}\n";

static void enter_folder(void)
{
    test_write(RACY, racy);
    ck_assert_int_eq(chdir(test_path("")), 0);
}

/* The names of members and the indices of elements, separated by spaces. */
static const cJSON *at(const cJSON *json, const char *path)
{
    for (struct kiln_span step; kiln_next_item(&path, " ", &step);) {
        const char *name = test_format("%.*s", KILN_SPAN(step));
        json = cJSON_IsArray(json) ? cJSON_GetArrayItem(json, (int)strtol(name, NULL, 10))
                                   : cJSON_GetObjectItemCaseSensitive(json, name);
        ck_assert_msg(json, "there is no %s", name);
    }
    return json;
}

static const cJSON *read_json(const char *path)
{
    cJSON *json = cJSON_Parse(test_read(path, NULL));
    ck_assert_ptr_nonnull(json);
    return test_keep(json);
}

static size_t count_of(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

START_TEST(a_finding_is_printed_once_with_its_source)
{
    const char *errors = test_expect_exit(1, RUN("--sanitize=race", PLAY(RACY)))->errors;
    ck_assert_uint_eq(count_of(errors, "kiln race: "), 1);
    ck_assert_contains(errors, RACY ":4:44: ");
    ck_assert_contains(errors, RACY ":8:28: called from here\n");
    ck_assert_contains(
        errors, "      7 |     slots[get_local_id(0)] = get_local_id(0);\n        |                            ^\n");
    ck_assert_contains(errors, "kiln: 1 finding\n");
    ck_assert_lacks(errors, "\x1b");
}
END_TEST

/* The store's sixteen lanes share a stamp until the load of one byte divides it. */
START_TEST(a_race_names_the_lane_within_a_run)
{
    test_write("run.cl", "//! buffer data int 129\n"
                         "//! launch run 128/128 data\n"
                         "kernel void run(global int *data) {\n"
                         "    data[get_global_id(0)] = 1;\n"
                         "    if (get_global_id(0) == 100) data[128] = ((global char *)data)[4 * 21 + 2];\n"
                         "}\n");
    ck_assert_contains(test_expect_exit(1, RUN("--sanitize=race", PLAY("run.cl")))->errors,
                       "work-item (100, 0, 0) read byte 86 of the buffer of argument 0 (data), which (21, 0, 0) of");
}
END_TEST

/* Two at once, and one in another folder under a `kiln run` of its own. */
static const char three_children[] =
    "\"$0\" wrong \"$1\" & \"$0\" wrong \"$1\"; wait; cd / && \"$2\" run --emulate gfx906 -- "
    "sh -c 'cd \"$2\" && \"$0\" wrong \"$1\"' \"$0\" \"$1\" \"$OLDPWD\"; exit 0";

START_TEST(the_findings_of_children_add_up)
{
    test_expect_exit(1, RUN("--sanitize=race", "--report", "one.json", PLAY(RACY)));
    test_expect_exit(
        1, RUN("--sanitize=race", "--report=three.json", "--", "sh", "-c", three_children, PLAYER, RACY, KILN_COMMAND));
    const cJSON *one = at(read_json("one.json"), "findings"), *three = at(read_json("three.json"), "findings");
    ck_assert_int_eq(cJSON_GetArraySize(three), 1);
    ck_assert_int_ge(at(one, "0 count")->valueint, 2);
    ck_assert_int_eq(at(three, "0 count")->valueint, 3 * at(one, "0 count")->valueint);
    ck_assert_str_eq(at(three, "0 kind")->valuestring, "race");
    ck_assert_str_eq(at(three, "0 kernel")->valuestring, "swap");
    ck_assert_str_eq(at(three, "0 file")->valuestring, RACY);
    ck_assert_int_eq(at(three, "0 line")->valueint + at(three, "0 related 0 line")->valueint +
                         at(three, "0 related 1 line")->valueint,
                     4 + 7 + 8);
    ck_assert_contains(at(three, "0 message")->valuestring, "work-item");
}
END_TEST

START_TEST(a_name_asks_for_sarif)
{
    test_expect_exit(1, RUN("--sanitize=race", "--report", "found.SARIF", PLAY(RACY)));
    const cJSON *sarif = read_json("found.SARIF"), *result = at(sarif, "runs 0 results 0");
    ck_assert_str_eq(at(sarif, "version")->valuestring, "2.1.0");
    ck_assert_str_eq(at(result, "ruleId")->valuestring, "race");
    ck_assert_str_eq(
        at(sarif, test_format("runs 0 tool driver rules %d id", at(result, "ruleIndex")->valueint))->valuestring,
        "race");
    ck_assert_str_eq(at(result, "locations 0 physicalLocation artifactLocation uri")->valuestring,
                     "caf%C3%A9%20%231.cl");
    ck_assert_int_gt(at(result, "relatedLocations 1 physicalLocation region startLine")->valueint, 0);
}
END_TEST

START_TEST(a_clean_run_keeps_its_status_and_replaces_the_report)
{
    test_write("old.json", "stale");
    ck_assert_str_eq(test_expect_exit(0, RUN("--sanitize=bounds,barrier", "--report", "old.json", PLAY(RACY)))->errors,
                     "");
    ck_assert_int_eq(cJSON_GetArraySize(at(read_json("old.json"), "findings")), 0);
}
END_TEST

START_TEST(a_crash_loses_no_finding)
{
    const struct kiln_process_result *result = RUN("--sanitize=race", "--report", "r.json", "--", "sh", "-c",
                                                   "\"$0\" wrong \"$1\"; kill -KILL $$", PLAYER, RACY);
    ck_assert_int_eq(result->signal, 9);
    ck_assert_int_eq(cJSON_GetArraySize(at(read_json("r.json"), "findings")), 1);
}
END_TEST

START_TEST(suppressed_findings_do_not_count)
{
    test_write("known", "\xef\xbb\xbf# Known\r\n\r\n  RACE   swap:7  # until the rewrite\r\n");
    ck_assert_str_eq(test_expect_exit(0, RUN("--sanitize=race", "--suppressions", "known", PLAY(RACY)))->errors, "");
    test_write("known", "race swap:6\nbounds swap\n");
    test_expect_exit(1, RUN("--sanitize=race", "--suppressions", "known", PLAY(RACY)));
}
END_TEST

START_TEST(the_variable_needs_no_command)
{
    kiln_environment_set("KILN_BACKEND", "emu");
    kiln_environment_set("OCL_ICD_VENDORS", PLATFORM);
    ck_assert_str_eq(test_expect_exit(0, test_run(PLAYER, "wrong", RACY))->errors, "");
    kiln_environment_set("KILN_SANITIZE", " Race ");
    ck_assert_contains(test_expect_exit(1, test_run(PLAYER, "wrong", RACY))->errors, "kiln race: ");
    ck_assert_contains(test_expect_exit(3, test_run(PLAYER, "wrong", RACY, "absent.cl"))->errors, "had 1 finding");
    kiln_environment_set("KILN_SUPPRESSIONS", test_write("known", "all sw*"));
    test_expect_exit(0, test_run(PLAYER, "wrong", RACY));
    kiln_environment_set("KILN_SANITIZE", "rase");
    ck_assert_contains(test_run(PLAYER, "wrong", RACY)->errors, "\"rase\" is no kind");
}
END_TEST

START_TEST(mistakes_in_the_options_stop_the_run)
{
    ck_assert_contains(test_expect_exit(2, RUN("--sanitize=race,leak", "true"))->errors, "\"leak\" is no kind");
    ck_assert_contains(test_expect_exit(2, RUN("--report", "r.json", "true"))->errors, "needs --sanitize");
    ck_assert_contains(test_expect_exit(2, RUN("--compare", "--tolerance", "1,5", "true"))->errors, "a fraction");
    ck_assert_contains(test_expect_exit(2, test_run(KILN_COMMAND, "run", "--sanitize", "true"))->errors,
                       "needs --emulate");
    ck_assert_contains(test_expect_exit(5, RUN("--sanitize", "--report", "no/r.json", "true"))->errors, "no/r.json");
    ck_assert_contains(test_expect_exit(5, RUN("--sanitize", "--suppressions", "absent", "true"))->errors, "absent");
    test_write("known", "race k\nrace k.cl\n");
    ck_assert_contains(test_expect_exit(5, RUN("--sanitize", "--suppressions", "known", "true"))->errors,
                       "known: line 2");
}
END_TEST

START_TEST(what_would_fail_late_is_said_early)
{
    ck_assert_str_eq(test_expect_exit(5, RUN("--sanitize", "--report", "/proc/r.json", "echo", "ran"))->output, "");
    test_expect_exit(2, RUN("--sanitize", "--report", "both", "--profile", "both", "true"));
    kiln_environment_set("KILN_EMU_TIMEOUT", "2s");
    ck_assert_contains(RUN("true")->errors, "KILN_EMU_TIMEOUT is \"2s\"");
}
END_TEST

START_TEST(a_missing_program_gets_one_error_and_no_report)
{
    const char *errors = test_expect_exit(127, RUN("--sanitize", "--report", "r.json", "./absent"))->errors;
    ck_assert_uint_eq(count_of(errors, "\n"), 1);
    ck_assert_str_eq(test_run("ls", "-A")->output, RACY "\n");
}
END_TEST

START_TEST(a_report_on_standard_output_joins_a_log)
{
    static const char script[] =
        "{ \"$0\" run --emulate gfx906 --sanitize --report /dev/stdout echo before; echo after; } >log";
    test_expect_exit(0, test_run("sh", "-c", script, KILN_COMMAND));
    ck_assert_str_eq(test_read("log", NULL), "before\n{\n\t\"findings\":\t[]\n}\nafter\n");
}
END_TEST

START_TEST(pyopencl_is_kept_from_its_cached_binaries)
{
    kiln_environment_set("PYOPENCL_NO_CACHE", NULL);
    test_expect_exit(1, RUN("printenv", "PYOPENCL_NO_CACHE"));
    test_expect_exit(0, RUN("--compare", "printenv", "PYOPENCL_NO_CACHE"));
}
END_TEST

START_TEST(an_endless_launch_says_where_it_is)
{
    test_write("endless.cl", "//! buffer flag int 1 =0\n"
                             "//! launch endless 192/192 flag\n"
                             "kernel void endless(volatile global int *flag) {\n"
                             "    if (get_local_id(0) == 0) printf(\"begun\\n\");\n"
                             "    for (int i = 0; get_local_id(0) < 64 && !*flag; i++) flag[0] = i < 0 && i > 0;\n"
                             "}\n");
    kiln_environment_set("KILN_EMU_TIMEOUT", "1");
    const struct kiln_process_result *result = test_expect_exit(3, RUN(PLAY("endless.cl")));
    ck_assert_contains(result->output, "begun\n");
    ck_assert_contains(result->errors, "kernel endless ran for longer than 1 s (KILN_EMU_TIMEOUT); in group (0, 0, 0), "
                                       "1 wave is running at endless.cl:5:");
}
END_TEST

/* A group has more LDS than it asked for. A store to the rest must not damage what is known of the unset word. */
START_TEST(an_overrun_of_local_memory_spoils_no_other_finding)
{
    test_write("overrun.cl", "//! buffer fresh int 1\n"
                             "//! launch overrun 64/64 fresh 32\n"
                             "kernel void overrun(global int *fresh, int start) {\n"
                             "    volatile local int slots[2];\n"
                             "    slots[0] = *fresh;\n"
                             "    slots[start + get_local_id(0)] = 1;\n"
                             "    if (slots[0]) printf(\"set\");\n"
                             "}\n");
    const char *errors = test_expect_exit(1, RUN("--sanitize", PLAY("overrun.cl")))->errors;
    ck_assert_contains(errors, "kiln bounds: overrun.cl:6:");
    ck_assert_contains(errors, "depends on a value from a part of the buffer `fresh` that nothing had written");
}
END_TEST

START_TEST(a_mistake_that_ends_the_launch_is_in_the_report)
{
    test_write("stuck.cl", "//! buffer flag int 1 =0\n"
                           "//! launch stuck 128/128 flag\n"
                           "kernel void stuck(volatile global int *flag) {\n"
                           "    while (get_local_id(0) < 64 && !*flag) {}\n"
                           "    barrier(CLK_GLOBAL_MEM_FENCE);\n"
                           "    *flag = 1;\n"
                           "}\n");
    test_expect_exit(3, RUN("--sanitize=barrier", "--report", "r.json", PLAY("stuck.cl")));
    const cJSON *finding = at(read_json("r.json"), "findings 0");
    ck_assert_str_eq(at(finding, "kind")->valuestring, "barrier");
    ck_assert_int_eq(at(finding, "line")->valueint, 5);
}
END_TEST

/* The vectoriser of clang 18 to 21 loses this sign extension: see compiler/workarounds/switches.def. */
static const char lost_sign[] = "//! wrong: options -mllvm -vectorize-slp=1\n"
                                "//! buffer in long 8 =-1\n"
                                "//! buffer out double 4\n"
                                "//! launch widen 1 in out\n"
                                "kernel void widen(global const ulong *in, global double *out) {\n"
                                "    ulong x = in[get_global_id(0)], y = in[get_global_id(0) + 4];\n"
                                "    short4 s = convert_short4((ulong4)(x, y, x >> 16, y >> 16));\n"
                                "    double4 d = 0;\n"
                                "    if (s.z & 2)\n"
                                "        d = convert_double4(convert_ulong4(s));\n"
                                "    vstore4(d, 0, out);\n"
                                "}\n";

START_TEST(comparing_finds_a_fault_of_llvm)
{
    test_write("widen.cl", lost_sign);
    kiln_environment_set("KILN_CLANG", "clang-19");
    const char *errors = test_expect_exit(1, RUN("--compare", PLAY("widen.cl")))->errors;
    ck_assert_contains(errors, "kiln miscompile: widen.cl:11:5: ");
    ck_assert_contains(errors, "element 0 of argument 1 (out) is 65535, but 1.8446744073709552e+19");
    ck_assert_contains(errors, "a race or undefined behaviour");
    ck_assert_str_eq(test_expect_exit(0, RUN("--compare", "--", PLAYER, "mended", "widen.cl"))->errors, "");
}
END_TEST

/* Only the optimised build adds 0.01. The rest shows that the twin has the same launch, and keeps to itself. */
START_TEST(comparing_has_a_tolerance)
{
    test_write("near.cl", "//! options -cl-std=CL2.0\n"
                          "//! buffer data float 256 =index\n"
                          "//! launch near 64/32 data local:128\n"
                          "//! launch near 64/32 data local:128\n"
                          "global int launches;\n"
                          "kernel void near(global float4 *data, local float *shared) {\n"
                          "    local float unused[40];\n"
                          "    size_t i = get_global_id(0), j = get_local_id(0);\n"
                          "    shared[j] = data[i].x;\n"
                          "    unused[j] = 7;\n"
                          "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                          "    data[i].x = shared[31 - j] + get_num_groups(0);\n"
                          "    if (i == 0)\n"
                          "        printf(\"%d\\n\", (int)(data[0].y = ++launches));\n"
                          "#ifdef __OPTIMIZE__\n"
                          "    data[i].z += i == 5 ? 0.01f : 0;\n"
                          "#endif\n"
                          "}\n");
    const struct kiln_process_result *result = test_expect_exit(1, RUN("--compare", PLAY("near.cl")));
    ck_assert_contains(result->errors, "element 5.s2 of argument 0 (data) is 22.0100002, but 22 from");
    ck_assert_str_eq(result->output, "1\n2\n");
    ck_assert_str_eq(test_expect_exit(0, RUN("--compare", "--tolerance", "1e-3", PLAY("near.cl")))->errors, "");
}
END_TEST

static const char records[] =
    "//! buffer out int 768 =-1\n"
    "//! launch record 64 out\n"
    "typedef float real;\n"
    "typedef struct { char tag; struct { short id; real small; } pairs[2]; float3 at; } Record;\n"
    "kernel void record(global Record *out) {\n"
    "    int i = get_global_id(0);\n"
    "    Record made;\n"
    "    made.tag = made.pairs[0].id = made.pairs[1].id = i;\n"
    "    made.at = made.pairs[0].small = made.pairs[1].small = i;\n"
    "#ifdef __OPTIMIZE__\n"
    "    made.pairs[0].small += 1e-7f;\n"
    "    made.pairs[1].id -= MENDED || i != 5 ? 0 : 7;\n"
    "#endif\n"
    "    out[i] = made;\n"
    "}\n";

START_TEST(a_struct_is_compared_by_its_members)
{
    test_write("records.cl", records);
    ck_assert_str_eq(test_expect_exit(0, RUN("--compare", "--", PLAYER, "mended", "records.cl"))->errors, "");
    ck_assert_contains(test_expect_exit(1, RUN("--compare", PLAY("records.cl")))->errors,
                       "byte 12 of element 5 of argument 0 (out) is -2, but 5 from");
}
END_TEST

/* The twin's results differ either way. Only a ticket that is used could explain that; printf's is not the kernel's. */
START_TEST(the_order_of_atomics_is_no_miscompile)
{
    test_write("tickets.cl", "//! buffer next int 1 =0\n"
                             "//! buffer out int 64 =0\n"
                             "//! launch tickets 64 next out\n"
                             "kernel void tickets(global int *next, global int *out) {\n"
                             "    int i = get_global_id(0), ticket = atomic_inc(next);\n"
                             "    if (i == 0) printf(\"begun\\n\");\n"
                             "#ifdef __OPTIMIZE__\n"
                             "    i = 63 - i;\n"
                             "#endif\n"
                             "    out[MENDED ? ticket : get_global_id(0)] = i;\n"
                             "}\n");
    ck_assert_contains(test_expect_exit(0, RUN("--compare", "--", PLAYER, "mended", "tickets.cl"))->errors,
                       "kernel tickets is not compared: its results differ, but may depend on the order of its atomic");
    ck_assert_contains(test_expect_exit(1, RUN("--compare", PLAY("tickets.cl")))->errors, "kiln miscompile: ");
}
END_TEST

START_TEST(what_another_queue_writes_meanwhile_is_no_miscompile)
{
    test_write("halves.cl", "//! buffer out int 128 =0\n"
                            "//! finish\n"
                            "//! launch fill 64 out 0 20000\n"
                            "//! queue 1\n"
                            "//! launch fill 64 out 64 2000\n"
                            "kernel void fill(global uint *out, int start, int turns) {\n"
                            "    for (int i = 0; i < turns; i++) out[start + get_global_id(0)] += i;\n"
                            "}\n");
    ck_assert_str_eq(test_expect_exit(0, RUN("--compare", PLAY("halves.cl")))->errors, "");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("reports");
    TCase *cases[] = {
        test_add_case(suite, "findings", a_finding_is_printed_once_with_its_source, a_race_names_the_lane_within_a_run,
                      an_overrun_of_local_memory_spoils_no_other_finding, the_findings_of_children_add_up,
                      a_name_asks_for_sarif, a_clean_run_keeps_its_status_and_replaces_the_report,
                      a_crash_loses_no_finding, suppressed_findings_do_not_count, the_variable_needs_no_command),
        test_add_case(suite, "options", mistakes_in_the_options_stop_the_run, what_would_fail_late_is_said_early,
                      a_missing_program_gets_one_error_and_no_report, a_report_on_standard_output_joins_a_log,
                      pyopencl_is_kept_from_its_cached_binaries),
        test_add_case(suite, "endless", an_endless_launch_says_where_it_is,
                      a_mistake_that_ends_the_launch_is_in_the_report),
        test_add_case(suite, "compare", comparing_finds_a_fault_of_llvm, comparing_has_a_tolerance,
                      a_struct_is_compared_by_its_members, the_order_of_atomics_is_no_miscompile,
                      what_another_queue_writes_meanwhile_is_no_miscompile),
    };
    for (size_t i = 0; i < KILN_COUNT(cases); i++)
        tcase_add_checked_fixture(cases[i], enter_folder, NULL);
    return suite;
}
