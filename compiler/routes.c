#include "compiler/routes.h"

#include "compiler/cache/cached_build.h"
#include "compiler/clues.h"
#include "compiler/generate.h"
#include "compiler/parts/parts.h"
#include "compiler/rereading.h"
#include "compiler/twins.h"
#include "compiler/workarounds/printf.h"
#include "compiler/workarounds/workarounds.h"

/* The worker's release, and a module that it builds in about a tenth of a second. See may_pause(). */
enum { PAUSING_RELEASE = 19, MOST_LINES_TO_PAUSE = 4000 };

struct route {
    struct kiln_build *build;
    struct kiln_module module;
    struct kiln_text complaint;   /* why it cannot be built */
    struct kiln_repaired program; /* its text is written only when it is needed */
    struct kiln_division division;
    struct kiln_text optimised; /* with its late repairs, if one of them stopped the direct route */
    bool has_module, is_repaired, may_have_twin;
    bool goes_direct;      /* if it may have a twin, only once that is settled */
    bool can_be_diagnosed; /* see kiln_diagnose() */
    enum kiln_job_end end; /* of the last run() */
};

static bool run(struct route *route, struct kiln_steps *steps)
{
    route->end = kiln_run_for_result(route->build, steps);
    return route->end == KILN_JOB_SUCCEEDED;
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

static struct kiln_text *text_of(struct route *route)
{
    if (!route->program.module.size)
        kiln_module_write(&route->module, &route->program.module);
    return &route->program.module;
}

/* Whether the steps after the front end make a code object, and Kiln knows all that they will do. */
static bool can_be_rearranged(const struct route *route)
{
    const struct kiln_build *build = route->build;
    return !build->wants_assembly && !build->options.has_raw_arguments && !kiln_module_has_directives(&route->module);
}

/* Without the optimiser, the parts' copies of a function would not be made their own. */
static bool may_be_divided(const struct route *route)
{
    const struct kiln_build *build = route->build;
    return !build->options.stays_whole && build->options.code.level != '0' && !build->is_second_try &&
           kiln_module_is_divisible(&route->module) && can_be_rearranged(route);
}

/* The gaps may be what left the first try no room. */
static unsigned wanted_clues(const struct kiln_build *build)
{
    return build->request->clues & ~(build->is_second_try ? KILN_CLUES_OF_GAPS : 0U);
}

static void repair_program(struct route *route)
{
    struct kiln_build *build = route->build;
    struct kiln_repaired *program = &route->program;
    bool divides = may_be_divided(route);
    route->may_have_twin = kiln_may_have_twin(build, &route->module) && can_be_rearranged(route);
    kiln_choose_builtins(&route->module, build->toolchain.libs, &program->builtins);
    kiln_repair_program(&route->module, &build->toolchain, build->target.target, &build->options.code,
                        &route->complaint);
    kiln_leave_clues(&route->module, wanted_clues(build), build->options.code.language);
    kiln_suit_options_to_waves(&route->module, build->toolchain.clang, &build->options);
    program->needs_late_repairs =
        program->builtins.count || kiln_late_repairs_needed(kiln_late_build_of(build), &route->module);
    if (divides)
        kiln_divide(text_of(route), &route->division);
    route->is_repaired = true;
}

static bool is_divided(const struct route *route)
{
    return route->division.count || route->division.failed;
}

/*
 * Late repairs mostly find nothing in a small program, so the worker pauses after the optimiser and then goes on. For
 * the same bytes, clang by itself must optimise twice. Line tables must not change the route, so only bodies count.
 */
static bool may_pause(const struct route *route)
{
    const struct kiln_module *module = &route->module;
    size_t lines = 0;
    for (size_t i = 0; i < module->global_count; i++)
        lines += module->globals[i].end - module->globals[i].line;
    return route->build->toolchain.clang->major == PAUSING_RELEASE && lines <= MOST_LINES_TO_PAUSE;
}

static bool can_go_direct(const struct route *route)
{
    const struct kiln_repaired *program = &route->program;
    return route->is_repaired && !route->module.is_changed && !route->module.lines.failed && !is_divided(route) &&
           !program->builtins.count && !program->builtins.failed && !route->complaint.size &&
           (!program->needs_late_repairs || may_pause(route));
}

static bool make_late_repairs(struct route *route, struct kiln_span optimised)
{
    struct kiln_text text = {0};
    kiln_late_repair(kiln_late_build_of(route->build), optimised, &text);
    bool is_changed = text.failed || !kiln_spans_equal(kiln_text_span(&text), optimised);
    if (is_changed) {
        struct kiln_module module;
        kiln_module_read(&module, kiln_text_span(&text));
        kiln_repair_unit(&module, &route->build->toolchain);
        kiln_module_write(&module, &route->optimised);
        route->optimised.failed |= text.failed;
        kiln_module_finish(&module);
    }
    kiln_text_finish(&text);
    return is_changed;
}

static enum kiln_job_verdict stay_direct(void *context, enum kiln_job_stage stage, struct kiln_span module)
{
    struct route *route = context;
    if (stage == KILN_STAGE_FRONT_END)
        return route->program.needs_late_repairs ? KILN_VERDICT_SHOW_NEXT : KILN_VERDICT_GO_ON;
    return make_late_repairs(route, module) ? KILN_VERDICT_STOP : KILN_VERDICT_GO_ON;
}

static enum kiln_job_verdict choose_route(void *context, enum kiln_job_stage stage, struct kiln_span module)
{
    struct route *route = context;
    if (stage == KILN_STAGE_FRONT_END) {
        take_module(route, module);
        if (route->has_module && !may_lack_bodies(route))
            repair_program(route);
        route->goes_direct = can_go_direct(route);
    }
    return route->goes_direct && !route->may_have_twin ? stay_direct(route, stage, module) : KILN_VERDICT_STOP;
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
    struct kiln_steps steps = {.review = only_compiles ? NULL : choose_route, .context = route};
    kiln_route_first_steps(build, &steps);
    kiln_text_finish(&build->result->log);
    kiln_module_finish(&route->module);
    if (run(route, &steps) && only_compiles)
        take_module(route, kiln_text_span(&build->result->binary));
    return (route->end == KILN_JOB_FAILED || route->module.lines.count) && !route->has_module && is_from_source(build);
}

/* Declaring the media operations would take a tenth of a small build, so only a source that needs them gets them. */
static void run_front_end(struct route *route)
{
    struct kiln_build *build = route->build;
    bool refused = start(route);
    if (refused && kiln_strings_contain(&build->options.front_end, "-Werror") && kiln_find_later_extension(build))
        refused = start(route);
    if (refused && !build->has_media_ops && kiln_lacks_media_ops(build->toolchain.clang)) {
        build->has_media_ops = true;
        refused = start(route) && (!kiln_find_own_media_ops(build) || start(route));
    }
    /* The marks do not work in the arguments of a macro. Without them, no error can name one either. */
    if (refused && build->has_marks) {
        build->has_marks = false;
        build->unaccounted = "the program may ask whether a file exists";
        start(route);
    }
}

/* A twin's code, or else the parts', or else the whole program's. */
static void make_code(struct route *route)
{
    struct kiln_build *build = route->build;
    text_of(route);
    if (route->may_have_twin && kiln_take_from_twin(build, &route->program))
        return;
    if (is_divided(route)) {
        route->end = kiln_parts_build(build, &route->division);
        if (route->end != KILN_JOB_FAILED)
            return;
    }
    if (route->goes_direct) {
        struct kiln_steps steps = {.review = stay_direct, .context = route};
        kiln_steps_direct(&steps, build);
        kiln_text_finish(&build->result->log);
        run(route, &steps);
    } else {
        route->end = kiln_generate(build, &route->program);
    }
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
    if (!(unit.code.flags & KILN_CODE_CXX) && kiln_read_again(build, KILN_READ_STRICT_INLINE, &strict))
        kiln_repair_inline(module, &strict);
    kiln_module_finish(&strict);
    kiln_repair_unit(module, &build->toolchain);
    if (build->result->status != KILN_BUILD_OK)
        return;

    struct kiln_steps steps = {0};
    struct kiln_text object = {0};
    kiln_steps_encode(&steps, text_of(route), KILN_OUTPUT_RESULT);
    if (run(route, &steps)) {
        unit.bitcode = kiln_text_span(&build->result->binary);
        kiln_linkable_write(&(struct kiln_linkable){KILN_BINARY_OBJECT, build->target, &unit, 1}, &object);
        kiln_build_set_binary(build, &object);
    }
}

static void finish_module(struct route *route)
{
    struct kiln_build *build = route->build;
    bool only_compiles = build->request->action == KILN_ACTION_COMPILE;
    if (may_lack_bodies(route))
        kiln_complete_bodies(build, &route->module);
    if (build->result->status != KILN_BUILD_OK)
        return;
    if (only_compiles)
        kiln_printf_check(&route->module, &route->complaint);
    else if (!route->is_repaired)
        repair_program(route);

    if (route->complaint.size)
        kiln_complain(build, &route->complaint);
    else if (only_compiles)
        make_object(route);
    else
        make_code(route);
}

enum outcome { FINAL, BACK_END_MAY_REFUSE, SOURCE_HAS_NO_ERRORS };

static enum outcome judge(const struct route *route)
{
    struct kiln_build *build = route->build;
    if (route->end != KILN_JOB_FAILED || !route->has_module)
        return FINAL;
    bool is_refused = !route->can_be_diagnosed || wanted_clues(build) & KILN_CLUES_OF_GAPS || kiln_diagnose(build);
    return is_refused ? BACK_END_MAY_REFUSE : SOURCE_HAS_NO_ERRORS;
}

static enum outcome follow(struct kiln_build *build)
{
    struct route route = {.build = build};
    uint32_t level = build->options.code.level;
    run_front_end(&route);
    if (build->result->status == KILN_BUILD_OK && route.has_module && (!route.goes_direct || route.may_have_twin)) {
        build->result->is_repaired = !route.goes_direct;
        finish_module(&route);
    }
    if (build->result->status == KILN_BUILD_OK && (route.optimised.size || route.optimised.failed)) {
        build->result->is_repaired = true;
        route.end = kiln_resume(build, &route.optimised);
    }
    enum outcome outcome = judge(&route);
    build->options.code.level = level;
    kiln_module_finish(&route.module);
    kiln_division_finish(&route.division);
    kiln_repaired_finish(&route.program);
    kiln_text_finish(&route.optimised);
    kiln_text_finish(&route.complaint);
    return outcome;
}

void kiln_route_follow(struct kiln_build *build)
{
    enum outcome outcome = follow(build);
    /* A repaired module has lost the pragmas that silence the optimiser's warnings. */
    if (outcome == SOURCE_HAS_NO_ERRORS && kiln_strings_contain(&build->options.back_end, "-Werror")) {
        kiln_strings_add(&build->options.back_end, "-w");
        outcome = follow(build);
    }
    if (outcome == BACK_END_MAY_REFUSE && !build->is_second_try) {
        build->is_second_try = true;
        follow(build);
    }
    kiln_twins_serve(build);
}
