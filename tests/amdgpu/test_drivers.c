#include <stdlib.h>

#include "amdgpu/drivers/drivers.h"
#include "tests/amdgpu/cases.h"
#include "tests/support/scratch.h"

#define PLAIN "kernel void k(global int *out) { *out = 1; }"
#define DYNAMIC_LDS "kernel void k(local int *a) { *a = *(constant int *)__builtin_amdgcn_implicitarg_ptr(); }"
#define UNDEFINED                                                                                                      \
    "extern __attribute__((visibility(\"default\"))) constant int absent; kernel void k(global int *out) { *out = "    \
    "absent; }"
#define RADEON_VII "gfx906:sramecc+:xnack-"

static const struct {
    const char *source, *flags, *driver, *device;
    const char *rules; /* that it breaks; a caution has a ? after it, and a refusal comes last */
} cases[] = {
    {PLAIN, "-mcpu=gfx906 -mcode-object-version=4", "rocm:5.7", RADEON_VII, ""},
    {PLAIN, "-mcpu=gfx906:sramecc+:xnack-", "ROCm 6.2.4", RADEON_VII, ""},
    {PLAIN, "-mcpu=gfx906:xnack+", "rocm:6.2", RADEON_VII, "modes "},
    {PLAIN, "-mcpu=gfx906:xnack+", "rocm:6.2", "gfx906", "modes-unknown? "},
    {PLAIN, "-mcpu=gfx906:sramecc-", "rocm:6.2", RADEON_VII, "modes "},
    {PLAIN, "-mcpu=gfx1030 -mwavefrontsize64 -g", "rocm:6.2", "gfx1030", ""},
    {"", "-mcpu=gfx906", "rocm:6.2", RADEON_VII, ""},
    {PLAIN, "-mcpu=gfx1030", "rocm:6.2", "gfx1031", "target "},
    {PLAIN, "-mcpu=gfx906 -mcode-object-version=6", "rocm:6.1", "gfx906", "version-6 "},
    {PLAIN, "-mcpu=gfx906 -mcode-object-version=6", "rocm:6.2", "gfx906", ""},
    {PLAIN, "-mcpu=gfx9-generic -mcode-object-version=6", "rocm:6.2", "gfx900", "generic-target "},
    {PLAIN, "-mcpu=gfx9-generic -mcode-object-version=6", "rocm", RADEON_VII, "generic-sramecc? "},
    {PLAIN, "-mcpu=gfx9-generic -mcode-object-version=6", "rocm", "gfx906:sramecc-", ""},
    {PLAIN, "-mcpu=gfx9-generic -mcode-object-version=6", "rocm", "gfx908", "target "},
    {PLAIN, "-mcpu=gfx11-generic -mcode-object-version=6", "rocm", "gfx1151", ""},
    {PLAIN, "-mcpu=gfx906 -Wl,-s", "rocm:6.2", "gfx906", "stripped "},
    {PLAIN, "-mcpu=gfx906 -c", "rocm:6.2", "gfx906", "linked "},
    {PLAIN, "-mcpu=gfx1030 -target amdgcn-amd-amdpal -c", "windows", "gfx1030", "triple "},
    {UNDEFINED, "-mcpu=gfx906 -Wl,-z,undefs", "rocm:6.2", "gfx906", "undefined-symbol "},
    {DYNAMIC_LDS, "-mcpu=gfx906 -mcode-object-version=5", "rocm:5.7", "gfx906", "hidden-argument "},
    {DYNAMIC_LDS, "-mcpu=gfx906 -mcode-object-version=5", "rocm:6.1", "gfx906", ""},
    {DYNAMIC_LDS, "-mcpu=gfx906 -mcode-object-version=4", "rocm:5.7", "gfx906", ""},
    {PLAIN, "-mcpu=gfx1201", "rocm:6.1", "gfx1201", "rocm-gpu "},
    {PLAIN, "-mcpu=gfx803", "rocm:6.1", "gfx803", "rocm-gpu "},
    {PLAIN, "-mcpu=gfx906", "rocm:5.2", "gfx906", "old-driver? "},
    {PLAIN, "-mcpu=gfx1030", "Windows", "gfx1030", ""},
    {PLAIN, "-mcpu=gfx906", "windows", "gfx906", "hsail "},
    {PLAIN, "-mcpu=gfx906:sramecc+", "windows", "gfx906", "pal-sramecc hsail "},
    {PLAIN, "-mcpu=gfx906:sramecc-", "windows", RADEON_VII, "hsail "},
    {PLAIN, "-mcpu=gfx9-generic -mcode-object-version=6", "windows", NULL, "recent-windows? hsail "},
    {PLAIN, "-mcpu=gfx1030 -mcode-object-version=6", "windows", NULL, "recent-windows? "},
    {PLAIN, "-mcpu=gfx802", "rocm:6.2", NULL, "unknown-target "},
    {PLAIN, "-mcpu=gfx90a", "windows", "gfx90a", "pal-gpu "},
};

