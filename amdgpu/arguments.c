#include "amdgpu/arguments.h"

#include <string.h>

void kiln_argument_store(const struct kiln_argument_info *argument, uint64_t value, void *segment)
{
    memcpy((char *)segment + argument->offset, &value, KILN_MIN(argument->size, sizeof value));
}

uint64_t kiln_argument_load(const struct kiln_argument_info *argument, const void *segment)
{
    uint64_t value = 0;
    memcpy(&value, (const char *)segment + argument->offset, KILN_MIN(argument->size, sizeof value));
    return value;
}

/* False for a kind that does not follow from the range. */
static bool value_from_range(enum kiln_argument_kind kind, const struct kiln_range *range, uint64_t *out_value)
{
#define FOR_EACH_AXIS(name, value)                                                                                     \
    case KILN_ARGUMENT_HIDDEN_##name##_X:                                                                              \
    case KILN_ARGUMENT_HIDDEN_##name##_Y:                                                                              \
    case KILN_ARGUMENT_HIDDEN_##name##_Z:                                                                              \
        axis = kind - KILN_ARGUMENT_HIDDEN_##name##_X;                                                                 \
        *out_value = value;                                                                                            \
        return true;

    unsigned axis;
    switch (kind) {
        FOR_EACH_AXIS(GLOBAL_OFFSET, range->offset[axis])
        FOR_EACH_AXIS(BLOCK_COUNT, range->grid[axis] / range->group[axis]) /* whole groups only */
        FOR_EACH_AXIS(GROUP_SIZE, range->group[axis])
        FOR_EACH_AXIS(REMAINDER, range->grid[axis] % range->group[axis])
    case KILN_ARGUMENT_HIDDEN_GRID_DIMS:
        *out_value = range->dimensions;
        return true;
    default:
        return false;
    }
#undef FOR_EACH_AXIS
}

void kiln_hidden_arguments_store(const struct kiln_kernel_info *kernel, const struct kiln_range *range,
                                 uint32_t dynamic_lds_bytes, void *segment)
{
    for (uint32_t i = kernel->visible_count; i < kernel->argument_count; i++) {
        const struct kiln_argument_info *argument = &kernel->arguments[i];
        uint64_t value = argument->kind == KILN_ARGUMENT_HIDDEN_DYNAMIC_LDS_SIZE ? dynamic_lds_bytes : 0;
        value_from_range(argument->kind, range, &value);
        kiln_argument_store(argument, value, segment);
    }
}

void kiln_piece_arguments_store(const struct kiln_kernel_info *kernel, const struct kiln_range *range, uint64_t pointer,
                                void *segment)
{
    for (uint32_t i = kernel->visible_count; i < kernel->argument_count; i++) {
        const struct kiln_argument_info *argument = &kernel->arguments[i];
        uint64_t value = pointer;
        if (argument->kind == KILN_ARGUMENT_HIDDEN_PIECE || value_from_range(argument->kind, range, &value))
            kiln_argument_store(argument, value, segment);
    }
}

void kiln_global_offset_load(const struct kiln_kernel_info *kernel, const void *segment, uint64_t offset[3])
{
    for (uint32_t i = kernel->visible_count; i < kernel->argument_count; i++) {
        const struct kiln_argument_info *argument = &kernel->arguments[i];
        unsigned axis = argument->kind - KILN_ARGUMENT_HIDDEN_GLOBAL_OFFSET_X;
        if (axis < 3)
            memcpy(&offset[axis], (const char *)segment + argument->offset, KILN_MIN(argument->size, sizeof *offset));
    }
}

const struct kiln_argument_info *kiln_printf_argument(const struct kiln_kernel_info *kernel)
{
    for (uint32_t i = kernel->visible_count; i < kernel->argument_count; i++)
        if (kernel->arguments[i].kind == KILN_ARGUMENT_HIDDEN_PRINTF_BUFFER)
            return &kernel->arguments[i];
    return NULL;
}
