/* The variables that Khronos' loader and ocl-icd read. docs/loader.md gives their meanings. */
#pragma once

#include <stdbool.h>

#include "base/macros.h"

#define KILN_ICD_VARIABLES(X)                                                                                          \
    X(OCL_ICD_FILENAMES)                                                                                               \
    X(OCL_ICD_VENDORS)                                                                                                 \
    X(OPENCL_VENDOR_PATH)                                                                                              \
    X(OCL_ICD_PLATFORM_SORT)                                                                                           \
    X(OCL_ICD_DEFAULT_PLATFORM)                                                                                        \
    X(OCL_ICD_ASSUME_ICD_EXTENSION)                                                                                    \
    X(OPENCL_LAYERS)                                                                                                   \
    X(OPENCL_LAYER_PATH)                                                                                               \
    X(OCL_ICD_ENABLE_TRACE)                                                                                            \
    X(OCL_ICD_DEBUG)                                                                                                   \
    X(OCL_ICD_FORCE_LEGACY_TERMINATION)                                                                                \
    X(OCL_ICD_DISABLE_DYNAMIC_LIBRARY_UNLOADING)

enum kiln_icd_variable {
#define ENUMERATOR(name) KILN_##name,
    KILN_ICD_VARIABLES(ENUMERATOR)
#undef ENUMERATOR
        KILN_ICD_VARIABLE_COUNT
};

extern const char *const kiln_icd_variable_names[KILN_ICD_VARIABLE_COUNT];

/* Borrowed. NULL if the variable is unset or blank, and in secure execution or an elevated process. */
const char *kiln_icd_variable(enum kiln_icd_variable variable);
/* Whether the value is `word`, in any letter case. */
bool kiln_icd_variable_is(enum kiln_icd_variable variable, const char *word);
bool kiln_icd_flag(enum kiln_icd_variable variable);

/* A line on standard error, if KILN_LOG or either peer's switch asks for the loader's reasons. */
void kiln_icd_log(const char *format, ...) KILN_PRINTF(1);
