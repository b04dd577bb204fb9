#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "compiler/cache/cache.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/path.h"
#include "os/thread.h"
#include "tests/compiler/building.h"
#include "tests/support/scratch.h"
#include "tests/support/waiting.h"

#define NAMED_BY_HEADER "#include \"name.h\"\nkernel void NAME() {}\n"

static struct kiln_cache_usage usage(void)
{
    struct kiln_cache_usage found;
    ck_assert(kiln_cache_measure(&found, NULL));
    return found;
}

static void assert_builds(const char *options, const char *source, const char *kernel, bool from_cache)
{
    const struct kiln_build_result *result = build(options, source);
    kernel_named(code_of(result), kernel);
    ck_assert_msg(result->from_cache == from_cache, "%s was a %s", kernel, from_cache ? "miss" : "hit");
}

START_TEST(a_hit_replays_the_whole_result)
{
    test_write("name.h", "#warning remembered\n#define NAME k\n");
    const struct kiln_build_result *miss = build("", NAMED_BY_HEADER), *hit = build("", NAMED_BY_HEADER);
    ck_assert(!miss->from_cache && hit->from_cache && same_binary(miss, hit));
    ck_assert_contains(log_of(hit), "remembered");
    ck_assert_str_eq(log_of(hit), log_of(miss));
    ck_assert_uint_eq(hit->includes.count, 1);
    ck_assert_str_eq(hit->includes.items[0], "name.h");

    ck_assert(!compile("", NAMED_BY_HEADER)->from_cache);
    const struct kiln_build_result *object = compile("", NAMED_BY_HEADER);
    ck_assert(object->from_cache && object->type == KILN_BINARY_OBJECT);
    ck_assert(!link_with("", object)->from_cache && link_with("", object)->from_cache);
}
END_TEST

/* The compiler is a script that keeps a count, beside the headers that show its version. */
START_TEST(a_hit_runs_nothing_and_a_new_compiler_is_a_miss)
{
    const struct kiln_clang *real = toolchain_for("gfx906").clang;
    const char *script = test_format("#!/bin/sh\nprintf x >>'%s'\nexec '%s' \"$@\"\n", test_path("runs"), real->path);
    test_write_program("llvm/bin/clang", script);
    ck_assert_int_eq(kiln_folder_create("llvm/lib/clang"), 0);
    ck_assert_int_eq(symlink(real->resource_folder, test_format("llvm/lib/clang/%u", real->major)), 0);
    set_variable("KILN_CLANG", "llvm/bin/clang");

    assert_builds("", ONE_LINE, "k", false);
    assert_builds("", ONE_LINE, "k", true);
    ck_assert_str_eq(test_read("runs", NULL), "xx");
    kiln_file_touch("llvm/bin/clang");
    assert_builds("", ONE_LINE, "k", false);
}
END_TEST

/* A new value of a setting makes Kiln search again, as a new process would. */
START_TEST(a_script_is_asked_what_it_is_by_each_search)
{
    const char *real = toolchain_for("gfx906").clang->path;
    test_write_program("wrapper", "#!/bin/sh\necho \"$1\" >>runs\nexec ./real \"$@\"\n");
    ck_assert_int_eq(symlink(real, "real"), 0);
    set_variable("KILN_CLANG", test_path("wrapper"));
    assert_builds("", ONE_LINE, "k", false);
    ck_assert_int_eq(kiln_file_remove("runs"), 0);

    set_variable("HIP_PATH", "second");
    assert_builds("", ONE_LINE, "k", true);
    ck_assert_str_eq(test_read("runs", NULL), "--version\n-print-resource-dir\n");

    set_variable("HIP_PATH", "third");
    ck_assert(kiln_file_remove("real") == 0 && symlink("/bin/false", "real") == 0);
    assert_refused(build("", ONE_LINE), KILN_BUILD_NO_COMPILER, "does not answer as a clang");
}
END_TEST

START_TEST(the_key_has_source_options_and_target)
{
    assert_builds("-DNAME=a", "kernel void NAME() {}", "a", false);
    assert_builds("\t-D NAME=a -fbin-exe", "kernel void NAME() {}", "a", true);
    assert_builds("-DNAME=b", "kernel void NAME() {}", "b", false);
    assert_builds("-DNAME=a -cl-mad-enable", "kernel void NAME() {}", "a", false);
    assert_builds("-DNAME=a", "kernel void c() {}", "c", false);
    ck_assert(!succeeded(build_for("gfx906:xnack-", "-DNAME=a", "kernel void NAME() {}"))->from_cache);
    set_variable("AMD_OCL_BUILD_OPTIONS_APPEND", "-w -DNAME=d");
    assert_builds("-DNAME=a", "kernel void NAME() {}", "d", false);
}
END_TEST

