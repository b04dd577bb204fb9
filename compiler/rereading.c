#include "compiler/rereading.h"

#include "compiler/cache/cached_build.h"
#include "compiler/workarounds/printf.h"
#include "compiler/workarounds/workarounds.h"

bool kiln_read_again(struct kiln_build *build, enum kiln_reading reading, struct kiln_module *out_module)
{
    struct kiln_steps steps = {0};
    kiln_steps_read(&steps, build, reading);
    return kiln_run_for_module(build, &steps, out_module);
}

bool kiln_find_own_media_ops(struct kiln_build *build)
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

bool kiln_find_later_extension(struct kiln_build *build)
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

void kiln_complete_bodies(struct kiln_build *build, struct kiln_module *module)
{
    struct kiln_module full;
    bool has_more = false;
    if (kiln_read_again(build, KILN_READ_WITHOUT_INLINE, &full))
        for (const struct kiln_global *global = full.globals; global < full.globals + full.global_count; global++)
            has_more |= kiln_is_shared_definition(&full, global) &&
                        !kiln_is_shared_definition(module, kiln_module_find(module, kiln_span_of(global->name)));
    kiln_module_finish(has_more ? module : &full);
    if (has_more) {
        *module = full;
        build->unaccounted = build->unaccounted ? build->unaccounted : kiln_cache_obstacle(&full);
    }
}

void kiln_complain(struct kiln_build *build, struct kiln_text *without_lines)
{
    struct kiln_module located = {0};
    struct kiln_text complaint = {0};
    if (build->request->action != KILN_ACTION_LINK && kiln_read_again(build, KILN_READ_WITH_LINES, &located)) {
        if (build->request->action == KILN_ACTION_COMPILE)
            kiln_printf_check(&located, &complaint);
        else
            kiln_repair_program(&located, &build->toolchain, build->target.target, &build->options.code, &complaint);
    }
    kiln_build_add_to_log(build, complaint.size ? &complaint : without_lines);
    build->result->status = KILN_BUILD_FAILED;
    kiln_text_finish(&complaint);
    kiln_module_finish(&located);
}

bool kiln_diagnose(struct kiln_build *build)
{
    struct kiln_steps steps = {0};
    struct kiln_job_result job;
    kiln_steps_diagnose(&steps, build);
    kiln_steps_run(&steps, build, &job);
    bool has_errors = job.end == KILN_JOB_FAILED;
    if (has_errors) {
        kiln_text_finish(&build->result->log);
        kiln_build_add_to_log(build, &job.log);
    }
    kiln_job_result_finish(&job);
    return has_errors;
}
