/*
 * The key covers all that is known before the compiler runs. The entry adds what only the compiler could tell: each
 * path at which it may have looked for a header, with the digest of what was there. In the terms of record.h:
 *   key, path count, (path, digest or nothing)..., include count, include..., log, binary, digest
 */
#include "compiler/cache/cached_build.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/settings.h"
#include "compiler/cache/cache.h"
#include "compiler/cache/includes.h"
#include "compiler/toolchain/clang_release.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/path.h"

/* Changes with the entry's layout, and with any change to a build that the first plan does not show. */
#define ENTRY_FORMAT "Kiln " KILN_VERSION " cache 2"

/* A search that finds nothing is in no dependency file, so a program that can ask for a header is never cached. */
#define HAS_INCLUDE "__has_include"

static void put_digest(struct kiln_text *record, struct kiln_span bytes)
{
    struct kiln_digest digest = kiln_digest_of(bytes);
    kiln_text_append(record, &digest, sizeof(digest));
}

struct kiln_cached_build kiln_cached_build_begin(enum kiln_build_action action, const struct kiln_recipe *recipe,
                                                 const struct kiln_plan *plan)
{
    struct kiln_cached_build cached = {.recipe = recipe, .began = kiln_clock_calendar()};
    if (!kiln_setting_value(KILN_SETTING_CACHE) || recipe->options->has_raw_arguments || !kiln_plan_is_whole(plan))
        return cached;

    struct kiln_text key = {0};
    kiln_record_put_string(&key, ENTRY_FORMAT);
    kiln_record_put_number(&key, action);
    kiln_record_put_bytes(&key, (struct kiln_span){&recipe->code, sizeof(recipe->code)});
    for (size_t i = 0; i < plan->step_count; i++) {
        const struct kiln_strings *arguments = &plan->steps[i].arguments;
        kiln_record_put_number(&key, arguments->count);
        for (size_t j = 0; j < arguments->count; j++)
            kiln_record_put_string(&key, arguments->items[j]);
    }
    for (size_t i = 0; i < plan->input_names.count; i++) {
        kiln_record_put_string(&key, plan->inputs[i].name);
        put_digest(&key, plan->inputs[i].content);
    }
    kiln_record_put_stamp(&key, recipe->toolchain.clang->path);
    kiln_record_put_stamp(&key, recipe->toolchain.clang->linker);
    kiln_clang_put_headers_stamp(&key, recipe->toolchain.clang->resource_folder);
    for (size_t i = 0; i < plan->libraries.count; i++)
        kiln_record_put_stamp(&key, plan->libraries.items[i]);

    cached.key = kiln_digest_of(kiln_text_span(&key));
    cached.enabled = !key.failed;
    kiln_text_finish(&key);
    return cached;
}

struct header_state {
    enum { HEADER_ABSENT, HEADER_PRESENT, HEADER_UNREADABLE } kind;
    struct kiln_digest digest;
    bool asks_for_headers;
    uint64_t changed;
};

static struct header_state examine(const struct kiln_recipe *recipe, const char *name)
{
    struct header_state state = {.kind = HEADER_UNREADABLE};
    struct kiln_text text;
    struct kiln_file_info info;
    int error = kiln_recipe_read_header(recipe, name, &text, &info);
    struct kiln_span content = kiln_text_span(&text);
    if (error == ENOENT || error == ENOTDIR || error == EISDIR)
        state.kind = HEADER_ABSENT;
    else if (!error)
        state = (struct header_state){HEADER_PRESENT, kiln_digest_of(content), kiln_span_mentions(content, HAS_INCLUDE),
                                      info.changed};
    kiln_text_finish(&text);
    return state;
}

static struct kiln_span stored_form(const struct header_state *state)
{
    return (struct kiln_span){&state->digest, state->kind == HEADER_PRESENT ? sizeof(state->digest) : 0};
}

static bool next_bytes_are(struct kiln_record_reader *reader, struct kiln_span expected)
{
    struct kiln_span bytes = kiln_record_get_bytes(reader);
    return !reader->failed && bytes.size == expected.size && memcmp(bytes.data, expected.data, bytes.size) == 0;
}

static bool headers_are_unchanged(const struct kiln_recipe *recipe, struct kiln_record_reader *reader)
{
    for (uint64_t left = kiln_record_get_number(reader); left; left--) {
        struct header_state state = examine(recipe, kiln_record_get_string(reader));
        if (state.kind == HEADER_UNREADABLE || !next_bytes_are(reader, stored_form(&state)))
            return false;
    }
    return true;
}