START_TEST(headers_count_by_content)
{
    test_write("inc/name.h", "#include \"inner.h\"\n");
    test_write("inc/inner.h", "#define NAME a\n");
    assert_builds("-I inc", NAMED_BY_HEADER, "a", false);
    test_write("inc/inner.h", "#define NAME a\n");
    assert_builds("-I inc", NAMED_BY_HEADER, "a", true);
    test_write("inc/inner.h", "#define NAME b\n");
    assert_builds("-I inc", NAMED_BY_HEADER, "b", false);

    test_write("elsewhere/inc/name.h", "#define NAME c\n");
    ck_assert_int_eq(chdir("elsewhere"), 0);
    assert_builds("-I inc", NAMED_BY_HEADER, "c", false);
    kiln_file_remove("inc/name.h");
    assert_refused(build("-I inc", NAMED_BY_HEADER), KILN_BUILD_FAILED, "not found");
}
END_TEST

START_TEST(a_header_that_would_now_be_found_earlier_is_a_miss)
{
    static const char options[] = "-I ./first/ -I second -I third";
    test_write("second/name.h", "#include \"sub/middle.h\"\n");
    test_write("second/sub/middle.h", "#include \"deep/inner.h\"\n");
    test_write("third/deep/inner.h", "#define NAME in_third\n");
    assert_builds(options, NAMED_BY_HEADER, "in_third", false);
    assert_builds(options, NAMED_BY_HEADER, "in_third", true);
    test_write("first/deep/inner.h", "#define NAME in_first\n");
    assert_builds(options, NAMED_BY_HEADER, "in_first", false);
    test_write("second/sub/deep/inner.h", "#define NAME beside_includer\n");
    assert_builds(options, NAMED_BY_HEADER, "beside_includer", false);
}
END_TEST

START_TEST(a_header_that_now_hides_one_of_clangs_is_a_miss)
{
    static const char source[] =
        "#include <__stddef_null.h>\n#ifndef NAME\n#define NAME clangs\n#endif\nkernel void NAME() {}";
    assert_builds("-I inc", source, "clangs", false);
    assert_builds("-I inc", source, "clangs", true);
    test_write("inc/__stddef_null.h", "#define NAME own\n");
    assert_builds("-I inc", source, "own", false);
}
END_TEST

static const char *const questions[] = {
    "__has_include(\"extra.h\")",     "JOIN(__has_, include)(<extra.h>)", "__has_inc\\\nlude(\"extra.h\")",
    "SAME(__has_include(<extra.h>))", "__has_include_next(<extra.h>)",    "__has_embed(\"extra.h\")",
};

START_TEST(asking_for_a_file_is_never_stale)
{
    test_write("name.h", test_format("#define JOIN(a, b) a##b\n#define SAME(x) x\n"
                                     "#if %s\n#define NAME with\n#else\n#define NAME without\n#endif\n",
                                     questions[_i]));
    assert_builds("", NAMED_BY_HEADER, "without", false);
    test_write("extra.h", "");
    assert_builds("", NAMED_BY_HEADER, "with", false);
}
END_TEST

static const char *const readers[] = {
    "kernel void k(global int *p) { __asm__(\".include \\\"n.inc\\\"\\nv_mov_b32 %0, n\" : \"=v\"(*p)); }",
    ("__asm__(\".pushsection .rodata\\n.incbin \\\"n.inc\\\"\\n.popsection\");\n" ONE_LINE),
    "constant char text[] = {\n#embed \"n.inc\"\n};\nkernel void k(global int *p) { *p = text[*p]; }",
};

START_TEST(a_file_that_is_read_in_another_way_is_never_stale)
{
    test_write("n.inc", "n = 1\n");
    const struct kiln_build_result *first = build("", readers[_i]);
    test_write("n.inc", "n = 2\n");
    ck_assert(!same_binary(first, build("", readers[_i])));
}
END_TEST

