/* A build's source, and the files that it includes. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/build.h"
#include "compiler/cache/includes.h"
#include "os/path.h"

#define NAMELESS_SOURCE KILN_PROGRAM_FOLDER "/<source>"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static bool is_next(const char *at, const char *end, const char *text)
{
    return kiln_span_begins((struct kiln_span){at, (size_t)(end - at)}, text);
}

/* Moves past a comment or a literal, or else past one character. A quote that is not closed ends with its line. */
static const char *skip(const char *at, const char *end)
{
    const char *closer = *at == '"' ? "\"" : *at == '\'' ? "'" : is_next(at, end, "//") ? "\n" : NULL;
    bool is_block = is_next(at, end, "/*");
    if (!closer && !is_block)
        return at + 1;
    closer = is_block ? "*/" : closer;
    for (at += 1 + is_block; at < end && (is_block || *at != '\n'); at++) {
        if (is_next(at, end, closer))
            return at + strlen(closer);
        if (*at == '\\' && !is_block && at + 1 < end)
            at += is_next(at + 1, end, "\r\n") ? 2 : 1;
    }
    return at;
}

/*
 * Clang skips a byte order mark only at the very start, but programs join files and put their own lines first. And some
 * editors on Windows still end a file with Ctrl-Z.
 */
static void copy_without_marks(struct kiln_span source, struct kiln_text *copy)
{
    const char *copied = source.size ? source.data : "", *end = copied + source.size;
    end -= source.size && end[-1] == '\x1a';
    for (const char *at = memchr(copied, *BYTE_ORDER_MARK, source.size) ? copied : end; at < end;) {
        if (is_next(at, end, BYTE_ORDER_MARK)) {
            kiln_text_append(copy, copied, (size_t)(at - copied));
            copied = at += strlen(BYTE_ORDER_MARK);
        } else {
            at = skip(at, end);
        }
    }
    kiln_text_append(copy, copied, (size_t)(end - copied));
}

static char *working_folder(void)
{
    char *folder = kiln_path_resolve(".");
    if (kiln_file_exists(folder))
        return folder;
    free(folder);
    return NULL;
}

enum kiln_build_status kiln_source_take(struct kiln_build *build)
{
    const struct kiln_build_request *request = build->request;
    uint64_t size = request->source.size;
    for (size_t i = 0; i < request->header_count; i++)
        size += request->headers[i].text.size;
    if (size > KILN_LARGEST_SOURCE) {
        kiln_text_printf(&build->result->log, "error: the source is larger than the limit of %zu MiB\n",
                         KILN_LARGEST_SOURCE >> 20);
        return KILN_BUILD_FAILED;
    }

    const char *path = request->source_path;
    build->folder = request->folder ? strdup(request->folder) : working_folder();
    /* Clang would take a name that begins so for an option, or for a file of options. */
    build->source_name = kiln_format("%s%s", path && strchr("-@", *path) ? "./" : "", path ? path : NAMELESS_SOURCE);
    copy_without_marks(request->source, &build->source);
    return build->source_name && !build->source.failed ? KILN_BUILD_OK : KILN_BUILD_OUT_OF_MEMORY;
}

/* On Windows, clang reports each path with backslashes, however it was given. */
static bool is_same_path(const char *a, const char *b)
{
    const char *rest = kiln_path_after(a, b);
    return rest && !*rest;
}

static bool is_users_file(const struct kiln_build *build, const char *file)
{
    const char *in_resources = kiln_path_after(file, build->toolchain.clang->resource_folder);
    if ((in_resources && strspn(in_resources, KILN_PATH_SEPARATORS)) || kiln_path_after(file, KILN_PROGRAM_FOLDER))
        return false;
    for (size_t i = 0; i < build->request->header_count; i++)
        if (kiln_path_is_absolute(file) && is_same_path(file, build->request->headers[i].name))
            return false;
    return true;
}

void kiln_source_note_includes(struct kiln_build *build, const char *rule)
{
    struct kiln_strings files = {0}, *includes = &build->result->includes;
    kiln_includes_parse(rule, &files);
    kiln_strings_finish(&build->read);
    kiln_strings_finish(includes);
    for (size_t i = 0; i < files.count; i++) {
        const char *file = files.items[i];
        if (is_same_path(file, kiln_path_skip_dots(build->source_name)) || kiln_ends_with(file, "<prelude>"))
            continue;
        kiln_strings_add(&build->read, file);
        if (is_users_file(build, file))
            kiln_strings_add(includes, file);
    }
    includes->failed |= files.failed || build->read.failed;
    kiln_strings_finish(&files);
}

char *kiln_source_header_path(const struct kiln_build *build, const char *name)
{
    return build->folder && !kiln_path_is_absolute(name) ? kiln_path_join(build->folder, name)
                                                         : kiln_format("%s", name);
}

int kiln_source_read_header(const struct kiln_build *build, const char *name, struct kiln_text *out_text,
                            struct kiln_file_info *out_info)
{
    *out_text = (struct kiln_text){0};
    char *path = kiln_source_header_path(build, name);
    int error = path ? kiln_file_read(path, KILN_LARGEST_SOURCE, &out_text->data, &out_text->size) : ENOMEM;
    if (!error)
        error = kiln_file_inspect(path, out_info);
    free(path);
    return error;
}
