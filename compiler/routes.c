#include "compiler/routes.h"

#include <stdlib.h>
#include <string.h>

#include "compiler/cache/cached_build.h"
#include "compiler/workarounds/printf.h"
#include "compiler/workarounds/workarounds.h"

struct route {
    struct kiln_build *build;
    struct kiln_module module;
    struct kiln_strings builtins; /* the sections of builtins.cl that it needs */
    struct kiln_text complaint;   /* why it cannot be built */
    bool has_module, is_repaired, needs_late_repairs;
    bool can_be_diagnosed; /* see diagnose() */
    enum kiln_job_end end; /* of the last run() */
};

static void move_text(struct kiln_text *to, struct kiln_text *from)
{
    kiln_text_finish(to);
    *to = *from;
    *from = (struct kiln_text){0};
}

/* The user never named that folder. */
static void add_to_log(struct kiln_text *log, struct kiln_text *printed)
{
    kiln_text_replace(printed, KILN_PROGRAM_FOLDER "/", "");
    kiln_text_add(log, kiln_text_string(printed));
    log->failed |= printed->failed;
}

/* Runs steps whose product, log and end are the result's. */
static bool run(struct route *route, struct kiln_steps *steps)
{
    struct kiln_build *build = route->build;
    struct kiln_build_result *result = build->result;
    struct kiln_job_result job;
    kiln_steps_run(steps, build, &job);
    result->status = job.end == KILN_JOB_SUCCEEDED       ? KILN_BUILD_OK
                     : job.end == KILN_JOB_OUT_OF_MEMORY ? KILN_BUILD_OUT_OF_MEMORY
                                                         : KILN_BUILD_FAILED;
    add_to_log(&result->log, &job.log);
    if (job.outputs[KILN_OUTPUT_INCLUDES].size)
        kiln_source_note_includes(build, job.outputs[KILN_OUTPUT_INCLUDES].data);
    struct kiln_text *assembly = &job.outputs[KILN_OUTPUT_ASSEMBLY];
    move_text(&result->binary, assembly->size ? assembly : &job.outputs[KILN_OUTPUT_RESULT]);
    route->end = job.end;
    kiln_job_result_finish(&job);
    return route->end == KILN_JOB_SUCCEEDED;
}

/* Runs steps that write a module. If they end in errors there is none; any other mishap ends the build. */
static bool read_aside(struct kiln_build *build, struct kiln_steps *steps, struct kiln_module *out_module)
{
    struct kiln_job_result job;
    kiln_steps_run(steps, build, &job);
    kiln_module_read(out_module, kiln_text_span(&job.outputs[KILN_OUTPUT_RESULT]));
    if (job.end != KILN_JOB_SUCCEEDED && job.end != KILN_JOB_FAILED) {
        build->result->status = job.end == KILN_JOB_OUT_OF_MEMORY ? KILN_BUILD_OUT_OF_MEMORY : KILN_BUILD_FAILED;
        add_to_log(&build->result->log, &job.log);
    }
    build->result->log.failed |= out_module->lines.failed;
    kiln_job_result_finish(&job);
    return job.end == KILN_JOB_SUCCEEDED;
}

static bool read_again(struct kiln_build *build, enum kiln_reading reading, struct kiln_module *out_module)
{
    struct kiln_steps steps = {0};
    kiln_steps_read(&steps, build, reading);
    return read_aside(build, &steps, out_module);
}

static bool is_from_source(const struct kiln_build *build)
{
    return build->request->action != KILN_ACTION_LINK;
}

/* With the word `extern`, a function may be `extern inline`, which even GNU's rules leave without a body. */
static bool may_lack_bodies(const struct route *route)
{
    return is_from_source(route->build) && !(route->build->options.code.flags & KILN_CODE_CXX) &&
           (!route->build->has_marks || kiln_module_has_mark(&route->module, KILN_MARK_EXTERN));
}

static void take_module(struct route *route, struct kiln_span text)
{
    kiln_module_read(&route->module, text);
    route->has_module =
        !(is_from_source(route->build) && route->build->has_marks && kiln_module_quotes_mark(&route->module));
    route->can_be_diagnosed = is_from_source(route->build) && route->build->request->action != KILN_ACTION_COMPILE &&
                              kiln_back_end_takes(&route->module);
    if (!route->build->unaccounted)
        route->build->unaccounted = kiln_cache_obstacle(&route->module);
}

static void repair_program(struct route *route)
{
    struct kiln_build *build = route->build;
    kiln_choose_builtins(&route->module, build->toolchain.libs, &route->builtins);
    kiln_repair_program(&route->module, &build->toolchain, build->target.target, &build->options.code,
                        &route->complaint);
    kiln_suit_options_to_waves(&route->module, build->toolchain.clang, &build->options);
    route->needs_late_repairs =
        route->builtins.count || kiln_late_repairs_needed(kiln_late_build_of(build), &route->module);
    route->is_repaired = true;
}

static bool goes_direct(const struct route *route)
{
    return route->is_repaired && !route->module.is_changed && !route->module.lines.failed &&
           !route->needs_late_repairs && !route->builtins.failed && !route->complaint.size;
}

