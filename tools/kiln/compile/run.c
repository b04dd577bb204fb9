#include <stdlib.h>
#include <string.h>

#include "os/file.h"
#include "tools/kiln/compile/unit.h"
#include "tools/kiln/files.h"

struct session {
    struct compile_request request;
    struct compile_unit *units;
    size_t units_reported, builds_done, build_count;
};

/* A target that was named must build. One that came with a family or "all" is left out, with a warning. */
static enum cli_exit keep_buildable(struct kiln_selection *targets)
{
    struct kiln_text left_out = {0}, why_not = {0};
    enum cli_exit status = CLI_EXIT_OK;
    size_t kept = 0;
    for (size_t i = 0; i < targets->count && !status; i++) {
        const struct kiln_target *target = targets->items[i].id.target;
        kiln_text_finish(&why_not);
        if (kiln_compiler_available(target, &why_not))
            targets->items[kept++] = targets->items[i];
        else if (targets->items[i].by_group && (kept || i + 1 < targets->count))
            kiln_text_printf(&left_out, "%s%s", left_out.size ? ", " : "", target->name);
        else
            status = CLI_EXIT_NO_COMPILER;
    }
    struct kiln_span why = kiln_span_trim(kiln_text_span(&why_not));
    if (status)
        cli_error((int)status, "%.*s", KILN_SPAN(why));
    else if (left_out.size)
        cli_warning("left out, as no toolchain here builds them: %s (see `kiln targets`)", left_out.data);
    targets->count = kept;
    kiln_text_finish(&left_out);
    kiln_text_finish(&why_not);
    return status;
}

enum cli_exit compile_create_folder(const struct compile_request *request)
{
    int error = request->folder ? kiln_folder_create(request->folder) : 0;
    if (error)
        cli_error(CLI_EXIT_FILE_ERROR, "cannot create the folder %s: %s", request->folder, strerror(error));
    return error ? CLI_EXIT_FILE_ERROR : CLI_EXIT_OK;
}

static enum cli_exit prepare(struct session *session)
{
    struct compile_request *request = &session->request;
    for (size_t i = 0; i < request->sources.count; i++) {
        struct compile_unit *unit = &session->units[i];
        unit->path = request->sources.items[i];
        if (!cli_read_text(unit->path, KILN_LARGEST_SOURCE, &unit->source))
            return CLI_EXIT_FILE_ERROR;
    }
    enum cli_exit status = keep_buildable(&request->targets);
    if (status)
        return status;
    for (size_t i = 0; i < request->sources.count; i++)
        compile_name_outputs(request, &session->units[i]);
    status = compile_check_clashes(request, session->units);
    return status ? status : compile_create_folder(request);
}

/* Nothing is written that Kiln's own platform would refuse. */
static enum cli_exit check_output(const struct compile_request *request, const char *source,
                                  struct kiln_target_id target, struct kiln_build_result *result)
{
    struct kiln_reason reason;
    struct kiln_code_object *object = kiln_code_object_read(kiln_text_span(&result->binary), &reason);
    bool loads =
        object && ((object->target.target == target.target && kiln_target_id_fits(object->target, target)) ||
                   kiln_refuse(&reason, "an option made it a binary for %s", kiln_target_id_name(object->target).text));
    if (!loads)
        kiln_text_printf(&result->log, "%s: error: the binary would not load: %s\n", source, reason.text);
    enum cli_exit status =
        loads ? compile_check_budget(request->budget, source, object, &result->log) : CLI_EXIT_FAILED;
    kiln_code_object_free(object);
    return status;
}

enum cli_exit compile_status_of(const struct compile_request *request, const char *path, struct kiln_target_id target,
                                struct kiln_build_result *result)
{
    switch (result->status) {
    case KILN_BUILD_OK:
        return request->form == FORM_ASSEMBLY || result->type != KILN_BINARY_EXECUTABLE
                   ? CLI_EXIT_OK
                   : check_output(request, cli_input_name(path), target, result);
    case KILN_BUILD_BAD_OPTIONS:
        return CLI_EXIT_USAGE;
    case KILN_BUILD_NO_COMPILER:
        return CLI_EXIT_NO_COMPILER;
    default:
        return CLI_EXIT_FAILED;
    }
}

