#include <stdio.h>
#include <stdlib.h>

#include "cts-subset/cases/spec.h"

enum { EXIT_USAGE = 2, EXIT_SKIPPED = 77 };

static const char *wanted;
static const TTest *chosen;

void skip(const char *why)
{
    printf("skipped: %s\n", why);
    spec_tear_down();
    exit(EXIT_SKIPPED);
}

static void print_name(const char *group, const TTest *test)
{
    printf("%s/%s\n", group, test->name);
}

static void choose(const char *group, const TTest *test)
{
    char name[128];
    snprintf(name, sizeof name, "%s/%s", group, test->name);
    if (strcmp(name, wanted) == 0)
        chosen = test;
}

static void visit_all(void (*visit)(const char *group, const TTest *test))
{
#define VISIT(group) spec_visit_##group(visit);
    SPEC_GROUPS(VISIT)
#undef VISIT
}

static bool run(const TTest *test)
{
    TCase *holder = tcase_create(wanted);
    tcase_add_checked_fixture(holder, spec_set_up, spec_tear_down);
    tcase_add_test(holder, test);
    Suite *suite = suite_create("spec");
    suite_add_tcase(suite, holder);

    /* cts-subset/run gives each case its process and its time limit. */
    SRunner *runner = srunner_create(suite);
    srunner_set_fork_status(runner, CK_NOFORK);
    srunner_run_all(runner, CK_NORMAL);
    bool passed = srunner_ntests_run(runner) == 1 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed;
}

static bool print_device(void)
{
    char name[256], version[256];
    if (clGetPlatformIDs(1, &platform, NULL) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) ||
        clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL) ||
        clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof version, version, NULL))
        return false;
    printf("device: %s, driver %s\n", name, version);
    return true;
}

int main(int count, char **arguments)
{
    wanted = count == 2 ? arguments[1] : "";
    if (strcmp(wanted, "--list") == 0) {
        visit_all(print_name);
        return EXIT_SUCCESS;
    }
    if (strcmp(wanted, "--device") == 0)
        return print_device() ? EXIT_SUCCESS : EXIT_FAILURE;
    visit_all(choose);
    if (!chosen) {
        fprintf(stderr, "usage: spec_cases --list | --device | GROUP/CASE\n");
        return EXIT_USAGE;
    }
    return run(chosen) ? EXIT_SUCCESS : EXIT_FAILURE;
}