static void expect_rules(const char *expected, struct kiln_span binary, const char *driver_name,
                         const char *device_name)
{
    struct kiln_driver driver;
    struct kiln_target_id device = {0};
    ck_assert(kiln_driver_parse(driver_name, &driver, NULL));
    ck_assert(!device_name || kiln_target_id_parse(device_name, &device, NULL));
    struct kiln_verdict verdict;
    kiln_driver_judge(driver, device, binary, false, &verdict);

    struct kiln_text rules = {0};
    for (size_t i = 0; i < verdict.count; i++)
        kiln_text_printf(&rules, "%s%s ", verdict.findings[i].rule, verdict.findings[i].refuses ? "" : "?");
    ck_assert_str_eq(kiln_text_string(&rules), expected);
    ck_assert_int_eq(verdict.loads, !*expected || kiln_ends_with(expected, "? "));
    kiln_text_finish(&rules);
}

START_TEST(a_binary_breaks_just_these_rules)
{
    expect_rules(cases[_i].rules, plain_clang(cases[_i].source, cases[_i].flags).binary, cases[_i].driver,
                 cases[_i].device);
}
END_TEST

/* With the last letter of `word` changed. */
static struct kiln_span misspelt(struct kiln_span binary, const char *word)
{
    char *copy = memcpy(test_keep(malloc(binary.size)), binary.data, binary.size);
    char *found = memmem(copy, binary.size, word, strlen(word));
    ck_assert_ptr_nonnull(found);
    found[strlen(word) - 1] = 'Q';
    return (struct kiln_span){copy, binary.size};
}

START_TEST(an_edited_binary_breaks_just_these_rules)
{
    struct kiln_span binary = plain_clang(DYNAMIC_LDS, "-mcpu=gfx906 -mcode-object-version=4").binary;
    expect_rules("kernel-symbol ", objcopy(binary, "--strip-symbol=k.kd"), "rocm", NULL);
    expect_rules("metadata-key ", misspelt(binary, "amdhsa.kernels"), "rocm", NULL);
    expect_rules("metadata-key ", misspelt(binary, "amdhsa.version"), "rocm", NULL);
    expect_rules("unknown-argument ", misspelt(binary, "hidden_global_offset_z"), "rocm", NULL);
}
END_TEST

START_TEST(an_unknown_driver_is_refused)
{
    static const char *const names[] = {"mesa", "rocm:six", "rocm:5.700", "windows:10", ""};
    struct kiln_driver driver;
    for (size_t i = 0; i < KILN_COUNT(names); i++)
        ck_assert_msg(!kiln_driver_parse(names[i], &driver, NULL), "%s", names[i]);
}
END_TEST

void add_driver_cases(Suite *suite)
{
    TCase *drivers =
        test_add_case(suite, "drivers", an_unknown_driver_is_refused, an_edited_binary_breaks_just_these_rules);
    tcase_add_loop_test(drivers, a_binary_breaks_just_these_rules, 0, KILN_COUNT(cases));
}
