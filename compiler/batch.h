/* What the builds of one call have in common. */
#pragma once

#include "compiler/compiler.h"
#include "compiler/crew.h"

struct kiln_batch {
    const struct kiln_build_batch *asked;
    struct kiln_crew crew;
    struct kiln_tasks builds;
    struct kiln_mutex reporting; /* held around on_result */

    struct kiln_mutex twins_lock; /* for the rest, which is twins.c's */
    struct kiln_condition twins_changed;
    bool *is_settled; /* optional, for each request: it can no longer become a first twin */
    struct kiln_first_twin *first_twins;
};

/* compiler.c: builds one request, on a thread that has a place in the crew. */
void kiln_build_in_batch(struct kiln_batch *batch, const struct kiln_build_request *request,
                         struct kiln_build_result *out_result);
