#include <stdlib.h>

#include "base/layout.h"
#include "base/log.h"
#include "base/settings.h"
#include "base/strings.h"
#include "os/path.h"
#include "tests/support/scratch.h"
#include "tests/support/support.h"

START_TEST(text_grows_and_remembers_a_failure)
{
    struct kiln_text text = {0};
    for (int i = 0; i < 1000; i++)
        kiln_text_printf(&text, "%03d", i);
    ck_assert_uint_eq(text.size, 3000);
    ck_assert(kiln_starts_with(text.data, "000001") && kiln_ends_with(text.data, "998999"));
    kiln_text_append(&text, "", SIZE_MAX);
    kiln_text_add(&text, "more");
    ck_assert_uint_eq(text.size, 3000);
    ck_assert_ptr_null(kiln_text_take(&text));
}
END_TEST

START_TEST(lists_lose_their_spaces_and_empty_items)
{
    struct kiln_strings items = {0};
    const char *cursor = " , a b ,,\tc\r\n, ";
    for (struct kiln_span item; kiln_next_item(&cursor, ",", &item);)
        kiln_strings_add_span(&items, item);
    ck_assert_uint_eq(items.count, 2);
    ck_assert_str_eq(items.items[0], "a b");
    ck_assert_str_eq(items.items[1], "c");
    ck_assert_ptr_null(items.items[2]);
    kiln_strings_finish(&items);
}
END_TEST

static const struct {
    const char *text;
    uint64_t value;
    enum kiln_setting setting;
    bool valid;
} values[] = {
    {" PaL\r", 2, KILN_SETTING_BACKEND, true},
    {"", 0, KILN_SETTING_BACKEND, true},
    {"vulkan", 0, KILN_SETTING_BACKEND, false},
    {"Off", 0, KILN_SETTING_CACHE, true},
    {"true", 1, KILN_SETTING_CACHE, true},
    {"2", 1, KILN_SETTING_CACHE, false},
    {"500 mb", 500 << 20, KILN_SETTING_CACHE_SIZE, true},
    {"4096", 4096, KILN_SETTING_CACHE_SIZE, true},
    {"1.5G", 1 << 30, KILN_SETTING_CACHE_SIZE, false},
    {"99999999999999G", 1 << 30, KILN_SETTING_CACHE_SIZE, false},
    {"12", 12, KILN_SETTING_JOBS, true},
    {"-1", 0, KILN_SETTING_JOBS, false},
    {"2K", 0, KILN_SETTING_JOBS, false},
};

START_TEST(a_setting_gives_its_value_or_its_default)
{
    const char *name = kiln_settings[values[_i].setting].name;
    setenv(name, values[_i].text, 1);
    struct kiln_reason reason = {""};
    ck_assert_uint_eq(kiln_setting_value(values[_i].setting), values[_i].value);
    ck_assert_int_eq(kiln_setting_check(values[_i].setting, &reason), values[_i].valid);
    if (!values[_i].valid)
        ck_assert_contains(reason.text, name);
}
END_TEST

START_TEST(every_default_is_valid)
{
    for (enum kiln_setting setting = 0; setting < KILN_SETTING_COUNT; setting++) {
        setenv(kiln_settings[setting].name, kiln_settings[setting].fallback ? kiln_settings[setting].fallback : "", 1);
        ck_assert_msg(kiln_setting_check(setting, NULL), "%s", kiln_settings[setting].name);
    }
}
END_TEST

START_TEST(logging_is_by_topic)
{
    unsetenv("KILN_LOG");
    ck_assert(!kiln_log_enabled(KILN_LOG_API));
    setenv("KILN_LOG", "Loader, compiler", 1);
    ck_assert(kiln_log_enabled(KILN_LOG_LOADER) && kiln_log_enabled(KILN_LOG_COMPILER));
    ck_assert(!kiln_log_enabled(KILN_LOG_API));
    setenv("KILN_LOG", "1", 1);
    ck_assert(kiln_log_enabled(KILN_LOG_API));
}
END_TEST

START_TEST(the_prefix_is_found_from_the_running_file)
{
    ck_assert_str_eq(test_keep(kiln_layout_prefix()), test_keep(kiln_path_resolve(TEST_BUILD_DIR)));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("base");
    TCase *all =
        test_add_case(suite, "base", text_grows_and_remembers_a_failure, lists_lose_their_spaces_and_empty_items,
                      every_default_is_valid, logging_is_by_topic, the_prefix_is_found_from_the_running_file);
    tcase_add_loop_test(all, a_setting_gives_its_value_or_its_default, 0, KILN_COUNT(values));
    return suite;
}
