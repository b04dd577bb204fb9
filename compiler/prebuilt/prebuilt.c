#include "compiler/prebuilt/prebuilt.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/cache/includes.h"
#include "os/path.h"

#define LARGEST_FILE ((size_t)1 << 30)

static struct kiln_digest_text digest_of(struct kiln_span bytes)
{
    return kiln_digest_text(kiln_digest_of(bytes));
}

/* The inputs of a link came from this folder too, so they are known by their bytes. */
static struct kiln_digest_text key_with_inputs(struct kiln_digest_text key, const struct kiln_build_request *request)
{
    for (size_t i = 0; i < request->input_count; i++) {
        struct kiln_digest_text both[] = {key, digest_of(request->inputs[i])};
        key = digest_of((struct kiln_span){both, sizeof both});
    }
    return key;
}

static void add_header(struct kiln_text *index, const struct kiln_header *header, const struct kiln_strings *folders)
{
    const char *name = header->name;
    size_t number = 0;
    for (size_t i = 0; i < folders->count && !number; i++) {
        const char *folder = kiln_path_skip_dots(folders->items[i]), *rest = kiln_path_after(name, folder);
        if (rest && rest > name && strspn(rest - 1, KILN_PATH_SEPARATORS) + strspn(rest, KILN_PATH_SEPARATORS)) {
            name = rest + strspn(rest, KILN_PATH_SEPARATORS);
            number = i + 1;
        }
    }
    kiln_text_printf(index, "\t%zu\t%s\t%s", number, name, digest_of(header->text).text);
}

void kiln_prebuilt_add_row(struct kiln_text *index, const char *file, struct kiln_span binary,
                           const struct kiln_captured *captured, const struct kiln_build_request *request)
{
    struct kiln_digest_text key = {0};
    memcpy(key.text, captured->name, strnlen(captured->name, sizeof key.text - 1));
    struct kiln_options options;
    struct kiln_text log = {0};
    struct kiln_target_id target = request->target;
    index->failed |= kiln_options_parse(request->action, request->options, &options, &log) != KILN_BUILD_OK ||
                     !kiln_options_settle(&options, &target, &log);

    kiln_text_printf(index, "%s\t%s\t%s\t%s\t", file, digest_of(binary).text, kiln_target_id_name(target).text,
                     key_with_inputs(key, request).text);
    struct kiln_span word;
    for (const char *words = captured->options; kiln_next_item(&words, "\t\r\n", &word);)
        kiln_text_append(index, word.data, word.size);
    for (size_t i = 0; i < captured->header_count; i++)
        if (captured->headers[i].is_file)
            add_header(index, &captured->headers[i], &options.include_folders);
    kiln_text_add(index, "\n");
    kiln_options_finish(&options);
    kiln_text_finish(&log);
}

static struct kiln_span take_field(struct kiln_span *rest)
{
    const char *start = rest->data, *tab = memchr(start, '\t', rest->size);
    size_t size = tab ? (size_t)(tab - start) : rest->size, taken = size + (tab != NULL);
    *rest = (struct kiln_span){start + taken, rest->size - taken};
    return kiln_span_trim((struct kiln_span){start, size});
}

bool kiln_prebuilt_next_row(const char **rows, struct kiln_prebuilt_row *out_row)
{
    do {
        if (!kiln_next_item(rows, "\n", &out_row->line))
            return false;
    } while (*(const char *)out_row->line.data == '#');
    out_row->headers = out_row->line;
    struct kiln_span *fields[] = {&out_row->file, &out_row->digest, &out_row->target, &out_row->key, &out_row->options};
    for (size_t i = 0; i < KILN_COUNT(fields); i++)
        *fields[i] = take_field(&out_row->headers);
    return true;
}

static int read_in(const char *folder, struct kiln_span name, struct kiln_text *out_text, struct kiln_reason *reason)
{
    *out_text = (struct kiln_text){0};
    char *path = kiln_format("%s/%.*s", folder, (int)name.size, (const char *)name.data);
    int error = path ? kiln_file_read(path, LARGEST_FILE, &out_text->data, &out_text->size) : ENOMEM;
    if (error)
        kiln_refuse(reason, "cannot read %s: %s", path ? path : folder, strerror(error));
    free(path);
    return error;
}

