/* These tests run `kiln` in their scratch folder, which holds saxpy.cl. */
#pragma once

#include "tests/support/support.h"

void add_compile_cases(Suite *suite);
void add_embed_cases(Suite *suite);
void add_prebuilt_cases(Suite *suite);
void add_report_cases(Suite *suite);
void enter_scratch_folder(void);

#define kiln(...) test_run(KILN_COMMAND, __VA_ARGS__)
/* A line for sh, in which "$0" is the command. */
#define shell(line) test_run("sh", "-c", line, KILN_COMMAND)

void expect_silence(const struct kiln_process_result *result);
/* Nothing but one line on standard error, which contains `part`. */
void expect_refusal(int code, const char *part, const struct kiln_process_result *result);
void expect_files(const char *folder, const char *names);
void expect_same_bytes(const char *path, const char *other);

/* The value at a path such as "objects/0/target" in what the command printed, as JSON text. */
const char *json_at(const struct kiln_process_result *result, const char *path);
