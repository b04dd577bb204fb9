/* What stands behind the public handle. */
#pragma once

#include "emulator/pool.h"

struct kiln_emu {
    const struct kiln_target *target;
    kiln_step_finder *find_vector_step;
    struct kiln_space space;
    struct kiln_pool pool;
    struct kiln_code *code; /* under the pool's lock; NULL until a dispatch needs it */
    struct kiln_emu *next;
};

/* kiln_emu_dispatch(), with the choice of keeping scratch out of the address space. */
bool kiln_emu_run(struct kiln_emu *emu, const struct kiln_emu_dispatch *dispatch, bool supplies_scratch,
                  struct kiln_emu_fault *out_fault);
