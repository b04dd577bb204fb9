/* Which platforms a program gets, in what order, and what it is told of the rest. */
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "icd/search.h"
#include "tests/icd/fixtures.h"

#define assert_lists(expected) ck_assert_str_eq(client(TEST_LOADER, "list")->output, expected "\n")

/* The bad entry comes first, the good vendor is still listed, and the reason is there only when asked for. */
static void assert_passed_over(const char *reason)
{
    register_vendor("z.icd", "good");
    const struct kiln_process_result *quiet = client(TEST_LOADER, "list");
    ck_assert_str_eq(quiet->output, "good\n");
    ck_assert_str_eq(quiet->errors, "");
    set("KILN_LOG", "loader");
    ck_assert_contains(client(TEST_LOADER, "list")->errors, reason);
}

static const char *const spellings[][2] = {
    {"", ""},
    {"", "\n"},
    {"", "\r\n"},
    {"", "\r"},
    {"\xef\xbb\xbf", "\r\n"},
    {" \t", " \n"},
    {"\n\r\n", ""},
    {"", "\n\n\n"},
    {"", "\nsecond.so\n"},
    {"# a comment\n", "\n"},
};

START_TEST(a_file_is_read_however_it_was_saved)
{
    test_write("vendors/a.ICD", test_format("%s%s%s", spellings[_i][0], make_vendor("good"), spellings[_i][1]));
    assert_lists("good");
}
END_TEST

static const char *const bad_files[][2] = {
    {"", "names no library"},          {"\n", "names no library"},
    {"\xff\xfel", "UTF-16"},           {"libabsent.so\n", "libabsent.so: cannot open"},
    {"/\n", "not a regular file"},     {"libOpenCL.so.1\n", "an OpenCL loader"},
    {TEST_LOADER, "an OpenCL loader"}, {TEST_LATE_LIBRARY, "exports neither"},
};

START_TEST(a_bad_file_hides_nothing)
{
    test_write("vendors/a.icd", bad_files[_i][0]);
    assert_passed_over(bad_files[_i][1]);
}
END_TEST

static const char *const bad_vendors[][2] = {
    {"none", "offers no platform"},
    {"nosuffix", "CL_PLATFORM_ICD_SUFFIX_KHR"},
    {"icd2_onetag", "only one of the two tags"},
    {"icd2_nosetter", "not both of its functions"},
};

START_TEST(a_bad_vendor_hides_nothing)
{
    register_vendor("a.icd", bad_vendors[_i][0]);
    assert_passed_over(bad_vendors[_i][1]);
}
END_TEST

START_TEST(what_is_not_a_file_hides_nothing)
{
    ck_assert_int_eq(mkfifo(test_path("vendors/a.icd"), 0600), 0);
    ck_assert_int_eq(mkdir(test_path("vendors/b.icd"), 0700), 0);
    ck_assert_int_eq(symlink("nowhere", test_path("vendors/c.icd")), 0);
    test_write("vendors/d.icd", test_path("vendors/a.icd"));
    test_write("vendors/e.icd", test_format("%*s", 1 << 20, "huge"));
    test_write("vendors/f.icd.disabled", make_vendor("disabled"));
    assert_passed_over("a.icd: passed over: it is a pipe");
}
END_TEST

START_TEST(one_library_is_listed_once)
{
    const char *vendor = register_vendor("a.icd", "good");
    ck_assert_int_eq(symlink(vendor, test_path("link.so")), 0);
    test_write("vendors/b.icd", test_path("link.so"));
    set("OCL_ICD_FILENAMES", vendor);
    assert_passed_over("loaded already");
}
END_TEST

START_TEST(vendors_that_one_peer_drops_are_listed)
{
    register_vendor("a.icd", "lax");
    register_vendor("b.icd", "icd2");
    register_vendor("c.icd", "twins");
    assert_lists("lax icd2 twins twins");
}
END_TEST

static const char *const log_switches[][2] = {
    {"KILN_LOG", "1"}, {"OCL_ICD_ENABLE_TRACE", "True"}, {"OCL_ICD_DEBUG", "7"}};

START_TEST(no_vendor_gives_1001_and_says_where_to_turn)
{
    set(log_switches[_i][0], log_switches[_i][1]);
    const struct kiln_process_result *result = client(TEST_LOADER, "list", "default");
    ck_assert_str_eq(result->output, "-1001\n-32\n");
    ck_assert_contains(result->errors, "kiln doctor");
}
END_TEST

START_TEST(the_order_is_by_rank_and_then_by_source)
{
    register_vendor("10.icd", "empty");
    register_vendor("40.icd", "gpu1");
    register_vendor("50.icd", "gpu2");
    register_vendor("30.icd", "cpu2");
    register_vendor("20.icd", "cpu1");
    set("OCL_ICD_FILENAMES", test_format(":%s::%s:", make_vendor("named1"), make_vendor("named2")));
    assert_lists("gpu1 gpu2 named1 named2 cpu1 cpu2 empty");
    set("OCL_ICD_PLATFORM_SORT", "none");
    assert_lists("named1 named2 empty cpu1 cpu2 gpu1 gpu2");
}
END_TEST

