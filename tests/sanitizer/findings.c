/* Suppressions, the ledger and the comparison of results, apart from any kernel. */
#include <math.h>

#include "base/settings.h"
#include "os/environment.h"
#include "sanitizer/elements.h"
#include "sanitizer/suppressions.h"
#include "tests/support/support.h"

static const struct kiln_entry race = {
    .kind = KILN_FINDING_RACE,
    .kernel = "reduce_sum",
    .count = 2,
    .note_count = 3,
    .notes = {{.place = {"src/my util.h", 12, 5}, .message = "read"},
              {.place = {"<source>", 30, 9}, .is_call = true, .message = "called"},
              {.place = {"<source>", 28, 3}, .message = "written"}},
};

static const struct {
    const char *text;
    enum { PASSES, COVERS, REFUSED } outcome;
} suppressions[] = {
    {"", PASSES},
    {"race reduce_sum", COVERS},
    {"race ./src/my util.h:12", COVERS},
    {"race \"my util.h\":12", REFUSED},
    {"race *.h:12", REFUSED},
    {"race *_sum", REFUSED},
    {"Race:reduce_*\r\n", COVERS},
    {"all *", COVERS},
    {"# Known\rrace reduce_sum\r", COVERS},
    {"race reduce", PASSES},
    {"bounds reduce_sum", PASSES},
    {"race\tmy util.h:12 # why", COVERS},
    {"race src/my util.h:12:5", COVERS},
    {"race util.h:12", PASSES},
    {"race my util.h:30", PASSES},
    {"race <source>:30", COVERS},
    {"race reduce_sum:28", COVERS},
    {"race", REFUSED},
    {"race 12", REFUSED},
    {"race :12", REFUSED},
    {"race util.h", REFUSED},
    {"race reduce_sum:0", REFUSED},
    {"leak reduce_sum", REFUSED},
};

START_TEST(a_suppression_covers_what_it_names)
{
    struct kiln_suppressions list;
    struct kiln_reason reason;
    bool is_read = kiln_suppressions_parse(kiln_span_of(suppressions[_i].text), &list, &reason);
    ck_assert_int_eq(is_read ? (int)kiln_suppressions_cover(&list, &race) : REFUSED, suppressions[_i].outcome);
    kiln_suppressions_finish(&list);
}
END_TEST

START_TEST(any_text_is_read_or_refused_with_its_line)
{
    static const char *const pieces[] = {"race", "all", " ", ":", "*", "12",         "0",
                                         "\n",   "\r",  "#", "k", "/", "99999999999"};
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        struct kiln_text text = {0};
        for (uint64_t count = test_random(&seed) % 8; count; count--)
            kiln_text_add(&text, pieces[test_random(&seed) % KILN_COUNT(pieces)]);
        struct kiln_suppressions list;
        struct kiln_reason reason;
        if (!kiln_suppressions_parse(kiln_text_span(&text), &list, &reason) && !kiln_starts_with(reason.text, "line "))
            ck_abort_msg("%s", reason.text);
        if (kiln_suppressions_cover(&list, &race) && !strchr(text.data, '*'))
            ck_abort_msg("\"%s\" covers what it does not name", text.data);
        kiln_suppressions_finish(&list);
        kiln_text_finish(&text);
    }
}
END_TEST

START_TEST(the_sides_of_a_race_may_come_in_either_order)
{
    struct kiln_entry turned = race, elsewhere = race;
    memcpy(turned.notes, (struct kiln_note[]){race.notes[2], race.notes[0], race.notes[1]}, 3 * sizeof *race.notes);
    elsewhere.notes[1].place.line++;
    struct kiln_ledger ledger = {0};
    ck_assert(kiln_ledger_add(&ledger, &race));
    ck_assert(!kiln_ledger_add(&ledger, &turned));
    ck_assert(kiln_ledger_add(&ledger, &elsewhere));
    ck_assert_uint_eq(kiln_ledger_entry(&ledger, 0).count, 4);
    kiln_ledger_finish(&ledger);
}
END_TEST

