#include "compiler/prebuilt/prebuilt.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/prebuilt/places.h"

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

static void add_header(struct kiln_text *index, const char *path, struct kiln_span text,
                       const struct kiln_strings *folders)
{
    struct kiln_header_place place = kiln_place_of(path, folders);
    kiln_text_printf(index, "\t%zu\t%s\t%s", place.number, (const char *)place.name.data, digest_of(text).text);
}

/* The build for another GPU may include files that the captured one did not. It has found them on this machine. */
static void add_headers(struct kiln_text *index, const struct kiln_captured *captured,
                        const struct kiln_strings *included, const struct kiln_strings *folders)
{
    struct kiln_strings listed = {0};
    for (size_t i = 0; i < captured->header_count; i++)
        if (captured->headers[i].is_file) {
            add_header(index, captured->headers[i].name, captured->headers[i].text, folders);
            kiln_strings_add(&listed, captured->headers[i].name);
        }
    kiln_strings_make_set(&listed);
    for (size_t i = 0; i < included->count; i++) {
        struct kiln_text text = {0};
        if (!kiln_set_contains(&listed, included->items[i]) &&
            !kiln_file_read(included->items[i], KILN_LARGEST_SOURCE, &text.data, &text.size))
            add_header(index, included->items[i], kiln_text_span(&text), folders);
        kiln_text_finish(&text);
    }
    index->failed |= listed.failed;
    kiln_strings_finish(&listed);
}

void kiln_prebuilt_add_row(struct kiln_text *index, const char *file, const struct kiln_build_result *result,
                           const struct kiln_captured *captured, const struct kiln_build_request *request)
{
    struct kiln_digest_text key = {0};
    memcpy(key.text, captured->name, strnlen(captured->name, sizeof key.text - 1));
    struct kiln_options options;
    struct kiln_text log = {0};
    struct kiln_target_id target = request->target;
    index->failed |= kiln_options_parse(request->action, request->options, &options, &log) != KILN_BUILD_OK ||
                     !kiln_options_settle(&options, &target, &log);

    kiln_text_printf(index, "%s\t%s\t%s\t%s\t", file, digest_of(kiln_text_span(&result->binary)).text,
                     kiln_target_id_name(target).text, key_with_inputs(key, request).text);
    struct kiln_span word;
    for (const char *words = captured->options; kiln_next_item(&words, "\t\r\n", &word);)
        kiln_text_append(index, word.data, word.size);
    add_headers(index, captured, &result->includes, &options.include_folders);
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

bool kiln_prebuilt_rows_are_rivals(const struct kiln_prebuilt_row *a, const struct kiln_prebuilt_row *b)
{
    return kiln_spans_match(a->key, b->key) && !kiln_spans_match(a->headers, b->headers) &&
           !kiln_spans_match(a->digest, b->digest);
}

static int read_in(const char *folder, struct kiln_span name, struct kiln_text *out_text, struct kiln_reason *reason)
{
    *out_text = (struct kiln_text){0};
    char *path = kiln_format("%s/%.*s", folder, KILN_SPAN(name));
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
                KILN_SPAN(format));
    return EINVAL;
}

struct listed_header {
    struct kiln_header_place place;
    struct kiln_span digest;
};

static bool next_header(struct kiln_span *headers, struct listed_header *out_header)
{
    if (!headers->size)
        return false;
    out_header->place.number = strtoul(take_field(headers).data, NULL, 10);
    out_header->place.name = take_field(headers);
    out_header->digest = take_field(headers);
    return true;
}

/* Whether the row lists the file in that place, or there is none. */
static bool place_agrees(const struct kiln_build *build, struct kiln_span headers, struct kiln_header_place place,
                         struct kiln_reason *reason)
{
    char *path = kiln_place_path(place, &build->options.include_folders);
    struct kiln_text text = {0};
    struct kiln_file_info info;
    int error = path ? kiln_source_read_header(build, path, &text, &info) : ENOMEM;
    struct kiln_digest_text digest = digest_of(kiln_text_span(&text));
    bool agrees = error == ENOENT || error == ENOTDIR || error == EISDIR;
    for (struct listed_header header; !error && !agrees && next_header(&headers, &header);)
        agrees = kiln_spans_match(header.place.name, place.name) && kiln_span_is(header.digest, digest.text);
    if (!agrees)
        kiln_refuse(reason, "it was built with another %s", path ? path : "header");
    kiln_text_finish(&text);
    free(path);
    return agrees;
}

/* This machine need not have the headers, but any that the compiler would find must be those that were built with. */
static bool headers_agree(const struct kiln_build *build, struct kiln_span headers, struct kiln_reason *reason)
{
    struct kiln_span rest = headers, own = rest;
    for (struct listed_header header; next_header(&rest, &header); own = rest) {
        struct kiln_header_place place = header.place;
        own.size -= rest.size;
        if (!place_agrees(build, own, place, reason))
            return false;
        for (place.number = kiln_place_folders_before(place, &build->options.include_folders); place.number > 0;
             place.number--)
            if (!place_agrees(build, headers, place, reason))
                return false;
    }
    return true;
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
    bool is_known = false, has_rival = false;
    unsigned best = 0;
    for (struct kiln_prebuilt_row row; kiln_prebuilt_next_row(&rows, &row);) {
        if (!kiln_span_is(row.key, key))
            continue;
        if (!is_known)
            kiln_refuse(reason, "it was not built for %s", kiln_target_id_name(build->target).text);
        is_known = true;
        unsigned fit = fitness(&row, build->target);
        if (!fit || fit < best || !headers_agree(build, row.headers, reason))
            continue;
        if (fit == best) {
            has_rival |= kiln_prebuilt_rows_are_rivals(&row, out_row);
        } else {
            best = fit;
            has_rival = false;
            *out_row = row;
        }
    }
    if (has_rival)
        return kiln_refuse(reason, "it was built with several sets of headers, and nothing here tells them apart");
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
        is_found = kiln_refuse(reason, "%.*s has changed since it was built", KILN_SPAN(row.file));
    if (is_found)
        kiln_text_append(&build->result->binary, binary.data, binary.size);
    kiln_text_finish(&binary);
    kiln_text_finish(&index);
    return is_found;
}
