/* One build, from request to result: read the options, choose a toolchain, ask the cache, and follow a route. */
#include "compiler/compiler.h"

#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/settings.h"
#include "compiler/batch.h"
#include "compiler/bitcode.h"
#include "compiler/cache/cached_build.h"
#include "compiler/options/driver.h"
#include "compiler/prebuilt/prebuilt.h"
#include "compiler/routes.h"
#include "compiler/run.h"

static bool fail(struct kiln_build *build, enum kiln_build_status status, const char *cause)
{
    build->result->status = status;
    kiln_text_printf(&build->result->log, "error: %s\n", cause);
    return false;
}

static bool ran_out_of_memory(const struct kiln_build_result *result)
{
    return result->status == KILN_BUILD_OUT_OF_MEMORY || result->binary.failed || result->log.failed ||
           result->includes.failed;
}

/* What the driver does not take, or all of it where there is no driver, is left for the front end to judge. */
static void ask_driver(struct kiln_build *build)
{
    struct kiln_options *options = &build->options;
    struct kiln_job_result job = {.end = KILN_JOB_NOT_STARTED};
    if (!build->toolchain.clang->is_only_worker) {
        struct kiln_steps steps = {0};
        kiln_steps_ask_driver(&steps, build);
        kiln_steps_run(&steps, build, &job);
    }
    if (job.end != KILN_JOB_SUCCEEDED || !kiln_driver_compare(options, kiln_text_string(&job.log)))
        kiln_strings_extend(&options->for_clang, &options->for_driver);
    kiln_job_result_finish(&job);
}

/* Only clang can judge the options that are passed on to it. They are to blame if an empty program fails with them. */
static void blame_arguments(struct kiln_build *build)
{
    struct kiln_steps steps = {0};
    struct kiln_job_result job;
    kiln_steps_try_arguments(&steps, build);
    kiln_steps_run(&steps, build, &job);
    if (job.end == KILN_JOB_FAILED)
        build->result->status = KILN_BUILD_BAD_OPTIONS;
    kiln_job_result_finish(&job);
}

static void recall_or_produce(struct kiln_build *build)
{
    struct kiln_build_result *result = build->result;
    const struct kiln_toolchain *toolchain = &build->toolchain;
    struct kiln_steps steps = {0};
    kiln_route_first_steps(build, &steps);
    struct kiln_cached_build cached = kiln_cached_build_begin(build, &steps);
    kiln_steps_finish(&steps);
    result->from_cache = kiln_cached_build_recall(&cached);

    const char *way = toolchain->uses_worker ? "building in the worker" : "building by running clang";
    kiln_log(KILN_LOG_COMPILER, "%s: %s, with %s and %s", kiln_target_id_name(build->target).text,
             result->from_cache ? "cache hit" : way, toolchain->clang->path, toolchain->libs->folder);
    if (result->from_cache)
        return;
    kiln_route_follow(build);
    if (result->status == KILN_BUILD_OK && !result->binary.size)
        fail(build, KILN_BUILD_FAILED, "the compiler ended without writing anything");
    if (result->status == KILN_BUILD_OK && !ran_out_of_memory(result))
        kiln_cached_build_keep(&cached);
    else if (result->status == KILN_BUILD_FAILED && build->options.has_raw_arguments)
        blame_arguments(build);
}

/* PREFIX_DIGEST_TARGET.SUFFIX: the programs and GPUs of one application do not overwrite each other's files. */
static void save_temp(const struct kiln_build *build, const char *suffix, const struct kiln_text *content)
{
    const char *prefix = *build->options.temps_prefix ? build->options.temps_prefix : "_temp";
    struct kiln_digest_text digest = kiln_digest_text(kiln_digest_of(kiln_text_span(&build->source)));
    char *path = kiln_format("%s_%.8s_%s.%s", prefix, digest.text, build->target.target->name, suffix);
    int error = path ? kiln_file_write(path, kiln_text_string(content), content->size) : 0;
    if (error)
        kiln_text_printf(&build->result->log, "note: -save-temps cannot write %s: %s\n", path, strerror(error));
    free(path);
}

/* The stages are made again on the side, so that the build itself neither changes nor fails for them. */
static void save_temps(struct kiln_build *build)
{
    struct kiln_build_result *result = build->result, stage = {0};
    if (build->request->action != KILN_ACTION_LINK) {
        struct kiln_steps steps = {0};
        struct kiln_job_result job;
        save_temp(build, "cl", &build->source);
        kiln_steps_read(&steps, build, KILN_READ_PREPROCESSED);
        kiln_steps_run(&steps, build, &job);
        if (job.end == KILN_JOB_SUCCEEDED)
            save_temp(build, "i", &job.outputs[KILN_OUTPUT_RESULT]);
        kiln_job_result_finish(&job);
    }
    if (result->status != KILN_BUILD_OK || result->type != KILN_BINARY_EXECUTABLE || build->wants_assembly)
        return;
    save_temp(build, "so", &result->binary);
    build->wants_assembly = true;
    build->result = &stage;
    kiln_route_follow(build);
    build->result = result;
    if (stage.status == KILN_BUILD_OK)
        save_temp(build, "s", &stage.binary);
    kiln_build_result_finish(&stage);
}

