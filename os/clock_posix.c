#include "os/clock.h"

#include <time.h>

static uint64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * KILN_NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

uint64_t kiln_clock_now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

uint64_t kiln_clock_calendar(void)
{
    return read_clock(CLOCK_REALTIME);
}
