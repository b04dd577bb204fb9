/* Loading a vendor's library and accepting its platforms. */
#pragma once

#include "base/reason.h"
#include "icd/table.h"

#define KILN_ICD_MAX_PLATFORMS 64
/* What tells Kiln's platform from others, whichever name it goes by. */
#define KILN_ICD_OWN_SUFFIX "KILN"

struct kiln_icd_vendor {
    struct kiln_library *library;
    void *(CL_API_CALL *find_function)(const char *name); /* may be NULL */
    bool unloadable;
};

struct kiln_icd_platform {
    cl_platform_id id;
    const struct kiln_icd_vendor *vendor;
    char suffix[64];
    const union kiln_dispatch *original; /* the table that its objects lead to */
    struct kiln_icd_table table;
};

/* Zero is the empty set. It must never move, because objects of cl_khr_icd 2.0 point into it. */
struct kiln_icd_vendors {
    size_t vendor_count;
    _Atomic size_t platform_count; /* a vendor's own thread may make a call while the set grows */
    struct kiln_icd_vendor vendors[KILN_ICD_MAX_PLATFORMS];
    struct kiln_icd_platform platforms[KILN_ICD_MAX_PLATFORMS];
};

enum kiln_icd_outcome {
    KILN_ICD_ACCEPTED,
    KILN_ICD_DUPLICATE,
    KILN_ICD_NOT_LOADED,
    KILN_ICD_IS_LOADER,
    KILN_ICD_NO_ENTRY_POINT,
    KILN_ICD_NO_PLATFORM,
    KILN_ICD_UNUSABLE,
};

/* Opens a vendor or a layer. NULL with a reason. */
struct kiln_library *kiln_icd_library_open(const char *name, struct kiln_reason *reason);

/* Appends the library's platforms. Any outcome but the first comes with a reason. */
enum kiln_icd_outcome kiln_icd_vendors_add(struct kiln_icd_vendors *set, const char *library,
                                           struct kiln_reason *reason);
/* Closes the libraries that allow it, newest first, and leaves the set as it is. */
void kiln_icd_vendors_close(const struct kiln_icd_vendors *set);

/* A string query's answer, for the caller to free; or NULL. */
char *kiln_icd_platform_text(const struct kiln_icd_platform *platform, cl_platform_info query);
cl_uint kiln_icd_platform_device_count(const struct kiln_icd_platform *platform, cl_device_type type);

/* Platforms are listed by rank, lowest first. */
enum kiln_icd_rank { KILN_ICD_HAS_GPU, KILN_ICD_HAS_DEVICE, KILN_ICD_HAS_NOTHING };
enum kiln_icd_rank kiln_icd_platform_rank(const struct kiln_icd_platform *platform);