START_TEST(an_empty_platform_is_never_first)
{
    register_vendor("a.icd", "empty");
    register_vendor("b.icd", "cpu");
    assert_lists("cpu empty");
}
END_TEST

START_TEST(the_default_platform_can_be_chosen)
{
    static const char *const cases[][2] = {{"1", "b\n"}, {" 1 ", "b\n"}, {"2", "a\n"}, {"-1", "a\n"}, {"1x", "a\n"}};
    register_vendor("a.icd", "a");
    register_vendor("b.icd", "b");
    for (size_t i = 0; i < KILN_COUNT(cases); i++) {
        set("OCL_ICD_DEFAULT_PLATFORM", cases[i][0]);
        ck_assert_str_eq(client(TEST_LOADER, "default")->output, cases[i][1]);
    }
    assert_lists("a b");
}
END_TEST

START_TEST(vendors_may_be_folders_files_and_libraries)
{
    register_vendor("a.icd", "a");
    test_write("odd:name/b.icd", make_vendor("b"));
    test_write("more/c.icd", make_vendor("c"));
    set("OPENCL_VENDOR_PATH", test_path("vendors"));

    set("OCL_ICD_VENDORS", test_path("odd:name"));
    assert_lists("b");
    set("OCL_ICD_VENDORS", test_format("%s/::/absent:%s", test_path("more"), test_path("vendors")));
    assert_lists("c a");
    set("OCL_ICD_VENDORS", test_format("%s:%s:a.icd", test_path("more/c.icd"), make_vendor("d")));
    assert_lists("c d a");
}
END_TEST

START_TEST(a_mistyped_folder_is_reported_as_a_folder)
{
    set("OCL_ICD_VENDORS", test_format("/absent/vendors:%s", test_path("vendors")));
    assert_passed_over("looking for vendors: /absent/vendors: No such");
}
END_TEST

START_TEST(the_platform_beside_the_loader_is_listed_last_and_once)
{
    const char *loader = test_copy(TEST_LOADER, "unpacked/libOpenCL.so.1");
    test_copy(TEST_VENDOR, "unpacked/libkiln.so");
    register_vendor("z.icd", "z");
    ck_assert_str_eq(client(loader, "list")->output, "z\n");

    set("OCL_ICD_VENDORS", "");
    set("OPENCL_VENDOR_PATH", test_path("vendors"));
    ck_assert_str_eq(client(loader, "list")->output, "z libkiln\n");
    test_write("vendors/kiln.icd", "libkiln.so\n");
    ck_assert_str_eq(client(loader, "list")->output, "libkiln z\n");

    /* Another copy is known by its suffix. */
    register_vendor("kiln.icd", "KILN");
    ck_assert_str_eq(client(loader, "list")->output, "KILN z\n");
    test_write("vendors/m.icd", "libkiln.so\n");
    ck_assert_str_eq(client(loader, "list")->output, "KILN z\n");
}
END_TEST

START_TEST(platforms_past_the_limit_are_refused)
{
    for (int i = 0; i < 33; i++)
        register_vendor(test_format("%02d.icd", i), test_format("twins%02d", i));
    set("KILN_LOG", "loader");
    const struct kiln_process_result *result = client(TEST_LOADER, "list");
    ck_assert_contains(result->output, "twins31 twins31\n");
    ck_assert_contains(result->errors, "the limit of 64 platforms");
}
END_TEST

START_TEST(calls_work_to_the_very_end)
{
    register_vendor("a.icd", "icd2_unloadable");
    ck_assert_str_eq(client(TEST_LOADER, "late", "atexit", "list")->output,
                     "icd2_unloadable\nicd2_unloadable\nicd2_unloadable\n");
}
END_TEST

START_TEST(the_first_call_may_come_from_a_late_destructor)
{
    register_vendor("a.icd", "unloadable");
    ck_assert_str_eq(client(TEST_LOADER, "late")->output, "unloadable\n");
}
END_TEST

/* Under the sanitizers, the client's exit status also says that nothing leaked. */
START_TEST(closing_the_loader_unloads_the_vendors_that_allow_it)
{
    const char *stays = register_vendor("a.icd", "icd2"), *goes = register_vendor("b.icd", "unloadable");
    ck_assert_str_eq(client(TEST_LOADER, "list", "close", TEST_LOADER, stays, goes, "open", "list", "close")->output,
                     "icd2 unloadable\ngone\nloaded\ngone\nicd2 unloadable\n");

    set(_i ? "OCL_ICD_FORCE_LEGACY_TERMINATION" : "OCL_ICD_DISABLE_DYNAMIC_LIBRARY_UNLOADING", "1");
    ck_assert_str_eq(client(TEST_LOADER, "list", "close", goes)->output, "icd2 unloadable\nloaded\n");
}
END_TEST

