/* `kiln compile --captured`: repeats an application's builds for each target, and writes a folder for KILN_PREBUILT. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/prebuilt/prebuilt.h"
#include "os/path.h"
#include "tools/kiln/compile/unit.h"
#include "tools/kiln/files.h"

/* A captured build has one item of `builds` and of `results` for each target, in the order of building. */
struct replay {
    const struct compile_request *request;
    struct kiln_strings names, options; /* of each captured build; the names are sorted */
    struct kiln_captured *captured;
    struct compile_unit *units; /* one that has `results` has been built */
    struct kiln_build_request *builds;
    struct kiln_build_result *results;
    size_t done;
};

static void add_if_captured(void *context, const char *name)
{
    struct replay *replay = context;
    char *manifest = cli_need(kiln_format("%s/%s/" KILN_CAPTURE_MANIFEST, replay->request->captured, name));
    if (kiln_file_exists(manifest))
        kiln_strings_add(&replay->names, name);
    free(manifest);
}

static int read_all(struct replay *replay)
{
    const struct compile_request *request = replay->request;
    int error = kiln_folder_list(request->captured, add_if_captured, replay);
    if (error || replay->names.failed)
        return cli_error(CLI_EXIT_FILE_ERROR, "cannot read %s: %s", request->captured,
                         strerror(error ? error : ENOMEM));
    size_t count = replay->names.count;
    if (!count)
        return cli_error(CLI_EXIT_FILE_ERROR,
                         "%s holds no builds; the program must build from source, on a device of Kiln's platform",
                         request->captured);
    replay->captured = cli_need(calloc(count, sizeof *replay->captured));
    replay->units = cli_need(calloc(count, sizeof *replay->units));
    replay->builds = cli_need(calloc(count * request->targets.count, sizeof *replay->builds));
    replay->results = cli_need(calloc(count * request->targets.count, sizeof *replay->results));
    for (size_t i = 0; i < count; i++) {
        struct kiln_captured *captured = &replay->captured[i];
        struct kiln_reason reason;
        if (!kiln_captured_read(request->captured, replay->names.items[i], captured, &reason))
            return cli_error(CLI_EXIT_FILE_ERROR, "%s", reason.text);
        /* What AMD's variables added is among the captured options. */
        kiln_strings_printf(&replay->options, "%s -ignore-env %s", captured->options,
                            captured->action == KILN_ACTION_LINK ? "" : kiln_text_string(&request->build_options));
        replay->units[i].path = cli_need(kiln_format("%s/%s/source.cl", request->captured, captured->name));
    }
    cli_need(replay->options.failed ? NULL : replay);
    return CLI_EXIT_OK;
}

/* NULL unless that build has been repeated. */
static const struct kiln_build_result *results_of(const struct replay *replay, const char *name)
{
    for (size_t i = 0; i < replay->names.count; i++)
        if (strcmp(replay->names.items[i], name) == 0)
            return replay->units[i].results;
    return NULL;
}

static bool is_ready(const struct replay *replay, size_t index)
{
    const struct kiln_strings *inputs = &replay->captured[index].inputs;
    for (size_t i = 0; i < inputs->count; i++)
        if (!results_of(replay, inputs->items[i]))
            return false;
    return !replay->units[index].results;
}

static struct kiln_build_request request_for(const struct replay *replay, size_t index, size_t target)
{
    const struct kiln_captured *captured = &replay->captured[index];
    struct kiln_span *inputs = cli_need(calloc(captured->inputs.count + 1, sizeof *inputs));
    for (size_t i = 0; i < captured->inputs.count; i++)
        inputs[i] = kiln_text_span(&results_of(replay, captured->inputs.items[i])[target].binary);
    return (struct kiln_build_request){.action = captured->action,
                                       .target = replay->request->targets.items[target].id,
                                       .options = replay->options.items[index],
                                       .source = captured->source,
                                       .headers = captured->headers,
                                       .header_count = captured->header_count,
                                       .inputs = inputs,
                                       .input_count = captured->inputs.count};
}