static bool approve(void *context, struct kiln_span module)
{
    struct route *route = context;
    take_module(route, module);
    if (route->has_module && !may_lack_bodies(route))
        repair_program(route);
    return goes_direct(route);
}

void kiln_route_first_steps(const struct kiln_build *build, struct kiln_steps *steps)
{
    if (build->request->action == KILN_ACTION_COMPILE)
        kiln_steps_read(steps, build, KILN_READ_MODULE);
    else
        kiln_steps_direct(steps, build);
}

/* Returns whether the front end refused the source, or the prelude spoilt its module. */
static bool start(struct route *route)
{
    struct kiln_build *build = route->build;
    bool only_compiles = build->request->action == KILN_ACTION_COMPILE;
    struct kiln_steps steps = {.approve = only_compiles ? NULL : approve, .context = route};
    kiln_route_first_steps(build, &steps);
    kiln_text_finish(&build->result->log);
    kiln_module_finish(&route->module);
    if (run(route, &steps) && only_compiles)
        take_module(route, kiln_text_span(&build->result->binary));
    return (route->end == KILN_JOB_FAILED || route->module.lines.count) && !route->has_module && is_from_source(build);
}

/* Whether the source declares some media operations itself. The prelude then leaves those out. */
static bool find_own_media_ops(struct kiln_build *build)
{
    struct kiln_steps steps = {0};
    struct kiln_job_result job;
    build->has_media_ops = false;
    kiln_steps_read(&steps, build, KILN_READ_NAMES);
    kiln_steps_run(&steps, build, &job);
    build->has_media_ops = true;
    struct kiln_span name;
    for (const char *names = kiln_text_string(&job.log); kiln_next_item(&names, "\n", &name);)
        if (kiln_is_media_op(name))
            kiln_strings_add_span(&build->own_media_ops, name);
    kiln_job_result_finish(&job);
    return build->own_media_ops.count;
}

static bool find_later_extension(struct kiln_build *build)
{
    struct kiln_steps steps = {0};
    struct kiln_job_result job;
    kiln_steps_read(&steps, build, KILN_READ_PREPROCESSED);
    kiln_steps_run(&steps, build, &job);
    build->enables_later_extension =
        kiln_enables_later_extension(kiln_text_string(&job.outputs[KILN_OUTPUT_RESULT]), build->options.code.language);
    kiln_job_result_finish(&job);
    return build->enables_later_extension;
}

/* Declaring the media operations would take a tenth of a small build, so only a source that needs them gets them. */
static void run_front_end(struct route *route)
{
    struct kiln_build *build = route->build;
    bool refused = start(route);
    if (refused && kiln_strings_contain(&build->options.front_end, "-Werror") && find_later_extension(build))
        refused = start(route);
    if (refused && !build->has_media_ops && kiln_lacks_media_ops(build->toolchain.clang)) {
        build->has_media_ops = true;
        refused = start(route) && (!find_own_media_ops(build) || start(route));
    }
    /* The marks do not work in the arguments of a macro. Without them, no error can name one either. */
    if (refused && build->has_marks) {
        build->has_marks = false;
        build->unaccounted = "the program may ask whether a file exists";
        start(route);
    }
}

static void complete_bodies(struct route *route)
{
    struct kiln_module full;
    bool has_more = false;
    if (read_again(route->build, KILN_READ_WITHOUT_INLINE, &full))
        for (const struct kiln_global *global = full.globals; global < full.globals + full.global_count; global++)
            has_more |= kiln_is_shared_definition(&full, global) &&
                        !kiln_is_shared_definition(&route->module,
                                                   kiln_module_find(&route->module, kiln_span_of(global->name)));
    kiln_module_finish(has_more ? &route->module : &full);
    if (has_more) {
        route->module = full;
        route->build->unaccounted = route->build->unaccounted ? route->build->unaccounted : kiln_cache_obstacle(&full);
    }
}

/* The module has no lines unless it was built with -g, so the source is read again to say where the trouble is. */
static void complain(struct route *route)
{
    struct kiln_build *build = route->build;
    struct kiln_module located = {0};
    struct kiln_text complaint = {0};
    if (is_from_source(build) && read_again(build, KILN_READ_WITH_LINES, &located)) {
        if (build->request->action == KILN_ACTION_COMPILE)
            kiln_printf_check(&located, &complaint);
        else
            kiln_repair_program(&located, &build->toolchain, build->target.target, &build->options.code, &complaint);
    }
    add_to_log(&build->result->log, complaint.size ? &complaint : &route->complaint);
    build->result->status = KILN_BUILD_FAILED;
    kiln_text_finish(&complaint);
    kiln_module_finish(&located);
}

static void add_encoding(struct kiln_steps *steps, const struct kiln_module *module, enum kiln_output output,
                         struct kiln_text *out_text)
{
    kiln_module_write(module, out_text);
    kiln_steps_encode(steps, kiln_text_span(out_text), output);
    steps->failed |= out_text->failed;
}

