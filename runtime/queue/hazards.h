/* The sanitizer's kind `host`: kernels that use mapped memory, and unordered commands that conflict. */
#pragma once

#include "runtime/queue/launch.h"

/* These two need the scheduler's lock, and are only for a context that keeps precedence. */

/* The launch is about to run. Asks for its footprints, if anything could conflict with them. */
void kiln_hazards_prepare(struct kiln_launch_command *launch);
/* The command has ended, and still holds its memory. The lock is let go while a finding is reported. */
void kiln_hazards_check(struct kiln_command *command);
