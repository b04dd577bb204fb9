#include "runtime/program/program.h"

#include <string.h>

#include "runtime/api/device_list.h"
#include "runtime/api/query.h"
#include "runtime/error.h"
#include "runtime/program/kernel.h"

/* Lengths often count the final NUL, and CL_PROGRAM_SOURCE is specified to have none inside it. */
static void append_without_nuls(struct kiln_text *source, const char *text, size_t length)
{
    for (size_t done = 0; done < length;) {
        const char *nul = memchr(text + done, '\0', length - done);
        size_t run = nul ? (size_t)(nul - text) - done : length - done;
        kiln_text_append(source, text + done, run);
        done += run + 1;
    }
}

static cl_int create_from_source(cl_context handle, cl_uint count, const char **strings, const size_t *lengths,
                                 struct kiln_program **out_program)
{
    struct kiln_context *context = kiln_context_from_handle(handle);
    if (!context)
        return kiln_fail_handle(CL_INVALID_CONTEXT, handle);
    if (!count || !strings)
        return kiln_fail_in(context, CL_INVALID_VALUE, "there is no source");
    for (cl_uint i = 0; i < count; i++)
        if (!strings[i])
            return kiln_fail_in(context, CL_INVALID_VALUE, "source string %u is NULL", i);

    cl_int code = kiln_program_create(context, KILN_FROM_SOURCE, context->devices, context->device_count, out_program);
    if (code)
        return code;
    struct kiln_text *source = &(*out_program)->source;
    for (cl_uint i = 0; i < count; i++)
        append_without_nuls(source, strings[i], lengths && lengths[i] ? lengths[i] : strlen(strings[i]));
    if (!source->failed)
        return CL_SUCCESS;
    kiln_program_release(*out_program);
    return kiln_fail_memory();
}

cl_program CL_API_CALL clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                                 const size_t *lengths, cl_int *errcode_ret)
{
    struct kiln_program *program = NULL;
    cl_int code = create_from_source(context, count, strings, lengths, &program);
    return kiln_created(program, code, errcode_ret);
}

/* Tries every binary, so that each has its status, and gives the first failure. */
static cl_int set_binaries(struct kiln_program *program, const size_t *lengths, const unsigned char **binaries,
                           cl_int *out_statuses)
{
    cl_int first = CL_SUCCESS;
    for (cl_uint i = 0; i < program->variant_count; i++) {
        struct kiln_reason reason = {"it is empty"};
        cl_int code = CL_INVALID_VALUE;
        if (lengths[i] && binaries[i])
            code = kiln_variant_set_binary(&program->variants[i], (struct kiln_span){binaries[i], lengths[i]}, &reason);
        if (code)
            kiln_report(program->context, code, "binary %u: %s", i, reason.text);
        if (out_statuses)
            out_statuses[i] = code;
        if (!first)
            first = code;
    }
    return first;
}

static cl_int create_from_binaries(cl_context handle, cl_uint count, const cl_device_id *handles, const size_t *lengths,
                                   const unsigned char **binaries, cl_int *out_statuses,
                                   struct kiln_program **out_program)
{
    struct kiln_context *context = kiln_context_from_handle(handle);
    if (!context)
        return kiln_fail_handle(CL_INVALID_CONTEXT, handle);
    struct kiln_device_list devices;
    cl_int code = kiln_devices_in_context(context, count, handles, &devices);
    if (code)
        return code;
    if (devices.count != count)
        return kiln_fail_in(context, CL_INVALID_DEVICE, "a device is listed twice, and can take only one binary");
    if (!lengths || !binaries)
        return kiln_fail_in(context, CL_INVALID_VALUE, "the binaries or their lengths are NULL");

    code = kiln_program_create(context, KILN_FROM_BINARIES, devices.items, count, out_program);
    if (!code && (code = set_binaries(*out_program, lengths, binaries, out_statuses)))
        kiln_program_release(*out_program);
    return code;
}

cl_program CL_API_CALL clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *devices,
                                                 const size_t *lengths, const unsigned char **binaries,
                                                 cl_int *out_statuses, cl_int *errcode_ret)
{
    struct kiln_program *program = NULL;
    cl_int code = create_from_binaries(context, count, devices, lengths, binaries, out_statuses, &program);
    return kiln_created(program, code, errcode_ret);
}

static cl_int reply_devices(const struct kiln_program *program, struct kiln_query query)
{
    cl_device_id devices[KILN_MAX_DEVICES];
    for (cl_uint i = 0; i < program->variant_count; i++)
        devices[i] = kiln_device_handle(program->variants[i].device);
    return kiln_reply(query, devices, program->variant_count * sizeof *devices);
}

static cl_int reply_binary_sizes(struct kiln_program *program, struct kiln_query query)
{
    size_t sizes[KILN_MAX_DEVICES];
    kiln_mutex_lock(&program->lock);
    for (cl_uint i = 0; i < program->variant_count; i++)
        sizes[i] = kiln_variant_binary(&program->variants[i]).size;
    kiln_mutex_unlock(&program->lock);
    return kiln_reply(query, sizes, program->variant_count * sizeof *sizes);
}

