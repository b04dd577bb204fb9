#include <stdio.h>

#include "amdgpu/printf.h"
#include "tests/support/support.h"

/* Prints the record that `words` make under an entry whose id is 1. NULL if it is refused. */
static const char *print(const char *entry, const void *words, size_t size)
{
    static struct kiln_text text;
    kiln_text_finish(&text);
    struct kiln_span records = {words, size};
    return kiln_printf_next(&entry, 1, &records, &text) ? kiln_text_string(&text) : NULL;
}

#define PRINT(entry, ...) print((entry), (uint32_t[]){1, __VA_ARGS__}, sizeof((uint32_t[]){1, __VA_ARGS__}))

START_TEST(an_elements_width_comes_from_the_entry)
{
    ck_assert_str_eq(PRINT("1:1:8:%v2hhd", 0xffffffff, 2), "-1,2");
    ck_assert_str_eq(PRINT("1:1:4:%v3hhu", 0xaa0302ff), "255,2,3");
    ck_assert_str_eq(PRINT("1:1:4:%.1v2hf", 0xc0003e00), "1.5,-2.0");
    ck_assert_str_eq(PRINT("1:2:4:8:%g %g", 0x3fc00000, 0, 0x40040000), "1.5 2.5");
    ck_assert_str_eq(PRINT("1:1:4:%5F", 0x7f800000), "  INF");
    ck_assert_str_eq(PRINT("1:1:8:%p", 0x10, 1), "0x100000010");
}
END_TEST

START_TEST(llvms_escapes_are_undone)
{
    ck_assert_str_eq(PRINT("1:0:a\\72b\\n\\a\\q\\", 0), "a:b\n\a\\q\\");
    ck_assert_str_eq(PRINT("1:1:4:[%s]", 0xffffff00), "[]");
}
END_TEST

START_TEST(a_string_may_lack_its_last_word)
{
    const uint32_t four = 0x72756f66, blank = 0xfbfbfbfb;
    ck_assert_str_eq(PRINT("1:1:8:%s", four, blank), "four");
    ck_assert_str_eq(PRINT("1:2:8:4:%s %d", four, 's', blank), "four 115");
    ck_assert_str_eq(PRINT("1:2:8:4:%s %d", four, 0, blank), "four 0");
    ck_assert_str_eq(PRINT("1:2:8:4:%s %d", four, 's', 7), "fours 7");
    ck_assert_str_eq(PRINT("1:2:8:4:%s %d", four, 0, 7), "four 7");
    ck_assert_str_eq(PRINT("1:3:8:8:4:%s %s %d", four, 's', four, 's', blank), "fours four 115");
    ck_assert_str_eq(PRINT("1:3:8:4:8:%s %d %s", four, 7, four, 's', blank), "four 7 fours");
    ck_assert_str_eq(PRINT("1:2:8:16:%s %v3hld", four, 's', 1, 2, 3, blank), "fours 1,2,3");
}
END_TEST

START_TEST(later_strings_show_which_one_was_cut)
{
    const uint32_t four = 0x72756f66, blank = 0xfbfbfbfb;
    ck_assert_str_eq(PRINT("1:3:8:4:8:%s %d %s", four, 'A', four, 's', blank), "four 65 fours");
    ck_assert_str_eq(PRINT("1:3:8:4:8:%s %s %s", four, 'a', four, 's', blank), "four a fours");
    ck_assert_str_eq(PRINT("1:3:8:4:8:%s %d %s", four, 1, 7, four, blank), "four\1 7 four");
    ck_assert_str_eq(PRINT("1:4:8:4:8:8:%s %c %s %s", four, 'x', four, 's', four, blank, blank), "four x fours four");
}
END_TEST

START_TEST(a_string_of_kilns_compiler_ends_with_its_nul)
{
    const uint32_t four = 0x72756f66, blank = 0xfbfbfbfb;
    ck_assert_str_eq(PRINT("01:2:8:4:%s %d", four, 0, 'A'), "four 65");
    ck_assert_str_eq(PRINT("01:2:12:4:%s %d", four, 's', 'A', blank), "fours 65");
    ck_assert_str_eq(PRINT("01:3:12:8:4:[%s|%s|%d]", 0xffffff00, 'a', 7, blank, blank, blank), "[|a|7]");
    ck_assert_str_eq(PRINT("01:2:4:4:%s %d", four, 7), "four 7");
}
END_TEST

