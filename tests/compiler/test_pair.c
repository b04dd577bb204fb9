/* One clang (CLANG_RELEASE) with one set of device libraries (LIBRARIES, older or newer), on the driver's traps. */
#include <stdlib.h>
#include <unistd.h>

#include "os/environment.h"
#include "tests/compiler/building.h"

#define TRAPS                                                                                                          \
    "__attribute__((noinline)) inline float root(float x) { return sqrt(x) + exp(x); }\n"                              \
    "kernel void k(global uint *p, read_only image2d_t in, write_only image2d_t out) {\n"                              \
    "    write_imageui(out, (int2)0, read_imageui(in, (int2)1) + amd_bitalign(p[0], p[1], p[2]));\n"                   \
    "    local uint shared[64];\n"                                                                                     \
    "    shared[p[4]] = p[5];\n"                                                                                       \
    "    ulong own[2] = {0}; half *halves = (half *)own;\n"                                                            \
    "    vstorea_half3((float3)1, p[6], halves); vstorea_half3_rtz((double3)1, own[1], (global half *)p);\n"           \
    "    vstorea_half3((float3)1, 0, (local half *)shared);\n"                                                         \
    "    printf(\"%f\", root(shared[p[3]]));\n"                                                                        \
    "}\n"

static const char *const options[] = {"-Werror -cl-denorms-are-zero", "-Werror -cl-opt-disable -cl-std=CL3.0"};

START_TEST(the_pair_builds)
{
    const struct kiln_build_result *result = build_for("gfx900", options[_i], TRAPS);
    ck_assert_str_eq(log_of(result), "");
    ck_assert_uint_eq(code_of(result)->version, 4);
    ck_assert_uint_eq(code_of(result)->printf_count, 1);
}
END_TEST

START_TEST(a_path_upwards_starts_from_a_real_folder)
{
    test_write("name.h", "#define NAME above\n");
    test_write("below/name.h", "#define NAME below\n");
    ck_assert_int_eq(chdir("below"), 0);
    kernel_named(code_of(build("", "#include \"../name.h\"\nkernel void NAME() {}")), "above");
}
END_TEST

Suite *test_suite(void)
{
    const char *release = kiln_environment_get("CLANG_RELEASE"), *age = kiln_environment_get("LIBRARIES");
    const struct kiln_clang *clang = release ? installed_clang((unsigned)strtoul(release, NULL, 10)) : NULL;
    const char *libs = age ? installed_libs(strcmp(age, "newer") == 0) : NULL;
    if (!clang || !libs)
        test_skip(clang ? "those device libraries" : "that release of clang");
    kiln_environment_set("KILN_CLANG", clang->path);
    kiln_environment_set("KILN_DEVICE_LIBS", libs);

    Suite *suite = suite_create("pair");
    TCase *tests = add_case(suite, "traps");
    tcase_add_loop_test(tests, the_pair_builds, 0, KILN_COUNT(options));
    tcase_add_test(tests, a_path_upwards_starts_from_a_real_folder);
    return suite;
}
