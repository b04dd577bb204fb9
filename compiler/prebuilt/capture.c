/*
 * A build's folder has source.cl, options.txt, its headers as N-NAME, and a manifest that is written last:
 *   Kiln capture 1
 *   build, compile or link
 *   header NAME, file PATH or input BUILD, on a line each
 * A link is given bytes, so made/DIGEST names the build that gave them.
 */
#include "compiler/prebuilt/capture.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "compiler/cache/includes.h"
#include "compiler/prebuilt/places.h"
#include "os/path.h"

#define FORMAT "Kiln capture 1"
enum { MOST_HEADERS = 10000 };

static const char *const actions[] = {
    [KILN_ACTION_BUILD] = "build", [KILN_ACTION_COMPILE] = "compile", [KILN_ACTION_LINK] = "link"};

bool kiln_build_key(const struct kiln_build *build, struct kiln_digest_text *out_key)
{
    const struct kiln_build_request *request = build->request;
    struct kiln_text key = {0};
    kiln_record_put_string(&key, actions[request->action]);
    kiln_record_put_bytes(&key, request->source);
    kiln_record_put_number(&key, request->header_count);
    for (size_t i = 0; i < request->header_count; i++) {
        kiln_record_put_string(&key, request->headers[i].name);
        kiln_record_put_bytes(&key, request->headers[i].text);
    }
    kiln_options_put_without_folders(&build->options, &key);
    *out_key = kiln_digest_text(kiln_digest_of(kiln_text_span(&key)));
    bool is_whole = !key.failed;
    kiln_text_finish(&key);
    return is_whole;
}

static char *header_file(size_t index, const char *name)
{
    return kiln_format("%zu-%.100s", index + 1, kiln_path_name(name));
}

static bool write_in(const char *folder, const char *name, struct kiln_span content, struct kiln_reason *reason)
{
    char *path = name ? kiln_path_join(folder, name) : NULL;
    int error = path ? kiln_folder_create(folder) : ENOMEM;
    if (!error)
        error = kiln_file_write(path, content.data, content.size);
    free(path);
    return !error || kiln_refuse(reason, "cannot write in %s: %s", folder, strerror(error));
}

/* Takes ownership of `path`. The text, which may hold NULs, belongs to `build`. */
static bool read_into(struct kiln_captured *build, char *path, struct kiln_span *out_text, struct kiln_reason *reason)
{
    char *data = NULL;
    int error = path ? kiln_file_read(path, KILN_LARGEST_SOURCE, &data, &out_text->size) : ENOMEM;
    if (!error) {
        out_text->data = data;
        kiln_strings_adopt(&build->texts, data);
        error = build->texts.failed ? ENOMEM : 0;
    }
    if (error)
        kiln_refuse(reason, "cannot read %s: %s", path ? path : "a file", strerror(error));
    free(path);
    return !error;
}

static bool add_header(struct kiln_captured *build, struct kiln_header header, struct kiln_reason *reason)
{
    if (build->header_count == MOST_HEADERS)
        return kiln_refuse(reason, "it has more than %d headers", MOST_HEADERS);
    struct kiln_header *headers = realloc(build->headers, (build->header_count + 1) * sizeof *headers);
    if (!headers)
        return kiln_refuse(reason, "out of memory");
    build->headers = headers;
    headers[build->header_count++] = header;
    return !strpbrk(header.name, "\t\r\n") || kiln_refuse(reason, "a header's name has a tab or a line break");
}

/* Files that could have hidden a header and did not. Without a record of them, they would pass for new ones. */
static bool gather_namesakes(const struct kiln_build *build, const char *file, struct kiln_captured *captured,
                             struct kiln_reason *reason)
{
    const struct kiln_strings *folders = &build->options.include_folders;
    struct kiln_header_place place = kiln_place_of(file, folders);
    for (place.number = kiln_place_folders_before(place, folders); place.number > 0; place.number--) {
        char *path = kiln_place_path(place, folders);
        kiln_strings_adopt(&captured->texts, path);
        if (captured->texts.failed)
            return false;
        struct kiln_header header = {kiln_path_skip_dots(path), .is_file = true};
        if (read_into(captured, kiln_source_header_path(build, path), &header.text, NULL) &&
            !kiln_strings_contain(&build->result->includes, header.name) && !add_header(captured, header, reason))
            return false;
    }
    return true;
}