bool kiln_cached_build_recall(const struct kiln_cached_build *cached, struct kiln_build_result *result)
{
    struct kiln_text entry = {0};
    struct kiln_record_reader reader;
    bool holds = cached->enabled && kiln_cache_load(cached->key, &entry) &&
                 kiln_record_open(kiln_text_span(&entry), &reader) &&
                 next_bytes_are(&reader, (struct kiln_span){&cached->key, sizeof(cached->key)}) &&
                 headers_are_unchanged(cached->recipe, &reader);
    if (holds) {
        for (uint64_t left = kiln_record_get_number(&reader); left && !reader.failed; left--)
            kiln_strings_add(&result->includes, kiln_record_get_string(&reader));
        struct kiln_span log = kiln_record_get_bytes(&reader), binary = kiln_record_get_bytes(&reader);
        holds = !reader.failed;
        if (holds) {
            kiln_text_append(&result->log, log.data, log.size);
            kiln_text_append(&result->binary, binary.data, binary.size);
        } else {
            kiln_strings_finish(&result->includes);
        }
    }
    kiln_text_finish(&entry);
    return holds;
}

static bool put_header(const struct kiln_cached_build *cached, const char *path, bool was_read, struct kiln_text *entry,
                       struct kiln_reason *reason)
{
    struct header_state state = examine(cached->recipe, path);
    if (state.kind == HEADER_UNREADABLE || (was_read && state.kind == HEADER_ABSENT))
        return kiln_refuse(reason, "%s cannot be read", path);
    if (was_read && state.asks_for_headers)
        return kiln_refuse(reason, "%s uses " HAS_INCLUDE, path);
    if (state.changed >= cached->began && state.changed <= kiln_clock_calendar())
        return kiln_refuse(reason, "%s changed during the build", path);
    kiln_record_put_string(entry, path);
    kiln_record_put_bytes(entry, stored_form(&state));
    return true;
}

static bool put_headers(const struct kiln_cached_build *cached, const struct kiln_strings *read,
                        const struct kiln_strings *includes, struct kiln_text *entry, struct kiln_reason *reason)
{
    const struct kiln_recipe *recipe = cached->recipe;
    if (kiln_recipe_mentions(recipe, HAS_INCLUDE))
        return kiln_refuse(reason, "the program uses " HAS_INCLUDE);

    struct kiln_strings folders = {0}, candidates = {0}, included = {0};
    kiln_strings_extend(&included, includes);
    kiln_strings_make_set(&included);
    /* -include looks in the working folder first, and so does clang for its default header. */
    kiln_strings_add(&folders, ".");
    kiln_strings_adopt(&folders, kiln_path_parent(recipe->source_name));
    kiln_strings_extend(&folders, &recipe->include_folders);
    bool whole = (!folders.failed && !included.failed && kiln_includes_candidates(read, &folders, &candidates)) ||
                 kiln_refuse(reason, "there are too many places where its headers could be");

    kiln_record_put_number(entry, candidates.count);
    for (size_t i = 0; whole && i < candidates.count; i++)
        whole =
            put_header(cached, candidates.items[i], kiln_set_contains(&included, candidates.items[i]), entry, reason);
    kiln_strings_finish(&included);
    kiln_strings_finish(&candidates);
    kiln_strings_finish(&folders);
    return whole;
}

void kiln_cached_build_keep(const struct kiln_cached_build *cached, const struct kiln_strings *read,
                            const struct kiln_build_result *result)
{
    if (!cached->enabled)
        return;
    struct kiln_text entry = {0};
    struct kiln_reason reason;
    kiln_record_put_bytes(&entry, (struct kiln_span){&cached->key, sizeof(cached->key)});
    if (put_headers(cached, read, &result->includes, &entry, &reason)) {
        kiln_record_put_number(&entry, result->includes.count);
        for (size_t i = 0; i < result->includes.count; i++)
            kiln_record_put_string(&entry, result->includes.items[i]);
        kiln_record_put_bytes(&entry, kiln_text_span(&result->log));
        kiln_record_put_bytes(&entry, kiln_text_span(&result->binary));
        kiln_record_seal(&entry);
        if (!entry.failed)
            kiln_cache_store(cached->key, kiln_text_span(&entry));
    } else {
        kiln_log(KILN_LOG_COMPILER, "not cached: %s", reason.text);
    }
    kiln_text_finish(&entry);
}
