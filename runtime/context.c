#include "runtime/context.h"

#include <stdlib.h>

#include "runtime/error.h"
#include "runtime/platform.h"

cl_int kiln_context_create(struct kiln_device *const *devices, size_t count,
                           const struct kiln_context_settings *settings, struct kiln_context **out_context)
{
    struct kiln_context *context = calloc(1, sizeof *context + count * sizeof *context->devices);
    if (!context)
        return kiln_fail_memory();
    kiln_object_init(&context->object, KILN_TAG_CONTEXT);
    context->settings = *settings;
    for (size_t i = 0; i < count; i++) {
        context->devices[context->device_count++] = devices[i];
        context->keeps_precedence |= devices[i]->facts.wants_hazards;
    }
    kiln_platform_hold();
    *out_context = context;
    return CL_SUCCESS;
}

static void call_destructor(kiln_function callback, void *handle, void *user_data)
{
    ((kiln_context_destructor)callback)(handle, user_data);
}

void kiln_context_release(struct kiln_context *context)
{
    if (!kiln_object_release(&context->object))
        return;
    kiln_object_finish(&context->object, call_destructor);
    free(context->svm.items);
    free(context);
    kiln_platform_let_go();
}

bool kiln_context_has_device(const struct kiln_context *context, const struct kiln_device *device)
{
    for (cl_uint i = 0; i < context->device_count; i++)
        if (context->devices[i] == device)
            return true;
    return false;
}

bool kiln_context_has_images(const struct kiln_context *context)
{
    for (cl_uint i = 0; i < context->device_count; i++)
        if (kiln_device_has_images(context->devices[i]))
            return true;
    return false;
}

uint64_t kiln_context_largest_alloc(const struct kiln_context *context)
{
    uint64_t largest = 0;
    for (cl_uint i = 0; i < context->device_count; i++)
        largest = KILN_MAX(largest, context->devices[i]->facts.largest_alloc);
    return largest;
}
