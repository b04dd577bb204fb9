#include "tests/icd/fixtures.h"

#include <dlfcn.h>

#include "base/text.h"
#include "icd/variables.h"
#include "os/environment.h"
#include "os/file.h"
#include "tests/support/scratch.h"

const char *format(const char *pattern, ...)
{
    struct kiln_text text = {0};
    va_list arguments;
    va_start(arguments, pattern);
    kiln_text_vprintf(&text, pattern, arguments);
    va_end(arguments);
    return test_keep(kiln_text_take(&text));
}

void set(const char *variable, const char *value)
{
    ck_assert(kiln_environment_set(variable, value));
}

const char *copy_file(const char *from, const char *to_scratch)
{
    size_t size;
    const char *content = test_read(from, &size);
    return test_write_bytes(to_scratch, content, size);
}

const char *make_vendor(const char *name)
{
    return copy_file(TEST_VENDOR, format("lib/%s.so", name));
}

const char *register_vendor(const char *file, const char *name)
{
    const char *vendor = make_vendor(name);
    test_write(format("vendors/%s", file), format("%s\n", vendor));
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

const struct kiln_process_result *run_client(const char *const *argv)
{
    const struct kiln_process_result *result = test_run_argv(argv);
    ck_assert_msg(result->exit_code == 0, "exit %d, signal %d:\n%.3000s", result->exit_code, result->signal,
                  result->errors);
    return result;
}
