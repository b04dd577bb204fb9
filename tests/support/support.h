/* What every Check program shares. Each test runs in a process of its own, so it may change the environment freely. */
#pragma once

#include <check.h>
#include <stdint.h>
#include <string.h>

#include "base/macros.h"
#include "os/process.h"

/* Each test program defines this; main() is supplied. */
Suite *test_suite(void);

/* Ends the whole program as a counted skip. Call it from test_suite(). */
_Noreturn void test_skip(const char *what_is_missing);

#define ck_assert_contains(text, part)                                                                                 \
    ck_assert_msg(strstr((text), (part)), "\"%s\" is missing from:\n%.3000s", (part), (text))
#define ck_assert_lacks(text, part) ck_assert_msg(!strstr((text), (part)), "\"%s\" stands in:\n%.3000s", (part), (text))

/*
 * A path in the running test's own scratch folder, whose name has a space and an accent. The folder goes when the
 * program ends. Strings returned here live as long as the test.
 */
const char *test_path(const char *relative);
/* Writes a scratch file, with the folders above it, and returns its path. */
const char *test_write(const char *relative, const char *text);
const char *test_write_bytes(const char *relative, const void *data, size_t size);
const char *test_copy(const char *from, const char *relative);
/* The whole of a file, with a NUL after it. `out_size` may be NULL. */
const char *test_read(const char *path, size_t *out_size);
/* As test_write() and test_copy(), for a file that is to be run. */
const char *test_write_program(const char *relative, const char *text);
const char *test_copy_program(const char *from, const char *relative);
size_t test_count_entries(const char *folder);

/* As kiln_format(), but the string lives as long as the test. */
const char *test_format(const char *format, ...) KILN_PRINTF(1);

/* Runs a program to its end. The result lives as long as the test. */
const struct kiln_process_result *test_run_argv(const char *const *argv);
#define test_run(...) test_run_argv((const char *const[]){__VA_ARGS__, NULL})
/* Returns `result`. If the program ended in another way, the test fails with what it printed. */
const struct kiln_process_result *test_expect_exit(int code, const struct kiln_process_result *result);

/* SplitMix64, so that a property test is the same run everywhere. */
static inline uint64_t test_random(uint64_t *state)
{
    uint64_t mixed = *state += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return mixed ^ mixed >> 31;
}

/* Adds a case of plain tests: test_add_case(suite, "name", first_test, second_test). */
#define test_add_case(suite, name, ...) test_add_tests(suite, name, (const TTest *const[]){__VA_ARGS__, NULL})
TCase *test_add_tests(Suite *suite, const char *name, const TTest *const *tests);
