/* Finds barriers that only some work-items of a group reach. */
#include "sanitizer/detector.h"

static bool is_wanted(void)
{
    return false;
}

const struct kiln_detector kiln_detector_barrier = {.is_wanted = is_wanted};
