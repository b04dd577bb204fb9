/*
 * Runs the commands that a launch has enqueued on the device, once it has ended. They run one at a time, each
 * kernel's children before its later siblings, which keeps the fewest in the queue.
 */
#pragma once

#include "runtime/queue/launch.h"

/* Returns when all descendants have completed. */
cl_int kiln_children_run(struct kiln_stream *stream, const struct kiln_launch_command *launch);