START_TEST(a_record_that_is_cut_short_is_refused)
{
    struct kiln_ledger ledger = {0}, merged = {0};
    struct kiln_text empty = {0}, record = {0};
    kiln_ledger_write(&ledger, &empty);
    kiln_ledger_add(&ledger, &race);
    kiln_ledger_write(&ledger, &record);
    for (size_t size = 0; size <= record.size; size++)
        ck_assert(kiln_ledger_merge(&merged, (struct kiln_span){record.data, size}) ==
                  (size == empty.size || size == record.size));
    ck_assert_uint_eq(merged.count, 1);
    ck_assert_str_eq(kiln_ledger_entry(&merged, 0).notes[2].message, "written");
    kiln_ledger_finish(&ledger);
    kiln_ledger_finish(&merged);
    kiln_text_finish(&empty);
    kiln_text_finish(&record);
}
END_TEST

static const char *difference(const char *type_name, const void *actual, const void *expected, size_t size)
{
    struct kiln_difference found;
    return kiln_elements_differ(&(struct kiln_comparison){type_name, actual, expected, size, 1e-4, {0}}, &found)
               ? test_format("%s: %s, %s", found.element, found.actual, found.expected)
               : "";
}
#define LIST(...) {__VA_ARGS__}
#define DIFFERENCE(name, type, actual, expected)                                                                       \
    difference(name, (type[])LIST actual, (type[])LIST expected, sizeof((type[])LIST actual))

START_TEST(results_are_compared_by_their_type)
{
    ck_assert_str_eq(DIFFERENCE("short*", int16_t, (1, -2), (1, 2)), "element 1: -2, 2");
    ck_assert_str_eq(DIFFERENCE("uint*", uint32_t, (0x3f800001), (0x3f800000)), "element 0: 1065353217, 1065353216");
    ck_assert_str_eq(DIFFERENCE("int3*", int32_t, (1, 2, 3, 4), (1, 2, 3, 5)), "");
    ck_assert_str_eq(DIFFERENCE("float*", float, (1000.05F, NAN, 1e-6F, 0), (1000, -NAN, -1e-6F, -0.0F)), "");
    ck_assert_str_eq(DIFFERENCE("double*", double, (0.5, 0x1p-40), (0.5, INFINITY)),
                     "element 1: 9.0949470177292824e-13, inf");
    ck_assert_str_ne(DIFFERENCE("float*", float, (1e-6F), (2e-6F)), "");
    ck_assert_str_eq(DIFFERENCE("half2*", uint16_t, (0x3c01, 0x3c00), (0x3c00, 0xc000)), "element 0.s1: 1, -2");
    ck_assert_str_eq(DIFFERENCE("real_t*", double, (3.0000001), (3)), "");
    ck_assert_str_eq(DIFFERENCE("integer*", uint32_t, (0, 100001), (0, 100000)),
                     "the word at byte 4: 0x000186a1, 0x000186a0");
}
END_TEST

static double tolerance(const char *text)
{
    kiln_environment_set("KILN_COMPARE_TOLERANCE", text);
    return kiln_setting_check(KILN_SETTING_COMPARE_TOLERANCE, NULL)
               ? (double)kiln_setting_value(KILN_SETTING_COMPARE_TOLERANCE) / (double)KILN_WHOLE
               : -1;
}

START_TEST(a_tolerance_is_a_fraction)
{
    ck_assert_double_eq(tolerance(NULL), 1e-4);
    ck_assert_double_eq(tolerance("0"), 0);
    ck_assert_double_eq(tolerance(" .25 "), 0.25);
    ck_assert_double_eq(tolerance("2.5E-03"), 0.0025);
    static const char *const refused[] = {"2", "-1", ".", "e-3", "1e3", "1e-", "0,1", "1%"};
    for (size_t i = 0; i < KILN_COUNT(refused); i++)
        ck_assert_double_eq(tolerance(refused[i]), -1);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("findings");
    TCase *tests = test_add_case(suite, "findings", any_text_is_read_or_refused_with_its_line,
                                 the_sides_of_a_race_may_come_in_either_order, a_record_that_is_cut_short_is_refused,
                                 results_are_compared_by_their_type, a_tolerance_is_a_fraction);
    tcase_add_loop_test(tests, a_suppression_covers_what_it_names, 0, KILN_COUNT(suppressions));
    return suite;
}