static void on_result(void *context, size_t index)
{
    (void)index;
    struct replay *replay = context;
    compile_print_progress(++replay->done, replay->names.count * replay->request->targets.count);
}

/* Builds all that waits for no other build. False if there is no such thing. */
static bool build_round(struct replay *replay)
{
    size_t targets = replay->request->targets.count, first = replay->done, end = first, ready_count = 0;
    size_t *ready = cli_need(calloc(replay->names.count, sizeof *ready));
    for (size_t i = 0; i < replay->names.count; i++)
        if (is_ready(replay, i))
            ready[ready_count++] = i;
    for (size_t i = 0; i < ready_count * targets; i++)
        replay->builds[end++] = request_for(replay, ready[i / targets], i % targets);
    compile_build_all(replay->request, (struct kiln_build_batch){.requests = &replay->builds[first],
                                                                 .results = &replay->results[first],
                                                                 .count = end - first,
                                                                 .on_result = on_result,
                                                                 .context = replay});
    for (size_t i = 0; i < ready_count; i++)
        replay->units[ready[i]].results = &replay->results[first + i * targets];
    free(ready);
    return ready_count;
}

/* Adds the binary's file to `written`, and its row to `index`. */
static bool write_binary(const struct replay *replay, size_t index_of_build, const struct kiln_build_result *result,
                         struct kiln_strings *written, struct kiln_text *index)
{
    static const char *const suffixes[] = {
        [KILN_BINARY_EXECUTABLE] = "co", [KILN_BINARY_OBJECT] = "object", [KILN_BINARY_LIBRARY] = "library"};
    const struct kiln_captured *captured = &replay->captured[index_of_build];
    const struct kiln_build_request *build = &replay->builds[result - replay->results];
    struct kiln_text file = {0};
    kiln_text_printf(&file, "%s.%s.%s", captured->name, kiln_target_id_name(build->target).text,
                     suffixes[result->type]);
    kiln_text_replace(&file, ":", "_"); /* the folder may be shipped to Windows */
    char *path = cli_need(kiln_path_join(replay->request->folder, cli_need(file.failed ? NULL : file.data)));
    bool is_written = cli_write(path, kiln_text_span(&result->binary));
    kiln_prebuilt_add_row(index, file.data, result, captured, build);
    kiln_strings_adopt(written, kiln_text_take(&file));
    free(path);
    return is_written;
}

static int compare_spans(struct kiln_span a, struct kiln_span b)
{
    return a.size == b.size ? memcmp(a.data, b.data, a.size) : a.size < b.size ? -1 : 1;
}

static int by_key_and_target(const void *left, const void *right)
{
    const struct kiln_prebuilt_row *a = left, *b = right;
    int order = compare_spans(a->key, b->key);
    return order ? order : compare_spans(a->target, b->target);
}

/* It happens when a header was edited between two captures, and would otherwise show only on the customer's machine. */
static void warn_of_rivals(const char *index)
{
    size_t count = 0;
    struct kiln_prebuilt_row row;
    for (const char *rest = index; kiln_prebuilt_next_row(&rest, &row);)
        count++;
    struct kiln_prebuilt_row *rows = cli_need(calloc(count + 1, sizeof *rows));
    for (size_t i = 0; i < count; i++)
        kiln_prebuilt_next_row(&index, &rows[i]);
    qsort(rows, count, sizeof *rows, by_key_and_target);
    for (const struct kiln_prebuilt_row *a = rows, *b = a + 1; b < rows + count; a++, b++)
        if (by_key_and_target(a, b) == 0 && kiln_prebuilt_rows_are_rivals(a, b)) {
            cli_warning("%.*s and %.*s differ only in their headers, so a machine without those gets neither; if one "
                        "is out of date, capture and compile into new folders",
                        KILN_SPAN(a->file), KILN_SPAN(b->file));
            break;
        }
    free(rows);
}