static bool gather_files(const struct kiln_build *build, struct kiln_captured *captured, struct kiln_reason *reason)
{
    const struct kiln_strings *files = &build->result->includes;
    for (size_t i = 0; i < files->count; i++) {
        struct kiln_header header = {files->items[i], .is_file = true};
        if (!read_into(captured, kiln_source_header_path(build, header.name), &header.text, reason) ||
            !add_header(captured, header, reason) || !gather_namesakes(build, header.name, captured, reason))
            return false;
    }
    return true;
}

static bool gather_inputs(const struct kiln_build_request *request, const char *made, struct kiln_captured *captured,
                          struct kiln_reason *reason)
{
    for (size_t i = 0; i < request->input_count; i++) {
        struct kiln_span name;
        char *path = kiln_path_join(made, kiln_digest_text(kiln_digest_of(request->inputs[i])).text);
        if (!read_into(captured, path, &name, NULL))
            return kiln_refuse(reason, "input %zu of the link does not come from a captured build", i);
        kiln_strings_add_span(&captured->inputs, name);
    }
    return true;
}

static bool write_build(const char *folder, const struct kiln_captured *captured, struct kiln_span manifest,
                        struct kiln_reason *reason)
{
    bool is_written = write_in(folder, "source.cl", captured->source, reason) &&
                      write_in(folder, "options.txt", kiln_span_of(captured->options), reason);
    for (size_t i = 0; is_written && i < captured->header_count; i++) {
        char *name = header_file(i, captured->headers[i].name);
        is_written = write_in(folder, name, captured->headers[i].text, reason);
        free(name);
    }
    return is_written && write_in(folder, KILN_CAPTURE_MANIFEST, manifest, reason);
}

static bool name_and_write(const char *root, const char *key, struct kiln_captured *captured,
                           struct kiln_reason *reason)
{
    struct kiln_text manifest = {0}, contents = {0};
    kiln_text_printf(&manifest, FORMAT "\n%s\n", actions[captured->action]);
    for (const struct kiln_header *header = captured->headers; header < captured->headers + captured->header_count;
         header++) {
        kiln_text_printf(&manifest, "%s %s\n", header->is_file ? "file" : "header", header->name);
        kiln_record_put_bytes(&contents, header->text);
    }
    for (size_t i = 0; i < captured->inputs.count; i++) {
        kiln_text_printf(&manifest, "input %s\n", captured->inputs.items[i]);
        kiln_record_put_string(&contents, captured->inputs.items[i]);
    }
    captured->name = kiln_format("%s-%.12s", key, kiln_digest_text(kiln_digest_of(kiln_text_span(&contents))).text);
    char *folder = captured->name ? kiln_path_join(root, captured->name) : NULL;
    char *last = folder ? kiln_path_join(folder, KILN_CAPTURE_MANIFEST) : NULL;
    bool is_written = last && !manifest.failed && !contents.failed && !captured->inputs.failed &&
                      (kiln_file_exists(last) || write_build(folder, captured, kiln_text_span(&manifest), reason));
    free(last);
    free(folder);
    kiln_text_finish(&contents);
    kiln_text_finish(&manifest);
    return is_written;
}

