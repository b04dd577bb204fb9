/* Discovery, in layouts made of links to what is installed. */
#include <stdlib.h>
#include <unistd.h>

#include "base/roots.h"
#include "os/file.h"
#include "os/path.h"
#include "tests/compiler/building.h"
#include "tests/support/scratch.h"

static const char *make_link(const char *relative, const char *to)
{
    const char *path = test_path(relative);
    ck_assert_int_eq(kiln_folder_create(test_keep(kiln_path_parent(path))), 0);
    ck_assert_int_eq(symlink(to, path), 0);
    return path;
}

/* A folder of its own with just enough in it to be found, for gfx906 alone. */
static const char *make_libs(const char *relative)
{
    static const char *const files[] = {"opencl.bc", "ocml.bc", "ockl.bc", "oclc_isa_version_906.bc"};
    const char *real = toolchain_for("gfx906").libs->folder;
    for (size_t i = 0; i < KILN_COUNT(files); i++)
        make_link(test_format("%s/%s", relative, files[i]), test_format("%s/%s", real, files[i]));
    return test_path(relative);
}

static const char *make_script(const char *relative, const char *body)
{
    return test_write_program(relative, test_format("#!/bin/sh\n%s\n", body));
}

static const char *const libs_layouts[] = {
    "amdgcn/bitcode",
    "lib/amdgcn/bitcode",
    "lib64/amdgcn/bitcode",
    "lib/x86_64-linux-gnu/amdgcn/bitcode",
    "lib/llvm/amdgcn/bitcode",
    "lib/llvm/lib/clang/20/lib/amdgcn/bitcode",
    "llvm/lib/clang/17.0.0/lib/amdgcn/bitcode",
    "lib/clang/19/amdgcn/bitcode",
};

START_TEST(libraries_are_found_in_each_layout)
{
    const char *folder = make_libs(test_format("root/%s", libs_layouts[_i]));
    set_variable("ROCM_PATH", test_path("root"));
    ck_assert_str_eq(toolchain_for("gfx906").libs->folder, folder);
    ck_assert_str_ne(toolchain_for("gfx900").libs->folder, folder);

    set_variable("ROCM_PATH", NULL);
    set_variable("CONDA_PREFIX", test_path("root"));
    const struct kiln_survey *survey = kiln_toolchain_survey();
    bool found = false;
    for (size_t i = 0; i < survey->libs_count; i++)
        found |= strcmp(survey->libs[i].folder, folder) == 0;
    ck_assert(found);
}
END_TEST

START_TEST(a_bare_folder_of_libraries_may_be_named_relatively)
{
    const char *folder = make_libs("built");
    set_variable("KILN_DEVICE_LIBS", " built\r");
    ck_assert_str_eq(toolchain_for("gfx906").libs->folder, folder);
    assert_refused(build_for("gfx900", "", ONE_LINE), KILN_BUILD_NO_COMPILER, "lack gfx900. Install newer ones");
}
END_TEST

static const char *const clang_layouts[] = {"llvm", "lib/llvm", "."};

/* These compilers would fail if they were run, so their versions can only have come from their files. */
START_TEST(compilers_are_found_in_each_layout)
{
    const char *clang = make_script(test_format("root/%s/bin/clang", clang_layouts[_i]), "exit 1");
    const char *linker = make_script(test_format("root/%s/bin/ld.lld", clang_layouts[_i]), "exit 1");
    test_write(test_format("root/%s/lib/clang/21/include/opencl-c-base.h", clang_layouts[_i]), "");
    set_variable("ROCM_PATH", test_path("root"));

    struct kiln_toolchain toolchain = toolchain_for("gfx906");
    ck_assert_str_eq(toolchain.clang->path, test_keep(kiln_path_resolve(clang)));
    ck_assert_str_eq(toolchain.clang->linker, test_keep(kiln_path_resolve(linker)));
    ck_assert_uint_eq(toolchain.clang->major, 21);
    ck_assert(!toolchain.uses_worker);
}
END_TEST

START_TEST(a_whole_root_builds)
{
    struct kiln_toolchain real = toolchain_for("gfx906");
    const struct kiln_build_result *expected = build("", ONE_LINE);
    const char *clang = make_link("root/llvm/bin/clang", real.clang->path);
    const char *libs = make_link("root/amdgcn/bitcode", real.libs->folder);
    set_variable("ROCM_PATH", test_path("root"));
    set_variable("PATH", "");
    set_variable("KILN_WORKER", "0");
    ck_assert_str_eq(toolchain_for("gfx906").clang->path, clang);
    ck_assert_str_eq(toolchain_for("gfx906").libs->folder, libs);
    ck_assert(same_binary(build("", ONE_LINE), expected));
}
END_TEST

START_TEST(a_named_script_is_what_runs)
{
    const struct kiln_clang *real = toolchain_for("gfx906").clang;
    set_variable("KILN_CLANG", make_script("wrapper", test_format("echo \"$@\" >>'%s'\nexec '%s' \"$@\"",
                                                                  test_path("calls"), real->path)));
    ck_assert_uint_eq(toolchain_for("gfx906").clang->major, real->major);
    succeeded(build("", ONE_LINE));
    ck_assert_contains(test_read("calls", NULL), "-emit-obj");
}
END_TEST

