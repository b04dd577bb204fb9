#include "compiler/recipe.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/cache/includes.h"
#include "compiler/features.h"
#include "compiler/record.h"
#include "os/path.h"

#define NAMELESS_SOURCE KILN_PROGRAM_FOLDER "/<source>"

/* A mode that the GPU does not have is left open, so that one line of options serves a list of GPUs. */
static bool settle_mode(const char *name, bool exists, enum kiln_mode asked, enum kiln_mode *mode,
                        struct kiln_text *log)
{
    if (!exists || asked == KILN_MODE_ANY)
        return true;
    if (*mode != KILN_MODE_ANY && *mode != asked) {
        kiln_text_printf(log, "error: invalid option '-m%s%s': the target has %s%c\n",
                         asked == KILN_MODE_ON ? "" : "no-", name, name, *mode == KILN_MODE_ON ? '+' : '-');
        return false;
    }
    *mode = asked;
    return true;
}

static bool settle_target(struct kiln_recipe *recipe, struct kiln_text *log)
{
    const struct kiln_target *target = recipe->target.target;
    struct kiln_reason reason;
    if (!kiln_target_settle_object_version(target, &recipe->code.object_version, &reason)) {
        kiln_text_printf(log, "error: %s\n", reason.text);
        return false;
    }
    if (kiln_flushes_denormals(target))
        recipe->code.flags |= KILN_CODE_DENORMS_ARE_ZERO;
    if (target->wave_size == 64)
        recipe->code.flags &= ~(uint32_t)(KILN_CODE_WAVE64 | KILN_CODE_CU_MODE);
    const struct kiln_options *options = recipe->options;
    return settle_mode("xnack", target->flags & KILN_TARGET_XNACK, options->xnack, &recipe->target.xnack, log) &&
           settle_mode("sramecc", target->flags & KILN_TARGET_SRAMECC, options->sramecc, &recipe->target.sramecc, log);
}

/* Some editors on Windows still end a file with Ctrl-Z. */
static void drop_end_mark(struct kiln_span *source)
{
    if (source->size && ((const char *)source->data)[source->size - 1] == '\x1a')
        source->size--;
}

/* Clang skips a byte order mark only at the very start, but programs join files and put their own lines first. */
static void drop_inner_marks(struct kiln_recipe *recipe)
{
    static const char mark[] = "\xef\xbb\xbf";
    const char *start = recipe->source.data, *end = start + recipe->source.size, *copied = start;
    for (const char *at = start; (at = memchr(at, *mark, (size_t)(end - at))); at++) {
        bool opens_a_file = at == start || strchr("\n\r;}", at[-1]);
        if (opens_a_file && (size_t)(end - at) >= strlen(mark) && memcmp(at, mark, strlen(mark)) == 0) {
            kiln_text_append(&recipe->mended_source, copied, (size_t)(at - copied));
            copied = at + strlen(mark);
        }
    }
    if (copied != start) {
        kiln_text_append(&recipe->mended_source, copied, (size_t)(end - copied));
        recipe->source = kiln_text_span(&recipe->mended_source);
    }
}

static char *working_folder(void)
{
    char *folder = kiln_path_resolve(".");
    if (kiln_file_exists(folder))
        return folder;
    free(folder);
    return NULL;
}

enum kiln_build_status kiln_recipe_init(struct kiln_recipe *out_recipe, const struct kiln_build_request *request,
                                        const struct kiln_options *options, struct kiln_text *log)
{
    const char *path = request->source_path;
    *out_recipe = (struct kiln_recipe){
        .options = options,
        .code = options->code,
        .target = request->target,
        .folder = working_folder(),
        /* Clang would take a name that begins so for an option, or for a file of options. */
        .source_name = kiln_format("%s%s", path && strchr("-@", *path) ? "./" : "", path ? path : NAMELESS_SOURCE),
        .source = request->source.size ? request->source : kiln_span_of(""),
        .headers = request->headers,
        .header_count = request->header_count,
    };
    if (!settle_target(out_recipe, log))
        return KILN_BUILD_BAD_OPTIONS;

    uint64_t size = request->source.size;
    for (size_t i = 0; i < request->header_count; i++)
        size += request->headers[i].text.size;
    if (size > KILN_LARGEST_SOURCE) {
        kiln_text_printf(log, "error: the source is larger than the limit of %zu MiB\n", KILN_LARGEST_SOURCE >> 20);
        return KILN_BUILD_FAILED;
    }
    drop_end_mark(&out_recipe->source);
    drop_inner_marks(out_recipe);

    /* Many programs count on the working folder being searched, as other platforms search it. */
    struct kiln_strings *folders = &out_recipe->include_folders;
    if (request->header_count)
        kiln_strings_add(folders, KILN_PROGRAM_FOLDER);
    for (size_t i = 0; i < options->include_folders.count; i++) {
        const char *folder = options->include_folders.items[i];
        kiln_strings_printf(folders, "%s%s", strchr("-=", *folder) ? "./" : "", folder);
    }
    if (!path)
        kiln_strings_add(folders, ".");
    bool whole = out_recipe->source_name && !folders->failed && !out_recipe->mended_source.failed;
    return whole ? KILN_BUILD_OK : KILN_BUILD_OUT_OF_MEMORY;
}

