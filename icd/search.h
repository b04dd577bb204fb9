/* Where vendors and layers are registered. A search loads nothing, so the loader and `kiln doctor` share it. */
#pragma once

#include <stdbool.h>

/* Strings are borrowed for the call. `problem` is NULL when all is well. */
struct kiln_icd_search {
    /* A folder, variable or registry key is about to be read. */
    void (*on_place)(void *context, const char *place, const char *problem);
    /* `source` is the file or variable that names `library`. With a problem, there is no library. */
    void (*on_library)(void *context, const char *source, const char *library, const char *problem);
    /* Vendors only: the path at which Kiln's own platform would lie, for the search to free; or NULL. */
    char *(*locate_own_platform)(void);
    void *context;
};

/* The `source` of Kiln's own platform when nothing registers it. */
#define KILN_ICD_BESIDE_LOADER "beside the loader"

/* Whether the file has the name of Kiln's platform. One such is listed, and further copies are passed over. */
bool kiln_icd_is_platform_library(const char *library);

/* Both report libraries in the order in which they are to be loaded. */
void kiln_icd_search_vendors(const struct kiln_icd_search *search);
void kiln_icd_search_layers(const struct kiln_icd_search *search);

/* For icd/system.h: reports the files whose names end in `extension`, in each folder of a path list. */
void kiln_icd_search_folders(const struct kiln_icd_search *search, const char *folders, const char *extension);
/* For icd/system.h: the vendors in `folder`, then those in `packaged` whose files have no namesake in `folder`. */
void kiln_icd_search_vendor_folders(const struct kiln_icd_search *search, const char *folder, const char *packaged);
/* For icd/system.h: reports one library that `source` names. */
void kiln_icd_search_report(const struct kiln_icd_search *search, const char *source, const char *library);