/* Takes the optimised module from the result's binary. */
static void repair_and_resume(struct route *route)
{
    struct kiln_build *build = route->build;
    struct kiln_text module = {0};
    kiln_late_repair(kiln_late_build_of(build), kiln_text_span(&build->result->binary), &module);
    struct kiln_steps steps = {.failed = module.failed || build->result->binary.failed};
    kiln_steps_resume(&steps, build, kiln_text_span(&module));
    run(route, &steps);
    kiln_text_finish(&module);
}

static void generate(struct route *route)
{
    struct kiln_build *build = route->build;
    struct kiln_steps steps = {.failed = route->builtins.failed}, aside = {0};
    struct kiln_text program = {0}, builtins = {0};
    add_encoding(&steps, &route->module, KILN_OUTPUT_PROGRAM, &program);
    if (route->builtins.count && kiln_mangles_differently(&build->toolchain)) {
        struct kiln_module module;
        kiln_steps_builtins(&aside, build, &route->builtins, KILN_OUTPUT_RESULT);
        steps.failed |= !read_aside(build, &aside, &module);
        kiln_repair_unit(&module, &build->toolchain);
        add_encoding(&steps, &module, KILN_OUTPUT_BUILTINS, &builtins);
        kiln_module_finish(&module);
    } else if (route->builtins.count) {
        kiln_steps_builtins(&steps, build, &route->builtins, KILN_OUTPUT_BUILTINS);
    }
    if (route->needs_late_repairs)
        kiln_steps_optimise(&steps, build);
    else
        kiln_steps_generate(&steps, build);
    if (run(route, &steps) && route->needs_late_repairs)
        repair_and_resume(route);
    kiln_text_finish(&program);
    kiln_text_finish(&builtins);
}

static void make_object(struct route *route)
{
    struct kiln_build *build = route->build;
    struct kiln_module *module = &route->module, strict = {0};
    struct kiln_unit unit = {.code = build->options.code};
    for (size_t i = 0; i < module->global_count; i++)
        unit.has_kernels |= module->globals[i].is_kernel && module->globals[i].is_defined;
    kiln_allow_partial_groups(module, &unit.code);
    kiln_respell_constructors(module);
    if (!(unit.code.flags & KILN_CODE_CXX) && read_again(build, KILN_READ_STRICT_INLINE, &strict))
        kiln_repair_inline(module, &strict);
    kiln_module_finish(&strict);
    kiln_repair_unit(module, &build->toolchain);
    if (build->result->status != KILN_BUILD_OK)
        return;

    struct kiln_steps steps = {0};
    struct kiln_text text = {0}, object = {0};
    add_encoding(&steps, module, KILN_OUTPUT_RESULT, &text);
    if (run(route, &steps)) {
        unit.bitcode = kiln_text_span(&build->result->binary);
        kiln_linkable_write(&(struct kiln_linkable){KILN_BINARY_OBJECT, build->target, &unit, 1}, &object);
        move_text(&build->result->binary, &object);
    }
    kiln_text_finish(&text);
}

static void finish_module(struct route *route)
{
    struct kiln_build *build = route->build;
    bool only_compiles = build->request->action == KILN_ACTION_COMPILE;
    if (may_lack_bodies(route))
        complete_bodies(route);
    if (build->result->status != KILN_BUILD_OK)
        return;
    if (only_compiles)
        kiln_printf_check(&route->module, &route->complaint);
    else if (!route->is_repaired)
        repair_program(route);

    if (route->complaint.size)
        complain(route);
    else if (only_compiles)
        make_object(route);
    else
        generate(route);
}

/*
 * The back end's errors have no lines in a repaired module, and a first reading may stop at the first of them. False if
 * it has none, so that it was the linker that failed.
 */
static bool diagnose(struct kiln_build *build)
{
    struct kiln_steps steps = {0};
    struct kiln_job_result job;
    kiln_steps_diagnose(&steps, build);
    kiln_steps_run(&steps, build, &job);
    bool has_errors = job.end == KILN_JOB_FAILED;
    if (has_errors) {
        kiln_text_finish(&build->result->log);
        add_to_log(&build->result->log, &job.log);
    }
    kiln_job_result_finish(&job);
    return has_errors;
}

/* Returns whether the back end may have refused the program. */
static bool follow(struct kiln_build *build)
{
    struct route route = {.build = build};
    uint32_t level = build->options.code.level;
    run_front_end(&route);
    if (build->result->status == KILN_BUILD_OK && route.has_module && !goes_direct(&route)) {
        build->result->is_repaired = true;
        finish_module(&route);
    }
    bool is_refused = route.end == KILN_JOB_FAILED && route.has_module && (!route.can_be_diagnosed || diagnose(build));
    build->options.code.level = level;
    kiln_module_finish(&route.module);
    kiln_strings_finish(&route.builtins);
    kiln_text_finish(&route.complaint);
    return is_refused;
}

void kiln_route_follow(struct kiln_build *build)
{
    if (follow(build) && !build->is_second_try) {
        build->is_second_try = true;
        follow(build);
    }
}
