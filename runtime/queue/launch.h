/* A kernel launch, with its arguments as they were when it was enqueued. */
#pragma once

#include "amdgpu/arguments.h"
#include "runtime/memory/image.h"
#include "runtime/program/kernel.h"
#include "runtime/queue/queue.h"

/* An argument that leads to memory: a buffer, an image or a sampler. */
struct kiln_launch_operand {
    const struct kiln_argument_info *argument;
    struct kiln_mem *mem; /* retained; NULL for a sampler */
    enum kiln_use use;
    uint32_t descriptor[KILN_IMAGE_DESCRIPTOR_WORDS]; /* unless it is a buffer */
    bool needs_stand_in;
    struct kiln_site stand_in; /* owned; see stand_in.h */
};

struct kiln_launch_command {
    struct kiln_command command;
    struct kiln_kernel *kernel;
    const struct kiln_argument_info *printf_argument; /* NULL if it cannot print */
    struct kiln_launch launch;
    /* What `launch` points at. The stream adds the addresses, and the allocations, of descriptors and printf. */
    char *arguments;
    struct kiln_alloc **allocs;
    uint64_t position; /* among the launches that its stream has taken, from 1 */
    uint64_t ticket;
    bool has_stand_ins;
    size_t operand_count, descriptor_count;
    struct kiln_launch_operand operands[];
};

/* NULL if the command is of another kind. */
struct kiln_launch_command *kiln_launch_of(struct kiln_command *command);

/* The kernel is built for the queue's device, and the range suits it. The arguments are checked here. */
cl_int kiln_enqueue_launch(const struct kiln_order *order, struct kiln_kernel *kernel, const struct kiln_range *range);

/* Fills `range->group` for an application that leaves the choice to the platform. No size of the grid is 0. */
void kiln_choose_group(const struct kiln_kernel_info *info, bool must_divide, struct kiln_range *range);
