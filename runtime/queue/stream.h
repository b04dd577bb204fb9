/* A queue's way to its GPU: the ring, and the memory that launches borrow while they are on it. Not thread-safe. */
#pragma once

#include "runtime/context.h"
#include "runtime/queue/nursery.h"

struct kiln_launch_command;

enum {
    KILN_STREAM_DESCRIPTORS = 1024,
    KILN_STREAM_ALLOCS = 6, /* the most that it adds to a launch and a child of it */
};

/* All but `context` and `device` start as zeros, and are made when a launch first needs them. */
struct kiln_stream {
    struct kiln_context *context;
    struct kiln_device *device;
    struct kiln_ring *ring;
    uint64_t submitted;
    size_t outstanding;

    struct kiln_alloc *descriptors;
    size_t descriptors_used; /* since the ring was last empty */
    struct kiln_alloc *printf_buffer;
    const struct kiln_launch_command *printer; /* the outstanding launch which has the buffer */
    struct kiln_alloc *piece;                  /* the struct kiln_piece of the one that is running */
    struct kiln_nursery nursery;
    struct kiln_launch_command *loner; /* the outstanding launch, if it has stand-ins, pieces or the nursery */
};

void kiln_stream_finish(struct kiln_stream *stream);

/* Always true when nothing is outstanding. */
bool kiln_stream_has_room(const struct kiln_stream *stream, const struct kiln_launch_command *launch);
cl_int kiln_stream_submit(struct kiln_stream *stream, struct kiln_launch_command *launch);
/*
 * Waits for a launch and those before it, and runs its children. One that prints must not be passed over. A failure is
 * that of all the outstanding ones. Leaves `*out_time` as it is if the GPU took none.
 */
cl_int kiln_stream_wait(struct kiln_stream *stream, struct kiln_launch_command *launch, struct kiln_interval *out_time);

/* Runs a launch from kiln_launch_beside() to its end. Nothing may be outstanding. */
enum kiln_status kiln_stream_run(struct kiln_stream *stream, struct kiln_launch_command *launch,
                                 struct kiln_reason *reason);
