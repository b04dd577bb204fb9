/*
 * The loader's state. A call goes from its export straight to the vendor if nothing stands in the way. Otherwise it
 * goes down through the layers to kiln_icd_bottom, which checks everything.
 *
 * All of it is static. So unloading has nothing to free, and a call that comes after the loader's destructor still
 * finds its vendor.
 */
#pragma once

#include <stdatomic.h>

#include "icd/layers.h"
#include "icd/vendors.h"

/* Hidden even as declarations, or each export would reach them through the global offset table. */
#pragma GCC visibility push(hidden)

/* Written during start-up, and constant from then on until the loader is unloaded. */
extern struct kiln_icd_loader {
    /*
     * All ones if no layer takes the call and every vendor's slot for it is sound; otherwise zero. As a mask, it is
     * tested together with the handle for NULL. The rare handle whose low half is zero only goes the long way.
     */
    _Atomic uint32_t direct_masks[KILN_SLOT_COUNT];
    _Atomic(const union kiln_dispatch *) top;

    /* What applications see. Empty until every vendor has started. */
    _Atomic cl_uint listed_count;
    const struct kiln_icd_platform *listed[KILN_ICD_MAX_PLATFORMS];
    _Atomic(const struct kiln_icd_platform *) default_platform;
} kiln_icd_loader;

extern const union kiln_dispatch kiln_icd_bottom;

#pragma GCC visibility pop

/*
 * Loads the vendors and layers, once. `caller` is an address in the code that called the export. Meanwhile the
 * program's other threads wait, but a vendor that calls back, from any thread, sees what is ready so far.
 */
void kiln_icd_start(const void *caller);

/* NULL for a platform that the loader did not list. */
const struct kiln_icd_platform *kiln_icd_listed_platform(cl_platform_id id);
/* The vendor's function for a call on `handle`, or NULL. */
kiln_function kiln_icd_vendor_function(const void *handle, enum kiln_slot slot);
