/*
 * One build, from request to result. Most programs take one step of clang and one of lld, as the driver would run them.
 * Those that the driver gets wrong (printf, a plain `inline` function that stays a call, a kernel that calls a kernel,
 * a built-in that the libraries name differently) go the way of clCompileProgram and clLinkProgram, on which Kiln can
 * mend the module in between.
 */
#include "compiler/compiler.h"

#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "compiler/bitcode.h"
#include "compiler/cache/cached_build.h"
#include "compiler/cache/includes.h"
#include "compiler/recipe.h"
#include "os/file.h"

struct build {
    enum kiln_build_action action;
    bool wants_assembly;
    unsigned jobs;
    uint64_t spent; /* nanoseconds of the time limit */
    struct kiln_options options;
    struct kiln_recipe recipe;
    struct kiln_linkable inputs;
    struct kiln_strings read; /* what the source included, embedded headers and clang's own too */
    struct kiln_build_result *result;
};

static bool fail(struct build *build, enum kiln_build_status status, const char *cause)
{
    build->result->status = status;
    kiln_text_printf(&build->result->log, "error: %s\n", cause);
    return false;
}

static void move_text(struct kiln_text *to, struct kiln_text *from)
{
    kiln_text_finish(to);
    *to = *from;
    *from = (struct kiln_text){0};
}

/* The user never named that folder. */
static void add_to_log(struct kiln_text *log, const char *printed)
{
    static const char folder[] = KILN_PROGRAM_FOLDER "/";
    for (const char *found; (found = strstr(printed, folder)); printed = found + strlen(folder))
        kiln_text_append(log, printed, (size_t)(found - printed));
    kiln_text_add(log, printed);
}

static void note_includes(struct build *build, const char *rule)
{
    struct kiln_strings files = {0};
    kiln_includes_parse(rule, &files);
    kiln_strings_finish(&build->read);
    kiln_strings_finish(&build->result->includes);
    for (size_t i = 0; i < files.count; i++) {
        enum kiln_file_origin origin = kiln_recipe_origin_of(&build->recipe, files.items[i]);
        if (origin != KILN_FROM_BUILD)
            kiln_strings_add(&build->read, files.items[i]);
        if (origin == KILN_FROM_USER)
            kiln_strings_add(&build->result->includes, files.items[i]);
    }
    build->result->includes.failed |= files.failed || build->read.failed;
    kiln_strings_finish(&files);
}

static enum kiln_build_status status_of(const struct kiln_job_result *job)
{
    const char *log = kiln_text_string(&job->log);
    if (job->end == KILN_JOB_SUCCEEDED)
        return KILN_BUILD_OK;
    if (job->end == KILN_JOB_OUT_OF_MEMORY)
        return KILN_BUILD_OUT_OF_MEMORY;
    /* Only clang can judge the options that are passed on to it, and it does so before it reads any source. */
    if (kiln_starts_with(log, "error: unknown argument") || kiln_starts_with(log, "error: invalid value") ||
        kiln_starts_with(log, "clang (LLVM option parsing)"))
        return KILN_BUILD_BAD_OPTIONS;
    return KILN_BUILD_FAILED;
}

/* Runs the plan and finishes it. Its product becomes the result's binary. */
static bool run(struct build *build, struct kiln_plan *plan)
{
    struct kiln_build_result *result = build->result;
    struct kiln_job_result job;
    kiln_plan_run(plan, &build->recipe, build->jobs, build->spent, &job);
    kiln_plan_finish(plan);
    build->spent += job.took;

    result->status = status_of(&job);
    add_to_log(&result->log, kiln_text_string(&job.log));
    if (job.outputs[KILN_OUTPUT_INCLUDES].size)
        note_includes(build, job.outputs[KILN_OUTPUT_INCLUDES].data);
    struct kiln_text *assembly = &job.outputs[KILN_OUTPUT_ASSEMBLY];
    move_text(&result->binary, assembly->size ? assembly : &job.outputs[KILN_OUTPUT_RESULT]);
    kiln_job_result_finish(&job);
    if (result->status == KILN_BUILD_OK && !result->binary.size)
        return fail(build, KILN_BUILD_FAILED, "the compiler ended without writing anything");
    return result->status == KILN_BUILD_OK;
}

