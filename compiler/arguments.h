/* What the steps of a build tell clang: the flags that its driver would pass, and Kiln's own. */
#pragma once

#include "compiler/build.h"

#define TRIPLE "amdgcn-amd-amdhsa"

#define ADD(arguments, ...) kiln_add_all((arguments), (const char *const[]){__VA_ARGS__, NULL})
void kiln_add_all(struct kiln_strings *arguments, const char *const *words);

enum kiln_reading {
    KILN_READ_MODULE,
    KILN_READ_ALL_ERRORS,    /* the module, without stopping at the first error */
    KILN_READ_WITH_LINES,    /* the module, with a line for each instruction */
    KILN_READ_STRICT_INLINE, /* the module under C99's rules, which define no function that is only `inline` */
    KILN_READ_WITHOUT_INLINE,
    KILN_READ_NAMES, /* nothing, but the log has a line for each name that the source declares */
    KILN_READ_PREPROCESSED,
};

/* What the driver and its front end spell alike. */
void kiln_add_code_settings(struct kiln_strings *arguments, const struct kiln_code_settings *code);
/* The start of any step for the GPU: all that is the same whatever it reads and wherever its output goes. */
void kiln_add_opencl_arguments(struct kiln_strings *arguments, const struct kiln_build *build,
                               const struct kiln_code_settings *code);
void kiln_add_default_header(struct kiln_strings *arguments, const struct kiln_build *build);
/* The source, with its prelude, macros and folders. */
void kiln_add_source_arguments(struct kiln_strings *arguments, const struct kiln_build *build,
                               enum kiln_reading reading);
void kiln_add_llvm_options(struct kiln_strings *arguments, const struct kiln_build *build);
/* The device libraries, in the order of linking. */
void kiln_find_libraries(const struct kiln_build *build, struct kiln_strings *paths);
