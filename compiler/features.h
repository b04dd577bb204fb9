/* What a device offers. Its queries, its predefined macros and the tests' probes all come from here. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "amdgpu/target.h"

/* Packed as cl_version is. */
#define KILN_CL_VERSION(major, minor) ((uint32_t)(major) << 22 | (uint32_t)(minor) << 12)

/* Both a query and a macro give it. */
#define KILN_OPENCL_VERSION 300

enum kiln_feature_kind {
    KILN_FEATURE_EXTENSION,     /* in CL_DEVICE_EXTENSIONS, with a macro */
    KILN_FEATURE_API_EXTENSION, /* the same, but it adds nothing to the language */
    KILN_FEATURE_OPENCL_C,      /* in CL_DEVICE_OPENCL_C_FEATURES, with a macro in OpenCL C 3.0 */
};

struct kiln_feature {
    const char *name;
    uint32_t version;
    enum kiln_feature_kind kind;
    uint32_t needs;       /* kiln_target_flag bits */
    unsigned pragma_from; /* the first version of OpenCL C in which clang knows its pragma */
};

extern const struct kiln_feature kiln_features[];
extern const size_t kiln_feature_count;

static inline bool kiln_feature_on(const struct kiln_feature *feature, const struct kiln_target *target)
{
    return (target->flags & feature->needs) == feature->needs;
}

struct kiln_language {
    const char *name; /* as -cl-std= takes it */
    unsigned number;  /* __OPENCL_C_VERSION__ */
    uint32_t version;
    bool is_cxx; /* C++ for OpenCL, which has the number and the version of the OpenCL C that it builds on */
};

extern const struct kiln_language kiln_languages[];
extern const size_t kiln_language_count;

#define KILN_DEFAULT_LANGUAGE "1.2"    /* what is built without -cl-std */
#define KILN_COMPATIBLE_LANGUAGE "2.0" /* the newest that has all of the earlier ones: CL_DEVICE_OPENCL_C_VERSION */
