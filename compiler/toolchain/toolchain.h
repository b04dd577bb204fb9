/* Finds compilers and device libraries, each on its own, and pairs them for a GPU. Thread-safe. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "amdgpu/target.h"
#include "base/strings.h"
#include "base/text.h"

#define KILN_OLDEST_CLANG 15

struct kiln_clang {
    char *path;
    unsigned major;
    char *resource_folder; /* has include/opencl-c-base.h */
    char *linker;          /* ld.lld; NULL if none was found for it */
    bool is_named;         /* by KILN_CLANG or ROCM_PATH, so it goes before all others */
    bool is_amds;          /* from ROCm, which knows its GPUs before LLVM's release of that number does */
    bool matches_worker;
    bool is_only_worker; /* the worker's LLVM has no clang program here, and `path` is the worker */
};

struct kiln_device_libs {
    char *folder;
    unsigned llvm_major; /* of the LLVM that wrote them, which no older one can read */
    bool is_named;       /* by KILN_DEVICE_LIBS or ROCM_PATH */
};

/* Everything usable that was found, in the order of the search. */
struct kiln_survey {
    struct kiln_clang *clangs;
    size_t clang_count;
    struct kiln_device_libs *libs;
    size_t libs_count;
    struct kiln_strings clang_places, libs_places; /* the folders that were tried */
    struct kiln_strings problems;                  /* a line for each wrong setting and each find that is of no use */
    bool was_interrupted; /* a compiler was killed or could not start when it was asked for its version */
};

/*
 * Searches once for each state of the settings, and starts a process only for a named or sole compiler whose files do
 * not show its version. The result is never freed. NULL when memory runs out.
 */
const struct kiln_survey *kiln_toolchain_survey(void);

struct kiln_toolchain {
    const struct kiln_clang *clang;
    const struct kiln_device_libs *libs;
    bool uses_worker;
};

/* The pair that builds for `target`. If there is none, `why_not` gains lines on what is missing and how to get it. */
bool kiln_toolchain_choose(const struct kiln_target *target, struct kiln_toolchain *out_toolchain,
                           struct kiln_text *why_not);

/* What a build asks of a toolchain beyond its GPU. Zero asks nothing. */
struct kiln_toolchain_needs {
    unsigned object_version;
    unsigned bitcode_major; /* of the compiled objects that it links */
};

bool kiln_toolchain_choose_for(const struct kiln_target *target, struct kiln_toolchain_needs needs,
                               struct kiln_toolchain *out_toolchain, struct kiln_text *why_not);

/* The files that make a folder one of device libraries, in the order of linking. */
extern const char *const kiln_main_libraries[3];
/* The path that the library for `target` has, if `libs` know that GPU; for the caller to free. */
char *kiln_isa_library(const struct kiln_device_libs *libs, const struct kiln_target *target);
