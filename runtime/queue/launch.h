/* A kernel launch, with its arguments as they were when it was enqueued. */
#pragma once

#include "amdgpu/arguments.h"
#include "runtime/memory/image.h"
#include "runtime/program/kernel.h"
#include "runtime/queue/queue.h"

/* An argument that leads to memory: a buffer, a pipe, an image or a sampler. */
struct kiln_launch_operand {
    const struct kiln_argument_info *argument;
    struct kiln_mem *mem; /* retained; NULL for a sampler */
    enum kiln_use use;
    uint32_t descriptor[KILN_IMAGE_DESCRIPTOR_WORDS]; /* if it has one */
    bool needs_stand_in;
    struct kiln_site stand_in; /* owned; see stand_in.h */
};

static inline bool kiln_has_descriptor(const struct kiln_argument_info *argument)
{
    return argument->kind == KILN_ARGUMENT_IMAGE || argument->kind == KILN_ARGUMENT_SAMPLER;
}

struct kiln_launch_command {
    struct kiln_command command;
    struct kiln_kernel *kernel;
    struct kiln_variant *variant;
    const struct kiln_argument_info *printf_argument; /* NULL if it cannot print */
    uint32_t queue_bytes;                             /* of its device queues together; 0 if it has none */
    uint64_t children_time;                           /* as in its event */
    struct kiln_launch launch;
    /* What `launch` points at. The stream adds the addresses, and the allocations, of what it lends. */
    char *arguments;
    struct kiln_alloc **allocs;
    struct kiln_grant *grants;
    uint64_t position; /* among the launches that its stream has taken, from 1 */
    uint64_t ticket;
    uint64_t first_piece_start; /* on the GPU, if it was timed and had several */
    bool has_stand_ins, has_pieces;
    size_t operand_count, descriptor_count;
    struct kiln_launch_operand operands[];
};

/* NULL if the command is of another kind. */
struct kiln_launch_command *kiln_launch_of(struct kiln_command *command);

/* The kernel is built for the queue's device, and the range suits it. The arguments are checked here. */
cl_int kiln_enqueue_launch(const struct kiln_order *order, struct kiln_kernel *kernel, const struct kiln_range *range);

/* Another kernel of the same program, with the same memory, for kiln_stream_run(). It owns nothing. */
struct kiln_launch_command kiln_launch_beside(const struct kiln_launch_command *launch,
                                              const struct kiln_kernel_info *info, const struct kiln_range *range,
                                              char *arguments);

/* Fills `range->group` for an application that leaves the choice to the platform. No size of the grid is 0. */
void kiln_choose_group(const struct kiln_kernel_info *info, bool must_divide, struct kiln_range *range);