/* The value is the caller's list of where each binary should go, and NULL there passes one over. */
static cl_int reply_binaries(struct kiln_program *program, struct kiln_query query)
{
    unsigned char **places = query.value;
    cl_int code = kiln_reply_size(query, program->variant_count * sizeof *places);
    if (code || !places)
        return code;
    kiln_mutex_lock(&program->lock);
    for (cl_uint i = 0; i < program->variant_count; i++) {
        struct kiln_span binary = kiln_variant_binary(&program->variants[i]);
        if (places[i] && binary.size)
            memcpy(places[i], binary.data, binary.size);
    }
    kiln_mutex_unlock(&program->lock);
    return CL_SUCCESS;
}

static cl_int reply_names(const struct kiln_strings *names, struct kiln_query query)
{
    struct kiln_text text = {0};
    for (size_t i = 0; i < names->count; i++)
        kiln_text_printf(&text, "%s%s", i ? ";" : "", names->items[i]);
    return kiln_reply_text(query, &text);
}

/* The queries that need an executable. */
static cl_int reply_kernels(struct kiln_program *program, cl_program_info name, struct kiln_query query)
{
    struct kiln_strings names = {0};
    cl_int code = kiln_kernel_list(program, &names);
    if (!code && name == CL_PROGRAM_NUM_KERNELS)
        code = KILN_REPLY(query, size_t, names.count);
    else if (!code && name == CL_PROGRAM_KERNEL_NAMES)
        code = reply_names(&names, query);
    else if (!code)
        code = KILN_REPLY(query, cl_bool, CL_FALSE);
    kiln_strings_finish(&names);
    return code;
}

cl_int CL_API_CALL clGetProgramInfo(cl_program handle, cl_program_info name, size_t capacity, void *value,
                                    size_t *out_size)
{
    struct kiln_program *program = kiln_program_from_handle(handle);
    if (!program)
        return kiln_fail_handle(CL_INVALID_PROGRAM, handle);
    struct kiln_query query = {capacity, value, out_size};
    switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT:
        return KILN_REPLY(query, cl_uint, kiln_object_references(&program->object));
    case CL_PROGRAM_CONTEXT:
        return KILN_REPLY(query, cl_context, kiln_context_handle(program->context));
    case CL_PROGRAM_NUM_DEVICES:
        return KILN_REPLY(query, cl_uint, program->variant_count);
    case CL_PROGRAM_DEVICES:
        return reply_devices(program, query);
    case CL_PROGRAM_SOURCE:
        return kiln_reply_string(query, kiln_text_string(&program->source));
    case CL_PROGRAM_IL:
        return kiln_reply(query, NULL, 0);
    case CL_PROGRAM_BINARY_SIZES:
        return reply_binary_sizes(program, query);
    case CL_PROGRAM_BINARIES:
        return reply_binaries(program, query);
    case CL_PROGRAM_NUM_KERNELS:
    case CL_PROGRAM_KERNEL_NAMES:
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
        return reply_kernels(program, name, query);
    default:
        return kiln_reply_unknown(name);
    }
}

static cl_int reply_build_info(const struct kiln_variant *variant, cl_program_build_info name, struct kiln_query query)
{
    switch (name) {
    case CL_PROGRAM_BUILD_STATUS:
        return KILN_REPLY(query, cl_build_status, variant->status);
    case CL_PROGRAM_BUILD_OPTIONS:
        return kiln_reply_string(query, variant->options ? variant->options : "");
    case CL_PROGRAM_BUILD_LOG:
        return kiln_reply_string(query, kiln_text_string(&variant->log));
    case CL_PROGRAM_BINARY_TYPE:
        return KILN_REPLY(query, cl_program_binary_type, variant->type);
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
        return KILN_REPLY(query, size_t, variant->code ? (size_t)variant->code->variable_bytes : 0);
    default:
        return kiln_reply_unknown(name);
    }
}

cl_int CL_API_CALL clGetProgramBuildInfo(cl_program handle, cl_device_id device, cl_program_build_info name,
                                         size_t capacity, void *value, size_t *out_size)
{
    struct kiln_program *program = kiln_program_from_handle(handle);
    if (!program)
        return kiln_fail_handle(CL_INVALID_PROGRAM, handle);
    const struct kiln_variant *variant = kiln_program_variant(program, kiln_device_from_handle(device));
    if (!variant)
        return kiln_fail_in(program->context, CL_INVALID_DEVICE, "%p is no device of the program", (void *)device);

    kiln_mutex_lock(&program->lock);
    cl_int code = reply_build_info(variant, name, (struct kiln_query){capacity, value, out_size});
    kiln_mutex_unlock(&program->lock);
    return code;
}
