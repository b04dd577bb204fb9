#include "os/clock.h"

#include <time.h>

uint64_t kiln_clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * KILN_NS_PER_SECOND + (uint64_t)now.tv_nsec;
}
