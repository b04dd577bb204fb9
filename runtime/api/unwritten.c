/* Stands in for the functions that are not written yet, so that the library links. It goes when the last one is. */
#include "runtime/core/error.h"
#include "runtime/core/kernel.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

#define ENTRY(name, node, result, failure, route, ...)                                                                 \
    __attribute__((weak)) result CL_API_CALL name(KILN_PARAMETERS(__VA_ARGS__))                                        \
    {                                                                                                                  \
        KILN_FAIL_##failure(kiln_fail(CL_INVALID_OPERATION, #name " is not written yet"));                             \
    }
#include "base/entry_points.def"
#undef ENTRY

__attribute__((weak)) struct kiln_bindings *kiln_bindings_create(const struct kiln_kernel_info *signature)
{
    return (struct kiln_bindings *)signature;
}

__attribute__((weak)) struct kiln_bindings *kiln_bindings_clone(const struct kiln_bindings *bindings)
{
    return (struct kiln_bindings *)bindings;
}

__attribute__((weak)) void kiln_bindings_free(struct kiln_bindings *bindings)
{
}

__attribute__((weak)) uint64_t kiln_bindings_lds_bytes(const struct kiln_bindings *bindings,
                                                       const struct kiln_kernel_info *info)
{
    return info->lds_bytes;
}
