#include <stdlib.h>
#include <string.h>

#include "runtime/api/device_list.h"
#include "runtime/error.h"
#include "runtime/program/variants.h"

static cl_int check_callback(const struct kiln_context *context, kiln_program_notify notify, const void *user_data)
{
    if (user_data && !notify)
        return kiln_fail_in(context, CL_INVALID_VALUE, "there is user_data but no callback");
    return CL_SUCCESS;
}

/* No list stands for all of the program's devices. */
static cl_int choose_devices(struct kiln_program *program, cl_uint count, const cl_device_id *handles,
                             struct kiln_device_list *out_list)
{
    if (!count && !handles) {
        for (out_list->count = 0; out_list->count < program->variant_count; out_list->count++)
            out_list->items[out_list->count] = program->variants[out_list->count].device;
        return CL_SUCCESS;
    }
    cl_int code = kiln_devices_from_handles(count, handles, out_list);
    for (cl_uint i = 0; i < out_list->count && !code; i++)
        if (!kiln_program_variant(program, out_list->items[i]))
            code = kiln_fail_in(program->context, CL_INVALID_DEVICE, "this %s is no device of the program",
                                kiln_device_target(out_list->items[i])->name);
    return code;
}

cl_int CL_API_CALL clBuildProgram(cl_program handle, cl_uint device_count, const cl_device_id *devices,
                                  const char *options, kiln_program_notify notify, void *user_data)
{
    struct kiln_program *program = kiln_program_from_handle(handle);
    if (!program)
        return kiln_fail_handle(CL_INVALID_PROGRAM, handle);
    struct kiln_device_list chosen;
    cl_int code = check_callback(program->context, notify, user_data);
    if (code || (code = choose_devices(program, device_count, devices, &chosen)))
        return code;
    if (program->origin == KILN_FROM_LINK)
        return kiln_fail_in(program->context, CL_INVALID_OPERATION, "a linked program cannot be built again");
    struct kiln_build_request request = {.action = KILN_ACTION_BUILD, .options = options};
    return kiln_program_build(program, &chosen, &request, notify, user_data);
}

static cl_int read_header(const struct kiln_context *context, cl_program handle, const char *name,
                          struct kiln_header *out_header)
{
    const struct kiln_program *header = kiln_program_from_handle(handle);
    if (!name)
        return kiln_fail_in(context, CL_INVALID_VALUE, "a header has no name");
    if (!header)
        return kiln_fail_in(context, CL_INVALID_PROGRAM, "header \"%s\" is no program", name);
    if (header->context != context)
        return kiln_fail_in(context, CL_INVALID_CONTEXT, "header \"%s\" belongs to another context", name);
    if (header->origin != KILN_FROM_SOURCE)
        return kiln_fail_in(context, CL_INVALID_OPERATION, "header \"%s\" has no source", name);
    *out_header = (struct kiln_header){name, .text = kiln_text_span(&header->source)};
    return CL_SUCCESS;
}

cl_int CL_API_CALL clCompileProgram(cl_program handle, cl_uint device_count, const cl_device_id *devices,
                                    const char *options, cl_uint header_count, const cl_program *header_programs,
                                    const char **header_names, kiln_program_notify notify, void *user_data)
{
    struct kiln_program *program = kiln_program_from_handle(handle);
    if (!program)
        return kiln_fail_handle(CL_INVALID_PROGRAM, handle);
    const struct kiln_context *context = program->context;
    struct kiln_device_list chosen;
    cl_int code = check_callback(context, notify, user_data);
    if (code || (code = choose_devices(program, device_count, devices, &chosen)))
        return code;
    if (header_count ? !header_programs || !header_names : header_programs || header_names)
        return kiln_fail_in(context, CL_INVALID_VALUE, "the lists of headers do not suit their length, %u",
                            header_count);
    if (program->origin != KILN_FROM_SOURCE)
        return kiln_fail_in(context, CL_INVALID_OPERATION, "the program has no source");

    struct kiln_header *headers = NULL;
    if (header_count && !(headers = calloc(header_count, sizeof *headers)))
        return kiln_fail_memory();
    for (cl_uint i = 0; i < header_count && !code; i++)
        code = read_header(context, header_programs[i], header_names[i], &headers[i]);
    struct kiln_build_request request = {
        .action = KILN_ACTION_COMPILE, .options = options, .headers = headers, .header_count = header_count};
    if (!code)
        code = kiln_program_build(program, &chosen, &request, notify, user_data);
    free(headers);
    return code;
}

/* No list stands for all of the context's devices. */
static cl_int choose_link_devices(const struct kiln_context *context, cl_uint count, const cl_device_id *handles,
                                  struct kiln_device_list *out_list)
{
    if (count || handles)
        return kiln_devices_in_context(context, count, handles, out_list);
    out_list->count = context->device_count;
    memcpy(out_list->items, context->devices, context->device_count * sizeof *context->devices);
    return CL_SUCCESS;
}

static cl_int check_inputs(const struct kiln_context *context, cl_uint count, const cl_program *handles)
{
    if (!count || !handles)
        return kiln_fail_in(context, CL_INVALID_VALUE, "there is nothing to link");
    for (cl_uint i = 0; i < count; i++) {
        const struct kiln_program *input = kiln_program_from_handle(handles[i]);
        if (!input)
            return kiln_fail_in(context, CL_INVALID_PROGRAM, "input %u is no program", i);
        if (input->context != context)
            return kiln_fail_in(context, CL_INVALID_CONTEXT, "input %u belongs to another context", i);
    }
    return CL_SUCCESS;
}

cl_program CL_API_CALL clLinkProgram(cl_context handle, cl_uint device_count, const cl_device_id *devices,
                                     const char *options, cl_uint input_count, const cl_program *inputs,
                                     kiln_program_notify notify, void *user_data, cl_int *errcode_ret)
{
    struct kiln_context *context = kiln_context_from_handle(handle);
    if (!context)
        return kiln_created(NULL, kiln_fail_handle(CL_INVALID_CONTEXT, handle), errcode_ret);
    struct kiln_device_list chosen;
    struct kiln_program *program = NULL;
    cl_int code = check_callback(context, notify, user_data);
    if (!code)
        code = choose_link_devices(context, device_count, devices, &chosen);
    if (!code)
        code = check_inputs(context, input_count, inputs);
    struct kiln_build_request request = {.action = KILN_ACTION_LINK, .options = options, .input_count = input_count};
    if (!code)
        code = kiln_program_link(context, &chosen, &request, inputs, notify, user_data, &program);
    if (errcode_ret)
        *errcode_ret = code;
    return kiln_program_handle(program);
}
