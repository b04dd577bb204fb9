#include "runtime/memory/sampler.h"

#include <stdlib.h>

#include "runtime/error.h"

cl_int kiln_sampler_create(struct kiln_context *context, const struct kiln_sampler_settings *settings,
                           struct kiln_sampler **out_sampler)
{
    struct kiln_sampler *sampler = *out_sampler = malloc(sizeof *sampler);
    if (!sampler)
        return kiln_fail_memory();
    kiln_object_init(&sampler->object, KILN_TAG_SAMPLER);
    kiln_object_retain(&context->object);
    sampler->context = context;
    sampler->settings = *settings;
    return CL_SUCCESS;
}

void kiln_sampler_release(struct kiln_sampler *sampler)
{
    if (!kiln_object_release(&sampler->object))
        return;
    kiln_object_finish(&sampler->object, NULL);
    kiln_context_release(sampler->context);
    free(sampler);
}

static enum kiln_addressing addressing_of(cl_addressing_mode mode)
{
    switch (mode) {
    case CL_ADDRESS_CLAMP_TO_EDGE:
        return KILN_ADDRESS_CLAMP_TO_EDGE;
    case CL_ADDRESS_CLAMP:
        return KILN_ADDRESS_CLAMP_TO_BORDER;
    case CL_ADDRESS_REPEAT:
        return KILN_ADDRESS_REPEAT;
    case CL_ADDRESS_MIRRORED_REPEAT:
        return KILN_ADDRESS_MIRRORED_REPEAT;
    default:
        return KILN_ADDRESS_UNDEFINED;
    }
}

struct kiln_sampling kiln_sampler_sampling(const struct kiln_sampler *sampler)
{
    const struct kiln_sampler_settings *settings = &sampler->settings;
    return (struct kiln_sampling){settings->normalized, settings->filter == CL_FILTER_LINEAR,
                                  addressing_of(settings->addressing)};
}
