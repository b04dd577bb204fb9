#include "tests/icd/fixtures.h"

#include <dlfcn.h>

#include "icd/variables.h"
#include "os/environment.h"
#include "os/file.h"

void set(const char *variable, const char *value)
{
    ck_assert(kiln_environment_set(variable, value));
}

const char *make_vendor(const char *name)
{
    return test_copy(TEST_VENDOR, test_format("lib/%s.so", name));
}

const char *register_vendor(const char *file, const char *name)
{
    const char *vendor = make_vendor(name);
    test_write(test_format("vendors/%s", file), test_format("%s\n", vendor));
    return vendor;
}

struct vendor_state *state_of(const char *vendor)
{
    void *library = dlopen(vendor, RTLD_LAZY | RTLD_NOLOAD);
    ck_assert_msg(library, "%s is not loaded", vendor);
    return dlsym(library, "vendor_state");
}

static void isolate(void)
{
    for (enum kiln_icd_variable variable = 0; variable < KILN_ICD_VARIABLE_COUNT; variable++)
        set(kiln_icd_variable_names[variable], NULL);
    set("KILN_LOG", NULL);
    ck_assert_int_eq(kiln_folder_create(test_path("vendors")), 0);
    set("OCL_ICD_VENDORS", test_path("vendors"));
    set("OPENCL_LAYER_PATH", test_path("layers"));
}

TCase *add_case(Suite *suite, const char *name)
{
    TCase *tests = tcase_create(name);
    tcase_add_checked_fixture(tests, isolate, NULL);
    suite_add_tcase(suite, tests);
    return tests;
}
