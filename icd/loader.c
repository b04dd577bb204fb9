#include "icd/loader.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "icd/order.h"
#include "icd/system.h"
#include "icd/variables.h"
#include "os/path.h"
#include "os/thread.h"

struct kiln_icd_loader kiln_icd_loader = {.top = &kiln_icd_bottom};
static struct kiln_icd_vendors vendors;
static struct kiln_icd_layers layers;

static struct kiln_mutex start_lock;
static atomic_bool started;
/* The thread that holds the lock, known by the address of its errno: a thread-local would need ld.so linked in. */
static _Atomic(const int *) starter;

/* How the file names of the vendors tried so far begin. The starter appends; other threads read without the lock. */
static char tried_names[KILN_ICD_MAX_PLATFORMS][32];
static atomic_size_t tried_count;

static void note_as_tried(const char *library)
{
    size_t count = tried_count;
    if (count == KILN_COUNT(tried_names))
        return;
    snprintf(tried_names[count], sizeof *tried_names, "%s", kiln_path_name(library));
    tried_count = count + 1;
}

/* By name, because a library has no handle until its constructors return. */
static bool is_vendor_code(const void *address)
{
    struct kiln_icd_region region;
    if (!tried_count || !kiln_icd_system_region_of((uintptr_t)address, &region) || !region.library)
        return false;
    for (size_t i = 0; i < tried_count; i++)
        if (strncmp(tried_names[i], kiln_path_name(region.library), sizeof *tried_names - 1) == 0)
            return true;
    return false;
}

const struct kiln_icd_platform *kiln_icd_listed_platform(cl_platform_id id)
{
    for (cl_uint i = 0; i < kiln_icd_loader.listed_count; i++)
        if (kiln_icd_loader.listed[i]->id == id)
            return kiln_icd_loader.listed[i];
    return NULL;
}

kiln_function kiln_icd_vendor_function(const void *handle, enum kiln_slot slot)
{
    const union kiln_dispatch *table = kiln_icd_table_of(handle);
    for (size_t i = 0; i < vendors.platform_count; i++)
        if (vendors.platforms[i].original == table)
            return vendors.platforms[i].table.functions.slots[slot];
    return table ? table->slots[slot] : NULL;
}

static void log_place(void *context, const char *place, const char *problem)
{
    kiln_icd_log("looking for %s: %s%s%s", (const char *)context, place, problem ? ": " : "", problem ? problem : "");
}

static void log_library(const char *source, const char *library, const char *problem)
{
    if (!library)
        kiln_icd_log("%s: passed over: %s", source, problem);
    else if (problem)
        kiln_icd_log("%s: passed over %s: %s", source, library, problem);
    else
        kiln_icd_log("%s: loaded %s", source, library);
}

static bool own_platform_is_listed(void)
{
    for (size_t i = 0; i < vendors.platform_count; i++)
        if (strcmp(vendors.platforms[i].suffix, KILN_ICD_OWN_SUFFIX) == 0)
            return true;
    return false;
}

static void add_vendor(void *context, const char *source, const char *library, const char *problem)
{
    (void)context;
    struct kiln_reason reason;
    if (library && kiln_icd_is_platform_library(library) && own_platform_is_listed()) {
        problem = "Kiln's platform is listed already";
    } else if (library) {
        note_as_tried(library);
        if (kiln_icd_vendors_add(&vendors, library, &reason) != KILN_ICD_ACCEPTED)
            problem = reason.text;
    }
    log_library(source, library, problem);
}

static void add_layer(void *context, const char *source, const char *library, const char *problem)
{
    (void)context;
    struct kiln_reason reason;
    if (library && !kiln_icd_layers_push(&layers, &kiln_icd_bottom, library, &reason))
        problem = reason.text;
    log_library(source, library, problem);
}

static char *locate_own_platform(void)
{
    char *folder = kiln_library_folder_of(&kiln_icd_bottom);
    char *platform = folder ? kiln_path_join(folder, kiln_icd_system.platform_library) : NULL;
    free(folder);
    return platform;
}

static void list_platforms(void)
{
    cl_uint count = (cl_uint)vendors.platform_count;
    kiln_icd_order_platforms(&vendors, kiln_icd_loader.listed);
    kiln_icd_loader.default_platform = count ? kiln_icd_loader.listed[kiln_icd_default_index(count)] : NULL;
    kiln_icd_loader.listed_count = count;
    if (count)
        kiln_icd_log("platforms listed: %u", count);
    else
        kiln_icd_log("no platform was found; `kiln doctor` says how to get one");
}

static void route_calls(void)
{
    const union kiln_dispatch *top = kiln_icd_layers_top(&layers, &kiln_icd_bottom);
    kiln_icd_loader.top = top;
    for (enum kiln_slot slot = 0; slot < KILN_SLOT_COUNT; slot++) {
        bool direct = top->slots[slot] == kiln_icd_bottom.slots[slot];
        for (size_t i = 0; i < vendors.platform_count; i++)
            direct = direct && !vendors.platforms[i].table.unsafe[slot];
        atomic_store_explicit(&kiln_icd_loader.direct_masks[slot], direct ? UINT32_MAX : 0, memory_order_release);
    }
}

static void finish(bool may_close_libraries)
{
    if (!started || kiln_icd_flag(KILN_OCL_ICD_FORCE_LEGACY_TERMINATION))
        return;
    bool close_libraries = may_close_libraries && !kiln_icd_flag(KILN_OCL_ICD_DISABLE_DYNAMIC_LIBRARY_UNLOADING);
    while (layers.count) {
        /* Taken out of the way first: it may still call the table below, but nothing may call it. */
        const struct kiln_icd_layer *layer = &layers.items[--layers.count];
        route_calls();
        kiln_icd_layer_stop(layer, close_libraries);
    }
    if (close_libraries)
        kiln_icd_vendors_close(&vendors);
}

/* The thread that was starting the loader has not come along, so the child starts again. */
static void recover_in_child(void)
{
    if (starter == &errno)
        return;
    start_lock = (struct kiln_mutex){0};
    starter = NULL;
    if (started)
        return;
    vendors.vendor_count = vendors.platform_count = layers.count = 0;
    kiln_icd_loader.listed_count = 0;
    tried_count = 0;
}

static void register_hooks(void)
{
    kiln_at_fork(NULL, NULL, recover_in_child);
    kiln_icd_system_at_unload(finish);
}

void kiln_icd_start(const void *caller)
{
    /* The starter may be waiting for a thread of the vendor's, which therefore must not wait for the starter. */
    if (started || starter == &errno || is_vendor_code(caller))
        return;
    static struct kiln_once hooks;
    kiln_once(&hooks, register_hooks);

    kiln_mutex_lock(&start_lock);
    if (!started) {
        starter = &errno;
        kiln_icd_search_vendors(&(struct kiln_icd_search){log_place, add_vendor, locate_own_platform, "vendors"});
        list_platforms();
        kiln_icd_search_layers(&(struct kiln_icd_search){log_place, add_layer, NULL, "layers"});
        route_calls();
        started = true;
        starter = NULL;
    }
    kiln_mutex_unlock(&start_lock);
}