static const char *make_layer(const char *name)
{
    return test_copy(strcmp(name, "old") == 0 ? TEST_OLD_LAYER : TEST_LAYER, name);
}

START_TEST(layers_stack_in_order_and_stop_in_reverse)
{
    register_vendor("a.icd", "good");
    test_write("layers/2.lay", test_format("\xef\xbb\xbf%s\r\n", make_layer("old")));
    test_write("layers/1.lay", make_layer("first"));
    set("OPENCL_LAYERS", test_format(":%s:%s:absent.so:%s:%s:%s", make_layer("future"), make_layer("failing"),
                                     TEST_LATE_LIBRARY, make_layer("last"), test_path("first")));
    ck_assert_str_eq(client(TEST_LOADER, "flush", "late")->output,
                     test_format("first: clInitLayerWithProperties, platforms: 1\n"
                                 "old: clInitLayer, platforms: 1\n"
                                 "last: clInitLayerWithProperties, platforms: 1\n"
                                 "last: clFlush\nold: clFlush\nfirst: clFlush\n%d %d\n"
                                 "last: clDeinitLayer, below: 0\nfirst: clDeinitLayer, below: 0\ngood\n",
                                 VENDOR_STATUS(KILN_SLOT_clFlush), VENDOR_STATUS(KILN_SLOT_clFinish)));
}
END_TEST

START_TEST(layers_load_without_a_vendor_and_unload_with_the_loader)
{
    const char *layer = make_layer("new");
    set("OPENCL_LAYERS", layer);
    ck_assert_str_eq(client(TEST_LOADER, "list", "close", layer)->output,
                     "new: clInitLayerWithProperties, platforms: 0\n-1001\nnew: clDeinitLayer, below: -32\ngone\n");
    set("OCL_ICD_FORCE_LEGACY_TERMINATION", "T");
    ck_assert_str_eq(client(TEST_LOADER, "list", "close", layer)->output,
                     "new: clInitLayer, platforms: 0\n-1001\nloaded\n");
}
END_TEST

static void note_place(void *context, const char *place, const char *problem)
{
    if (problem)
        kiln_text_printf(context, "%s: %s\n", place, problem);
}

static void note_library(void *context, const char *source, const char *library, const char *problem)
{
    kiln_text_printf(context, "%s: %s\n", source, library ? library : problem);
}

START_TEST(an_administrators_file_hides_a_packaged_one_of_its_name)
{
    const char *chosen = test_write("etc/b.icd", "chosen.so"), *hidden = test_write("share/b.icd", "hidden.so");
    const char *packaged = test_write("share/a.icd", "packaged.so");
    struct kiln_text found = {0};
    kiln_icd_search_vendor_folders(&(struct kiln_icd_search){note_place, note_library, NULL, &found}, test_path("etc"),
                                   test_path("share"));
    ck_assert_str_eq(found.data, test_format("%s: chosen.so\n%s: packaged.so\n%s: passed over for %s\n", chosen,
                                             packaged, hidden, chosen));
    kiln_text_finish(&found);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("discovery");
    TCase *tests = add_case(suite, "vendors");
    tcase_add_loop_test(tests, a_file_is_read_however_it_was_saved, 0, KILN_COUNT(spellings));
    tcase_add_loop_test(tests, a_bad_file_hides_nothing, 0, KILN_COUNT(bad_files));
    tcase_add_loop_test(tests, a_bad_vendor_hides_nothing, 0, KILN_COUNT(bad_vendors));
    tcase_add_test(tests, what_is_not_a_file_hides_nothing);
    tcase_add_test(tests, an_administrators_file_hides_a_packaged_one_of_its_name);
    tcase_add_test(tests, one_library_is_listed_once);
    tcase_add_test(tests, vendors_that_one_peer_drops_are_listed);
    tcase_add_loop_test(tests, no_vendor_gives_1001_and_says_where_to_turn, 0, KILN_COUNT(log_switches));
    tcase_add_test(tests, the_order_is_by_rank_and_then_by_source);
    tcase_add_test(tests, an_empty_platform_is_never_first);
    tcase_add_test(tests, the_default_platform_can_be_chosen);
    tcase_add_test(tests, vendors_may_be_folders_files_and_libraries);
    tcase_add_test(tests, a_mistyped_folder_is_reported_as_a_folder);
    tcase_add_test(tests, the_platform_beside_the_loader_is_listed_last_and_once);
    tcase_add_test(tests, platforms_past_the_limit_are_refused);

    tests = add_case(suite, "unloading and layers");
    tcase_add_test(tests, calls_work_to_the_very_end);
    tcase_add_test(tests, the_first_call_may_come_from_a_late_destructor);
    tcase_add_loop_test(tests, closing_the_loader_unloads_the_vendors_that_allow_it, 0, 2);
    tcase_add_test(tests, layers_stack_in_order_and_stop_in_reverse);
    tcase_add_test(tests, layers_load_without_a_vendor_and_unload_with_the_loader);
    return suite;
}
