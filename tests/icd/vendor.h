/*
 * The tests' vendor is one library, copied under many names. The name, less ".so", is its platform's name and suffix,
 * and the words in it choose how it behaves:
 *
 *   gpu, empty         has a GPU, or no device; otherwise a CPU
 *   none, twins        offers no platform, or two
 *   icd2               follows cl_khr_icd 2.0; with `onetag` or `nosetter`, only in part
 *   gap, stray         has NULL in the slot of clFinish, or a value that is no address
 *   short, ragged      has a table that ends with OpenCL 1.2, before unreadable memory or before other data
 *   tangled            has the loader's clFinish in its table, as it gets by exporting its own without -Bsymbolic
 *   lax                neither lists cl_khr_icd nor gives clGetPlatformInfo by name
 *   nosuffix           does not answer CL_PLATFORM_ICD_SUFFIX_KHR
 *   unloadable         follows cl_khr_icd_unloadable
 *   reentrant          calls clGetPlatformIDs from its constructor and while it is being listed; with `helper`, on
 *                      another thread that it waits for
 *   noisy              prints a zero byte as it loads
 *   slow               does not finish being listed until `may_finish_listing` is set
 *   crash, exit, hang  does that in its constructor; with `interrupted`, it first ends the process that started it
 */
#pragma once

#include <stdatomic.h>

#include "base/entry_points.h"

/* What recorded calls give: this status, or this plus the slot as a pointer. */
#define VENDOR_STATUS(slot) (-2000 - (cl_int)(slot))
#define VENDOR_POINTER(slot) ((uintptr_t)0x7000 + (slot))

/* Exported as `vendor_state`. */
struct vendor_state {
    /* Every call but clGetPlatformInfo and clGetDeviceIDs is only recorded. This makes those two the same. */
    int records_everything;
    int calls, slot; /* the slot and arguments are the last call's */
    uint64_t arguments[KILN_MAX_PARAMETERS];

    int times_listed, device_queries;
    atomic_bool is_being_listed, may_finish_listing;
    cl_int reentrant_status;
    /* They all lead to this vendor, so each can pass for any kind of object. The first two are platforms. */
    struct vendor_object {
        const void *dispatch, *loader_data;
    } objects[KILN_MAX_PARAMETERS + 2];
};