/* Logs come out in the order of the command line, as soon as every file before has been reported. */
static void on_result(void *context, size_t index)
{
    struct session *session = context;
    const struct compile_request *request = &session->request;
    struct compile_unit *unit = &session->units[index / request->targets.count];
    size_t target = index % request->targets.count;
    unit->statuses[target] =
        compile_status_of(request, unit->path, request->targets.items[target].id, &unit->results[target]);
    unit->pending--;

    for (; session->units_reported < request->sources.count; session->units_reported++) {
        if (session->units[session->units_reported].pending)
            break;
        if (!request->json)
            compile_print_logs(request, &session->units[session->units_reported]);
    }
    compile_print_progress(++session->builds_done, session->build_count);
}

static void build(struct session *session, struct kiln_build_result *results)
{
    const struct compile_request *request = &session->request;
    size_t target_count = request->targets.count;
    struct kiln_build_request *builds = cli_need(calloc(session->build_count, sizeof *builds));
    const char *options = kiln_text_string(&request->build_options);
    char *cxx_options = cli_need(kiln_format("-cl-std=CLC++ %s", options)); /* a later -cl-std= counts instead */
    for (size_t i = 0; i < session->build_count; i++) {
        struct compile_unit *unit = &session->units[i / target_count];
        unit->results = &results[i - i % target_count];
        unit->pending = target_count;
        builds[i] = (struct kiln_build_request){
            .action = request->form == FORM_ASSEMBLY ? KILN_ACTION_ASSEMBLY : KILN_ACTION_BUILD,
            .target = request->targets.items[i % target_count].id,
            .options = kiln_ends_with(unit->path, ".clcpp") ? cxx_options : options,
            .source = kiln_text_span(&unit->source),
            .source_path = strcmp(unit->path, "-") == 0 ? NULL : unit->path,
        };
    }
    compile_print_progress(0, session->build_count);
    compile_build_all(request, (struct kiln_build_batch){builds, results, session->build_count, .on_result = on_result,
                                                         .context = session});
    free(cxx_options);
    free(builds);
}

static enum cli_exit build_and_write(struct session *session)
{
    const struct compile_request *request = &session->request;
    session->build_count = request->sources.count * request->targets.count;
    struct kiln_build_result *results = cli_need(calloc(session->build_count, sizeof *results));
    build(session, results);

    enum cli_exit status = compile_check_clashes(request, session->units);
    if (!status && !compile_write_outputs(request, session->units))
        status = CLI_EXIT_FILE_ERROR;
    if (request->json && !status)
        compile_print_json(request, session->units);
    for (size_t i = 0; i < session->build_count; i++) {
        if (!status)
            status = session->units[i / request->targets.count].statuses[i % request->targets.count];
        kiln_build_result_finish(&results[i]);
    }
    free(results);
    return status;
}

static int compile_files(struct session *session)
{
    size_t count = session->request.sources.count;
    session->units = cli_need(calloc(count, sizeof *session->units));
    enum cli_exit status = prepare(session);
    if (!status)
        status = build_and_write(session);
    for (size_t i = 0; i < count; i++) {
        kiln_text_finish(&session->units[i].source);
        kiln_strings_finish(&session->units[i].outputs);
    }
    free(session->units);
    return (int)status;
}

int compile_run(struct cli_arguments *arguments)
{
    struct session session = {0};
    compile_request_read(arguments, &session.request);
    int status = session.request.captured ? (int)keep_buildable(&session.request.targets) : compile_files(&session);
    if (session.request.captured && !status)
        status = compile_captured(&session.request);
    compile_request_finish(&session.request);
    return status;
}
