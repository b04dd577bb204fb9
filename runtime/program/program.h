#pragma once

#include "base/text.h"
#include "os/thread.h"
#include "runtime/context.h"
#include "runtime/fault.h"

enum kiln_startup { KILN_STARTUP_DUE, KILN_STARTUP_DONE, KILN_STARTUP_FAILED };

/* A program as it stands for one device. */
struct kiln_variant {
    struct kiln_device *device;
    cl_build_status status;
    char *options;
    struct kiln_text log;
    cl_program_binary_type type;
    struct kiln_text linkable;         /* the binary, if it is a compiled object or a library */
    struct kiln_code_object *code;     /* the binary, if it is an executable */
    struct kiln_recipe *recipe;        /* of either binary, if the GPU is emulated and Kiln built it */
    bool uniform_groups;               /* whether this build's options forbid partial work-groups */
    struct kiln_module *module;        /* `code` on the GPU, from its first launch on */
    struct kiln_marks variable_marks;  /* on its variables, as one byte; the scheduler's lock guards them */
    _Atomic enum kiln_startup startup; /* of `module`; it changes under the next lock */
    struct kiln_mutex startup_lock;
};

enum kiln_program_origin { KILN_FROM_SOURCE, KILN_FROM_BINARIES, KILN_FROM_LINK };

struct kiln_program {
    struct kiln_object object;
    struct kiln_context *context;
    enum kiln_program_origin origin;
    struct kiln_text source;

    /*
     * Guards the rest. A program that has kernels cannot be built again, so whoever holds a kernel may read the
     * variants that it was made from without the lock, but for their `module`.
     */
    struct kiln_mutex lock;
    size_t kernel_count;
    cl_uint variant_count;
    struct kiln_variant variants[];
};

KILN_DEFINE_HANDLE(program, cl_program, KILN_TAG_PROGRAM)

/* An empty program, with a variant for each device. */
cl_int kiln_program_create(struct kiln_context *context, enum kiln_program_origin origin,
                           struct kiln_device *const *devices, cl_uint count, struct kiln_program **out_program);
void kiln_program_release(struct kiln_program *program);

/* NULL if the program is not for that device. */
struct kiln_variant *kiln_program_variant(struct kiln_program *program, const struct kiln_device *device);

static inline bool kiln_variant_is_executable(const struct kiln_variant *variant)
{
    return variant->status == CL_BUILD_SUCCESS && variant->code;
}

/* What CL_PROGRAM_BINARIES gives; empty if there is none. */
struct kiln_span kiln_variant_binary(const struct kiln_variant *variant);
/* Copies a binary of any type into a variant that has none. Gives CL_INVALID_BINARY if it is not for that device. */
cl_int kiln_variant_set_binary(struct kiln_variant *variant, struct kiln_span binary, struct kiln_reason *reason);
void kiln_variant_drop_binary(struct kiln_variant *variant);

/* Loads an executable variant on its GPU, the first time. The module lives while the program has a kernel. */
cl_int kiln_program_load(struct kiln_program *program, struct kiln_variant *variant, struct kiln_module **out_module);
