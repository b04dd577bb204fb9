#include "backends/emu/report.h"

#include <stdio.h>
#include <string.h>

/* Within this many bytes of some allocation, that one is probably what the kernel meant. */
enum { NEAR_MISS_BYTES = 1 << 20 };

static uint64_t value_of(const struct kiln_launch *launch, const struct kiln_argument_info *argument)
{
    uint64_t value = 0;
    memcpy(&value, (const char *)launch->arguments + argument->offset, KILN_MIN(argument->size, sizeof value));
    return value;
}

/* So that the report names the work-item as get_global_id() does. */
static void add_global_offset(const struct kiln_launch *launch, struct kiln_emu_fault *fault)
{
    for (uint32_t i = 0; i < launch->kernel->argument_count; i++) {
        const struct kiln_argument_info *argument = &launch->kernel->arguments[i];
        unsigned axis = argument->kind - KILN_ARGUMENT_HIDDEN_GLOBAL_OFFSET_X;
        if (axis < 3)
            fault->global_id[axis] += value_of(launch, argument);
    }
}

/* 0 for an address inside. */
static uint64_t distance(uint64_t address, uint64_t start, uint64_t size)
{
    return address < start ? start - address : address - KILN_MIN(address, start + size - 1);
}

static const struct kiln_alloc *buffer_of(const struct kiln_launch *launch, const struct kiln_argument_info *argument)
{
    if (argument->kind != KILN_ARGUMENT_GLOBAL_BUFFER)
        return NULL;
    for (size_t i = 0; i < launch->alloc_count; i++)
        if (distance(value_of(launch, argument), launch->allocs[i]->address, launch->allocs[i]->size) == 0)
            return launch->allocs[i];
    return NULL;
}

/* The application never sees a GPU address, so it knows a buffer only as one of the kernel's arguments. */
static void name_nearest_argument(const struct kiln_launch *launch, struct kiln_emu_fault *fault)
{
    struct kiln_emu_mapping *nearest = &fault->nearest;
    uint64_t miss = distance(fault->address, nearest->address, nearest->size);
    uint64_t limit = miss <= NEAR_MISS_BYTES ? miss + 1 : UINT64_MAX;
    for (uint32_t i = 0; i < launch->kernel->visible_count; i++) {
        const struct kiln_argument_info *argument = &launch->kernel->arguments[i];
        const struct kiln_alloc *buffer = buffer_of(launch, argument);
        if (!buffer)
            continue;
        miss = distance(fault->address, buffer->address, buffer->size);
        if (miss >= limit && buffer->address != nearest->address) /* whose mapping may be padded */
            continue;
        limit = miss;
        *nearest = (struct kiln_emu_mapping){.address = buffer->address, .size = buffer->size};
        snprintf(nearest->label, sizeof nearest->label, "the buffer of argument %u%s%.28s", i,
                 *argument->name ? ", " : "", argument->name);
    }
}

void kiln_emu_report(const struct kiln_launch *launch, struct kiln_emu_fault *fault, struct kiln_reason *reason)
{
    add_global_offset(launch, fault);
    if (fault->nearest.size)
        name_nearest_argument(launch, fault);
    kiln_emu_fault_describe(fault, launch->kernel->name, reason);
}
