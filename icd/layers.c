#include "icd/layers.h"

#include "icd/variables.h"
#include "icd/vendors.h"

const union kiln_dispatch *kiln_icd_layers_top(const struct kiln_icd_layers *layers, const union kiln_dispatch *bottom)
{
    return layers->count ? &layers->items[layers->count - 1].table : bottom;
}

bool kiln_icd_layer_check(struct kiln_library *library, struct kiln_reason *reason)
{
    pfn_clGetLayerInfo get_info = kiln_library_symbol(library, "clGetLayerInfo");
    if (!get_info)
        return kiln_refuse(reason, "it does not export clGetLayerInfo");
    cl_layer_api_version version = 0;
    if (get_info(CL_LAYER_API_VERSION, sizeof version, &version, NULL) != CL_SUCCESS ||
        version != CL_LAYER_API_VERSION_100)
        return kiln_refuse(reason, "it is written for layer interface %u, not %d", version, CL_LAYER_API_VERSION_100);
    if (!kiln_library_symbol(library, "clInitLayerWithProperties") && !kiln_library_symbol(library, "clInitLayer"))
        return kiln_refuse(reason, "it exports neither clInitLayerWithProperties nor clInitLayer");
    return true;
}

static bool is_new(const struct kiln_icd_layers *layers, const struct kiln_library *library, struct kiln_reason *reason)
{
    for (size_t i = 0; i < layers->count; i++)
        if (layers->items[i].library == library)
            return kiln_refuse(reason, "it is loaded already");
    return true;
}

static bool start_layer(struct kiln_icd_layer *layer, const union kiln_dispatch *below, struct kiln_reason *reason)
{
    pfn_clInitLayer old_entry = kiln_library_symbol(layer->library, "clInitLayer");
    clInitLayerWithProperties_fn new_entry = kiln_library_symbol(layer->library, "clInitLayerWithProperties");
    layer->unloadable = new_entry && !(old_entry && kiln_icd_flag(KILN_OCL_ICD_FORCE_LEGACY_TERMINATION));

    const cl_icd_dispatch *target = (const void *)below, *own = NULL;
    cl_uint count = 0;
    cl_int error = layer->unloadable ? new_entry(KILN_SLOT_COUNT, target, &count, &own, NULL)
                                     : old_entry(KILN_SLOT_COUNT, target, &count, &own);
    if (error)
        return kiln_refuse(reason, "it failed to start, with %d", error);

    const kiln_function *slots = (const void *)own;
    for (cl_uint slot = 0; slot < KILN_SLOT_COUNT; slot++)
        layer->table.slots[slot] = slots && slot < count && slots[slot] ? slots[slot] : below->slots[slot];
    return true;
}

bool kiln_icd_layers_push(struct kiln_icd_layers *layers, const union kiln_dispatch *bottom, const char *library,
                          struct kiln_reason *reason)
{
    if (layers->count == KILN_ICD_MAX_LAYERS)
        return kiln_refuse(reason, "the limit of %d layers is reached", KILN_ICD_MAX_LAYERS);
    struct kiln_icd_layer *layer = &layers->items[layers->count];
    layer->library = kiln_icd_library_open(library, reason);
    if (!layer->library)
        return false;
    if (!is_new(layers, layer->library, reason) || !kiln_icd_layer_check(layer->library, reason) ||
        !start_layer(layer, kiln_icd_layers_top(layers, bottom), reason)) {
        kiln_library_close(layer->library);
        return false;
    }
    layers->count++;
    return true;
}

void kiln_icd_layer_stop(const struct kiln_icd_layer *layer, bool close_library)
{
    if (!layer->unloadable)
        return;
    clDeinitLayer_fn stop = kiln_library_symbol(layer->library, "clDeinitLayer");
    cl_int error = stop ? stop() : CL_SUCCESS;
    if (error)
        kiln_icd_log("a layer's clDeinitLayer failed with %d", error);
    if (close_library)
        kiln_library_close(layer->library);
}
