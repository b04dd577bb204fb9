#include "tools/trace/line.h"

#include <inttypes.h>
#include <string.h>

static void add_status(struct kiln_text *line, cl_int status)
{
    switch (status) {
#define ERROR_CODE(code)                                                                                               \
    case code:                                                                                                         \
        kiln_text_add(line, #code);                                                                                    \
        break;
        ERROR_CODE(CL_SUCCESS)
        ERROR_CODE(CL_PLATFORM_NOT_FOUND_KHR)
        ERROR_CODE(CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR)
#include "base/error_codes.def"
#undef ERROR_CODE
    default:
        kiln_text_printf(line, "error %d", status);
    }
}

static void add_pointer(struct kiln_text *line, const void *pointer)
{
    if (pointer)
        kiln_text_printf(line, "0x%" PRIxPTR, (uintptr_t)pointer);
    else
        kiln_text_add(line, "NULL");
}

/* Escaped and cut short, so that a call is always one line. */
static void add_string(struct kiln_text *line, const char *string)
{
    enum { LONGEST = 1000 };
    kiln_text_add(line, "\"");
    size_t length = 0;
    for (; string[length] && length < LONGEST; length++) {
        unsigned char byte = (unsigned char)string[length];
        if (byte < ' ' || byte == 0x7f)
            kiln_text_printf(line, "\\x%02x", byte);
        else
            kiln_text_printf(line, "%s%c", byte == '"' || byte == '\\' ? "\\" : "", byte);
    }
    kiln_text_add(line, string[length] ? "\"..." : "\"");
}

/* How many sizes a parameter points to; 0 if that is not known. Only what the vendor accepted is surely readable. */
static size_t size_count(const struct kiln_traced_call *call, const struct kiln_parameter *parameter)
{
    if (call->status != CL_SUCCESS || strcmp(parameter->type, "const size_t *") != 0)
        return 0;
    if (kiln_ends_with(parameter->name, "origin") || strcmp(parameter->name, "region") == 0)
        return 3;
    for (const struct kiln_parameter *other = call->signature->parameters; other < parameter; other++)
        if (strcmp(other->name, "work_dim") == 0)
            return KILN_MIN(3, kiln_value_read(other->kind, call->arguments[other - call->signature->parameters]));
    return 0;
}

static void add_sizes(struct kiln_text *line, const size_t *sizes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        kiln_text_printf(line, "%s%zu", i ? ", " : "{", sizes[i]);
    kiln_text_add(line, "}");
}

/* Other integers are flags or enumerations, which the headers give in hexadecimal. */
static bool is_quantity(const struct kiln_parameter *parameter)
{
    return strcmp(parameter->type, "size_t") == 0 || strcmp(parameter->type, "cl_uint") == 0 ||
           strcmp(parameter->type, "cl_bool") == 0;
}

static void add_argument(struct kiln_text *line, const struct kiln_traced_call *call, size_t index)
{
    const struct kiln_parameter *parameter = &call->signature->parameters[index];
    uint64_t value = kiln_value_read(parameter->kind, call->arguments[index]);
    const void *pointer = (const void *)(uintptr_t)value;
    size_t sizes = pointer ? size_count(call, parameter) : 0;

    kiln_text_printf(line, "%s%s=", index ? ", " : "", parameter->name);
    if (parameter->kind == KILN_VALUE_INT32)
        kiln_text_printf(line, "%" PRId64, (int64_t)value);
    else if (parameter->kind == KILN_VALUE_UINT32 || parameter->kind == KILN_VALUE_UINT64)
        kiln_text_printf(line, is_quantity(parameter) ? "%" PRIu64 : "0x%" PRIx64, value);
    else if (parameter->kind == KILN_VALUE_STRING && pointer)
        add_string(line, pointer);
    else if (sizes)
        add_sizes(line, pointer, sizes);
    else
        add_pointer(line, pointer);
}

void kiln_trace_describe(struct kiln_text *line, const struct kiln_traced_call *call)
{
    const struct kiln_signature *signature = call->signature;
    kiln_text_printf(line, "%s(", signature->name);
    for (size_t i = 0; signature->parameters[i].kind != KILN_VALUE_VOID; i++)
        add_argument(line, call, i);
    kiln_text_add(line, signature->result == KILN_VALUE_VOID ? ")" : ") = ");

    if (signature->result == KILN_VALUE_POINTER)
        add_pointer(line, call->returned);
    if (signature->failure == KILN_FAILURE_ERRCODE)
        kiln_text_add(line, ", ");
    if (signature->failure == KILN_FAILURE_ERRCODE || signature->failure == KILN_FAILURE_STATUS)
        add_status(line, call->status);
    /* Not %f, whose decimal mark is the host's locale's. */
    kiln_text_printf(line, " [%" PRIu64 ".%" PRIu64 " us]\n", call->nanoseconds / 1000, call->nanoseconds / 100 % 10);
}