static bool mentions_anywhere(const struct build *build, const char *word)
{
    bool found = kiln_recipe_mentions(&build->recipe, word);
    for (size_t i = 0; !found && i < build->result->includes.count; i++) {
        struct kiln_text text;
        kiln_recipe_read_header(&build->recipe, build->result->includes.items[i], &text, &(struct kiln_file_info){0});
        found = kiln_span_mentions(kiln_text_span(&text), word);
        kiln_text_finish(&text);
    }
    return found;
}

/*
 * Leaves the text of the source's module as the result's binary. Only under GNU's rules does clang give a body to a
 * plain `inline` function that is also `noinline`, so a source that may have one is read under those as well.
 */
static bool translate(struct build *build, struct kiln_strings *inline_only)
{
    struct kiln_build_result *result = build->result;
    struct kiln_plan plan = {0};
    kiln_plan_translate(&plan, &build->recipe, false);
    if (!run(build, &plan) || !mentions_anywhere(build, "noinline"))
        return result->status == KILN_BUILD_OK;

    struct kiln_text module = {0};
    move_text(&module, &result->binary);
    kiln_text_finish(&result->log);
    kiln_plan_translate(&plan, &build->recipe, true);
    if (run(build, &plan) && !kiln_ir_lacks_inline_bodies(module.data, result->binary.data, inline_only))
        move_text(&result->binary, &module);
    kiln_text_finish(&module);
    return result->status == KILN_BUILD_OK;
}

/* Leaves the unit's bitcode as the result's binary. */
static bool compile_unit(struct build *build, struct kiln_unit *out_unit)
{
    const struct kiln_toolchain *toolchain = &build->recipe.toolchain;
    struct kiln_ir_mending mending = {.older_mangling =
                                          toolchain->clang->major >= KILN_FIRST_LLVM_WITH_NEW_MANGLING &&
                                          toolchain->libs->llvm_major < KILN_FIRST_LLVM_WITH_NEW_MANGLING};
    if (!translate(build, &mending.inline_only))
        return false;

    struct kiln_text module = {0};
    *out_unit = (struct kiln_unit){.code = build->recipe.code};
    out_unit->facts = kiln_ir_mend(build->result->binary.data, &mending, &module);
    kiln_strings_finish(&mending.inline_only);
    struct kiln_plan plan = {0};
    kiln_plan_encode(&plan, &build->recipe, kiln_text_span(&module));
    plan.failed |= module.failed;
    bool encoded = run(build, &plan);
    out_unit->bitcode = kiln_text_span(&build->result->binary);
    kiln_text_finish(&module);
    return encoded;
}

static void compile_object(struct build *build)
{
    struct kiln_unit unit;
    if (!compile_unit(build, &unit))
        return;
    struct kiln_text object = {0};
    kiln_linkable_write(&(struct kiln_linkable){KILN_BINARY_OBJECT, build->recipe.target, &unit, 1}, &object);
    move_text(&build->result->binary, &object);
}

static void compile_and_link(struct build *build)
{
    kiln_text_finish(&build->result->log);
    struct kiln_unit unit;
    if (!compile_unit(build, &unit))
        return;
    struct kiln_plan plan = {0};
    kiln_plan_link(&plan, &build->recipe, &(struct kiln_linkable){.units = &unit, .unit_count = 1},
                   build->wants_assembly);
    run(build, &plan);
}

