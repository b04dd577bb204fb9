/* cl_loader_layers: libraries that stand between the application and the vendors. */
#pragma once

#include <stdbool.h>

#include "base/entry_points.h"
#include "base/reason.h"
#include "os/library.h"

#define KILN_ICD_MAX_LAYERS 32

struct kiln_icd_layer {
    struct kiln_library *library;
    union kiln_dispatch table; /* its own functions, and those of the table below in the slots that it leaves */
    bool unloadable;           /* it started through clInitLayerWithProperties, so it expects to be stopped */
};

/* Zero is the empty stack. It must never move, because each layer keeps a pointer to the table below it. */
struct kiln_icd_layers {
    size_t count;
    struct kiln_icd_layer items[KILN_ICD_MAX_LAYERS];
};

/* The table that is called first. `bottom` is the one below all layers. */
const union kiln_dispatch *kiln_icd_layers_top(const struct kiln_icd_layers *layers, const union kiln_dispatch *bottom);

/* Whether the library is a layer that this loader can start. */
bool kiln_icd_layer_check(struct kiln_library *library, struct kiln_reason *reason);
/* Starts a layer on top of the others. */
bool kiln_icd_layers_push(struct kiln_icd_layers *layers, const union kiln_dispatch *bottom, const char *library,
                          struct kiln_reason *reason);
void kiln_icd_layer_stop(const struct kiln_icd_layer *layer, bool close_library);
