/* A cl_loader_layers layer that prints each call on standard error. One handler serves every entry point. */
#include <stdio.h>
#include <string.h>

#include "base/answer.h"
#include "os/clock.h"
#include "tools/trace/line.h"

static struct kiln_call_form forms[KILN_SLOT_COUNT];
static union kiln_dispatch own;
static const kiln_function *below;

static void trace_call(ffi_cif *cif, void *result, void **arguments, void *context)
{
    const struct kiln_call_form *form = context;
    struct kiln_traced_call call = {.signature = &kiln_signatures[form->slot], .arguments = arguments};

    /* The error is wanted even when the program does not ask for it. ffi_call may also rewrite its array. */
    void *passed[KILN_MAX_PARAMETERS];
    memcpy(passed, arguments, cif->nargs * sizeof *passed);
    cl_int *error = &call.status;
    if (call.signature->failure == KILN_FAILURE_ERRCODE) {
        cl_int *programs = *(cl_int **)arguments[cif->nargs - 1];
        error = programs ? programs : error;
        passed[cif->nargs - 1] = &error;
    }

    uint64_t start = kiln_clock_now();
    ffi_call(cif, below[form->slot], result, passed);
    call.nanoseconds = kiln_clock_now() - start;
    call.status = call.signature->failure == KILN_FAILURE_STATUS ? (cl_int) * (ffi_sarg *)result : *error;
    call.returned = call.signature->result == KILN_VALUE_POINTER ? *(void **)result : NULL;

    struct kiln_text line = {0};
    kiln_trace_describe(&line, &call);
    fputs(kiln_text_string(&line), stderr);
    kiln_text_finish(&line);
}

KILN_EXPORT cl_int CL_API_CALL clGetLayerInfo(cl_layer_info query, size_t capacity, void *out_value, size_t *out_size)
{
    static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    static const char name[] = "Kiln trace";
    switch (query) {
    case CL_LAYER_API_VERSION:
        return kiln_answer(&version, sizeof version, capacity, out_value, out_size);
    case CL_LAYER_NAME:
        return kiln_answer(name, sizeof name, capacity, out_value, out_size);
    default:
        return CL_INVALID_VALUE;
    }
}

/*
 * Only the older of the two entries, which every loader knows. It keeps the layer loaded for good, so a thread that is
 * still inside a call at exit never finds its closure freed.
 */
KILN_EXPORT cl_int CL_API_CALL clInitLayer(cl_uint count, const cl_icd_dispatch *target, cl_uint *out_count,
                                           const cl_icd_dispatch **out_table)
{
    if (!target || !out_count || !out_table)
        return CL_INVALID_VALUE;
    count = KILN_MIN(count, KILN_SLOT_COUNT);
    for (enum kiln_slot slot = 0; slot < count; slot++) {
        /* A loader that is opened a second time starts its layers a second time. */
        if (!own.slots[slot] && kiln_call_form_init(&forms[slot], slot))
            own.slots[slot] = kiln_call_form_bind(&forms[slot], trace_call);
        if (!own.slots[slot])
            return CL_OUT_OF_HOST_MEMORY;
    }
    below = (const void *)target;
    *out_count = count;
    *out_table = (const void *)&own;
    return CL_SUCCESS;
}
