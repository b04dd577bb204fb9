/*
 * These tests run on Linux and drive Windows programs. Each starts in its scratch folder, with Khronos' keys absent,
 * client.exe in app/, and only the folder dlls/ on PATH. That holds OpenCL.dll.
 */
#pragma once

#include "tests/support/support.h"

#define VENDORS_KEY "HKLM\\SOFTWARE\\Khronos\\OpenCL\\Vendors"
#define LAYERS_KEY "HKLM\\SOFTWARE\\Khronos\\OpenCL\\Layers"

/* Adds a case whose tests start like that. */
#define add_wine_case(suite, name, ...)                                                                                \
    tcase_add_checked_fixture(test_add_case(suite, name, __VA_ARGS__), prepare, NULL)
void prepare(void);

void add_loader_tests(Suite *suite);
void add_platform_tests(Suite *suite);
void add_command_tests(Suite *suite);

/* A scratch path as Windows programs know it. */
const char *windows_path(const char *relative);
/* Copies a file of the cross-build to a scratch path, and returns that as Windows programs know it. */
const char *install(const char *built, const char *relative);
#define install_vendor(relative) install("test-programs/vendor.dll", relative)

void set_value(const char *key, const char *name, const char *type, const char *data);
#define register_vendor(name) set_value(VENDORS_KEY, name, "REG_DWORD", "0")

/* What the program printed. It must end with `exit_code`. */
static inline const char *output_of(int exit_code, const struct kiln_process_result *result)
{
    return test_expect_exit(exit_code, result)->output;
}

#define client(...) output_of(0, test_run("wine", "app/client.exe", __VA_ARGS__))
#define kiln_exe(exit_code, ...) output_of(exit_code, test_run("wine", "dlls/kiln.exe", __VA_ARGS__))

/* Where a kind of installation keeps its parts, from its root. */
struct layout {
    const char *programs, *resources, *libraries;
};
extern const struct layout hip_sdk;
/* Lays out relays and the Linux toolchain's files under `root`. */
void install_toolchain(const char *root, struct layout layout);
/* Compares a gfx906 binary with what `kiln compile` makes of these arguments on Linux, from that same toolchain. */
void assert_as_on_linux(const char *binary, const char *const *arguments);
#define ck_assert_as_on_linux(binary, ...) assert_as_on_linux(binary, (const char *const[]){__VA_ARGS__, NULL})
