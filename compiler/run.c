#include "compiler/run.h"

#include "base/settings.h"
#include "compiler/batch.h"

#define MAX_LOG_SIZE ((uint64_t)4 << 20)

void kiln_steps_run(struct kiln_steps *steps, struct kiln_build *build, struct kiln_job_result *out_result)
{
    /* Arguments that Kiln has not read may keep a module from reaching the optimiser as the front end made it. */
    enum kiln_job_preview preview = build->options.has_raw_arguments ? KILN_PREVIEW_APART : KILN_PREVIEW_FUSABLE;
    const struct kiln_clang *clang = build->toolchain.clang;
    struct kiln_job job = {
        .inputs = steps->inputs,
        .input_count = steps->input_names.count,
        .steps = steps->steps,
        .step_count = steps->step_count,
        .outputs = kiln_output_names,
        .output_count = KILN_OUTPUT_COUNT,
        .folder = build->folder,
        .programs = {[KILN_TOOL_CLANG] = clang->is_only_worker ? NULL : clang->path, [KILN_TOOL_LLD] = clang->linker},
        .use_worker = build->toolchain.uses_worker && !steps->needs_driver,
        .limits = {.seconds = kiln_setting_value(KILN_SETTING_BUILD_TIMEOUT),
                   .spent = build->spent,
                   .memory = kiln_setting_value(KILN_SETTING_BUILD_MEMORY),
                   .log_size = MAX_LOG_SIZE,
                   .running_jobs = build->batch->crew.places},
        .preview = steps->review ? preview : KILN_PREVIEW_NONE,
        .review = steps->review,
        .context = steps->context,
    };
    *out_result = (struct kiln_job_result){.end = KILN_JOB_OUT_OF_MEMORY};
    if (kiln_steps_are_whole(steps))
        kiln_job_run(&job, out_result);
    build->spent += out_result->took;
    kiln_steps_finish(steps);
}

void kiln_build_add_to_log(struct kiln_build *build, struct kiln_text *printed)
{
    kiln_text_replace(printed, KILN_PROGRAM_FOLDER "/", "");
    kiln_text_add(&build->result->log, kiln_text_string(printed));
    build->result->log.failed |= printed->failed;
}

void kiln_build_set_binary(struct kiln_build *build, struct kiln_text *binary)
{
    kiln_text_finish(&build->result->binary);
    build->result->binary = *binary;
    *binary = (struct kiln_text){0};
}

enum kiln_build_status kiln_status_after(enum kiln_job_end end)
{
    return end == KILN_JOB_SUCCEEDED       ? KILN_BUILD_OK
           : end == KILN_JOB_OUT_OF_MEMORY ? KILN_BUILD_OUT_OF_MEMORY
                                           : KILN_BUILD_FAILED;
}

enum kiln_job_end kiln_run_for_result(struct kiln_build *build, struct kiln_steps *steps)
{
    struct kiln_job_result job;
    kiln_steps_run(steps, build, &job);
    build->result->status = kiln_status_after(job.end);
    kiln_build_add_to_log(build, &job.log);
    if (job.outputs[KILN_OUTPUT_INCLUDES].size)
        kiln_source_note_includes(build, job.outputs[KILN_OUTPUT_INCLUDES].data);
    struct kiln_text *assembly = &job.outputs[KILN_OUTPUT_ASSEMBLY];
    kiln_build_set_binary(build, assembly->size ? assembly : &job.outputs[KILN_OUTPUT_RESULT]);
    kiln_job_result_finish(&job);
    return job.end;
}

bool kiln_run_for_module(struct kiln_build *build, struct kiln_steps *steps, struct kiln_module *out_module)
{
    struct kiln_job_result job;
    kiln_steps_run(steps, build, &job);
    kiln_module_read(out_module, kiln_text_span(&job.outputs[KILN_OUTPUT_RESULT]));
    if (job.end != KILN_JOB_SUCCEEDED && job.end != KILN_JOB_FAILED) {
        build->result->status = kiln_status_after(job.end);
        kiln_build_add_to_log(build, &job.log);
    }
    build->result->log.failed |= out_module->lines.failed;
    kiln_job_result_finish(&job);
    return job.end == KILN_JOB_SUCCEEDED;
}