START_TEST(words_alone_do_not_keep_a_program_out)
{
    static const char source[] = "// __has_include .include\n"
                                 "kernel void k(global float *p) { __asm__(\"v_mov_b32 %0, 1.0\" : \"=v\"(*p)); }";
    assert_builds("", source, "k", false);
    assert_builds("", source, "k", true);
}
END_TEST

START_TEST(a_second_name_of_one_header_is_followed)
{
    static const char source[] = "#include \"a.h\"\n#include \"b.h\"\nkernel void NAME() {}";
    test_write("a.h", "#undef NAME\n#define NAME a\n");
    ck_assert_int_eq(symlink("a.h", "b.h"), 0);
    assert_builds("", source, "a", false);
    ck_assert_int_eq(kiln_file_remove("b.h"), 0);
    test_write("b.h", "#undef NAME\n#define NAME b\n");
    assert_builds("", source, "b", false);
}
END_TEST

START_TEST(a_header_that_changes_during_the_build_is_not_trusted)
{
    const struct kiln_clang *real = toolchain_for("gfx906").clang;
    test_write("name.h", "#define NAME before\n");
    const char *script = test_format("#!/bin/sh\n'%s' \"$@\" || exit\n"
                                     "case \"$*\" in *-emit-obj*) echo '#define NAME after' >name.h;; esac\n",
                                     real->path);
    test_write_program("editing", script);
    set_variable("KILN_CLANG", test_path("editing"));
    assert_builds("", NAMED_BY_HEADER, "before", false);
    assert_builds("", NAMED_BY_HEADER, "after", false);
}
END_TEST

static void damage(void *how, const char *name)
{
    size_t size;
    const char *path = test_keep(kiln_path_join("cache/builds", name));
    char *bytes = (char *)test_read(path, &size);
    if (*(int *)how == 0)
        bytes[size / 2] ^= 1;
    test_write_bytes(path, bytes, *(int *)how == 1 ? size / 2 : *(int *)how == 2 ? 0 : size);
}

START_TEST(damage_is_a_miss)
{
    for (int how = 0; how < 3; how++) {
        assert_builds("", ONE_LINE, "k", false);
        assert_builds("", ONE_LINE, "k", true);
        kiln_folder_list("cache/builds", damage, &how);
    }
    assert_builds("", ONE_LINE, "k", false);
}
END_TEST

START_TEST(an_unusable_folder_only_loses_the_caching)
{
    assert_builds("", ONE_LINE, "k", false);
    struct stat status;
    ck_assert(stat("cache", &status) == 0 && (status.st_mode & 077) == 0);
    ck_assert_int_eq(chmod("cache/builds", 0777), 0);
    assert_builds("", ONE_LINE, "k", false);
    ck_assert(!kiln_cache_measure(&(struct kiln_cache_usage){0}, NULL));

    set_variable("KILN_CACHE_DIR", test_write("a file", ""));
    assert_builds("", ONE_LINE, "k", false);
    set_variable("KILN_CACHE_DIR", test_path("unmade"));
    set_variable("KILN_CACHE", "0");
    assert_builds("", ONE_LINE, "k", false);
    ck_assert_int_ne(access("unmade", F_OK), 0);
}
END_TEST

static struct kiln_digest key_of(unsigned number)
{
    return kiln_digest_of((struct kiln_span){&number, sizeof(number)});
}

static bool is_stored(unsigned number)
{
    struct kiln_text entry;
    bool found = kiln_cache_load(key_of(number), &entry);
    kiln_text_finish(&entry);
    return found;
}

/* Files' times advance in steps of some milliseconds. */
static uint64_t file_clock(void)
{
    struct kiln_file_info info;
    ck_assert(kiln_file_touch(".") == 0 && kiln_file_inspect(".", &info) == 0);
    return info.modified;
}

START_TEST(the_size_is_bounded_and_what_is_used_stays)
{
    static const char entry[1000];
    set_variable("KILN_CACHE_SIZE", "40K");
    for (unsigned i = 0; i < 120; i++) {
        kiln_cache_store(key_of(i), (struct kiln_span){entry, sizeof(entry)});
        uint64_t stored = file_clock();
        WAIT_UNTIL(file_clock() > stored);
        ck_assert(is_stored(0));
        ck_assert_uint_le(usage().bytes, 40 << 10);
    }
    ck_assert(!is_stored(1) && is_stored(119));
    ck_assert_uint_ge(usage().entries, 30);
}
END_TEST

