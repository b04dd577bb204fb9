/* A set-gid copy of the client must not let its caller choose the code that it loads. */
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "tests/icd/fixtures.h"

START_TEST(variables_are_ignored_in_secure_execution)
{
    set("OCL_ICD_FILENAMES", make_vendor("planted_by_name"));
    register_vendor("a.icd", "planted_in_folder");
    set("OPENCL_VENDOR_PATH", test_path("vendors"));
    set("OPENCL_LAYERS", test_copy(TEST_LAYER, "planted_layer"));
    test_write("layers/a.lay", test_path("planted_layer"));
    set("KILN_LOG", "loader");

    const char *program = test_copy(TEST_CLIENT, "client");
    ck_assert_int_eq(chmod(program, 0700), 0);
    ck_assert_contains(test_run(program, TEST_LOADER, "list")->output, "planted_by_name planted_in_folder");

    ck_assert_int_eq(chown(program, getuid(), getgid() + 1), 0);
    ck_assert_int_eq(chmod(program, S_ISGID | 0710), 0);
    const struct kiln_process_result *result = test_run(program, TEST_LOADER, "list");
    ck_assert_int_eq(result->exit_code, 0);
    ck_assert_lacks(result->output, "planted");
    ck_assert_lacks(result->errors, "kiln loader");
}
END_TEST

Suite *test_suite(void)
{
    const char *temporary = getenv("TMPDIR");
    struct statvfs scratch;
    if (geteuid() != 0 || statvfs(temporary ? temporary : "/tmp", &scratch) != 0 || scratch.f_flag & ST_NOSUID ||
        prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0))
        test_skip("the right to make and run a set-gid program");
    Suite *suite = suite_create("secure execution");
    tcase_add_test(add_case(suite, "set-gid"), variables_are_ignored_in_secure_execution);
    return suite;
}
