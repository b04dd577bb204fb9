/* Building, compiling and linking programs. Each call returns when every device has its status and its log. */
#pragma once

#include "compiler/compiler.h"
#include "runtime/platform.h"
#include "runtime/program/program.h"

struct kiln_build_order {
    enum kiln_build_action action;
    const char *options;
    struct kiln_device_list devices; /* each once, and each one of the program's */
    const struct kiln_header *headers;
    size_t header_count;
    kiln_program_notify notify; /* optional; called unless the program was left as it was */
    void *user_data;
};

/* For KILN_ACTION_BUILD and KILN_ACTION_COMPILE. */
cl_int kiln_program_build(struct kiln_program *program, const struct kiln_build_order *order);

/* Gives a program with CL_LINK_PROGRAM_FAILURE too, for the sake of its logs. */
cl_int kiln_program_link(struct kiln_context *context, const cl_program *inputs, size_t input_count,
                         const struct kiln_build_order *order, struct kiln_program **out_program);
