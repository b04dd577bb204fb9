/*
 * Asks a compiler which release it is. The answer is kept in the cache, so that a hit starts no process even when
 * KILN_CLANG is a script. In the terms of record.h, an entry is:
 *   major, resource folder, key, stamp of the headers, digest
 */
#include <stdlib.h>
#include <string.h>

#include "base/settings.h"
#include "compiler/cache/cache.h"
#include "compiler/jobs/job.h"
#include "compiler/toolchain/clang_release.h"
#include "os/environment.h"
#include "os/file.h"

#define ENTRY_FORMAT "Kiln " KILN_VERSION " clang release 1"
#define MAX_SCRIPT_SIZE ((size_t)64 << 10)
#define SCRIPT_PUNCTUATION " \t\r\n\"'$={}()[];:"
#define VERSION_INTRODUCTION "clang version "
enum { PATIENCE_SECONDS = 20 };

/* A script stands for another compiler once a program changes that it names, outright or through a variable. */
static void put_programs_named_in(const char *script, struct kiln_text *key)
{
    struct kiln_span item;
    while (kiln_next_item(&script, SCRIPT_PUNCTUATION, &item)) {
        char *word = kiln_span_copy(item);
        const char *value = word ? kiln_environment_get(word) : NULL, *path = value ? value : word;
        if (kiln_is_program(path) || (value && kiln_starts_with(value, "clang")))
            kiln_record_put_stamp(key, path);
        key->failed |= !word;
        free(word);
    }
}

static bool make_key(const char *program, struct kiln_digest *out_key)
{
    struct kiln_text key = {0};
    const char *search_path = kiln_environment_get("PATH");
    kiln_record_put_string(&key, ENTRY_FORMAT);
    kiln_record_put_string(&key, search_path ? search_path : "");
    kiln_record_put_stamp(&key, program);
    char *script = NULL;
    if (kiln_file_read(program, MAX_SCRIPT_SIZE, &script, &(size_t){0}) == 0)
        put_programs_named_in(script, &key);
    free(script);

    *out_key = kiln_digest_of(kiln_text_span(&key));
    bool whole = !key.failed;
    kiln_text_finish(&key);
    return whole;
}

static void write_entry(struct kiln_digest key, unsigned major, const char *resource_folder, struct kiln_text *entry)
{
    kiln_record_put_number(entry, major);
    kiln_record_put_string(entry, resource_folder);
    kiln_record_put_bytes(entry, (struct kiln_span){&key, sizeof(key)});
    kiln_clang_put_headers_stamp(entry, resource_folder);
    kiln_record_seal(entry);
}

/* An entry holds if writing it again gives the same bytes. */
static bool recall(struct kiln_digest key, struct kiln_clang *clang)
{
    struct kiln_text stored, again = {0};
    struct kiln_record_reader reader;
    if (kiln_cache_load(key, &stored) && kiln_record_open(kiln_text_span(&stored), &reader)) {
        clang->major = (unsigned)kiln_record_get_number(&reader);
        const char *folder = kiln_record_get_string(&reader);
        write_entry(key, clang->major, folder, &again);
        if (again.size == stored.size && memcmp(again.data, stored.data, stored.size) == 0)
            clang->resource_folder = kiln_format("%s", folder);
    }
    kiln_text_finish(&again);
    kiln_text_finish(&stored);
    return clang->resource_folder;
}

static void remember(struct kiln_digest key, const struct kiln_clang *clang)
{
    struct kiln_text entry = {0};
    write_entry(key, clang->major, clang->resource_folder, &entry);
    if (!entry.failed)
        kiln_cache_store(key, kiln_text_span(&entry));
    kiln_text_finish(&entry);
}

/* A script may print lines of its own among clang's. */
static bool read_answer(const char *printed, struct kiln_clang *clang)
{
    const char *version = strstr(printed, VERSION_INTRODUCTION);
    clang->major = version ? (unsigned)strtoul(version + strlen(VERSION_INTRODUCTION), NULL, 10) : 0;
    struct kiln_span line;
    while (clang->major && !clang->resource_folder && kiln_next_item(&printed, "\n", &line)) {
        char *folder = kiln_span_copy(line);
        if (folder && kiln_clang_has_headers(folder))
            clang->resource_folder = folder;
        else
            free(folder);
    }
    return clang->resource_folder;
}

static enum kiln_clang_answer ask(struct kiln_clang *clang, struct kiln_reason *reason)
{
    struct kiln_job_step steps[] = {{.tool = KILN_TOOL_CLANG}, {.tool = KILN_TOOL_CLANG}};
    kiln_strings_add(&steps[0].arguments, "--version");
    kiln_strings_add(&steps[1].arguments, "-print-resource-dir");
    uint64_t allowed = kiln_setting_value(KILN_SETTING_BUILD_TIMEOUT);
    struct kiln_job job = {
        .steps = steps,
        .step_count = KILN_COUNT(steps),
        .programs[KILN_TOOL_CLANG] = clang->path,
        .limits = {.seconds = allowed ? KILN_MIN(allowed, PATIENCE_SECONDS) : PATIENCE_SECONDS, .log_size = 1 << 16},
    };
    struct kiln_job_result result = {.end = KILN_JOB_OUT_OF_MEMORY};
    if (!steps[0].arguments.failed && !steps[1].arguments.failed)
        kiln_job_run(&job, &result);

    const char *printed = kiln_text_string(&result.log);
    enum kiln_clang_answer answer = KILN_CLANG_ANSWERED;
    if (result.end != KILN_JOB_SUCCEEDED || !read_answer(printed, clang)) {
        kiln_refuse(reason, "it does not answer as a clang with OpenCL's headers does%s%.*s", *printed ? ": " : "",
                    (int)strcspn(printed, "\n"), printed);
        bool by_accident = result.end == KILN_JOB_CRASHED || result.end == KILN_JOB_NOT_STARTED;
        answer = by_accident ? KILN_CLANG_WAS_INTERRUPTED : KILN_CLANG_IS_NONE;
    }
    kiln_job_result_finish(&result);
    for (size_t i = 0; i < KILN_COUNT(steps); i++)
        kiln_strings_finish(&steps[i].arguments);
    return answer;
}

enum kiln_clang_answer kiln_clang_release_by_asking(struct kiln_clang *clang, struct kiln_reason *reason)
{
    struct kiln_digest key;
    bool cached = kiln_setting_value(KILN_SETTING_CACHE) && make_key(clang->path, &key);
    if (cached && recall(key, clang))
        return KILN_CLANG_ANSWERED;
    enum kiln_clang_answer answer = ask(clang, reason);
    if (cached && answer == KILN_CLANG_ANSWERED)
        remember(key, clang);
    return answer;
}
