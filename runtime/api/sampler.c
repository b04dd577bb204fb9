#include "runtime/memory/sampler.h"

#include <string.h>

#include "runtime/api/query.h"
#include "runtime/error.h"

static cl_int read_properties(const struct kiln_context *context, const cl_sampler_properties *properties,
                              struct kiln_sampler_settings *settings)
{
    cl_uint *fields[] = {&settings->normalized, &settings->addressing, &settings->filter};
    _Static_assert(CL_SAMPLER_FILTER_MODE - CL_SAMPLER_NORMALIZED_COORDS == 2, "the names follow each other");
    size_t words = 0;
    for (; properties[words] != 0; words += 2) {
        cl_sampler_properties index = properties[words] - CL_SAMPLER_NORMALIZED_COORDS;
        if (index >= KILN_COUNT(fields) || !fields[index])
            return kiln_fail_in(context, CL_INVALID_VALUE, "the sampler property 0x%llx is unknown or stands twice",
                                (unsigned long long)properties[words]);
        *fields[index] = (cl_uint)KILN_MIN(properties[words + 1], CL_UINT_MAX);
        fields[index] = NULL;
    }
    settings->property_words = words + 1;
    memcpy(settings->properties, properties, settings->property_words * sizeof *properties);
    return CL_SUCCESS;
}

static cl_int create_sampler(cl_context handle, struct kiln_sampler_settings settings,
                             const cl_sampler_properties *properties, struct kiln_sampler **out_sampler)
{
    struct kiln_context *context = kiln_context_from_handle(handle);
    if (!context)
        return kiln_fail_handle(CL_INVALID_CONTEXT, handle);
    if (!kiln_context_has_images(context))
        return kiln_fail_in(context, CL_INVALID_OPERATION, "no device of the context has images");
    cl_int error = properties ? read_properties(context, properties, &settings) : CL_SUCCESS;
    if (error)
        return error;
    if (settings.normalized > CL_TRUE || settings.addressing < CL_ADDRESS_NONE ||
        settings.addressing > CL_ADDRESS_MIRRORED_REPEAT ||
        (settings.filter != CL_FILTER_NEAREST && settings.filter != CL_FILTER_LINEAR))
        return kiln_fail_in(context, CL_INVALID_VALUE,
                            "one of coordinates %u, addressing 0x%x and filter 0x%x is unknown", settings.normalized,
                            settings.addressing, settings.filter);
    return kiln_sampler_create(context, &settings, out_sampler);
}

cl_sampler CL_API_CALL clCreateSampler(cl_context context, cl_bool normalized, cl_addressing_mode addressing,
                                       cl_filter_mode filter, cl_int *errcode_ret)
{
    struct kiln_sampler_settings settings = {.normalized = normalized, .addressing = addressing, .filter = filter};
    struct kiln_sampler *sampler = NULL;
    cl_int error = create_sampler(context, settings, NULL, &sampler);
    return kiln_created(sampler, error, errcode_ret);
}

cl_sampler CL_API_CALL clCreateSamplerWithProperties(cl_context context, const cl_sampler_properties *properties,
                                                     cl_int *errcode_ret)
{
    struct kiln_sampler_settings defaults = {
        .normalized = CL_TRUE, .addressing = CL_ADDRESS_CLAMP, .filter = CL_FILTER_NEAREST};
    struct kiln_sampler *sampler = NULL;
    cl_int error = create_sampler(context, defaults, properties, &sampler);
    return kiln_created(sampler, error, errcode_ret);
}

cl_int CL_API_CALL clGetSamplerInfo(cl_sampler handle, cl_sampler_info name, size_t capacity, void *value,
                                    size_t *out_size)
{
    struct kiln_sampler *sampler = kiln_sampler_from_handle(handle);
    if (!sampler)
        return kiln_fail_handle(CL_INVALID_SAMPLER, handle);
    const struct kiln_sampler_settings *settings = &sampler->settings;
    struct kiln_query query = {capacity, value, out_size};
    switch (name) {
    case CL_SAMPLER_REFERENCE_COUNT:
        return KILN_REPLY(query, cl_uint, kiln_object_references(&sampler->object));
    case CL_SAMPLER_CONTEXT:
        return KILN_REPLY(query, cl_context, kiln_context_handle(sampler->context));
    case CL_SAMPLER_NORMALIZED_COORDS:
        return KILN_REPLY(query, cl_bool, settings->normalized);
    case CL_SAMPLER_ADDRESSING_MODE:
        return KILN_REPLY(query, cl_addressing_mode, settings->addressing);
    case CL_SAMPLER_FILTER_MODE:
        return KILN_REPLY(query, cl_filter_mode, settings->filter);
    case CL_SAMPLER_PROPERTIES:
        return kiln_reply(query, settings->properties, settings->property_words * sizeof *settings->properties);
    default:
        return kiln_reply_unknown(name);
    }
}
