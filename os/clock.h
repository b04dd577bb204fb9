#pragma once

#include <stdint.h>

#define KILN_NS_PER_MS UINT64_C(1000000)
#define KILN_NS_PER_SECOND UINT64_C(1000000000)

/* Nanoseconds on a clock that never steps back. */
uint64_t kiln_clock_now(void);
/* Nanoseconds since 1970, as files record them. */
uint64_t kiln_clock_calendar(void);
