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
#include "compiler/workarounds/workarounds.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/path.h"

/* A change to Kiln's compiler need not show in a build's first steps, so its sources' digest is in every key. */
#define ENTRY_FORMAT "Kiln " KILN_VERSION " " KILN_COMPILER_DIGEST

static void put_digest(struct kiln_text *record, struct kiln_span bytes)
{
    struct kiln_digest digest = kiln_digest_of(bytes);
    kiln_text_append(record, &digest, sizeof(digest));
}

struct kiln_cached_build kiln_cached_build_begin(const struct kiln_build *build, const struct kiln_steps *steps)
{
    struct kiln_cached_build cached = {.build = build, .began = kiln_clock_calendar()};
    if (!kiln_setting_value(KILN_SETTING_CACHE) || build->options.has_raw_arguments || build->options.skips_cache ||
        !kiln_steps_are_whole(steps))
        return cached;

    struct kiln_text key = {0};
    kiln_record_put_string(&key, ENTRY_FORMAT);
    kiln_record_put_number(&key, build->request->action);
    kiln_record_put_number(&key, build->request->clues);
    kiln_record_put_number(&key, build->options.stays_whole);
    kiln_record_put_bytes(&key, (struct kiln_span){&build->options.code, sizeof(build->options.code)});
    for (size_t i = 0; i < steps->step_count; i++) {
        const struct kiln_strings *arguments = &steps->steps[i].arguments;
        kiln_record_put_number(&key, arguments->count);
        for (size_t j = 0; j < arguments->count; j++)
            kiln_record_put_string(&key, arguments->items[j]);
    }
    for (size_t i = 0; i < steps->input_names.count; i++) {
        kiln_record_put_string(&key, steps->inputs[i].name);
        put_digest(&key, steps->inputs[i].content);
    }
    kiln_record_put_stamp(&key, build->toolchain.clang->path);
    kiln_record_put_stamp(&key, build->toolchain.clang->linker);
    kiln_clang_put_headers_stamp(&key, build->toolchain.clang->resource_folder);
    for (size_t i = 0; i < steps->libraries.count; i++)
        kiln_record_put_stamp(&key, steps->libraries.items[i]);

    cached.key = kiln_digest_of(kiln_text_span(&key));
    cached.enabled = !key.failed;
    kiln_text_finish(&key);
    return cached;
}

struct header_state {
    enum { HEADER_ABSENT, HEADER_PRESENT, HEADER_UNREADABLE } kind;
    struct kiln_digest digest;
    uint64_t changed;
};

static struct header_state examine(const struct kiln_build *build, const char *name)
{
    struct header_state state = {.kind = HEADER_UNREADABLE};
    struct kiln_text text;
    struct kiln_file_info info;
    int error = kiln_source_read_header(build, name, &text, &info);
    struct kiln_span content = kiln_text_span(&text);
    if (error == ENOENT || error == ENOTDIR || error == EISDIR)
        state.kind = HEADER_ABSENT;
    else if (!error)
        state = (struct header_state){HEADER_PRESENT, kiln_digest_of(content), info.changed};
    kiln_text_finish(&text);
    return state;
}

static struct kiln_span stored_form(const struct header_state *state)
{
    return (struct kiln_span){&state->digest, state->kind == HEADER_PRESENT ? sizeof(state->digest) : 0};
}

static bool next_bytes_are(struct kiln_record_reader *reader, struct kiln_span expected)
{
    return kiln_spans_equal(kiln_record_get_bytes(reader), expected) && !reader->failed;
}

static bool headers_are_unchanged(const struct kiln_build *build, struct kiln_record_reader *reader)
{
    for (uint64_t left = kiln_record_get_number(reader); left; left--) {
        struct header_state state = examine(build, kiln_record_get_string(reader));
        if (state.kind == HEADER_UNREADABLE || !next_bytes_are(reader, stored_form(&state)))
            return false;
    }
    return true;
}

bool kiln_cached_build_recall(const struct kiln_cached_build *cached)
{
    struct kiln_build_result *result = cached->build->result;
    struct kiln_text entry = {0};
    struct kiln_record_reader reader;
    bool holds = cached->enabled && kiln_cache_load(cached->key, &entry) &&
                 kiln_record_open(kiln_text_span(&entry), &reader) &&
                 next_bytes_are(&reader, (struct kiln_span){&cached->key, sizeof(cached->key)}) &&
                 headers_are_unchanged(cached->build, &reader);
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
    struct header_state state = examine(cached->build, path);
    if (state.kind == HEADER_UNREADABLE || (was_read && state.kind == HEADER_ABSENT))
        return kiln_refuse(reason, "%s cannot be read", path);
    if (state.changed >= cached->began && state.changed <= kiln_clock_calendar())
        return kiln_refuse(reason, "%s changed during the build", path);
    kiln_record_put_string(entry, path);
    kiln_record_put_bytes(entry, stored_form(&state));
    return true;
}

static bool put_headers(const struct kiln_cached_build *cached, struct kiln_text *entry, struct kiln_reason *reason)
{
    const struct kiln_build *build = cached->build;
    if (build->unaccounted)
        return kiln_refuse(reason, "%s", build->unaccounted);

    struct kiln_strings folders = {0}, candidates = {0}, included = {0};
    kiln_strings_extend(&included, &build->result->includes);
    kiln_strings_make_set(&included);
    /* -include looks in the working folder first, and so does clang for its default header. */
    kiln_strings_add(&folders, ".");
    kiln_strings_add(&folders, KILN_PROGRAM_FOLDER);
    kiln_strings_adopt(&folders, kiln_path_parent(build->source_name));
    kiln_strings_extend(&folders, &build->options.include_folders);
    bool whole =
        (!folders.failed && !included.failed && kiln_includes_candidates(&build->read, &folders, &candidates)) ||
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

void kiln_cached_build_keep(const struct kiln_cached_build *cached)
{
    const struct kiln_build_result *result = cached->build->result;
    if (!cached->enabled)
        return;
    struct kiln_text entry = {0};
    struct kiln_reason reason;
    kiln_record_put_bytes(&entry, (struct kiln_span){&cached->key, sizeof(cached->key)});
    if (put_headers(cached, &entry, &reason)) {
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

const char *kiln_cache_obstacle(const struct kiln_module *module)
{
    if (kiln_module_has_mark(module, KILN_MARK_ASKS_FOR_FILES))
        return "the program asks whether a file exists, and clang does not report those that it misses";
    return kiln_module_has_directives(module) ? "the program's inline assembly has a directive, which may read a file"
                                              : NULL;
}
