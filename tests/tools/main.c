#include <cjson/cJSON.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "tests/support/scratch.h"
#include "tests/tools/cases.h"

void enter_scratch_folder(void)
{
    ck_assert_int_eq(chdir(test_path("")), 0);
    test_write("saxpy.cl", test_read(TEST_SOURCE_DIR "/examples/saxpy.cl", NULL));
}

void expect_silence(const struct kiln_process_result *result)
{
    ck_assert_str_eq(test_expect_exit(0, result)->output, "");
    ck_assert_str_eq(result->errors, "");
}

void expect_refusal(int code, const char *part, const struct kiln_process_result *result)
{
    ck_assert_str_eq(test_expect_exit(code, result)->output, "");
    ck_assert_contains(result->errors, part);
    ck_assert_str_eq(strchr(result->errors, '\n'), "\n");
}

void expect_files(const char *folder, const char *names)
{
    ck_assert_str_eq(test_run("sh", "-c", "LC_ALL=C ls -A \"$0\" | paste -s -d ' '", folder)->output,
                     test_format("%s\n", names));
}

void expect_same_bytes(const char *path, const char *other)
{
    expect_silence(test_run("cmp", path, other));
}

const char *json_at(const struct kiln_process_result *result, const char *path)
{
    cJSON *document = cJSON_Parse(result->output), *value = document;
    for (struct kiln_span step; kiln_next_item(&path, "/", &step);) {
        const char *key = test_format("%.*s", (int)step.size, (const char *)step.data);
        value = cJSON_IsArray(value) ? cJSON_GetArrayItem(value, (int)strtol(key, NULL, 10))
                                     : cJSON_GetObjectItemCaseSensitive(value, key);
        ck_assert_msg(value, "no %s in:\n%.3000s", key, result->output);
    }
    const char *text = test_keep(cJSON_PrintUnformatted(value));
    cJSON_Delete(document);
    return text;
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("kiln");
    add_compile_cases(suite);
    add_embed_cases(suite);
    add_prebuilt_cases(suite);
    add_report_cases(suite);
    return suite;
}
