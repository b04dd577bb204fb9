/* What a loaded program needs before its first kernel runs: handles for its blocks, and a run of its constructors. */
#pragma once

#include "runtime/queue/launch.h"

static inline bool kiln_startup_is_due(const struct kiln_variant *variant)
{
    return variant->code->has_helper_kernels && variant->startup != KILN_STARTUP_DONE;
}

/* Does it for the launch's program, unless another queue has been first. The stream has nothing outstanding. */
enum kiln_status kiln_startup_run(struct kiln_stream *stream, const struct kiln_launch_command *launch,
                                  struct kiln_reason *reason);