static bool another_way_may_help(const struct kiln_build_result *result)
{
    static const char *const symptoms[] = {"error: undefined symbol", "error: undefined hidden symbol",
                                           "error: undefined protected symbol", "nsupported calling convention",
                                           "__kiln_printf"};
    for (size_t i = 0; i < KILN_COUNT(symptoms); i++) {
        if (result->status == KILN_BUILD_FAILED && strstr(kiln_text_string(&result->log), symptoms[i]))
            return true;
    }
    return false;
}

/* The plan that the cache knows a build by. For all but a compiled object it is also the first to run. */
static void make_plan(const struct build *build, struct kiln_plan *plan)
{
    if (build->action == KILN_ACTION_LINK)
        kiln_plan_link(plan, &build->recipe, &build->inputs, build->wants_assembly);
    else
        kiln_plan_build(plan, &build->recipe, build->wants_assembly);
}

static void produce(struct build *build, struct kiln_plan *plan)
{
    if (build->action == KILN_ACTION_COMPILE) {
        compile_object(build);
        return;
    }
    run(build, plan);
    if (build->action != KILN_ACTION_LINK && another_way_may_help(build->result))
        compile_and_link(build);
}

static bool ran_out_of_memory(const struct kiln_build_result *result)
{
    return result->status == KILN_BUILD_OUT_OF_MEMORY || result->binary.failed || result->log.failed ||
           result->includes.failed;
}

static void recall_or_produce(struct build *build)
{
    struct kiln_build_result *result = build->result;
    const struct kiln_recipe *recipe = &build->recipe;
    struct kiln_plan plan = {0};
    make_plan(build, &plan);
    struct kiln_cached_build cached = kiln_cached_build_begin(build->action, recipe, &plan);
    result->from_cache = kiln_cached_build_recall(&cached, result);

    const char *way = recipe->toolchain.uses_worker ? "building in the worker" : "building by running clang";
    kiln_log(KILN_LOG_COMPILER, "%s: %s, with %s and %s", kiln_target_id_name(recipe->target).text,
             result->from_cache ? "cache hit" : way, recipe->toolchain.clang->path, recipe->toolchain.libs->folder);
    if (!result->from_cache) {
        produce(build, &plan);
        if (result->status == KILN_BUILD_OK && !ran_out_of_memory(result))
            kiln_cached_build_keep(&cached, &build->read, result);
    }
    kiln_plan_finish(&plan);
}

static void save_temp(const struct build *build, const char *suffix, struct kiln_span content)
{
    char *path = kiln_recipe_temp_name(&build->recipe, suffix);
    int error = path ? kiln_file_write(path, content.data, content.size) : 0;
    if (error)
        kiln_text_printf(&build->result->log, "note: -save-temps cannot write %s: %s\n", path, strerror(error));
    free(path);
}

/* The stages are made again on the side, so that the build itself neither changes nor fails for them. */
static void save_temps(const struct build *build)
{
    struct kiln_build_result stage = {0};
    struct build aside = *build;
    aside.wants_assembly = true;
    aside.read = (struct kiln_strings){0};
    aside.result = &stage;

    struct kiln_plan plan = {0};
    if (build->action != KILN_ACTION_LINK) {
        save_temp(build, "cl", build->recipe.source);
        kiln_plan_preprocess(&plan, &build->recipe);
        if (run(&aside, &plan))
            save_temp(build, "i", kiln_text_span(&stage.binary));
    }
    if (build->result->status == KILN_BUILD_OK && build->action != KILN_ACTION_COMPILE && !build->wants_assembly) {
        save_temp(build, "so", kiln_text_span(&build->result->binary));
        make_plan(&aside, &plan);
        produce(&aside, &plan);
        if (stage.status == KILN_BUILD_OK)
            save_temp(build, "s", kiln_text_span(&stage.binary));
    }
    kiln_strings_finish(&aside.read);
    kiln_build_result_finish(&stage);
}

