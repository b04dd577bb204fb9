/* A vendor's dispatch table as it can safely be used. */
#pragma once

#include <stdbool.h>

#include "base/entry_points.h"
#include "os/library.h"

/* How every OpenCL object begins. Only objects of cl_khr_icd 2.0 have the second member. */
struct kiln_icd_object {
    const union kiln_dispatch *dispatch;
    const union kiln_dispatch *loader_table;
};

static inline bool kiln_icd_is_tag(kiln_function slot)
{
    return (intptr_t)slot == CL_ICD2_TAG_KHR;
}

/* The table that calls on `handle` go through. */
static inline const union kiln_dispatch *kiln_icd_table_of(const void *handle)
{
    const struct kiln_icd_object *object = handle;
    if (__builtin_expect(kiln_icd_is_tag(object->dispatch->slots[KILN_SLOT_clGetPlatformIDs]), false))
        return object->loader_table;
    return object->dispatch;
}

struct kiln_icd_table {
    union kiln_dispatch functions; /* NULL where the vendor has none */
    /* The slots of the vendor's own table that must not be read or followed. */
    bool unsafe[KILN_SLOT_COUNT];
};

const char *kiln_icd_slot_name(enum kiln_slot slot);

/* How many of the two tags of cl_khr_icd 2.0 a vendor's table has. */
int kiln_icd_count_tags(const union kiln_dispatch *original);

/* Copies what is sound of a cl_khr_icd 1.0 table, which belongs to `library`. */
void kiln_icd_table_copy(struct kiln_icd_table *table, const union kiln_dispatch *original,
                         struct kiln_library *library);
/* Asks a cl_khr_icd 2.0 platform for each function. */
void kiln_icd_table_collect(struct kiln_icd_table *table, cl_platform_id platform,
                            clIcdGetFunctionAddressForPlatformKHR_fn find, struct kiln_library *library);

/* Whether `function` is the loader's own, as happens when the dynamic linker binds a vendor's name to our export. */
bool kiln_icd_is_loader_code(const void *function);
