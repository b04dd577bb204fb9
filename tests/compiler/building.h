/* What the compiler's tests share. Results live as long as the test, and nothing is cached unless a test asks. */
#pragma once

#include "amdgpu/object/code_object.h"
#include "compiler/compiler.h"
#include "compiler/toolchain/toolchain.h"
#include "tests/support/support.h"

#define ONE_LINE "kernel void k(global int *p) { p[get_global_id(0)] = 1; }\n"

/* A case whose tests each start with the cache off, in their own scratch folder. */
TCase *add_case(Suite *suite, const char *name);

void set_variable(const char *name, const char *value);
/* Turns the cache on, in the scratch folder cache/. */
void use_cache(void);
struct kiln_target_id target_id(const char *name);
struct kiln_toolchain toolchain_for(const char *target);
/* The folder of the older or the newer device libraries; NULL if this machine has only the other. */
const char *installed_libs(bool newer);
/* The installed clang of that release, or NULL. */
const struct kiln_clang *installed_clang(unsigned major);

const struct kiln_build_result *submit(struct kiln_build_request request);
const struct kiln_build_result *build_for(const char *target, const char *options, const char *source);
/* These are for gfx906. */
const struct kiln_build_result *build(const char *options, const char *source);
const struct kiln_build_result *compile(const char *options, const char *source);
const struct kiln_build_result *link_all(const char *options, const struct kiln_build_result *const *inputs);
#define link_with(options, ...) link_all((options), (const struct kiln_build_result *const[]){__VA_ARGS__, NULL})

const char *log_of(const struct kiln_build_result *result);
/* Each fails the test unless the build succeeded. */
const struct kiln_build_result *succeeded(const struct kiln_build_result *result);
const struct kiln_code_object *code_of(const struct kiln_build_result *result);
bool same_binary(const struct kiln_build_result *a, const struct kiln_build_result *b);

const struct kiln_kernel_info *kernel_named(const struct kiln_code_object *code, const char *name);
void assert_refused(const struct kiln_build_result *result, enum kiln_build_status status, const char *part_of_log);
