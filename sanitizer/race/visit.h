/* Compares one access with the history of its bytes, and then adds it to that. */
#pragma once

#include "sanitizer/race/history.h"

enum { KILN_LARGEST_ACCESS = 16 }; /* of one lane. A scalar load has more, and one lane. */

struct kiln_visitor {
    const struct kiln_wave *wave;
    const struct kiln_lane_access *access; /* only where its lanes go matters */
    enum kiln_access_kind kind;
    struct kiln_stamp stamp; /* with lane 0 */
    const char *values;      /* what its lanes store, one after another; or NULL */
};

/* How far the visitor knows of plain stores, and of all else. */
struct kiln_horizons {
    struct kiln_horizon stores, others;
};

void kiln_visit_local(struct kiln_local_history *history, const struct kiln_visitor *visitor,
                      const struct kiln_horizons *horizons);
void kiln_visit_global(struct kiln_global_history *history, const struct kiln_visitor *visitor,
                       const struct kiln_horizons *horizons);
/* Needs no history: it finds two lanes that store different values in one place. */
void kiln_compare_lanes(const struct kiln_visitor *visitor);
