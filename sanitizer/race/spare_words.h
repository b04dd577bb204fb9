/*
 * Compilers widen a load of three words to four, and fetch a whole vector for a part of it. A word that is loaded and
 * never used cannot race. This looks for its uses in the code, and so is only asked once a conflict has been seen.
 */
#pragma once

#include "sanitizer/detector.h"

/* What has been worked out for a launch. Zero is the empty one, and any thread may use it. */
struct kiln_spare_words {
    _Atomic uint64_t answers[256];
};

/* Whether the load at `pc` has no use for those bytes. A load that was widened is aligned, so the address tells. */
bool kiln_is_spare(struct kiln_spare_words *known, const struct kiln_watch *watch, uint64_t pc, uint64_t address,
                   uint32_t size);
