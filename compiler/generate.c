#include "compiler/generate.h"

#include "compiler/workarounds/workarounds.h"

/* `out_text` must live as long as the steps. */
static void add_builtins(struct kiln_steps *steps, struct kiln_build *build, const struct kiln_strings *defines,
                         struct kiln_text *out_text)
{
    if (!kiln_mangles_differently(&build->toolchain)) {
        kiln_steps_builtins(steps, build, defines, KILN_OUTPUT_BUILTINS);
        return;
    }
    struct kiln_steps aside = {0};
    struct kiln_module module;
    kiln_steps_builtins(&aside, build, defines, KILN_OUTPUT_RESULT);
    steps->failed |= !kiln_run_for_module(build, &aside, &module);
    kiln_repair_unit(&module, &build->toolchain);
    kiln_module_write(&module, out_text);
    kiln_steps_encode(steps, out_text, KILN_OUTPUT_BUILTINS);
    kiln_module_finish(&module);
}

enum kiln_job_end kiln_resume(struct kiln_build *build, const struct kiln_text *module)
{
    struct kiln_steps steps = {0};
    kiln_steps_resume(&steps, build, module);
    return kiln_run_for_result(build, &steps);
}

/* Takes the optimised module from the result's binary. */
static enum kiln_job_end repair_and_resume(struct kiln_build *build)
{
    struct kiln_text module = {0};
    kiln_late_repair(kiln_late_build_of(build), kiln_text_span(&build->result->binary), &module);
    module.failed |= build->result->binary.failed;
    enum kiln_job_end end = kiln_resume(build, &module);
    kiln_text_finish(&module);
    return end;
}

enum kiln_job_end kiln_generate(struct kiln_build *build, const struct kiln_repaired *program)
{
    struct kiln_steps steps = {.failed = program->builtins.failed};
    struct kiln_text builtins = {0};
    kiln_steps_encode(&steps, &program->module, KILN_OUTPUT_PROGRAM);
    if (program->builtins.count)
        add_builtins(&steps, build, &program->builtins, &builtins);
    if (program->needs_late_repairs)
        kiln_steps_optimise(&steps, build);
    else
        kiln_steps_generate(&steps, build);
    enum kiln_job_end end = kiln_run_for_result(build, &steps);
    kiln_text_finish(&builtins);
    return end == KILN_JOB_SUCCEEDED && program->needs_late_repairs ? repair_and_resume(build) : end;
}

void kiln_repaired_finish(struct kiln_repaired *program)
{
    kiln_text_finish(&program->module);
    kiln_strings_finish(&program->builtins);
}