static bool take_inputs(struct build *build, const struct kiln_build_request *request,
                        struct kiln_toolchain_needs *needs)
{
    struct kiln_reason reason;
    struct kiln_unit whole;
    if (!kiln_linkable_gather(request->inputs, request->input_count, build->recipe.target, &build->inputs, &reason) ||
        !kiln_linkable_summarise(&build->inputs, &whole, &reason))
        return fail(build, KILN_BUILD_FAILED, reason.text);
    build->recipe.code = whole.code;
    build->recipe.target = build->inputs.target;
    for (size_t i = 0; i < build->inputs.unit_count; i++)
        needs->bitcode_major = KILN_MAX(needs->bitcode_major, kiln_bitcode_producer(build->inputs.units[i].bitcode));
    return true;
}

static void carry_out(struct build *build, const struct kiln_build_request *request)
{
    struct kiln_build_result *result = build->result;
    struct kiln_recipe *recipe = &build->recipe;
    result->status = kiln_options_parse(request->action, request->options, &build->options, &result->log);
    if (result->status == KILN_BUILD_OK)
        result->status = kiln_recipe_init(recipe, request, &build->options, &result->log);
    if (result->status != KILN_BUILD_OK)
        return;

    struct kiln_toolchain_needs needs = {0};
    if (request->action == KILN_ACTION_LINK && !take_inputs(build, request, &needs))
        return;
    result->uniform_groups = (recipe->code.flags | build->options.code.flags) & KILN_CODE_UNIFORM_GROUPS;
    if (build->options.create_library) {
        result->type = KILN_BINARY_LIBRARY;
        kiln_linkable_write(&build->inputs, &result->binary);
        return;
    }

    needs.object_version = recipe->code.object_version;
    struct kiln_text why_not = {0};
    if (kiln_toolchain_choose_for(recipe->target.target, needs, &recipe->toolchain, &why_not)) {
        result->type = request->action == KILN_ACTION_COMPILE ? KILN_BINARY_OBJECT : KILN_BINARY_EXECUTABLE;
        recall_or_produce(build);
        if (build->options.temps_prefix)
            save_temps(build);
    } else {
        kiln_text_printf(&result->log, "error: no toolchain here can build this for %s.\n%s",
                         recipe->target.target->name, kiln_text_string(&why_not));
        /* A device that says it has a compiler must not then give CL_COMPILER_NOT_AVAILABLE. */
        result->status =
            kiln_compiler_available(recipe->target.target, &why_not) ? KILN_BUILD_FAILED : KILN_BUILD_NO_COMPILER;
    }
    kiln_text_finish(&why_not);
}

void kiln_build(const struct kiln_build_request *request, unsigned jobs, struct kiln_build_result *out_result)
{
    *out_result = (struct kiln_build_result){0};
    struct build build = {.action = request->action,
                          .wants_assembly = request->action == KILN_ACTION_ASSEMBLY,
                          .jobs = jobs,
                          .result = out_result};
    carry_out(&build, request);

    if (ran_out_of_memory(out_result))
        fail(&build, KILN_BUILD_OUT_OF_MEMORY, "out of memory");
    if (out_result->status != KILN_BUILD_OK)
        kiln_text_finish(&out_result->binary);

    kiln_strings_finish(&build.read);
    free(build.inputs.units);
    kiln_recipe_finish(&build.recipe);
    kiln_options_finish(&build.options);
}

void kiln_build_check_options(const char *options, struct kiln_build_result *out_result)
{
    *out_result = (struct kiln_build_result){0};
    struct kiln_options parsed;
    out_result->status = kiln_options_parse(KILN_ACTION_BUILD, options, &parsed, &out_result->log);
    out_result->uniform_groups = parsed.code.flags & KILN_CODE_UNIFORM_GROUPS;
    kiln_options_finish(&parsed);
}

void kiln_build_result_finish(struct kiln_build_result *result)
{
    kiln_text_finish(&result->log);
    kiln_text_finish(&result->binary);
    kiln_strings_finish(&result->includes);
}