void kiln_capture(const struct kiln_build *build, const char *root)
{
    const struct kiln_build_request *request = build->request;
    struct kiln_build_result *result = build->result;
    struct kiln_text options = {0};
    for (size_t i = 0; i < build->options.words.count; i++)
        kiln_options_add_word(&options, build->options.words.items[i]);
    struct kiln_captured captured = {
        .action = request->action, .source = request->source, .options = kiln_text_string(&options)};

    struct kiln_reason reason = {"out of memory"};
    struct kiln_digest_text key;
    char *made = kiln_path_join(root, "made");
    bool is_kept = made && !options.failed && kiln_build_key(build, &key);
    for (size_t i = 0; is_kept && i < request->header_count; i++)
        is_kept = add_header(&captured, request->headers[i], &reason);
    is_kept = is_kept && gather_files(build, &captured, &reason) && gather_inputs(request, made, &captured, &reason) &&
              name_and_write(root, key.text, &captured, &reason);
    if (is_kept && result->type != KILN_BINARY_EXECUTABLE)
        is_kept = write_in(made, kiln_digest_text(kiln_digest_of(kiln_text_span(&result->binary))).text,
                           kiln_span_of(captured.name), &reason);
    if (!is_kept) {
        kiln_text_printf(&result->log, "warning: this build was not captured: %s\n", reason.text);
        kiln_log(KILN_LOG_FAULT, "a build was not captured: %s", reason.text);
    }
    free(made);
    kiln_captured_finish(&captured);
    kiln_text_finish(&options);
}

static bool parse_line(struct kiln_span line, struct kiln_captured *build, struct kiln_reason *reason)
{
    kiln_strings_add_span(&build->texts, line);
    if (build->texts.failed)
        return kiln_refuse(reason, "out of memory");
    const char *text = build->texts.items[build->texts.count - 1], *space = strchr(text, ' ');
    if (kiln_starts_with(text, "header ") || kiln_starts_with(text, "file "))
        return add_header(build, (struct kiln_header){space + 1, .is_file = *text == 'f'}, reason);
    if (!kiln_starts_with(text, "input "))
        return kiln_refuse(reason, "the line '%.100s' names no header, file or input", text);
    kiln_strings_add(&build->inputs, space + 1);
    return !build->inputs.failed || kiln_refuse(reason, "out of memory");
}

bool kiln_captured_parse(const char *manifest, struct kiln_captured *build, struct kiln_reason *reason)
{
    struct kiln_span line;
    if (!kiln_next_item(&manifest, "\n", &line) || !kiln_span_is(kiln_span_skip_bom(line), FORMAT))
        return kiln_refuse(reason, "it does not begin with '" FORMAT "', so it may be from a newer Kiln");
    size_t action = kiln_next_item(&manifest, "\n", &line) ? 0 : KILN_COUNT(actions);
    while (action < KILN_COUNT(actions) && !kiln_span_is(line, actions[action]))
        action++;
    if (action == KILN_COUNT(actions))
        return kiln_refuse(reason, "its second line is not build, compile or link");
    build->action = (enum kiln_build_action)action;
    while (kiln_next_item(&manifest, "\n", &line))
        if (!parse_line(line, build, reason))
            return false;
    return (action == KILN_ACTION_LINK) == (build->inputs.count > 0) ||
           kiln_refuse(reason, "a link has inputs, and no other build has");
}

bool kiln_captured_read(const char *folder, const char *name, struct kiln_captured *out_build,
                        struct kiln_reason *reason)
{
    *out_build = (struct kiln_captured){.name = kiln_format("%s", name)};
    struct kiln_span manifest, options;
    if (!read_into(out_build, kiln_format("%s/%s/" KILN_CAPTURE_MANIFEST, folder, name), &manifest, reason) ||
        !read_into(out_build, kiln_format("%s/%s/options.txt", folder, name), &options, reason) ||
        !read_into(out_build, kiln_format("%s/%s/source.cl", folder, name), &out_build->source, reason))
        return false;
    out_build->options = kiln_span_skip_bom(options).data;
    if (!kiln_captured_parse(manifest.data, out_build, reason))
        return kiln_refuse(reason, "%s/%s/" KILN_CAPTURE_MANIFEST ": %s", folder, name, reason->text);
    for (size_t i = 0; i < out_build->header_count; i++) {
        char *file = header_file(i, out_build->headers[i].name);
        char *path = file ? kiln_format("%s/%s/%s", folder, name, file) : NULL;
        free(file);
        if (!read_into(out_build, path, &out_build->headers[i].text, reason))
            return false;
    }
    return out_build->name || kiln_refuse(reason, "out of memory");
}

void kiln_captured_finish(struct kiln_captured *build)
{
    free(build->name);
    free(build->headers);
    kiln_strings_finish(&build->inputs);
    kiln_strings_finish(&build->texts);
}
