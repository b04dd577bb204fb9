#include <stdio.h>
#include <stdlib.h>

#include "tests/support/scratch.h"
#include "tests/support/support.h"

enum { EXIT_SKIPPED = 77 };

void test_skip(const char *what_is_missing)
{
    printf("skipped: %s\n", what_is_missing);
    test_scratch_remove();
    exit(EXIT_SKIPPED);
}

TCase *test_add_tests(Suite *suite, const char *name, const TTest *const *tests)
{
    TCase *test_case = tcase_create(name);
    for (; *tests; tests++)
        tcase_add_test(test_case, *tests);
    suite_add_tcase(suite, test_case);
    return test_case;
}

int main(void)
{
    if (!test_scratch_create()) {
        perror("cannot make a scratch folder");
        return EXIT_FAILURE;
    }
    SRunner *runner = srunner_create(test_suite());
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    test_scratch_remove();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