START_TEST(only_other_compilers_lose_output_uncounted)
{
    const char *entries[] = {"01:1:64:%s", "2:1:8:%ld"};
    ck_assert(!kiln_printf_may_lose_uncounted(entries, 2, 12));
    ck_assert(kiln_printf_may_lose_uncounted(entries, 2, 8));
}
END_TEST

START_TEST(what_cannot_be_converted_stays_as_written)
{
    ck_assert_str_eq(PRINT("1:2:4:4:%n %d", 1, 2), "%n 2");
    ck_assert_str_eq(PRINT("1:1:4:%99999999999d", 1), "%99999999999d");
    ck_assert_str_eq(PRINT("1:1:4:%v5d", 1), "%v5d");
    ck_assert_str_eq(PRINT("1:1:4:%v16d", 1), "%v16d");
    ck_assert_str_eq(PRINT("1:1:4:%d %d %", 1), "1 %d %");
    ck_assert_str_eq(PRINT("1:2:4:5 %.0F %d", 0x40000000), "5 2 %d");
}
END_TEST

START_TEST(a_damaged_record_ends_the_output)
{
    ck_assert_ptr_null(PRINT("1:1:8:%ld", 1));
    ck_assert_ptr_null(PRINT("2:1:4:%d", 1));
    ck_assert_ptr_null(PRINT("1:%d", 1));
    ck_assert_ptr_null(PRINT("1:2:4294967295:5:%s%s", 1));
}
END_TEST

static char pick(const char *choices, uint64_t *seed)
{
    return choices[test_random(seed) % strlen(choices)];
}

START_TEST(random_conversions_agree_with_the_c_library)
{
    uint64_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        char format[32], entry[48], expected[512], letter = pick("diouxXfFeEgGaA", &seed);
        bool is_real = !strchr("diouxX", letter);
        snprintf(format, sizeof format, "<%%%c%c%c.%c%s%c>", pick("-+ #0", &seed), pick("-+ #0", &seed),
                 pick("123456789", &seed), pick("0123456789", &seed), is_real ? "" : "l", letter);
        snprintf(entry, sizeof entry, "1:1:8:%s", format);

        union {
            uint64_t bits;
            double real;
        } value = {test_random(&seed) >> (is_real ? 0 : round % 64)};
        if (is_real)
            snprintf(expected, sizeof expected, format, value.real);
        else
            snprintf(expected, sizeof expected, format, value.bits);
        ck_assert_str_eq(PRINT(entry, (uint32_t)value.bits, (uint32_t)(value.bits >> 32)), expected);
    }
}
END_TEST

START_TEST(any_format_takes_exactly_its_record)
{
    uint64_t seed = 2;
    for (int round = 0; round < 5000; round++) {
        char entry[48] = "1:3:4:16:8:";
        for (size_t i = strlen(entry); i + 1 < sizeof entry; i++)
            entry[i] = pick("%%%%\\72.v3416hhllsdfcpn-# ", &seed);
        uint32_t words[9] = {1};
        for (size_t i = 1; i < KILN_COUNT(words); i++)
            words[i] = (uint32_t)test_random(&seed);

        struct kiln_span records = {words, sizeof words};
        struct kiln_text text = {0};
        ck_assert(kiln_printf_next((const char *[]){entry}, 1, &records, &text));
        ck_assert_ptr_eq(records.data, &words[8]);
        kiln_text_finish(&text);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("printf records");
    test_add_case(suite, "records", an_elements_width_comes_from_the_entry, llvms_escapes_are_undone,
                  a_string_may_lack_its_last_word, later_strings_show_which_one_was_cut,
                  a_string_of_kilns_compiler_ends_with_its_nul, only_other_compilers_lose_output_uncounted,
                  what_cannot_be_converted_stays_as_written, a_damaged_record_ends_the_output,
                  random_conversions_agree_with_the_c_library, any_format_takes_exactly_its_record);
    return suite;
}
