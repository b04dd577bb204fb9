#include "runtime/program/bindings.h"

#include <stdlib.h>
#include <string.h>

struct kiln_bindings *kiln_bindings_create(const struct kiln_kernel_info *signature)
{
    size_t size = sizeof(struct kiln_bindings) + signature->visible_count * sizeof(struct kiln_binding) +
                  signature->kernarg_bytes;
    struct kiln_bindings *bindings = calloc(1, size);
    if (bindings) {
        bindings->size = size;
        bindings->count = signature->visible_count;
    }
    return bindings;
}

struct kiln_bindings *kiln_bindings_clone(const struct kiln_bindings *bindings)
{
    struct kiln_bindings *clone = malloc(bindings->size);
    return clone ? memcpy(clone, bindings, bindings->size) : NULL;
}

uint64_t kiln_lds_place(const struct kiln_argument_info *argument, size_t size, uint64_t *used)
{
    uint64_t alignment = KILN_MAX(argument->pointee_align, 1);
    uint64_t start = KILN_ROUND_UP(*used, alignment);
    *used = start + KILN_MIN(size, UINT32_MAX); /* far too much already, and the sum cannot wrap */
    return start;
}

uint64_t kiln_bindings_lds_bytes(const struct kiln_bindings *bindings, const struct kiln_kernel_info *info)
{
    uint64_t used = info->lds_bytes;
    for (uint32_t i = 0; i < bindings->count; i++)
        if (info->arguments[i].kind == KILN_ARGUMENT_LOCAL_POINTER && bindings->items[i].is_set)
            kiln_lds_place(&info->arguments[i], bindings->items[i].local_bytes, &used);
    return used;
}
