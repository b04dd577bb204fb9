/* Runs a build's steps within what is left of its time, and finishes them. */
#pragma once

#include "compiler/module.h"
#include "compiler/steps.h"

void kiln_steps_run(struct kiln_steps *steps, struct kiln_build *build, struct kiln_job_result *out_result);
/* For steps whose product, log and end are the result's. */
enum kiln_job_end kiln_run_for_result(struct kiln_build *build, struct kiln_steps *steps);
/* For steps that write a module. If they end in errors there is none; any other mishap ends the build. */
bool kiln_run_for_module(struct kiln_build *build, struct kiln_steps *steps, struct kiln_module *out_module);

enum kiln_build_status kiln_status_after(enum kiln_job_end end);
/* Adds what a step printed to the result's log, without the names of folders that the user never gave. */
void kiln_build_add_to_log(struct kiln_build *build, struct kiln_text *printed);
/* Takes ownership of the text. */
void kiln_build_set_binary(struct kiln_build *build, struct kiln_text *binary);