void kiln_recipe_finish(struct kiln_recipe *recipe)
{
    free(recipe->folder);
    free(recipe->source_name);
    kiln_text_finish(&recipe->mended_source);
    kiln_strings_finish(&recipe->include_folders);
}

bool kiln_span_mentions(struct kiln_span text, const char *word)
{
    const char *end = (const char *)text.data + text.size;
    size_t size = strlen(word);
    for (const char *at = text.data; at < end && (at = memchr(at, *word, (size_t)(end - at))); at++) {
        if ((size_t)(end - at) >= size && memcmp(at, word, size) == 0)
            return true;
    }
    return false;
}

bool kiln_recipe_mentions(const struct kiln_recipe *recipe, const char *word)
{
    bool found = kiln_span_mentions(recipe->source, word);
    for (size_t i = 0; !found && i < recipe->header_count; i++)
        found = kiln_span_mentions(recipe->headers[i].text, word);
    for (size_t i = 0; !found && i < recipe->options->front_end.count; i++)
        found = strstr(recipe->options->front_end.items[i], word);
    return found;
}

/* On Windows, clang reports each path with backslashes, however it was given. */
static bool is_same_path(const char *a, const char *b)
{
    const char *rest = kiln_path_after(a, b);
    return rest && !*rest;
}

int kiln_recipe_read_header(const struct kiln_recipe *recipe, const char *name, struct kiln_text *out_text,
                            struct kiln_file_info *out_info)
{
    *out_text = (struct kiln_text){0};
    bool joined = recipe->folder && !kiln_path_is_absolute(name);
    char *path = joined ? kiln_path_join(recipe->folder, name) : kiln_format("%s", name);
    int error = path ? kiln_file_read(path, KILN_LARGEST_SOURCE, &out_text->data, &out_text->size) : ENOMEM;
    if (!error)
        error = kiln_file_inspect(path, out_info);
    free(path);
    return error;
}

enum kiln_file_origin kiln_recipe_origin_of(const struct kiln_recipe *recipe, const char *file)
{
    const char *in_resources = kiln_path_after(file, recipe->toolchain.clang->resource_folder);
    if (in_resources && strspn(in_resources, KILN_PATH_SEPARATORS))
        return KILN_FROM_CLANG;
    if (is_same_path(file, kiln_path_skip_dots(recipe->source_name)) || kiln_ends_with(file, "<prelude>"))
        return KILN_FROM_BUILD;
    if (kiln_path_after(file, KILN_PROGRAM_FOLDER))
        return KILN_FROM_EMBEDDED_HEADER;
    for (size_t i = 0; i < recipe->header_count; i++) {
        if (kiln_path_is_absolute(file) && is_same_path(file, recipe->headers[i].name))
            return KILN_FROM_EMBEDDED_HEADER;
    }
    return KILN_FROM_USER;
}

/* PREFIX_DIGEST_TARGET.SUFFIX: the programs and GPUs of one application do not overwrite each other's files. */
char *kiln_recipe_temp_name(const struct kiln_recipe *recipe, const char *suffix)
{
    const char *prefix = *recipe->options->temps_prefix ? recipe->options->temps_prefix : "_temp";
    struct kiln_digest digest = kiln_digest_of(recipe->source);
    return kiln_format("%s_%02x%02x%02x%02x_%s.%s", prefix, digest.bytes[0], digest.bytes[1], digest.bytes[2],
                       digest.bytes[3], recipe->target.target->name, suffix);
}