START_TEST(a_script_that_was_killed_once_is_asked_again)
{
    const char *body = test_format("rm fatal && kill -9 $$\nexec '%s' \"$@\"", toolchain_for("gfx906").clang->path);
    set_variable("KILN_CLANG", make_script("wrapper", body));
    test_write("fatal", "");
    ck_assert(kiln_toolchain_survey()->was_interrupted);
    succeeded(build("", ONE_LINE));
}
END_TEST

/* Each of the four jobs that printf takes would be within the limit by itself. */
START_TEST(one_time_limit_covers_all_of_a_builds_jobs)
{
    const char *body =
        test_format("[ \"$1\" = -cc1 ] && sleep 1.5\nexec '%s' \"$@\"", toolchain_for("gfx906").clang->path);
    set_variable("KILN_CLANG", make_script("slow", body));
    toolchain_for("gfx906");
    set_variable("KILN_BUILD_TIMEOUT", "4");
    assert_refused(build("", "kernel void k() { printf(\"late\"); }"), KILN_BUILD_FAILED, "time limit of 4 s");
}
END_TEST

START_TEST(a_memory_limit_too_low_to_start_is_named)
{
    set_variable("KILN_WORKER", "0");
    set_variable("KILN_BUILD_MEMORY", "1M");
    assert_refused(build("", ONE_LINE), KILN_BUILD_FAILED, "its limit is 1 MiB (KILN_BUILD_MEMORY)");
}
END_TEST

START_TEST(wrong_settings_are_errors)
{
    set_variable("KILN_CLANG", "/no/such/clang");
    assert_refused(build("", ONE_LINE), KILN_BUILD_NO_COMPILER, "KILN_CLANG is '/no/such/clang'");
    set_variable("KILN_CLANG", make_script("silent", "exit 0"));
    assert_refused(build("", ONE_LINE), KILN_BUILD_NO_COMPILER, "does not answer as a clang");
    test_write("old/lib/clang/14.0.6/include/opencl-c-base.h", "");
    set_variable("KILN_CLANG", make_script("old/bin/clang", "exit 1"));
    assert_refused(build("", ONE_LINE), KILN_BUILD_NO_COMPILER, "version 14");
    set_variable("KILN_CLANG", NULL);

    const char *damaged = make_libs("damaged");
    set_variable("KILN_DEVICE_LIBS", test_path("nothing"));
    assert_refused(build("", ONE_LINE), KILN_BUILD_NO_COMPILER, "holds no device libraries");
    kiln_file_remove("damaged/ocml.bc");
    test_write("damaged/ocml.bc", "version https://git-lfs");
    set_variable("KILN_DEVICE_LIBS", damaged);
    assert_refused(build("", ONE_LINE), KILN_BUILD_NO_COMPILER, "not LLVM bitcode");
}
END_TEST

START_TEST(a_compiler_says_what_it_is_too_old_for)
{
    const char *libs = make_libs("libs");
    unsigned libs_major = toolchain_for("gfx906").libs->llvm_major;
    make_link("libs/oclc_isa_version_1201.bc", "oclc_isa_version_906.bc");
    test_write("old/lib/clang/15/include/opencl-c-base.h", "");
    make_script("old/bin/ld.lld", "exit 1");
    set_variable("KILN_CLANG", make_script("old/bin/clang", "exit 1"));
    set_variable("KILN_DEVICE_LIBS", libs);
    assert_refused(build_for("gfx1201", "", ONE_LINE), KILN_BUILD_NO_COMPILER, "gfx1201 needs clang 18 or later");
    if (libs_major > 15)
        assert_refused(build("", ONE_LINE), KILN_BUILD_NO_COMPILER, test_format("need clang %u or later", libs_major));
    else
        assert_refused(build("-mcode-object-version=5", ONE_LINE), KILN_BUILD_FAILED, "v5 needs clang 16");
}
END_TEST

START_TEST(rocr_is_found_without_a_toolchain)
{
    const char *library = test_write("root/lib64/libhsa-runtime64.so.1", "");
    set_variable("ROCM_PATH", test_path("root"));
    struct kiln_strings paths = {0};
    kiln_rocr_candidates(&paths);
    ck_assert_str_eq(paths.items[0], library);
    ck_assert_str_eq(paths.items[paths.count - 1], "libhsa-runtime64.so.1");
    kiln_strings_finish(&paths);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("toolchains");
    TCase *tests = add_case(suite, "discovery");
    tcase_add_loop_test(tests, libraries_are_found_in_each_layout, 0, KILN_COUNT(libs_layouts));
    tcase_add_test(tests, a_bare_folder_of_libraries_may_be_named_relatively);
    tcase_add_loop_test(tests, compilers_are_found_in_each_layout, 0, KILN_COUNT(clang_layouts));
    tcase_add_test(tests, a_whole_root_builds);
    tcase_add_test(tests, a_named_script_is_what_runs);
    tcase_add_test(tests, a_script_that_was_killed_once_is_asked_again);
    tcase_add_test(tests, one_time_limit_covers_all_of_a_builds_jobs);
    tcase_add_test(tests, a_memory_limit_too_low_to_start_is_named);
    tcase_add_test(tests, wrong_settings_are_errors);
    tcase_add_test(tests, a_compiler_says_what_it_is_too_old_for);
    tcase_add_test(tests, rocr_is_found_without_a_toolchain);
    return suite;
}
