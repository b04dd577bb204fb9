#pragma once

#include "amdgpu/descriptors/image.h"
#include "runtime/context.h"

/* The most that a valid list can hold: each property once, and the final 0. */
enum { KILN_SAMPLER_PROPERTY_WORDS = 7 };

struct kiln_sampler_settings {
    cl_bool normalized;
    cl_addressing_mode addressing;
    cl_filter_mode filter;
    cl_sampler_properties properties[KILN_SAMPLER_PROPERTY_WORDS];
    size_t property_words; /* 0 if the application gave no list */
};

/* It has nothing on a GPU: each launch that uses it is given a descriptor. */
struct kiln_sampler {
    struct kiln_object object;
    struct kiln_context *context;
    struct kiln_sampler_settings settings;
};

KILN_DEFINE_HANDLE(sampler, cl_sampler, KILN_TAG_SAMPLER)

cl_int kiln_sampler_create(struct kiln_context *context, const struct kiln_sampler_settings *settings,
                           struct kiln_sampler **out_sampler);
void kiln_sampler_release(struct kiln_sampler *sampler);

struct kiln_sampling kiln_sampler_sampling(const struct kiln_sampler *sampler);