int kiln_prebuilt_open(const char *folder, struct kiln_text *out_index, const char **out_rows,
                       struct kiln_reason *reason)
{
    struct kiln_span line, format = {KILN_PREBUILT_HEAD, strcspn(KILN_PREBUILT_HEAD, "\n")};
    int error = read_in(folder, kiln_span_of(KILN_PREBUILT_INDEX), out_index, reason);
    *out_rows = kiln_text_string(out_index);
    if (error || (kiln_next_item(out_rows, "\n", &line) && kiln_spans_match(kiln_span_skip_bom(line), format)))
        return error;
    kiln_refuse(reason, "%s/" KILN_PREBUILT_INDEX " does not begin with '%.*s', so it may be from a newer Kiln", folder,
                (int)format.size, (const char *)format.data);
    return EINVAL;
}

/* This machine need not have the headers, but one that it has must be the one that was built with. */
static bool headers_agree(const struct kiln_build *build, struct kiln_span headers, struct kiln_reason *reason)
{
    const struct kiln_strings *folders = &build->options.include_folders;
    bool agree = true;
    while (agree && headers.size) {
        size_t number = strtoul(take_field(&headers).data, NULL, 10);
        struct kiln_span name = take_field(&headers), digest = take_field(&headers);
        const char *folder = number && number <= folders->count ? folders->items[number - 1] : "";
        char *path = kiln_format("%s%s%.*s", folder, *folder ? "/" : "", (int)name.size, (const char *)name.data);
        struct kiln_text text = {0};
        struct kiln_file_info info;
        int error = path ? kiln_source_read_header(build, path, &text, &info) : ENOMEM;
        agree = error == ENOENT || error == ENOTDIR ||
                (!error && kiln_span_is(digest, digest_of(kiln_text_span(&text)).text)) ||
                kiln_refuse(reason, "it was built with another %s", path ? path : "header");
        kiln_text_finish(&text);
        free(path);
    }
    return agree;
}

/* 0 if the row's binary does not fit, 1 if it is for a generic target, and 2 if it is for the GPU itself. */
static unsigned fitness(const struct kiln_prebuilt_row *row, struct kiln_target_id device)
{
    char *name = kiln_span_copy(row->target);
    struct kiln_target_id id;
    bool fits = name && kiln_target_id_parse(name, &id, NULL) && kiln_target_id_fits(id, device);
    free(name);
    return !fits ? 0 : id.target == device.target ? 2 : 1;
}

static bool choose_row(const struct kiln_build *build, const char *rows, const char *key,
                       struct kiln_prebuilt_row *out_row, struct kiln_reason *reason)
{
    bool is_known = false;
    unsigned best = 0;
    for (struct kiln_prebuilt_row row; kiln_prebuilt_next_row(&rows, &row);) {
        if (!kiln_span_is(row.key, key))
            continue;
        if (!is_known)
            kiln_refuse(reason, "it was not built for %s", kiln_target_id_name(build->target).text);
        is_known = true;
        unsigned fit = fitness(&row, build->target);
        if (!fit || !headers_agree(build, row.headers, reason))
            continue;
        if (best && !kiln_spans_match(row.headers, out_row->headers))
            return kiln_refuse(reason, "it was built with several sets of headers, and nothing here tells them apart");
        if (fit > best) {
            best = fit;
            *out_row = row;
        }
    }
    return best || (!is_known && kiln_refuse(reason, "no build there has this source and these options"));
}

bool kiln_prebuilt_take(struct kiln_build *build, const char *folder, struct kiln_reason *reason)
{
    const char *rows;
    struct kiln_digest_text key;
    if (!kiln_build_key(build, &key))
        return kiln_refuse(reason, "out of memory");
    struct kiln_text index, binary = {0};
    struct kiln_prebuilt_row row = {0};
    bool is_found = !kiln_prebuilt_open(folder, &index, &rows, reason) &&
                    choose_row(build, rows, key_with_inputs(key, build->request).text, &row, reason) &&
                    !read_in(folder, row.file, &binary, reason);
    if (is_found && !kiln_span_is(row.digest, digest_of(kiln_text_span(&binary)).text))
        is_found =
            kiln_refuse(reason, "%.*s has changed since it was built", (int)row.file.size, (const char *)row.file.data);
    if (is_found)
        kiln_text_append(&build->result->binary, binary.data, binary.size);
    kiln_text_finish(&binary);
    kiln_text_finish(&index);
    return is_found;
}