START_TEST(clearing_spares_other_files)
{
    assert_builds("", ONE_LINE, "k", false);
    const char *notes = test_write("cache/builds/notes.txt", "mine");
    const char *draft = test_write("cache/builds/" KILN_DRAFT_PREFIX "left", "");
    struct kiln_cache_usage removed;
    ck_assert(kiln_cache_clear(&removed, NULL));
    ck_assert(removed.entries == 1 && usage().entries == 0);
    ck_assert(access(notes, F_OK) == 0 && access(draft, F_OK) != 0);
}
END_TEST

/* Each writer's entry is one byte over and over, so that a mixture or a part shows. */
static pid_t start_writer(char byte, size_t size)
{
    pid_t child = fork();
    if (child)
        return child;
    char *entry = memset(malloc(size), byte, size);
    for (;;)
        kiln_cache_store(key_of(0), (struct kiln_span){entry, size});
}

START_TEST(racing_and_killed_writers_leave_whole_entries)
{
    enum { SIZE = 1 << 18 };
    uint64_t seed = 3;
    unsigned seen = 0;
    for (int round = 0; round < 20 || !seen; round++) {
        pid_t writers[] = {start_writer('a', SIZE), start_writer('b', SIZE)};
        kiln_thread_sleep(test_random(&seed) % (8 * KILN_NS_PER_MS));
        bool whole = true;
        for (size_t i = 0; i < KILN_COUNT(writers); i++) {
            kill(writers[i], SIGKILL);
            waitpid(writers[i], NULL, 0);
            struct kiln_text entry;
            if (kiln_cache_load(key_of(0), &entry)) {
                whole &= entry.size == SIZE && memcmp(entry.data, entry.data + 1, SIZE - 1) == 0;
                seen++;
            }
            kiln_text_finish(&entry);
        }
        ck_assert(whole);
    }
}
END_TEST

START_TEST(threads_share_the_cache)
{
    enum { COUNT = 12 };
    static const char *const names[] = {"a", "b", "c"};
    struct kiln_build_request requests[COUNT];
    struct kiln_build_result results[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        requests[i] = (struct kiln_build_request){.target = target_id("gfx906"),
                                                  .options = test_format("-DNAME=%s", names[i % 3]),
                                                  .source = kiln_span_of("kernel void NAME() {}")};
    kiln_build_all(&(struct kiln_build_batch){.requests = requests, .results = results, .count = COUNT, .jobs = 6});
    for (size_t i = 0; i < COUNT; i++) {
        kernel_named(code_of(&results[i]), names[i % 3]);
        kiln_build_result_finish(&results[i]);
    }
    ck_assert_uint_eq(usage().entries, KILN_COUNT(names));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("cache");
    TCase *tests = add_case(suite, "cache");
    tcase_add_checked_fixture(tests, use_cache, NULL);
    tcase_add_test(tests, a_hit_replays_the_whole_result);
    tcase_add_test(tests, a_hit_runs_nothing_and_a_new_compiler_is_a_miss);
    tcase_add_test(tests, a_script_is_asked_what_it_is_by_each_search);
    tcase_add_test(tests, the_key_has_source_options_and_target);
    tcase_add_test(tests, headers_count_by_content);
    tcase_add_test(tests, a_header_that_would_now_be_found_earlier_is_a_miss);
    tcase_add_test(tests, a_header_that_now_hides_one_of_clangs_is_a_miss);
    tcase_add_loop_test(tests, asking_for_a_file_is_never_stale, 0, KILN_COUNT(questions));
    tcase_add_loop_test(tests, a_file_that_is_read_in_another_way_is_never_stale, 0, KILN_COUNT(readers));
    tcase_add_test(tests, words_alone_do_not_keep_a_program_out);
    tcase_add_test(tests, a_second_name_of_one_header_is_followed);
    tcase_add_test(tests, a_header_that_changes_during_the_build_is_not_trusted);
    tcase_add_test(tests, damage_is_a_miss);
    tcase_add_test(tests, an_unusable_folder_only_loses_the_caching);
    tcase_add_test(tests, the_size_is_bounded_and_what_is_used_stays);
    tcase_add_test(tests, clearing_spares_other_files);
    tcase_add_test(tests, racing_and_killed_writers_leave_whole_entries);
    tcase_add_test(tests, threads_share_the_cache);
    return suite;
}
