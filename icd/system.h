/* All that the loader does differently from one operating system to the next. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "icd/search.h"

extern const struct kiln_icd_system {
    const char *loader_library;         /* what applications link */
    const char *loader_stem;            /* how the file name of any loader begins */
    const char *platform_library;       /* Kiln's */
    const char *trace_library;          /* Kiln's trace layer */
    const char *library_path_variable;  /* the folders that programs take libraries from */
    const char *vendor_folder;          /* NULL where vendors are not registered in files */
    const char *packaged_vendor_folder; /* for what `vendor_folder` has no file of the same name */
} kiln_icd_system;

/* False where whoever set the loader's variables may have fewer rights than this process. */
bool kiln_icd_system_trusts_variables(void);
/* For `kiln run`: puts a folder before the system's for its children, where `library_path_variable` cannot. */
void kiln_icd_system_prefer_folder(const char *folder);

/* Report what is registered with the system. Variables are the caller's business. */
void kiln_icd_system_search_vendors(const struct kiln_icd_search *search);
void kiln_icd_system_search_layers(const struct kiln_icd_search *search);

/* A run of readable addresses, `end` excluded. */
struct kiln_icd_region {
    uintptr_t start, end;
    bool executable;
    const char *library; /* the path of the one that it is part of, borrowed; NULL if none or not known */
};

/* False if `address` cannot be read. A system that will not say gives one executable region that holds everything. */
bool kiln_icd_system_region_of(uintptr_t address, struct kiln_icd_region *out_region);

/*
 * Has `finish` called when this library is unloaded or the process ends. It is told whether it may close libraries.
 * Where that would not be safe, the library stays loaded instead.
 */
void kiln_icd_system_at_unload(void (*finish)(bool may_close_libraries));