/* A folder that has no index yet has no rows. Whatever the result, finish `out_index`. */
static bool read_index(const char *folder, struct kiln_text *out_index, const char **out_rows)
{
    struct kiln_reason reason;
    int error = kiln_prebuilt_open(folder, out_index, out_rows, &reason);
    if (error && error != ENOENT)
        cli_error(CLI_EXIT_FILE_ERROR, "%s", reason.text);
    return !error || error == ENOENT;
}

/* The rows of other files stay. They are read only now, as another command may have added some during the builds. */
static bool write_index(const char *folder, const struct kiln_strings *written, struct kiln_text *index)
{
    struct kiln_text old_index;
    const char *old_rows;
    bool is_read = read_index(folder, &old_index, &old_rows);
    for (struct kiln_prebuilt_row row; is_read && kiln_prebuilt_next_row(&old_rows, &row);) {
        char *file = cli_need(kiln_span_copy(row.file));
        if (!kiln_set_contains(written, file))
            kiln_text_printf(index, "%.*s\n", KILN_SPAN(row.line));
        free(file);
    }
    char *path = cli_need(index->failed || written->failed ? NULL : kiln_path_join(folder, KILN_PREBUILT_INDEX));
    bool is_written = is_read && cli_write(path, kiln_text_span(index));
    if (is_written)
        warn_of_rivals(kiln_text_string(index));
    free(path);
    kiln_text_finish(&old_index);
    return is_written;
}

/* What failed is left out. */
static int write_all(const struct replay *replay)
{
    const struct compile_request *request = replay->request;
    struct kiln_strings written = {0};
    struct kiln_text index = {0};
    kiln_text_add(&index, KILN_PREBUILT_HEAD);
    int status = CLI_EXIT_OK;
    bool can_write = true;
    for (size_t i = 0; i < replay->names.count; i++) {
        struct compile_unit *unit = &replay->units[i];
        if (!unit->results) {
            status = cli_error(CLI_EXIT_FILE_ERROR, "%s links a build that is not in %s", replay->names.items[i],
                               request->captured);
            continue;
        }
        for (size_t target = 0; target < request->targets.count; target++) {
            struct kiln_build_result *result = &unit->results[target];
            enum cli_exit own = compile_status_of(request, unit->path, request->targets.items[target].id, result);
            status = status ? status : (int)own;
            can_write = can_write && (own || write_binary(replay, i, result, &written, &index));
        }
        compile_print_logs(request, unit);
    }

    kiln_strings_make_set(&written);
    can_write = can_write && write_index(request->folder, &written, &index);
    kiln_text_finish(&index);
    kiln_strings_finish(&written);
    return can_write ? status : CLI_EXIT_FILE_ERROR;
}

static void replay_finish(struct replay *replay)
{
    for (size_t i = 0; i < replay->done; i++) {
        free((void *)replay->builds[i].inputs);
        kiln_build_result_finish(&replay->results[i]);
    }
    for (size_t i = 0; replay->captured && i < replay->names.count; i++) {
        kiln_captured_finish(&replay->captured[i]);
        free((void *)replay->units[i].path);
    }
    free(replay->captured);
    free(replay->units);
    free(replay->builds);
    free(replay->results);
    kiln_strings_finish(&replay->names);
    kiln_strings_finish(&replay->options);
}

int compile_captured(const struct compile_request *request)
{
    struct replay replay = {.request = request};
    struct kiln_text index;
    /* An index that cannot be added to is refused before anything is built or written. */
    int status = read_index(request->folder, &index, &(const char *){NULL}) ? read_all(&replay) : CLI_EXIT_FILE_ERROR;
    kiln_text_finish(&index);
    if (!status)
        status = (int)compile_create_folder(request);
    while (!status && build_round(&replay))
        continue;
    if (!status)
        status = write_all(&replay);
    replay_finish(&replay);
    return status;
}
