#include "icd/icd_file.h"
#include "tests/support/support.h"

#define PICK(choices, seed) choices[test_random(seed) % KILN_COUNT(choices)]

START_TEST(padding_never_changes_the_name)
{
    static const char *const padding[] = {" ", "\t", "\n", "\r\n", "\r", "\n# libold.so\n"};
    static const char *const pieces[] = {"a", "/", ".so", "\xc3\xa9", "x y", "x#", ":", "\\"};
    uint64_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        struct kiln_text name = {0}, file = {0};
        for (uint64_t count = 1 + test_random(&seed) % 8; count--;)
            kiln_text_add(&name, PICK(pieces, &seed));
        kiln_text_add(&file, test_random(&seed) % 2 ? "\xef\xbb\xbf" : "");
        for (uint64_t count = test_random(&seed) % 5; count--;)
            kiln_text_add(&file, PICK(padding, &seed));
        kiln_text_add(&file, name.data);
        for (uint64_t count = test_random(&seed) % 5; count--;)
            kiln_text_add(&file, PICK(padding, &seed));

        struct kiln_span found;
        ck_assert(kiln_icd_file_parse((struct kiln_span){file.data, file.size}, &found, NULL));
        ck_assert_uint_eq(found.size, name.size);
        ck_assert_mem_eq(found.data, name.data, name.size);
        kiln_text_finish(&name);
        kiln_text_finish(&file);
    }
}
END_TEST

static const struct kiln_span utf16_files[] = {
    {"\xff\xfel\0i\0", 6}, {"\xfe\xff\0l\0i", 6}, {"l\0i\0b\0", 6}, {"\0l\0i\0b", 6}};

START_TEST(utf16_is_named_as_the_cause)
{
    struct kiln_span found;
    struct kiln_reason reason;
    ck_assert(!kiln_icd_file_parse(utf16_files[_i], &found, &reason));
    ck_assert_contains(reason.text, "UTF-16");
}
END_TEST

START_TEST(a_terminator_written_by_a_c_program_is_dropped)
{
    struct kiln_span found;
    ck_assert(kiln_icd_file_parse((struct kiln_span){"lib.so", sizeof "lib.so"}, &found, NULL));
    ck_assert(kiln_span_is(found, "lib.so"));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create(".icd files");
    TCase *tests = tcase_create("parsing");
    tcase_add_test(tests, padding_never_changes_the_name);
    tcase_add_loop_test(tests, utf16_is_named_as_the_cause, 0, KILN_COUNT(utf16_files));
    tcase_add_test(tests, a_terminator_written_by_a_c_program_is_dropped);
    suite_add_tcase(suite, tests);
    return suite;
}
