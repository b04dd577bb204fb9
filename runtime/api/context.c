#include "runtime/context.h"

#include <inttypes.h>

#include "runtime/api/device_list.h"
#include "runtime/api/query.h"
#include "runtime/error.h"

/* AMD's, which only some releases of Khronos' headers define. */
#ifndef CL_CONTEXT_OFFLINE_DEVICES_AMD
#define CL_CONTEXT_OFFLINE_DEVICES_AMD 0x403F
#endif

static bool has_property(const struct kiln_context_settings *settings, cl_context_properties name)
{
    for (size_t i = 0; i < settings->property_words; i += 2)
        if (settings->properties[i] == name)
            return true;
    return false;
}

static cl_int check_property(cl_context_properties name, cl_context_properties value)
{
    switch (name) {
    case CL_CONTEXT_PLATFORM:
        if ((cl_platform_id)value != kiln_platform_handle())
            return kiln_fail_handle(CL_INVALID_PLATFORM, value);
        return CL_SUCCESS;
    case CL_CONTEXT_INTEROP_USER_SYNC:
        if (value != CL_TRUE && value != CL_FALSE)
            return kiln_fail(CL_INVALID_PROPERTY, "CL_CONTEXT_INTEROP_USER_SYNC must be CL_TRUE or CL_FALSE");
        return CL_SUCCESS;
    case CL_CONTEXT_OFFLINE_DEVICES_AMD:
        /* The code is the one that AMD's runtime gives. */
        return value == 1 ? CL_SUCCESS : kiln_fail(CL_INVALID_VALUE, "CL_CONTEXT_OFFLINE_DEVICES_AMD must be 1");
    default:
        return kiln_fail(CL_INVALID_PROPERTY, "0x%" PRIXPTR " is no context property that Kiln has", (uintptr_t)name);
    }
}

static cl_int read_settings(const cl_context_properties *properties, kiln_context_notify notify, void *user_data,
                            struct kiln_context_settings *out_settings)
{
    *out_settings = (struct kiln_context_settings){.notify = notify, .user_data = user_data};
    for (const cl_context_properties *pair = properties; pair && pair[0]; pair += 2) {
        if (has_property(out_settings, pair[0]))
            return kiln_fail(CL_INVALID_PROPERTY, "property 0x%" PRIXPTR " is given twice", (uintptr_t)pair[0]);
        cl_int code = check_property(pair[0], pair[1]);
        if (code)
            return code;
        out_settings->properties[out_settings->property_words++] = pair[0];
        out_settings->properties[out_settings->property_words++] = pair[1];
    }
    if (properties)
        out_settings->property_words++;
    return user_data && !notify ? kiln_fail(CL_INVALID_VALUE, "there is user_data but no callback") : CL_SUCCESS;
}

cl_context CL_API_CALL clCreateContext(const cl_context_properties *properties, cl_uint count,
                                       const cl_device_id *handles, kiln_context_notify notify, void *user_data,
                                       cl_int *errcode_ret)
{
    struct kiln_context_settings settings;
    struct kiln_device_list devices;
    struct kiln_context *context = NULL;
    cl_int code = read_settings(properties, notify, user_data, &settings);
    if (!code)
        code = kiln_devices_from_handles(count, handles, &devices);
    if (!code)
        code = kiln_context_create(devices.items, devices.count, &settings, &context);
    return kiln_created(context, code, errcode_ret);
}

cl_context CL_API_CALL clCreateContextFromType(const cl_context_properties *properties, cl_device_type type,
                                               kiln_context_notify notify, void *user_data, cl_int *errcode_ret)
{
    struct kiln_context_settings settings;
    struct kiln_device_list devices;
    struct kiln_context *context = NULL;
    cl_int code = read_settings(properties, notify, user_data, &settings);
    if (!code)
        code = kiln_devices_of_type(type, has_property(&settings, CL_CONTEXT_OFFLINE_DEVICES_AMD), &devices);
    if (!code)
        code = kiln_context_create(devices.items, devices.count, &settings, &context);
    return kiln_created(context, code, errcode_ret);
}

cl_int CL_API_CALL clGetContextInfo(cl_context handle, cl_context_info name, size_t capacity, void *value,
                                    size_t *out_size)
{
    const struct kiln_context *context = kiln_context_from_handle(handle);
    if (!context)
        return kiln_fail_handle(CL_INVALID_CONTEXT, handle);
    const struct kiln_context_settings *settings = &context->settings;
    struct kiln_query query = {capacity, value, out_size};
    switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT:
        return KILN_REPLY(query, cl_uint, kiln_object_references(&context->object));
    case CL_CONTEXT_NUM_DEVICES:
        return KILN_REPLY(query, cl_uint, context->device_count);
    case CL_CONTEXT_DEVICES:
        return kiln_reply(query, context->devices, context->device_count * sizeof(cl_device_id));
    case CL_CONTEXT_PROPERTIES:
        return kiln_reply(query, settings->properties, settings->property_words * sizeof *settings->properties);
    default:
        return kiln_reply_unknown(name);
    }
}

cl_int CL_API_CALL clSetContextDestructorCallback(cl_context handle, kiln_context_destructor callback, void *user_data)
{
    struct kiln_context *context = kiln_context_from_handle(handle);
    if (!context)
        return kiln_fail_handle(CL_INVALID_CONTEXT, handle);
    if (!callback)
        return kiln_fail_in(context, CL_INVALID_VALUE, "the callback is NULL");
    return kiln_object_add_destructor(&context->object, (kiln_function)callback, user_data);
}
