/* Machines that lack something. Each test makes its own, in a mount namespace that nothing else sees. */
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/wait.h>
#include <unistd.h>

#include "compiler/cache/cache.h"
#include "os/file.h"
#include "tests/compiler/building.h"

static bool tell_kernel(const char *path, const char *format, unsigned id)
{
    FILE *file = fopen(path, "w");
    if (file)
        fprintf(file, format, id);
    return file && fclose(file) == 0;
}

static bool enter_namespace(void)
{
    unsigned user = getuid(), group = getgid();
    return unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 && tell_kernel("/proc/self/setgroups", "deny", 0) &&
           tell_kernel("/proc/self/uid_map", "0 %u 1", user) && tell_kernel("/proc/self/gid_map", "0 %u 1", group);
}

static void cover(const char *folder, const char *options)
{
    ck_assert_int_eq(mount("none", folder, "tmpfs", 0, options), 0);
}

static void make_read_only(const char *mount_point)
{
    struct mount_attr change = {.attr_set = MOUNT_ATTR_RDONLY};
    ck_assert_int_eq(mount_setattr(AT_FDCWD, mount_point, AT_RECURSIVE, &change, sizeof(change)), 0);
}

/* A change of any setting makes Kiln search again. */
static void hide_compilers(void)
{
    const struct kiln_survey *survey = kiln_toolchain_survey();
    for (size_t i = 0; i < survey->clang_count; i++)
        cover(survey->clangs[i].resource_folder, NULL);
    set_variable("HIP_PATH", "/no/sdk");
}

START_TEST(with_no_toolchain_the_log_has_the_places_tried)
{
    const struct kiln_survey *survey = kiln_toolchain_survey();
    for (size_t i = 0; i < survey->libs_count; i++)
        cover(survey->libs[i].folder, NULL);
    hide_compilers();

    const struct kiln_build_result *result = build("", ONE_LINE);
    assert_refused(result, KILN_BUILD_NO_COMPILER, "Found no usable compiler");
    ck_assert_contains(log_of(result), "\n  /opt/rocm/llvm/bin\n");
    ck_assert_contains(log_of(result), "Found no usable device libraries");
    ck_assert_contains(log_of(result), "\n  /no/sdk/amdgcn/bitcode\n");
}
END_TEST

START_TEST(a_script_on_the_path_serves_when_there_is_no_other_compiler)
{
    test_write("headers/include/opencl-c-base.h", "");
    const char *script =
        test_write_program("bin/clang-21", "#!/bin/sh\necho 'clang version 21.1.0'\necho \"$HEADERS\"\n");
    set_variable("HEADERS", test_path("headers"));
    set_variable("PATH", test_path("bin"));
    ck_assert_str_ne(toolchain_for("gfx906").clang->path, script);
    hide_compilers();
    ck_assert_str_eq(toolchain_for("gfx906").clang->path, script);
}
END_TEST

static void use_small_disk_as_cache(void)
{
    ck_assert_int_eq(kiln_folder_create("disk"), 0);
    cover("disk", "size=64k");
    set_variable("KILN_CACHE", "1");
    set_variable("KILN_CACHE_DIR", "disk");
    ck_assert(!succeeded(build("-DKEPT", ONE_LINE))->from_cache);
}

static void refuse_drafts(void *context, const char *name)
{
    (void)context;
    ck_assert_lacks(name, KILN_DRAFT_PREFIX);
}

static void assert_only_new_entries_are_lost(void)
{
    for (int round = 0; round < 2; round++) {
        const struct kiln_build_result *result = succeeded(build("", ONE_LINE));
        ck_assert(!result->from_cache && !result->log.size);
    }
    ck_assert(succeeded(build("-DKEPT", ONE_LINE))->from_cache);
    ck_assert_int_eq(kiln_folder_list("disk/builds", refuse_drafts, NULL), 0);
}

START_TEST(a_full_disk_only_loses_the_caching)
{
    static const char page[4096];
    use_small_disk_as_cache();
    int ballast = open("disk/ballast", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    while (write(ballast, page, sizeof(page)) > 0)
        continue;
    assert_only_new_entries_are_lost();
}
END_TEST

START_TEST(a_read_only_disk_only_loses_the_caching)
{
    use_small_disk_as_cache();
    make_read_only("disk");
    assert_only_new_entries_are_lost();
}
END_TEST

START_TEST(a_build_needs_no_home_and_writes_nowhere)
{
    set_variable("KILN_WORKER", _i ? "1" : "0");
    set_variable("KILN_CACHE", "1");
    set_variable("KILN_CACHE_DIR", NULL);
    set_variable("XDG_CACHE_HOME", NULL);
    set_variable("HOME", NULL);
    make_read_only("/");
    ck_assert_int_ne(kiln_file_write("probe", "", 0), 0);
    ck_assert_str_eq(log_of(succeeded(build("", ONE_LINE))), "");
}
END_TEST

static void set_up(void)
{
    ck_assert(enter_namespace());
}

static bool may_mount(void)
{
    pid_t child = fork();
    if (child == 0) {
        struct mount_attr change = {.attr_set = MOUNT_ATTR_RDONLY};
        _exit(!enter_namespace() || mount_setattr(AT_FDCWD, "/", AT_RECURSIVE, &change, sizeof(change)) != 0);
    }
    int status = 1;
    return waitpid(child, &status, 0) == child && status == 0;
}

Suite *test_suite(void)
{
    if (!may_mount())
        test_skip("the permission to make a mount namespace");
    Suite *suite = suite_create("bare machine");
    TCase *tests = add_case(suite, "namespaces");
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_test(tests, with_no_toolchain_the_log_has_the_places_tried);
    tcase_add_test(tests, a_script_on_the_path_serves_when_there_is_no_other_compiler);
    tcase_add_test(tests, a_full_disk_only_loses_the_caching);
    tcase_add_test(tests, a_read_only_disk_only_loses_the_caching);
    tcase_add_loop_test(tests, a_build_needs_no_home_and_writes_nowhere, 0, 2);
    return suite;
}