static bool take_inputs(struct kiln_build *build, struct kiln_toolchain_needs *needs)
{
    const struct kiln_build_request *request = build->request;
    struct kiln_reason reason;
    struct kiln_unit whole;
    if (!kiln_linkable_gather(request->inputs, request->input_count, build->target, &build->inputs, &reason) ||
        !kiln_linkable_summarise(&build->inputs, &whole, &reason))
        return fail(build, KILN_BUILD_FAILED, reason.text);
    whole.code.flags |= build->options.code.flags & KILN_CODE_UNIFORM_GROUPS;
    build->options.code = whole.code;
    build->target = build->inputs.target;
    for (size_t i = 0; i < build->inputs.unit_count; i++)
        needs->bitcode_major = KILN_MAX(needs->bitcode_major, kiln_bitcode_producer(build->inputs.units[i].bitcode));
    return true;
}

static bool choose_toolchain(struct kiln_build *build, struct kiln_toolchain_needs needs)
{
    const struct kiln_target *target = build->target.target;
    struct kiln_text why_not = {0};
    needs.object_version = build->options.code.object_version;
    bool found = kiln_toolchain_choose_for(target, needs, &build->toolchain, &why_not);
    if (!found) {
        kiln_text_printf(&build->result->log, "error: no toolchain here can build this for %s.\n%s", target->name,
                         kiln_text_string(&why_not));
        /* A device that says it has a compiler must not then give CL_COMPILER_NOT_AVAILABLE. */
        build->result->status = kiln_compiler_available(target, &why_not) ? KILN_BUILD_FAILED : KILN_BUILD_NO_COMPILER;
    }
    kiln_text_finish(&why_not);
    return found;
}

static void compile(struct kiln_build *build)
{
    struct kiln_toolchain_needs needs = {0};
    if (build->request->action == KILN_ACTION_LINK && !take_inputs(build, &needs))
        return;
    if (build->options.create_library) {
        kiln_linkable_write(&build->inputs, &build->result->binary);
    } else if (choose_toolchain(build, needs)) {
        if (build->options.for_driver.count)
            ask_driver(build);
        recall_or_produce(build);
        if (build->options.temps_prefix && !build->request->folder)
            save_temps(build);
    }
}

static void take_prebuilt_or_compile(struct kiln_build *build, const char *folder)
{
    struct kiln_reason reason;
    bool is_taken = kiln_prebuilt_take(build, folder, &reason);
    kiln_log(KILN_LOG_COMPILER, "%s: %s %s%s%s", kiln_target_id_name(build->target).text,
             is_taken ? "taken from" : "not in", folder, is_taken ? "" : ": ", is_taken ? "" : reason.text);
    if (is_taken)
        return;
    compile(build);
    if (build->result->status == KILN_BUILD_OK)
        return;
    kiln_text_printf(&build->result->log, "note: KILN_PREBUILT (%s) does not have this build: %s\n", folder,
                     reason.text);
    /* With that folder, a device says that it has a compiler. */
    if (build->result->status == KILN_BUILD_NO_COMPILER)
        build->result->status = KILN_BUILD_FAILED;
}

static void carry_out(struct kiln_build *build)
{
    const struct kiln_build_request *request = build->request;
    struct kiln_build_result *result = build->result;
    result->status = kiln_options_parse(request->action, request->options, &build->options, &result->log);
    if (request->is_unoptimised) {
        build->options.code.level = '0';
        build->options.code.flags |= KILN_CODE_DEBUG;
    }
    if (result->status == KILN_BUILD_OK && !kiln_options_settle(&build->options, &build->target, &result->log))
        result->status = KILN_BUILD_BAD_OPTIONS;
    if (result->status == KILN_BUILD_OK)
        result->status = kiln_source_take(build);
    if (result->status != KILN_BUILD_OK)
        return;

    result->type = build->options.create_library            ? KILN_BINARY_LIBRARY
                   : request->action == KILN_ACTION_COMPILE ? KILN_BINARY_OBJECT
                                                            : KILN_BINARY_EXECUTABLE;
    /* Only a real build tells which headers there are to capture. */
    bool captures = request->is_from_application && kiln_setting_text(KILN_SETTING_CAPTURE);
    const char *prebuilt = request->is_from_application && !captures ? kiln_setting_text(KILN_SETTING_PREBUILT) : NULL;
    if (prebuilt)
        take_prebuilt_or_compile(build, prebuilt);
    else
        compile(build);
    if (captures && result->status == KILN_BUILD_OK && !ran_out_of_memory(result))
        kiln_capture(build, kiln_setting_text(KILN_SETTING_CAPTURE));
}

void kiln_build_in_batch(struct kiln_batch *batch, const struct kiln_build_request *request,
                         struct kiln_build_result *out_result)
{
    *out_result = (struct kiln_build_result){0};
    struct kiln_build build = {.request = request,
                               .result = out_result,
                               .batch = batch,
                               .target = request->target,
                               .wants_assembly = request->action == KILN_ACTION_ASSEMBLY,
                               .has_marks = true};
    carry_out(&build);

    if (ran_out_of_memory(out_result))
        fail(&build, KILN_BUILD_OUT_OF_MEMORY, "out of memory");
    if (out_result->status != KILN_BUILD_OK)
        kiln_text_finish(&out_result->binary);

    kiln_options_finish(&build.options);
    free(build.inputs.units);
    free(build.folder);
    free(build.source_name);
    kiln_text_finish(&build.source);
    kiln_strings_finish(&build.own_media_ops);
    kiln_strings_finish(&build.read);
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
