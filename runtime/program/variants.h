/* Builds, compiles or links a program's variants. Each call returns when every one has its status and its log. */
#pragma once

#include "compiler/compiler.h"
#include "runtime/platform.h"
#include "runtime/program/program.h"

/*
 * `devices` are the program's, each once. Each is built for with a copy of `request` that has its target and the
 * program's source. The optional `notify` is called unless the program was left as it was.
 */
cl_int kiln_program_build(struct kiln_program *program, const struct kiln_device_list *devices,
                          const struct kiln_build_request *request, kiln_program_notify notify, void *user_data);

/* There are `request->input_count` inputs. Gives a program with CL_LINK_PROGRAM_FAILURE too, for its logs. */
cl_int kiln_program_link(struct kiln_context *context, const struct kiln_device_list *devices,
                         const struct kiln_build_request *request, const cl_program *inputs, kiln_program_notify notify,
                         void *user_data, struct kiln_program **out_program);
