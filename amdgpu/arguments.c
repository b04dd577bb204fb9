#include "amdgpu/arguments.h"

#include <string.h>

void kiln_argument_store(const struct kiln_argument_info *argument, uint64_t value, void *segment)
{
    memcpy((char *)segment + argument->offset, &value, KILN_MIN(argument->size, sizeof value));
}

static uint64_t hidden_value(enum kiln_argument_kind kind, const struct kiln_range *range, uint32_t dynamic_lds_bytes)
{
#define FOR_EACH_AXIS(name, value)                                                                                     \
    case KILN_ARGUMENT_HIDDEN_##name##_X:                                                                              \
    case KILN_ARGUMENT_HIDDEN_##name##_Y:                                                                              \
    case KILN_ARGUMENT_HIDDEN_##name##_Z:                                                                              \
        axis = kind - KILN_ARGUMENT_HIDDEN_##name##_X;                                                                 \
        return value;

    unsigned axis;
    switch (kind) {
        FOR_EACH_AXIS(GLOBAL_OFFSET, range->offset[axis])
        FOR_EACH_AXIS(BLOCK_COUNT, range->grid[axis] / range->group[axis]) /* whole groups only */
        FOR_EACH_AXIS(GROUP_SIZE, range->group[axis])
        FOR_EACH_AXIS(REMAINDER, range->grid[axis] % range->group[axis])
    case KILN_ARGUMENT_HIDDEN_GRID_DIMS:
        return range->dimensions;
    case KILN_ARGUMENT_HIDDEN_DYNAMIC_LDS_SIZE:
        return dynamic_lds_bytes;
    default:
        return 0;
    }
#undef FOR_EACH_AXIS
}

void kiln_hidden_arguments_store(const struct kiln_kernel_info *kernel, const struct kiln_range *range,
                                 uint32_t dynamic_lds_bytes, void *segment)
{
    for (uint32_t i = kernel->visible_count; i < kernel->argument_count; i++) {
        const struct kiln_argument_info *argument = &kernel->arguments[i];
        kiln_argument_store(argument, hidden_value(argument->kind, range, dynamic_lds_bytes), segment);
    }
}

const struct kiln_argument_info *kiln_printf_argument(const struct kiln_kernel_info *kernel)
{
    for (uint32_t i = kernel->visible_count; i < kernel->argument_count; i++)
        if (kernel->arguments[i].kind == KILN_ARGUMENT_HIDDEN_PRINTF_BUFFER)
            return &kernel->arguments[i];
    return NULL;
}
